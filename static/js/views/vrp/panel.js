/** The panel beside the map: a row for each vehicle, or for each stop of one vehicle. */

import { formatCount, formatNumber } from "../../lib/format.js";
import { containsPoint, sum } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";
import { fillBox, splitLeftRight } from "../../lib/tiles.js";
import { drawVehicleNumber, UNFOCUSED_OPACITY } from "./routes.js";
import { Timeline } from "./timeline.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import { Surface } from "../../lib/surface.js" */
/** @import { Fleet, ScenePicture } from "./types.js" */

const MAX_ROW_EMS = 2.3;
const MIN_LABELLED_ROW_EMS = 0.85;

export class FleetPanel {
  /** `picture` has the stops as the user has edited them. @param {Surface} view @param {Box} box @param {ScenePicture} picture */
  constructor(view, box, picture) {
    this.view = view;
    this.box = box;
    this.picture = picture;
  }

  /** Returns the index of the row at `point`, among `rowCount` rows, or -1. @param {Point | null} point @param {number} rowCount */
  findRowAt(point, rowCount) {
    const { area, pitch } = this.#layOutRows(rowCount);
    return point && containsPoint(area, point) ? Math.floor((point.y - area.y) / pitch) : -1;
  }

  /** Draws what is known before a run: the total demand, and the customers' time windows. */
  drawInstance() {
    const { view, box, picture } = this;
    const { demands, capacity, time_windows: windows } = picture;
    const total = sum(demands);
    const minVehicles = capacity ? Math.ceil(total / capacity - 1e-9) : 0;
    const lines = [
      `Total demand: ${formatNumber(total)}`,
      capacity ? `Capacity: ${formatNumber(capacity)}` : "Capacity: no limit",
      ...(minVehicles ? [`At least ${formatCount(minVehicles, "vehicle")}`] : []),
    ];
    if (!windows || windows.length < 2) {
      for (const [index, line] of lines.entries())
        view.drawText(line, box.x, box.y + (0.6 + 1.5 * index) * view.em);
      return;
    }
    this.#drawHeading("Time window of each customer", box.x);
    const customers = [...windows.keys()].slice(1).sort((a, b) => windows[a][0] - windows[b][0]);
    const { area, pitch } = this.#layOutRows(customers.length);
    const timeline = new Timeline(view, area, picture, []);
    timeline.drawAxis(picture.clock_times);
    for (const [row, stop] of customers.entries())
      timeline.drawWindow(stop, area.y + (row + 0.5) * pitch, 0.7 * pitch, view.colors.population);
  }

