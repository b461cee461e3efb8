/** Charts of progress against earlier opponents and of both populations' genes. */

import { formatNumber } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { View } from "../../lib/view.js" */
/** @typedef {{generations: number[], grid: number[][]}} HallOfFame */

const MIN_COLOR_SCALE_PERCENT = 25; // A lower bound, or the weak initial sharks would saturate the colour scale.

/** Draws the result of each hall-of-fame shark against each hall-of-fame fish. @param {View} view @param {Box} box @param {HallOfFame} hall */
export function drawHallOfFame(view, box, { generations, grid }) {
  const { context, colors, em, pointer } = view;
  const scale = box.height > em * 16 && box.width > em * 16 ? 1.35 : 1;
  const smallStyle = { size: 0.8 * scale, color: colors.muted };
  view.drawText(
    scale > 1 ? "Champions: % caught" : "Champions then and now: % caught",
    box.x,
    box.y + em * 0.4 * scale,
    { size: 0.85 * scale, weight: 650 },
  );
  const plot = {
    x: box.x + em * 2.6,
    y: box.y + em * 1.2 * scale,
    width: box.width - em * 2.6,
    height: box.height - em * 2.4 * scale,
  };
  const [width, height] = [plot.width / grid.length, plot.height / grid.length];
  const [maxValue, last] = [Math.max(...grid.flat(), MIN_COLOR_SCALE_PERCENT), grid.length - 1];
  const showAllLabels = height > em * 0.95 * scale && width > em * 1.2 * scale ** 2;
  const labelSize = showAllLabels ? 0.8 * scale : scale ** 2 * 0.8;
  /** @type {number[][]} The row and column of each cell that has a value label. */
  const labeledCells = [];
  grid.forEach((catches, row) => {
    catches.forEach((caught, column) => {
      const [x, y] = [
        view.snapToPixel(plot.x + column * width),
        view.snapToPixel(plot.y + (last - row) * height),
      ];
      const [right, bottom] = [
        view.snapToPixel(plot.x + (column + 1) * width),
        view.snapToPixel(plot.y + (last - row + 1) * height),
      ];
      context.fillStyle = mixColors(colors.faint, colors.best, caught / maxValue);
      context.fillRect(x, y, right - x, bottom - y);
      const isHovered =
        pointer && x <= pointer.x && pointer.x < right && y <= pointer.y && pointer.y < bottom;
      if (showAllLabels || isHovered || (row % last === 0 && column % last === 0))
        labeledCells.push([row, column]);
    });
  });
  for (const [row, column] of labeledCells) {
    const margin = em * 0.75 * labelSize;
    const x = clamp(plot.x + (column + 0.5) * width, plot.x + margin, plot.x + plot.width - margin);
    const y = clamp(
      plot.y + (last - row + 0.5) * height,
      plot.y + 0.8 * margin,
      plot.y + plot.height - 0.8 * margin,
    );
    const color = showAllLabels && grid[row][column] > maxValue * 0.6 ? colors.surface : colors.ink;
    view.drawText(formatNumber(grid[row][column]), x, y, {
      size: labelSize,
      weight: 700,
      align: "center",
      color,
      halo: !showAllLabels,
    });
  }
  const [axisY, latest] = [plot.y + plot.height + em * 0.7 * scale, formatNumber(generations[last])];
  view.drawText("0", plot.x - em * 0.3, axisY - em * 0.2, { ...smallStyle, align: "right" });
  if (last) view.drawText(latest, plot.x + plot.width, axisY, { ...smallStyle, align: "right" });
  if (last) view.drawText(latest, plot.x - em * 0.4, plot.y + em * 0.4, { ...smallStyle, align: "right" });
  const axis = { size: 0.8 * scale, weight: 650, align: /** @type {const} */ ("center") };
  view.drawText("Fish's generation →", plot.x + plot.width / 2, axisY, { ...axis, color: colors.population });
  context.save();
  context.translate(box.x + em * 0.4, plot.y + plot.height / 2 + em * 0.3);
  context.rotate(-Math.PI / 2);
  view.drawText("Sharks' generation →", 0, 0, { ...axis, color: colors.best });
  context.restore();
}

/**
 * Draws a row per gene, with the sharks' values above its axis and the fish's below.
 * @param {View} view @param {Box} box @param {number[][][]} populations @param {{traits: string[], strongest: number}} scene
 */
export function drawGenes(view, box, populations, { traits, strongest }) {
  const { context, colors, em } = view;
  let x = box.x;
  for (const [text, color] of [
    ["Genes of all ", colors.ink],
    ["▲ sharks ", colors.best],
    ["● fish", colors.population],
  ]) {
    view.drawText(text, x, box.y + em * 0.4, { size: 0.85, weight: 650, color });
    x += view.measureTextWidth(text, { size: 0.85, weight: 650 });
  }
  const rowHeight = (box.height - em * 2) / traits.length;
  const [left, width, top] = [box.x + em * 5.2, box.width - em * 5.5, box.y + em * 1.1];
  const radius = Math.min(rowHeight / 4.2, em * 0.3);
  context.fillStyle = colors.line;
  context.fillRect(view.snapToPixel(left + width / 2), top, 1, rowHeight * traits.length);
  [`−${strongest}`, "0", `+${strongest}`].forEach((label, index) => {
    const align = /** @type {const} */ (["left", "center", "right"])[index];
    view.drawText(label, left + (index * width) / 2, box.y + box.height - em * 0.3, {
      size: 0.75,
      color: colors.muted,
      align,
    });
  });
  traits.forEach((trait, gene) => {
    const y = top + (gene + 0.5) * rowHeight;
    view.drawText(trait, box.x, y, { size: Math.min(0.8, rowHeight / em), color: colors.muted });
    context.fillStyle = colors.faint;
    context.fillRect(left, y - 1, width, 2);
    populations.forEach((genomes, side) => {
      context.fillStyle = applyAlpha(side ? colors.population : colors.best, 0.5);
      for (const genes of genomes) {
        const markerX = left + (width * (genes[gene] + strongest)) / (2 * strongest);
        context.beginPath();
        if (side) context.arc(markerX, y + radius * 0.8, radius, 0, 2 * Math.PI);
        else
          for (const corner of [-1, 0, 1])
            context.lineTo(markerX + corner * radius * 1.1, corner ? y : y - radius * 2);
        context.fill();
      }
    });
  });
}
