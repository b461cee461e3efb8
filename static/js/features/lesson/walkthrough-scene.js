import { callApi } from "../../api/client.js";
import { SelectedGeneration } from "../../state/selected-generation.js";
import { createElement, setText } from "../../ui/dom.js";
import StepsTab from "../microscope/steps.js";
import { STAGES } from "../walkthrough/stages.js";
import { Walkthrough } from "../walkthrough/walkthrough.js";
import { RunGroup } from "./run-group.js";
import { LessonSceneElement } from "./scene.js";

/** @import { Json } from "../../api/types.js" */

/** One generation, a stage for each click. */
export class WalkthroughScene extends LessonSceneElement {
  #includedStages;
  /** @type {Walkthrough | null} */
  #walkthrough = null;
  /** @type {RunGroup | null} */
  #runs = null;
  #loadPromise = Promise.resolve();
  /** The scene, and how genes are labelled. @type {Json} */
  #sceneContext = {};

  /** @param {string[]} stages Those to visit, or none for all. */
  constructor(stages) {
    super();
    this.#includedStages = stages;
    this.classList.toggle("some", stages.length > 0);
  }

  /** The last generation of a run. @param {Json} config */
  loadFromRun(config) {
    const runs = new RunGroup([config]);
    this.#runs = runs;
    runs.addEventListener("change", () => this.ariaBusy && this.dispatchChange());
    return this.#runLoader(async () => {
      await runs.runToCompletion();
      const steps = new StepsTab(
        new SelectedGeneration(
          runs.sessions[0],
          new URLSearchParams({ generation: String(runs.sessions[0].run?.generation) }),
        ),
      );
      this.#sceneContext = { scene: runs.sessions[0].scene };
      this.#mountWalkthrough(steps, steps.walkthrough);
      await steps.render();
    });
  }

  /** @param {Json} exercise @param {number} firstLabel */
  loadFromExercise(exercise, firstLabel) {
    return this.#runLoader(async () => {
      const [traceData, { scene }] = await Promise.all([
        callApi("POST", "operators/apply", exercise),
        callApi("POST", "preview", { problem: exercise.problem }),
      ]);
      await this.#renderTrace({ scene, firstLabel, account: traceData });
    });
  }

  /** What another's walk reflects. @param {Json} snapshot */
  loadFromSnapshot(snapshot) {
    return this.#runLoader(() => this.#renderTrace(snapshot));
  }

  /** @param {string} stage */
  async openStage(stage) {
    await this.#loadPromise;
    if (stage !== this.#walkthrough?.stage) this.#walkthrough?.openStage(stage);
  }

  get snapshot() {
    const { trace, stage } = this.#walkthrough ?? {};
    return trace
      ? { kind: "walk", stages: this.#includedStages, ...this.#sceneContext, account: trace.traceData, stage }
      : null;
  }

  get nextActionLabel() {
    if (this.ariaBusy) return this.#isOverdue ? "Stop here" : "Play";
    const next = this.#findAdjacentStage(1);
    return next ? STAGES[next].title : null;
  }

  get #isOverdue() {
    return Boolean(this.#runs?.isOverdue && this.#runs.isPlaying);
  }

  async stepForward() {
    if (this.#isOverdue) return this.#runs?.stopAll();
    await this.#loadPromise;
    const next = this.#findAdjacentStage(1);
    if (next) await this.#walkthrough?.openStage(next);
  }

  stepBack() {
    const previousStage = this.#findAdjacentStage(-1);
    if (previousStage) this.#walkthrough?.openStage(previousStage);
    return Boolean(previousStage);
  }

  async revealResult() {
    return this.#runs?.runToCompletion() ?? [];
  }

  dispose() {
    this.#runs?.dispose();
  }

  /** @param {Json} worked */
  async #renderTrace({ scene, firstLabel, account: traceData }) {
    this.#sceneContext = { scene, firstLabel };
    this.classList.toggle("few", scene.genome.kind === "bits" && !this.#includesStage("selection"));
    const walkthrough = new Walkthrough();
    this.#mountWalkthrough(walkthrough, walkthrough);
    await walkthrough.loadTrace({ scene, firstLabel, fetchTrace: async () => traceData });
  }

  /** @param {string} stage */
  #includesStage(stage) {
    return !this.#includedStages.length || this.#includedStages.includes(stage);
  }

  /** @param {1 | -1} direction */
  #findAdjacentStage(direction) {
    const { trace, stage = "" } = this.#walkthrough ?? {};
    const orderedStages = (direction > 0 ? trace?.stages : trace?.stages.toReversed()) ?? [];
    return orderedStages.slice(orderedStages.indexOf(stage) + 1).find((name) => this.#includesStage(name));
  }

  /** @param {HTMLElement} rootElement @param {Walkthrough} walkthrough */
  #mountWalkthrough(rootElement, walkthrough) {
    this.#walkthrough = walkthrough;
    walkthrough.stage = this.#includedStages[0] ?? "";
    walkthrough.classList.add("card");
    walkthrough.addEventListener("stage", () => {
      for (const [index, tab] of walkthrough.querySelectorAll(".stages li").entries()) {
        tab.toggleAttribute("hidden", !this.#includesStage(walkthrough.trace?.stages[index] ?? ""));
      }
      this.hasStarted = Boolean(this.#findAdjacentStage(-1));
      this.dispatchEvent(new Event("drawn"));
      this.dispatchChange();
    });
    this.replaceChildren(rootElement);
  }

  /** @param {() => Promise<void>} loader */
  #runLoader(loader) {
    const notice = this.appendChild(createElement("p", { role: "status" }, "Getting ready…"));
    this.ariaBusy = "true";
    this.#loadPromise = loader()
      .catch((error) => {
        notice.className = "error";
        setText(notice, error.message);
        this.replaceChildren(notice);
      })
      .then(() => {
        this.ariaBusy = null;
        this.dispatchChange();
      });
    return this;
  }
}

customElements.define("evo-lesson-walk", WalkthroughScene);
