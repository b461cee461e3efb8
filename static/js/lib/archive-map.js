/** Draws the archive of MAP-Elites as a heat map. */

import { formatNumber } from "./format.js";
import { computeTicks, containsPoint } from "./geometry.js";
import { mixColors } from "./theme.js";

/** @import { ArchiveAxis, ArchiveMap } from "../api/types.js" */
/** @import { Box, Point } from "./geometry.js" */
/** @import { Surface } from "./surface.js" */

const MAX_CELL_ASPECT = 1.6;
const TICK_STYLE = { size: 0.85 };

/** Formats `value` with its `unit`, which may be empty. @param {number | null} value @param {string} unit */
export const formatQuantity = (value, unit) => `${formatNumber(value)} ${unit}`.trim();

/** The layout of `archive` in `box`, with its axes and colour key. `goal` says which qualities are better. */
export class ArchiveMapLayout {
  /** @param {Surface} surface @param {Box} box @param {ArchiveMap} archive @param {"max" | "min"} goal */
  constructor(surface, box, archive, goal) {
    const { em } = surface;
    this.surface = surface;
    this.archive = archive;
    this.columnCount = archive.axes[0].bins;
    this.rowCount = archive.axes[1]?.bins ?? 1;
    const range = [Math.min(...archive.qualities), Math.max(...archive.qualities)];
    this.worst = range[goal === "max" ? 0 : 1];
    this.best = range[goal === "max" ? 1 : 0];
    const [left, bottom] = [em * (archive.axes[1] ? 3.6 : 0.6), em * 4.8];
    const width = (box.width - left - em * 0.6) / this.columnCount;
    const height = (box.height - bottom) / this.rowCount;
    this.cellWidth = Math.min(width, height * MAX_CELL_ASPECT);
    this.cellHeight = Math.min(height, archive.axes[1] ? width * MAX_CELL_ASPECT : em * 4);
    this.plot = {
      x: box.x + left + ((width - this.cellWidth) * this.columnCount) / 2,
      y: box.y + ((height - this.cellHeight) * this.rowCount) / 2,
      width: this.cellWidth * this.columnCount,
      height: this.cellHeight * this.rowCount,
    };
  }

  /** @param {number} cell @returns {Box} */
  getCellBox(cell) {
    const { plot, cellWidth: width, cellHeight: height, rowCount } = this;
    const row = this.#flipRow(cell % rowCount);
    return { x: plot.x + Math.floor(cell / rowCount) * width, y: plot.y + row * height, width, height };
  }

  /** Returns the cell at `point`, or null. @param {Point} point */
  findCell(point) {
    if (!containsPoint(this.plot, point)) return null;
    const column = Math.floor((point.x - this.plot.x) / this.cellWidth);
    return column * this.rowCount + this.#flipRow(Math.floor((point.y - this.plot.y) / this.cellHeight));
  }

  /** Returns the colour of `quality`. Better ones contrast more with the background. @param {number} quality */
  getColor(quality) {
    const level = this.best === this.worst ? 1 : (quality - this.worst) / (this.best - this.worst);
    const { surface, population, ink } = this.surface.colors;
    return level < 0.7
      ? mixColors(surface, population, 0.25 + (0.75 * level) / 0.7)
      : mixColors(population, ink, (0.6 * (level - 0.7)) / 0.3);
  }

  /** @param {number} cell @param {string} color */
  fillCell(cell, color) {
    const { surface } = this;
    const { x, y, width, height } = this.getCellBox(cell);
    const gap = Math.min(width, height) > 7 ? 1 : 0;
    const [left, top] = [surface.snapToPixel(x), surface.snapToPixel(y)];
    surface.context.fillStyle = color;
    surface.context.fillRect(
      left,
      top,
      surface.snapToPixel(x + width) - left - gap,
      surface.snapToPixel(y + height) - top - gap,
    );
  }

