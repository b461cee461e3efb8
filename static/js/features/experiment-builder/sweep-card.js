import { formatList, formatNumberInput, parseList } from "../../lib/parse.js";
import { FormState } from "../../state/form-state.js";
import { isJsonEqual } from "../../state/setup.js";
import { createElement, setText } from "../../ui/dom.js";
import { getKind } from "../form/fields.js";
import { bindTextInput } from "../form/text-input.js";
import { isLogRange } from "./search.js";

/** @import { FieldErrorDetail } from "../../api/client.js" */
/** @import { Json } from "../../api/types.js" */
/** @import { Field } from "../form/fields.js" */
/** @import { UpdateDesign } from "./builder.js" */
/** @import { SweepAxis } from "./design.js" */

const VALUES_ID = "values";
const MAX_INITIAL_CHOICES = 4;
const RATE_FIELDS = ["rate", "per_gene", "per_child"];

/** @param {Field} field */
export const canSweep = ({ type }) => ["number", "rate", "enum", "boolean", "part"].includes(type);

/** Returns `fields` and, for each rate that `sweep` varies in its other unit, a field in that unit. @param {Field[]} fields @param {SweepAxis[]} sweep @returns {Field[]} */
export function addSweptRateUnits(fields, sweep) {
  return fields.flatMap((field) => {
    const otherUnits = field.type === "rate" ? field.options.filter(({ rate }) => rate !== field.name) : [];
    const otherFields = otherUnits.map((schema) => ({
      ...field,
      schema,
      name: schema.rate,
      id: [...field.path, schema.rate].join("."),
    }));
    return [field, ...otherFields.filter(({ id }) => sweep.some(({ setting }) => setting === id))];
  });
}

/** Returns the [value, title] pairs of a categorical `field`, or else null. @param {Field} field @returns {[unknown, string][] | null} */
function getChoices({ type, schema, options }) {
  if (type === "part") return options.map((option) => [{ kind: getKind(option) }, option.title]);
  if (type === "boolean") return [false, true].map((isEnabled) => [isEnabled, isEnabled ? "On" : "Off"]);
  return (
    schema.enum?.map((/** @type {string} */ value) => [value, schema.labels?.[value] ?? `${value}`]) ?? null
  );
}

/** Returns `sweepAxis` with readable names for its setting and values, which legends show. @param {SweepAxis} sweepAxis @param {Field} field */
export function addAxisLabels(sweepAxis, field) {
  const label = [...field.path.slice(1), field.name].join(" ").replaceAll("_", " ");
  const getKey = (/** @type {any} */ value) => value?.kind ?? value;
  const titles = new Map(getChoices(field)?.map(([value, title]) => [getKey(value), title]));
  const labels = sweepAxis.values.map((value) => titles.get(getKey(value)));
  return { ...sweepAxis, label, ...(labels.every(Boolean) && { labels }) };
}

/** Returns a default sweep axis for `field`, with values around its current one. @param {Field} field @returns {SweepAxis} */
export function createInitialSweep(field) {
  const { id: setting, type, schema, value } = field;
  const choices = getChoices(field)?.map(([choice]) => choice);
  if (choices) {
    const currentValue = type === "part" ? { kind: value?.kind ?? "none" } : value;
    const sortedChoices = choices.toSorted(
      (a, other) => Number(isJsonEqual(other, currentValue)) - Number(isJsonEqual(a, currentValue)),
    );
    return {
      setting,
      values: choices.filter((choice) => sortedChoices.slice(0, MAX_INITIAL_CHOICES).includes(choice)),
    };
  }
  const isProbability = type === "number" && schema.maximum === 1;
  const factors = type === "rate" ? [0.1, 0.3, 1, 3, 10] : [0.25, 0.5, 1, 2, 4];
  const candidates = isProbability ? [0, 0.25, 0.5, 0.75, 1] : factors.map((factor) => factor * (value || 1));
  const roundedValues = candidates.map((candidate) =>
    schema.type === "integer"
      ? Math.round(candidate)
      : Number(candidate.toPrecision(type === "rate" ? 1 : 2)),
  );
  const isOutOfRange = (/** @type {number} */ candidate) =>
    candidate < schema.minimum ||
    candidate > schema.maximum ||
    candidate <= schema.exclusiveMinimum ||
    candidate >= schema.exclusiveMaximum;
  return { setting, values: [...new Set(roundedValues)].filter((candidate) => !isOutOfRange(candidate)) };
}

