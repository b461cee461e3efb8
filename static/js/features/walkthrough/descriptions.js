/** Stage descriptions with the run's values: first for the focused individual, then for the population. */

import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { describeInvalidPermutation, formatGeneList, formatInlineName, listFormat } from "./variation.js";
import { formatWeight } from "./wheel.js";

/** @import { Individual, TracePage } from "./trace-page.js" */

/** @param {TracePage} trace @param {Individual} individual */
function describeScore(trace, individual) {
  if (trace.scene.subjective) return `${trace.getName(individual)} is ${individual.text}.`;
  const fitness =
    individual.fitness === individual.value ? "" : `, and a fitness of ${formatNumber(individual.fitness)}`;
  const phenotypeText = individual.phenotype ? `develops into “${individual.phenotype}”, which ` : "";
  return `${trace.getName(individual)} ${phenotypeText}${individual.value === null ? "has no defined value" : `scores ${individual.text}${fitness}`}.`;
}

/** @param {TracePage} trace */
export function describeFitness(trace) {
  if (trace.scene.subjective) {
    const individual = trace.focusedIndividual;
    return `${trace.getName(individual)} was rated ${formatNumber(individual.fitness)}. A person's ratings are the fitness here: the values beside them only describe.`;
  }
  const { adults } = trace.subpopulation;
  const best = trace.traceData.goal === "max" ? "highest" : "lowest";
  const { generation } = trace.traceData;
  const populationText = `${formatCount(adults.count, "individual")}${generation ? ` in generation ${formatNumber(generation - 1)}` : ""}`;
  const mean = adults.mean_text ? `, and the mean is ${adults.mean_text}` : "";
  return `${describeScore(trace, trace.focusedIndividual)} Of ${populationText}, the best (${best}) scores ${adults.best_text}${mean}.`;
}

/** @param {TracePage} trace */
export function describeSelection(trace) {
  const { components, subpopulation } = trace;
  const turn = trace.focusedTurn;
  const parent = trace.getIndividual(turn.parent);
  const [name, turnNumber] = [trace.getName(parent), formatNumber(turn.turn + 1)];
  const totals = `In ${formatCount(subpopulation.counts.turns, "turn")}, ${formatNumber(subpopulation.counts.parents)} of the ${formatCount(subpopulation.adults.count, "individual")} ${subpopulation.counts.parents === 1 ? "gets" : "get"} to breed.`;
  if (turn.entrants?.length === 1)
    return `${name} is drawn at random, and has no rival in contest ${turnNumber}. ${totals}`;
  if (turn.entrants) {
    const reason = turn.upsets
      ? "in an upset, for being drawn first"
      : turn.spins === undefined
        ? `as no entrant is fitter than its ${formatNumber(parent.fitness)}`
        : "by a spin of the entrants' own wheel";
    return `${name} wins contest ${turnNumber} ${reason}. ${totals}`;
  }
  if (turn.spins !== undefined) {
    const pointer = components.selection.sampling === "universal" ? "Pointer" : "Spin";
    const slice = `${formatPercent(parent.slice_end - parent.share, 1).replace("-", "")} to ${formatPercent(parent.slice_end, 1)}`;
    const { wheel } = subpopulation;
    const details =
      wheel && wheel.formula !== "{}"
        ? `Its weight is ${formatWeight(wheel, parent)}, of ${formatNumber(wheel.total)} in all.`
        : totals;
    const isOnBoundary = turn.spins > 0 && Math.abs(turn.spins - parent.slice_end + parent.share) < 1e-12;
    const rule = isOnBoundary ? " A boundary belongs to the slice that starts there." : "";
    return `${pointer} ${turnNumber} stops at ${formatPercent(turn.spins, 1)}, in the slice of ${name}, which runs from ${slice}.${rule} ${details}`;
  }
  if (turn.ranks !== undefined)
    return `Turn ${turnNumber} goes to ${name}, whose rank is ${formatNumber(turn.ranks + 1)}. ${totals}`;
  if (trace.traceData.archive)
    return `${name} is drawn at random: every elite has the same chance, whatever its quality. ${totals}`;
  if (components.selection?.version)
    return `${components.selection.kind} returns ${name} for turn ${turnNumber}. ${totals}`;
  if (components.algorithm.kind === "edge_assembly")
    return `The ${formatNumber(subpopulation.adults.count)} tours stand in a random ring, and each mates with the next: ${listFormat.format(trace.child.plan.selection.map((/** @type {any} */ each) => trace.getName(trace.getIndividual(each.parent))))} are one pair.`;
  if (components.algorithm.kind !== "evolution_strategy")
    return `${name} is picked by hand for turn ${turnNumber}. ${totals}`;
  const eligible = formatNumber(Math.min(components.algorithm.parents, subpopulation.adults.count));
  return `${name} is drawn at random from the ${eligible} that ${components.algorithm.survival === "tournament" ? "beat most opponents" : "score best"}. ${totals}`;
}

/** @param {TracePage} trace */
export function describeImmigration(trace) {
  const { counts, children } = trace.subpopulation;
  const outcome = trace.child.plan.immigration.replaced
    ? "is replaced by a random immigrant, which inherits no genes"
    : "is not replaced";
  return `${trace.getName(trace.child)} ${outcome}. Immigrants replace ${formatNumber(counts.immigration)} of the ${formatCount(children.count, "child", "children")}.`;
}

