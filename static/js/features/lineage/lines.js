import { formatCompact } from "../../lib/format.js";
import { computeTicks } from "../../lib/geometry.js";
import { Surface } from "../../lib/surface.js";
import { mixColors } from "../../lib/theme.js";
import { Palette } from "./palette.js";

/** @import { Json } from "../../api/types.js" */
/** @typedef {{sizes: number[], color: string, label?: string}} Band */

/** A stacked area chart of each founder's fraction of the population, by generation. */
export class FounderLinesPlot extends Surface {
  /** @type {Json | null} */
  founderLines = null;
  palette = new Palette();

  /** @param {Json | null} founderLines @param {Palette} palette */
  setLines(founderLines, palette) {
    Object.assign(this, { founderLines, palette });
    this.requestRedraw();
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { founderLines, em, colors } = this;
    if (!founderLines) return;
    /** @type {number[]} */
    const generations = founderLines.generations;
    const [first, last] = [generations[0], generations[generations.length - 1]];
    if (first === last) return;
    const height = this.height - em * 1.5;
    const xs = generations.map((generation) => ((generation - first) / (last - first)) * this.width);
    const bands = this.#buildBands(founderLines);
    const totals = xs.map((_, index) => bands.reduce((sum, { sizes }) => sum + sizes[index], 0));
    let tops = xs.map(() => 0);
    const labels = [];
    for (const { sizes, color, label } of bands) {
      const thickness = sizes.map((size, index) => (size / totals[index]) * height);
      const bottoms = tops.map((top, index) => top + thickness[index]);
      context.beginPath();
      for (let index = 0; index < xs.length; index++) context.lineTo(xs[index], tops[index]);
      for (let index = xs.length - 1; index >= 0; index--) context.lineTo(xs[index], bottoms[index]);
      context.fillStyle = color;
      context.fill();
      const index = thickness.indexOf(Math.max(...thickness));
      if (label && thickness[index] > em * 1.5)
        labels.push({ label, x: xs[index], y: tops[index] + thickness[index] / 2 });
      tops = bottoms;
    }
    for (const { label, x, y } of labels) {
      const align = x > this.width - em * 3 ? "right" : x < em * 3 ? "left" : "center";
      const offsetX = { right: -0.5, left: 0.5, center: 0 }[align] * em;
      this.drawText(label, x + offsetX, y, { weight: 700, align, halo: true });
    }
    const axisY = height + em * 0.9;
    const originLabel = `Generation ${formatCompact(first)}`;
    this.drawText(originLabel, 0, axisY, { color: colors.muted });
    for (const generation of computeTicks(first, last, this.width / (em * 6), 1)) {
      const x = ((generation - first) / (last - first)) * this.width;
      const align = x > this.width - em * 2 ? "right" : "center";
      if (x > this.measureTextWidth(originLabel) + em * 2)
        this.drawText(formatCompact(generation), x, axisY, { color: colors.muted, align });
    }
  }

  /**
   * Orders the bands with the longest-lived line in the middle, and the others on alternating sides.
   * @param {Json} founderLines @returns {Band[]}
   */
  #buildBands({ lines, others, newcomers }) {
    const { colors, palette } = this;
    /** @type {Band[]} */
    const bands = [];
    for (const [rank, { founder, sizes }] of lines.entries()) {
      const hasColor = palette.getSeriesIndex(founder) !== undefined;
      const gray = mixColors(colors.line, colors.muted, rank % 4 < 2 ? 0 : 0.25);
      const band = hasColor
        ? { sizes, color: palette.getColor(founder, colors), label: `#${founder}` }
        : { sizes, color: gray };
      if (rank % 2) bands.push(band);
      else bands.unshift(band);
    }
    return [
      { sizes: newcomers, color: colors.bad, label: "New random individuals" },
      ...bands,
      { sizes: others, color: colors.faint },
    ];
  }
}
