import { formatNumber } from "../lib/format.js";
import { clamp } from "../lib/geometry.js";
import { fillCircle } from "../lib/tiles.js";
import { LandscapeView } from "./landscape/view.js";

/** @import { ScenePicture } from "./landscape/view.js" */

/**
 * What the scene has for the first landscape, and a frame for its own.
 * @typedef {object} Peaks
 * @property {number} changes How often the landscape has changed.
 * @property {number[]} heights
 * @property {number[][]} summits The first two variables of each peak, normalised to [0, 1].
 */

const MAX_LABELLED_PEAKS = 20;

/** The landscape of the frame's generation, with the height of each peak and the run's errors. */
export default class MovingPeaksView extends LandscapeView {
  #drawnChangeCount = 0;

  get landscape() {
    return /** @type {ScenePicture & Peaks} */ ({ ...this.scene.picture, ...this.frame?.picture });
  }

  get hasTable() {
    return false;
  }

  onSceneChange() {
    super.onSceneChange();
    this.#drawnChangeCount = this.landscape.changes;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    if (this.landscape.changes !== this.#drawnChangeCount) this.onSceneChange();
    super.render(context);
    if (this.poster) return;
    if (this.landscape.dimensions === 2) this.#drawPeakLabels();
    this.#drawErrors();
  }

  #drawPeakLabels() {
    const { plot, em, colors } = this;
    const { heights, summits } = this.landscape;
    const optimum = Math.max(...heights);
    const hasOneOptimum = heights.indexOf(optimum) === heights.lastIndexOf(optimum);
    summits.forEach(([xFraction, yFraction], peak) => {
      const isHighest = hasOneOptimum && heights[peak] === optimum;
      if (!isHighest && heights.length > MAX_LABELLED_PEAKS) return;
      const text = `${isHighest ? "★ " : ""}${heights[peak].toFixed(0)}`;
      const [x, y] = [plot.x + xFraction * plot.width, plot.y + (1 - yFraction) * plot.height];
      fillCircle(this.context, x, y, em * 0.12, colors.ink);
      const offset = y - plot.y < em * 2.2 ? em * 1.5 : -em * 1.4;
      this.drawText(text, clamp(x, plot.x + em * 1.5, plot.x + plot.width - em * 1.5), y + offset, {
        size: isHighest ? 1.2 : 0.85,
        weight: isHighest ? 750 : 600,
        color: isHighest ? colors.change : colors.ink,
        align: "center",
        halo: true,
      });
    });
  }

  /** Draws as many of the notes as fit between the caption and the right end of the plot. */
  #drawErrors() {
    const { frame, box, plot, em, colors } = this;
    if (!frame || frame.alone) return;
    const { offline_error: offlineError, current_error: currentError, hypermutation } = frame.metrics;
    const notes = [
      `Offline error ${formatNumber(offlineError, 3)}`,
      hypermutation ? "hypermutation" : `now ${currentError?.toFixed(1)}`,
    ];
    const style = { weight: 650, color: hypermutation ? colors.change : colors.muted };
    const right = Math.min(plot.x + plot.width + em * 3, box.x + box.width);
    const left = box.x + this.measureTextWidth(this.landscape.caption, { size: 1.1, weight: 650 }) + em;
    while (notes.length && this.measureTextWidth(notes.join(" · "), style) > right - left) notes.pop();
    this.drawText(notes.join(" · "), right, box.y + em * 0.3, { ...style, align: "right" });
  }

  getSummary() {
    const offlineError = this.frame?.metrics.offline_error;
    return `${super.getSummary()}${this.frame ? ` The offline error is ${formatNumber(offlineError ?? null, 3)}.` : ""}`;
  }
}
