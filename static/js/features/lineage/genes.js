import { Surface } from "../../lib/surface.js";
import { mixColors } from "../../lib/theme.js";
import { CAUSES, Palette } from "./palette.js";

/** @import { GeneOrigin, Json } from "../../api/types.js" */

const MIN_CELL_WIDTH = 5;

/** A genome with each gene coloured by its origin. Older changes are lighter. */
export class GeneStrip extends Surface {
  /** @type {Json | null} */
  ancestry = null;
  /** @type {string[]} */
  labels = [];
  palette = new Palette();

  /** @param {Json | null} ancestry @param {string[]} labels @param {Palette} palette */
  setAncestry(ancestry, labels, palette) {
    Object.assign(this, { ancestry, labels, palette });
    this.requestRedraw();
  }

  /** Returns the gene at the coordinates of `event`, or null. @param {MouseEvent} event @returns {{gene: number, source: GeneOrigin} | null} */
  findGeneAt(event) {
    const { x, y } = this.getEventPoint(event);
    const { columnCount, width, height } = this.#grid;
    const gene = Math.floor(y / height) * columnCount + Math.floor(x / width);
    const source = this.ancestry?.sources[this.ancestry.genes[gene]];
    return source ? { gene, source } : null;
  }

  get #grid() {
    const genes = this.ancestry?.genes.length || 1;
    const rows = Math.ceil((genes * MIN_CELL_WIDTH) / this.width);
    const columnCount = Math.ceil(genes / rows);
    return { columnCount, width: this.width / columnCount, height: this.height / rows };
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { ancestry, colors } = this;
    if (!ancestry) return;
    const { columnCount, width, height } = this.#grid;
    const span = Math.max(1, ancestry.generation - ancestry.since);
    /** @type {string[]} */
    const sourceColors = ancestry.sources.map((/** @type {GeneOrigin} */ { cause, index, generation }) =>
      cause === "founder"
        ? this.palette.getColor(index, colors)
        : mixColors(
            colors[CAUSES[cause].color],
            colors.surface,
            (0.45 * (ancestry.generation - generation)) / span,
          ),
    );
    const style = { size: 0.9, weight: 650, mono: true, align: /** @type {const} */ ("center") };
    const texts = this.labels;
    const longest = texts.reduce((a, b) => (b.length > a.length ? b : a), "");
    const isLegible = this.measureTextWidth(longest, style) + 2 < width && height > this.em;
    ancestry.genes.forEach((/** @type {number} */ source, /** @type {number} */ gene) => {
      const [x, y] = [(gene % columnCount) * width, Math.floor(gene / columnCount) * height];
      context.fillStyle = sourceColors[source];
      context.fillRect(
        this.snapToPixel(x),
        this.snapToPixel(y),
        this.snapToPixel(x + width) - this.snapToPixel(x) - 1,
        height - 1,
      );
      const color = sourceColors[source] === colors.line ? colors.ink : colors.surface;
      if (isLegible) this.drawText(texts[gene], x + width / 2, y + height / 2, { ...style, color });
    });
  }
}
