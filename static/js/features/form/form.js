import { isWithinField } from "../../state/form-state.js";
import { createButton, createElement, reconcileChildren, setText } from "../../ui/dom.js";
import { FieldReader } from "./fields.js";
import { FieldRow } from "./row.js";

/** @import { FieldErrorDetail } from "../../api/client.js" */
/** @import { FormState } from "../../state/form-state.js" */
/** @import { Json, Scene } from "../../api/types.js" */

/** A form for some top-level sections of a setup, generated from the config's JSON Schema. */
export class SchemaForm extends HTMLElement {
  /** Rows are reused across updates, to preserve focus and drags. @type {Map<string, FieldRow>} */
  #rows = new Map();
  #list = createElement("div");
  #expandButton = createButton("More", () => this.#setExpanded(!this.hasAttribute("unfolded")), {
    className: "link fold",
  });
  /** Selects the fields to show. @type {(field: import("./fields.js").Field) => boolean} */
  includesField = () => true;
  /** Selects the fields to highlight, which stay visible when the form is collapsed. @type {SchemaForm["includesField"]} */
  highlightsField = () => false;
  #schema;
  #sections;
  #state;

  /** @param {string} title @param {string[]} sections @param {Json} schema @param {FormState} state */
  constructor(title, sections, schema, state) {
    super();
    this.#schema = schema;
    this.#sections = sections;
    this.#state = state;
    state.addEventListener("change", () => this.#showStatuses());
    state.addEventListener("block", () => this.#revealRefusedRow());
    this.heading = createElement("header", {}, createElement("h2", {}, title), this.#expandButton);
    this.#expandButton.ariaExpanded = "false";
  }

  connectedCallback() {
    this.role = "group";
    this.ariaLabel = this.heading.firstChild?.textContent ?? null;
    this.append(this.heading, this.#list);
  }

  /** @param {Json} setup @param {Scene} scene */
  showSetup(setup, { choices, genome, goal, sides }) {
    const reader = new FieldReader(this.#schema, choices, goal, sides?.rivals.choices);
    const fields = this.#sections
      .flatMap((section) => reader.readSection(section, setup))
      .filter(this.includesField);
    const previousRows = this.#rows;
    const focusedRow = [...previousRows.values()].find(({ root }) => root.contains(document.activeElement));
    this.#rows = new Map();
    for (const field of fields) {
      const fieldGenome = sides && field.path.includes("rivals") ? sides.rivals.genome : genome;
      const geneCount = field.type === "rate" ? fieldGenome.length : 0;
      const key = JSON.stringify([
        field.id,
        field.schema,
        field.options.map(({ title }) => title),
        geneCount,
      ]);
      const row = previousRows.get(key) ?? new FieldRow(field, geneCount, this.#state);
      row.showField(field);
      const isHighlighted = row.root.classList.toggle("marked", this.highlightsField(field));
      row.root.classList.toggle("folded", !field.basic && !isHighlighted);
      this.#rows.set(key, row);
    }
    const rows = [...this.#rows.values()];
    reconcileChildren(
      this.#list,
      rows.map(({ root }) => root),
    );
    // Switching a rate's unit replaces its row.
    if (focusedRow && !focusedRow.root.isConnected) {
      rows
        .find(({ field }) => field.type === "rate")
        ?.root.querySelector("select")
        ?.focus();
    }
    this.hidden = !fields.length;
    // An edit without a row could be neither corrected nor reverted.
    const removedIds = [...previousRows.values()]
      .map(({ field }) => field.id)
      .filter((id) => !fields.some((field) => field.id === id));
    this.#state.discardEdits((id) => removedIds.includes(id));
  }

  /** Shows each of `fieldErrors`, which concern the values in force, beside its field or nearest ancestor. @param {FieldErrorDetail[]} fieldErrors @returns {FieldErrorDetail[]} The unmatched errors. */
  showErrors(fieldErrors) {
    const rows = [...this.#rows.values()];
    const findRow = (/** @type {FieldErrorDetail} */ fieldError) =>
      rows.findLast(({ field }) => isWithinField(fieldError.field, field.id));
    for (const row of rows) {
      const rowErrors = fieldErrors.filter((fieldError) => findRow(fieldError) === row);
      if (rowErrors.length && !row.field.basic) this.#setExpanded(true);
      row.setValueError(rowErrors.map(({ msg }) => msg).join(" "));
      if (rowErrors.length) row.root.scrollIntoView({ block: "nearest" });
    }
    return fieldErrors.filter((fieldError) => !findRow(fieldError));
  }

  #showStatuses() {
    for (const row of this.#rows.values()) row.showField();
  }

  #revealRefusedRow() {
    const row = [...this.#rows.values()].find(({ field }) => field.id === this.#state.refusedEdits[0]?.id);
    row?.root.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} isExpanded */
  #setExpanded(isExpanded) {
    this.toggleAttribute("unfolded", isExpanded);
    this.#expandButton.ariaExpanded = String(isExpanded);
    setText(this.#expandButton, isExpanded ? "Less" : "More");
  }
}

customElements.define("evo-form", SchemaForm);
