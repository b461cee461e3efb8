/** Locus-labelled genes, as used by the messy GA and `reorder`. See docs/reference/messy.md. */

import { groupByKey } from "./collections.js";
import { formatCount, formatNumber } from "./format.js";
import { mixColors } from "./theme.js";

/** @import { GeneOrders, MessyProgress } from "../api/types.js" */
/** @import { Box } from "./geometry.js" */
/** @import { Surface } from "./surface.js" */
/** A [locus, allele] pair for each gene, in chromosome order. @typedef {number[][]} Genotype */

/** @type {Record<string, string>} */
export const PHASE_LABELS = {
  climbing: "Climb a template",
  building_blocks: "Make the blocks",
  primordial: "Primordial",
  juxtapositional: "Cut and splice",
};

/** Maps each locus to its ascending indices in `genotype`. @param {Genotype} genotype */
export const groupIndicesByLocus = (genotype) => groupByKey(genotype.keys(), (index) => genotype[index][0]);

/** @param {MessyProgress} messy */
export const formatPhaseName = ({ phase, done, total }) =>
  `${PHASE_LABELS[phase]}${total ? ` ${formatNumber(done)}/${formatNumber(total)}` : ""}`;

/** Returns a one-line status of the `messy` or `reorder` add-on. @param {{messy?: MessyProgress, reorder?: GeneOrders}} addOns @param {number} population */
export function formatLinkageNote({ messy, reorder }, population) {
  if (reorder) {
    const spanText =
      reorder.span === undefined ? "" : `; a block spans ${formatNumber(reorder.span, 3)} places on average`;
    return `${formatCount(reorder.orders, "order")} of genes among ${formatCount(population, "individual")}${spanText}`;
  }
  if (!messy) return "";
  const populationText =
    messy.mean_length &&
    `${formatCount(population, "chromosome")}, mean length ${formatNumber(messy.mean_length, 3)}`;
  return [`Era ${formatNumber(messy.era)}`, formatPhaseName(messy), populationText]
    .filter(Boolean)
    .join(" · ");
}

/**
 * Draws a gene's allele above its 1-based locus. A 1 is filled and a 0 is pale.
 * @param {Surface} surface @param {number[]} gene @param {Box} box @param {string} color
 */
export function drawLabeledGene(
  surface,
  [position, value],
  { x, y, width, height },
  color,
  showLabels = true,
) {
  const { context, colors, em } = surface;
  const gap = Math.min(1.5, width / 14);
  context.fillStyle = value ? color : mixColors(colors.surface, color, 0.25);
  context.beginPath();
  context.roundRect(x + gap, y, width - 2 * gap, height, Math.min(width, height) / 6);
  context.fill();
  const digits = String(position + 1);
  const fontSize = Math.min(height * 0.36, (width * 1.4) / Math.max(digits.length, 2)) / em;
  if (!showLabels || fontSize * em < 6) return;
  const style = {
    mono: true,
    align: /** @type {const} */ ("center"),
    color: value ? colors.surface : colors.ink,
  };
  surface.drawText(String(value), x + width / 2, y + height * 0.33, {
    ...style,
    size: fontSize * 1.5,
    weight: 750,
  });
  surface.drawText(digits, x + width / 2, y + height * 0.79, { ...style, size: fontSize });
}
