/** The stage descriptions of a multi-objective generation, in which no individual is simply the best. */

import { formatCount, formatNumber } from "../../../lib/format.js";
import { formatObjectives } from "../../../lib/objective-plot.js";
import { describeSelection, describeSurvival } from "../descriptions.js";
import { listFormat } from "../variation.js";

/** @import { Ranking, Standing } from "../../../api/types.js" */
/** @import { Individual, TracePage } from "../trace-page.js" */

const MAX_LISTED_TERMS = 4;

/** @param {TracePage} trace @param {Individual} individual */
function describeObjectives(trace, individual) {
  const { objectives = [], feasible, phenotype } = individual;
  const name = `${trace.getName(individual)}${phenotype ? ` (${phenotype})` : ""}`;
  if (objectives.includes(null)) return `${name} has no defined objective values.`;
  return `${name} has ${formatObjectives(trace.scene.objectives?.names ?? [], objectives)}${feasible ? "" : ", but is infeasible"}.`;
}

/** @param {TracePage} trace */
function describeParentSelection(trace) {
  const { focusedTurn: turn, components } = trace;
  const parent = trace.getIndividual(turn.parent);
  const name = trace.getName(parent);
  if (turn.is_local !== undefined)
    return `${name} is drawn at random from ${turn.is_local ? `the neighbourhood of subproblem ${trace.child.index}` : "the whole population"}, as a parent for ${turn.is_local ? "that subproblem" : `subproblem ${trace.child.index}`}.`;
  if (!turn.entrants || turn.entrants.length < 2 || turn.upsets || turn.spins !== undefined)
    return describeSelection(trace);
  const contest = `${name} wins contest ${formatNumber(turn.turn + 1)}`;
  if (!components.selection)
    return `${contest}. Only a constraint violation can decide one: feasible entrants tie, so they mate at random.`;
  return `${contest} with ${parent.fitness_text}: no entrant has a lower rank, or that rank and a larger crowding distance.`;
}

/** @param {TracePage} trace */
export function describeSorting(trace) {
  const { child, subpopulation } = trace;
  const { front_count: frontCount, first_front_size: firstSize } = /** @type {Ranking} */ (
    trace.traceData.ranking
  );
  const { rank, dominators } = /** @type {Standing} */ (child.standing);
  const total = formatNumber(subpopulation.adults.count + subpopulation.children.count);
  const reason = child.objectives?.includes(null)
    ? "is undefined, so it ranks last"
    : !child.feasible
      ? `is infeasible, so its violation decides its rank, ${rank + 1}`
      : `is dominated by ${dominators ? formatNumber(dominators) : "none"}, and has rank ${rank + 1}`;
  const rest = frontCount > 1 ? ` Remove it and repeat: there are ${formatNumber(frontCount)} fronts.` : "";
  return `Of ${total} parents and offspring, the first front is the ${formatNumber(firstSize)} that no other dominates.${rest} ${trace.getName(child)} ${reason}.`;
}

/** @param {TracePage} trace */
export function describeCrowding(trace) {
  const { child } = trace;
  const { rank, crowding } = /** @type {Standing} */ (child.standing);
  const name = trace.getName(child);
  if (!crowding) return `${name} is undefined, so it has no crowding distance.`;
  if (crowding.distance === null)
    return `${name} is at an end of front ${rank + 1}, so its crowding distance is infinite. ${describeFate(trace)}`;
  const terms = crowding.neighbors.map(([low, high], axis) =>
    crowding.spans[axis]
      ? `${formatNumber(Number(high) - Number(low), 3)} / ${formatNumber(crowding.spans[axis], 3)}`
      : "0",
  );
  const formula = terms.length > MAX_LISTED_TERMS ? [...terms.slice(0, MAX_LISTED_TERMS - 1), "…"] : terms;
  return `${name}: the gap between its neighbours in front ${rank + 1}, over the front's range, in each objective, gives ${formula.join(" + ")} = ${formatNumber(crowding.distance, 3)}. ${describeFate(trace)}`;
}

