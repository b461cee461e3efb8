/** The type of a step's scene, and the base class of the elements that render it. */

/** @import { Json } from "../../api/types.js" */

/**
 * docs/guide/lessons.md describes the fields.
 * @typedef {object} StepScene
 * @property {{label: string, config: Json}[]} runs
 * @property {Json | null} figure
 * @property {string[]} controls
 * @property {string[]} curve
 * @property {string | null} metric
 * @property {"generations" | "evaluations"} axis
 * @property {boolean} log
 * @property {boolean} stack
 * @property {string | null} question
 * @property {string[]} options
 * @property {number | null} answer
 */

/** Fires `change` when `nextActionLabel` or `hasStarted` may have changed, and `drawn` when `snapshot` has. */
export class LessonSceneElement extends HTMLElement {
  /** Whether any result that reveals the answer has been shown. */
  hasStarted = false;

  /** The label of the next action, or null if only the reveal remains. @returns {string | null} */
  get nextActionLabel() {
    return null;
  }

  /** Whether the scene cannot be played, in which case the next action leaves the step. */
  get hasFailed() {
    return false;
  }

  /** The serialisable state from which `GuestFigure` renders the scene. @returns {Json | null} */
  get snapshot() {
    return null;
  }

  /** Performs the action that `nextActionLabel` names. */
  async stepForward() {}

  /** Steps back within the scene, and returns whether that was possible. */
  stepBack() {
    return false;
  }

  /** Shows the hidden results. @returns {Promise<string[]>} The ids of its runs, once they have ended. */
  async revealResult() {
    return [];
  }

  /** Releases the scene's runs and listeners. */
  dispose() {}

  dispatchChange() {
    this.dispatchEvent(new Event("change"));
  }
}
