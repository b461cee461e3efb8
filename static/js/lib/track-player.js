/** Plays back simulations recorded by the server. See docs/development/views.md. */

import { clamp, lerp } from "./geometry.js";

/** @import { View } from "./view.js" */

/** One row per step: a body's x, y, heading in radians and any further columns. @typedef {number[][]} Track */
/** @typedef {{x: number, y: number, heading: number}} Pose */

const FADE_SECONDS = 0.25;
const MAX_TICK_SECONDS = 0.25; // A hidden tab gets no animation frames, and must not skip the playback.

/** Interpolates column `index` of `track` at `time`. @param {Track} track @param {number} time In steps. @param {number} index */
export function interpolateValue(track, time, index) {
  const [from, to, fraction] = getAdjacentSteps(track, time);
  return lerp(from[index], to[index], fraction);
}

/**
 * Returns the pose at `time`. A step longer than `teleportDistance` is not interpolated.
 * @param {Track} track @param {number} time In steps.
 * @returns {Pose}
 */
export function interpolatePose(track, time, teleportDistance = Infinity) {
  const [from, to, stepFraction] = getAdjacentSteps(track, time);
  const fraction = Math.hypot(to[0] - from[0], to[1] - from[1]) > teleportDistance ? 0 : stepFraction;
  const headingDelta = Math.atan2(Math.sin(to[2] - from[2]), Math.cos(to[2] - from[2]));
  return {
    x: lerp(from[0], to[0], fraction),
    y: lerp(from[1], to[1], fraction),
    heading: from[2] + headingDelta * fraction,
  };
}

/** @param {Track} track @param {number} time @returns {[number[], number[], number]} */
function getAdjacentSteps(track, time) {
  const last = track.length - 1;
  const step = clamp(Math.floor(time), 0, last);
  return [track[step], track[Math.min(step + 1, last)], clamp(time - step, 0, 1)];
}

/**
 * Generations arrive faster than a recording plays, so each plays to its end before the latest starts or it loops.
 * While the run is paused or rewound, a new recording starts immediately, because the user requested it.
 * @template Recording
 */
export class TrackPlayer {
  /** The current recording. @type {Recording | null} */
  recording = null;
  /** The playback position, in steps. */
  time = 0;
  /** Fades to 0 between two playbacks. */
  opacity = 1;

  #view;
  #options;
  /** @type {Recording | null} */
  #latestRecording = null;
  #elapsedSeconds = 0;
  #lastDrawTime = 0;

  /**
   * @param {View} view
   * @param {object} options
   * @param {(recording: Recording) => number} options.steps Returns a recording's step count.
   * @param {number} options.rate Steps per second.
   * @param {number} [options.rest] Seconds to hold the last step.
   * @param {number} [options.still] The fraction of a recording at which a poster or reduced motion freezes it.
   */
  constructor(view, { steps, rate, rest = 1, still = 1 }) {
    this.#view = view;
    this.#options = { steps, rate, rest, still };
  }

  /** Whether a single step is rendered, without animation. */
  get isStatic() {
    return this.#view.poster || this.#view.reducedMotion;
  }

  /** Queues `recording`. Call it from `onFrameChange`, and with null from `onSceneChange`. @param {Recording | null} recording */
  queueRecording(recording) {
    this.#latestRecording = recording;
    const { frame, previousFrame, playing } = this.#view;
    const rewound = frame && previousFrame && frame.generation < previousFrame.generation;
    if (!recording || !this.recording || !playing || rewound || this.isStatic) this.playLatest();
  }

  /** Starts the latest recording immediately. */
  playLatest() {
    this.recording = this.#latestRecording;
    this.#elapsedSeconds = FADE_SECONDS; // Skip the fade-in, which would blank the canvas while the timeline is dragged.
  }

  /** Advances `time` and requests a redraw. Call it first in `render`. */
  advanceTime() {
    const { steps: getStepCount, rate, rest: holdSeconds, still: staticFraction } = this.#options;
    const deltaSeconds = clamp(this.#view.now - this.#lastDrawTime, 0, MAX_TICK_SECONDS);
    this.#lastDrawTime = this.#view.now;
    this.opacity = 1;
    if (!this.recording) return;
    const last = getStepCount(this.recording) - 1;
    if (this.isStatic) {
      this.time = Math.round(last * staticFraction);
      return;
    }
    const end = 2 * FADE_SECONDS + last / rate + holdSeconds;
    this.#elapsedSeconds += deltaSeconds;
    if (this.#elapsedSeconds >= end) [this.recording, this.#elapsedSeconds] = [this.#latestRecording, 0];
    this.time = clamp((this.#elapsedSeconds - FADE_SECONDS) * rate, 0, last);
    this.opacity = clamp(Math.min(this.#elapsedSeconds, end - this.#elapsedSeconds) / FADE_SECONDS, 0, 1);
    this.#view.requestRedraw();
  }
}
