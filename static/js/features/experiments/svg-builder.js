/** Builds SVG that is styled only by attributes, so that it can be exported without a stylesheet. */

import { layOutAxis } from "../../charts/axis.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Colors } from "../../lib/theme.js" */
/** @import { Scale } from "../../charts/scale.js" */

/** @typedef {{width: number, em: number, font: string, colors: Colors}} FigureStyle */
/** @typedef {{size?: number, weight?: number, color?: string, anchor?: string, maxWidth?: number, upright?: boolean}} TextStyle */

const NAMESPACE = "http://www.w3.org/2000/svg";
const SOLID_LINE_COUNT = 4;
const measureContext = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** Lays out elements from top to bottom. `top` is the y coordinate of the next one. */
export class SvgBuilder {
  root = document.createElementNS(NAMESPACE, "svg");

  /** @param {FigureStyle} style @param {string} title @param {string} caption */
  constructor(style, title, caption) {
    this.style = style;
    this.em = style.em;
    this.colors = style.colors;
    this.left = style.em;
    this.right = style.width - style.em;
    this.top = 0.8 * style.em;
    this.root.setAttribute("aria-label", replaceControlCharacters(`${title}. ${caption}`));
    this.addElement("rect", { width: "100%", height: "100%", fill: style.colors.surface });
    this.addParagraph(title, { size: 1.2, weight: 700 });
    this.addParagraph(caption, { size: 0.9, color: style.colors.muted });
    this.top += 0.4 * style.em;
  }

  /** @param {string} tag @param {Record<string, string | number>} attributes @param {string} [tooltip] */
  addElement(tag, attributes, tooltip) {
    const node = setAttributes(this.root.appendChild(document.createElementNS(NAMESPACE, tag)), attributes);
    if (tooltip)
      node.appendChild(document.createElementNS(NAMESPACE, "title")).textContent =
        replaceControlCharacters(tooltip);
    return node;
  }

  /** @param {string} d @param {string} stroke @param {number} [width] @param {string} [tooltip] */
  addLine(d, stroke, width = 1, tooltip) {
    return this.addElement(
      "path",
      { d, stroke, fill: "none", "stroke-width": width, "stroke-linejoin": "round" },
      tooltip,
    );
  }

  /** Adds the path `d` as a series. A `hue` from `SOLID_LINE_COUNT` on is dashed, since those colours are less distinct. @param {string} d @param {number} hue @param {string} name */
  addSeries(d, hue, name) {
    const node = this.addLine(d, this.colors.series[hue], this.em / 5, name);
    if (hue >= SOLID_LINE_COUNT) node.setAttribute("stroke-dasharray", `${this.em / 2} ${this.em / 4}`);
  }

  /** @param {string} content @param {TextStyle} type */
  measureText(content, { size = 1, weight = 400 } = {}) {
    measureContext.font = `${weight} ${size * this.em}px ${this.style.font}`;
    return measureContext.measureText(content).width;
  }

  /** Adds `content`, centred vertically on `y` and truncated to `textStyle.maxWidth`. @param {string} content @param {number} x @param {number} y @param {TextStyle} textStyle */
  addText(content, x, y, textStyle = {}) {
    const {
      size = 1,
      weight = 400,
      color = this.colors.ink,
      anchor = "start",
      maxWidth = Infinity,
    } = textStyle;
    const characters = [...content];
    let truncated = content;
    while (maxWidth < Infinity && this.measureText(truncated, textStyle) > maxWidth + 0.5 && characters.pop())
      truncated = `${characters.join("")}…`;
    const node = this.addElement("text", {
      x,
      y: y + 0.35 * size * this.em,
      fill: color,
      "font-size": size * this.em,
      "font-weight": weight,
      "text-anchor": anchor,
      ...(textStyle.upright ? { transform: `rotate(-90 ${x} ${y})` } : {}),
    });
    node.textContent = replaceControlCharacters(truncated);
    return node;
  }

