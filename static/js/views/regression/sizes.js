import { formatNumber } from "../../lib/format.js";
import { applyAlpha } from "../../lib/theme.js";
import { drawChartHeader, drawRule } from "./chart.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import RegressionView from "../regression.js" */

/** Plots tree size per generation in `box`, to show bloat. @param {RegressionView} view @param {Box} box */
export function drawSizes(view, box) {
  const { context, colors, em, frame } = view;
  const rows = frame?.picture.sizes;
  if (!rows) return;
  const [generation, mean, best] = rows[rows.length - 1];
  const area = drawChartHeader(
    view,
    box,
    ["Tree size over time, in nodes", "Nodes"],
    [
      [`best now ${formatNumber(best)}`, colors.best],
      [`mean ${formatNumber(Math.round(mean))}`, colors.population],
    ],
  );
  const bottom = area.y + area.height;
  const maxSize = 10 * Math.ceil(Math.max(...rows.flatMap((row) => row.slice(1, 3))) / 10);
  drawRule(view, area, bottom, "0");
  drawRule(view, area, area.y, formatNumber(maxSize));
  const toCanvasX = (/** @type {number} */ generationIndex) =>
    area.x + (area.width * generationIndex) / Math.max(generation, 10);
  for (const [column, color] of /** @type {const} */ ([
    [1, colors.population],
    [2, colors.best],
  ])) {
    context.beginPath();
    for (const row of rows) context.lineTo(toCanvasX(row[0]), bottom - (area.height * row[column]) / maxSize);
    Object.assign(context, { strokeStyle: color, lineWidth: em / 8, lineJoin: "round" }).stroke();
    if (column === 2) continue;
    context.lineTo(toCanvasX(generation), bottom);
    context.lineTo(area.x, bottom);
    context.fillStyle = applyAlpha(color, 0.18);
    context.fill();
  }
}