  /** Draws each vehicle's load, and its timeline or its distance. @param {Fleet} fleet */
  drawVehicles({ routes, loads, distances, schedules, colors, focus }) {
    const { view, picture } = this;
    const { context, em } = view;
    const { area, pitch } = this.#layOutRows(routes.length);
    const hasText = pitch >= MIN_LABELLED_ROW_EMS * em;
    const textStyle = { size: Math.min(0.9, (0.9 * pitch) / em), align: /** @type {const} */ ("right") };
    const [, columns] = splitLeftRight(area, hasText ? 1.6 * em : 0);
    const [loadBox, rest] = splitLeftRight(
      columns,
      schedules ? 0.27 * area.width : columns.width - 4.4 * em,
      0.8 * em,
    );
    const maxLoad = picture.capacity ?? (Math.max(...loads) || 1);
    const labelWidth = hasText ? view.measureTextWidth(formatNumber(maxLoad), textStyle) + 0.5 * em : 0;
    const timeline = schedules && new Timeline(view, rest, picture, schedules);
    this.#drawHeading(picture.capacity ? `Load of ${formatNumber(picture.capacity)}` : "Load", area.x);
    const speed = `${formatNumber(picture.speed)}${picture.metric === "great_circle" ? " km/h" : " per hour"}`;
    const timelineHeading = picture.clock_times ? `Driving at ${speed}` : "Driving and service";
    if (timeline) this.#drawHeading(timelineHeading, rest.x + rest.width, "right");
    else this.#drawHeading("Distance", rest.x + rest.width, "right");
    timeline?.drawAxis(picture.clock_times);
    const maxDistance = Math.max(...distances) || 1;
    routes.forEach((route, index) => {
      const [y, height, color] = [area.y + (index + 0.5) * pitch, Math.min(0.7 * pitch, em), colors[index]];
      const drawBar = (/** @type {number} */ x, /** @type {number} */ width, barColor = color) =>
        fillBox(context, { x, y: y - height / 2, width, height }, barColor, height / 5);
      context.globalAlpha = focus < 0 || index === focus ? 1 : 1.5 * UNFOCUSED_OPACITY;
      const barWidth = loadBox.width - labelWidth;
      if (picture.capacity) drawBar(loadBox.x, barWidth, view.colors.line);
      drawBar(loadBox.x, barWidth * Math.min(1, loads[index] / maxLoad));
      if (hasText) {
        drawVehicleNumber(view, index, area.x + 0.6 * em, y, color, Math.min(0.6 * em, 0.48 * pitch));
        view.drawText(formatNumber(loads[index]), loadBox.x + loadBox.width, y, textStyle);
      }
      if (timeline && schedules) {
        for (let position = 0; position <= route.length; position++)
          timeline.drawVisit(route, schedules[index], position, y, height, color);
      } else if (hasText) view.drawText(formatNumber(distances[index]), rest.x + rest.width, y, textStyle);
      else drawBar(rest.x, (rest.width * distances[index]) / maxDistance);
    });
    context.globalAlpha = 1;
  }

  /**
   * Draws each stop of the route in focus, with its time window and the visit.
   * @param {Fleet} fleet @param {(stop: number) => string} getName
   */
  drawStops({ routes, schedules = [], colors, focus }, getName) {
    const { view, picture } = this;
    const { context, em } = view;
    const [route, color] = [routes[focus], colors[focus]];
    const { area, pitch } = this.#layOutRows(route.length + 1);
    const hasText = pitch >= MIN_LABELLED_ROW_EMS * em;
    const textStyle = { size: Math.min(0.85, (0.9 * pitch) / em) };
    const nameWidths = [...route, 0].map((stop) => view.measureTextWidth(getName(stop), textStyle));
    const nameWidth = hasText ? Math.min(0.4 * area.width, Math.max(...nameWidths)) : 0;
    const timeline = new Timeline(view, splitLeftRight(area, nameWidth, 0.6 * em)[1], picture, schedules);
    this.#drawHeading(`‹ Vehicle ${focus + 1}: visits in their time windows`, area.x);
    timeline.drawAxis(picture.clock_times);
    [...route, 0].forEach((stop, position) => {
      const y = area.y + (position + 0.5) * pitch;
      timeline.drawWindow(stop, y, 0.86 * pitch, applyAlpha(view.colors.muted, 0.25));
      timeline.drawVisit(route, schedules[focus], position, y, 0.56 * pitch, color);
      if (!hasText) return;
      context.save();
      context.beginPath();
      context.rect(area.x, area.y, nameWidth, area.height);
      context.clip();
      view.drawText(getName(stop), area.x, y, textStyle);
      context.restore();
    });
  }

  /** @param {string} text @param {number} x @param {CanvasTextAlign} align */
  #drawHeading(text, x, align = "left") {
    const { view, box } = this;
    view.drawText(text, x, box.y + 0.4 * view.em, {
      size: 0.85,
      weight: 650,
      color: view.colors.muted,
      align,
    });
  }

  /** @param {number} rowCount */
  #layOutRows(rowCount) {
    const { box, view, picture } = this;
    const [headingHeight, axisHeight] = [1.2 * view.em, picture.time_windows ? 1.2 * view.em : 0];
    const pitch = Math.min(MAX_ROW_EMS * view.em, (box.height - headingHeight - axisHeight) / rowCount);
    return { area: { ...box, y: box.y + headingHeight, height: pitch * rowCount }, pitch };
  }
}
