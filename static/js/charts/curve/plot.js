import { formatCompact, formatNumber, formatPercent } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";
import { Surface } from "../../lib/surface.js";
import { applyAlpha } from "../../lib/theme.js";
import { layOutAxis } from "../axis.js";
import { createLinearScale, createLogScale, getExtent } from "../scale.js";
import { SERIES } from "./series.js";

/** @import { RunHistory } from "../../state/history.js" */
/** @import { Curve, Track } from "./curve.js" */
/** @import { Series } from "./series.js" */

const MIN_AXIS_LENGTH = 10;
const LOG_METRIC_RATIO = 1000;
const OUTLIER_RATIO = 100; // A multiple of the maximum of the best series.
const PIXELS_PER_POINT = 2;

/** Formats `value` for the narrow margin of the right axis. @param {number} value */
function formatMetricTick(value) {
  const magnitude = Math.abs(value);
  if (value && magnitude < 0.001) return Number(value.toPrecision(2)).toExponential();
  return magnitude >= 1e4 && magnitude < 1e5 ? `${formatNumber(value / 1000, 3)}K` : formatCompact(value);
}

/** The canvas of a curve. Values use the left axis and diversity or a metric the right. */
export class Plot extends Surface {
  area = { x: 0, y: 0, width: 1, height: 1 };
  #scale = createLinearScale(0, 1, 1);
  #rightScale = createLinearScale(0, 1, 2);

  /** @param {HTMLElement} host @param {Curve} curve */
  constructor(host, curve) {
    super(host);
    this.curve = curve;
  }

