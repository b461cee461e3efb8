/** The colours and labels of gene origins, shared by `GeneStrip` and `FounderLinesPlot`. */

import { formatNumber } from "../../lib/format.js";

/** @import { GeneOrigin } from "../../api/types.js" */
/** @import { Colors } from "../../lib/theme.js" */

/** Indices of the theme's series colours. Violet is reserved for mutation. */
const FOUNDER_SERIES = [0, 1, 2, 3, 4, 6, 7];

/** @type {Record<string, {title: string, color: "change" | "muted" | "ink" | "bad"}>} */
export const CAUSES = {
  mutated: { title: "from mutation", color: "change" },
  recombined: { title: "made by crossover", color: "muted" },
  improved: { title: "from local search or repair", color: "ink" },
  random: { title: "from a new random individual", color: "bad" },
};

/** Assigns series colours to the highest-priority founders. */
export class Palette {
  /** @param {number[]} founders In descending priority. */
  constructor(founders = []) {
    this.founders = [...new Set(founders)].slice(0, FOUNDER_SERIES.length);
  }

  /** Returns the series colour index of `founder`, or undefined if it has none. @param {number} founder @returns {number | undefined} */
  getSeriesIndex(founder) {
    return FOUNDER_SERIES[this.founders.indexOf(founder)];
  }

  /** @param {number} founder @param {Colors} colors */
  getColor(founder, colors) {
    return colors.series[this.getSeriesIndex(founder) ?? -1] ?? colors.line;
  }
}

/** @param {GeneOrigin} source */
export function describeOrigin({ cause, generation, index }) {
  if (cause === "founder") return `from founder #${index} of generation ${formatNumber(generation)}`;
  return `${CAUSES[cause].title}, in #${index} of generation ${formatNumber(generation)}`;
}
