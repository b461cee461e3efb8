/** The layout of a custom problem's drawings: the best individual with its variables, and a sample of the others. */

import { formatNumber } from "../../lib/format.js";
import { computeExtent, drawShapes, interpolateShapes } from "./shapes.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { default as OwnView, FramePicture } from "../own.js" */

const MIN_THUMBNAIL_WIDTH = 7;
const MAX_LISTED_VARIABLES = 12;

/** Draws the drawings of the frame of `view` in `box`. @param {OwnView} view @param {FramePicture} picture @param {Box} box */
export function drawDrawings(view, picture, box) {
  const { em, colors } = view;
  const progress = view.getTransitionProgress();
  const previousDrawings = view.previousFrame?.picture.drawings ?? [];
  const [best, ...others] = (picture.drawings ?? []).map(({ row, shapes }, index) => ({
    row,
    shapes: interpolateShapes(previousDrawings[index]?.shapes ?? [], shapes, progress),
  }));
  const bestStyle = { color: colors.best, showLabels: !view.poster };
  if (view.poster) {
    drawShapes(view, best.shapes, computeExtent(best.shapes), box, bestStyle);
    return;
  }
  const stripHeight = others.length ? Math.min(box.height * 0.27, em * 7) : 0;
  const mainBox = { ...box, height: box.height - stripHeight };
  if (box.width > em * 34) mainBox.width -= drawVariables(view, picture, mainBox);
  const title = view.frame?.alone ? "This individual" : "Best of this generation";
  const titleStyle = { weight: 700, color: isFeasible(picture, 0) ? colors.best : colors.bad };
  view.drawText(`${title}: ${formatScore(view, picture, 0)}`, box.x, box.y + em * 0.5, titleStyle);
  const drawingBox = { ...mainBox, y: box.y + em * 1.3, height: mainBox.height - em * 1.6 };
  drawShapes(view, best.shapes, computeExtent(best.shapes), drawingBox, bestStyle);

  const count = Math.min(others.length, Math.floor(box.width / (em * MIN_THUMBNAIL_WIDTH)));
  const extent = computeExtent(others.flatMap(({ shapes }) => shapes));
  for (let index = 0; index < count; index++) {
    const { row, shapes } = others[Math.ceil(((index + 1) * others.length) / count) - 1];
    const [width, y] = [box.width / count, box.y + mainBox.height];
    const tile = { x: box.x + index * width + 2, y, width: width - 4, height: stripHeight - em * 1.3 };
    Object.assign(view.context, { strokeStyle: colors.line, lineWidth: 1 }).strokeRect(
      tile.x,
      y,
      tile.width,
      tile.height,
    );
    drawShapes(view, shapes, extent, tile, { color: colors.population, showLabels: false });
    const [text, color] = isFeasible(picture, row)
      ? [formatScore(view, picture, row), colors.muted]
      : ["infeasible", colors.bad];
    view.drawText(text, tile.x + tile.width / 2, y + tile.height + em * 0.75, {
      size: 0.85,
      color,
      align: "center",
    });
  }
}

/** @param {FramePicture} picture @param {number} row */
export const isFeasible = (picture, row) => picture.feasible?.[row] ?? true;

/** @param {OwnView} view @param {FramePicture} picture @param {number} row */
function formatScore(view, picture, row) {
  const text = `${formatNumber(picture.values[row])} ${view.scene.measure.unit}`.trim();
  return isFeasible(picture, row) ? text : `${text} (infeasible)`;
}

/** Lists the best individual's variables at the right of `box`, and returns the width used. @param {OwnView} view @param {FramePicture} picture @param {Box} box */
function drawVariables(view, { labels = [] }, box) {
  const { em, colors } = view;
  const lineHeight = em * 1.5;
  if (!labels.length || labels.length > Math.min(MAX_LISTED_VARIABLES, box.height / lineHeight)) return 0;
  const names = view.scene.picture.names.map((name) => view.wrapText(name, em * 8, { size: 1 }, 1)[0]);
  // A fixed width for the values keeps the drawing still while they change.
  const [nameWidth, valueWidth] = [Math.max(...names.map((name) => view.measureTextWidth(name))), em * 6];
  const x = box.x + box.width - valueWidth;
  labels.forEach((label, index) => {
    const y = box.y + box.height / 2 + (index - (labels.length - 1) / 2) * lineHeight;
    view.drawText(names[index], x - em * 0.6, y, { color: colors.muted, align: "right" });
    view.drawText(view.wrapText(label, valueWidth - em * 0.4, { size: 1 }, 1)[0], x, y, { weight: 700 });
  });
  return nameWidth + valueWidth + em * 1.6;
}
