/** Draws the parasites and the history of their coevolution with the networks. */

import { formatNumber } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { View } from "../../lib/view.js" */
/** @typedef {{inputs: number[][], beaten: number[], count: number, drawn: boolean}} Parasites */

const DECADES = 4; // The log axis spans 100% down to 0.01%.

/** Draws each parasite as a column of bits, below a bar for the networks that fail on it. @param {View} view @param {Box} box @param {Parasites} parasites */
export function drawParasites(view, box, { inputs, beaten }) {
  const { context, colors, em } = view;
  const step = Math.min(box.width / inputs.length, em);
  const [barHeight, gap] = [box.height * 0.32, step > 4 ? 1 : 0];
  const cell = (box.height - barHeight - 3) / inputs[0].length;
  context.fillStyle = colors.faint;
  context.fillRect(box.x, box.y + barHeight + 3, step * inputs.length - gap, box.height - barHeight - 3);
  inputs.forEach((bits, column) => {
    const x = view.snapToPixel(box.x + column * step);
    const [width, fraction] = [view.snapToPixel(box.x + (column + 1) * step) - x - gap, beaten[column] / 100];
    context.fillStyle = colors.bad;
    context.fillRect(x, box.y + barHeight, width, fraction ? -Math.max(1, fraction * barHeight) : 0);
    context.fillStyle = fraction
      ? mixColors(colors.faint, colors.bad, 0.6 + 0.4 * fraction)
      : applyAlpha(colors.muted, 0.4);
    bits.forEach((bit, wire) => {
      if (bit) context.fillRect(x, box.y + barHeight + 3 + wire * cell, width, cell * 0.86);
    });
  });
  const label = beaten[0] ? `Best: beats ${formatNumber(beaten[0], 3)}% of networks` : "None beats a network";
  view.drawText(label, box.x + box.width, box.y + em * 0.45, { size: 0.8, align: "right", halo: true });
}

/** @param {View} view @param {Box} box @param {number[][]} history Rows of a generation, and the percentages of tests and of all inputs failed. */
export function drawFailureHistory(view, box, history) {
  const { context, colors, em } = view;
  const smallStyle = { size: 0.75, color: colors.muted };
  const plot = {
    x: box.x + em * 2.6,
    y: box.y + em * 0.4,
    width: box.width - em * 2.6,
    height: box.height - em * 1.5,
  };
  const toCanvasY = (/** @type {number} */ percentage) =>
    plot.y + clamp((2 - Math.log10(percentage)) / DECADES, 0, 1) * plot.height;
  for (const percentage of [100, 1, 0.01]) {
    context.fillStyle = colors.line;
    context.fillRect(plot.x, view.snapToPixel(toCanvasY(percentage)), plot.width, 1 / view.pixelRatio);
    view.drawText(`${percentage}%`, plot.x - em * 0.3, toCanvasY(percentage), {
      ...smallStyle,
      align: "right",
    });
  }
  const last = Math.max(history[history.length - 1][0], 1);
  const legendY = box.y + box.height - em * 0.3;
  let left = plot.x;
  [
    ["of its tests", colors.bad],
    ["of all inputs", colors.population],
  ].forEach(([label, color], series) => {
    context.beginPath();
    for (const row of history)
      context.lineTo(plot.x + (row[0] / last) * plot.width, toCanvasY(row[1 + series]));
    context.setLineDash(series ? [em * 0.35, em * 0.15] : []);
    Object.assign(context, { strokeStyle: color, lineWidth: em / 7, lineJoin: "round" }).stroke();
    const legendText = `${series ? "╌" : "─"} ${label}`;
    view.drawText(legendText, left, legendY, { size: 0.8, weight: 650, color });
    left += view.measureTextWidth(legendText, { size: 0.8, weight: 650 }) + em * 0.7;
  });
  context.setLineDash([]);
}
