import { formatNumber } from "../lib/format.js";
import { lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha, mixColors } from "../lib/theme.js";
import { View } from "../lib/view.js";

/** @import { Box } from "../lib/geometry.js" */
/** @import { Tool } from "../lib/view.js" */
/** @typedef {{perfect: {pairs: number, adjacent: number}}} ScenePicture */
/** @typedef {{best: number[], rows: number[][], pairs: number[], adjacent: number[]}} FramePicture */

const FITNESS_MEASURES = /** @type {const} */ ([
  ["pairs", "All pairs in order"],
  ["adjacent", "Neighbours in order"],
]);

/**
 * Shows the best list and a population sample as bars, above a lane per fitness with a marker per individual.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class SortingView extends View {
  /** @type {Tool[]} */
  tools = [{ id: "other", type: "action", label: "Use the other fitness", edits: true }];
  /** @type {number[]} */
  #numbers = [];
  /** Each value's bar height, from 0 to 1. @type {number[]} */
  #heights = [];

  onSceneChange() {
    this.#numbers = this.scene.problem.numbers;
    const [minValue, maxValue] = [Math.min(...this.#numbers), Math.max(...this.#numbers)];
    this.#heights = this.#numbers.map((value) =>
      lerp(0.08, 1, maxValue > minValue ? (value - minValue) / (maxValue - minValue) : 1),
    );
  }

  onToolUse() {
    const { problem } = this.scene;
    this.submitEdit({ ...problem, fitness: problem.fitness === "pairs" ? "adjacent" : "pairs" });
  }

  render() {
    const { box, em, colors } = this;
    if (this.poster) {
      this.#drawBest(box);
      return;
    }
    const rowHeight = em * 2.9;
    const upper = { ...box, y: box.y + em * 1.2, height: box.height - 2 * rowHeight - em * 1.8 };
    const sidebarWidth = box.width > em * 40 ? box.width * 0.34 : 0;
    const smallStyle = { size: 0.85, color: colors.muted };
    const title = this.frame?.alone ? "Its list" : "The best list";
    const caption = this.frame ? `${title} · ▾ marks a step down` : "The list as given";
    this.drawText(caption, box.x, box.y + em * 0.3, smallStyle);
    this.#drawBest({ ...upper, width: box.width - sidebarWidth });
    if (sidebarWidth && this.frame && !this.frame.alone) {
      const x = box.x + box.width - sidebarWidth + em * 1.5;
      this.drawText("The population, from best to worst", x, box.y + em * 0.3, smallStyle);
      this.#drawPopulation({ ...upper, x, width: sidebarWidth - em * 1.5 }, this.frame.picture.rows);
    }
    FITNESS_MEASURES.forEach(([fitness, title], index) => {
      this.#drawFitnessRow(
        { ...box, y: box.y + box.height - (2 - index) * rowHeight + em * 0.3, height: rowHeight },
        fitness,
        title,
      );
    });
  }

  getSummary() {
    const { frame, scene } = this;
    if (!frame) return `A list of ${this.#numbers.length} numbers to sort.`;
    const scores = FITNESS_MEASURES.map(
      ([name, title]) => `${title}: ${frame.picture[name][0]} of ${scene.picture.perfect[name]}.`,
    );
    return `The best list in generation ${frame.generation}. ${scores.join(" ")}`;
  }

  /** @param {Box} box */
  #drawBest(box) {
    const { context, colors, em, frame } = this;
    const order = frame?.picture.best ?? this.#numbers.map((_, item) => item);
    const previousIndices = new Map(
      (this.previousFrame?.picture.best ?? order).map((item, position) => [item, position]),
    );
    const progress = smoothstep(this.getTransitionProgress(0.5));
    const step = box.width / order.length;
    const showLabels =
      !this.poster &&
      order.every((item) => this.measureTextWidth(formatNumber(this.#numbers[item]), { size: 0.8 }) < step);
    const bottom = box.y + box.height - (showLabels ? em * 1.2 : 0);
    const maxHeight = bottom - box.y - em * 0.8;
    const sorted = frame?.picture.adjacent[0] === order.length - 1;
    order.forEach((item, position) => {
      const x = box.x + lerp(previousIndices.get(item) ?? position, position, progress) * step;
      const height = this.#heights[item] * maxHeight;
      const gap = step > 3 ? step * 0.07 : 0;
      const color = frame ? (sorted ? colors.good : colors.best) : colors.muted;
      context.fillStyle = mixColors(color, colors.surface, 0.45 * (1 - this.#heights[item]));
      context.beginPath();
      context.roundRect(x + gap, bottom - height, step - 2 * gap, height, [gap * 2, gap * 2, 0, 0]);
      context.fill();
      const centeredStyle = { size: 0.8, align: /** @type {const} */ ("center") };
      if (showLabels)
        this.drawText(formatNumber(this.#numbers[item]), x + step / 2, bottom + em * 0.75, centeredStyle);
      if (frame && position && this.#numbers[item] < this.#numbers[order[position - 1]]) {
        const size = Math.min(1.3, (step * 2) / em);
        this.drawText("▾", x + step / 2, bottom - height - em * 0.55, {
          ...centeredStyle,
          size,
          color: colors.bad,
        });
      }
    });
  }

  /** @param {Box} box @param {number[][]} rows */
  #drawPopulation(box, rows) {
    const { context, colors, em } = this;
    const columns = rows.length > 4 ? 3 : 2;
    const [width, height] = [box.width / columns, box.height / Math.ceil(rows.length / columns)];
    context.fillStyle = colors.population;
    rows.forEach((order, index) => {
      const [x, bottom] = [
        box.x + (index % columns) * width,
        box.y + (Math.floor(index / columns) + 1) * height,
      ];
      const step = (width - em * 0.6) / order.length;
      order.forEach((item, position) => {
        context.fillRect(
          x + position * step,
          bottom,
          step * (step > 2 ? 0.8 : 1),
          -this.#heights[item] * (height - em * 0.5),
        );
      });
    });
  }

  /** @param {Box} box @param {"pairs" | "adjacent"} fitness @param {string} title */
  #drawFitnessRow(box, fitness, title) {
    const { context, colors, em, frame, previousFrame, scene } = this;
    const perfect = scene.picture.perfect[fitness];
    const isSelected = scene.problem.fitness === fitness;
    const style = {
      size: 0.95,
      weight: isSelected ? 700 : 500,
      color: isSelected ? colors.ink : colors.muted,
    };
    this.drawText(`${title} · ${isSelected ? "selects" : "only watched"}`, box.x, box.y + em * 0.5, style);
    const score = `${formatNumber(frame?.picture[fitness][0])} of ${formatNumber(perfect)}`;
    this.drawText(score, box.x + box.width, box.y + em * 0.5, { ...style, align: "right" });
    const [y, radius] = [box.y + em * 1.7, em * 0.55];
    /** @param {number} fraction @param {string} color */
    const drawBar = (fraction, color) => {
      context.fillStyle = color;
      context.beginPath();
      context.roundRect(
        box.x,
        y - radius,
        2 * radius + fraction * (box.width - 2 * radius),
        2 * radius,
        radius,
      );
      context.fill();
    };
    drawBar(1, colors.faint);
    if (!frame) return;
    const progress = smoothstep(this.getTransitionProgress(0.5));
    const [best, ...others] = frame.picture[fitness].map(
      (value, rank) => lerp(previousFrame?.picture[fitness][rank] ?? value, value, progress) / perfect,
    );
    drawBar(best, applyAlpha(colors.best, 0.25));
    /** @param {number} fraction @param {number} yOffset @param {number} size @param {string} color */
    const drawMarker = (fraction, yOffset, size, color) => {
      context.fillStyle = color;
      context.beginPath();
      context.arc(box.x + radius + fraction * (box.width - 2 * radius), y + yOffset, size, 0, 2 * Math.PI);
      context.fill();
    };
    drawMarker(best, 0, radius * 1.1, colors.best);
    others.forEach((fraction, index) => {
      drawMarker(fraction, ((index % 5) - 2) * radius * 0.32, em * 0.19, applyAlpha(colors.population, 0.8));
    });
  }
}
