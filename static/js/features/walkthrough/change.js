/** Draws pairing, crossover, mutation and local search by animating genes from input rows to output rows. */

import { formatNumber } from "../../lib/format.js";
import { clamp, sum } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";
import { buildCrossoverBlock, buildMutationBlock } from "./blocks.js";
import { drawBlock, getLabelWidth, MOVE_SECONDS, STAGGER_SECONDS } from "./gene-animation.js";
import { computeCellWidth, getMinCellWidth } from "./genes.js";
import { getVisibleItems } from "./trace-page.js";
import { drawTreeVariation } from "./trees/drawing.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Block } from "./blocks.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */

/** @param {Block} block */
const getMaxGeneCount = ({ before, after }) =>
  Math.max(...[...before, ...after].map((row) => row.genes.length));

/** Draws as many sibling groups as fit with labelled genes, or else one group with a magnified gene window. @param {StageCanvas} board */
export function drawVariation(board) {
  const { trace, stage, box, em } = board;
  if (trace.kind === "tree") return drawTreeVariation(board);
  const isCrossoverStage = stage === "pairing" || stage === "crossover";
  const groups = isCrossoverStage ? trace.siblingGroups : trace.children.map((child) => [child]);
  const focus = groups.findIndex((children) => children.includes(trace.child));
  const buildBlock = (/** @type {typeof groups[0]} */ group) =>
    isCrossoverStage ? buildCrossoverBlock(board, group) : buildMutationBlock(board, group[0], stage);
  const label = getLabelWidth(board);
  if (board.sketcher || trace.traceData.window.genes * getMinCellWidth(board) > box.width - label - em)
    return drawMagnified(board, buildBlock(groups[focus]));

  const blocks = groups.map(buildBlock);
  const length = Math.max(...blocks.map(getMaxGeneCount));
  const half = box.width / 2 - label - em * 2;
  const isSideBySide = length * getMinCellWidth(board) * 1.15 <= half;
  const [beforeRowCount, afterRowCount] = /** @type {const} */ (["before", "after"]).map((side) =>
    Math.max(...blocks.map((block) => block[side].length)),
  );
  const rows =
    (isSideBySide ? Math.max(beforeRowCount, afterRowCount) : beforeRowCount + afterRowCount + 0.25) +
    (isCrossoverStage || !isSideBySide ? 0.5 : 0.12);
  const visibleBlocks = getVisibleItems(blocks, Math.floor(box.height / (rows * em * 1.9)), focus);
  const pitch = Math.min(em * 3.6, box.height / visibleBlocks.length / rows);
  const cell = computeCellWidth(board, length, isSideBySide ? half : box.width - label - em);
  const width = (label + length * cell) * (isSideBySide ? 2 : 1) + em * (isSideBySide ? 4 : 1);
  const x = box.x + (box.width - width) / 2;
  visibleBlocks.forEach((block, index) => {
    const area = {
      x,
      y: box.y + box.height / 2 + (index - visibleBlocks.length / 2) * rows * pitch,
      width,
      height: rows * pitch,
    };
    if (block === blocks[focus] && visibleBlocks.length > 1) board.drawHighlight(area);
    board.addClickTarget(area, () => ({ child: block.children[0].index }));
    const before = { x: x + label, y: area.y + pitch * (isCrossoverStage || !isSideBySide ? 0.25 : 0.06) };
    const after = isSideBySide
      ? {
          x: before.x + length * cell + label + em * 3,
          y: before.y + ((beforeRowCount - afterRowCount) * pitch) / 2,
        }
      : { x: before.x, y: before.y + (beforeRowCount + 0.25) * pitch };
    const [tail, y] = [before.x + length * cell + em * 0.8, area.y + area.height / 2];
    if (isSideBySide) board.drawArrow({ x: tail, y }, { x: tail + em * 1.7, y });
    drawBlock(board, block, { before, after, pitch, cell, first: 0, count: length });
  });
}

