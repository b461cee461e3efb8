import { formatCount, formatNumber } from "../lib/format.js";
import { mixColors } from "../lib/theme.js";
import { View } from "../lib/view.js";

/** @import { Box } from "../lib/geometry.js" */
/** @typedef {{length: number}} ScenePicture */
/** @typedef {{rows: string[], values: number[]}} FramePicture */

const MAX_GENES = 256;
const PLACEHOLDER_SIZE = { rows: 24, genes: 48 };
const POSTER_SIZE = { rows: 16, genes: 28 };

/**
 * Shows the population as a bit matrix: a row per individual, best first, and a column per gene.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class OneMaxView extends View {
  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, colors } = this;
    const { length } = this.scene.picture;
    const genes = Math.min(length, MAX_GENES);
    /** @type {string[]} */
    const rows =
      this.frame?.picture.rows ??
      Array(PLACEHOLDER_SIZE.rows).fill("0".repeat(Math.min(genes, PLACEHOLDER_SIZE.genes)));
    if (this.poster) {
      const { rows: maxRows, genes } = POSTER_SIZE;
      const stride = Math.ceil(rows.length / maxRows);
      const sampledRows = rows.filter((_, row) => row % stride === 0).map((bits) => bits.slice(0, genes));
      this.#drawBits(context, box, sampledRows);
      return;
    }
    const labelWidth = this.measureTextWidth(`${formatNumber(length)} ones`, { weight: 700 }) + em * 0.7;
    const matrix = {
      x: box.x,
      y: box.y + em * 1.3,
      width: box.width - labelWidth,
      height: box.height - em * 1.3,
    };
    if (this.frame && rows.length === 1) {
      this.#drawSingleIndividual(context, matrix, rows[0]);
      return;
    }
    // Limit the row height, so that a small population's cells do not stretch.
    matrix.height = Math.min(matrix.height, rows.length * Math.max((3 * matrix.width) / genes, em * 2));
    this.#drawBits(context, matrix, rows);
    if (!this.frame) {
      const [x, y] = [matrix.x + matrix.width / 2, matrix.y + matrix.height / 2];
      const style = { size: 1.3, weight: 600, align: /** @type {const} */ ("center"), halo: true };
      this.drawText(`Each row will start as ${formatCount(length, "random bit")}`, x, y, style);
      return;
    }
    const lengthLabel =
      genes < length ? `first ${genes} of ${formatNumber(length)} bits` : formatCount(length, "bit");
    const caption = this.frame.alone
      ? `Its ${lengthLabel}`
      : `A row for each individual, best on top · ${lengthLabel}`;
    this.drawText(caption, box.x, box.y + em * 0.3, { size: 0.85, color: colors.muted });
    this.#drawValues(matrix, this.frame.picture.values);
  }

  getSummary() {
    const { frame, scene } = this;
    if (!frame) return `An empty matrix for strings of ${scene.picture.length} bits.`;
    const { best, mean } = frame.statistics;
    return `Generation ${frame.generation}: the best has ${best} ones of ${scene.picture.length}, the mean ${formatNumber(mean)}.`;
  }

  /** Draws the `bits` of a single individual in `box`, wrapped into rows of square cells. @param {CanvasRenderingContext2D} context @param {Box} box @param {string} bits */
  #drawSingleIndividual(context, box, bits) {
    const { em, colors } = this;
    const columnCount = Math.ceil(Math.sqrt((bits.length * box.width) / box.height));
    const lines = bits.match(new RegExp(`.{1,${columnCount}}`, "g")) ?? [];
    const cell = Math.min(box.width / columnCount, box.height / lines.length);
    const grid = { ...box, width: cell * columnCount, height: cell * lines.length };
    this.#drawBits(context, grid, lines, true);
    const { length } = this.scene.picture;
    const lengthLabel =
      bits.length < length
        ? `first ${bits.length} of ${formatNumber(length)} bits`
        : formatCount(length, "bit");
    this.drawText(`One individual, read line by line · ${lengthLabel}`, box.x, box.y - em, {
      size: 0.85,
      color: colors.muted,
    });
    this.#drawValues({ ...grid, height: cell }, this.frame?.picture.values ?? []);
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} box @param {string[]} rows @param {boolean} allBest */
  #drawBits(context, box, rows, allBest = false) {
    const { colors } = this;
    const width = box.width / rows[0].length;
    const height = box.height / rows.length;
    const gap = Math.min(width, height) < 4 ? 0 : this.snapToPixel(Math.max(1, Math.min(width, height) / 10));
    const columns = Array.from({ length: rows[0].length + 1 }, (_, gene) =>
      this.snapToPixel(box.x + gene * width),
    );
    rows.forEach((bits, row) => {
      const top = this.snapToPixel(box.y + row * height);
      const bottom = this.snapToPixel(box.y + (row + 1) * height);
      const oneColor =
        row && !allBest ? mixColors(colors.population, colors.faint, (0.3 * row) / rows.length) : colors.best;
      for (const bit of "01") {
        context.fillStyle = bit === "1" ? oneColor : colors.faint;
        for (let gene = bits.indexOf(bit); gene >= 0; gene = bits.indexOf(bit, gene + 1)) {
          context.fillRect(columns[gene], top, columns[gene + 1] - columns[gene] - gap, bottom - top - gap);
        }
      }
      if (this.poster || Math.min(width, height) < this.em * 1.1 || !this.frame) return;
      const size = (Math.min(width, height) * 0.55) / this.em;
      [...bits].forEach((bit, gene) => {
        const color = bit === "1" ? colors.surface : colors.muted;
        const style = { size, color, mono: true, align: /** @type {const} */ ("center") };
        this.drawText(bit, columns[gene] + (width - gap) / 2, (top + bottom) / 2, style);
      });
    });
  }

  /** Draws `values`, the counts of ones, beside as many rows of `matrix` as fit. @param {Box} matrix @param {number[]} values */
  #drawValues(matrix, values) {
    const height = matrix.height / values.length;
    const stride = Math.ceil((this.em * 1.5) / height);
    const x = matrix.x + matrix.width + this.em * 0.6;
    this.drawText(`${formatNumber(values[0])} ones`, x, matrix.y + height / 2, {
      weight: 700,
      color: this.colors.best,
    });
    for (let row = stride; row < values.length; row += stride) {
      this.drawText(formatNumber(values[row]), x, matrix.y + (row + 0.5) * height, {
        size: 0.85,
        color: this.colors.muted,
      });
    }
  }
}