/** @param {TracePage} trace */
export function describeLearning(trace) {
  const { child } = trace;
  return `${trace.getName(child)} scores ${child.text}. After local search, a copy of it scores ${child.learned?.text}. The child gets the copy's fitness and keeps its own genes, so what it learned is not inherited.`;
}

/** @param {TracePage} trace */
export function describeEvaluation(trace) {
  const { child } = trace;
  const { adults, children } = trace.subpopulation;
  if (child.fault)
    return `${trace.getName(child)} cannot be scored.${describeInvalidPermutation(trace, child)}`;
  if (trace.scene.subjective)
    return `${trace.getName(child)} is ${child.text}. It has no fitness until a person has seen it.`;
  if (trace.scene.dynamic)
    return `${describeScore(trace, child)} The offspring's best is ${children.best_text}. When the objective has changed, parents are evaluated again before they compete with offspring.`;
  if (trace.scene.relative)
    return `${describeScore(trace, child)} The offspring's best is ${children.best_text}. The parents' earlier values were won against other rivals, so they are no comparison.`;
  const mean =
    children.mean_text && adults.mean_text
      ? `, and their mean ${children.mean_text} against ${adults.mean_text}`
      : "";
  return `${describeScore(trace, child)} The offspring's best is ${children.best_text} against the parent population's ${adults.best_text}${mean}.`;
}

/** @param {TracePage} trace */
export function describeNewIndividuals(trace) {
  const { children } = trace.subpopulation;
  /** @type {Record<string, string>} */
  const causes = {
    founding: `The run begins with ${formatCount(children.count, "individual")}, with no parents.`,
    catastrophe: `The best has stalled, so a restart brings ${formatCount(children.count, "random individual")}.`,
    redraw: `These rivals do not evolve: ${formatCount(children.count, "new one")} are drawn at random.`,
    restart: `No tour could be improved, so ${formatCount(children.count, "new one")} are built.`,
  };
  return `${causes[trace.initializationStage ?? ""]} ${describeScore(trace, trace.child)}`;
}

/** @param {TracePage} trace */
export function describeSurvival(trace) {
  const { adults, children } = trace.subpopulation;
  const offspringText = trace.initializationStage
    ? formatCount(children.count, "new individual")
    : formatCount(children.count, "child", "children");
  const formatSubsetSize = (/** @type {number} */ subsetSize, /** @type {number} */ total) =>
    subsetSize === 0 ? "none" : subsetSize === total ? "all" : formatNumber(subsetSize);
  const isShared =
    "sharing_baseline" in trace.subpopulation &&
    !["generational", "age"].includes(trace.components.survival.kind);
  const sharingText = isShared
    ? " Parents and offspring share their fitness here, except for the elites."
    : "";
  return `${trace.nextGenerationName} is made of ${formatSubsetSize(children.staying, children.count)} of the ${offspringText} and ${formatSubsetSize(adults.staying, adults.count)} of the ${formatCount(adults.count, "parent")}.${sharingText}`;
}

/** @param {TracePage} trace */
export function describeMigration({ traceData, page }) {
  const { to, count: migrantCount, migrants, displaced } = traceData.migration[page.island];
  const [migrantsText, displacedText] =
    migrantCount === 1
      ? ["a copy of its fittest", "the least fit"]
      : [`copies of its ${migrantCount} fittest`, `the ${migrantCount} least fit`];
  return `Island ${page.island + 1} sends ${migrantsText} (${formatNumber(migrants[0])}) to island ${to + 1}, in place of ${displacedText} there (${formatNumber(displaced.at(-1))}). Every island does likewise.`;
}

/** @param {TracePage} trace */
export function describeTrials(trace) {
  const { child, subpopulation } = trace;
  const plan = child.plan.trials;
  const [name, total] = [trace.getName(child), formatCount(subpopulation.children.count, "trial")];
  const best = `The best of ${total} scores ${subpopulation.children.best_text}.`;
  if (plan.found)
    return `${name} holds ${formatNumber([plan.found].flat().filter(Boolean).length)} building blocks, which are never given up, and scores ${child.text}. ${best}`;
  if (trace.components.algorithm.version)
    return `${name} is one of the genomes that ask returned, and scores ${child.text}. ${best}`;
  if (plan.verdicts === undefined)
    return `${name} is a fresh random guess, and scores ${child.text}. ${best}`;
  const totals =
    `Of ${total}, ${formatNumber(subpopulation.counts.verdicts[1] + subpopulation.counts.verdicts[2])} are kept or noted.`.replace(
      " or noted",
      trace.components.algorithm.kind === "sahc" ? " or noted" : "",
    );
  if (plan.restarts)
    return `No change gains anything, so ${formatInlineName(trace, child)} starts afresh at random, and scores ${child.text}. ${totals}`;
  const genesText = trace.isOrdered
    ? formatGeneList([plan.positions + 1, plan.amounts + 1].sort((a, b) => a - b))
    : formatGeneList([plan.positions + 1]);
  const temperatureText =
    plan.temperatures === undefined ? "" : ` at temperature ${formatNumber(plan.temperatures, 3)}`;
  const outcomeText = [
    `It is undone${temperatureText}, back to ${formatNumber(plan.standing)}`,
    `It is kept${temperatureText}`,
    "It is noted as this pass's best gain so far",
  ][plan.verdicts];
  return `${name} ${trace.kind === "tour" ? "reverses the stretch between" : trace.isOrdered ? "swaps" : "changes"} ${genesText}, and scores ${child.text}. ${outcomeText}. ${totals}`;
}
