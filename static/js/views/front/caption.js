/** The text around the solution that is shown beside a front. */

import { formatNumber } from "../../lib/format.js";
import { formatObjectives } from "../../lib/objective-plot.js";

/** @import { FrontSample } from "../../api/types.js" */
/** @import { Box } from "../../lib/geometry.js" */
/** @import { View } from "../../lib/view.js" */
/** @typedef {{generation: number, index: number, vector: number[], status: "loading" | "shown" | "unavailable"}} Selection */

/**
 * Returns the panel's title, the objective values and a hint.
 * @param {string[]} names @param {Selection | null} selection @param {FrontSample} [front]
 */
export function buildCaption(names, selection, front) {
  if (!selection) {
    if (!front?.compromise) return [front ? "No feasible solution yet" : "", "", ""];
    return ["One trade-off", formatObjectives(names, front.compromise), "Click a point to see another"];
  }
  const hints = {
    loading: "Loading…",
    shown: "Click elsewhere to follow the run",
    unavailable: "Only its objective values are available here",
  };
  return [
    `#${selection.index} of generation ${formatNumber(selection.generation)}`,
    formatObjectives(names, selection.vector),
    hints[selection.status],
  ];
}

/** Draws a caption in `box`, and returns the box that is left for the solution. @param {View} view @param {Box} box @param {string[]} caption */
export function drawCaption(view, box, [title, values, hint]) {
  const { em, colors } = view;
  const x = box.x + box.width / 2;
  /** @param {string} text @param {number} y @param {import("../../lib/surface.js").TextStyle & {size: number}} style */
  const drawLine = (text, y, style) => {
    const size = style.size * Math.min(1, box.width / view.measureTextWidth(text, style));
    view.drawText(text, x, y, { ...style, size, align: "center" });
  };
  const parts = values.split("; ");
  const isLong = view.measureTextWidth(values, { size: 0.9 }) > box.width;
  const half = Math.ceil(parts.length / 2);
  const lines = isLong ? [parts.slice(0, half).join("; "), parts.slice(half).join("; ")] : [values];
  drawLine(title, box.y + em * 0.3, { size: 1, weight: 700 });
  for (const [row, line] of lines.entries()) drawLine(line, box.y + em * (1.5 + 1.1 * row), { size: 0.9 });
  drawLine(hint, box.y + box.height - em * 0.3, { size: 0.8, color: colors.muted });
  const top = em * (1.1 + 1.1 * lines.length);
  return { ...box, y: box.y + top, height: box.height - top - em };
}
