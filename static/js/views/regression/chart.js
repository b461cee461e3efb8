/** Shared by the small charts below the plot: a titled frame with a legend, and an axis of errors. */

import { formatNumber } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import RegressionView from "../regression.js" */

export const LABEL_STYLE = { size: 0.85, weight: 600 };
const MAX_DECADES = 8; // An exact fit has error 0, which is drawn at the bottom.

/**
 * Draws the first of `titles` that fits beside `legend`, and returns the rest of `box` less the axis margin.
 * @param {RegressionView} view @param {Box} box @param {string[]} titles
 * @param {string[][]} legend Texts with their colours, from right to left.
 * @returns {Box}
 */
export function drawChartHeader(view, box, titles, legend = []) {
  const { colors, em } = view;
  let right = box.x + box.width;
  for (const [text, color] of legend) {
    view.drawText(text, right, box.y + em * 0.5, { ...LABEL_STYLE, color, align: "right" });
    right -= view.measureTextWidth(text, LABEL_STYLE) + em * 0.7;
  }
  const title = titles.find((text) => view.measureTextWidth(text, LABEL_STYLE) < right - box.x);
  view.drawText(title ?? "", box.x, box.y + em * 0.5, { ...LABEL_STYLE, color: colors.muted });
  const [left, top] = [em * 2.6, em * 1.5];
  return { x: box.x + left, y: box.y + top, width: box.width - left, height: box.height - top };
}

/** Draws a labelled rule across `area` at `y`. @param {RegressionView} view @param {Box} area @param {number} y @param {string} label */
export function drawRule(view, area, y, label) {
  const { context, colors, em } = view;
  view.drawText(label, area.x - em * 0.4, y, { size: 0.85, color: colors.muted, align: "right" });
  context.fillStyle = colors.faint;
  context.fillRect(area.x, view.snapToPixel(y), area.width, 1);
}

/**
 * Draws a logarithmic axis up to `high`, and returns the function from an error to its y coordinate.
 * @param {RegressionView} view @param {Box} area @param {number} low @param {number} high
 */
export function drawErrorAxis(view, area, low, high) {
  const top = Math.max(high, low * 1.1) || 1;
  const bottom = Math.max(low, top / 10 ** MAX_DECADES);
  drawRule(view, area, area.y, formatError(top, 2));
  drawRule(view, area, area.y + area.height, formatError(low, 2));
  return (/** @type {number} */ error) =>
    area.y + area.height * clamp(Math.log(top / error) / Math.log(top / bottom), 0, 1);
}

/** Formats `error` in few characters. @param {number | null} error @param {number} digits */
export function formatError(error, digits = 3) {
  if (error === null) return "undefined";
  const isExtreme = error > 0 && (error < 0.01 || error >= 10_000);
  return isExtreme
    ? error
        .toExponential(digits - 2)
        .replace("+", "")
        .replace("-", "−")
    : formatNumber(error, digits);
}

/** Labels the ends of the bottom axis of `area`. @param {RegressionView} view @param {Box} area @param {string} first @param {string} last */
export function drawAxisEnds(view, area, first, last) {
  const [y, style] = [area.y + area.height + view.em * 0.85, { size: 0.85, color: view.colors.muted }];
  view.drawText(first, area.x, y, style);
  view.drawText(last, area.x + area.width, y, { ...style, align: "right" });
}

/** Draws a point at `x`, `y`: a dot for training data, a ring if `isHeldOut`. @param {RegressionView} view @param {number} x @param {number} y @param {number} radius @param {boolean} isHeldOut @param {string} color */
export function drawMarker({ context, colors, em }, x, y, radius, isHeldOut, color) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: color, strokeStyle: colors.good, lineWidth: em / 9 });
  if (isHeldOut) context.stroke();
  else context.fill();
}
