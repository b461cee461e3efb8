/** Draws one block of rows: moving genes, mutation highlights and cut points. */

import { clamp, lerp } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";
import { drawGene, getMinCellWidth } from "./genes.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import { Block, Row } from "./blocks.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @typedef {{before: Point, after: Point, pitch: number, cell: number, first: number, count: number}} Layout `before` and `after` are the origins of a block's first rows. */

export const [MOVE_SECONDS, STAGGER_SECONDS, FLASH_DELAY_SECONDS] = [0.8, 0.7, 1.5];
const MAX_ANIMATED_GENES = 400;

/** @param {StageCanvas} board */
export const getLabelWidth = (board) => board.em * (board.isNarrow ? 4.2 : 6.2);

/** @param {StageCanvas} board @param {Block} block @param {Layout} layout */
export function drawBlock(board, block, layout) {
  const { em, colors, stage } = board;
  const { pitch, cell, first, count } = layout;
  const stride = Math.ceil(1 / cell);
  /** @param {Point} origin @param {number} row @param {number} index @returns {Box} */
  const getGeneBox = (origin, row, index) => ({
    x: origin.x + (clamp(index, first - 1, first + count) - first) * cell,
    y: origin.y + (row + 0.09) * pitch,
    width: cell * stride,
    height: pitch * 0.82,
  });
  /** @param {Row} row @param {(index: number) => void} visit */
  const forEachGene = (row, visit) => {
    for (let index = first; index < Math.min(first + count, row.genes.length); index += stride) visit(index);
  };
  /** @param {Row} row @param {Box} start */
  const drawName = ({ name, note, color, role }, start) => {
    const [x, y, maxWidth] = [start.x - em * 0.6, start.y + start.height / 2, getLabelWidth(board) - em];
    const hasTwoLines = note && !board.sketcher && pitch > em * 1.85 && cell >= getMinCellWidth(board) - 0.01;
    board.drawFittedText(
      hasTwoLines ? name : (role ?? name),
      x,
      y - (hasTwoLines ? em * 0.42 : 0),
      maxWidth,
      {
        size: 1.05,
        weight: 700,
        color,
        align: "right",
      },
    );
    if (hasTwoLines)
      board.drawFittedText(note, x, y + em * 0.56, maxWidth, {
        size: 0.8,
        color: colors.muted,
        align: "right",
      });
  };

  const pairingProgress = stage === "pairing" ? board.getProgress(0, 0.6) : 1;
  block.before.forEach((row, rowIndex) => {
    const origin = {
      ...layout.before,
      y: layout.before.y + (1 - pairingProgress) * (rowIndex ? 1 : -1) * pitch * 0.7,
    };
    board.drawWithOpacity(pairingProgress, () => {
      drawName(row, getGeneBox(origin, rowIndex, first));
      forEachGene(row, (index) =>
        drawGene(board, row.genes[index], getGeneBox(origin, rowIndex, index), row.getPaint(index)),
      );
    });
  });
  block.after.forEach((row, rowIndex) => {
    const slots = { ...getGeneBox(layout.after, rowIndex, first), width: count * cell };
    drawName(stage === "pairing" ? { ...row, note: "", color: colors.muted } : row, slots);
    const getPick = (/** @type {Point} */ point) => ({
      child: row.child,
      position: first + (point.x - slots.x) / cell,
    });
    board.addClickTarget(slots, getPick);
    const parents = { ...layout.before, width: count * cell, height: block.before.length * pitch };
    if (!rowIndex)
      board.addClickTarget(parents, (index) => ({
        child: row.child,
        position: first + (index.x - parents.x) / cell,
      }));
    if (stage === "pairing" || board.getProgress(0, MOVE_SECONDS + STAGGER_SECONDS) < 1)
      board.drawRoundedRect(slots, applyAlpha(colors.muted, 0.1));
    if (stage === "pairing") return;
    const changedIndices = new Set(stage === "crossover" ? [] : row.marks);
    const flashProgress = changedIndices.size ? board.getProgress(FLASH_DELAY_SECONDS, 0.25) : 1;
    forEachGene(row, (index) => {
      // When moving right, the last gene starts first, so that genes do not overlap.
      const moveOrder = layout.after.x > layout.before.x ? first + count - 1 - index : index - first;
      const moveProgress = board.getProgress((STAGGER_SECONDS * moveOrder) / count, MOVE_SECONDS);
      const [source, end] = [row.getSource?.(index), getGeneBox(layout.after, rowIndex, index)];
      const isAnimated = source && count <= MAX_ANIMATED_GENES;
      const start = isAnimated ? getGeneBox(layout.before, source[0], source[1]) : end;
      const box = { ...end, x: lerp(start.x, end.x, moveProgress), y: lerp(start.y, end.y, moveProgress) };
      // A mutated gene keeps its old allele until the highlight starts.
      const sourceRow = changedIndices.has(index) && flashProgress < 0.5 && source ? block.before[0] : null;
      const gene = sourceRow && source ? sourceRow.genes[source[1]] : row.genes[index];
      const paint = sourceRow && source ? sourceRow.getPaint(source[1]) : row.getPaint(index);
      if (gene !== undefined)
        board.drawWithOpacity(isAnimated ? +(moveProgress > 0) : moveProgress, () =>
          drawGene(board, gene, box, paint),
        );
    });
    drawChangeHighlights(board, row, (index) => getGeneBox(layout.after, rowIndex, index), layout);
  });
  drawCuts(board, block, layout);
}