/** @param {TracePage} trace */
export function describeNiching(trace) {
  const { child } = trace;
  const { niche } = /** @type {Standing} */ (child.standing);
  if (!niche) return `${trace.getName(child)} is given no reference direction. ${describeFate(trace)}`;
  return `${trace.getName(child)} is nearest to reference direction ${niche.index}, at a normalised distance of ${formatNumber(niche.distance, 3)}. That niche has ${formatCount(niche.members, "candidate")}, and keeps ${formatNumber(niche.survivors)}. ${describeFate(trace)}`;
}

/** @param {TracePage} trace */
function describeFate({ child, traceData }) {
  const { rank } = /** @type {Standing} */ (child.standing);
  const { last_front: last } = /** @type {Ranking} */ (traceData.ranking);
  if (rank > last.rank) return "Earlier fronts fill the population, so it is discarded.";
  if (rank < last.rank || last.survivors === last.size) return "Its whole front survives.";
  return `${formatNumber(last.survivors)} of its front's ${formatNumber(last.size)} survive, ${child.survives ? "including it" : "without it"}.`;
}

/** @param {TracePage} trace */
export function describeReplacement(trace) {
  const { child, traceData, subpopulation } = trace;
  const { subproblems = [] } = /** @type {Standing} */ (child.standing);
  const total = `Offspring take over ${formatNumber(traceData.ranking.replaced_count)} of the ${formatNumber(subpopulation.adults.count)} subproblems.`;
  if (!subproblems.length)
    return `${trace.getName(child)} improves on no neighbour's solution, or another child then improves on it. ${total}`;
  const [{ index, weights, old_score: oldScore, new_score: newScore, was_feasible: wasFeasible }, ...others] =
    subproblems;
  const reason = wasFeasible
    ? `the cost falls from ${formatNumber(oldScore)} to ${formatNumber(newScore)}`
    : "the old solution was infeasible";
  const otherText = others.length
    ? ` It also takes ${listFormat.format(others.map((other) => String(other.index)))}.`
    : "";
  return `${trace.getName(child)} takes over subproblem ${index}, with weights (${weights.map((weight) => formatNumber(weight, 2)).join(", ")}): ${reason}.${otherText} ${total}`;
}

/** @param {TracePage} trace */
export function describeFrontSurvival(trace) {
  const { last_front: last, crowding } = /** @type {Ranking} */ (trace.traceData.ranking);
  const wholeCount = last.rank + Number(last.survivors === last.size);
  const whole =
    wholeCount > 1
      ? `Fronts 1 to ${wholeCount} survive whole. `
      : wholeCount
        ? "Front 1 survives whole. "
        : "";
  const hasNiches = trace.traceData.ranking.directions;
  const rule = crowding
    ? ", those with the largest crowding distances"
    : hasNiches
      ? ", from the emptiest niches first"
      : "";
  const part =
    last.survivors < last.size
      ? `Of the ${formatNumber(last.size)} in front ${last.rank + 1}, the population takes ${formatNumber(last.survivors)}${rule}. `
      : "";
  return `${whole}${part}${describeSurvival(trace)}`;
}

/** Replacements for the descriptions that would name a best individual. @type {Record<string, (trace: TracePage) => string>} */
export const PARETO_DESCRIBERS = {
  fitness: (trace) =>
    `${describeObjectives(trace, trace.focusedIndividual)} One individual dominates another if it is no worse in any objective, and better in at least one.`,
  selection: describeParentSelection,
  evaluation: (trace) => describeObjectives(trace, trace.child),
  trials: (trace) => `${describeObjectives(trace, trace.child)} It is one of the genomes that ask returned.`,
  newcomers: (trace) =>
    `The run begins with ${formatCount(trace.subpopulation.children.count, "individual")}, with no parents. ${describeObjectives(trace, trace.child)}`,
};
