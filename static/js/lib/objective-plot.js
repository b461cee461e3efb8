/** The axes of objective space: a plane for two objectives, a cube for three, and parallel axes for more. */

import { formatCompact, formatNumber } from "./format.js";
import { clamp, computeDistance, computeTicks, lerp } from "./geometry.js";
import { applyAlpha, mixColors } from "./theme.js";
import { fillCircle } from "./tiles.js";

/** @import { ObjectiveSpace } from "../api/types.js" */
/** @import { Box, Point } from "./geometry.js" */
/** @import { Surface } from "./surface.js" */
/** @import { Colors } from "./theme.js" */
/** @typedef {number[][]} Ranges The lowest and highest visible value of each objective. */
/** @typedef {{shape?: "dot" | "ring" | "cross", color: string, radius: number, opacity?: number}} Mark `radius` is in ems. */
/** @typedef {{yaw?: number, isParallel?: boolean, hasLabels?: boolean, hasTicks?: boolean}} PlotOptions `yaw` is the cube's rotation in radians. */

export const DEFAULT_YAW = 0.6;
const PITCH = 0.42;
const RANGE_PADDING = 0.06;
const SHADED_RANK_COUNT = 6;

/** Returns padded ranges that contain `vectors`, for `objectiveCount` objectives. @param {number[][]} vectors @param {number} objectiveCount @returns {Ranges} */
export function computeRanges(vectors, objectiveCount) {
  return Array.from({ length: objectiveCount }, (_, axis) => {
    const values = vectors.map((vector) => vector[axis]);
    const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
    const padding = (high - low || Math.abs(high) || 1) * RANGE_PADDING;
    return [low - padding, high + padding];
  });
}

/** Returns the mark of Pareto `rank`, where 0 is the first front. Later fronts are paler and smaller. @param {Colors} colors @param {number} rank @returns {Mark} */
export function getRankMark(colors, rank, isFeasible = true) {
  if (!isFeasible) return { shape: "cross", color: colors.bad, radius: 0.2 };
  if (rank === 0) return { color: colors.best, radius: 0.3 };
  const fraction = Math.min(1, (rank - 1) / (SHADED_RANK_COUNT - 2));
  const color = mixColors(colors.population, colors.surface, fraction * 0.6);
  return { color, radius: lerp(0.27, 0.19, fraction) };
}

/** Formats the objective values in `vector`, with their `names`. @param {string[]} names @param {(number | null)[]} vector */
export const formatObjectives = (names, vector) =>
  vector.map((value, axis) => `${names[axis]} = ${formatNumber(value)}`).join("; ");

/** Draws one row of `entries` from (`x`, `y`), without those beyond `maxWidth`. @param {Surface} surface @param {[Mark, string][]} entries @param {number} x @param {number} y @param {number} maxWidth */
export function drawLegend(surface, entries, x, y, maxWidth) {
  const { em } = surface;
  const style = { size: 0.85, weight: 600 };
  let offset = 0;
  for (const [mark, label] of entries) {
    const width = em + surface.measureTextWidth(label, style);
    if (offset + width > maxWidth) return;
    drawMark(surface, [{ x: x + offset + em * 0.35, y }], mark);
    surface.drawText(label, x + offset + em, y, style);
    offset += width + em * 0.9;
  }
}

/** Draws `mark` at a single one of `points`, or as a line through several. @param {Surface} surface @param {Point[]} points @param {Mark} mark */
function drawMark({ context, colors, em }, points, { shape = "dot", color, radius, opacity = 1 }) {
  const [{ x, y }] = points;
  const size = radius * em;
  context.save();
  context.globalAlpha *= opacity;
  Object.assign(context, { fillStyle: color, strokeStyle: color, lineWidth: em / 8, lineJoin: "round" });
  context.beginPath();
  if (points.length > 1) {
    for (const point of points) context.lineTo(point.x, point.y);
    if (shape !== "ring") context.globalAlpha *= 0.55;
    if (shape === "cross") context.setLineDash([em / 4, em / 4]);
    context.lineWidth = size * (shape === "ring" ? 0.4 : 0.33);
  } else if (shape === "cross") {
    for (const slope of [1, -1]) {
      context.moveTo(x - size, y - size * slope);
      context.lineTo(x + size, y + size * slope);
    }
  } else {
    context.arc(x, y, size, 0, 2 * Math.PI);
    if (shape === "dot") {
      context.fill();
      Object.assign(context, { strokeStyle: applyAlpha(colors.surface, 0.7), lineWidth: size / 6 });
    }
  }
  context.stroke();
  context.restore();
}