/** Draws an expanding ring, then an outline, around each changed gene of `row`. @param {StageCanvas} board @param {Row} row @param {(index: number) => Box} getGeneBox @param {Layout} layout */
function drawChangeHighlights(board, row, getGeneBox, { first, count, cell }) {
  const changedIndices = (row.marks ?? []).filter((index) => first <= index && index < first + count);
  if (!changedIndices.length || changedIndices.length > MAX_ANIMATED_GENES) return;
  const highlightProgress = board.getProgress(FLASH_DELAY_SECONDS, 0.7);
  for (const index of highlightProgress ? changedIndices : []) {
    const box = getGeneBox(index);
    const color = board.stage === "crossover" ? board.colors.bad : String(row.getPaint(index));
    const inflateBox = (/** @type {number} */ margin) => ({
      x: box.x - margin,
      y: box.y - margin,
      width: box.width + 2 * margin,
      height: box.height + 2 * margin,
    });
    board.drawWithOpacity(1 - highlightProgress, () =>
      board.drawRoundedRect(inflateBox(highlightProgress * board.em * 1.2), applyAlpha(color, 0.5)),
    );
    if (cell < getMinCellWidth(board)) board.drawRoundedRect(inflateBox(1.5), color);
    else if (board.stage === "crossover" || changedIndices.length < count / 4)
      board.drawRoundedRect(inflateBox(1), null, color, board.stage === "crossover" ? 4 : 2.5);
  }
}

/** @param {StageCanvas} board @param {Block} block @param {Layout} layout */
function drawCuts(board, block, { before, after, pitch, cell, first, count }) {
  const { context, colors, em } = board;
  const dropProgress = board.stage === "pairing" ? board.getProgress(0.7, 0.5) : 1;
  const sides = [
    { origin: before, rows: block.before, cuts: block.cuts },
    { origin: after, rows: block.after, cuts: board.stage === "pairing" ? [] : block.cuts },
    ...block.before.map((row, rowIndex) => ({
      origin: { ...before, y: before.y + rowIndex * pitch },
      rows: [row],
      cuts: row.cuts ?? [],
    })),
  ];
  for (const { origin, rows, cuts } of sides) {
    for (const cut of cuts.filter((index) => first <= index && index <= first + count)) {
      const [x, y, tip] = [
        origin.x + (cut - first) * cell,
        origin.y - (1 - dropProgress) * em * 3,
        em * 0.35,
      ];
      const cutLine = new Path2D(`M${x} ${y}v${rows.length * pitch + 2}`);
      board.drawWithOpacity(dropProgress, () => {
        Object.assign(context, { strokeStyle: colors.surface, lineWidth: 7, lineCap: "butt" }).stroke(
          cutLine,
        );
        Object.assign(context, { strokeStyle: colors.ink, fillStyle: colors.ink, lineWidth: 3 }).stroke(
          cutLine,
        );
        if (origin !== after) context.fill(new Path2D(`M${x} ${y + 3}l${tip} ${-tip * 1.5}h${-2 * tip}z`));
      });
    }
  }
}
