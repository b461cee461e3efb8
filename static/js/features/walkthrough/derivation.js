/** Draws one step of a child's `derivation`: a worked sum of vectors, beside its diagram. */

import { drawDiagram } from "../../lib/diagram.js";
import { formatNumber } from "../../lib/format.js";
import { applyAlpha } from "../../lib/theme.js";

/** @import { DerivationTerm } from "../../api/types.js" */
/** @import { Box } from "../../lib/geometry.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { StageKind } from "./stages.js" */

const STEP_SECONDS = 0.45;

/** Returns the stage for the derivation step `name`. @param {string} name @param {string} title @returns {StageKind} */
export const defineDerivationStage = (name, title) => ({
  title,
  draw: drawDerivation,
  describe: ({ child }) => child.derivation?.[name].text ?? "",
});

/** @param {StageCanvas} board */
function drawDerivation(board) {
  const { trace, box, em, isNarrow } = board;
  const { terms = [], diagram = [] } = trace.child.derivation?.[board.stage] ?? {};
  if (!diagram.length) return drawTerms(board, box, terms);
  const size = isNarrow ? box.height * 0.55 : Math.min(box.width * 0.42, box.height * 1.3);
  const [figure, table] = isNarrow
    ? [
        { ...box, height: size },
        { ...box, y: box.y + size, height: box.height - size },
      ]
    : [
        { ...box, width: size },
        { ...box, x: box.x + size + em * 2, width: box.width - size - em * 2 },
      ];
  drawDiagram(board, figure, diagram, ["gene 1", "gene 2"].slice(0, trace.traceData.sizes.genes), {
    getProgress: (index) => board.getProgress(index * STEP_SECONDS * 0.8, STEP_SECONDS),
  });
  drawTerms(board, table, terms);
}

/** Draws a row for each of `terms`, and a column for each gene that fits. @param {StageCanvas} board @param {Box} box @param {DerivationTerm[]} terms */
function drawTerms(board, box, terms) {
  const { colors, em, trace, isNarrow } = board;
  const style = { size: isNarrow ? 0.8 : 1.1, weight: 700 };
  const rows = terms.map(({ values }) => values.map((value) => formatNumber(value)));
  const measureMaxWidth = (/** @type {string[]} */ texts) =>
    Math.max(...texts.map((text) => board.measureTextWidth(text, style)));
  const labelWidth = Math.min(box.width * 0.45, measureMaxWidth(terms.map(({ label }) => label)) + em);
  const cellWidth = Math.max(measureMaxWidth(rows.flat()), em * 1.4) + em * 0.8;
  const count = Math.max(1, Math.min(rows[0].length, Math.floor((box.width - labelWidth) / cellWidth)));
  const pitch = Math.min(em * 3, (box.height - em * 3) / terms.length);
  const left = box.x + Math.max(0, box.width - labelWidth - count * cellWidth) / 2;
  const top = box.y + (box.height - pitch * terms.length) / 2;
  const getCellCenter = (/** @type {number} */ position) => left + labelWidth + (position + 0.5) * cellWidth;
  const total = trace.traceData.sizes.genes;
  board.drawHeading(
    count < total ? `Gene (of ${formatNumber(total)})` : "Gene",
    left,
    labelWidth,
    "left",
    top - em * 0.7,
  );
  for (let position = 0; position < count; position++)
    board.drawHeading(String(position + 1), getCellCenter(position), cellWidth, "center", top - em * 0.7);
  terms.forEach(({ label, color, marked }, row) => {
    const y = top + (row + 0.5) * pitch;
    board.drawWithOpacity(board.getProgress(row * STEP_SECONDS, STEP_SECONDS), () => {
      board.drawFittedText(label, left, y, labelWidth - em * 0.5, { ...style, color: colors[color] });
      rows[row].slice(0, count).forEach((text, position) => {
        const [x, isMarked] = [getCellCenter(position), marked.includes(position)];
        board.drawRoundedRect(
          { x: x - cellWidth / 2 + 2, y: y - pitch * 0.4, width: cellWidth - 4, height: pitch * 0.8 },
          applyAlpha(colors[color], isMarked ? 1 : 0.14),
        );
        board.drawText(text, x, y, {
          ...style,
          align: "center",
          color: isMarked ? colors.surface : colors.ink,
        });
      });
    });
  });
}
