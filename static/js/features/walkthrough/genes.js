/** Draws genes as labelled cells, or as a barcode if the labels do not fit. */

import { drawLabeledGene } from "../../lib/chromosomes.js";
import { drawPrefixArray } from "../../lib/prefix.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";
import { unpackGene } from "./labelled/trace.js";
import { decodeTree } from "./trees/transitions.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @typedef {string | [string, string]} Paint One colour, or the two of a blended gene. */

const MIN_LABEL_SCALE = 0.72;

/** Returns the minimum cell width that fits a gene label. @param {StageCanvas} board */
export const getMinCellWidth = (board) => board.trace.geneWidth * board.em * MIN_LABEL_SCALE;

/** Returns the cell width at which `count` genes fit in `maxWidth`. @param {StageCanvas} board @param {number} count @param {number} maxWidth */
export const computeCellWidth = (board, count, maxWidth) =>
  Math.min(maxWidth / Math.max(count, 1), (board.trace.geneWidth + 1.5) * board.em);

/** @param {StageCanvas} board @param {number} gene @param {Box} box @param {Paint} paint */
export function drawGene(board, gene, box, paint) {
  const { context, trace, colors } = board;
  const [color, second] = typeof paint === "string" ? [paint] : paint;
  if (trace.kind === "labelled") return drawLabeledGene(board, unpackGene(gene), box, color);
  const isHollow = trace.kind === "bits" && gene === 0 && color !== colors.change;
  if (box.width < getMinCellWidth(board) - 0.01) {
    const [low, high] = trace.range;
    const intensity = trace.kind === "bits" ? gene : 0.3 + (0.7 * (gene - low)) / (high - low || 1);
    const left = board.snapToPixel(box.x);
    context.fillStyle = applyAlpha(second ? mixColors(color, second, 0.5) : color, 0.25 + 0.75 * intensity);
    const gap = box.width > 5 ? 1 / board.pixelRatio : 0;
    context.fillRect(left, box.y, board.snapToPixel(box.x + box.width) - left - gap, box.height);
    return;
  }
  const gap = Math.min(1.5, box.width / 18);
  const cell = { ...box, x: box.x + gap, width: box.width - 2 * gap };
  board.drawRoundedRect(cell, isHollow ? mixColors(colors.surface, color, 0.22) : color);
  if (second) {
    context.save();
    context.clip();
    context.fillStyle = second;
    context.fill(new Path2D(`M${cell.x} ${cell.y + cell.height}h${cell.width}v${-cell.height}z`));
    context.restore();
  }
  const size = Math.min(1.35, box.width / board.em / trace.geneWidth, (box.height / board.em) * 0.75);
  const style = {
    size,
    weight: 700,
    mono: trace.kind !== "moves",
    color: isHollow ? colors.ink : colors.surface,
  };
  board.drawText(trace.formatGene(gene), box.x + box.width / 2, box.y + box.height * 0.53, {
    ...style,
    align: "center",
  });
}

/**
 * Draws `genes` in `box`. Long bit strings become a barcode; other long genomes are truncated.
 * @param {StageCanvas} board @param {number[]} genes @param {Box} box @param {(position: number) => Paint} getPaint
 */
export function drawGenome(board, genes, box, getPaint) {
  if (board.trace.kind === "tree") {
    drawPrefixArray(board, decodeTree(board.trace, genes), box, {
      color: (index) => String(getPaint(index)),
      flush: true,
    });
    return;
  }
  const maxVisibleGenes = Math.floor(box.width / getMinCellWidth(board));
  const isTruncated = genes.length > maxVisibleGenes && board.trace.kind !== "bits";
  const maxWidth = box.width - (isTruncated ? board.em : 0);
  const count = isTruncated
    ? Math.max(1, Math.floor(maxWidth / getMinCellWidth(board) / 1.15))
    : genes.length;
  const width = computeCellWidth(
    board,
    board.trace.kind === "moves" ? Math.max(count, maxVisibleGenes / 1.2) : count,
    maxWidth,
  );
  const stride = Math.ceil(1 / width);
  for (let index = 0; index < count; index += stride) {
    drawGene(
      board,
      genes[index],
      { ...box, x: box.x + index * width, width: width * Math.min(stride, count - index) },
      getPaint(index),
    );
  }
  if (isTruncated)
    board.drawText("…", box.x + count * width + 2, box.y + box.height / 2, { color: board.colors.muted });
}
