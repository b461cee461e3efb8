/** Draws the population's edges and the best tour. */

import { clamp, smoothstep } from "../../lib/geometry.js";

/** @import { View } from "../../lib/view.js" */
/** @import { CityMap } from "./city-map.js" */
/** @typedef {{edges: number[], counts: number[], counted: number}} EdgeCounts */
/** @typedef {EdgeCounts & {tour: number[]}} FramePicture */

// The line length budget per render, in pixels. Large random tours would exceed the frame time and fill the canvas.
const POPULATION_PIXEL_BUDGET = 60_000;
const WIDE_LINE_PIXEL_BUDGET = 30_000;
const TOUR_PIXEL_BUDGET = 500_000;
const MAX_TWEENED_CITIES = 2000;
const OPACITY_LEVELS = 12;

/** Draws `edges` with an intensity that shows each one's frequency in the population. @param {View} view @param {CityMap} map @param {EdgeCounts} picture @param {string} color */
export function drawPopulation(view, map, { edges, counts, counted }, color, opacity = 1) {
  const { context } = view;
  const paths = Array.from({ length: OPACITY_LEVELS }, () => new Path2D());
  const getOpacityLevel = (/** @type {number} */ count) =>
    Math.ceil(Math.sqrt(count / counted) * OPACITY_LEVELS) - 1;
  for (let edge = 0, pixelCount = 0; edge < counts.length && pixelCount < POPULATION_PIXEL_BUDGET; edge++) {
    pixelCount += map.traceEdge(paths[getOpacityLevel(counts[edge])], edges[2 * edge], edges[2 * edge + 1]);
  }
  const maxLineWidth = clamp(map.spacing / 7, 1, view.em * 0.62);
  context.strokeStyle = color;
  context.lineCap = "butt";
  paths.forEach((path, index) => {
    const strength = (index + 1) / OPACITY_LEVELS;
    context.globalAlpha = opacity * (0.04 + 0.42 * Math.min(1, 1.6 * strength) ** 1.5);
    context.lineWidth = Math.max(1 / view.pixelRatio, maxLineWidth * strength ** 2);
    context.stroke(path);
  });
  context.globalAlpha = 1;
}

/**
 * Draws `tour`. Edges added since `previousTour` fade in, and removed edges fade out.
 * @param {View} view @param {CityMap} map @param {number[]} tour @param {number[] | undefined} previousTour @param {boolean} directed
 */
export function drawTour(view, map, tour, previousTour, directed) {
  const { context, colors } = view;
  const changed =
    previousTour &&
    tour.length <= MAX_TWEENED_CITIES &&
    tour.some((city, index) => city !== previousTour[index]);
  const progress =
    changed && !exceedsPixelBudget(map, tour) ? smoothstep(view.getTransitionProgress(0.45)) : 1;
  const fadingTour = progress < 1 ? previousTour : undefined;
  const [kept, added, removed] = [new Path2D(), new Path2D(), new Path2D()];
  const [hadEdge, hasEdge] = [createEdgePredicate(fadingTour), createEdgePredicate(fadingTour && tour)];
  const width = clamp(map.spacing / 13, 1, view.em * 0.22);
  let pixelCount = 0;
  forEachEdge(tour, (from, to) => {
    if (pixelCount < TOUR_PIXEL_BUDGET)
      pixelCount += map.traceEdge(hadEdge(from, to) ? kept : added, from, to);
    if (directed) map.traceArrowhead(kept, from, to, 2 * width + 1);
  });
  forEachEdge(fadingTour ?? [], (from, to) => hasEdge(from, to) || map.traceEdge(removed, from, to));

  // Browsers have a fast path for lines at most one device pixel wide.
  const hairline = pixelCount > WIDE_LINE_PIXEL_BUDGET || width < 1.2;
  context.lineWidth = hairline ? 1 / view.pixelRatio : width;
  context.lineCap = hairline || width < 2 ? "butt" : "round";
  const opacity = clamp((3 * WIDE_LINE_PIXEL_BUDGET) / pixelCount, 0.2, 1);
  const strokePath = (
    /** @type {Path2D} */ path,
    /** @type {string} */ color,
    /** @type {number} */ fraction,
  ) => {
    Object.assign(context, { strokeStyle: color, globalAlpha: opacity * fraction });
    context.stroke(path);
  };
  strokePath(removed, colors.change, 0.7 * (1 - progress));
  strokePath(added, colors.best, 0.3 + 0.7 * progress);
  strokePath(kept, colors.best, 1);
  context.globalAlpha = 1;
}

/** Returns whether `tour` is too long to animate: fading would be invisible and each render slow. @param {CityMap} map @param {number[]} tour */
function exceedsPixelBudget({ canvasPoints: points, camera }, tour) {
  let pixelCount = 0;
  forEachEdge(tour, (from, to) => {
    pixelCount += Math.abs(points[from][0] - points[to][0]) + Math.abs(points[from][1] - points[to][1]);
  });
  return pixelCount > WIDE_LINE_PIXEL_BUDGET * camera.zoom;
}

/** @param {number[]} tour @param {(from: number, to: number) => unknown} callback */
function forEachEdge(tour, callback) {
  for (let index = 0; index < tour.length; index++) callback(tour[index], tour[(index + 1) % tour.length]);
}

/** Returns a predicate for the edges of `tour`; always true if `tour` is undefined. @param {number[] | undefined} tour @returns {(from: number, to: number) => boolean} */
function createEdgePredicate(tour) {
  if (!tour) return () => true;
  const next = new Int32Array(tour.length);
  forEachEdge(tour, (from, to) => (next[from] = to));
  return (from, to) => next[from] === to || next[to] === from;
}
