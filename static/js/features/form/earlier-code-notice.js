import { createButton, createElement, setText } from "../../ui/dom.js";

/** @import { Json, Scene } from "../../api/types.js" */
/** @import { Session } from "../../state/session.js" */

/**
 * Returns `settings` with each of the user's components that `scene` offers in a newer version reduced to its kind.
 * @param {Json} settings @param {string} field The name of `settings` in its parent. @param {Scene} scene
 * @param {string[]} kinds Receives the kinds of those components. @returns {Json}
 */
function dropEarlierVersions(settings, field, scene, kinds) {
  if (settings?.constructor !== Object) return settings;
  const { kind, version } = settings;
  if (version && version !== scene.file_version && scene.choices[field]?.includes(kind)) {
    kinds.push(kind);
    return { kind };
  }
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [name, dropEarlierVersions(value, name, scene, kinds)]),
  );
}

/** Returns a notice that shows while `session` uses operators from before their file was last saved. @param {Session} session */
export function createEarlierCodeNotice(session) {
  const text = createElement("span");
  /** @type {Json} */
  let algorithm = {};
  const useCurrentCode = async () => {
    const { scene, setup } = session;
    const problem = scene?.picture?.edition === "earlier" ? { kind: scene.kind } : setup?.problem;
    await session.loadDraft({ ...setup, edits: undefined, problem, algorithm });
    if (!session.lastError) location.reload(); // The form's schema is from the earlier version too.
  };
  const button = createButton("Use the file as it is now", useCurrentCode, { className: "link" });
  const notice = createElement(
    "p",
    { id: "earlier-code-notice", role: "note", hidden: true },
    text,
    " ",
    button,
  );
  session.addEventListener("state", () => {
    /** @type {string[]} */
    const kinds = [];
    const { setup, scene } = session;
    if (setup && scene) algorithm = dropEarlierVersions(setup.algorithm, "algorithm", scene, kinds);
    notice.hidden = !kinds.length;
    setText(text, `These settings use an earlier version of ${kinds.join(", ")}.`);
  });
  return notice;
}
