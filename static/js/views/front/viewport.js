/** The visible ranges of objective space, which follow the population without changing in every generation. */

import { lerp } from "../../lib/geometry.js";
import { computeRanges } from "../../lib/objective-plot.js";

/** @import { Ranges } from "../../lib/objective-plot.js" */

const MIN_FILL_FRACTION = 0.7;
const EASING_SECONDS = 0.18;

export class Viewport {
  /** @type {Ranges | null} */
  #target = null;
  /** @type {Ranges | null} */
  #current = null;
  #time = 0;

  /** Changes the range of each axis that `vectors` exceed, or fill too little of. @param {number[][]} vectors @param {number} objectiveCount */
  fitVectors(vectors, objectiveCount) {
    this.#target = computeRanges(vectors, objectiveCount).map(([low, high], axis) => {
      const [previousLow, previousHigh] = this.#target?.[axis] ?? [];
      const isContained = vectors.every(
        (vector) => previousLow < vector[axis] && vector[axis] < previousHigh,
      );
      const isFilled = high - low > (previousHigh - previousLow) * MIN_FILL_FRACTION;
      return isContained && isFilled ? [previousLow, previousHigh] : [low, high];
    });
  }

  /** Returns the ranges at `view.now`, and requests redraws until they reach the target. @param {import("../../lib/view.js").View} view @returns {Ranges} */
  advanceRanges(view) {
    const [target, previous] = [this.#target ?? [], this.#current];
    const fraction = 1 - Math.exp(-Math.min(view.now - this.#time, 0.1) / EASING_SECONDS);
    const isSettled = target.every(
      ([low, high], axis) =>
        !previous ||
        Math.abs(previous[axis][0] - low) + Math.abs(previous[axis][1] - high) < (high - low) / 500,
    );
    this.#time = view.now;
    if (!previous || isSettled || view.reducedMotion || view.poster) this.#current = target;
    else {
      this.#current = target.map((range, axis) =>
        range.map((end, side) => lerp(previous[axis][side], end, fraction)),
      );
      view.requestRedraw();
    }
    return this.#current;
  }
}
