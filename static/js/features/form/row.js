import { isWithinField } from "../../state/form-state.js";
import { isJsonEqual } from "../../state/setup.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { CONTROL_FACTORIES } from "./controls.js";

/** @import { FormState } from "../../state/form-state.js" */
/** @import { Json } from "../../api/types.js" */
/** @import { Field } from "./fields.js" */

let rowCount = 0;

/** One field's label, control, help text and error message. */
export class FieldRow {
  #state;
  #control;
  #error = createElement("p", { className: "error", role: "alert", id: `error-${++rowCount}` });
  #revertButton = createButton("Revert", () => this.revertInput(), {
    className: "link revert",
    title: "Back to the value in force (Esc)",
    hidden: true,
  });
  /** The value in force when the control last showed it, and its text. @type {{value: unknown, text: string} | null} */
  #applied = null;
  /** Whether the control has had input since then. */
  #hasInput = false;
  /** An error in the value in force, which a later check found. */
  #valueMessage = "";

  /** @param {Field} field @param {number} geneCount The genome's length. @param {FormState} state */
  constructor(field, geneCount, state) {
    this.field = field;
    this.geneCount = geneCount;
    this.#state = state;
    this.#control = CONTROL_FACTORIES[field.type](this);

    const { title, unit, description = "" } = field.schema;
    const { input, parts } = this.#control;
    const help = createElement(
      "p",
      { className: "help", id: `help-${rowCount}` },
      field.type !== "part" && description,
    );
    input.id = `field-${rowCount}`;
    input.setAttribute("aria-describedby", `${help.id} ${this.#error.id}`);
    const unitLabel = unit && field.type !== "rate" && createElement("small", {}, ` ${unit}`);
    const label = createElement("label", { htmlFor: input.id }, title, unitLabel);
    const dataAttributes = {
      "data-field": field.id,
      "data-type": field.type,
      "data-depth": field.path.length,
    };
    this.root = createElement(
      "div",
      { className: "row", title: description, ...dataAttributes },
      label,
      ...parts,
      help,
      this.#error,
      this.#revertButton,
    );
    const edit = state.getEdit(field.id);
    // This row replaces one that had an edit, as when the genome's length changes.
    if (edit) {
      this.#control.showValue(field.value);
      input.value = edit.text;
    }
  }

  /** Shows the status of `field`, and its value unless the user's input is not yet applied. @param {Field} field */
  showField(field = this.field) {
    this.field = field;
    const { input, showValue } = this.#control;
    const edit = this.#state.getEdit(field.id);
    if (!isJsonEqual(field.value, this.#applied?.value)) this.#applied = null;
    this.#hasInput ||= Boolean(edit);
    if (!edit && (this.#hasInput || !this.#applied) && !this.root.querySelector("[type=range]:active")) {
      showValue(field.value);
      this.#applied = { value: field.value, text: input.value };
      this.#hasInput = false;
    }
    const message = edit ? this.#formatErrors(edit.errors) : this.#valueMessage;
    this.root.dataset.state = edit?.status ?? "applied";
    setText(this.#error, message);
    input.ariaInvalid = message ? "true" : null;
    this.#revertButton.hidden = edit?.status !== "refused";
  }

  /** Records typed text, which `commitText` applies. @param {() => Json} readValues */
  enterText(readValues) {
    this.#state.enterText(
      this.field.id,
      this.#control.input.value,
      () => this.#createChange(readValues),
      this.#applied?.text,
    );
  }

  commitText() {
    this.#state.commitText(this.field.id);
  }

  /** @param {() => Json} readValues */
  submitValues(readValues) {
    this.#state.submitInput(this.field.id, this.#control.input.value, () => this.#createChange(readValues));
  }

  revertInput() {
    this.#state.discardEdits((id) => id === this.field.id);
  }

  /** Shows `message` about the value in force. @param {string} message */
  setValueError(message) {
    this.#valueMessage = message;
    this.showField();
  }

  /** @param {() => Json} readValues */
  #createChange(readValues) {
    const { path, name, type, live } = this.field;
    // A rate replaces the one in the other unit.
    return { path, values: type === "rate" ? { [name]: undefined, ...readValues() } : readValues(), live };
  }

  /** Joins `errors`. One about another field starts with that field's path, unless it names the field. @param {import("../../api/client.js").FieldErrorDetail[]} errors */
  #formatErrors(errors) {
    const messages = errors.map(({ field, msg }) => {
      const name = field.split(".").findLast((segment) => !/^\d+$/.test(segment)) ?? "";
      return isWithinField(field, this.field.id) || msg.includes(name) ? msg : `${field}: ${msg}`;
    });
    return messages.join(" ");
  }
}
