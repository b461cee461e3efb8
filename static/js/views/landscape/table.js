/** A table of a few individuals' genotypes, decoded variables and objective values. */

import { formatNumber } from "../../lib/format.js";
import { applyAlpha } from "../../lib/theme.js";
import { formatSubscript, formatToResolution } from "./marks.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { LandscapeView } from "./view.js" */

/** Widths and heights in ems. */
const COLUMN_WIDTH = 4.1;
const ROW_HEIGHT = 1.5;
const MAX_BITS = 32;

/** @param {LandscapeView} view */
function computeGenesWidth({ scene: { genome }, em }) {
  return em * (genome.kind === "bits" ? Math.min(Math.max(genome.length * 0.8, 6.5), 11.5) : 5);
}

/** @param {LandscapeView} view */
export function computeTableWidth(view) {
  return computeGenesWidth(view) + (view.scene.picture.dimensions + 1) * COLUMN_WIDTH * view.em;
}

/** @param {LandscapeView} view @param {Box} box */
export function drawTable(view, box) {
  const { context, em, colors, scene } = view;
  const { variables, bounds } = scene.picture;
  const genesWidth = box.width - (variables.length + 1) * COLUMN_WIDTH * em;
  /** @param {string[]} cells @param {number} y @param {import("../../lib/surface.js").TextStyle} style */
  const drawRow = (cells, y, style) =>
    cells.forEach((cell, column) => {
      const size = Math.min(0.9, ((COLUMN_WIDTH - 0.4) * em) / view.measureTextWidth(cell, { weight: 700 }));
      view.drawText(cell, box.x + genesWidth + (column + 1) * COLUMN_WIDTH * em, y, {
        size,
        align: "right",
        ...style,
      });
    });
  const heading = { size: 0.85, color: colors.muted };
  const encodingLabel =
    { binary: "Binary genes", gray: "Gray genes" }[String(scene.problem.encoding)] ?? "Real genes";
  view.drawText(encodingLabel, box.x, box.y + em * 0.3, heading);
  drawRow([...variables.map(formatSubscript), "Value"], box.y + em * 0.3, heading);
  context.fillStyle = colors.line;
  context.fillRect(box.x, view.snapToPixel(box.y + em * 1.1), box.width, 1);

  const rows = view.frame?.picture.rows ?? [];
  const availableHeight = box.height - em * 1.3;
  const count = Math.min(rows.length, Math.floor(availableHeight / (em * ROW_HEIGHT)));
  const height = Math.min(availableHeight / count, em * 2.6);
  for (let line = 0; line < count; line++) {
    const row = rows[Math.round((line * (rows.length - 1)) / Math.max(1, count - 1))];
    const cell = {
      x: box.x,
      y: box.y + em * 1.3 + (line + 0.1) * height,
      width: genesWidth,
      height: height * 0.8,
    };
    const color = line ? colors.population : colors.best;
    if (row.genes) drawBits(view, cell, row.genes, color);
    else drawReals(view, cell, row.x, color);
    const point = row.x.map((value, i) => formatToResolution(value, (bounds[i][1] - bounds[i][0]) / 500));
    const value = row.value === null ? "undefined" : formatNumber(row.value);
    drawRow([...point, value], cell.y + cell.height / 2, line ? {} : { color, weight: 700 });
  }
}

/** @param {LandscapeView} view @param {Box} box @param {string[]} genes @param {string} color */
function drawBits(view, box, genes, color) {
  const { context, colors, em } = view;
  const maxBitsPerGene = MAX_BITS / genes.length;
  const cells = [
    ...genes
      .map((bits) => (bits.length > maxBitsPerGene ? `${bits.slice(0, maxBitsPerGene - 1)}…` : bits))
      .join(" "),
  ];
  const width = Math.min(box.width / cells.length, box.height);
  cells.forEach((bit, index) => {
    const x = box.x + index * width;
    if (bit === " ") return;
    context.fillStyle = bit === "1" ? color : colors.faint;
    context.fillRect(
      view.snapToPixel(x),
      view.snapToPixel(box.y),
      view.snapToPixel(width - 1),
      view.snapToPixel(box.height),
    );
    if (width < em * 0.6 && bit !== "…") return;
    view.drawText(bit, x + (width - 1) / 2, box.y + box.height * 0.54, {
      size: Math.min((width * 1.15) / em, (box.height * 0.7) / em),
      mono: true,
      align: "center",
      color: bit === "1" ? colors.surface : colors.muted,
    });
  });
}

/** Draws each real-valued gene of `x` as a slider between its bounds. @param {LandscapeView} view @param {Box} box @param {number[]} x @param {string} color */
function drawReals(view, box, x, color) {
  const { context, em } = view;
  x.forEach((value, variable) => {
    const y = box.y + (box.height * (variable + 1)) / (x.length + 1);
    context.fillStyle = applyAlpha(color, 0.25);
    context.fillRect(box.x, y - em * 0.08, box.width, em * 0.16);
    context.fillStyle = color;
    context.beginPath();
    context.arc(box.x + view.normalizeValue(value, variable) * box.width, y, em * 0.23, 0, 2 * Math.PI);
    context.fill();
  });
}
