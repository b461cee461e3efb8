import { formatCount, formatNumber } from "../lib/format.js";
import { mixColors } from "../lib/theme.js";
import { View } from "../lib/view.js";
import { drawDrawings, isFeasible } from "./own/drawings.js";

/** @import { Box } from "../lib/geometry.js" */
/** @typedef {{file: string, edition: "current" | "earlier" | "withdrawn", names: string[], low: number[], high: number[], draws: boolean}} ScenePicture */
/**
 * @typedef {object} FramePicture
 * @property {number[][]} rows A sample of the population, best first.
 * @property {(number | null)[]} values
 * @property {string} text
 * @property {string[]} [labels] The best individual's variables.
 * @property {boolean[]} [feasible]
 * @property {{row: number, shapes: import("./own/shapes.js").Shape[]}[]} [drawings]
 * @property {string} [draw_error]
 */

const MAX_GENES = 120;
const PLACEHOLDER_ROWS = 16;
const POSTER_SIZE = { rows: 12, genes: 28 };
const CENTER = /** @type {const} */ ("center");
const LABEL_ANGLE = -Math.PI / 5;

/**
 * The view of a custom problem: the best individual as text, above its drawings or the population as a gene matrix.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class OwnView extends View {
  onSceneChange() {
    /** @type {import("../lib/view.js").Tool} */
    const reloadTool = { id: "renew", type: "action", label: "Use the file as it is now", edits: true };
    /** @type {import("../lib/view.js").Tool} */
    const matrixTool = { id: "matrix", type: "toggle", label: "Genes" };
    const { draws, edition } = this.scene.picture;
    this.tools = [...(draws ? [matrixTool] : []), ...(edition === "earlier" ? [reloadTool] : [])];
  }

  /** @param {string} id */
  onToolUse(id) {
    if (id === "renew") this.submitEdit({ kind: this.scene.kind });
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, colors, frame } = this;
    if (frame?.picture.drawings?.length && !this.activeTools.has("matrix")) {
      const headerHeight = this.poster ? 0 : this.#drawHeader();
      drawDrawings(this, frame.picture, {
        ...box,
        y: box.y + headerHeight,
        height: box.height - headerHeight,
      });
      return;
    }
    const genes = Math.min(this.scene.genome.length, this.poster ? POSTER_SIZE.genes : MAX_GENES);
    const rows = frame?.picture.rows ?? Array(PLACEHOLDER_ROWS).fill(Array(genes).fill(Number.NaN));
    if (this.poster && rows.length === 1) {
      this.#drawSingleIndividual(context, rows[0]);
      return;
    }
    if (this.poster) {
      const stride = Math.ceil(rows.length / POSTER_SIZE.rows);
      const sampledRows = rows.filter((_, row) => row % stride === 0).map((row) => row.slice(0, genes));
      this.#drawRows(context, box, sampledRows, 1);
      return;
    }
    const { name } = this.scene.measure;
    const values = frame?.picture.values ?? [];
    const labels = [
      name,
      ...values.map((value, row) => (this.#isFeasible(row) ? formatNumber(value) : "infeasible")),
    ];
    const labelWidth =
      em * 0.6 + Math.max(...labels.map((text) => this.measureTextWidth(text, { weight: 700 })));
    const width = box.width - Math.min(labelWidth, box.width / 3);
    let y = box.y + this.#drawHeader();
    y += this.#drawNames(context, { x: box.x, y, width, height: box.height / 4 }, genes);
    const bestBox = { x: box.x, y, width, height: em * 1.9 };
    const top = y + bestBox.height + em * 0.35;
    const availableSize = box.y + box.height - em * 1.3 - top;
    const populationBox = {
      x: box.x,
      y: top,
      width,
      height: Math.min(availableSize, (rows.length - 1) * bestBox.height),
    };
    this.#drawRows(context, bestBox, rows.slice(0, 1), 1);
    this.#drawRows(context, populationBox, rows.slice(1), 0);
    const muted = { size: 0.85, color: colors.muted };
    this.drawText(
      this.wrapText(this.#formatCaption(genes), box.width, muted, 1)[0],
      box.x,
      top + populationBox.height + em,
      muted,
    );
    if (!frame) return;
    const x = box.x + width + em * 0.6;
    this.drawText(labels[0], x, y - em * 0.65, muted);
    this.drawText(labels[1], x, y + bestBox.height / 2, {
      weight: 700,
      color: this.#isFeasible(0) ? colors.best : colors.bad,
    });
    const height = populationBox.height / (rows.length - 1);
    const stride = Math.ceil((em * 1.4) / height);
    for (let row = Math.floor(stride / 2); row < rows.length - 1 && stride > 0; row += stride) {
      this.drawText(
        labels[row + 2],
        x,
        top + (row + 0.5) * height,
        this.#isFeasible(row + 1) ? muted : { ...muted, color: colors.bad },
      );
    }
  }

  getSummary() {
    const { frame, scene } = this;
    if (!frame) return `An empty matrix for genomes of ${formatCount(scene.genome.length, "gene")}.`;
    const { values, labels = [], text, draw_error = "" } = frame.picture;
    const score = `has the value ${formatNumber(values[0])}${this.#isFeasible(0) ? "" : ", but is infeasible"}`;
    const variables = labels.map((label, index) => `${scene.picture.names[index]} = ${label}`).join(", ");
    return `Generation ${frame.generation}: the best ${score}. ${text || variables} ${draw_error}`.trim();
  }

  /** @param {number} row */
  #isFeasible(row) {
    return !this.frame || isFeasible(this.frame.picture, row);
  }

  /** Draws the best individual's text and any error of `draw`, and returns the height used. */
  #drawHeader() {
    const { box, em, colors } = this;
    const { text = "", draw_error = "" } = this.frame?.picture ?? {};
    let height = 0;
    for (const [paragraph, color] of [
      [text, colors.best],
      [draw_error, colors.bad],
    ].filter(([text]) => text)) {
      const style = { size: 1.1, weight: 650, color };
      for (const line of this.wrapText(paragraph, box.width, style)) {
        this.drawText(line, box.x, box.y + height + em * 0.5, style);
        height += em * 1.45;
      }
      height += em * 0.3;
    }
    return height;
  }

  /** @param {number} genes The number of visible genes. */
  #formatCaption(genes) {
    const { genome, picture } = this.scene;
    const truncationNote =
      genes < genome.length ? `first ${genes} of ${formatNumber(genome.length)} genes` : "";
    const editionNote = {
      current: "",
      earlier: `An earlier version of ${picture.file}`,
      withdrawn: `A stored copy of ${picture.file}`,
    }[picture.edition];
    const versionNote = this.scene.problem.missing_code ? `This server lacks ${picture.file}` : editionNote;
    const legend = { bits: "filled is 1", permutation: "a colour for each item" }[genome.kind];
    const feasibilityNote = this.frame?.picture.feasible?.includes(false) ? "red is infeasible" : "";
    const rows = `${this.frame ? "Individuals" : "Individuals will appear"} in rows, best on top`;
    return [versionNote, rows, legend ?? "more colour is a higher gene", feasibilityNote, truncationNote]
      .filter(Boolean)
      .join(" · ");
  }

  /** Draws the `genes` of a single individual, wrapped into rows. @param {CanvasRenderingContext2D} context @param {number[]} genes */
  #drawSingleIndividual(context, genes) {
    const headerHeight = this.#drawHeader();
    const box = { ...this.box, y: this.box.y + headerHeight, height: this.box.height - headerHeight };
    const names = this.scene.genome.kind === "permutation" ? [] : this.scene.picture.names;
    const columnCount = Math.max(1, Math.round(Math.sqrt((genes.length * box.width) / box.height)));
    const [width, height] = [box.width / columnCount, box.height / Math.ceil(genes.length / columnCount)];
    const style = { size: Math.min(1.2, (height * 0.5) / this.em), weight: 600, align: CENTER };
    const texts = style.size < 0.6 ? [] : this.#formatGenes(genes, width, style);
    genes.forEach((gene, index) => {
      const [x, y] = [
        box.x + (index % columnCount) * width,
        box.y + Math.floor(index / columnCount) * height,
      ];
      const { fill, strong: isDark } = this.#getGeneStyle(gene, index, this.colors.best);
      context.fillStyle = fill;
      context.fillRect(x, y, width - 2, height - 2);
      const color = isDark ? this.colors.surface : this.colors.ink;
      const hasName = names[index] && height > this.em * 2.8;
      const [centerX, centerY] = [x + width / 2 - 1, y + height / 2];
      this.drawText(texts[index] ?? "", centerX, centerY + (hasName ? this.em * 0.6 : 0), {
        ...style,
        color,
      });
      const nameStyle = { ...style, size: 0.95, weight: 500, color };
      if (hasName)
        this.drawText(
          this.wrapText(names[index], width - 4, nameStyle, 1)[0],
          centerX,
          centerY - this.em * 0.7,
          nameStyle,
        );
    });
  }

  /** Draws the gene names in `box`, rotated if necessary, and returns the height used. @param {CanvasRenderingContext2D} context @param {Box} box @param {number} genes */
  #drawNames(context, box, genes) {
    const { em, scene } = this;
    const style = { size: 0.8, color: this.colors.muted };
    const width = box.width / genes;
    const centeredStyle = { ...style, align: CENTER };
    const names = scene.genome.kind === "permutation" ? [] : scene.picture.names;
    if (!names.length || width < em * 1.1) {
      const stride = [1, 5, 10, 20, 50].find((step) => step * width > em * 1.8) ?? genes;
      for (let gene = 0; gene < genes; gene += stride) {
        this.drawText(String(gene), box.x + (gene + 0.5) * width, box.y + em * 0.6, centeredStyle);
      }
      return em * 1.3;
    }
    const maxNameWidth = Math.max(...names.map((name) => this.measureTextWidth(name, style)));
    if (maxNameWidth < width - em * 0.3) {
      for (const [gene, name] of names.entries()) {
        this.drawText(name, box.x + (gene + 0.5) * width, box.y + em * 0.6, centeredStyle);
      }
      return em * 1.3;
    }
    const labelWidth = Math.min(maxNameWidth, box.height / -Math.sin(LABEL_ANGLE));
    const height = labelWidth * -Math.sin(LABEL_ANGLE) + em * 0.7;
    names.forEach((name, gene) => {
      context.save();
      context.translate(box.x + (gene + 0.3) * width, box.y + height - em * 0.5);
      context.rotate(LABEL_ANGLE);
      this.drawText(this.wrapText(name, labelWidth, style, 1)[0], 0, 0, style);
      context.restore();
    });
    return height;
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} box @param {number[][]} rows @param {number} bestRowCount */
  #drawRows(context, box, rows, bestRowCount) {
    if (!rows.length || box.height <= 0) return;
    const { colors, em } = this;
    const [width, height] = [box.width / rows[0].length, box.height / rows.length];
    const gap = Math.min(width, height) < 4 ? 0 : this.snapToPixel(1);
    const size = Math.min(0.9, (height * 0.7) / em);
    const style = { size, weight: 600, align: CENTER };
    rows.forEach((genes, row) => {
      const [top, bottom] = [row, row + 1].map((edge) => this.snapToPixel(box.y + edge * height));
      // The frame has the variables of the best individual only, and the others' genes are not in their units.
      const hasTexts =
        this.frame && !this.poster && size >= 0.7 && (row < bestRowCount || !this.frame.picture.labels);
      const texts = hasTexts ? this.#formatGenes(genes, width, style) : [];
      const isInfeasible = !this.poster && !this.#isFeasible(row + 1 - bestRowCount);
      const hue = isInfeasible ? colors.bad : row < bestRowCount ? colors.best : colors.population;
      genes.forEach((gene, index) => {
        const [left, right] = [index, index + 1].map((edge) => this.snapToPixel(box.x + edge * width));
        const { fill, strong: isDark, share: fraction } = this.#getGeneStyle(gene, index, hue);
        // If it fits, a bar shows small differences better than a shade does.
        const showBar = fraction !== undefined && !texts.length && width > em * 1.5;
        const availableSize = right - left - (showBar ? 3 * gap : gap);
        context.fillStyle = showBar ? colors.faint : fill;
        context.fillRect(left, top, availableSize, bottom - top - gap);
        context.fillStyle = hue;
        if (showBar) context.fillRect(left, top, availableSize * fraction, bottom - top - gap);
        if (!texts.length) return;
        const color = isDark ? colors.surface : colors.ink;
        this.drawText(texts[index], (left + right - gap) / 2, (top + bottom) / 2, { ...style, color });
      });
    });
  }

  /** @param {number} gene @param {number} index @param {string} hue */
  #getGeneStyle(gene, index, hue) {
    const { colors, scene } = this;
    if (Number.isNaN(gene)) return { fill: colors.faint, strong: false };
    if (scene.genome.kind === "permutation") {
      // Eight hues at three intensities distinguish adjacent elements.
      const strength = [1, 0.3, 0.55][Math.floor(gene / colors.series.length) % 3];
      const fill = mixColors(colors.faint, colors.series[gene % colors.series.length], strength);
      return { fill, strong: strength === 1 };
    }
    const { low, high } = scene.picture;
    const [from, to] = [low[index] ?? low[0], high[index] ?? high[0]];
    const fraction = (gene - from) / (to - from);
    return { fill: mixColors(colors.faint, hue, fraction), strong: fraction > 0.7, share: fraction };
  }

  /** Formats `genes` in the most detailed form that fits a cell of `width`, if any does. @param {number[]} genes @param {number} width @param {{size: number}} style */
  #formatGenes(genes, width, style) {
    const { genome, picture } = this.scene;
    const hasNames = genome.kind === "permutation" && picture.names.length;
    const labels = this.frame?.picture.labels;
    const candidateFormats = labels
      ? [labels]
      : [
          ...(hasNames ? [genes.map((gene) => picture.names[gene])] : []),
          ...[4, 2].map((digits) => genes.map((gene) => formatNumber(gene, digits))),
        ];
    return (
      candidateFormats.find((texts) =>
        texts.every((text) => this.measureTextWidth(text, style) < width - 3),
      ) ?? []
    );
  }

  /** Wraps `text` to `width` in at most `maxLines` lines, truncating the last. @param {string} text @param {number} width @param {{size: number}} style */
  wrapText(text, width, style, maxLines = 2) {
    /** @type {string[]} */
    const lines = [];
    let rest = text.replace(/\s+/g, " ");
    while (rest && lines.length < maxLines) {
      let end = rest.length;
      while (end > 1 && this.measureTextWidth(rest.slice(0, end), style) > width) end--;
      const isTruncated = end < rest.length;
      const last = lines.length === maxLines - 1;
      if (isTruncated && !last && rest.lastIndexOf(" ", end) > 0) end = rest.lastIndexOf(" ", end);
      lines.push(isTruncated && last ? `${rest.slice(0, Math.max(1, end - 2))}…` : rest.slice(0, end));
      rest = rest.slice(end).trimStart();
    }
    return lines.length ? lines : [""];
  }
}