  /** @param {number} cell @param {string} color */
  outlineCell(cell, color) {
    const { context, colors } = this.surface;
    const { x, y, width, height } = this.getCellBox(cell);
    for (const [strokeStyle, lineWidth] of [
      [colors.surface, 5],
      [color, 3],
    ])
      Object.assign(context, { strokeStyle, lineWidth }).strokeRect(x - 1, y - 1, width + 1, height + 1);
  }

  /** Draws the cells, the axes and the colour key. */
  drawMap() {
    const { archive, surface, plot } = this;
    const { colors, em, context } = surface;
    for (let cell = 0; cell < this.columnCount * this.rowCount; cell++) this.fillCell(cell, colors.faint);
    archive.cells.forEach((cell, index) => {
      this.fillCell(cell, this.getColor(archive.qualities[index]));
    });
    const [horizontal, vertical] = archive.axes;
    const [style, bottom] = [{ ...TICK_STYLE, color: colors.muted }, plot.y + plot.height];
    for (const [tick, fraction] of listTicks(horizontal, plot.width / (em * 3.5)))
      surface.drawText(tick, plot.x + fraction * plot.width, bottom + em * 0.7, {
        ...style,
        align: "center",
      });
    surface.drawText(formatAxisTitle(horizontal), plot.x + plot.width / 2, bottom + em * 1.8, {
      ...TICK_STYLE,
      weight: 650,
      align: "center",
    });
    if (vertical) {
      for (const [tick, fraction] of listTicks(vertical, plot.height / (em * 2))) {
        const y = plot.y + plot.height * (vertical.is_descending ? fraction : 1 - fraction);
        surface.drawText(tick, plot.x - em * 0.3, y, { ...style, align: "right" });
      }
      context.save();
      context.translate(plot.x - em * 2.9, plot.y + plot.height / 2);
      context.rotate(-Math.PI / 2);
      surface.drawText(formatAxisTitle(vertical), 0, 0, { ...TICK_STYLE, weight: 650, align: "center" });
      context.restore();
    }
    if (archive.cells.length) this.#drawKey(bottom + em * 2.9);
  }

  /** @param {number} y The top of the colour key. */
  #drawKey(y) {
    const { surface, plot, worst, best, archive } = this;
    const { context, colors, em } = surface;
    const gradient = context.createLinearGradient(plot.x, 0, plot.x + plot.width, 0);
    for (const level of [0, 0.7, 1])
      gradient.addColorStop(level, this.getColor(worst + level * (best - worst)));
    context.fillStyle = gradient;
    context.fillRect(plot.x, y, plot.width, em * 0.45);
    const [style, textY] = [{ ...TICK_STYLE, color: colors.muted }, y + em * 1.2];
    const labels = [formatNumber(worst, 3), formatNumber(best, 3)];
    surface.drawText(labels[0], plot.x, textY, style);
    surface.drawText(labels[1], plot.x + plot.width, textY, { ...style, align: "right" });
    const title = formatAxisTitle({ title: archive.quality.name, unit: archive.quality.unit });
    if (surface.measureTextWidth(title + labels[0] + labels[1], style) < plot.width - em)
      surface.drawText(title, plot.x + plot.width / 2, textY, { ...style, align: "center" });
  }

  /** Converts between a bin of the second axis and a row from the top. @param {number} row */
  #flipRow(row) {
    return this.archive.axes[1]?.is_descending ? row : this.rowCount - 1 - row;
  }
}

/** @param {{title: string, unit: string}} axis */
const formatAxisTitle = ({ title, unit }) => (unit ? `${title} (${unit})` : title);

/** Returns each tick's label and its fraction of `axis`. @param {ArchiveAxis} axis @param {number} maxCount @returns {[string, number][]} */
const listTicks = ({ low, high }, maxCount) =>
  computeTicks(low, high, Math.max(maxCount, 3)).map((tick) => [
    formatNumber(tick),
    (tick - low) / (high - low),
  ]);
