import { RunSceneElement } from "./run-scene.js";

/** Returns the actions, by key, that control the runs of the current step. @param {() => import("./step.js").Step | null} getStep */
export function createRunKeyActions(getStep) {
  /** @param {(scene: RunSceneElement) => unknown} action */
  const createHandler = (action) => () => {
    const scene = getStep()?.sceneElement;
    return scene instanceof RunSceneElement && action(scene);
  };
  return {
    o: createHandler((scene) => scene.ratingPanel.focus()),
    p: createHandler((scene) => scene.togglePlayback()),
    r: createHandler((scene) => scene.restartRuns()),
    n: createHandler((scene) => scene.restartRuns(true)),
  };
}
