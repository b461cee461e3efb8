import { clamp, lerp } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { LandscapeView } from "./landscape/view.js";

/** @import { Point } from "../lib/geometry.js" */
/** @import { Tool } from "../lib/view.js" */

/** @type {Tool[]} */
const TOOLS = [
  { id: "in", type: "mode", label: "Narrow the bounds", hint: "Drag over the part to search.", edits: true },
  { id: "out", type: "action", label: "Widen", edits: true },
];

/** Shows a function's fitness landscape. Dragging sets the bounds. */
export default class FunctionView extends LandscapeView {
  /** The start point of the current drag. @type {Point | null} */
  #dragStart = null;

  onSceneChange() {
    super.onSceneChange();
    this.tools = this.scene.picture.dimensions > 2 ? [] : TOOLS;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    super.render(context);
    if (!this.#dragStart || !this.pointer) return;
    const [[left, right], [bottom, top] = [0, 1]] = this.#computeDraggedRanges(this.#dragStart, this.pointer);
    const { x, y, width, height } = this.plot;
    context.beginPath();
    context.rect(x + left * width, y + (1 - top) * height, (right - left) * width, (top - bottom) * height);
    context.fillStyle = applyAlpha(this.colors.change, 0.2);
    context.strokeStyle = this.colors.change;
    context.lineWidth = this.em / 7;
    context.fill();
    context.stroke();
  }

  /** @param {Point} point */
  onPointerDown(point) {
    this.#dragStart = this.editable && this.tools.length && this.activeTools.has("in") ? point : null;
  }

  /** @param {Point} point */
  onPointerUp(point) {
    const ranges = this.#dragStart && this.#computeDraggedRanges(this.#dragStart, point);
    this.#dragStart = null;
    if (ranges?.every(([from, to]) => to - from > 0.02)) this.#updateBounds(ranges);
  }

  /** @param {string} id */
  onToolUse(id) {
    if (id === "out") this.#updateBounds(this.scene.picture.bounds.map(() => [-0.5, 1.5]));
  }

  /** Returns each variable's interval between `corners`, as fractions of its range. @param {Point[]} corners */
  #computeDraggedRanges(...corners) {
    const { x, y, width, height } = this.plot;
    const ranges = [
      corners.map((corner) => (corner.x - x) / width),
      corners.map((corner) => 1 - (corner.y - y) / height),
    ];
    return ranges
      .slice(0, this.scene.picture.dimensions)
      .map((ends) => ends.map((end) => clamp(end, 0, 1)).sort((a, b) => a - b));
  }

  /** @param {number[][]} ranges */
  #updateBounds(ranges) {
    const currentBounds = this.scene.problem.bounds;
    const bounds = this.scene.picture.bounds.map(([low, high], variable) => {
      const pair = currentBounds[variable] ?? currentBounds[0];
      if (pair[0] === pair[1]) return pair; // A fixed variable's axis is wider than its bounds.
      const [from, to] = ranges[variable].map((fraction) => lerp(low, high, fraction));
      const step = 10 ** (Math.floor(Math.log10(to - from)) - 2);
      return [from, to].map((end) => Number((Math.round(end / step) * step).toPrecision(15)));
    });
    const hasUniformBounds = bounds.every((pair) => String(pair) === String(bounds[0]));
    this.submitEdit({ ...this.scene.problem, bounds: hasUniformBounds ? [bounds[0]] : bounds });
  }
}
