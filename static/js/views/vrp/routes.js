/** Draws the vehicles' routes and the depot on the map. */

import { clamp, sum } from "../../lib/geometry.js";
import { fillBox, fillCircle } from "../../lib/tiles.js";

/** @import { Surface } from "../../lib/surface.js" */
/** @import { CityMap } from "../tsp/city-map.js" */
/** @import { Fleet } from "./types.js" */

const WIDE_LINE_PIXEL_BUDGET = 30_000; // Longer routes are drawn as hairlines, for which browsers have a fast path.
const MAX_NUMBERED_ROUTES = 16;
export const UNFOCUSED_OPACITY = 0.22;

/**
 * Returns a colour for each of `routes`, in turn around the depot, so that neighbouring routes differ.
 * @param {string[]} palette @param {number[][]} points @param {number[][]} routes
 */
export function assignColors(palette, points, routes) {
  const angles = routes.map((route) => {
    const [x, y] = [0, 1].map((axis) => sum(route.map((stop) => points[stop][axis] - points[0][axis])));
    return Math.atan2(y, x);
  });
  const colors = routes.map(() => "");
  [...angles.keys()]
    .sort((first, second) => angles[first] - angles[second])
    .forEach((route, rank) => {
      const wouldRepeatFirst = rank > 0 && rank === routes.length - 1 && rank % palette.length === 0;
      colors[route] = palette[wouldRepeatFirst ? 3 : rank % palette.length];
    });
  return colors;
}

/** Draws each route of `fleet`; an infeasible one is dashed. @param {Surface} view @param {CityMap} map @param {Fleet} fleet @param {boolean} isDirected */
export function drawRoutes({ context, em, pixelRatio }, map, fleet, isDirected) {
  const { routes, colors, focus, infeasible_routes } = fleet;
  const width = clamp(map.spacing / 13, 1.3, em * 0.2);
  let pixelCount = 0;
  const paths = routes.map((route, index) => {
    const [inner, outer] = [new Path2D(), new Path2D()];
    [0, ...route].forEach((stop, position) => {
      const next = route[position] ?? 0;
      pixelCount += map.traceEdge(stop && next ? inner : outer, stop, next);
      if (index === focus || (isDirected && width > 2))
        map.traceArrowhead(inner, stop, next, 1.5 * width + 2);
    });
    return { inner, outer };
  });
  const isHairline = pixelCount > WIDE_LINE_PIXEL_BUDGET * 2;
  paths.forEach(({ inner, outer }, index) => {
    const isInfeasible = infeasible_routes.includes(index);
    const lineWidth = index === focus ? Math.max(2.5, 1.3 * width) : isHairline ? 1 / pixelRatio : width;
    const opacity = focus < 0 || index === focus ? 1 : UNFOCUSED_OPACITY;
    context.setLineDash(isInfeasible && !isHairline ? [2 * width + 2, 2 * width + 1] : []);
    Object.assign(context, { strokeStyle: colors[index], lineWidth, globalAlpha: opacity }).stroke(inner);
    // The legs at the depot overlap, and would hide the rest.
    if (index !== focus && !isInfeasible) {
      context.lineWidth = routes.length > MAX_NUMBERED_ROUTES ? 1 / pixelRatio : 0.6 * lineWidth;
      context.globalAlpha = opacity * clamp(12 / routes.length, 0.3, 0.8);
    }
    context.stroke(outer);
  });
  context.setLineDash([]);
  context.globalAlpha = 1;
}

/** Labels each route with its vehicle's number, on its longest leg between customers. @param {Surface} view @param {CityMap} map @param {Fleet} fleet @param {import("../../lib/geometry.js").Box} area */
export function drawRouteNumbers(view, { canvasPoints: points }, { routes, colors, focus }, area) {
  routes.forEach((route, index) => {
    if (focus < 0 ? routes.length > MAX_NUMBERED_ROUTES : index !== focus) return;
    const stops = (route.length > 1 ? route : [0, ...route]).map((stop) => points[stop]);
    const lengths = stops.slice(1).map(([x, y], leg) => Math.hypot(x - stops[leg][0], y - stops[leg][1]));
    const leg = lengths.indexOf(Math.max(...lengths));
    const [x, y] = [0, 1].map((axis) => (stops[leg][axis] + stops[leg + 1][axis]) / 2);
    if (x < area.width && y < area.height) drawVehicleNumber(view, index, x, y, colors[index]);
  });
}

/** @param {Surface} view @param {number} index @param {number} x @param {number} y @param {string} color */
export function drawVehicleNumber(view, index, x, y, color, radius = 0.6 * view.em) {
  fillCircle(view.context, x, y, radius, color);
  const size = (radius / view.em) * (index < 99 ? 1.3 : 0.95);
  view.drawText(String(index + 1), x, y + 0.5, {
    size,
    weight: 700,
    align: "center",
    color: view.colors.surface,
  });
}

/** Draws the depot as a square around `point`. @param {Surface} view @param {number[]} point @param {number} size */
export function drawDepot({ context, colors }, [x, y], size) {
  for (const [side, color] of /** @type {const} */ ([
    [size + 3, colors.surface],
    [size, colors.ink],
    [size * 0.36, colors.surface],
  ]))
    fillBox(context, { x: x - side / 2, y: y - side / 2, width: side, height: side }, color, side / 6);
}
