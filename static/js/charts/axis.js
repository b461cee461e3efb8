/** The layout of an axis, for canvas and SVG alike. */

import { formatCompact } from "../lib/format.js";
import { lerp } from "../lib/geometry.js";

/** @import { Scale } from "./scale.js" */

/**
 * Maps `scale` onto the pixels from `start` to `end`. For a vertical axis, `start` is the bottom.
 * @param {Scale} scale @param {number} start @param {number} end
 * @param {(value: number) => string} format Formats tick labels. If it yields duplicates, full precision is used.
 */
export function layOutAxis(scale, start, end, format = formatCompact) {
  const toPixel = (/** @type {number} */ value) => lerp(start, end, scale.toFraction(value));
  const labels = scale.ticks.map((value) => format(value));
  const areDistinct = new Set(labels).size === labels.length;
  const ticks = scale.ticks.map((value, index) => ({
    value,
    pixel: toPixel(value),
    label: areDistinct ? labels[index] : String(value),
  }));
  return { toPixel, ticks };
}
