/** Animates decoding: each expressed gene moves to its locus, and the template fills unspecified loci. */

import { drawLabeledGene, groupIndicesByLocus } from "../../../lib/chromosomes.js";
import { lerp } from "../../../lib/geometry.js";
import { applyAlpha } from "../../../lib/theme.js";
import { getLabelWidth, MOVE_SECONDS, STAGGER_SECONDS } from "../gene-animation.js";

/** @import { Box } from "../../../lib/geometry.js" */
/** @import { StageCanvas } from "../stage-canvas.js" */

/** @param {StageCanvas} board */
export function drawDecoding(board) {
  const { trace, box, em, colors, context } = board;
  const [{ genotype, string, text }, { template }] = [trace.child, trace.traceData];
  const [x, availableWidth] = [box.x + getLabelWidth(board), box.width - getLabelWidth(board)];
  const height = Math.min(em * 3.2, box.height / 6);
  /** Draws `name` and `note` above a row of `cellCount` cells. @param {string} name @param {string} note @param {number} cellCount @param {number} yFraction */
  const drawRowHeader = (name, note, cellCount, yFraction) => {
    const [width, y] = [
      Math.min(availableWidth / cellCount, em * 3.2),
      box.y + yFraction * box.height - height / 2,
    ];
    const [right, maxLabelWidth] = [x - em * 0.6, getLabelWidth(board) - em * 0.6];
    board.drawFittedText(name, right, y + height / 2 - em * 0.45, maxLabelWidth, {
      size: 1.05,
      weight: 700,
      align: "right",
    });
    board.drawFittedText(note, right, y + height / 2 + em * 0.6, maxLabelWidth, {
      size: 0.8,
      color: colors.muted,
      align: "right",
    });
    return (/** @type {number} */ index) => ({
      x: x + (availableWidth - cellCount * width) / 2 + index * width,
      y,
      width,
      height,
    });
  };
  /** @param {number[]} gene @param {Box} from @param {Box} to @param {number} progress @param {string} color */
  const drawMovingGene = (gene, from, to, progress, color) => {
    const [x, y, width] = [
      lerp(from.x, to.x, progress),
      lerp(from.y, to.y, progress),
      lerp(from.width, to.width, progress),
    ];
    if (progress) drawLabeledGene(board, gene, { x, y, width, height }, color);
  };
  const fillProgress = board.getProgress(MOVE_SECONDS + STAGGER_SECONDS + 0.2, MOVE_SECONDS);
  const getGenotypeCell = drawRowHeader(
    trace.getName(trace.child),
    "its genes",
    genotype.length,
    template ? 0.13 : 0.22,
  );
  const getDecodedCell = drawRowHeader(
    "Reads as",
    fillProgress === 1 ? text : "",
    string.length,
    template ? 0.56 : 0.75,
  );
  const indicesByPosition = groupIndicesByLocus(genotype);

  for (const index of string.keys())
    board.drawRoundedRect(getDecodedCell(index), applyAlpha(colors.muted, 0.08));
  if (template) {
    const getTemplateCell = drawRowHeader("Template", "of this era", string.length, 0.85);
    for (const [index, value] of template.slice(0, string.length).entries()) {
      board.drawWithOpacity(indicesByPosition.has(index) ? 1 - 0.75 * fillProgress : 1, () =>
        drawLabeledGene(board, [index, value], getTemplateCell(index), colors.muted),
      );
      if (!indicesByPosition.has(index))
        drawMovingGene(
          [index, value],
          getTemplateCell(index),
          getDecodedCell(index),
          fillProgress,
          colors.muted,
        );
    }
  }
  const getMoveProgress = (/** @type {number} */ index) =>
    board.getProgress((STAGGER_SECONDS * index) / genotype.length, MOVE_SECONDS);
  for (const [position, [index]] of indicesByPosition) {
    const [from, to] = [getGenotypeCell(index), getDecodedCell(position)];
    context.beginPath();
    context.moveTo(from.x + from.width / 2, from.y + height);
    context.lineTo(to.x + to.width / 2, to.y);
    Object.assign(context, {
      strokeStyle: applyAlpha(colors.population, 0.4 * getMoveProgress(index)),
      lineWidth: 1.5,
    }).stroke();
  }
  genotype.forEach((gene, index) => {
    const [cell, isExpressed] = [getGenotypeCell(index), indicesByPosition.get(gene[0])?.[0] === index];
    drawLabeledGene(
      board,
      gene,
      cell,
      isExpressed || !getMoveProgress(index) ? colors.population : colors.change,
    );
    if (isExpressed)
      drawMovingGene(gene, cell, getDecodedCell(gene[0]), getMoveProgress(index), colors.population);
    const style = { size: Math.min(1.1, (cell.width * 1.2) / em), weight: 700, color: colors.change };
    board.drawWithOpacity(isExpressed ? 0 : getMoveProgress(index), () =>
      board.drawText("✗", cell.x + cell.width / 2, cell.y - em * 0.6, { ...style, align: "center" }),
    );
  });
}
