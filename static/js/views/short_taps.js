import { formatCount } from "../lib/format.js";
import { clamp, computeTicks, lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { fillBox, splitLeftRight, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @import { Box, Point } from "../lib/geometry.js" */
/** @typedef {{durations: number[], horizon: number, window: number, allowed: number}} ScenePicture */
/** @typedef {{starts: number[][], heard: number[]}} FramePicture */

const SECONDS_PER_SWEEP = 9;

/**
 * Shows a Gantt chart of the best schedule over the population's, with the tap as a sliding window.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class ShortTapsView extends View {
  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    { id: "resize", type: "mode", label: "Resize", hint: "Drag a message's end.", edits: true },
    { id: "add", type: "action", label: "Add message", edits: true },
    { id: "remove", type: "action", label: "Remove last", edits: true },
  ];
  /** @type {{message: number, duration: number} | null} */
  #drag = null;

  get #layout() {
    const { box, em, poster } = this;
    if (poster) return { chart: box, counts: box };
    const [, plot] = splitLeftRight(splitTopBottom(box, em * 1.4)[1], box.width < em * 36 ? 0 : em * 4.2);
    const [chart, counts] = splitTopBottom(plot, plot.height - em * 4.9, em * 1.5);
    return { chart, counts };
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { em, colors } = this;
    const { horizon, window, allowed } = this.scene.picture;
    const { chart, counts } = this.#layout;
    const minuteWidth = chart.width / horizon;
    const tapPosition = this.#getTapPosition(chart);
    const tap = Math.round(tapPosition);
    const heard = this.frame?.picture.heard[tap];
    const color = heard === undefined ? colors.muted : heard > allowed ? colors.bad : colors.good;

    for (const time of computeTicks(0, horizon, chart.width / em / 2.2, 1)) {
      const x = chart.x + time * minuteWidth;
      fillBox(context, { ...chart, x: this.snapToPixel(x), width: 1 }, colors.faint);
      if (this.poster) continue;
      this.drawText(String(time), x, chart.y + chart.height + em * 0.8, {
        size: 0.8,
        color: colors.muted,
        align: "center",
      });
    }
    const band = { ...chart, x: chart.x + tapPosition * minuteWidth, width: window * minuteWidth };
    fillBox(context, band, applyAlpha(color, 0.11));
    for (const x of [band.x, band.x + band.width]) fillBox(context, { ...band, x: x - 1, width: 2 }, color);
    this.#drawMessages(context, chart, tap, color);
    if (this.poster) return;

    const resultText = heard === undefined ? "" : ` hears ${heard}: ${heard > allowed ? "a leak" : "safe"}`;
    const labelText = `Tap ${tap}–${tap + window}${resultText}`;
    this.drawText(labelText, band.x + band.width / 2, chart.y - em * 0.85, {
      weight: 700,
      color,
      align: "center",
    });
    this.#drawCounts(context, counts, tap);
  }

  /** @param {string} id */
  onToolUse(id) {
    const { durations } = this.editedProblem;
    if (id === "add") this.submitEdit({ ...this.editedProblem, durations: [...durations, durations.at(-1)] });
    if (id === "remove") this.submitEdit({ ...this.editedProblem, durations: durations.slice(0, -1) });
  }

  /** @param {Point} point */
  onPointerDown(point) {
    const { chart } = this.#layout;
    const { durations } = this.scene.picture;
    const message = Math.floor(((point.y - chart.y) / chart.height) * durations.length);
    if (!this.activeTools.has("resize") || !(message in durations)) return;
    this.#drag = { message, duration: durations[message] };
    this.onPointerMove(point);
  }

  /** @param {Point} point */
  onPointerMove({ x }) {
    if (!this.#drag) return;
    const { chart } = this.#layout;
    const { horizon } = this.scene.picture;
    const start = this.frame?.picture.starts[0][this.#drag.message] ?? 0;
    this.#drag.duration = clamp(Math.round(((x - chart.x) / chart.width) * horizon) - start, 1, horizon);
  }

  onPointerUp() {
    if (!this.#drag) return;
    const durations = [...this.editedProblem.durations];
    if (this.#drag.message in durations) durations[this.#drag.message] = this.#drag.duration;
    this.#drag = null;
    this.submitEdit({ ...this.editedProblem, durations });
  }

  /** Returns the tap's start: at the pointer, oscillating, or where it intercepts the most messages. @param {Box} chart */
  #getTapPosition(chart) {
    const { horizon, window } = this.scene.picture;
    const last = horizon - window;
    if (this.pointer)
      return clamp(Math.round(((this.pointer.x - chart.x) / chart.width) * horizon - window / 2), 0, last);
    const heard = this.frame?.picture.heard ?? [0];
    if (this.poster || this.reducedMotion || !this.frame) return heard.indexOf(Math.max(...heard));
    this.requestRedraw();
    const position = last * Math.abs(((this.now / SECONDS_PER_SWEEP) % 2) - 1);
    return Math.floor(position) + smoothstep(clamp(3 * (position % 1) - 1, 0, 1));
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} chart @param {number} tap @param {string} interceptColor */
  #drawMessages(context, chart, tap, interceptColor) {
    const { em, colors } = this;
    const { durations, horizon, window } = this.scene.picture;
    const [best = durations.map(() => 0), ...others] = this.frame?.picture.starts ?? [];
    const previousStarts = this.previousFrame?.picture.starts[0] ?? best;
    const [minuteWidth, rowHeight] = [chart.width / horizon, chart.height / durations.length];
    const progress = smoothstep(this.getTransitionProgress());
    durations.forEach((originalDuration, message) => {
      const duration = this.#drag?.message === message ? this.#drag.duration : originalDuration;
      const top = chart.y + message * rowHeight;
      for (const start of new Set(others.map((starts) => starts[message]))) {
        const frequency = others.filter((starts) => starts[message] === start).length / others.length;
        const populationBar = {
          x: chart.x + start * minuteWidth,
          y: top + rowHeight * 0.68,
          width: originalDuration * minuteWidth,
          height: rowHeight * 0.2,
        };
        fillBox(
          context,
          populationBar,
          applyAlpha(colors.population, 0.08 + 0.9 * frequency),
          rowHeight / 10,
        );
      }
      const x = chart.x + lerp(previousStarts[message], best[message], progress) * minuteWidth;
      const bar = { x, y: top + rowHeight * 0.08, width: duration * minuteWidth, height: rowHeight * 0.56 };
      const isIntercepted = this.frame && best[message] >= tap && best[message] + duration <= tap + window;
      fillBox(
        context,
        bar,
        isIntercepted ? interceptColor : this.frame ? colors.best : colors.muted,
        rowHeight / 6,
      );
      if (this.poster || bar.height < em * 0.6) return;
      const labelText = `${duration} min${isIntercepted ? " · heard" : ""}`;
      const style = { size: Math.min(0.9, (bar.height / em) * 0.9), weight: 700, color: colors.surface };
      const visibleText =
        this.measureTextWidth(labelText, style) < bar.width
          ? labelText
          : `${duration}${isIntercepted ? "•" : ""}`;
      this.drawText(visibleText, x + bar.width / 2, bar.y + bar.height * 0.54, { ...style, align: "center" });
    });
  }

  /** Draws the intercepted message count of each tap position, below the tap's centre. @param {CanvasRenderingContext2D} context @param {Box} box @param {number} tap */
  #drawCounts(context, box, tap) {
    const { em, colors } = this;
    const { horizon, window, allowed } = this.scene.picture;
    const heard = this.frame?.picture.heard ?? [];
    const minuteWidth = box.width / horizon;
    const unit = box.height / Math.max(allowed + 2, ...heard);
    const bottom = box.y + box.height;
    heard.forEach((messages, start) => {
      const x = box.x + (start + window / 2) * minuteWidth;
      const height = Math.max(2, messages * unit);
      const color = applyAlpha(messages > allowed ? colors.bad : colors.good, start === tap ? 1 : 0.55);
      fillBox(
        context,
        { x: x - minuteWidth * 0.42, y: bottom - height, width: minuteWidth * 0.84, height },
        color,
        2,
      );
      if (minuteWidth < em || height < em) return;
      this.drawText(String(messages), x, bottom - em * 0.5, {
        size: 0.8,
        weight: 700,
        color: colors.surface,
        align: "center",
      });
    });
    const limit = {
      x: box.x + ((window - 1) / 2) * minuteWidth,
      y: bottom - allowed * unit,
      width: (horizon - window + 1) * minuteWidth,
    };
    fillBox(context, { ...limit, height: 1.5 }, colors.ink);
    const style = { size: 0.85, color: colors.muted };
    this.drawText(`${allowed} allowed`, limit.x + limit.width + em * 0.4, limit.y, style);
    if (box.x === this.box.x) return;
    this.drawText("Minute", this.box.x, box.y - em * 0.7, style);
    this.drawText("Heard by each tap", this.box.x, bottom - em * 0.5, style);
    this.drawText(this.frame?.alone ? "Its plan" : "Best", this.box.x, this.box.y + em * 2, {
      ...style,
      weight: 700,
      color: colors.best,
    });
    if (this.frame?.alone) return;
    this.drawText("Others", this.box.x, this.box.y + em * 3.1, {
      ...style,
      weight: 700,
      color: colors.population,
    });
  }

  getSummary() {
    const messages = formatCount(this.scene.picture.durations.length, "message");
    return this.frame
      ? `A schedule of ${messages}. The best has ${this.frame.best.text}.`
      : `${messages} to schedule.`;
  }
}