/** Draws `block` as thumbnails or barcodes, above a magnified window of its genes. @param {StageCanvas} board @param {Block} block */
function drawMagnified(board, block) {
  const { box, em, colors, context } = board;
  const [length, rows] = [getMaxGeneCount(block), block.before.length + block.after.length + 0.25];
  const [x, maxWidth] = [box.x + getLabelWidth(board), box.width - getLabelWidth(board)];
  const maxVisibleGenes = Math.floor(maxWidth / getMinCellWidth(board));
  const count =
    length <= maxVisibleGenes
      ? length
      : Math.floor(maxVisibleGenes / (board.trace.kind === "bits" ? 1.8 : 1.25));
  const firstChangeIndex =
    block.cuts.find((cut) => cut > 0) ??
    [...block.after, ...block.before].flatMap((row) => row.marks ?? [])[0] ??
    0;
  const first = clamp(
    Math.round((board.geneWindowCenter ?? firstChangeIndex) - count / 2),
    0,
    length - count,
  );
  const pitch = Math.min(em * (board.sketcher ? 2 : 3), (box.height * (board.sketcher ? 0.33 : 0.5)) / rows);
  /** @param {number} y @param {number} step */
  const createStackedLayout = (y, step) => ({
    before: { x, y },
    after: { x, y: y + (block.before.length + 0.25) * step },
    pitch: step,
  });
  const overview = board.sketcher || count < length;
  const top = box.y + (box.height - rows * pitch) / (overview ? 1 : 2);
  if (count < length) board.geneWindow = { first, count, total: length };
  if (board.sketcher) drawPhenotypes(board, block, { ...box, height: top - box.y - em * 0.5 });
  else if (overview) {
    const step = Math.min(em * 2.6, (top - box.y - em * 3.4) / rows);
    const strip = {
      x,
      y: box.y + (top - box.y - em * 2.4 - rows * step) / 2,
      width: maxWidth,
      height: rows * step,
    };
    const [left, right] = [first, first + count].map((position) => x + (maxWidth * position) / length);
    context.fillStyle = applyAlpha(colors.ink, 0.07);
    context.fill(new Path2D(`M${left} ${strip.y + strip.height}H${right}L${x + maxWidth} ${top}H${x}z`));
    drawBlock(board, block, {
      ...createStackedLayout(strip.y, step),
      cell: maxWidth / length,
      first: 0,
      count: length,
    });
    board.drawRoundedRect({ ...strip, x: left - 1, width: right - left + 2 }, null, colors.ink);
    board.addClickTarget(strip, (position) => {
      board.geneWindowCenter = ((position.x - x) / maxWidth) * length;
      board.requestRedraw();
      return null;
    });
    for (const position of [first, first + count - 1]) {
      const style = { size: 0.85, color: colors.muted, halo: true };
      if (position === first) board.drawText(`gene ${formatNumber(position + 1)}`, x, top - em * 0.7, style);
      else
        board.drawText(formatNumber(position + 1), x + maxWidth, top - em * 0.7, {
          ...style,
          align: "right",
        });
    }
  }
  const cell = computeCellWidth(board, count, maxWidth);
  const layout = { ...createStackedLayout(top, pitch), cell, first, count };
  for (const side of [layout.before, layout.after])
    side.x += Math.max(0, maxWidth - count * cell - getLabelWidth(board)) / 2;
  drawBlock(board, block, layout);
}

/** @param {StageCanvas} board @param {Block} block @param {Box} box */
function drawPhenotypes(board, block, box) {
  const { em, colors } = board;
  const rows = [...block.before, ...block.after];
  const lines = board.isNarrow && rows.length > 2 ? 2 : 1;
  const columnCount = Math.ceil(rows.length / lines);
  const gap = lines > 1 ? 0 : em * 2.5;
  const height = (box.height - (block.key.length ? em * 1.3 : 0)) / lines;
  const width = Math.min((box.width - gap) / columnCount, height * 1.7);
  const left = box.x + (box.width - gap - columnCount * width) / 2;
  const allGenomes = rows.map((row) => row.genes);
  rows.forEach((row, index) => {
    const isAfter = index >= block.before.length;
    const [x, y] = [
      left + (index % columnCount) * width + (isAfter ? gap : 0),
      box.y + Math.floor(index / columnCount) * height,
    ];
    const progress = !isAfter
      ? 1
      : board.stage === "pairing"
        ? 0
        : board.getProgress(0.2, MOVE_SECONDS + STAGGER_SECONDS);
    const title = [row.name, progress ? row.note : ""].filter(Boolean).join(" · ");
    board.drawFittedText(title, x + width / 2, y + em * 0.6, width - em, {
      size: 1.1,
      weight: 700,
      color: row.color,
      align: "center",
    });
    const picture = { x: x + em * 0.6, y: y + em * 1.5, width: width - em * 1.2, height: height - em * 1.7 };
    board.drawWithOpacity(progress ? 1 : 0.35, () =>
      board.sketcher?.render(board, picture, row.genes, row.getPen, allGenomes, progress),
    );
  });
  const [middle, y] = [left + block.before.length * width, box.y + height / 2];
  if (gap) board.drawArrow({ x: middle + em * 0.4, y }, { x: middle + gap - em * 0.4, y });
  const size = board.isNarrow ? 0.75 : 0.9;
  const widths = block.key.map(
    ([, text]) => board.measureTextWidth(text, { size }) + em * (board.isNarrow ? 1.9 : 2.8),
  );
  let x = box.x + (box.width - sum(widths)) / 2;
  block.key.forEach(([color, text], index) => {
    board.drawRoundedRect({ x, y: box.y + box.height - em * 0.6, width: em * 1.1, height: em * 0.25 }, color);
    board.drawText(text, x + em * 1.4, box.y + box.height - em * 0.5, { size, color: colors.muted });
    x += widths[index];
  });
}
