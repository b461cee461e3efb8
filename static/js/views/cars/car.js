/** Decodes a car's genes and poses, and draws it. Lengths are in metres, with y upwards. */

import { clamp } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";
import { fillCircle } from "../../lib/tiles.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Surface } from "../../lib/surface.js" */
/** The body's x, y and angle, then each wheel's suspension travel and angle. @typedef {number[]} CarPose */

const SPOKE_COUNT = 8;
const POSE_BYTES = 10;
const MIN_THUMBNAIL_METRES = 3;

/** Returns the point at `distance` along `spoke`. @param {number} spoke @param {number} distance @returns {[number, number]} */
function getSpokePoint(spoke, distance) {
  const angle = (2 * Math.PI * spoke) / SPOKE_COUNT;
  return [distance * Math.cos(angle), distance * Math.sin(angle)];
}

/** Returns the wheels of `genes`. `position` is the index of a wheel's first gene. @param {number[]} genes */
const decodeWheels = (genes) =>
  [SPOKE_COUNT, SPOKE_COUNT + 2].map((position) => ({
    position,
    spoke: Math.min(Math.floor(genes[position]), SPOKE_COUNT - 1),
    radius: genes[position + 1],
  }));

/** Decodes the base64 `text` of app/problems/cars/problem.py, with its angles unwrapped. @param {string} text @returns {CarPose[]} */
export function decodePoses(text) {
  const data = new DataView(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer);
  const angles = [0, 0, 0];
  const unwrapAngle = (/** @type {number} */ index, /** @type {number} */ turns) => {
    angles[index] = turns + Math.round(angles[index] - turns);
    return 2 * Math.PI * angles[index];
  };
  return Array.from({ length: data.byteLength / POSE_BYTES }, (_, row) => {
    const offset = row * POSE_BYTES;
    return [
      data.getInt16(offset, true) / 100,
      data.getInt16(offset + 2, true) / 100,
      unwrapAngle(0, data.getInt16(offset + 4, true) / 2 ** 16),
      data.getInt8(offset + 6) / 100,
      unwrapAngle(1, data.getInt8(offset + 7) / 2 ** 8),
      data.getInt8(offset + 8) / 100,
      unwrapAngle(2, data.getInt8(offset + 9) / 2 ** 8),
    ];
  });
}

/** Returns the pose at `time` on a Catmull-Rom spline, which keeps jumps round. @param {CarPose[]} poses @param {number} time In poses. */
export function interpolateCarPose(poses, time) {
  const last = poses.length - 1;
  if (time >= last) return poses[last];
  const [step, t] = [Math.floor(time), time % 1];
  const [a, b, c, d] = [-1, 0, 1, 2].map((offset) => poses[clamp(step + offset, 0, last)]);
  return b.map((value, i) => {
    const cubic = 3 * (value - c[i]) + d[i] - a[i];
    return value + 0.5 * t * (c[i] - a[i] + t * (2 * a[i] - 5 * value + 4 * c[i] - d[i] + t * cubic));
  });
}

/**
 * Draws the car of `genes` at `pose`, in a context whose unit is the metre.
 * @param {Surface} surface @param {number[]} genes @param {CarPose} pose
 * @param {(position: number) => string} getColor The colour of the part that the gene at `position` shapes.
 */
export function drawCar({ context, colors }, genes, [x, y, angle, ...wheelPoses], getColor) {
  const corners = genes.slice(0, SPOKE_COUNT).map((length, spoke) => getSpokePoint(spoke, length));
  context.save();
  context.translate(x, y);
  context.rotate(angle);
  Object.assign(context, { lineJoin: "round", lineCap: "round", lineWidth: 0.06 });
  // Each spoke's colour fills the kite around it, so a child shows which parent gave it each corner.
  corners.forEach(([cornerX, cornerY], spoke) => {
    const [before, after] = [-1, 1].map((offset) => corners[(spoke + offset + SPOKE_COUNT) % SPOKE_COUNT]);
    context.beginPath();
    context.moveTo((cornerX + before[0]) / 2, (cornerY + before[1]) / 2);
    context.lineTo(cornerX, cornerY);
    context.lineTo((cornerX + after[0]) / 2, (cornerY + after[1]) / 2);
    context.strokeStyle = getColor(spoke);
    context.stroke();
    context.lineTo(0, 0);
    context.fillStyle = mixColors(getColor(spoke), colors.surface, spoke % 2 ? 0.2 : 0.42);
    context.fill();
  });
  decodeWheels(genes).forEach(({ position, spoke, radius }, index) => {
    const [travel, wheelAngle] = wheelPoses.slice(2 * index);
    const [axleX, axleY] = getSpokePoint(spoke, genes[spoke] + travel);
    const tyreWidth = 0.05 + radius * 0.2;
    context.beginPath();
    context.arc(axleX, axleY, radius - tyreWidth / 2, 0, 2 * Math.PI);
    context.fillStyle = applyAlpha(colors.surface, 0.55);
    context.fill();
    Object.assign(context, {
      lineWidth: tyreWidth,
      strokeStyle: mixColors(getColor(position + 1), colors.ink, 0.6),
    });
    context.stroke();
    context.beginPath();
    for (let arm = 0; arm < 3; arm++) {
      const armAngle = wheelAngle - angle + (arm * 2 * Math.PI) / 3;
      context.moveTo(axleX, axleY);
      context.lineTo(
        axleX + (radius - tyreWidth) * Math.cos(armAngle),
        axleY + (radius - tyreWidth) * Math.sin(armAngle),
      );
    }
    Object.assign(context, { lineWidth: 0.07, strokeStyle: getColor(position + 1) }).stroke();
    context.beginPath();
    context.moveTo(...getSpokePoint(spoke, Math.max(genes[spoke] - 0.25, 0)));
    context.lineTo(axleX, axleY);
    Object.assign(context, {
      lineWidth: 0.08,
      strokeStyle: mixColors(getColor(position), colors.ink, 0.6),
    }).stroke();
    fillCircle(context, axleX, axleY, 0.08, getColor(position));
  });
  context.restore();
}

/**
 * Draws the car of `genes` at rest in `box`. Cars have the same scale, unless one would not fit.
 * @param {Surface} surface @param {Box} box @param {number[]} genes @param {number} travel The suspension's full travel.
 * @param {(position: number) => string} getColor
 */
export function drawThumbnail(surface, box, genes, travel, getColor) {
  const circles = [
    ...genes.slice(0, SPOKE_COUNT).map((length, spoke) => [...getSpokePoint(spoke, length), 0]),
    ...decodeWheels(genes).map(({ spoke, radius }) => [
      ...getSpokePoint(spoke, genes[spoke] + travel),
      radius,
    ]),
  ];
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => [
    Math.min(...circles.map((circle) => circle[axis] - circle[2])),
    Math.max(...circles.map((circle) => circle[axis] + circle[2])),
  ]);
  const scale = Math.min(
    box.width / Math.max(right - left + 0.1, MIN_THUMBNAIL_METRES),
    box.height / Math.max(top - bottom + 0.1, MIN_THUMBNAIL_METRES * 0.8),
  );
  const { context } = surface;
  context.save();
  context.transform(scale, 0, 0, -scale, box.x + box.width / 2, box.y + box.height / 2);
  drawCar(surface, genes, [-(left + right) / 2, -(bottom + top) / 2, 0, travel, 0, travel, 0], getColor);
  context.restore();
}