  /** Splits `content` at spaces into lines no wider than `maxWidth`. @param {string} content @param {number} maxWidth @param {TextStyle} textStyle */
  wrapText(content, maxWidth, textStyle) {
    /** @type {string[]} */
    const lines = [];
    for (const word of content.split(" ")) {
      const extendedLine = `${lines.at(-1)} ${word}`;
      if (lines.length && this.measureText(extendedLine, textStyle) <= maxWidth)
        lines[lines.length - 1] = extendedLine;
      else lines.push(word);
    }
    return lines;
  }

  /** @param {string} content @param {TextStyle} textStyle */
  addParagraph(content, textStyle) {
    const [maxWidth, height] = [this.right - this.left, 1.35 * (textStyle.size ?? 1) * this.em];
    for (const line of this.wrapText(content, maxWidth, textStyle)) {
      this.addText(line, this.left, this.top + height / 2, { ...textStyle, maxWidth });
      this.top += height;
    }
  }

  /** @param {{name: string, hue: number}[]} entries */
  addLegend(entries) {
    const { em } = this;
    const textStyle = { weight: 600, maxWidth: this.right - this.left - 1.6 * em };
    let x = this.left;
    for (const { name, hue } of entries) {
      const width = 1.6 * em + Math.min(this.measureText(name, textStyle), textStyle.maxWidth);
      if (x > this.left && x + width > this.right) [x, this.top] = [this.left, this.top + 1.4 * em];
      this.addSeries(`M${x} ${this.top + 0.7 * em}h${1.3 * em}`, hue, name);
      this.addText(name, x + 1.6 * em, this.top + 0.7 * em, textStyle);
      x += width + 1.1 * em;
    }
    this.top += 1.9 * em;
  }

  /** Adds grid lines, tick labels and `title` below `plot`. Returns the value-to-pixel function. @param {Box} plot @param {Scale} scale @param {string} title */
  addXAxis(plot, scale, title) {
    const { em, colors } = this;
    const { toPixel, ticks } = layOutAxis(scale, plot.x, plot.x + plot.width);
    const bottom = plot.y + plot.height;
    const mutedStyle = { color: colors.muted, anchor: "middle" };
    for (const { pixel, label } of ticks) {
      this.addLine(`M${pixel} ${plot.y}V${bottom}`, colors.faint);
      this.addText(label, pixel, bottom + 0.9 * em, { ...mutedStyle, size: 0.9 });
    }
    this.addLine(`M${plot.x} ${bottom}h${plot.width}`, colors.line);
    const halfWidth = Math.min(this.measureText(title), this.right - this.left) / 2;
    const centerX = Math.min(plot.x + plot.width / 2, this.right - halfWidth);
    this.addText(title, centerX, bottom + 2.3 * em, { ...mutedStyle, maxWidth: 2 * halfWidth });
    this.top = bottom + 3 * em;
    return toPixel;
  }

  /** Allocates a plot of `height`, and adds grid lines, tick labels and `title` on its left. @param {number} height @param {Scale} scale @param {string} title @param {(value: number) => string} [format] */
  addYAxis(height, scale, title, format) {
    const { em, colors } = this;
    const textStyle = { color: colors.muted, anchor: "end", size: 0.9 };
    const { toPixel, ticks } = layOutAxis(scale, this.top + height, this.top, format);
    const x =
      this.left + 2 * em + Math.max(0, ...ticks.map(({ label }) => this.measureText(label, textStyle)));
    const plot = { x, y: this.top, width: this.right - x - 0.5 * em, height };
    for (const { pixel, label } of ticks) {
      this.addLine(`M${x} ${pixel}h${plot.width}`, colors.faint);
      this.addText(label, x - 0.4 * em, pixel, textStyle);
    }
    const titleStyle = { color: colors.muted, anchor: "middle", upright: true, maxWidth: height + 3 * em };
    this.addText(title, this.left + 0.5 * em, plot.y + height / 2, titleStyle);
    return { plot, toPixel };
  }

  finalizeSvg() {
    const { width, font } = this.style;
    const height = Math.ceil(this.top + 0.5 * this.em);
    return setAttributes(this.root, {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "font-family": font,
    });
  }
}

/** @template {Element} Made @param {Made} node @param {Record<string, string | number>} attributes */
function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** Replaces the control characters in `content`, which XML forbids, with spaces. @param {string} content */
const replaceControlCharacters = (content) => content.replace(/\p{Cc}/gu, " ");
