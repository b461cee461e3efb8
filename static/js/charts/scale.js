/** Scales, which map values to fractions of an axis. Every plot uses them. */

import { computeTicks } from "../lib/geometry.js";

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} toFraction 0 at the start of the axis and 1 at its end.
 * @property {number[]} ticks
 */

const DEFAULT_PADDING = 0.05;

/** @param {(value: number) => number} transform @param {number} low @param {number} high @param {number} padding */
function createMapping(transform, low, high, padding) {
  const start = transform(low);
  const span = transform(high) - start;
  return (/** @type {number} */ value) =>
    span ? padding + ((transform(value) - start) / span) * (1 - 2 * padding) : 0.5;
}

/**
 * `padding` is the fraction of the axis that is left empty at each end, and `minStep` the least tick spacing.
 * @param {number} low @param {number} high @param {number} maxTicks @returns {Scale}
 */
export function createLinearScale(low, high, maxTicks, { padding = DEFAULT_PADDING, minStep = 0 } = {}) {
  return {
    toFraction: createMapping((value) => value, low, high, padding),
    ticks: computeTicks(low, high, maxTicks, minStep),
  };
}

/**
 * Logarithmic on both sides of zero and linear close to it, since errors reach zero and scores go negative.
 * @param {number} low @param {number} high @param {number} maxTicks
 * @param {number} minMagnitude The least absolute value other than zero.
 * @returns {Scale}
 */
export function createLogScale(low, high, maxTicks, minMagnitude) {
  const transform =
    low > 0 ? Math.log : (/** @type {number} */ value) => Math.asinh((2 * value) / minMagnitude);
  const toFraction = createMapping(transform, low, high, DEFAULT_PADDING);
  const exponents = computeTicks(Math.log10(minMagnitude), Math.log10(Math.max(high, -low)), maxTicks, 1);
  const powers = [0, ...exponents.flatMap((exponent) => [10 ** exponent, -(10 ** exponent)])];
  const inRange = powers.filter((value) => value >= low && value <= high);
  const candidates = inRange.length > 2 ? inRange : [...inRange, ...computeTicks(low, high, maxTicks * 3)];
  /** @type {number[]} */
  const spacedTicks = [];
  for (const value of candidates) {
    if (spacedTicks.every((other) => Math.abs(toFraction(other) - toFraction(value)) > 0.9 / maxTicks))
      spacedTicks.push(value);
  }
  return { toFraction, ticks: spacedTicks };
}

/** Returns a scale that spans `values`. @param {(number | null)[]} values @param {number} maxTicks @param {boolean} preferLog */
export function fitScale(values, maxTicks, preferLog) {
  const { low, high, minMagnitude } = getExtent(values);
  const isLog = preferLog && high > low;
  const tickCount = Math.max(maxTicks, 3);
  return {
    ...(isLog ? createLogScale(low, high, tickCount, minMagnitude) : createLinearScale(low, high, tickCount)),
    contains: (/** @type {number} */ value) => low <= value && value <= high,
    formatTitle: (/** @type {string} */ title) => (isLog ? `${title}, log scale` : title),
  };
}

/** Whether `values` are non-negative and differ by more than the factor `ratio`. @param {(number | null)[]} values @param {number} ratio */
export function exceedsRatio(values, ratio) {
  const { low, high, minMagnitude } = getExtent(values);
  return low >= 0 && high > ratio * minMagnitude;
}

/** Returns the bounds of `values`, ignoring nulls, and their least non-zero magnitude. @param {(number | null)[]} values */
export function getExtent(values) {
  let [low, high, minMagnitude] = [Infinity, -Infinity, Infinity];
  for (const value of values) {
    if (value === null) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
    if (value) minMagnitude = Math.min(minMagnitude, Math.abs(value));
  }
  return low > high ? { low: 0, high: 0, minMagnitude } : { low, high, minMagnitude };
}
