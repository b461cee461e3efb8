/** Shared by the curve and map figures: axes, individuals and the best individual. */

import { formatNumber } from "../../lib/format.js";
import { computeTicks, lerp, smoothstep } from "../../lib/geometry.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import { Surface } from "../../lib/surface.js" */
/** @import { LandscapeView } from "./view.js" */

/** Formats the digits of `name` as subscripts: x₁. @param {string} name */
export const formatSubscript = (name) => name.replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);

/** Formats `value` with enough digits to distinguish differences of `resolution`. @param {number} value @param {number} resolution */
export function formatToResolution(value, resolution) {
  const digits = Math.ceil(Math.log10(Math.abs(value) / resolution)) + 1;
  return formatNumber(value, Math.min(Math.max(digits || 0, 3), 12));
}

/** @param {Surface} view @param {Box} plot @param {number[]} range @param {string} name */
export function drawBottomAxis(view, plot, [low, high], name) {
  const { em, colors } = view;
  const y = plot.y + plot.height + em * 0.9;
  for (const tick of computeTicks(low, high, plot.width / (em * 5))) {
    const x = plot.x + ((tick - low) / (high - low)) * plot.width;
    if (x > plot.x + plot.width - em * 2) continue;
    view.drawText(formatToResolution(tick, (high - low) / 20), x, y, {
      size: 0.85,
      color: colors.muted,
      align: "center",
    });
  }
  view.drawText(formatSubscript(name), plot.x + plot.width, y, { weight: 650, align: "right" });
}

/**
 * @param {Surface} view @param {Box} plot @param {number[]} range @param {string} name
 * @returns {number[]} The ticks' y coordinates.
 */
export function drawLeftAxis(view, plot, [low, high], name) {
  const { em, colors } = view;
  const x = plot.x - em * 0.5;
  view.drawText(formatSubscript(name), x, plot.y + em * 0.4, { weight: 650, align: "right" });
  return computeTicks(low, high, plot.height / (em * 2.6)).map((tick) => {
    const y = plot.y + (1 - (tick - low) / (high - low)) * plot.height;
    const style = { size: 0.85, color: colors.muted, align: /** @type {const} */ ("right") };
    if (!name || y > plot.y + em * 1.4)
      view.drawText(formatToResolution(tick, (high - low) / 20), x, y, style);
    return y;
  });
}

/** Returns the individuals' positions, interpolated from the previous frame. @param {LandscapeView} view */
export function interpolatePositions(view) {
  const progress = smoothstep(view.getTransitionProgress(0.45));
  const positions = (view.frame?.picture.places ?? []).map((position, index) =>
    position.map((fraction, variable) => lerp(view.origins[index][variable], fraction, progress)),
  );
  return { places: positions, arrived: progress === 1 };
}

/** Draws `points` as dots, or as crosses where the objective value is undefined. @param {LandscapeView} view @param {Point[]} points */
export function drawIndividuals(view, points) {
  const { context, colors, em } = view;
  const radius =
    em * (points.length > 100 ? 0.27 : points.length > 20 ? 0.34 : 0.48) * (view.poster ? 0.8 : 1);
  context.lineWidth = em / 9;
  context.strokeStyle = colors.surface;
  context.fillStyle = colors.population;
  const values = view.frame?.picture.values ?? [];
  points.forEach(({ x, y }, index) => {
    if (values[index] === null) return;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  });
  points.forEach(({ x, y }, index) => {
    if (values[index] === null) view.drawText("×", x, y, { color: colors.bad, align: "center", weight: 700 });
  });
}

/** Draws the best-so-far individual as a ringed dot at `point`. @param {LandscapeView} view @param {Point} point */
export function drawBestIndividual(view, { x, y }) {
  const { context, colors, em } = view;
  if (view.frame?.best.value == null) return;
  for (const [color, width] of /** @type {const} */ ([
    [colors.surface, em * 0.36],
    [colors.best, em * 0.18],
  ])) {
    context.beginPath();
    context.arc(x, y, em * (view.poster ? 0.65 : 0.8), 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: color, lineWidth: width });
    context.stroke();
  }
  context.beginPath();
  context.arc(x, y, em * 0.33, 0, 2 * Math.PI);
  context.fillStyle = colors.best;
  context.fill();
}
