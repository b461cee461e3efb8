import { formatNumber } from "../../lib/format.js";
import { formatList, formatNumberInput, parseList, parseNumber } from "../../lib/parse.js";
import { createElement, setText } from "../../ui/dom.js";
import { getKind } from "./fields.js";
import { computeSliderValues, createSlider } from "./slider.js";
import { bindTextInput } from "./text-input.js";

/** @import { Json } from "../../api/types.js" */
/** @import { Field } from "./fields.js" */
/** @import { FieldRow as Row } from "./row.js" */

/**
 * One field's control: `input` is the labelled element, and `parts` lists all elements in order.
 * @typedef {{input: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement, parts: HTMLElement[], showValue: (value: any) => void}} Control
 */

const OFF_VALUE = "";
const MIN_RATE = 1e-4;

/** @param {Row} row @param {() => unknown} readValue */
const createCommitHandler = (row, readValue) => () =>
  row.submitValues(() => ({ [row.field.name]: readValue() }));

/** @param {Row} row @param {[string, string][]} options @param {(selected: string) => unknown} readValue */
function createSelect(row, options, readValue) {
  const allOptions = row.field.nullable ? [[OFF_VALUE, "Off"], ...options] : options;
  const input = createElement("select", {}, ...allOptions.map(([value, title]) => new Option(title, value)));
  input.onchange = createCommitHandler(row, () =>
    input.value === OFF_VALUE ? null : readValue(input.value),
  );
  return input;
}

/** @param {Row} row @returns {Control} */
function createComponentControl(row) {
  const { options } = row.field;
  const input = createSelect(
    row,
    options.map((variant) => [getKind(variant), variant.title]),
    (kind) => ({ kind }),
  );
  const description = createElement("p", { className: "note" });
  const showValue = (/** @type {Json | null} */ value) => {
    input.value = value?.kind ?? OFF_VALUE;
    setText(description, options.find((variant) => getKind(variant) === input.value)?.description ?? "");
  };
  return { input, parts: [input, description], showValue };
}

/** @param {Row} row @returns {Control} */
function createEnumControl(row) {
  const { enum: values, labels } = /** @type {{enum: any[], labels?: Json}} */ (row.field.schema);
  const toTitleCase = (/** @type {string} */ text) =>
    text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");
  const input = createSelect(
    row,
    values.map((value) => [String(value), labels?.[value] ?? toTitleCase(String(value))]),
    (selected) => values.find((value) => String(value) === selected),
  );
  return { input, parts: [input], showValue: (value) => (input.value = String(value ?? OFF_VALUE)) };
}

/** @param {unknown} checkedValue @param {unknown} uncheckedValue @returns {(row: Row) => Control} */
const createCheckboxFactory = (checkedValue, uncheckedValue) => (row) => {
  const input = createElement("input", { type: "checkbox" });
  input.hidden = uncheckedValue === null && !row.field.nullable; // A required group shows only its heading.
  input.onchange = createCommitHandler(row, () => (input.checked ? checkedValue : uncheckedValue));
  return { input, parts: [input], showValue: (value) => (input.checked = Boolean(value)) };
};

/**
 * Creates a text input that uses `parse` and `format`. Empty text gives null if the field is nullable.
 * @param {Row} row @param {(text: string) => unknown} parse @param {(value: any) => string} format
 */
function createTextControl(row, parse, format) {
  const { nullable, schema } = row.field;
  const input = createElement(schema.widget === "textarea" ? "textarea" : "input", {
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: nullable ? "none" : "",
  });
  const readValues = () => ({
    [row.field.name]: nullable && !input.value.trim() ? null : parse(input.value),
  });
  bindTextInput(input, {
    enterText: () => row.enterText(readValues),
    commitText: () => row.commitText(),
    revertInput: () => row.revertInput(),
  });
  const showValue = (/** @type {unknown} */ value) => {
    input.value = value === null ? "" : format(value);
  };
  return { input, parts: /** @type {HTMLElement[]} */ ([input]), showValue };
}

/** @param {Row} row @param {number[]} values @param {(value: number) => void} [onShow] @returns {Control} */
function createSliderControl(row, values, onShow) {
  const textControl = createTextControl(
    row,
    (text) => parseNumber(text, row.field.schema),
    formatNumberInput,
  );
  if (values.length < 3) return textControl;
  const showNumber = (/** @type {number} */ value) => {
    textControl.showValue(value);
    onShow?.(value);
  };
  const range = createSlider(values, row.field.schema.title, showNumber, (value) =>
    createCommitHandler(row, () => value)(),
  );
  const showValue = (/** @type {number} */ value) => {
    showNumber(value);
    range.showValue(value);
  };
  return { input: textControl.input, parts: [range.input, textControl.input], showValue };
}

/** Creates a mutation rate control. Switching its unit preserves the expected number of mutations. @param {Row} row @returns {Control} */
function createRateControl(row) {
  const { name, schema, options } = row.field;
  const getTrialCount = (/** @type {string} */ unit) => (unit === "per_gene" ? row.geneCount : 1);
  const convertRate = () => {
    const { rate, maximum = Infinity } = options[unit.selectedIndex];
    return { [rate]: Math.min(maximum, (row.field.value * getTrialCount(name)) / getTrialCount(rate)) };
  };
  const unit = createElement(
    "select",
    { ariaLabel: `${schema.title} unit`, className: "unit", onchange: () => row.submitValues(convertRate) },
    ...options.map((option) => new Option(option.rate.replace("_", " "), option.rate)),
  );
  unit.disabled = options.length < 2;
  const expected = createElement("span", { className: "expected" });
  const values = computeSliderValues(
    schema,
    Math.min(name === "per_gene" ? MIN_RATE : 0.01, 0.1 / getTrialCount(name)),
  );
  const control = createSliderControl(row, values, (value) => {
    const changes = formatNumber(value * getTrialCount(name), 3);
    unit.value = name;
    setText(expected, `≈ ${changes} ${changes === "1" ? "change" : "changes"} per child`);
  });
  return { ...control, parts: [...control.parts, createElement("p", { className: "note" }, expected, unit)] };
}

/** @type {Record<Field["type"], (row: Row) => Control>} */
export const CONTROL_FACTORIES = {
  part: createComponentControl,
  rate: createRateControl,
  enum: createEnumControl,
  addon: createCheckboxFactory({}, null),
  boolean: createCheckboxFactory(true, false),
  number: (row) => createSliderControl(row, row.field.nullable ? [] : computeSliderValues(row.field.schema)),
  text: (row) => createTextControl(row, String, String),
  list: (row) => createTextControl(row, (text) => parseList(text, row.field.schema), formatList),
};
