/** Time axes, and the timelines of a vehicle and of its stops. */

import { formatNumber } from "../../lib/format.js";
import { clamp, computeTicks } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Surface } from "../../lib/surface.js" */
/** @import { Schedule, Stops } from "./types.js" */

const CLOCK_STEPS = [5, 10, 15, 30, 60, 120, 180, 240, 360, 720];

/** Formats `time`, which is in minutes after midnight if `isClock`. @param {number} time @param {boolean} isClock */
export function formatTime(time, isClock) {
  const minutes = Math.round(time);
  return isClock
    ? `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`
    : formatNumber(time);
}

/** Maps times to the width of `box`. It spans the windows of all stops, and every one of `schedules`. */
export class Timeline {
  /** @param {Surface} view @param {Box} box @param {Stops} stops @param {Schedule[]} schedules */
  constructor(view, box, stops, schedules) {
    this.view = view;
    this.box = { ...box, width: box.width - 0.6 * view.em }; // Leaves space for the last label.
    this.stops = stops;
    // A window that opens at 0 may have no opening time, and must not stretch the axis back to midnight.
    const limits = (stops.time_windows ?? []).flat().flatMap((time) => time || []);
    const times = [...limits, ...schedules.flatMap((schedule) => [schedule.departure, schedule.return])];
    this.start = times.length ? Math.min(...times) : 0;
    this.end = Math.max(...times, 0) > this.start ? Math.max(...times) : this.start + 1;
  }

  /** @param {number} time */
  toX(time) {
    return this.box.x + this.box.width * clamp((time - this.start) / (this.end - this.start), 0, 1);
  }

  /** Draws grid lines through `box`, with their times below it. @param {boolean} isClock */
  drawAxis(isClock) {
    const { view, box, start, end } = this;
    const maxCount = box.width / (3.4 * view.em);
    const step = isClock && CLOCK_STEPS.find((minutes) => (end - start) / minutes <= maxCount);
    const ticks = step
      ? computeTicks(start / step, end / step, Infinity, 1).map((tick) => tick * step)
      : computeTicks(start, end, maxCount);
    for (const tick of ticks) {
      const x = view.snapToPixel(this.toX(tick));
      view.context.fillStyle = view.colors.line;
      view.context.fillRect(x, box.y, 1 / view.pixelRatio, box.height);
      const style = { size: 0.8, color: view.colors.muted, align: /** @type {const} */ ("center") };
      view.drawText(formatTime(tick, isClock), x, box.y + box.height + 0.7 * view.em, style);
    }
  }

  /** Fills the times `from` to `to`, centred on `y`. @param {number} from @param {number} to @param {number} y @param {number} height @param {string} color */
  fillInterval(from, to, y, height, color, minWidth = 0) {
    const left = this.toX(from);
    this.view.context.fillStyle = color;
    this.view.context.fillRect(left, y - height / 2, Math.max(minWidth, this.toX(to) - left), height);
  }

  /** Draws the window of `stop`. @param {number} stop @param {number} y @param {number} height @param {string} color */
  drawWindow(stop, y, height, color) {
    const [earliest, latest] = this.stops.time_windows?.[stop] ?? [0, null];
    this.fillInterval(earliest, latest ?? this.end, y, height, color, 1);
  }

  /**
   * Draws the visit at `position` of a route: a line for the drive there, a fainter one for waiting, and a block for service.
   * The position after the last customer is the drive to the depot.
   * @param {number[]} route @param {Schedule} schedule @param {number} position @param {number} y @param {number} height @param {string} color
   */
  drawVisit(route, schedule, position, y, height, color) {
    const getEnd = (/** @type {number} */ index) =>
      schedule.starts[index] + this.stops.service_times[route[index]];
    const departure = position ? getEnd(position - 1) : schedule.departure;
    this.fillInterval(
      departure,
      schedule.arrivals[position] ?? schedule.return,
      y,
      clamp(height / 5, 0.6, 2.5),
      color,
    );
    if (position === route.length) return;
    const start = schedule.starts[position];
    this.fillInterval(schedule.arrivals[position], start, y, 1, applyAlpha(color, 0.35));
    this.fillInterval(start, getEnd(position), y, height, color, 1.5);
  }
}
