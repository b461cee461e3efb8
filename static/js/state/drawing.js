import { ParseError } from "../lib/parse.js";
import { diffFields } from "./setup.js";

/** @import { Json } from "../api/types.js" */
/** @import { FormState } from "./form-state.js" */
/** @typedef {{before: Json, after: Json}} Step The parameters that one edit changed. */

/** The field that holds drawn parameters until they are applied. */
export const DRAWING_ID = "drawing";
/** The field that is refused while a drawing is not yet a problem, such as a map of two cities. */
export const INCOMPLETE_DRAWING_ID = "incomplete_drawing";
const MAX_UNDO_STEPS = 200;

/** The edits made to a problem in its view, as a field of a form, with undo. Fires `change`. */
export class Drawing extends EventTarget {
  /** @type {{undo: Step[], redo: Step[]}} */
  #history = { undo: [], redo: [] };
  /** The history when the drawing was last applied, which a refusal restores. */
  #appliedHistory = this.#history;
  #fields;
  #getProblem;

  /** @param {FormState} fields @param {() => Json} getProblem Returns the problem in force. @param {(message: string) => void} onRefusal */
  constructor(fields, getProblem, onRefusal) {
    super();
    this.#fields = fields;
    this.#getProblem = getProblem;
    fields.addEventListener("change", () => {
      const edit = fields.getEdit(DRAWING_ID);
      if (!edit) this.#appliedHistory = this.#history;
      else if (edit.status === "refused" && !edit.isUnsaved) {
        // A view cannot show a message beside an invalid drawing, so it reverts.
        onRefusal(fields.getMessage(DRAWING_ID));
        this.#history = this.#appliedHistory;
        fields.discardEdits((id) => id === DRAWING_ID);
      }
      this.dispatchEvent(new Event("change"));
    });
  }

  get canUndo() {
    return this.#isIncomplete || this.#history.undo.length > 0;
  }

  get canRedo() {
    return !this.#isIncomplete && this.#history.redo.length > 0;
  }

  /** Submits the parameters in which `problem` differs from `previousProblem`. Resolves once no drawing is pending. @param {Json} problem @param {Json} previousProblem */
  submitProblem(problem, previousProblem) {
    const values = diffFields(previousProblem, problem);
    if (Object.keys(values).length) {
      this.#pushStep({ ...this.#getProblem(), ...this.#pendingValues }, values);
      this.#submitValues(values);
    }
    this.discardIncomplete();
    return this.#waitUntilApplied();
  }

  /** Blocks the start with `message` until a complete problem is submitted. Resolves like `submitProblem`. @param {string} message */
  markIncomplete(message) {
    this.#fields.submitInput(INCOMPLETE_DRAWING_ID, "", () => {
      throw new ParseError(message);
    });
    return this.#waitUntilApplied();
  }

  discardIncomplete() {
    this.#fields.discardEdits((id) => id === INCOMPLETE_DRAWING_ID);
  }

  /** Makes it undoable that an import or a reset replaced `previousProblem` with the problem in force. @param {Json} previousProblem */
  recordReplacement(previousProblem) {
    const values = diffFields(previousProblem, this.#getProblem());
    if (Object.keys(values).length) this.#pushStep(previousProblem, values);
    this.#appliedHistory = this.#history;
    this.dispatchEvent(new Event("change"));
  }

  undoEdit() {
    const { undo, redo } = this.#history;
    const step = undo.at(-1);
    if (this.#isIncomplete || !step) return this.discardIncomplete();
    this.#history = { undo: undo.slice(0, -1), redo: [...redo, step] };
    this.#submitValues(step.before);
  }

  redoEdit() {
    const { undo, redo } = this.#history;
    const step = redo.at(-1);
    if (this.#isIncomplete || !step) return;
    this.#history = { undo: [...undo, step], redo: redo.slice(0, -1) };
    this.#submitValues(step.after);
  }

  get #isIncomplete() {
    return Boolean(this.#fields.getEdit(INCOMPLETE_DRAWING_ID));
  }

  get #pendingValues() {
    return this.#fields.getEdit(DRAWING_ID)?.change?.values;
  }

  /** @param {Json} problem @param {Json} after The new values of some parameters of `problem`. */
  #pushStep(problem, after) {
    const before = Object.fromEntries(Object.keys(after).map((name) => [name, problem[name]]));
    this.#history = { undo: [...this.#history.undo, { before, after }].slice(-MAX_UNDO_STEPS), redo: [] };
  }

  /** @param {Json} values */
  #submitValues(values) {
    const change = { path: ["problem"], values: { ...this.#pendingValues, ...values }, live: false };
    this.#fields.submitInput(DRAWING_ID, "", () => change);
  }

  async #waitUntilApplied() {
    while (this.#isIncomplete || this.#fields.getEdit(DRAWING_ID))
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
  }
}
