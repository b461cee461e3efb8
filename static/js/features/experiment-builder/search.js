/** Conversions between the builder's axes and the settings of a search. A numeric axis holds the two ends of a range. */

/** @import { Json } from "../../api/types.js" */
/** @import { SweepAxis } from "./design.js" */

const MIN_LOG_RATIO = 10;

export const DEFAULT_SEARCH = { method: "race", candidates: 16, confirmation_repeats: 30 };

/** Returns the lowest and highest value of `axis`, or null unless it has several numbers. @param {SweepAxis} axis */
function getRange({ values }) {
  const numbers = values.filter((value) => typeof value === "number");
  return numbers.length > 1 && numbers.length === values.length
    ? [Math.min(...numbers), Math.max(...numbers)]
    : null;
}

/** @param {SweepAxis} axis @returns {SweepAxis} */
export const reduceToRange = (axis) => ({ ...axis, values: getRange(axis) ?? axis.values });

/** @param {SweepAxis} axis */
export function isLogRange(axis) {
  const [low, high] = getRange(axis) ?? [0, 0];
  return low > 0 && high >= MIN_LOG_RATIO * low;
}

/** Returns `axis` as an entry of a request's `search.settings`. @param {SweepAxis & {label?: string}} axis */
export function toSearchedSetting(axis) {
  const { setting, label, values } = axis;
  const range = getRange(axis);
  return {
    setting,
    label,
    ...(range ? { low: range[0], high: range[1], log: isLogRange(axis) } : { values }),
  };
}

/** @param {Json} searchedSetting @returns {SweepAxis} */
export const toSweepAxis = ({ setting, values, low, high }) => ({ setting, values: values ?? [low, high] });
