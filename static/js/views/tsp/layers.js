/** The layers that do not change between frames: the graticule below the edges and the cities above. */

import { clamp } from "../../lib/geometry.js";
import { tracePolyline } from "./city-map.js";
import { layOutLabels } from "./labels.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { View } from "../../lib/view.js" */
/** @import { CityMap } from "./city-map.js" */
/** @typedef {{labels: string[] | null, scales?: number[]}} CityStyle `scales` multiply the radius of each city. */

const LABEL_STYLE = { size: 0.8, weight: 550 };
const MAX_NAME_LENGTH = 28;

/** @param {View} view @param {CityMap} map */
export const computeCityRadius = (view, map) => clamp(map.spacing / 12, 0.45, view.em * 0.3);

/** @param {View} view @param {CityMap} map */
export function drawGraticule({ context, colors, pixelRatio }, map) {
  const transform = map.camera.createTransform();
  context.beginPath();
  for (const line of map.projection.graticule) tracePolyline(context, line.map(transform));
  Object.assign(context, { strokeStyle: colors.line, lineWidth: 1 / pixelRatio, globalAlpha: 0.55 });
  context.stroke();
  context.globalAlpha = 1;
}

/** Renders the cities of `map` within `area` to an offscreen canvas. @param {View} view @param {CityMap} map @param {Box} area @param {CityStyle} style */
export function createCityLayer(view, map, area, { labels: names, scales }) {
  const [{ em, colors }, { width, height }] = [view, area];
  const layer = new OffscreenCanvas(view.canvas.width, view.canvas.height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (layer.getContext("2d"));
  context.scale(view.pixelRatio, view.pixelRatio);
  const radius = computeCityRadius(view, map);
  Object.assign(context, { fillStyle: colors.ink, strokeStyle: colors.surface, lineWidth: radius * 0.7 });
  context.globalAlpha = Math.min(1, 0.2 + radius);
  for (const [city, [x, y]] of map.canvasPoints.entries()) {
    const size = radius * (scales?.[city] ?? 1);
    if (x < -radius || y < -radius || x > width + radius || y > height + radius) continue;
    if (radius < 1.2) context.fillRect(x - size, y - size, 2 * size, 2 * size);
    else {
      context.beginPath();
      context.arc(x, y, size, 0, 2 * Math.PI);
      if (radius > 2) context.stroke();
      context.fill();
    }
  }
  if (!names) return layer;

  const truncateName = (/** @type {number} */ city) => {
    const name = names[city] ?? "";
    return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 1)}…` : name;
  };
  Object.assign(context, { font: view.getFont(LABEL_STYLE), textAlign: "center", textBaseline: "middle" });
  Object.assign(context, { lineWidth: em / 4, lineJoin: "round", globalAlpha: 1 });
  const labelOptions = {
    area,
    height: em * LABEL_STYLE.size * 1.1,
    radius: scales ? 1.3 * radius : radius,
  };
  for (const label of layOutLabels(
    map.canvasPoints,
    (city) => context.measureText(truncateName(city)).width,
    labelOptions,
  )) {
    const [x, y] = [label.x + label.width / 2, label.y + label.height / 2];
    context.strokeText(truncateName(label.city), x, y);
    context.fillText(truncateName(label.city), x, y);
  }
  return layer;
}
