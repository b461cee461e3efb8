import { formatCount } from "../../lib/format.js";
import { containsPoint } from "../../lib/geometry.js";
import { drawAxisEnds, drawChartHeader, drawErrorAxis, drawMarker } from "./chart.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import RegressionView, { Formula } from "../regression.js" */

const MAX_HELD_OUT_RATIO = 3;

/** Plots the front of error against size, and finds the member under the pointer. */
export class FrontChart {
  /** @type {Box | null} */
  #box = null;
  /** @type {{x: number, member: Formula}[]} */
  #columns = [];

  /** @param {RegressionView} view */
  constructor(view) {
    this.view = view;
  }

  /** Forgets the chart's position, for a layout without it. */
  hide() {
    this.#box = null;
  }

  /** Returns the member nearest to `point`, or null outside the chart. @param {Point | null} point */
  findMember(point) {
    if (!point || !this.#box || !containsPoint(this.#box, point)) return null;
    const distances = this.#columns.map(({ x }) => Math.abs(x - point.x));
    return this.#columns[distances.indexOf(Math.min(...distances))]?.member ?? null;
  }

  /** @param {Box} box */
  render(box) {
    const { view } = this;
    const { context, colors, em } = view;
    const front = view.frame?.picture.front ?? [];
    if (!front.length) return;
    const titles = ["Error against size: pick a formula", "Error by size: pick one", "Error by size"];
    const area = drawChartHeader(view, box, titles);
    area.height -= em * 1.3;
    const errors = front.flatMap(({ error, held_out_error }) => [error ?? 0, held_out_error ?? error ?? 0]);
    const high = Math.min(Math.max(...errors), MAX_HELD_OUT_RATIO * errors[0]);
    const toY = drawErrorAxis(view, area, Math.min(...errors), high);
    const maxSize = 5 * Math.ceil((front[front.length - 1].nodes + 1) / 5);
    drawAxisEnds(view, area, "0", formatCount(maxSize, "node"));
    this.#box = box;
    this.#columns = front.map((member) => ({ x: area.x + (area.width * member.nodes) / maxSize, member }));

    const picked = this.#columns.findLast(({ member }) => member.nodes <= (view.shownFormula?.nodes ?? 0));
    const hovered = this.#columns.find(({ member }) => member === this.findMember(view.pointer));
    for (const [column, color] of /** @type {const} */ ([
      [hovered, colors.line],
      [picked, colors.best],
    ])) {
      context.fillStyle = color;
      if (column) context.fillRect(column.x - em / 20, area.y, em / 10, area.height);
    }
    context.beginPath();
    this.#columns.forEach(({ x, member }, index) => {
      context.lineTo(x, toY(member.error ?? 0));
      context.lineTo(this.#columns[index + 1]?.x ?? x, toY(member.error ?? 0));
    });
    Object.assign(context, { strokeStyle: colors.muted, lineWidth: em / 12 }).stroke();
    for (const column of this.#columns) {
      const { x, member } = column;
      const [radius, color] = column === picked ? [em * 0.36, colors.best] : [em * 0.22, colors.ink];
      drawMarker(view, x, toY(member.error ?? 0), radius, false, color);
      if (view.hasHeldOutPoints)
        drawMarker(view, x, toY(member.held_out_error ?? Infinity), radius, true, color);
    }
  }
}
