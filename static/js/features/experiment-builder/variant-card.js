import { createPresetChange } from "../../state/drafts.js";
import { FormState } from "../../state/form-state.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { SchemaForm } from "../form/form.js";
import { applyVariantChanges, createVariant } from "./design.js";
import { describeField } from "./differences.js";

/** @import { FieldErrorDetail } from "../../api/client.js" */
/** @import { Json, ProblemDescription } from "../../api/types.js" */
/** @import { Field } from "../form/fields.js" */
/** @import { UpdateDesign } from "./builder.js" */
/** @import { VariantDraft } from "./design.js" */

const PRESET_ID = "preset";

/** The editor of one variant: name, preset and settings. Highlights the fields that differ between variants. */
export class VariantCard extends HTMLElement {
  #nameInput = createElement("input", {
    ariaLabel: "Name of this variant",
    maxLength: 100,
    autocomplete: "off",
  });
  #presetSelect = createElement("select");
  #summary = createElement("p", { className: "differences" });
  #error = createElement("p", { className: "error", role: "alert" });
  /** @type {ProblemDescription["presets"]} */
  #availablePresets = [];
  #appliedPreset = "";
  #valueMessage = "";
  #forms;
  #copyButton;
  #removeButton;

  /** @param {string} key @param {Json} schema @param {UpdateDesign} updateDesign */
  constructor(key, schema, updateDesign) {
    super();
    /** @param {(variant: VariantDraft) => VariantDraft[] | Promise<VariantDraft>} transform */
    const replaceVariant = (transform) =>
      updateDesign(async (design) => {
        const variants = design.variants.map((variant) =>
          variant.key === key ? transform(variant) : variant,
        );
        return { ...design, variants: (await Promise.all(variants)).flat() };
      });
    const fields = new FormState((changes) =>
      replaceVariant((variant) => applyVariantChanges(variant, changes)),
    );
    this.fields = fields;
    fields.addEventListener("change", () => this.#showPreset());
    const createForm = (/** @type {string} */ title, /** @type {string} */ section) =>
      new SchemaForm(title, [section], schema, fields);
    this.#forms = [createForm("Algorithm", "algorithm"), createForm("Problem, here alone", "problem")];
    this.#forms[1].className = "own-problem";
    this.#nameInput.onchange = () => {
      const name = this.#nameInput.value.trim();
      replaceVariant((variant) => [{ ...variant, name }]);
    };
    this.#presetSelect.onchange = () => {
      const name = this.#presetSelect.value;
      fields.submitInput(PRESET_ID, name, () => createPresetChange(name));
    };
    const duplicateVariant = () => replaceVariant((variant) => [variant, createVariant(variant)]);
    this.#copyButton = createButton("Copy", duplicateVariant, { title: "Add a variant like this" });
    this.#removeButton = createButton("Remove this variant", () => replaceVariant(() => []), {
      symbol: "trash",
      bare: true,
    });
    this.className = "card";
    this.append(
      createElement("header", {}, this.#nameInput, this.#copyButton, this.#removeButton),
      this.#summary,
      createElement(
        "p",
        { className: "held note" },
        "The marked settings are varied, and the rest are held as they are here.",
      ),
      this.#error,
      createElement("label", { className: "choice" }, "Preset", this.#presetSelect),
      ...this.#forms,
    );
  }

  /**
   * @param {VariantDraft} variant
   * @param {{defaultName: string, differing: Field[], presets: ProblemDescription["presets"], hue: number, isOnlyVariant: boolean,
   *   duplicateName?: string}} options `duplicateName` names an earlier variant with identical settings.
   */
  showVariant(variant, { defaultName, differing, presets, hue, isOnlyVariant, duplicateName }) {
    this.style.setProperty("--hue", `var(--series-${hue + 1})`);
    // Only the user changes the name, so it is shown once.
    if (!this.#nameInput.placeholder) this.#nameInput.value = variant.name;
    this.#nameInput.placeholder = defaultName;
    this.#removeButton.disabled = isOnlyVariant;
    this.#copyButton.classList.toggle("primary", isOnlyVariant);
    if (presets !== this.#availablePresets) {
      this.#availablePresets = presets;
      const customOption = createElement("option", { value: "", disabled: true }, "Custom");
      this.#presetSelect.replaceChildren(
        customOption,
        ...presets.map(({ name, title }) => new Option(title, name)),
      );
    }
    this.#appliedPreset = variant.asPreset;
    this.#showPreset();
    const differences = `Differs in: ${differing.map(describeField).join(", ")}.`;
    const comparisonText = duplicateName
      ? `The same as “${duplicateName}” so far.`
      : differing.length
        ? differences
        : "";
    setText(
      this.#summary,
      isOnlyVariant ? "Copy this variant, and change what you want to test." : comparisonText,
    );
    for (const form of this.#forms) {
      form.highlightsField = ({ id }) => differing.some((field) => field.id === id);
      form.showSetup(variant.config, variant.scene);
    }
  }

  /** @param {FieldErrorDetail[]} fieldErrors */
  showErrors(fieldErrors) {
    const unmatchedErrors = this.#forms.reduce(
      (remainingErrors, form) => form.showErrors(remainingErrors),
      fieldErrors,
    );
    this.#nameInput.ariaInvalid = unmatchedErrors.some(({ field }) => field === "name") ? "true" : null;
    this.#valueMessage = unmatchedErrors.map(({ msg }) => msg).join(" ");
    this.#showPreset();
  }

  #showPreset() {
    const edit = this.fields.getEdit(PRESET_ID);
    if (edit?.status === "refused" && !edit.isUnsaved) {
      // A menu holds nothing to correct, so it returns to the preset in force.
      this.#valueMessage = `This preset does not fit: ${this.fields.getMessage(PRESET_ID)}`;
      return this.fields.discardEdits((id) => id === PRESET_ID);
    }
    this.#presetSelect.value = edit?.text ?? this.#appliedPreset;
    setText(this.#error, this.fields.getMessage(PRESET_ID) || this.#valueMessage);
  }
}

customElements.define("evo-variant", VariantCard);
