import { clamp } from "../../lib/geometry.js";
import { createElement } from "../../ui/dom.js";

/** @import { Json } from "../../api/types.js" */

const MAX_LINEAR_STEPS = 100;
const MAX_RANGE = 1e6;
const DECADE_FACTORS = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];

/**
 * Returns round slider values for `schema`: linear, or logarithmic if the range spans orders of magnitude.
 * Returns [] if the range is unbounded or exceeds `MAX_RANGE`.
 * @param {Json} schema @param {number} [minLogValue] Forces logarithmic spacing, starting at this value.
 */
export function computeSliderValues(schema, minLogValue) {
  const low = schema.minimum ?? schema.exclusiveMinimum;
  const high = schema.maximum ?? schema.exclusiveMaximum;
  if (!(high - low <= MAX_RANGE)) return [];
  const isInteger = schema.type === "integer";
  const isWideRange = isInteger ? high - low > MAX_LINEAR_STEPS : high / (low || 1) > MAX_LINEAR_STEPS;
  const values = [low, high];
  if (minLogValue || (isWideRange && low >= 0)) {
    const firstExponent = Math.floor(Math.log10(minLogValue ?? (low || (isInteger ? 1 : 0.01))));
    for (let exponent = firstExponent; 10 ** exponent < high; exponent++) {
      values.push(...DECADE_FACTORS.map((factor) => factor * 10 ** exponent));
    }
  } else {
    const step = Math.max(isInteger ? 1 : 0, 10 ** Math.round(Math.log10((high - low) / MAX_LINEAR_STEPS)));
    for (let index = Math.ceil(low / step); step && index * step < high; index++) values.push(index * step);
  }
  const roundedValues = values.map((value) =>
    isInteger ? Math.round(value) : Number(value.toPrecision(10)),
  );
  const exclusiveBounds = [schema.exclusiveMinimum, schema.exclusiveMaximum];
  return [...new Set(roundedValues)]
    .filter((value) => value >= low && value <= high && !exclusiveBounds.includes(value))
    .sort((a, b) => a - b);
}

/**
 * Creates a range input over the discrete `values`.
 * @param {number[]} values @param {string} label
 * @param {(value: number) => void} onSlide @param {(value: number) => void} onRelease
 */
export function createSlider(values, label, onSlide, onRelease) {
  const input = createElement("input", {
    type: "range",
    max: values.length - 1,
    ariaLabel: `${label} slider`,
    oninput: () => onSlide(values[input.valueAsNumber]),
    onchange: () => onRelease(values[input.valueAsNumber]),
  });
  const showValue = (/** @type {number} */ value) => {
    input.valueAsNumber = clamp(
      values.findLastIndex((sliderValue) => sliderValue <= value),
      0,
      values.length - 1,
    );
    input.ariaValueText = String(value);
  };
  return { input, showValue };
}
