import { formatNumber } from "../../lib/format.js";
import { Surface } from "../../lib/surface.js";

/** @import { CellGrid } from "../../api/types.js" */

const MIN_CELL_SCALE = 0.3;

/** Draws the population of a cellular GA: a square for each cell, coloured by genome and sized by value. */
export class CellGridMap extends Surface {
  /** @type {CellGrid | null} */
  #grid = null;

  /** @param {CellGrid} grid */
  showGrid(grid) {
    this.#grid = grid;
    this.requestRedraw();
  }

  get isReady() {
    return this.#grid !== null;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { colors, em, width, height } = this;
    const { columns, stride, hues, levels, best } = /** @type {CellGrid} */ (this.#grid);
    const rowCount = Math.ceil(hues.length / columns);
    const pitch = Math.min((width - em * 1.4) / columns, (height - em * 4.8) / rowCount);
    const [left, top] = [(width - pitch * columns) / 2, (height - pitch * rowCount) / 2 - em * 0.3];
    const title =
      stride > 1 ? `Grid: 1 cell in ${formatNumber(stride ** 2)}` : `Grid of ${columns} × ${rowCount}`;
    this.drawText(title, width / 2, top - em, { size: 1.1, weight: 700, align: "center" });
    ["Similar colour: similar genome", "Larger: better value"].forEach((text, line) => {
      const y = top + pitch * rowCount + em * (0.9 + 1.1 * line);
      this.drawText(text, width / 2, y, { size: 0.95, color: colors.muted, align: "center" });
    });
    /** @param {number} cell @param {number} scale @returns {[number, number, number, number]} */
    const getSquare = (cell, scale) => [
      left + ((cell % columns) + (1 - scale) / 2) * pitch,
      top + (Math.floor(cell / columns) + (1 - scale) / 2) * pitch,
      pitch * scale,
      pitch * scale,
    ];
    hues.forEach((hue, cell) => {
      const level = levels[cell];
      context.fillStyle = level === null ? colors.line : `hsl(${hue} 68% 52%)`;
      context.fillRect(...getSquare(cell, MIN_CELL_SCALE + (0.94 - MIN_CELL_SCALE) * (level ?? 0)));
    });
    if (stride > 1) return; // The sample may lack the best.
    Object.assign(context, { strokeStyle: colors.ink, lineWidth: em / 6 }).strokeRect(...getSquare(best, 1));
  }
}
