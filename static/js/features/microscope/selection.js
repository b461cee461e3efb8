import { callApi } from "../../api/client.js";
import { formatCount, formatNumber } from "../../lib/format.js";
import { ParseError, parseList } from "../../lib/parse.js";
import { FormState } from "../../state/form-state.js";
import { createElement, setText } from "../../ui/dom.js";
import { computeSliderValues } from "../form/slider.js";
import { createChipGroup, createSettingSlider, Lab } from "../labs/lab.js";
import { Landscapes, SelectionProbabilities, TakeoverCurves } from "../labs/selection-figures.js";

/** @import { SelectedGeneration } from "../../state/selected-generation.js" */
/** @import { FitnessList, Json } from "../../api/types.js" */
/** @import { UrlStore } from "../labs/lab.js" */

const RUN_SOURCE = "This run";
const VALUES_ID = "values";
const UNDEFINED_TOKEN = "?";
const MAX_ECHOED_VALUES = 8;
const GOALS = { max: "Maximise", min: "Minimise" };

/** The adjustable parameter of each selection scheme. @type {Record<string, [title: string, name: string, values: number[]]>} */
const SLIDERS = {
  boltzmann: ["Boltzmann temperature", "temperature", computeSliderValues({ minimum: 0.01, maximum: 1e4 })],
  rank: ["Rank pressure", "pressure", computeSliderValues({ minimum: 1, maximum: 2 })],
  tournament: ["Tournament size", "size", computeSliderValues({ minimum: 1, maximum: 16, type: "integer" })],
};

