import { clamp, lerp, smoothstep } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";
import { drawBottomAxis, drawLeftAxis } from "../landscape/marks.js";
import { drawMarker } from "./chart.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import RegressionView, { Curve } from "../regression.js" */

const SKETCH_STEP = 0.9; // The spacing of sketched points, in ems.

/** Plots the data points and the population's curves, and lets the user sketch new points. */
export class Plot {
  /** The points while they are being edited. @type {Point[] | null} */
  draft = null;

  #area = { x: 0, y: 0, width: 1, height: 1 };
  #xRange = [0, 1];
  #yRange = [0, 1];
  /** The pointer's path during the current drag, in pixels. @type {Point[] | null} */
  #stroke = null;
  #hasPendingEdit = false;

  /** @param {RegressionView} view */
  constructor(view) {
    this.view = view;
  }

  /** Resets the axes, unless the new scene resulted from the user's sketch. */
  resetAxes() {
    this.draft = this.#stroke = null;
    if (this.#hasPendingEdit && this.view.activeTools.has("draw")) {
      this.#hasPendingEdit = false;
      return;
    }
    const { y, span } = this.view.scene.picture;
    const [low, high] = [Math.min(...y), Math.max(...y)];
    const margin = (high - low) * 0.18 || Math.abs(low) || 1;
    [this.#xRange, this.#yRange] = [span, [low - margin, high + margin]];
  }

  /** @param {Box} box */
  render(box) {
    const { view } = this;
    const { context, colors, em, frame, previousFrame, scene, shownFormula } = view;
    const [left, bottomMargin] = view.poster ? [0, 0] : [em * 2.6, em * 1.5];
    const area = { x: box.x + left, y: box.y, width: box.width - left, height: box.height - bottomMargin };
    this.#area = area;
    if (!view.poster) {
      drawBottomAxis(view, area, this.#xRange, scene.picture.inputs[0]);
      for (const y of drawLeftAxis(view, area, this.#yRange, "y")) {
        context.fillStyle = colors.faint;
        context.fillRect(area.x, view.snapToPixel(y), area.width, 1);
      }
    }
    context.save();
    context.beginPath();
    context.rect(area.x, area.y, area.width, area.height);
    context.clip();
    context.lineJoin = "round";
    if (!this.draft) {
      const progress = smoothstep(view.getTransitionProgress(0.3));
      const others = view.activeTools.has("population") ? (frame?.picture.curves ?? []) : [];
      others.forEach((curve, rank) => {
        this.#drawCurve(
          curve,
          previousFrame?.picture.curves[rank],
          progress,
          applyAlpha(colors.population, 0.3),
          em / 10,
        );
      });
      const previousCurve = view.previousFormula?.curve;
      if (shownFormula) this.#drawCurve(shownFormula.curve, previousCurve, progress, colors.best, em / 4.5);
      context.setLineDash([em / 4, em / 3]);
      if (scene.picture.truth) this.#drawCurve(scene.picture.truth, undefined, 1, colors.muted, em / 12);
      context.setLineDash([]);
    }
    const points = (this.draft ?? this.#toPoints(scene.picture)).map((point) => this.#toPixel(point));
    const radius = clamp(area.width / points.length / 2.4, em * 0.12, em * 0.3);
    const trainingCount = this.draft?.length ?? scene.picture.displayed_training_count;
    for (const [index, { x, y }] of points.entries())
      drawMarker(view, x, y, radius, index >= trainingCount, colors.ink);
    context.restore();
  }

  /** @param {Point} pixel */
  startStroke(pixel) {
    const { problem, picture } = this.view.scene;
    const x = problem.x ?? Object.values(problem.inputs ?? {})[0];
    this.draft ??= this.#toPoints(x ? { x, y: problem.y } : picture);
    this.#stroke = [this.#clampToArea(pixel)];
  }

  /** Extends the stroke to `pointer`, replacing the points in its x range. @param {Point} pointer */
  extendStroke(pointer) {
    if (!this.#stroke || !this.draft) return;
    const [from, to] = [this.#stroke[this.#stroke.length - 1], this.#clampToArea(pointer)];
    const steps = Math.floor(Math.abs(to.x - from.x) / (this.view.em * SKETCH_STEP));
    if (!steps) return;
    const added = Array.from({ length: steps + 1 }, (_, step) =>
      this.#toDataPoint({ x: lerp(from.x, to.x, step / steps), y: lerp(from.y, to.y, step / steps) }),
    );
    const ends = [added[0].x, added[steps].x];
    this.draft = [...this.draft.filter(({ x }) => x < Math.min(...ends) || x > Math.max(...ends)), ...added];
    this.#stroke.push(to);
  }

  /** Ends the stroke and returns the new points, if there are enough for a curve. */
  finishStroke() {
    const [stroke, draft] = [this.#stroke, this.draft];
    this.#stroke = null;
    if (!stroke || !draft) return null;
    if (stroke.length === 1) {
      const [clickPoint] = stroke;
      const hit = draft
        .map((point) => this.#toPixel(point))
        .findIndex(({ x, y }) => Math.hypot(x - clickPoint.x, y - clickPoint.y) < this.view.em / 2);
      if (hit < 0) draft.push(this.#toDataPoint(clickPoint));
      else draft.splice(hit, 1);
    }
    this.#hasPendingEdit = draft.some(({ x }) => x !== draft[0].x);
    return this.#hasPendingEdit ? draft : null;
  }

  /** @param {Record<string, any>} columns @returns {Point[]} */
  #toPoints({ x, y }) {
    return x.map((/** @type {number} */ value, /** @type {number} */ index) => ({ x: value, y: y[index] }));
  }

  /** @param {Curve} curve @param {Curve | undefined} previousCurve @param {number} progress @param {string} color @param {number} width */
  #drawCurve(curve, previousCurve, progress, color, width) {
    const { context, scene } = this.view;
    const [low, high] = this.#yRange;
    const clampY = (/** @type {number} */ y) => clamp(y, low - 3 * (high - low), high + 3 * (high - low));
    const [first, last] = scene.picture.span;
    context.beginPath();
    curve.forEach((height, index) => {
      if (height === null) return;
      const y = lerp(clampY(previousCurve?.[index] ?? height), clampY(height), progress);
      const pixel = this.#toPixel({ x: lerp(first, last, index / (curve.length - 1)), y });
      if (curve[index - 1] == null) context.moveTo(pixel.x, pixel.y);
      else context.lineTo(pixel.x, pixel.y);
    });
    Object.assign(context, { strokeStyle: color, lineWidth: width }).stroke();
  }

  /** @param {Point} point */
  #toPixel({ x, y }) {
    const [area, [left, right], [low, high]] = [this.#area, this.#xRange, this.#yRange];
    return {
      x: area.x + (area.width * (x - left)) / (right - left),
      y: area.y + (area.height * (high - y)) / (high - low),
    };
  }

  /** Converts `pixel` to data coordinates, rounded to the pointer's precision. @param {Point} pixel */
  #toDataPoint({ x, y }) {
    const area = this.#area;
    const interpolateRounded = (/** @type {number[]} */ [from, to], /** @type {number} */ fraction) =>
      Number(lerp(from, to, fraction).toFixed(clamp(Math.ceil(3 - Math.log10(to - from)), 0, 100)));
    return {
      x: interpolateRounded(this.#xRange, (x - area.x) / area.width),
      y: interpolateRounded(this.#yRange, 1 - (y - area.y) / area.height),
    };
  }

  /** @param {Point} pixel */
  #clampToArea({ x, y }) {
    const area = this.#area;
    return { x: clamp(x, area.x, area.x + area.width), y: clamp(y, area.y, area.y + area.height) };
  }
}