  get #axisLength() {
    return Math.max(this.curve.end, MIN_AXIS_LENGTH);
  }

  /** @param {number} position In the units of the curve's axis. */
  toPixelX(position) {
    return this.area.x + (position / this.#axisLength) * this.area.width;
  }

  /** @param {number} x */
  getPositionAt(x) {
    return ((x - this.area.x) / this.area.width) * this.#axisLength;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { em, colors, curve } = this;
    const { series: visibleSeries, hasData } = curve;
    const top = em * (curve.markers.length ? 1.4 : 0.4);
    this.area = { x: em * 4, y: top, width: this.width - em * 7.2, height: this.height - top - em * 1.6 };
    this.#drawXAxis(context);
    if (!hasData) {
      const { x, y, width, height } = this.area;
      const style = { color: colors.muted, align: /** @type {const} */ ("center") };
      this.drawText("Each generation will add a point here.", x + width / 2, y + height / 2, style);
      return;
    }
    this.#drawValueAxes(visibleSeries);
    const tracks = curve.tracks.filter(({ history }) => history.generation.length);
    context.save();
    context.clip(new Path2D(`M0 ${top - em * 0.3}h${this.width}v${this.area.height + em * 0.3}H0z`));
    if (
      tracks.length === 1 &&
      curve.visibleSeriesNames.has("best") &&
      curve.series.some(({ name }) => name === "worst")
    ) {
      this.#drawRangeBand(context, tracks[0].history);
    }
    for (const series of visibleSeries.toReversed()) {
      for (const track of tracks.toReversed()) this.#drawSeries(context, track, series);
    }
    context.restore();
    if (curve.isInfeasible)
      this.#drawLabel(
        "No feasible individual yet",
        this.area.x + this.area.width / 2,
        top + this.area.height / 2,
        "center",
      );
    if (curve.playhead !== null) this.#drawPlayhead(context, this.toPixelX(curve.playhead));
    this.#drawReferenceLines();
    this.#drawMarkers(context);
    if (curve.cursor !== null) {
      const x = this.toPixelX(curve.cursor);
      this.#drawLine(x, this.area.y, x, this.area.y + this.area.height, colors.ink);
    }
  }

  /** Draws the playhead at `x`, and dims the plot to its right. @param {CanvasRenderingContext2D} context @param {number} x */
  #drawPlayhead(context, x) {
    const { em, area, colors } = this;
    context.fillStyle = applyAlpha(colors.surface, 0.68);
    context.fillRect(x, area.y - em * 0.3, area.x + area.width + em * 0.4 - x, area.height + em * 0.3);
    context.fillStyle = colors.ink;
    context.fillRect(x - em * 0.08, area.y, em * 0.16, area.height);
    context.beginPath();
    context.arc(x, area.y + area.height, em * 0.45, 0, 2 * Math.PI);
    context.fill();
  }

  /** @param {number} value */
  #toPixelY(value, scale = this.#scale) {
    return this.area.y + (1 - scale.toFraction(value)) * this.area.height;
  }

  /** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 @param {string} color @param {number[]} dash */
  #drawLine(x1, y1, x2, y2, color, dash = []) {
    const { context } = this;
    Object.assign(context, { strokeStyle: color, lineWidth: Math.max(1, Math.round(this.em / 14)) });
    context.setLineDash(dash);
    context.beginPath();
    context.moveTo(Math.round(x1) + 0.5, Math.round(y1) + 0.5);
    context.lineTo(Math.round(x2) + 0.5, Math.round(y2) + 0.5);
    context.stroke();
    context.setLineDash([]);
  }

  /** @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} align */
  #drawLabel(text, x, y, align, color = this.colors.muted) {
    this.drawText(text, x, y, { size: 0.95, color, align, halo: true });
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawXAxis(context) {
    const { x, y, width, height } = this.area;
    const labelY = y + height + this.em;
    this.#drawLine(x, y + height, x + width, y + height, this.colors.line);
    const origin = `${this.curve.axis.title} 0`;
    this.#drawLabel(origin, 0, labelY, "left");
    const reservedWidth = context.measureText(origin).width + this.em * 2;
    const scale = createLinearScale(0, this.#axisLength, width / (this.em * 6), { padding: 0, minStep: 1 });
    for (const { pixel, label } of layOutAxis(scale, x, x + width).ticks) {
      if (pixel > reservedWidth) this.#drawLabel(label, pixel, labelY, "center");
    }
  }

  /** @param {Series[]} visibleSeries */
  #drawValueAxes(visibleSeries) {
    const { tracks, landmarks, isLogarithmic: logarithmic } = this.curve;
    const histories = tracks.map(({ history }) => history).filter(({ generation }) => generation.length);
    const { x, y, width, height } = this.area;
    const names = visibleSeries.map(({ name }) => name).filter((name) => name !== this.curve.rightAxisColumn);
    const referenceValues = landmarks.map(({ value }) => value);
    const extents = histories.flatMap((history) =>
      names.flatMap((name) => history.getExtent(name, history.getBucketIndex(this.curve.fitStartGeneration))),
    );
    const bounds = [...extents, ...referenceValues].filter(Number.isFinite);
    const [low, high] = bounds.length ? [Math.min(...bounds), Math.max(...bounds)] : [0, 1];
    const maxTicks = Math.max(3, height / (this.em * 1.7));
    if (logarithmic) {
      const columns = histories.flatMap(({ low, high }) => names.flatMap((name) => [low[name], high[name]]));
      const magnitudes = [referenceValues, ...columns].map((values) => getExtent(values).minMagnitude);
      this.#scale = createLogScale(low, high, maxTicks, Math.min(Math.max(high, -low) || 1, ...magnitudes));
    } else {
      // An outlier would compress the other series, so it is clipped at the top.
      const bestColumns = names.filter((name) => name.startsWith("best"));
      const peaks = histories.flatMap((history) =>
        bestColumns.map(
          (name) => history.getExtent(name, history.getBucketIndex(this.curve.fitStartGeneration))[1],
        ),
      );
      const peak = Math.max(...peaks, ...referenceValues);
      const hasOutlier = this.curve.goal === "min" && low >= 0 && peak > 0 && high > OUTLIER_RATIO * peak;
      this.#scale = createLinearScale(low, hasOutlier ? 3 * peak : high, maxTicks);
    }
    const formatTick = (/** @type {number} */ value) =>
      Math.abs(value) < 1e5 ? formatNumber(value, 6) : formatCompact(value);
    for (const { pixel, label } of bounds.length
      ? layOutAxis(this.#scale, y + height, y, formatTick).ticks
      : []) {
      this.#drawLine(x, pixel, x + width, pixel, this.colors.faint);
      const right = x - this.em * 0.5; // A long label shrinks, since clipping would drop its leading digit.
      const size = 0.95 * Math.min(1, right / this.measureTextWidth(label, { size: 0.95 }));
      this.drawText(label, right, pixel, { size, color: this.colors.muted, align: "right", halo: true });
    }
    const { metric } = this.curve;
    const metricBounds = metric
      ? histories.flatMap((history) => history.getExtent(metric.name)).filter(Number.isFinite)
      : [];
    const [metricLow, metricHigh] = [Math.min(...metricBounds), Math.max(...metricBounds)];
    // A metric such as a step size falls through many orders of magnitude.
    if (metricLow > 0 && metricHigh > LOG_METRIC_RATIO * metricLow)
      this.#rightScale = createLogScale(metricLow, metricHigh, maxTicks, metricLow);
    else if (metricBounds.length) this.#rightScale = createLinearScale(metricLow, metricHigh, maxTicks + 1);
    else this.#rightScale = createLinearScale(0, 1, 2);
    if (!this.curve.visibleSeriesNames.has("diversity")) return;
    const color = tracks.length > 1 ? this.colors.muted : this.colors.good;
    for (const { pixel, label } of layOutAxis(
      this.#rightScale,
      y + height,
      y,
      metric ? formatMetricTick : formatPercent,
    ).ticks) {
      this.#drawLabel(label, x + width + this.em * 0.5, pixel, "left", color);
    }
  }

  /**
   * Downsamples the column `name` of `history` to one min/max point per `PIXELS_PER_POINT`.
   * Undefined values split it into segments.
   * @param {RunHistory} history @param {string} name
   */
  #computeSegments(history, name) {
    const bucketCount = history.generation.length;
    const scale = name === this.curve.rightAxisColumn ? this.#rightScale : this.#scale;
    const bucketsPerPoint = Math.ceil((bucketCount * PIXELS_PER_POINT) / Math.max(1, this.area.width));
    /** @type {{x: number, top: number, bottom: number}[][]} */
    const segments = [[]];
    for (let from = 0; from < bucketCount; from += bucketsPerPoint) {
      const to = Math.min(from + bucketsPerPoint, bucketCount);
      const [low, high] = history.getExtent(name, from, to);
      const x = this.toPixelX(
        this.curve.axis.toPosition(history, to === bucketCount ? history.last : history.generation[from]),
      );
      if (low <= high)
        segments.at(-1)?.push({ x, top: this.#toPixelY(high, scale), bottom: this.#toPixelY(low, scale) });
      else segments.push([]);
    }
    return segments.filter((points) => points.length);
  }

  /** Fills the band between the best and worst values of `history`. @param {CanvasRenderingContext2D} context @param {RunHistory} history */
  #drawRangeBand(context, history) {
    const [upper, lower] = this.curve.goal === "max" ? ["best", "worst"] : ["worst", "best"];
    context.beginPath();
    for (const { x, top } of this.#computeSegments(history, upper).flat()) context.lineTo(x, top);
    for (const { x, bottom } of this.#computeSegments(history, lower).flat().reverse())
      context.lineTo(x, bottom);
    context.fillStyle = applyAlpha(this.colors.population, 0.11);
    context.fill();
  }

  /**
   * Draws `series` for `track`, with a min/max band where a point aggregates several generations.
   * @param {CanvasRenderingContext2D} context @param {Track} track @param {Series} series
   */
  #drawSeries(context, track, { name, color, width: baseWidth, dash }) {
    const strokeColor = this.colors[track.color ?? color];
    // When colour identifies the run, line width must identify the series.
    const width =
      name === this.curve.emphasizedSeriesName ? SERIES[0].width : baseWidth * (track.color ? 0.6 : 1);
    const line = new Path2D();
    const band = new Path2D();
    const dots = new Path2D();
    const segments = this.#computeSegments(track.history, name);
    for (const points of segments) {
      line.moveTo(points[0].x, (points[0].top + points[0].bottom) / 2);
      band.moveTo(points[0].x, points[0].top);
      for (const { x, top, bottom } of points) {
        line.lineTo(x, (top + bottom) / 2);
        band.lineTo(x, top);
      }
      for (const { x, bottom } of points.toReversed()) band.lineTo(x, bottom);
      if (points.length > 1 && points !== segments.at(-1)) continue;
      const { x, top, bottom } = points[points.length - 1];
      dots.moveTo(x, (top + bottom) / 2);
      dots.arc(x, (top + bottom) / 2, this.em * (width + 0.08), 0, 2 * Math.PI);
    }
    context.fillStyle = applyAlpha(strokeColor, 0.3);
    context.fill(band);
    Object.assign(context, {
      strokeStyle: strokeColor,
      fillStyle: strokeColor,
      lineWidth: width * this.em,
      lineJoin: "bevel",
    });
    context.setLineDash(dash.map((length) => length * this.em));
    context.stroke(line);
    context.setLineDash([]);
    context.fill(dots);
  }

  /** Draws the reference values as dashed lines, omitting labels that do not fit. */
  #drawReferenceLines() {
    const { em, area } = this;
    let left = area.x + em * 0.5;
    for (const { value, label } of this.curve.landmarks) {
      const y = this.#toPixelY(value);
      const text = `${label}: ${formatNumber(value)}`;
      const width = this.measureTextWidth(text, { size: 0.95 });
      const [right, labelFits] = [area.x + area.width, left + width < area.x + area.width];
      // Each label interrupts its own line, so that it is not attributed to an adjacent one.
      this.#drawLine(area.x, y, labelFits ? left - em * 0.3 : right, y, this.colors.muted, [2, 4]);
      if (!labelFits) continue;
      this.#drawLine(left + width + em * 0.3, y, right, y, this.colors.muted, [2, 4]);
      this.#drawLabel(text, left, y, "left");
      left += width + em * 3;
    }
  }

  /** Draws a marker at each edit, with its label if that does not overlap the next marker. @param {CanvasRenderingContext2D} context */
  #drawMarkers(context) {
    const { em, area, colors, curve } = this;
    const y = area.y - em * 0.65;
    let freeRightEdge = area.x + area.width;
    for (const marker of curve.markers.toReversed()) {
      const { generation, label, track = 0 } = marker;
      if (generation > curve.tracks[track].history.last + 1) continue;
      const x = this.toPixelX(clamp(curve.getMarkerPosition(marker), 0, this.#axisLength));
      this.#drawLine(x, area.y, x, area.y + area.height, colors.change);
      context.fillStyle = colors.change;
      context.fill(new Path2D(`M${x + 0.5} ${area.y} l${em * 0.4} ${-em * 0.9} h${-em * 0.8}z`));
      const width = this.measureTextWidth(label, { size: 0.95 }) + em * 1.2;
      const fitsRight = x + width < freeRightEdge;
      if (fitsRight) this.#drawLabel(label, x + em * 0.7, y, "left", colors.change);
      const fitsLeft = !fitsRight && x - width > area.x && freeRightEdge >= area.x + area.width;
      if (fitsLeft) this.#drawLabel(label, x - em * 0.7, y, "right", colors.change);
      freeRightEdge = Math.min(freeRightEdge - 1, fitsLeft ? x - width : x);
    }
  }
}
