/** The model behind every form. It has no DOM. */

import { ApiError } from "../api/client.js";
import { ParseError } from "../lib/parse.js";

/** @import { FieldErrorDetail } from "../api/client.js" */

/**
 * A field's input that is not in force. A field without one is applied: it shows the value in force.
 * @template Change
 * @typedef {object} FieldEdit
 * @property {string} id The field's dotted path, as the server's errors name it.
 * @property {"typed" | "pending" | "refused"} status
 * @property {string} text What the control shows.
 * @property {() => Change} readChange Parses the input, or throws `ParseError`.
 * @property {Change} [change] Set once the input has been parsed.
 * @property {FieldErrorDetail[]} errors Why it was refused.
 * @property {boolean} isUnsaved Whether it was refused because its request failed, and so is retried.
 */

const RETRY_DELAY_MS = 2000;

/**
 * Tracks the fields of a form from input until they are applied. Fires `change`, and `block` when `settle` fails.
 * @template [Change=import("./setup.js").Change]
 */
export class FormState extends EventTarget {
  /** In order of input. @type {Map<string, FieldEdit<Change>>} */
  #edits = new Map();
  /** The edits of the request in flight. @type {FieldEdit<Change>[]} */
  #sentEdits = [];
  #queue = Promise.resolve();
  #retryTimer = 0;
  #isBlocking = false;
  #applyChanges;

  /** @param {(changes: Change[]) => unknown} applyChanges Applies all of `changes`, or none and throws `ApiError`. */
  constructor(applyChanges) {
    super();
    this.#applyChanges = applyChanges;
  }

  /** Whether every field shows the value in force. */
  get isApplied() {
    return !this.#edits.size && !this.#sentEdits.length;
  }

