/** Draws sharks and fish from above, in simulation units. */

import { clamp } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";
import { interpolatePose } from "../../lib/track-player.js";

/** @import { Pose, Track } from "../../lib/track-player.js" */

/**
 * @typedef {object} Species
 * @property {number} length
 * @property {number[]} girth Half-widths at equal steps from nose to tail, as fractions of the body length.
 * @property {number[][]} fins For each pair of fins: its step index, span and sweep.
 * @property {number} tail
 */

/** @type {Species} */
export const SHARK = {
  length: 14,
  girth: [0, 0.07, 0.105, 0.108, 0.09, 0.068, 0.04, 0.02],
  fins: [
    [2, 0.31, 0.2],
    [5, 0.125, 0.08],
  ],
  tail: 0.15,
};
/** @type {Species} */
export const FISH = {
  length: 6,
  girth: [0, 0.125, 0.17, 0.17, 0.145, 0.105, 0.06, 0.03],
  fins: [[2, 0.33, 0.2]],
  tail: 0.23,
};

const WAKE_POSES = 7;
const HEAD_FRACTION = 0.4; // The fraction of the body length ahead of its position.

export class Swimmer {
  /** @param {Species} species @param {Track} track */
  constructor(species, track) {
    this.species = species;
    this.track = track;
    let distanceTraveled = track[0][0];
    /** The cumulative distance at each pose, which sets the tail's phase. */
    this.distances = track.map(([x, y], step) => {
      const [lastX, lastY] = track[Math.max(step - 1, 0)];
      distanceTraveled += Math.hypot(x - lastX, y - lastY);
      return distanceTraveled;
    });
  }

