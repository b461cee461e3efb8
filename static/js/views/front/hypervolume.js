/** The region whose area is the hypervolume of two objectives. */

import { applyAlpha } from "../../lib/theme.js";

/** @import { ObjectivePlot } from "../../lib/objective-plot.js" */

/**
 * Returns the corners of the region that the non-dominated `vectors` dominate, bounded by `reference`.
 * @param {number[][]} vectors @param {number[]} reference @param {string[]} goals
 */
export function traceDominatedRegion(vectors, reference, goals) {
  const signs = goals.map((goal) => (goal === "min" ? 1 : -1));
  const steps = vectors
    .filter((vector) => signs.every((sign, axis) => sign * vector[axis] < sign * reference[axis]))
    .sort((a, b) => signs[0] * (a[0] - b[0]));
  if (!steps.length) return [];
  const corners = steps.flatMap((vector, index) => [vector, [(steps[index + 1] ?? reference)[0], vector[1]]]);
  return [reference, [steps[0][0], reference[1]], ...corners];
}

/** Shades the region that `vectors` dominate up to `reference`. @param {ObjectivePlot} plot @param {number[][]} vectors @param {number[]} reference */
export function drawDominatedRegion(plot, vectors, reference) {
  const { context, colors } = plot.surface;
  context.beginPath();
  for (const corner of traceDominatedRegion(vectors, reference, plot.space.goals)) {
    const [{ x, y }] = plot.projectVector(corner);
    context.lineTo(x, y);
  }
  context.closePath();
  Object.assign(context, { fillStyle: applyAlpha(colors.best, 0.1) }).fill();
  Object.assign(context, { strokeStyle: applyAlpha(colors.best, 0.45), lineWidth: 1 }).stroke();
}