/**
 * Gives every operator kind in `sweepAxis` the current rate of `field`, so that the rate does not confound the sweep.
 * The current kind is sorted first, so that the first variant retains every base setting.
 * @param {SweepAxis} sweepAxis @param {Field} field @returns {SweepAxis}
 */
export function equalizeRates(sweepAxis, { type, value: currentValue, options }) {
  if (type !== "part") return sweepAxis;
  const rate = RATE_FIELDS.find((name) => typeof currentValue?.[name] === "number");
  const values = /** @type {Json[]} */ (sweepAxis.values).map((value) => {
    const acceptsRate =
      rate && options.some((option) => getKind(option) === value.kind && rate in option.properties);
    return acceptsRate ? { kind: value.kind, [rate]: Number(formatNumberInput(currentValue[rate])) } : value;
  });
  const isCurrentKind = (/** @type {Json} */ { kind }) => Number(kind === currentValue?.kind);
  return { ...sweepAxis, values: values.toSorted((a, other) => isCurrentKind(other) - isCurrentKind(a)) };
}

/** The editor of one sweep axis: its setting and values. */
export class SweepCard extends HTMLElement {
  #settingSelect = createElement("select");
  #valuesInput = createElement("input", { autocomplete: "off", spellcheck: false });
  #valuesTitle = createElement("span");
  #valuesLabel = createElement("label", { className: "choice" }, this.#valuesTitle, this.#valuesInput);
  #checkboxGroup = createElement("div", { className: "ticks", role: "group", ariaLabel: "Values" });
  #help = createElement("p", { className: "note" });
  #error = createElement("p", { className: "error", role: "alert" });
  /** @type {Field[]} */
  #fields = [];
  /** Identifies the inputs of the last render. */
  #renderKey = "";
  #appliedText = "";
  #valueMessage = "";
  #index;
  #setSweepAxis;

