import { createPresetChange, fetchDefaults } from "../../state/drafts.js";
import { DRAWING_ID, INCOMPLETE_DRAWING_ID } from "../../state/drawing.js";
import { hasPresetChoices } from "../../state/presets.js";
import { isJsonEqual } from "../../state/setup.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { SchemaForm } from "./form.js";

/** @import { Session } from "../../state/session.js" */
/** @import { Json, ProblemDescription } from "../../api/types.js" */

const PRESET_ID = "preset";
/** The JSON of each problem, since a table can hold megabytes and the panel is rendered often. @type {WeakMap<Json, string>} */
const problemTexts = new WeakMap();

/** A session's settings: preset, problem, algorithm and stop rules. */
export class SettingsPanel extends HTMLElement {
  #session;
  #problems;
  #forms;
  /** The preset's resolved algorithm, for detecting modifications. @type {{key: unknown[], algorithm: Json | null}} */
  #presetDefaults = { key: [], algorithm: null };
  #presetSelect = createElement("select", { onchange: () => this.#applySelectedPreset() });
  #description = createElement("p", { className: "note" });
  /** The messages of the last command that belong to no row. */
  #commandMessage = "";
  #error = createElement("p", { className: "error banner", role: "alert" });

  /** @param {Session} session @param {Json} schema @param {ProblemDescription[]} problems */
  constructor(session, schema, problems) {
    super();
    this.#session = session;
    this.#problems = problems;
    const createForm = (/** @type {string} */ title, /** @type {string[]} */ ...sections) =>
      new SchemaForm(title, sections, schema, session.fields);
    this.#forms = [
      createForm("Problem", "problem"),
      createForm("Algorithm", "algorithm"),
      createForm("Stop and seed", "stop", "seed"),
    ];
    const { heading } = this.#forms[0];
    const resetProblem = () => session.editProblem({ kind: session.scene?.kind });
    heading.lastChild?.before(
      createButton("Reset", resetProblem, { className: "link", title: "Back to the preset's problem" }),
    );
    session.addEventListener("state", () => this.#renderState());
    session.addEventListener("commandend", () => this.#showLastError());
    session.fields.addEventListener("change", () => this.#showFieldStatus());
    session.fields.addEventListener("block", () => this.#revealBanner());
  }

  connectedCallback() {
    const label = createElement("label", {}, createElement("span", {}, "Preset"), this.#presetSelect);
    this.replaceChildren(
      this.#error,
      createElement("div", { className: "preset" }, label, this.#description),
      ...this.#forms,
    );
    this.#renderState();
  }

  get #problemDescription() {
    return this.#problems.find(({ kind }) => kind === this.#session.scene?.kind);
  }

  get #availablePresets() {
    return this.#problemDescription?.presets ?? [];
  }

  get #currentPreset() {
    return this.#availablePresets.find(({ name }) => name === this.#session.setup?.preset);
  }

  /** Fetches the defaults of `setup`, cached by problem and preset because rates depend on the problem. @param {Json} setup */
  async #loadPresetDefaults(setup) {
    if (!problemTexts.has(setup.problem)) problemTexts.set(setup.problem, JSON.stringify(setup.problem));
    const key = [problemTexts.get(setup.problem), setup.preset];
    if (key.every((part, index) => part === this.#presetDefaults.key[index]) || !setup.preset) return;
    this.#presetDefaults = { key, algorithm: null };
    const requestedDefaults = this.#presetDefaults;
    requestedDefaults.algorithm = (await fetchDefaults(setup).catch(() => null))?.config.algorithm;
    this.#renderState();
  }

  #renderState() {
    const { setup, scene } = this.#session;
    this.hidden = !setup || !scene;
    if (!setup || !scene) return;
    this.#loadPresetDefaults(setup);
    this.#showPreset(setup);
    for (const form of this.#forms) form.showSetup(setup, scene);
  }

  /** @param {Json} setup */
  #showPreset(setup) {
    const description = this.#problemDescription;
    const isModified =
      !isJsonEqual(setup.algorithm, this.#presetDefaults.algorithm ?? setup.algorithm) ||
      (description &&
        !hasPresetChoices(description, setup.preset, setup.problem, this.#session.scene?.data_defaults));
    const matchingPreset = isModified ? undefined : this.#currentPreset;
    const options = this.#availablePresets.map(({ name, title }) => new Option(title, name));
    if (!matchingPreset) options.unshift(createElement("option", { value: "", disabled: true }, "Custom"));
    if (this.#presetSelect.textContent !== options.map(({ text }) => text).join("")) {
      this.#presetSelect.replaceChildren(...options);
    }
    this.#presetSelect.value = this.#session.fields.getEdit(PRESET_ID)?.text ?? matchingPreset?.name ?? "";
    const modifiedNote =
      this.#currentPreset && `Changed from “${this.#currentPreset.title}”. Choose it again to go back.`;
    setText(this.#description, matchingPreset?.description ?? modifiedNote ?? "");
  }

  #applySelectedPreset() {
    const name = this.#presetSelect.value;
    this.#session.fields.submitInput(PRESET_ID, name, () => createPresetChange(name));
  }

  #showLastError() {
    const fieldErrors = this.#session.lastError?.fieldErrors ?? [];
    const unmatchedErrors = this.#forms.reduce(
      (remainingErrors, form) => form.showErrors(remainingErrors),
      fieldErrors,
    );
    this.#commandMessage = unmatchedErrors
      .map(({ field, msg }) => (field ? `${field}: ${msg}` : msg))
      .join(" ");
    this.#showBanner();
    if (unmatchedErrors.length) this.#error.scrollIntoView({ block: "nearest" });
  }

  #showFieldStatus() {
    const { fields, setup } = this.#session;
    const presetEdit = fields.getEdit(PRESET_ID);
    if (presetEdit?.status === "refused" && !presetEdit.isUnsaved) {
      // A menu holds nothing to correct, so it returns to the preset in force.
      this.#commandMessage = `This preset does not fit: ${fields.getMessage(PRESET_ID)}`;
      return fields.discardEdits((id) => id === PRESET_ID);
    }
    if (setup) this.#showPreset(setup);
    this.#showBanner();
  }

  /** Why a field without a row is refused, or "". */
  get #rowlessMessage() {
    const { fields } = this.#session;
    const ids = [PRESET_ID, DRAWING_ID, ...(fields.isBlocking ? [INCOMPLETE_DRAWING_ID] : [])];
    return ids.map((id) => fields.getMessage(id)).find(Boolean) ?? "";
  }

  #showBanner() {
    const blockedMessage = this.#session.fields.isBlocking
      ? "Not started: correct or revert the marked setting."
      : "";
    setText(this.#error, this.#rowlessMessage || blockedMessage || this.#commandMessage);
  }

  #revealBanner() {
    if (this.#rowlessMessage) this.#error.scrollIntoView({ block: "nearest" });
  }
}

customElements.define("evo-settings", SettingsPanel);
