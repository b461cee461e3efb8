/** The caption below the map: the legend on the left and the optimality gap on the right. */

import { formatNumber } from "../../lib/format.js";

/** @import { View } from "../../lib/view.js" */

const SMALL_STYLE = { size: 0.85, halo: true };
const TOLERANCE = 1e-9;

/** @param {number | null} length @param {number} optimum */
export function formatOptimalityGap(length, optimum) {
  const relativeGap = (length ?? Number.NaN) / optimum - 1;
  if (Math.abs(relativeGap) < TOLERANCE) return "Optimal";
  return `${formatNumber(Math.abs(relativeGap) * 100, 3)}% ${relativeGap > 0 ? "above the" : "below the given"} optimum`;
}

/**
 * Draws as many of `entries` as fit. An entry with a colour has a line of that colour before its text.
 * @param {View} view @param {boolean} hasSolution Whether a feasible solution is drawn.
 * @param {({text: string, color?: string, thickness?: number} | false | null | undefined)[]} entries
 */
export function drawCaption(view, hasSolution, entries) {
  const { context, colors, em, frame } = view;
  const { optimum, metric } = view.scene.picture;
  const y = view.height - 0.95 * em;
  let [left, right] = [view.box.x, view.width - view.box.x];
  if (hasSolution && frame && optimum) {
    const text = formatOptimalityGap(frame.best.value, optimum);
    const style = { weight: 700, halo: true, color: text === "Optimal" ? colors.good : colors.best };
    view.drawText(text, right, y, { ...style, align: "right" });
    right -= view.measureTextWidth(text, style) + em;
  }
  for (const entry of [...entries, metric === "matrix" && { text: "Not to scale" }]) {
    if (!entry) continue;
    const { text, color = "", thickness = 0 } = entry;
    const indent = color ? 1.6 * em : 0;
    const end = left + indent + view.measureTextWidth(text, SMALL_STYLE);
    if (end > right) continue;
    context.fillStyle = color;
    context.fillRect(left, y - thickness / 2, 1.2 * em, thickness);
    view.drawText(text, left + indent, y, { ...SMALL_STYLE, color: colors.muted });
    left = end + 1.2 * em;
  }
}
