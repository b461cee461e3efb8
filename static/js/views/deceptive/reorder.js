/** For `reorder`: draws each block's gene positions in a sample of chromosomes, and their mean distance. */

import { formatNumber } from "../../lib/format.js";
import { mixColors } from "../../lib/theme.js";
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
} from "./blocks.js";

/** @import { GeneOrders } from "../../api/types.js" */
/** @import { Box } from "../../lib/geometry.js" */
/** @import DeceptiveView from "../deceptive.js" */

/** @param {number} block */
const getBlockLetter = (block) => String.fromCharCode(65 + block);

/** @param {DeceptiveView} view @param {GeneOrders} reorder @param {Box} box */
export function drawReorder(view, { genotypes = [], genomes = [], values = [], spans = [] }, box) {
  const { em, colors, isWide } = view;
  const { places } = view.scene.picture;
  const [left, right] = [em * (isWide ? 6.2 : 4.4), em * 2.4];
  const table = { ...box, x: box.x + left, width: box.width - left - right };
  const [chromosomeRow, , blocks, gauges, title, ...rows] = layOutRows(table, [
    1.9,
    2,
    1.4,
    1.1,
    1.2,
    ...genotypes.map(() => 1.1),
  ]);

  drawChromosome(view, genotypes[0], genomes[0], chromosomeRow, blocks);
  drawRowLabel(view, isWide ? "Fittest's genes" : "Genes", chromosomeRow);
  places.forEach((positions, block) => {
    const cell = getBitBox(view, blocks, block, 0);
    drawTile(
      view,
      { ...cell, width: 3 * cell.width },
      getPatternColor(view, decodePattern(genomes[0], positions)),
    );
    const bits = cell.width > em * 1.1 ? ` ${positions.map((index) => genomes[0][index]).join("")}` : "";
    const style = {
      ...CENTERED,
      size: Math.min(1, (3 * cell.width) / em),
      weight: 700,
      color: colors.surface,
    };
    view.drawText(
      getBlockLetter(block) + bits,
      cell.x + 1.5 * cell.width,
      cell.y + cell.height * 0.54,
      style,
    );
  });
  drawRowLabel(view, isWide ? "Its blocks" : "Blocks", blocks);
  const spanFractions = spans.map((span) => span / (3 * places.length - 1));
  drawGauges(
    view,
    gauges,
    spanFractions,
    spans.map((span) => span.toFixed(isWide ? 1 : 0)),
    colors.change,
  );
  drawRowLabel(view, isWide ? "Mean span" : "Span", gauges);

  const heading = isWide
    ? "Each gene's block, in the order they stand. Filled: beside one of its own block."
    : "The order of genes, by block";
  const style = { size: 0.85, color: colors.muted };
  view.drawText(heading, title.x, title.y + title.height * 0.65, style);
  view.drawText("Score", box.x + box.width, title.y + title.height * 0.65, { ...style, align: "right" });
  const blockByLocus = new Map(
    places.flatMap((positions, block) => positions.map((position) => [position, block])),
  );
  genotypes.forEach((genotype, rank) => {
    const row = rows[rank];
    drawOrder(
      view,
      genotype.map(([position]) => blockByLocus.get(position) ?? 0),
      row,
    );
    const textStyle = { size: 0.95, weight: 700, color: rank ? colors.ink : colors.best };
    view.drawText(formatNumber(values[rank]), box.x + box.width, row.y + row.height / 2, {
      ...textStyle,
      align: "right",
    });
  });
  drawRowLabel(view, "Fittest", rows[0], colors.best);
  if (rows.length > 1) drawRowLabel(view, "Least fit", rows[rows.length - 1]);
}

/** @param {DeceptiveView} view @param {number[]} blocks The block of each gene. @param {Box} row */
function drawOrder(view, blocks, row) {
  const { colors, em } = view;
  const width = row.width / blocks.length;
  const size = Math.min(width * 1.1, row.height * 0.8) / em;
  blocks.forEach((block, index) => {
    const [color, x] = [colors.series[block % colors.series.length], row.x + index * width];
    const linked = blocks[index - 1] === block || blocks[index + 1] === block;
    drawTile(
      view,
      { ...row, x: x + 0.5, width: width - 1 },
      linked ? color : mixColors(colors.surface, color, 0.22),
    );
    const style = {
      ...CENTERED,
      size,
      weight: linked ? 700 : 500,
      color: linked ? colors.surface : colors.ink,
    };
    if (size > 0.55) view.drawText(getBlockLetter(block), x + width / 2, row.y + row.height * 0.55, style);
  });
}
