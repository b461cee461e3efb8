import { Surface } from "../lib/surface.js";
import { applyAlpha } from "../lib/theme.js";
import { createElement } from "../ui/dom.js";
import { layOutAxis } from "./axis.js";
import { createLinearScale } from "./scale.js";

/** @import { Colors } from "../lib/theme.js" */

/**
 * @typedef {Exclude<keyof Colors, "series"> | number} ColorKey A colour token, or the index of a series colour.
 * @typedef {{low: number, high: number, title?: string, format?: (value: number) => string, whole?: boolean, bare?: boolean}} Axis
 *   `whole` restricts the ticks to integers, and `bare` omits them.
 * @typedef {object} Series
 * @property {(number | null)[]} values Null leaves a gap.
 * @property {number} [from] The x of the first value; each further one is 1 to the right.
 * @property {ColorKey} hue
 * @property {"line" | "dashes" | "area" | "bars"} [style]
 * @property {(value: number) => string} [formatBar] Writes each bar's value at its end, if the values fit.
 * @property {string} [label] Written where the line ends or, in a narrow chart, in a legend.
 * @typedef {{x: Axis, y: Axis, series: Series[], levels?: {value: number, hue: ColorKey, label?: string}[]}} ChartSpec
 */

const LABEL_STYLE = { weight: 650 };
const NARROW_REMS = 34; // As in chart.css, which shows the legend below this width.

/** A line or bar chart that fills its container. Requires chart.css. */
export class Chart extends HTMLElement {
  #legend = createElement("ul");
  #container = createElement("div", { role: "img" });
  /** @type {ChartSurface | null} */
  #surface = null;
  /** @type {ChartSpec | null} */
  drawing = null;

  connectedCallback() {
    this.replaceChildren(this.#container, this.#legend);
    this.#surface = new ChartSurface(this.#container, this);
  }

  disconnectedCallback() {
    this.#surface?.destroy();
  }

  /** @param {ChartSpec} drawing @param {string} summary The accessible label. */
  showChart(drawing, summary) {
    this.drawing = drawing;
    this.#container.ariaLabel = summary;
    const legendItems = drawing.series
      .filter(({ label }) => label)
      .map(({ label, hue, style }) => {
        const legendItem = createElement("li", { "data-style": style ?? "line" }, label);
        legendItem.style.setProperty(
          "--hue",
          `var(--${typeof hue === "number" ? `series-${hue + 1}` : hue})`,
        );
        return legendItem;
      });
    this.#legend.replaceChildren(...legendItems);
    this.#surface?.requestRedraw();
  }
}

class ChartSurface extends Surface {
  /** @param {HTMLElement} host @param {Chart} chart */
  constructor(host, chart) {
    super(host);
    this.chart = chart;
  }

  /** Map data coordinates to canvas pixels. `render` reassigns both. */
  toPixelX = (/** @type {number} */ x) => x;
  toPixelY = (/** @type {number} */ y) => y;

  /** Sets a minimum font size, so that a short chart stays legible when projected. */
  onAppearanceChange() {
    const baseFontSize = Number.parseFloat(getComputedStyle(this.host).fontSize);
    this.em = Math.max(this.em, Math.min(this.width / 42, 1.1 * baseFontSize), 0.85 * baseFontSize);
  }

  /** @param {ColorKey} hue */
  resolveColor(hue) {
    return typeof hue === "number" ? this.colors.series[hue] : this.colors[hue];
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    if (!this.chart.drawing) return;
    const { x, y, series, levels = [] } = this.chart.drawing;
    const { em, colors } = this;
    const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    const labeledSeries = this.width < NARROW_REMS * rem ? [] : series.filter(({ label }) => label);
    const measureMaxWidth = (/** @type {string[]} */ texts, style = {}) =>
      Math.max(0, ...texts.map((text) => this.measureTextWidth(text, style)));

    const barSeries = series.filter(
      ({ formatBar, values }) => formatBar && values.length * 0.6 * em < this.width,
    );
    const top = em * (y.title ? 2.2 : barSeries.length ? 1.2 : 0.7);
    const bottom = this.height - em * ((x.bare ? 0.6 : 1.7) + (x.title ? 1.4 : 0));
    const yAxis = layOutChartAxis(y, bottom, top, 2.6 * em);
    const left = measureMaxWidth(yAxis.ticks.map(({ label }) => label)) + 0.5 * em;
    const labelTexts = labeledSeries.map(({ label = "" }) => label);
    const right = this.width - measureMaxWidth(labelTexts, LABEL_STYLE) - (x.bare ? 0 : 1.2 * em);
    const xAxis = layOutChartAxis(x, left, right, 4 * em);
    [this.toPixelX, this.toPixelY] = [xAxis.toPixel, yAxis.toPixel];

    const mutedStyle = { color: colors.muted };
    for (const { value, pixel, label } of yAxis.ticks) {
      context.fillStyle = value === 0 ? colors.line : colors.faint;
      context.fillRect(left, this.snapToPixel(pixel), right - left, 1);
      this.drawText(label, left - 0.5 * em, pixel, { ...mutedStyle, align: "right" });
    }
    for (const { pixel, label } of xAxis.ticks) {
      this.drawText(label, pixel, bottom + em, { ...mutedStyle, align: "center" });
    }
    this.drawText(y.title ?? "", 0, 0.7 * em, mutedStyle);
    this.drawText(x.title ?? "", (left + right) / 2, this.height - 0.7 * em, {
      ...mutedStyle,
      align: "center",
    });

    for (const item of series) this.#drawSeries(item, bottom);
    for (const { value, hue, label = "" } of levels) {
      const color = this.resolveColor(hue);
      this.#strokePath(new Path2D(`M${left} ${this.toPixelY(value)}H${right}`), color, em / 11, true);
      this.drawText(label, left + 0.3 * em, this.toPixelY(value) - 0.7 * em, {
        ...LABEL_STYLE,
        color,
        halo: true,
      });
    }
    for (const item of barSeries) this.#drawBarValues(item);
    this.#drawEndLabels(labeledSeries, right + 0.7 * em, bottom);
  }