  /** @param {number} index Of its axis. The first two are a heat map's rows and columns. @param {UpdateDesign} updateDesign */
  constructor(index, updateDesign) {
    super();
    this.#index = index;
    this.#setSweepAxis = (/** @type {SweepAxis | undefined} */ sweepAxis) =>
      updateDesign((design) => ({
        ...design,
        isSweepEdited: true,
        sweep: design.sweep.toSpliced(index, 1, ...(sweepAxis ? [sweepAxis] : [])),
      }));
    /** @type {FormState<SweepAxis>} */
    const fields = new FormState(([sweepAxis]) => this.#setSweepAxis(sweepAxis));
    this.fields = fields;
    fields.addEventListener("change", () => this.#showValues());
    const findSelectedField = () => this.#fields.find(({ id }) => id === this.#settingSelect.value);
    this.#settingSelect.onchange = () => {
      const field = findSelectedField();
      fields.discardEdits(() => true);
      this.#setSweepAxis(field && createInitialSweep(field));
    };
    const readSweepAxis = () => ({
      setting: this.#settingSelect.value,
      values: parseList(this.#valuesInput.value, { items: findSelectedField()?.schema }),
    });
    bindTextInput(this.#valuesInput, {
      enterText: () => fields.enterText(VALUES_ID, this.#valuesInput.value, readSweepAxis),
      commitText: () => fields.commitText(VALUES_ID),
      revertInput: () => fields.discardEdits(() => true),
    });
    this.className = "card";
    this.role = "group";
    this.ariaLabel = ["First setting", "Second setting"][index] ?? `Setting ${index + 1}`;
    const label = createElement(
      "label",
      { className: "choice" },
      index ? "And vary" : "Vary",
      this.#settingSelect,
    );
    this.append(label, this.#valuesLabel, this.#checkboxGroup, this.#error, this.#help);
  }

  /** @param {SweepAxis[]} sweep @param {Field[]} fields The fields that satisfy `canSweep`. @param {boolean} isTuning */
  showSweep(sweep, fields, isTuning) {
    const ownAxis = sweep.at(this.#index);
    const overlapsOtherAxis = (/** @type {string} */ id) =>
      sweep.some(
        (axis) =>
          axis !== ownAxis && (`${id}.`.startsWith(`${axis.setting}.`) || axis.setting.startsWith(`${id}.`)),
      );
    this.hidden = this.#index > sweep.length;
    this.#fields = fields.filter(({ id }) => !overlapsOtherAxis(id));
    const field = fields.find(({ id }) => id === ownAxis?.setting);
    const choices = field && getChoices(field);
    const renderKey = JSON.stringify([this.#fields.map(({ id }) => id), ownAxis?.setting, choices]);
    if (renderKey !== this.#renderKey) {
      this.#renderKey = renderKey;
      const options = this.#fields.map(
        (candidate) => new Option(formatFieldTitle(candidate, fields), candidate.id),
      );
      this.#settingSelect.replaceChildren(
        ...(this.#index ? [new Option("Nothing else", "")] : []),
        ...options,
        ...(ownAxis && !field
          ? [createElement("option", { value: ownAxis.setting, disabled: true }, ownAxis.setting)]
          : []),
      );
      this.#settingSelect.value = ownAxis?.setting ?? "";
      this.#checkboxGroup.replaceChildren(
        ...(ownAxis && choices ? this.#createCheckboxes(ownAxis, choices) : []),
      );
    }
    const isNumeric = ownAxis && !choices && ownAxis.values.every((value) => typeof value === "number");
    this.#valuesLabel.hidden = !isNumeric;
    this.#appliedText = isNumeric ? formatList(ownAxis.values) : "";
    if (!isNumeric) this.fields.discardEdits(() => true);
    this.#showValues();
    setText(this.#valuesTitle, isTuning ? "From, to" : "Values");
    const scaleText =
      isTuning && isNumeric ? ` Sampled ${isLogRange(ownAxis) ? "on a log scale" : "uniformly"}.` : "";
    const hint = isTuning
      ? "Settings are tuned together."
      : "Every combination of values is run. Two settings give a heat map.";
    setText(this.#help, (field?.schema.description ?? hint) + scaleText);
  }

  /** @param {SweepAxis} swept @param {[unknown, string][]} choices */
  #createCheckboxes({ setting, values }, choices) {
    const onchange = () =>
      this.#setSweepAxis({
        setting,
        values: choices.filter((_, index) => checkboxes[index].checked).map(([value]) => value),
      });
    const getChoiceKey = (/** @type {any} */ value) => value?.kind ?? value;
    const checkboxes = choices.map(([value]) =>
      createElement("input", {
        type: "checkbox",
        checked: values.map(getChoiceKey).includes(getChoiceKey(value)),
        onchange,
      }),
    );
    return checkboxes.map((checkbox, index) => createElement("label", {}, checkbox, choices[index][1]));
  }

  /** @param {FieldErrorDetail[]} fieldErrors */
  showErrors(fieldErrors) {
    const parseValueIndex = (/** @type {string} */ field) => field.match(/^values\.(\d+)/)?.[1];
    const messages = fieldErrors.map(({ field, msg }) =>
      parseValueIndex(field) ? `Value ${Number(parseValueIndex(field)) + 1}: ${msg}` : msg,
    );
    this.#valueMessage = messages.join(" ");
    this.#showValues();
  }

  #showValues() {
    const edit = this.fields.getEdit(VALUES_ID);
    const message = edit ? this.fields.getMessage(VALUES_ID) : this.#valueMessage;
    if (!edit) this.#valuesInput.value = this.#appliedText;
    this.#valuesLabel.dataset.state = edit?.status ?? "applied";
    setText(this.#error, message);
    this.#valuesInput.ariaInvalid = message ? "true" : null;
  }
}

/** Returns the qualified title of `field`, such as "Selection: Tournament size". @param {Field} field @param {Field[]} fields */
function formatFieldTitle({ path, schema, type, name }, fields) {
  const parentTitle =
    path.length > 1 && (fields.find(({ id }) => id === path.join("."))?.schema.title ?? path.at(-1));
  const title = type === "rate" ? `${schema.title}, ${name.replace("_", " ")}` : schema.title;
  return [path[0] === "problem" && "Problem", !title.startsWith(parentTitle) && parentTitle, title]
    .filter(Boolean)
    .join(": ");
}

customElements.define("evo-sweep", SweepCard);