/** One list of fitness values under every selection scheme. */
export default class SelectionLab extends Lab {
  /** @type {Json} */
  #request = { values: [], goal: "max", selections: [] };
  #valuesInput = createElement("textarea", {
    rows: 2,
    spellcheck: false,
    ariaLabel: "Fitness values",
    oninput: () => this.#submitTypedValues(),
  });
  /** @type {FormState<(number | null)[]>} */
  #fields = new FormState(([values]) => this.#applyTypedValues(values));
  #note = createElement("p", { className: "note", role: "status" });
  #goals = createChipGroup("Goal", Object.values(GOALS), (title) => {
    this.#request.goal = title === GOALS.max ? "max" : "min";
    this.urlStore?.setUrlParameter("goal", this.#request.goal);
    this.refreshFigure();
  });
  /** @type {ReturnType<typeof createChipGroup> | null} */
  #sources = null;
  /** @type {Record<string, number[]>} */
  #examples = {};
  /** @type {Promise<void> | null} */
  #buildPromise = null;
  /** An example's name, the run, or null for typed values. @type {string | null} */
  #source = null;

  /** @param {SelectedGeneration | null} selectedGeneration @param {UrlStore | null} urlStore */
  constructor(selectedGeneration, urlStore = null) {
    super(selectedGeneration, urlStore, {
      shares: ["Shares of the matings", new SelectionProbabilities()],
      landscape: ["The landscape redrawn", new Landscapes()],
      takeover: ["Takeover", new TakeoverCurves()],
    });
    this.#fields.addEventListener("change", () => this.#showFieldStatus());
  }

  async render() {
    this.#buildPromise ??= this.#buildControls().catch((error) => {
      this.#buildPromise = null;
      throw error;
    });
    await this.#buildPromise;
    if (this.#source && (this.#source === RUN_SOURCE || !this.#request.values.length))
      await this.#loadSource(this.#source);
  }

  refreshFigure() {
    if (this.#request.values.length) this.figure.requestRender(structuredClone(this.#request));
  }

  async #buildControls() {
    /** @type {{selections: Json[], examples: Record<string, number[]>}} */
    const { selections, examples } = await callApi("GET", "labs/selection");
    // Disable cooling, so that the slider sets the temperature of every generation.
    for (const each of selections) if ("cooling" in each) each.cooling = 1;
    this.#request.selections = selections;
    this.#examples = examples;
    const sources = [...(this.selectedGeneration ? [RUN_SOURCE] : []), ...Object.keys(examples)];
    this.#source = sources.find((source) => source === this.urlStore?.urlState.get("source")) ?? sources[0];
    this.#sources = createChipGroup("Values", sources, (source) => {
      for (const name of [VALUES_ID, "goal"]) this.urlStore?.setUrlParameter(name, null);
      this.urlStore?.setUrlParameter("source", source);
      this.#fields.discardEdits(() => true);
      this.#loadSource(source).catch((error) => this.#showStatus(error.message, true));
    });
    this.#sources.setPressed(this.#source);
    const sliders = Object.entries(SLIDERS).flatMap(([kind, [title, name, values]]) =>
      selections
        .filter((each) => each.kind === kind)
        .map((each) =>
          createSettingSlider(title, values, each, name, () => this.refreshFigure(), this.urlStore),
        ),
    );
    this.controls.append(this.#sources.group, this.#valuesInput, this.#note, this.#goals.group, ...sliders);
    const typedText = this.urlStore?.urlState.get(VALUES_ID);
    if (typeof typedText !== "string") return;
    this.#setGoal("max");
    this.#valuesInput.value = typedText;
    this.#submitTypedValues();
  }

  /** Sets the goal that the user chose, or else `defaultGoal`. @param {keyof typeof GOALS} defaultGoal */
  #setGoal(defaultGoal) {
    const chosenGoal = this.urlStore?.urlState.get("goal");
    const goal = chosenGoal === "min" || chosenGoal === "max" ? chosenGoal : defaultGoal;
    this.#request.goal = goal;
    this.#goals.setPressed(GOALS[goal]);
  }

  /** @param {string} source */
  async #loadSource(source) {
    this.#source = source;
    const generation = this.selectedGeneration?.generation;
    /** @type {Omit<FitnessList, "total"> & Partial<FitnessList>} */
    const { values, goal, total } =
      this.selectedGeneration && source === RUN_SOURCE
        ? await this.selectedGeneration.fetchResource("/fitness")
        : { values: this.#examples[source], goal: "max" };
    if (source !== this.#source || generation !== this.selectedGeneration?.generation) return;
    this.#request.values = values;
    this.#setGoal(goal);
    this.#valuesInput.value = values.map((value) => value ?? UNDEFINED_TOKEN).join(" ");
    const sample = total && total > values.length ? ` of ${formatNumber(total)}` : "";
    this.#showStatus(
      `${formatCount(values.length, "value")}${sample}${total ? `, generation ${formatNumber(generation)}` : ""}`,
    );
    this.refreshFigure();
  }

  #submitTypedValues() {
    const text = this.#valuesInput.value;
    this.#source = null;
    this.#sources?.setPressed(null);
    this.#fields.submitInput(VALUES_ID, text, () => parseFitnessValues(text));
    this.urlStore?.setUrlParameter("goal", this.#request.goal);
    this.urlStore?.setUrlParameter(VALUES_ID, text);
  }

  /** @param {(number | null)[]} values */
  #applyTypedValues(values) {
    this.#request.values = values;
    // The reading is spelled out where a comma could be a decimal mark.
    const reading = /\d,\d/.test(this.#valuesInput.value)
      ? `: ${values
          .slice(0, MAX_ECHOED_VALUES)
          .map((value) => value ?? UNDEFINED_TOKEN)
          .join("  ")}${values.length > MAX_ECHOED_VALUES ? " …" : ""}`
      : "";
    this.#showStatus(formatCount(values.length, "value") + reading);
    this.refreshFigure();
  }

  #showFieldStatus() {
    const message = this.#fields.getMessage(VALUES_ID);
    if (message) this.#showStatus(message, true);
    this.classList.toggle("outdated", Boolean(message));
  }

  /** @param {string} message */
  #showStatus(message, isError = false) {
    setText(this.#note, message);
    this.#note.classList.toggle("error", isError);
    this.#valuesInput.ariaInvalid = String(isError);
  }
}

/** @param {string} text @returns {(number | null)[]} */
function parseFitnessValues(text) {
  const values = text
    .split(UNDEFINED_TOKEN)
    .flatMap((part, index) => [...(index ? [null] : []), ...parseList(part, { items: { type: "number" } })]);
  if (!values.length) throw new ParseError("Type some numbers, as in 3 1 2");
  return values;
}

customElements.define("evo-selection-lab", SelectionLab);
