/** Draws the messy GA's phase, the fittest chromosome and a sample of decoded strings. */

import { formatPhaseName, groupIndicesByLocus, PHASE_LABELS } from "../../lib/chromosomes.js";
import { formatNumber, formatPercent } from "../../lib/format.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";
import {
  CENTERED,
  decodePattern,
  drawChromosome,
  drawGauges,
  drawRowLabel,
  drawTile,
  getBitBox,
  getPatternColor,
  layOutRows,
  SOLVED,
} from "./blocks.js";

/** @import { MessyProgress } from "../../api/types.js" */
/** @import { Box } from "../../lib/geometry.js" */
/** @import DeceptiveView from "../deceptive.js" */

const OTHER_ROWS = 7; // The height of everything except the sample, in text lines.

/** @param {DeceptiveView} view @param {MessyProgress} messy @param {Box} row */
export function drawPhases(view, messy, row) {
  const { colors, em } = view;
  const phases = view.isWide ? Object.keys(PHASE_LABELS) : [messy.phase];
  phases.forEach((phase, index) => {
    const [step, isCurrent] = [row.width / phases.length, phase === messy.phase];
    const pill = {
      ...row,
      x: row.x + index * step,
      width: step - (index < phases.length - 1 ? em * 1.2 : 0),
    };
    const [y, style] = [row.y + row.height * 0.53, { size: 0.95, align: /** @type {const} */ ("center") }];
    drawTile(view, pill, isCurrent ? colors.ink : colors.faint);
    const textStyle = { weight: isCurrent ? 700 : 500, color: isCurrent ? colors.surface : colors.muted };
    view.drawText(isCurrent ? formatPhaseName(messy) : PHASE_LABELS[phase], pill.x + pill.width / 2, y, {
      ...style,
      ...textStyle,
    });
    if (index) view.drawText("›", pill.x - em * 0.6, y, { ...style, color: colors.muted });
  });
}

/** @param {DeceptiveView} view @param {MessyProgress} messy @param {Box} box */
export function drawMessy(view, { genotypes = [], genomes = [], values = [], template = [] }, box) {
  const { em, colors, isWide } = view;
  const [left, right] = [em * (isWide ? 6.2 : 4.4), em * 2.4];
  const table = { ...box, x: box.x + left, width: box.width - left - right };
  const visibleCount = Math.min(genotypes.length, Math.max(2, Math.floor(box.height / em) - OTHER_ROWS));
  const [chromosomeRow, , ...rows] = layOutRows(table, [
    1.9,
    1.5,
    ...Array(visibleCount).fill(1.1),
    0.1,
    1.1,
    1.1,
    1,
  ]);
  const [templateRow, gauges, legendRow] = rows.slice(-3);

  drawChromosome(view, genotypes[0], genomes[0], chromosomeRow, rows[0]);
  drawRowLabel(view, isWide ? "Fittest's genes" : "Genes", chromosomeRow);
  view.drawText("Score", box.x + box.width, rows[0].y - em * 0.8, {
    size: 0.85,
    color: colors.muted,
    align: "right",
  });
  rows.slice(0, visibleCount).forEach((row, index) => {
    const rank = Math.round((index * (genotypes.length - 1)) / Math.max(visibleCount - 1, 1));
    const indicesByLocus = groupIndicesByLocus(genotypes[rank]);
    drawString(view, genomes[rank], row, (position) => indicesByLocus.get(position)?.length ?? 0);
    const style = { size: 0.95, weight: 700, color: rank ? colors.ink : colors.best };
    view.drawText(formatNumber(values[rank]), box.x + box.width, row.y + row.height / 2, {
      ...style,
      align: "right",
    });
  });
  drawRowLabel(view, "Fittest", rows[0], colors.best);
  if (visibleCount > 1) drawRowLabel(view, "Least fit", rows[visibleCount - 1]);
  drawString(view, template, templateRow, () => 1);
  drawRowLabel(view, "Template", templateRow, colors.ink);
  const frequencies = view.scene.picture.places.map((_, block) => view.getPatternFrequency(block, SOLVED));
  drawGauges(
    view,
    gauges,
    frequencies,
    frequencies.map((fraction) => formatPercent(fraction)),
    colors.good,
  );
  drawRowLabel(view, isWide ? "Share with 111" : "Have 111", gauges);
  drawLegend(view, { ...legendRow, x: box.x, width: box.width });
}

/** Draws `bits` in `row`, grouped by block. @param {DeceptiveView} view @param {number[]} bits @param {Box} row @param {(position: number) => number} countOccurrences */
function drawString(view, bits, row, countOccurrences) {
  view.scene.picture.places.forEach((positions, block) => {
    const color = getPatternColor(view, decodePattern(bits, positions));
    positions.forEach((position, bit) => {
      drawBit(view, bits[position], getBitBox(view, row, block, bit), color, countOccurrences(position));
    });
  });
}

/** @param {DeceptiveView} view @param {number} value @param {Box} cell @param {string} color @param {number} occurrenceCount */
function drawBit(view, value, cell, color, occurrenceCount) {
  const { context, colors, em } = view;
  const { x, y, width, height } = { ...cell, x: cell.x + 0.5, width: cell.width - 1 };
  const filled = occurrenceCount && value;
  drawTile(
    view,
    { x, y, width, height },
    filled ? color : occurrenceCount ? mixColors(colors.surface, color, 0.3) : applyAlpha(colors.muted, 0.07),
  );
  const size = Math.min(width * 1.2, height * 0.8) / em;
  const textColor = filled ? colors.surface : occurrenceCount ? colors.ink : applyAlpha(colors.muted, 0.6);
  if (size > 0.55)
    view.drawText(String(value), x + width / 2, y + height * 0.55, {
      ...CENTERED,
      size,
      color: textColor,
      weight: occurrenceCount ? 700 : 400,
    });
  if (occurrenceCount < 2) return;
  const side = Math.min(width, height) * 0.36;
  const corner = new Path2D(`M${x + width} ${y}v${side}l${-side} ${-side}z`);
  Object.assign(context, { strokeStyle: colors.surface, lineWidth: 2 }).stroke(corner);
  Object.assign(context, { fillStyle: colors.change }).fill(corner);
}

/** @param {DeceptiveView} view @param {Box} row */
function drawLegend(view, row) {
  const { em, colors } = view;
  const names = view.isWide
    ? ["Under-specified: the template fills in", "Named once", "Over-specified: the first gene wins"]
    : ["Template", "Named", "Named twice"];
  const style = { size: 0.85, color: colors.muted };
  const widths = names.map((name) => view.measureTextWidth(name, style) + em * 2.8);
  let x = row.x + (row.width - widths.reduce((sum, width) => sum + width, -em * 1.2)) / 2;
  names.forEach((name, occurrenceCount) => {
    const y = row.y + row.height * 0.75;
    drawBit(
      view,
      1,
      { x, y: y - em * 0.55, width: em * 1.2, height: em * 1.1 },
      colors.population,
      occurrenceCount,
    );
    view.drawText(name, x + em * 1.6, y, style);
    x += widths[occurrenceCount];
  });
}
