/** Draws the course: the sky, the ground, its markers, and its profile. */

import { clamp, lerp } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import CarsView from "../cars.js" */
/** `x` and `y` are the point of the course at the pixel `anchor`; `scale` is pixels per metre. @typedef {Point & {anchor: Point, scale: number}} Camera */

const MARKER_METRES = 10;
const STRATUM_DEPTHS = [0.7, 1.7, 3];

/** Returns the height of the ground at `x`. @param {CarsView} view @param {number} x */
export function getGroundHeight({ scene }, x) {
  const { heights, first_x: firstX } = scene.picture;
  const position = clamp(x - firstX, 0, heights.length - 1);
  return lerp(heights[Math.floor(position)], heights[Math.ceil(position)], position % 1);
}

/** Returns the pixel of the course's point `x`, `y`. @param {Camera} camera @param {number} x @param {number} y @returns {[number, number]} */
export const projectPoint = ({ anchor, scale, ...center }, x, y) => [
  anchor.x + (x - center.x) * scale,
  anchor.y - (y - center.y) * scale,
];

/** Fills `box` with the sky and two ranges of distant hills. @param {CarsView} view @param {Box} box @param {Camera} camera */
export function drawSky({ context, colors }, box, camera) {
  const gradient = context.createLinearGradient(0, box.y, 0, box.y + box.height);
  gradient.addColorStop(0, mixColors(colors.surface, colors.population, 0.2));
  gradient.addColorStop(0.75, mixColors(colors.surface, colors.best, 0.1));
  context.fillStyle = gradient;
  context.fillRect(box.x, box.y, box.width, box.height);
  for (const [parallax, horizon, opacity] of [
    [0.08, 0.44, 0.1],
    [0.22, 0.58, 0.12],
  ]) {
    context.beginPath();
    for (let x = 0; x <= box.width + 8; x += 8) {
      const phase = (x / camera.scale + camera.x * parallax) * 0.3 + horizon * 40;
      const ridge = Math.sin(phase) + 0.5 * Math.sin(2.3 * phase + 1) + 0.2 * Math.sin(5.1 * phase);
      context.lineTo(box.x + x, box.y + box.height * (horizon + 0.07 * ridge));
    }
    context.lineTo(box.x + box.width + 8, box.y + box.height);
    context.lineTo(box.x, box.y + box.height);
    context.fillStyle = applyAlpha(colors.series[5], opacity);
    context.fill();
  }
}

/** Draws the ground in `box`, with a marker every `MARKER_METRES`. @param {CarsView} view @param {Box} box @param {Camera} camera */
export function drawGround(view, box, camera) {
  const { context, colors, em } = view;
  const left = Math.floor(camera.x - (camera.anchor.x - box.x) / camera.scale) - 1;
  const right = left + Math.ceil(box.width / camera.scale) + 3;
  const traceSurface = (/** @type {number} */ depth) => {
    context.beginPath();
    for (let x = left; x <= right; x++)
      context.lineTo(...projectPoint(camera, x, getGroundHeight(view, x) - depth));
  };
  [0, ...STRATUM_DEPTHS].forEach((depth, index) => {
    traceSurface(depth);
    context.lineTo(box.x + box.width + 3 * camera.scale, box.y + box.height);
    context.lineTo(box.x - 3 * camera.scale, box.y + box.height);
    context.fillStyle = mixColors(colors.surface, colors.series[7], 0.24 + 0.07 * index);
    context.fill();
  });
  traceSurface(0.09);
  Object.assign(context, {
    strokeStyle: colors.good,
    lineWidth: 0.18 * camera.scale,
    lineJoin: "round",
  }).stroke();
  for (let x = Math.max(0, Math.ceil(left / MARKER_METRES) * MARKER_METRES); x <= right; x += MARKER_METRES) {
    const [screenX, screenY] = projectPoint(camera, x, getGroundHeight(view, x) - 0.2);
    context.fillStyle = colors.ink;
    context.fillRect(screenX - 1, screenY, 2, em * 0.6);
    if (!view.poster)
      view.drawText(x ? `${x} m` : "Start", screenX, screenY + em * 1.4, { align: "center", weight: 700 });
  }
}

/** Draws a flag with `label` at `x`. @param {CarsView} view @param {Camera} camera @param {number} x @param {string} label */
export function drawFlag(view, camera, x, label) {
  const { context, colors, em } = view;
  const [screenX, groundY] = projectPoint(camera, x, getGroundHeight(view, x));
  const [top, style] = [groundY - 3.4 * camera.scale, { size: 0.9, weight: 700, color: colors.surface }];
  context.fillStyle = colors.best;
  context.fillRect(screenX - 1, top, 2, groundY - top);
  context.fillRect(screenX, top, view.measureTextWidth(label, style) + em, em * 1.5);
  view.drawText(label, screenX + em / 2, top + em * 0.8, style);
}

/**
 * Draws the first `length` metres of the course in `box`, and returns a function from a distance to its pixel.
 * @param {CarsView} view @param {Box} box @param {number} length @returns {(x: number) => [number, number]}
 */
export function drawProfile(view, box, length) {
  const { context, colors } = view;
  const heights = Array.from({ length: length + 1 }, (_, x) => getGroundHeight(view, x));
  const low = Math.min(...heights);
  const span = Math.max(Math.max(...heights) - low, 4);
  /** @param {number} x @returns {[number, number]} */
  const locatePoint = (x) => [
    box.x + (box.width * Math.max(x, 0)) / length,
    box.y + box.height * (1 - (getGroundHeight(view, x) - low) / span),
  ];
  context.beginPath();
  for (let x = 0; x <= length; x++) context.lineTo(...locatePoint(x));
  Object.assign(context, { strokeStyle: colors.muted, lineWidth: 1.5 }).stroke();
  return locatePoint;
}
