/** The marks of a population in objective space, and their legend. */

import { formatNumber } from "../../lib/format.js";
import { getRankMark } from "../../lib/objective-plot.js";
import { drawDominatedRegion } from "./hypervolume.js";

/** @import { FrontSample } from "../../api/types.js" */
/** @import { Mark, ObjectivePlot } from "../../lib/objective-plot.js" */
/** @import { View } from "../../lib/view.js" */

/** Returns the non-dominated vectors of `sample`. @param {FrontSample} sample */
export const listFirstFront = ({ objectives, ranks, feasible }) =>
  objectives.filter((_, row) => !ranks[row] && feasible[row]);

/**
 * Draws `front` over the earlier fronts in `trail`, with a ring around `hoveredRow`.
 * @param {View} view @param {ObjectivePlot} plot @param {FrontSample} front @param {number[][][]} trail
 * @param {number | null} hoveredRow
 */
export function drawPopulation(view, plot, front, trail, hoveredRow) {
  const { colors } = view;
  if (plot.layout === "plane") {
    if (front.reference_point) drawDominatedRegion(plot, listFirstFront(front), front.reference_point);
    for (const vector of trail.flat())
      plot.drawVector(vector, { color: colors.muted, radius: 0.13, opacity: 0.35 });
  }
  // Survivors stay where they are. Only new individuals fade in, and only discarded ones fade out.
  const [previous, progress] = [view.previousFrame?.add_ons.front, view.getTransitionProgress()];
  const [previousKeys, keys] = [previous, front].map((sample) => new Set(sample?.objectives.map(String)));
  if (previous && progress < 1) drawSample(view, plot, previous, (key) => (keys.has(key) ? 0 : 1 - progress));
  drawSample(view, plot, front, (key) => (!previous || previousKeys.has(key) ? 1 : Math.max(progress, 0.4)));
  if (hoveredRow !== null)
    plot.drawVector(front.objectives[hoveredRow], { shape: "ring", color: colors.muted, radius: 0.5 });
}

/** Draws `sample`, with its first front on top. @param {View} view @param {ObjectivePlot} plot @param {FrontSample} sample @param {(key: string) => number} getOpacity */
function drawSample(view, plot, { objectives, ranks, feasible }, getOpacity) {
  for (let row = objectives.length - 1; row >= 0; row--) {
    const opacity = getOpacity(String(objectives[row]));
    if (opacity)
      plot.drawVector(objectives[row], { ...getRankMark(view.colors, ranks[row], feasible[row]), opacity });
  }
}

/** @param {View} view @param {ObjectivePlot} plot @param {number} trailLength @param {FrontSample} [front] @returns {[Mark, string][]} */
export function listLegendEntries(view, plot, trailLength, front) {
  const { colors } = view;
  const { ranks = [], feasible = [] } = front ?? {};
  const rankCount = Math.max(0, ...ranks.filter((_, row) => feasible[row])) + 1;
  const isPlane = plot.layout === "plane";
  /** @type {[unknown, Mark, string][]} */
  const entries = [
    [front?.size, getRankMark(colors, 0), `Non-dominated (${formatNumber(front?.size)})`],
    [rankCount > 1, getRankMark(colors, 1), rankCount > 2 ? `Ranks 2–${rankCount}` : "Rank 2"],
    [feasible.includes(false), getRankMark(colors, 0, false), "Infeasible"],
    [
      view.scene.objectives?.true_front && plot.layout !== "parallel",
      { color: colors.ink, radius: 0.13 },
      "True front",
    ],
    [isPlane && front?.reference_point, { color: colors.best, radius: 0.4, opacity: 0.25 }, "Hypervolume"],
    [isPlane && trailLength > 1, { color: colors.muted, radius: 0.13, opacity: 0.5 }, "Earlier fronts"],
  ];
  return entries.filter(([isShown]) => isShown).map(([, mark, label]) => [mark, label]);
}
