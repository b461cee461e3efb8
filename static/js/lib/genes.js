import { formatNumber } from "./format.js";
import { formatToken } from "./tree.js";

const ARROWS = "↑→↓←·";

/**
 * Formats `gene`: a move as an arrow, a letter as itself, and a permutation's element numbered from `indexBase`.
 * @param {import("../api/types.js").Scene} scene @param {number | string} gene @returns {string}
 */
export function formatGene({ genome: { kind }, picture, view }, gene, indexBase = 1) {
  if (kind === "tree" || typeof gene === "string") return formatToken(gene);
  if (kind === "comparators") return gene ? picture.pairs[gene].join(":") : "·";
  if (kind === "moves") return ARROWS[gene];
  if (view === "own" && kind === "permutation") {
    // Use the custom problem's own numbering, unless its names fit in a gene's cell.
    const hasShortNames = picture.names.every((/** @type {string} */ name) => name.length <= 3);
    return (hasShortNames && picture.names[gene]) || String(gene);
  }
  if (kind === "permutation" || kind === "tour") return String(gene + indexBase);
  if (kind === "giant_tour") return String(gene + 1); // The depot is stop 0.
  if (picture.alphabet) return [...picture.alphabet][gene].replace(" ", "␣");
  return kind === "reals" ? formatNumber(gene, 3) : String(gene);
}