/** The projection of objective vectors into one box, for one render. */
export class ObjectivePlot {
  /** @param {Surface} surface @param {Box} box Includes the labels. @param {ObjectiveSpace} space @param {Ranges} ranges @param {PlotOptions} options */
  constructor(
    surface,
    box,
    space,
    ranges,
    { yaw = DEFAULT_YAW, isParallel = false, hasLabels = true, hasTicks = true } = {},
  ) {
    this.surface = surface;
    this.space = space;
    this.ranges = ranges;
    this.yaw = yaw;
    this.hasLabels = hasLabels;
    this.hasTicks = hasTicks;
    /** @type {"plane" | "cube" | "parallel"} */
    this.layout = isParallel || ranges.length > 3 ? "parallel" : ranges.length === 3 ? "cube" : "plane";
    const margins = { plane: [0.2, 0.4, 2.6, 4.2], cube: [1.3, 0, 1.3, 0], parallel: [1.2, 0, 2.6, 0] };
    const [top, right, bottom, left] = margins[this.layout].map((ems) => (hasLabels ? ems * surface.em : 0));
    /** The data area. @type {Box} */
    this.box = {
      x: box.x + left,
      y: box.y + top,
      width: box.width - left - right,
      height: box.height - top - bottom,
    };
  }

  /** Returns the canvas point of `vector`, or one for each parallel axis. @param {number[]} vector @returns {Point[]} */
  projectVector(vector) {
    const { x, y, width, height } = this.box;
    const fractions = this.ranges.map(([low, high], axis) => (vector[axis] - low) / (high - low));
    if (this.layout === "cube") return [this.#projectCubePoint(fractions)];
    if (this.layout === "plane") return [{ x: x + fractions[0] * width, y: y + (1 - fractions[1]) * height }];
    return fractions.map((fraction, axis) => ({ x: this.#getAxisX(axis), y: y + (1 - fraction) * height }));
  }

  /** Returns the distance in pixels from `point` to the mark of `vector`. @param {number[]} vector @param {Point} point */
  measureDistance(vector, point) {
    const points = this.projectVector(vector);
    const index = points.findIndex(({ x }) => x >= point.x);
    if (index < 1) return Math.min(...points.map((other) => computeDistance(other, point)));
    const [start, end] = [points[index - 1], points[index]];
    return Math.abs(lerp(start.y, end.y, (point.x - start.x) / (end.x - start.x)) - point.y);
  }

  /** @param {number[]} vector @param {Mark} mark */
  drawVector(vector, mark) {
    drawMark(this.surface, this.projectVector(vector), mark);
  }

  /** Calls `drawContent`, clipped to the data area. @param {() => void} drawContent */
  drawClipped(drawContent) {
    const { context, em } = this.surface;
    const { x, y, width, height } = this.box;
    context.save();
    context.beginPath();
    context.rect(x, y - em * 0.2, width, height + em * 0.4);
    context.clip();
    drawContent();
    context.restore();
  }

  /** Draws the axes, and the true front if `hasTrueFront` and it is known. */
  drawBackground(hasTrueFront = true) {
    if (this.layout === "plane") this.#drawPlane();
    else if (this.layout === "cube") this.#drawCube();
    else this.#drawParallelAxes();
    if (!hasTrueFront || this.layout === "parallel") return;
    const { context, colors, em } = this.surface;
    const radius = em * (this.layout === "plane" ? 0.085 : 0.075);
    const path = new Path2D();
    // Dots, not a line, since a true front may be disconnected.
    for (const vector of this.space.true_front ?? []) {
      const [{ x, y }] = this.projectVector(vector);
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    }
    const fillStyle = applyAlpha(colors.ink, this.layout === "plane" ? 0.8 : 0.4);
    this.drawClipped(() => Object.assign(context, { fillStyle }).fill(path));
  }

  /** @param {number} tick @param {number} x @param {number} y @param {import("./surface.js").TextStyle} style */
  #drawTickLabel(tick, x, y, style) {
    if (this.hasLabels && this.hasTicks) this.surface.drawText(formatCompact(tick), x, y, style);
  }

  /** @param {number} axis */
  #formatAxisTitle(axis) {
    return `${this.space.names[axis]} (${this.space.goals[axis]})`;
  }

  /** @param {number} axis */
  #getAxisX(axis) {
    return this.box.x + ((axis + 0.5) * this.box.width) / this.ranges.length;
  }

  /** @param {number[]} fractions A point of the unit cube. The third objective is vertical. */
  #projectCubePoint(fractions) {
    const { x, y, width, height } = this.box;
    const [first, second, up] = fractions.map((fraction) => fraction - 0.5);
    const right = second * Math.cos(this.yaw) - first * Math.sin(this.yaw);
    const near = first * Math.cos(this.yaw) + second * Math.sin(this.yaw);
    const verticalScale = height / (Math.cos(PITCH) + Math.SQRT2 * Math.sin(PITCH));
    const horizontalScale = Math.min(width / 1.7, verticalScale * 1.35);
    return {
      x: x + width / 2 + right * horizontalScale,
      y: y + height / 2 + (near * Math.sin(PITCH) - up * Math.cos(PITCH)) * verticalScale,
    };
  }