  /** Writes each value above its bar, once for a run of equal ones. A label that would overlap another is omitted. @param {Series} series */
  #drawBarValues({ values, from = 0, formatBar = String }) {
    const style = /** @type {const} */ ({ size: 0.8, weight: 600, align: "center", halo: true });
    const texts = values.map((value) => (value === null ? "" : formatBar(value)));
    let previous = { left: Infinity, y: 0 };
    for (let last = values.length - 1, first = last; last >= 0; last = --first) {
      while (first > 0 && texts[first - 1] === texts[last]) first--;
      const halfWidth = this.measureTextWidth(texts[last], style) / 2;
      const x = Math.min(this.toPixelX(from + (first + last) / 2), this.width - halfWidth);
      const y = this.toPixelY(Math.max(values[last] ?? 0, 0)) - 0.55 * this.em;
      if (x + halfWidth > previous.left && Math.abs(y - previous.y) < 0.8 * this.em) continue;
      this.drawText(texts[last], x, y, style);
      previous = { left: x - halfWidth - 2, y };
    }
  }

  /** @param {Series} series @param {number} baselineY */
  #drawSeries({ values, from = 0, hue, style = "line" }, baselineY) {
    const { context, toPixelX, toPixelY } = this;
    const path = new Path2D();
    const step = toPixelX(1) - toPixelX(0);
    const barWidth = Math.max(step * (step > 4 ? 0.8 : 1), 1.5);
    for (const [index, value] of values.entries()) {
      if (value === null) continue;
      const x = toPixelX(from + index);
      if (style === "bars") path.rect(x - barWidth / 2, toPixelY(0), barWidth, toPixelY(value) - toPixelY(0));
      else {
        if (values[index - 1] == null) path.moveTo(x, toPixelY(value));
        path.lineTo(x + 0.01, toPixelY(value)); // A zero-length segment would not be drawn as a dot.
      }
    }
    context.fillStyle = this.resolveColor(hue);
    if (style === "bars") return context.fill(path);
    if (style === "area") {
      const areaPath = new Path2D(path);
      for (const x of [from + values.length - 1, from]) areaPath.lineTo(toPixelX(x), baselineY);
      context.fillStyle = applyAlpha(this.resolveColor(hue), 0.22);
      context.fill(areaPath);
    }
    this.#strokePath(path, this.resolveColor(hue), this.em / (step < 3 ? 7 : 5), style === "dashes");
  }

  /** @param {Path2D} path @param {string} color @param {number} width @param {boolean} isDashed */
  #strokePath(path, color, width, isDashed) {
    const { context } = this;
    Object.assign(context, { strokeStyle: color, lineWidth: width, lineJoin: "round", lineCap: "round" });
    context.setLineDash(isDashed ? [2 * width, 2.5 * width] : []);
    context.stroke(path);
    context.setLineDash([]);
  }

  /** Draws the label of each of `series` at `x`, offset vertically to avoid overlaps. @param {Series[]} series @param {number} x @param {number} bottom */
  #drawEndLabels(series, x, bottom) {
    const gap = 1.35 * this.em;
    const endpoints = series
      .map((item) => ({ ...item, y: this.toPixelY(item.values.findLast((value) => value !== null) ?? 0) }))
      .sort((a, b) => a.y - b.y);
    let previousY = -Infinity;
    endpoints.forEach(({ label = "", hue, y }, index) => {
      previousY = Math.min(Math.max(y, previousY + gap), bottom - (endpoints.length - 1 - index) * gap);
      this.drawText(label, x, previousY, { ...LABEL_STYLE, color: this.resolveColor(hue) });
    });
  }
}

/** Maps `axis` onto the pixels from `start` to `end`, with ticks about `spacing` pixels apart. @param {Axis} axis @param {number} start @param {number} end @param {number} spacing */
function layOutChartAxis({ low, high, format, whole, bare }, start, end, spacing) {
  const maxTicks = Math.max(Math.abs(end - start) / spacing, 3);
  const scale = createLinearScale(low, high > low ? high : low + 1, maxTicks, {
    padding: 0,
    minStep: whole ? 1 : 0,
  });
  const ticks = bare ? [] : scale.ticks.filter((value) => high > low || value === low);
  return layOutAxis({ ...scale, ticks }, start, end, format);
}

customElements.define("evo-chart", Chart);