  /** Draws two ripples that diverge from the track before `time`. @param {CanvasRenderingContext2D} context @param {number} time @param {string} color */
  drawWake(context, time, color, strength = 1) {
    const { length } = this.species;
    const poses = Array.from({ length: WAKE_POSES }, (_, age) =>
      interpolatePose(this.track, time - age - 0.4),
    );
    const [headerHeight, end] = [poses[0], poses[WAKE_POSES - 1]];
    const gradient = context.createLinearGradient(headerHeight.x, headerHeight.y, end.x + 1e-3, end.y);
    gradient.addColorStop(0, applyAlpha(color, 0.4 * strength));
    gradient.addColorStop(1, applyAlpha(color, 0));
    context.beginPath();
    for (const side of [-1, 1]) {
      const computeWakeOffset = (/** @type {number} */ age) => side * length * (0.04 + 0.03 * age);
      traceSmoothCurve(
        context,
        poses.map((pose, age) => offsetPoint(pose, 0, computeWakeOffset(age))),
      );
    }
    Object.assign(context, {
      strokeStyle: gradient,
      lineWidth: 0.12 + length / 45,
      lineCap: "round",
    }).stroke();
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {number} time
   * @param {{body: string, pale: string, dark: string}} palette @param {number} size A scale factor.
   */
  render(context, time, palette, size = 1) {
    const { girth, fins, tail } = this.species;
    const length = this.species.length * size;
    const spine = this.#computeSpine(time, length);
    const computeSideOutline = (/** @type {number} */ side) =>
      spine.map((pose, step) => offsetPoint(pose, 0, side * girth[step] * length));
    const body = new Path2D();
    traceSmoothCurve(body, [...computeSideOutline(1).toReversed(), ...computeSideOutline(-1).slice(1)]);

    const finPath = new Path2D();
    const end = spine[spine.length - 1];
    for (const side of [-1, 1]) {
      for (const [step, span, sweep] of fins) {
        const getFinPoint = (/** @type {number} */ forwardOffset, /** @type {number} */ lateralOffset) =>
          offsetPoint(spine[step], forwardOffset * length, side * lateralOffset * length);
        finPath.moveTo(...getFinPoint(0.06, 0));
        finPath.quadraticCurveTo(...getFinPoint(0, span * 0.8), ...getFinPoint(-sweep, span));
        finPath.quadraticCurveTo(...getFinPoint(-sweep * 0.55, span * 0.45), ...getFinPoint(-sweep * 0.7, 0));
      }
      const getFinPoint = (/** @type {number} */ backwardOffset, /** @type {number} */ lateralOffset) =>
        offsetPoint(end, -backwardOffset * length, side * lateralOffset * tail * length);
      finPath.moveTo(...getFinPoint(-0.08, 0));
      finPath.quadraticCurveTo(...getFinPoint(0.04, 0.55), ...getFinPoint(tail * 1.35, 1));
      finPath.quadraticCurveTo(...getFinPoint(tail * 0.75, 0.3), ...getFinPoint(tail * 0.6, 0));
    }

    context.save();
    context.translate(0.07 * length, 0.16 * length);
    context.fillStyle = "rgba(0, 0, 0, 0.13)";
    context.fill(body);
    context.restore();
    context.fillStyle = mixColors(palette.body, palette.pale, 0.3);
    context.fill(finPath);
    context.fillStyle = palette.body;
    context.fill(body);
    context.beginPath();
    traceSmoothCurve(
      context,
      spine.slice(2, -1).map((pose) => offsetPoint(pose, 0, 0)),
    );
    Object.assign(context, {
      strokeStyle: mixColors(palette.body, palette.pale, 0.4),
      lineWidth: 0.055 * length,
    }).stroke();
    for (const side of [-1, 1]) {
      for (const [radius, color] of /** @type {const} */ ([
        [0.36, palette.pale],
        [0.22, palette.dark],
      ])) {
        context.beginPath();
        context.arc(
          ...offsetPoint(spine[1], 0, side * girth[1] * length * 0.66),
          radius * girth[1] * length,
          0,
          2 * Math.PI,
        );
        context.fillStyle = color;
        context.fill();
      }
    }
  }

  /** Returns the spine points at `time`, nose first: the turn's curvature plus a travelling wave. @param {number} time @param {number} length */
  #computeSpine(time, length) {
    const { track, distances, species } = this;
    const pose = interpolatePose(track, time);
    const headingDelta = pose.heading - interpolatePose(track, time - 1).heading;
    const bend = clamp(Math.atan2(Math.sin(headingDelta), Math.cos(headingDelta)), -0.7, 0.7) * 1.4;
    const step = clamp(Math.floor(time), 0, distances.length - 1);
    const distanceTraveled =
      distances[step] + (time - step) * ((distances[step + 1] ?? distances[step]) - distances[step]);
    const phase = (distanceTraveled * 2 * Math.PI) / (6 + species.length);
    let [x, y] = offsetPoint(pose, HEAD_FRACTION * length, 0);
    return species.girth.map((_, joint, { length: joints }) => {
      const fraction = joint / (joints - 1);
      const wave = 0.55 * fraction ** 1.6 * Math.sin(phase - 3.6 * fraction);
      const jointPose = { x, y, heading: pose.heading - bend * (fraction - 0.2) + wave };
      [x, y] = offsetPoint(jointPose, (-0.86 * length) / (joints - 1), 0);
      return jointPose;
    });
  }
}

/** @param {Pose} pose @param {number} forwardOffset @param {number} lateralOffset @returns {[number, number]} */
function offsetPoint({ x, y, heading }, forwardOffset, lateralOffset) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return [x + forwardOffset * cos - lateralOffset * sin, y + forwardOffset * sin + lateralOffset * cos];
}

/** Adds a smoothed curve along `points` to `path`. @param {CanvasPath} path @param {[number, number][]} points */
function traceSmoothCurve(path, points) {
  path.moveTo(...points[0]);
  points.slice(1, -1).forEach(([x, y], index) => {
    const [nextX, nextY] = points[index + 2];
    path.quadraticCurveTo(x, y, (x + nextX) / 2, (y + nextY) / 2);
  });
  path.lineTo(...points[points.length - 1]);
}
