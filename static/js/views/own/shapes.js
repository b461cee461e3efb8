/** The shapes that a custom problem's `draw` function returns: their extent, interpolation and rendering. */

import { clamp } from "../../lib/geometry.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Surface } from "../../lib/surface.js" */
/** @import { Colors } from "../../lib/theme.js" */

/**
 * A shape of `app/own/drawing.py`. The y axis points up.
 * @typedef {object} Shape
 * @property {"points" | "line" | "polygon" | "label" | "viewport"} kind
 * @property {number[][]} [points]
 * @property {number[]} [at]
 * @property {string} [text]
 * @property {string} [color]
 * @property {number} [opacity]
 * @property {number} [width]
 * @property {number} [size]
 * @property {CanvasTextAlign} [align]
 */

const DEFAULT_FILL_OPACITY = 0.3;
/** The box width, in ems, at which lines and markers have their nominal size. */
const NOMINAL_WIDTH = 30;

/** @param {Shape} shape */
const listPoints = ({ points, at }) => points ?? (at ? [at] : []);

/** Returns the box that holds the viewports in `shapes` or, if there is none, all their points. @param {Shape[]} shapes @returns {Box} */
export function computeExtent(shapes) {
  const viewports = shapes.filter(({ kind }) => kind === "viewport");
  let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const [x, y] of (viewports.length ? viewports : shapes).flatMap(listPoints)) {
    [left, right, bottom, top] = [
      Math.min(left, x),
      Math.max(right, x),
      Math.min(bottom, y),
      Math.max(top, y),
    ];
  }
  if (left > right) return { x: 0, y: 0, width: 0, height: 0 };
  return { x: left, y: bottom, width: right - left, height: top - bottom };
}

/** Returns `to`, with each shape that corresponds to one in `from` moved `progress` of the way from it. @param {Shape[]} from @param {Shape[]} to @param {number} progress @returns {Shape[]} */
export function interpolateShapes(from, to, progress) {
  if (progress >= 1 || from.length !== to.length) return to;
  const interpolate = (/** @type {number} */ start, /** @type {number} */ end) =>
    start + (end - start) * progress;
  return to.map((shape, index) => {
    const old = from[index];
    const [starts, ends] = [old, shape].map(listPoints);
    if (old.kind !== shape.kind || starts.length !== ends.length) return shape;
    const points = ends.map((end, point) =>
      end.map((value, axis) => interpolate(starts[point][axis], value)),
    );
    const width = shape.width === undefined ? undefined : interpolate(old.width ?? shape.width, shape.width);
    return shape.at ? { ...shape, at: points[0] } : { ...shape, points, width };
  });
}

/**
 * Draws `shapes` on `surface`, with `extent` centred in `box` at one scale for both axes.
 * @param {Surface} surface @param {Shape[]} shapes @param {Box} extent @param {Box} box
 * @param {{color: string, showLabels: boolean}} options `color` is for shapes that name none.
 */
export function drawShapes(surface, shapes, extent, box, { color: defaultColor, showLabels }) {
  const { context, colors, em } = surface;
  const margin = em * (showLabels ? 1 : 0.3);
  const fittingScale = Math.min(
    (box.width - 2 * margin) / extent.width,
    (box.height - 2 * margin) / extent.height,
  );
  if (fittingScale <= 0) return;
  const scale = Number.isFinite(fittingScale) ? fittingScale : 1;
  const toPixels = (/** @type {number[]} */ [x, y]) => [
    box.x + box.width / 2 + (x - extent.x - extent.width / 2) * scale,
    box.y + box.height / 2 - (y - extent.y - extent.height / 2) * scale,
  ];
  const unit = (em / 8) * clamp(box.width / (NOMINAL_WIDTH * em), 0.25, 1.25);
  context.save();
  context.beginPath();
  context.rect(box.x, box.y, box.width, box.height);
  context.clip();
  for (const shape of shapes) {
    const { kind, opacity, width = 1, size = 1 } = shape;
    const color = resolveColor(colors, shape.color) ?? (kind === "label" ? colors.ink : defaultColor);
    const pixels = listPoints(shape).map(toPixels);
    Object.assign(context, { fillStyle: color, strokeStyle: color, globalAlpha: opacity ?? 1 });
    context.beginPath();
    if (kind === "label" && showLabels) {
      const style = { size, color, weight: 600, align: shape.align ?? "center", halo: true };
      surface.drawText(shape.text ?? "", pixels[0][0], pixels[0][1], style);
    } else if (kind === "points") {
      for (const [x, y] of pixels) {
        context.moveTo(x, y);
        context.arc(x, y, 2.5 * size * unit, 0, 2 * Math.PI);
      }
      context.fill();
    } else if (kind === "line" || kind === "polygon") {
      for (const [x, y] of pixels) context.lineTo(x, y);
      if (kind === "polygon") {
        context.closePath();
        context.globalAlpha = opacity ?? DEFAULT_FILL_OPACITY;
        context.fill();
        context.globalAlpha = 1;
      }
      if (width)
        Object.assign(context, { lineWidth: width * unit, lineJoin: "round", lineCap: "round" }).stroke();
    }
  }
  context.restore();
}

/** Returns the theme's colour for `name`. Black and white swap in the dark theme. @param {Colors} colors @param {string} [name] */
function resolveColor(colors, name = "") {
  return {
    black: colors.ink,
    grey: colors.muted,
    gray: colors.muted,
    white: colors.surface,
    blue: colors.population,
    orange: colors.best,
    green: colors.good,
    red: colors.bad,
    purple: colors.change,
    yellow: colors.series[4],
  }[name];
}
