import { clamp, lerp } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";
import {
  drawBestIndividual,
  drawBottomAxis,
  drawIndividuals,
  drawLeftAxis,
  interpolatePositions,
} from "./marks.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { LandscapeView } from "./view.js" */

const BIN_COUNT = 90;
const MAX_MARKED_BITS = 6;

/** Draws the population on the function's curve, above a histogram of its positions, for one variable. */
export class CurveFigure {
  /** Top, right, bottom and left, in ems. */
  margins = [0, 0, 1.5, 2.8];

  /** @param {LandscapeView} view */
  constructor(view) {
    this.view = view;
    this.curve = view.landscape.curve ?? [];
    this.range = computeVisibleRange(this.curve);
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} plot */
  render(context, plot) {
    const { view, range } = this;
    const { colors, em, frame } = view;
    const bottom = plot.y + plot.height;
    /** Maps `fraction` and `value` to the canvas. A null `value` maps to the bottom edge. @param {number} fraction @param {number | null} value */
    const toCanvasPoint = (fraction, value) => ({
      x: plot.x + fraction * plot.width,
      y: bottom - clamp(((value ?? -Infinity) - range[0]) / (range[1] - range[0]), 0, 1) * plot.height,
    });
    if (!view.poster) {
      const { bounds, variables } = view.scene.picture;
      drawBottomAxis(view, plot, bounds[0], variables[0]);
      const gridlines = drawLeftAxis(view, plot, range, "");
      context.fillStyle = colors.faint;
      for (const y of gridlines) context.fillRect(plot.x, view.snapToPixel(y), plot.width, 1);
    }
    const gradient = context.createLinearGradient(0, plot.y, 0, bottom);
    gradient.addColorStop(0, applyAlpha(colors.good, 0.42));
    gradient.addColorStop(1, applyAlpha(colors.good, 0.04));
    Object.assign(context, {
      fillStyle: gradient,
      strokeStyle: colors.good,
      lineWidth: em / 7,
      lineJoin: "round",
    });
    for (const segment of this.#findSegments()) {
      const points = segment.map((index) =>
        toCanvasPoint(index / (this.curve.length - 1), this.curve[index]),
      );
      context.beginPath();
      for (const { x, y } of points) context.lineTo(x, y);
      context.stroke();
      context.lineTo(points[points.length - 1].x, bottom);
      context.lineTo(points[0].x, bottom);
      context.fill();
    }
    if (this.curve.every((value) => value === null)) {
      const { x, y } = toCanvasPoint(0.5, 0.5);
      view.drawText("The formula is undefined within these bounds", x, y, {
        color: colors.bad,
        align: "center",
      });
    }
    this.#drawEncodablePoints(context, (fraction) =>
      toCanvasPoint(fraction, this.#interpolateValue(fraction)),
    );
    if (!frame) return;
    const { places: positions, arrived: isComplete } = interpolatePositions(view);
    if (!view.poster) this.#drawHistogram(context, plot, positions);
    const { values } = frame.picture;
    drawIndividuals(
      view,
      positions.map(([fraction], index) =>
        toCanvasPoint(fraction, isComplete ? values[index] : this.#interpolateValue(fraction)),
      ),
    );
    drawBestIndividual(view, toCanvasPoint(view.bestPosition[0], frame.best.value));
  }

  /** @param {number} fraction */
  #interpolateValue(fraction) {
    const position = fraction * (this.curve.length - 1);
    const [before, after] = [this.curve[Math.floor(position)], this.curve[Math.ceil(position)]];
    return before === null || after === null ? null : lerp(before, after, position % 1);
  }

  /** Returns the indices of each continuous segment, split at undefined values and at poles. */
  #findSegments() {
    const { curve, range } = this;
    /** @type {number[][]} */
    const segments = [];
    curve.forEach((value, index) => {
      const before = curve[index - 1] ?? null;
      if (value === null) return;
      if (before === null || Math.abs(value - before) > range[1] - range[0]) segments.push([]);
      segments[segments.length - 1].push(index);
    });
    return segments;
  }

  /**
   * Draws a ring at each value that a short bit string can encode.
   * @param {CanvasRenderingContext2D} context @param {(fraction: number) => {x: number, y: number}} getCurvePoint
   */
  #drawEncodablePoints(context, getCurvePoint) {
    const { scene, colors, em } = this.view;
    if (scene.genome.kind !== "bits" || scene.genome.length > MAX_MARKED_BITS) return;
    const maxCode = 2 ** scene.genome.length - 1;
    Object.assign(context, { fillStyle: colors.surface, lineWidth: em / 10 });
    for (let code = 0; code <= maxCode; code++) {
      const { x, y } = getCurvePoint(code / maxCode);
      context.beginPath();
      context.arc(x, y, em * 0.25, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} plot @param {number[][]} positions */
  #drawHistogram(context, plot, positions) {
    const counts = Array(BIN_COUNT).fill(0);
    for (const [fraction] of positions) counts[Math.min(Math.floor(fraction * BIN_COUNT), BIN_COUNT - 1)]++;
    const width = plot.width / BIN_COUNT;
    const unit = Math.min(this.view.em * 0.4, (plot.height * 0.3) / Math.max(...counts));
    context.fillStyle = applyAlpha(this.view.colors.population, 0.6);
    counts.forEach((count, bin) => {
      context.fillRect(plot.x + bin * width, plot.y + plot.height, width * 0.85, -count * unit);
    });
  }
}

/** Returns the padded y range of `curve`. Poles are clipped, or they would dominate the scale. @param {(number | null)[]} curve */
function computeVisibleRange(curve) {
  const values = curve.filter((value) => value !== null).sort((a, b) => a - b);
  if (!values.length) return [0, 1];
  const [minValue, low, high, maxValue] = [0, 0.02, 0.98, 1].map(
    (fraction) => values[Math.round(fraction * (values.length - 1))],
  );
  const hasPoles =
    minValue < 0 && maxValue > 0 && maxValue - minValue > 8 * (high - low) && low - minValue > high - low;
  const [from, to] = hasPoles && high > low ? [low, high] : [minValue, maxValue];
  const span = to - from || Math.abs(to) || 1;
  return [from - span * 0.1, to + span * 0.07];
}
