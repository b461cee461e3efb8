/** The two x axes of a run. Evaluations allow a fair comparison between different population sizes. */

import { clamp } from "../lib/geometry.js";

/** @import { RunHistory } from "./history.js" */

/**
 * @typedef {object} Axis
 * @property {string} unit
 * @property {string} title
 * @property {(history: RunHistory, generation: number) => number} toPosition
 * @property {(history: RunHistory, position: number) => number} toGeneration Returns the last generation at or before `position`.
 */

/** @type {Axis} */
export const GENERATION_AXIS = {
  unit: "generation",
  title: "Generation",
  toPosition: (_history, generation) => generation,
  toGeneration: (history, position) => clamp(Math.floor(position), 0, history.last),
};

/** Interpolates evaluations linearly within a history bucket. @type {Axis} */
export const EVALUATION_AXIS = {
  unit: "evaluation",
  title: "Evaluations",
  toPosition(history, generation) {
    if (!history.generation.length) return 0;
    const bucket = history.getBucketIndex(generation);
    const [first, last] = history.getBucketRange(bucket);
    const [low, high] = history.getExtent("evaluations", bucket, bucket + 1);
    return last > first ? low + ((high - low) * (generation - first)) / (last - first) : low;
  },
  toGeneration(history, position) {
    const bucket = history.low.evaluations?.findLastIndex((low) => (low ?? 0) <= position) ?? -1;
    if (bucket < 0) return 0;
    const [first, last] = history.getBucketRange(bucket);
    const [low, high] = history.getExtent("evaluations", bucket, bucket + 1);
    if (position >= high) return last;
    // The epsilon prevents a rounding error from giving the previous generation.
    return first + Math.floor(((last - first) * (position - low)) / (high - low) + 1e-6);
  },
};