  /** @param {Point} start @param {Point} end @param {string} strokeStyle */
  #drawLine(start, end, strokeStyle, lineWidth = 1) {
    const path = new Path2D(`M${start.x} ${start.y}L${end.x} ${end.y}`);
    Object.assign(this.surface.context, { strokeStyle, lineWidth }).stroke(path);
  }

  #drawPlane() {
    const { surface, ranges, hasLabels } = this;
    const { context, colors, em } = surface;
    const { x, y, width, height } = this.box;
    const [right, bottom] = [x + width, y + height];
    const style = { size: 0.8, color: colors.muted };
    for (const tick of computeTicks(ranges[0][0], ranges[0][1], width / (em * 4.5))) {
      const left = this.projectVector([tick, 0])[0].x;
      this.#drawLine({ x: left, y }, { x: left, y: bottom }, colors.faint);
      this.#drawTickLabel(tick, left, bottom + em * 0.8, { ...style, align: "center" });
    }
    for (const tick of computeTicks(ranges[1][0], ranges[1][1], height / (em * 2.2))) {
      const top = this.projectVector([0, tick])[0].y;
      this.#drawLine({ x, y: top }, { x: right, y: top }, colors.faint);
      this.#drawTickLabel(tick, x - em * 0.4, top, { ...style, align: "right" });
    }
    this.#drawLine({ x, y }, { x, y: bottom }, colors.line, 1.5);
    this.#drawLine({ x, y: bottom }, { x: right, y: bottom }, colors.line, 1.5);
    if (!hasLabels) return;
    const titleStyle = { size: 0.9, weight: 650, align: /** @type {const} */ ("center") };
    surface.drawText(this.#formatAxisTitle(0), x + width / 2, bottom + em * 2.1, titleStyle);
    context.save();
    context.translate(x - em * 3.8, y + height / 2);
    context.rotate(-Math.PI / 2);
    surface.drawText(this.#formatAxisTitle(1), 0, 0, titleStyle);
    context.restore();
  }

  #drawCube() {
    const { surface } = this;
    const { colors, em } = surface;
    const corners = Array.from({ length: 8 }, (_, bits) =>
      this.#projectCubePoint([0, 1, 2].map((axis) => (bits >> axis) & 1)),
    );
    for (const [bits, corner] of corners.entries()) {
      for (const axis of [0, 1, 2].filter((axis) => !((bits >> axis) & 1))) {
        const color = bits ? applyAlpha(colors.line, 0.7) : colors.muted;
        this.#drawLine(corner, corners[bits | (1 << axis)], color, bits ? 1 : 2);
      }
    }
    for (const [axis, [low, high]] of this.hasLabels ? this.ranges.entries() : []) {
      const style = { size: 0.8, color: colors.muted, align: /** @type {const} */ ("center"), halo: true };
      for (const tick of computeTicks(low, high, 3).filter((tick) => tick - low > (high - low) * 0.15)) {
        const { x, y } = this.#projectCubePoint(
          [0, 1, 2].map((each) => (each === axis ? (tick - low) / (high - low) : 0)),
        );
        fillCircle(surface.context, x, y, em * 0.12, colors.muted);
        const offset = axis === 2 ? { x: -em * 0.4, y: 0 } : { x: 0, y: -em * 0.7 };
        this.#drawTickLabel(tick, x + offset.x, y + offset.y, {
          ...style,
          align: axis === 2 ? "right" : "center",
        });
      }
      const { x, y } = corners[1 << axis];
      const [title, titleStyle] = [
        this.#formatAxisTitle(axis),
        { ...style, size: 0.9, weight: 650, color: colors.ink },
      ];
      const margin = surface.measureTextWidth(title, titleStyle) / 2;
      const left = clamp(x, this.box.x + margin, this.box.x + this.box.width - margin);
      surface.drawText(title, left, y + em * (axis === 2 ? -0.8 : 1), titleStyle);
    }
  }

  #drawParallelAxes() {
    const { surface, ranges } = this;
    const { colors, em } = surface;
    const { y, width, height } = this.box;
    const style = { size: 0.8, color: colors.muted, align: /** @type {const} */ ("center") };
    for (const [axis, [low, high]] of ranges.entries()) {
      const x = this.#getAxisX(axis);
      this.#drawLine({ x, y }, { x, y: y + height }, colors.muted, 1.5);
      if (!this.hasLabels) continue;
      const title = this.#formatAxisTitle(axis);
      const titleStyle = { ...style, size: 0.9, weight: 650, color: colors.ink };
      const fitsTitle = surface.measureTextWidth(title, titleStyle) < width / ranges.length;
      const ticks = computeTicks(low, high, 8);
      for (const [tick, labelY] of [
        [ticks[0], y + height + em * 0.8],
        [ticks[ticks.length - 1], y - em * 0.7],
      ]) {
        const top = y + (height * (high - tick)) / (high - low);
        this.#drawLine({ x: x - em * 0.3, y: top }, { x: x + em * 0.3, y: top }, colors.muted, 1.5);
        this.#drawTickLabel(tick, x, labelY, style);
      }
      surface.drawText(fitsTitle ? title : `f${axis + 1}`, x, y + height + em * 2.1, titleStyle);
    }
  }
}
