/** Shared by the deceptive function's views: block states, and a chromosome linked to its blocks. */

import { drawLabeledGene, groupIndicesByLocus } from "../../lib/chromosomes.js";
import { lerp } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";

/** @import { Genotype } from "../../lib/chromosomes.js" */
/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import DeceptiveView from "../deceptive.js" */

export const [SOLVED, TRAPPED] = [0b111, 0b000];
export const CENTERED = { mono: true, align: /** @type {const} */ ("center") };

/** @param {DeceptiveView} view @param {number | undefined} pattern */
export const getPatternColor = ({ colors }, pattern) =>
  pattern === SOLVED ? colors.good : pattern === TRAPPED ? colors.bad : colors.population;

/** Decodes the `bits` at `positions` as an integer from 0 to 7. @param {number[]} bits @param {number[]} positions */
export const decodePattern = (bits, positions) => positions.reduce((sum, index) => 2 * sum + bits[index], 0);

/** @param {DeceptiveView} view @param {Box} box @param {string} color */
export function drawTile({ context }, { x, y, width, height }, color) {
  context.fillStyle = color;
  context.beginPath();
  context.roundRect(x, y, width, height, Math.min(width, height) * 0.16);
  context.fill();
}

/** @param {DeceptiveView} view @param {Point} from @param {Point} to @param {string} color */
export function drawConnector({ context, em }, from, to, color) {
  Object.assign(context, { strokeStyle: color, lineWidth: em / 9 });
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.bezierCurveTo(from.x, lerp(from.y, to.y, 0.6), to.x, lerp(from.y, to.y, 0.4), to.x, to.y);
  context.stroke();
}

/** Returns the cell of `bit` of `block` in `row`, where each block's three bits are adjacent. @param {DeceptiveView} view @param {Box} row @param {number} block @param {number} bit @returns {Box} */
export function getBitBox({ scene }, row, block, bit) {
  const step = row.width / scene.picture.places.length;
  return { ...row, x: row.x + (block + 0.05 + 0.3 * bit) * step, width: 0.3 * step };
}

/**
 * Draws `genotype` in chromosome order and links each expressed gene to its locus in `target`.
 * @param {DeceptiveView} view @param {Genotype} genotype @param {number[]} bits @param {Box} row @param {Box} target
 */
export function drawChromosome(view, genotype, bits, row, target) {
  const width = Math.min(row.width / genotype.length, row.height * 0.9);
  const left = row.x + (row.width - width * genotype.length) / 2;
  const indicesByLocus = groupIndicesByLocus(genotype);
  view.scene.picture.places.forEach((positions, block) => {
    const color = getPatternColor(view, decodePattern(bits, positions));
    positions.forEach((position, bit) => {
      indicesByLocus.get(position)?.forEach((index, occurrence) => {
        const [cell, end] = [{ ...row, x: left + index * width, width }, getBitBox(view, target, block, bit)];
        drawLabeledGene(view, genotype[index], cell, occurrence ? view.colors.change : color, !view.poster);
        const [from, to] = [
          { x: cell.x + width / 2, y: row.y + row.height },
          { x: end.x + end.width / 2, y: end.y },
        ];
        if (!occurrence) drawConnector(view, from, to, applyAlpha(color, 0.55));
      });
    });
  });
}

/** Draws `text` to the left of `row`. @param {DeceptiveView} view @param {string} text @param {Box} row */
export function drawRowLabel(view, text, row, color = view.colors.muted) {
  const style = { size: 0.85, color, align: /** @type {const} */ ("right") };
  if (!view.poster) view.drawText(text, row.x - view.em * 0.5, row.y + row.height / 2, style);
}

/** Splits `box` into rows proportional to `weights`, separated by the weight `gap`. @param {Box} box @param {number[]} weights @returns {Box[]} */
export function layOutRows(box, weights, gap = 0.2) {
  const unit = box.height / weights.reduce((sum, weight) => sum + weight + gap, -gap);
  let y = box.y;
  return weights.map((weight) => {
    y += (weight + gap) * unit;
    return { ...box, y: y - (weight + gap) * unit, height: weight * unit };
  });
}

/** Draws a gauge per block in `row`, filled to `fractions`. @param {DeceptiveView} view @param {Box} row @param {number[]} fractions @param {string[]} labels @param {string} color */
export function drawGauges(view, row, fractions, labels, color) {
  fractions.forEach((fraction, block) => {
    const { x, width } = getBitBox(view, row, block, 0);
    drawTile(view, { ...row, x, width: 3 * width }, view.colors.faint);
    drawTile(view, { ...row, x, width: 3 * width * fraction }, applyAlpha(color, 0.5));
    const size = Math.min(0.9, (width * 1.15) / view.em);
    if (size > 0.6)
      view.drawText(labels[block], x + 1.5 * width, row.y + row.height * 0.54, {
        size,
        weight: 650,
        align: "center",
      });
  });
}