  get refusedEdits() {
    return [...this.#edits.values()].filter(({ status }) => status === "refused");
  }

  /** Whether `settle` failed, and a field is still refused. */
  get isBlocking() {
    return this.#isBlocking;
  }

  /** @param {string} id */
  getEdit(id) {
    return this.#edits.get(id);
  }

  /** Returns why the field `id` was refused, or "". @param {string} id */
  getMessage(id) {
    return (
      this.#edits
        .get(id)
        ?.errors.map(({ msg }) => msg)
        .join(" ") ?? ""
    );
  }

  /**
   * Records that the user typed `text` in the field `id`.
   * @param {string} id @param {string} text @param {() => Change} readChange
   * @param {string} [appliedText] The text of the value in force. Typing it again is no edit.
   */
  enterText(id, text, readChange, appliedText) {
    this.#edits.delete(id);
    if (text !== appliedText || this.#sentEdits.some((edit) => edit.id === id))
      this.#edits.set(id, { id, status: "typed", text, readChange, errors: [], isUnsaved: false });
    this.#emitChange();
  }

  /** Parses the typed text of the field `id`, and applies it. @param {string} id */
  commitText(id) {
    const edit = this.#edits.get(id);
    if (edit?.status !== "typed") return this.#queue;
    try {
      edit.change = edit.readChange();
      edit.status = "pending";
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      edit.errors = [{ field: error.field ?? id, msg: error.message }];
      edit.status = "refused";
    }
    this.#emitChange();
    return this.#enqueueRequest(({ status }) => status === "pending");
  }

  /** Enters and commits in one step, for a control such as a menu. @param {string} id @param {string} text @param {() => Change} readChange */
  submitInput(id, text, readChange) {
    this.enterText(id, text, readChange);
    return this.commitText(id);
  }

  /** Discards the edits whose id satisfies `predicate`, so that their fields show the value in force. @param {(id: string) => boolean} predicate */
  discardEdits(predicate) {
    const ids = [...this.#edits.keys()].filter(predicate);
    for (const id of ids) this.#edits.delete(id);
    if (ids.length) this.#emitChange();
  }

  /** Commits all typed text, retries what was refused, and returns whether every field is then applied. */
  async settle() {
    const refusedEdits = this.refusedEdits;
    for (const id of [...this.#edits.keys()]) this.commitText(id);
    const isPending = () => [...this.#edits.values()].some(({ status }) => status === "pending");
    while (this.#sentEdits.length || isPending()) await this.#queue;
    await this.#enqueueRequest((edit) => refusedEdits.includes(edit));
    if (this.isApplied) return true;
    this.#isBlocking = true;
    this.#emitChange();
    this.dispatchEvent(new Event("block"));
    return false;
  }

  /** Queues a request, which is skipped unless an edit then satisfies `isDue`. @param {(edit: FieldEdit<Change>) => boolean} isDue */
  #enqueueRequest(isDue) {
    this.#queue = this.#queue.then(async () => {
      // Refused edits are sent again, since the newest edit may be what they lacked.
      let edits = [...this.#edits.values()].filter((edit) => "change" in edit);
      while (edits.some(isDue)) {
        const refusedEdits = await this.#sendEdits(edits);
        edits = edits.filter((edit) => this.#edits.get(edit.id) === edit && !refusedEdits.includes(edit));
      }
    });
    return this.#queue;
  }

  /** Applies `edits` together, and returns those that caused a failure. @param {FieldEdit<Change>[]} edits */
  async #sendEdits(edits) {
    this.#sentEdits = edits;
    try {
      await this.#applyChanges(edits.map(({ change }) => /** @type {Change} */ (change)));
      for (const edit of edits) if (this.#edits.get(edit.id) === edit) this.#edits.delete(edit.id);
      return [];
    } catch (error) {
      if (error instanceof ApiError && !error.isTransient) return refuseEdits(edits, error.fieldErrors);
      if (!(error instanceof ApiError)) {
        reportError(error);
        return refuseEdits(edits, [{ field: "", msg: String(error) }]);
      }
      this.#markUnsaved(edits, error);
      return edits;
    } finally {
      this.#sentEdits = [];
      this.#emitChange();
    }
  }

  /** @param {FieldEdit<Change>[]} edits @param {ApiError} error */
  #markUnsaved(edits, error) {
    const errors = [{ field: "", msg: `Not applied yet. ${error.message}` }];
    for (const edit of edits.filter(({ status }) => status === "pending"))
      Object.assign(edit, { status: "refused", errors, isUnsaved: true });
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(() => this.#enqueueRequest(({ isUnsaved }) => isUnsaved), RETRY_DELAY_MS);
  }

  #emitChange() {
    this.#isBlocking &&= this.refusedEdits.length > 0;
    this.dispatchEvent(new Event("change"));
  }
}

/** Returns whether the dotted `path` is the field `id` or a part of it. @param {string} path @param {string} id */
export const isWithinField = (path, id) => `${path}.`.startsWith(`${id}.`);

/**
 * Marks and returns the `edits` that `errors` name. If they name none, it returns those refused earlier, or else marks all.
 * @template Change
 * @param {FieldEdit<Change>[]} edits @param {FieldErrorDetail[]} errors
 */
function refuseEdits(edits, errors) {
  const innermostFirst = edits.toSorted((a, b) => b.id.length - a.id.length);
  const findEdit = (/** @type {FieldErrorDetail} */ { field }) =>
    innermostFirst.find(({ id }) => isWithinField(field, id));
  const namedEdits = edits.filter((edit) => errors.some((error) => findEdit(error) === edit));
  const earlierEdits = edits.filter(({ status, isUnsaved }) => status === "refused" && !isUnsaved);
  if (!namedEdits.length && earlierEdits.length) return earlierEdits;
  const refusedEdits = namedEdits.length ? namedEdits : edits;
  for (const edit of refusedEdits) {
    edit.errors = errors.filter((error) => !namedEdits.length || findEdit(error) === edit);
    Object.assign(edit, { status: "refused", isUnsaved: false });
  }
  return refusedEdits;
}
