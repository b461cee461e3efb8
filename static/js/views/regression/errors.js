import { drawAxisEnds, drawChartHeader, drawErrorAxis, formatError } from "./chart.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import RegressionView from "../regression.js" */

const [TRAINING, HELD_OUT] = [3, 4]; // Columns of the log.
const MAX_HELD_OUT_RATIO = 10; // A pole among the held-out points must not flatten the rest of the chart.

/** Plots the best tree's training and held-out errors per generation in `box`. @param {RegressionView} view @param {Box} box */
export function drawErrors(view, box) {
  const { context, colors, em, frame } = view;
  if (!frame?.picture.sizes) return;
  const { sizes, error, held_out_error: heldOutError } = frame.picture;
  const rows = [...sizes, [frame.generation, 0, 0, error, heldOutError]];
  const area = drawChartHeader(
    view,
    box,
    ["Error of the best", "Error", ""],
    [
      [`held-out ${formatError(heldOutError)}`, colors.good],
      [`training ${formatError(error)}`, colors.best],
    ].map(([text, color]) => [box.width < em * 14.5 ? text.split(" ")[0] : text, color]),
  );
  area.height -= em * 1.3;
  const errors = rows.flatMap((row) => row.slice(TRAINING)).filter((value) => value !== null);
  const high = Math.min(Math.max(...errors), MAX_HELD_OUT_RATIO * (rows[0][TRAINING] ?? Infinity));
  const toY = drawErrorAxis(view, area, Math.min(...errors), high);
  const lastGeneration = Math.max(frame.generation, 10);
  drawAxisEnds(view, area, "0", `generation ${lastGeneration}`);
  for (const column of [TRAINING, HELD_OUT]) {
    context.beginPath();
    for (const row of rows)
      context.lineTo(area.x + (area.width * (row[0] ?? 0)) / lastGeneration, toY(row[column] ?? Infinity));
    context.setLineDash(column === HELD_OUT ? [em / 2.5, em / 5] : []);
    const strokeStyle = column === HELD_OUT ? colors.good : colors.best;
    Object.assign(context, { strokeStyle, lineWidth: em / 7, lineJoin: "round" }).stroke();
  }
  context.setLineDash([]);
}
