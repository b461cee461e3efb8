/** Descriptions of the initialisation and variation stages. */

import { formatCount, formatNumber } from "../../lib/format.js";
import { sum } from "../../lib/geometry.js";
import * as trees from "./trees/descriptions.js";

/** @import { Individual, TracePage } from "./trace-page.js" */

export const listFormat = new Intl.ListFormat("en-GB");
const MAX_LISTED_GENES = 4;

/** @param {TracePage} trace @param {Individual} individual */
export const formatInlineName = (trace, individual) =>
  trace.getName(individual).replace(/^\w/, (first) => first.toLowerCase());
/** Formats `positions` as "gene 3", "genes 3 and 7" or "12 genes". @param {number[]} positions 1-based. */
export const formatGeneList = (positions) =>
  positions.length > MAX_LISTED_GENES
    ? formatCount(positions.length, "gene")
    : `gene${positions.length > 1 ? "s" : ""} ${listFormat.format(positions.map((index) => formatNumber(index)))}`;
/** @param {number[]} sourceIndices */
const getChangedPositions = (sourceIndices) =>
  sourceIndices.flatMap((sourceIndex, index) => (sourceIndex < 0 ? [index + 1] : []));
/** Returns a note that gene counts cover only the genes included in `traceData`. @param {TracePage} trace */
const formatWindowNote = ({ traceData }) =>
  traceData.window.genes < traceData.sizes.genes
    ? ` (of the first ${formatNumber(traceData.window.genes)})`
    : "";

/**
 * Returns the operator's own text for `stage` with its placeholders filled in, or undefined if it has none.
 * @param {TracePage} trace @param {string} stage
 */
function formatNarration(trace, stage) {
  const { child } = trace;
  const parents = child.parents.map((index) => trace.getIndividual(index) ?? { index });
  const [own, mate, third] = parents.slice(0, 3).map((parent) => trace.getName(parent));
  const [kept, taken, created] = countByDonor(child);
  const [genesBefore, genesAfter] = trace.getGenesBeforeAndAfter(child, stage);
  /** @type {Record<string, () => string>} */
  const placeholders = {
    child: () => formatInlineName(trace, child),
    own: () => own,
    mate: () => mate,
    third: () => third,
    parents: () => formatCount(parents.length, "parent"),
    kept: () => formatCount(kept, "gene"),
    taken: () => formatNumber(taken),
    created: () => formatCount(created, "gene"),
    own_gene: () => formatNumber(parents[0].genome[0]),
    mate_gene: () => formatNumber(parents[1].genome[0]),
    child_gene: () => formatNumber(child.crossed[0]),
    length_change: () =>
      formatCount(Math.abs(genesAfter.length - genesBefore.length), trace.kind === "moves" ? "move" : "gene"),
  };
  return child.narration?.[stage]
    ?.replace(/\{(\w+)\}/g, (text, name) => placeholders[name]?.() ?? text)
    .replace(/^\w/, (first) => first.toUpperCase());
}

/** Counts the genes of `child` from its first parent, from the mate and from neither. @param {Individual} child */
const countByDonor = ({ donors }) =>
  [0, 1, -1].map((donor) => donors.filter((each) => each === donor).length);

/** @param {TracePage} trace */
export function describePairing(trace) {
  if (trace.inheritance === "subtrees") return trees.describePairing(trace);
  const { child, subpopulation } = trace;
  const { selection: turns, crossover: plan } = child.plan;
  const [first, second] = turns.map((/** @type {any} */ turn) =>
    trace.getName(trace.getIndividual(turn.parent)),
  );
  const pair = `${first} pairs with ${first === second ? "itself" : second}`;
  if (!trace.inheritance)
    return `${pair}, and they try ${formatCount(plan.tried, "child", "children")}: each is ${first} with a few of ${second}'s edges.`;
  const totals =
    subpopulation.counts.turns === 2
      ? ""
      : `Of ${formatCount(subpopulation.counts.turns / 2, "pair")}, ${formatNumber(subpopulation.counts.crossed)} ${subpopulation.counts.crossed === 1 ? "is" : "are"} crossed.`;
  if (!plan.crossed) return `${pair}, but this pair is not crossed. ${totals}`;
  const narration = formatNarration(trace, "pairing");
  if (narration) return `${narration}. ${totals}`;
  if (!plan.cuts?.length) return `${pair}, and they will be crossed. ${totals}`;
  const maxLength = Math.max(...child.parents.map((index) => trace.getIndividual(index).genome.length));
  if (trace.kind === "moves" && plan.cuts[0] >= maxLength)
    return `${pair}, but they are cut after place ${formatNumber(plan.cuts[0])}, where neither has any moves left. ${totals}`;
  const inner = plan.cuts.filter((/** @type {number} */ cut) => cut > 0);
  const locationText = [plan.cuts[0] ? "" : "at the start", `after ${formatGeneList(inner)}`]
    .filter(Boolean)
    .join(" and ");
  return `${pair}, and ${plan.cuts.length > MAX_LISTED_GENES ? `${plan.cuts.length} cuts fall` : `the ${plan.cuts.length > 1 ? "cuts fall" : "cut falls"} ${locationText}`}. ${totals}`;
}

/** @param {TracePage} trace @param {Individual} child */
export function describeInvalidPermutation(trace, child) {
  const { twice, missing } = trace.findPermutationErrors(child.crossed);
  const [duplicatesText, missingText] = [twice, missing].map((each) =>
    listFormat.format(each.slice(0, 6).map((gene) => trace.formatGene(gene))),
  );
  return twice.length
    ? ` It is broken: it has ${duplicatesText} more than once, and lacks ${missingText}.`
    : "";
}

/** @param {TracePage} trace */
export function describeCrossover(trace) {
  if (trace.inheritance === "subtrees") return trees.describeCrossover(trace);
  const { child } = trace;
  const plan = child.plan.crossover;
  const name = trace.getName(child);
  const [own, other] = child.parents.map((index) => trace.getName(trace.getIndividual(index) ?? { index }));
  const [kept, taken, created] = countByDonor(child);
  if (!trace.inheritance) {
    // Edge assembly has no crossover operator: it keeps the best of a pair's candidate children.
    if (!plan.crossed) return `No child of ${own} is shorter than it, so it stays as it is.`;
    return `The chosen child is ${own} with ${formatCount(plan.added.length, "edge")} replaced, which takes it from ${trace.getIndividual(child.parents[0]).text} to ${child.text}.`;
  }
  if (!plan.crossed) return `${name} is a plain copy of ${own}, since its pair is not crossed.`;
  if (trace.inheritance === "edges")
    return `${name} has ${formatCount(kept, "edge")} that ${own} has, ${formatNumber(taken)} that only ${other} has, and ${formatNumber(created)} that neither has.`;
  const text =
    formatNarration(trace, "crossover") ??
    (trace.inheritance === "genes"
      ? `${name} keeps ${formatCount(kept, "gene")} of ${own} and takes ${formatNumber(taken)} from ${other}`
      : `${name} matches ${own} at ${formatCount(kept, "position")}, only ${other} at ${formatNumber(taken)}, and neither at ${formatNumber(created)}`);
  const discardedTwinText =
    trace.subpopulation.children.count * 2 <= trace.subpopulation.counts.turns
      ? " Its twin is not born."
      : "";
  return `${text}${trace.inheritance === "blend" ? "" : formatWindowNote(trace)}.${describeInvalidPermutation(trace, child)}${discardedTwinText}`;
}

/** @param {TracePage} trace */
function describeChildMutation(trace) {
  if (trace.kind === "tree" && "nodes" in trace.child.plan.mutation) return trees.describeMutation(trace);
  const { child } = trace;
  const plan = child.plan.mutation;
  const [genesBefore, genesAfter] = trace.getGenesBeforeAndAfter(child, "mutation");
  const changed = getChangedPositions(child.places.mutation);
  const name = formatInlineName(trace, child);
  if (String(genesBefore) === String(genesAfter))
    return `${trace.getName(child)} ${plan.positions?.length ? "mutates, but comes out the same" : "is left as it was"}${formatWindowNote(trace)}.`;
  const edges =
    trace.kind === "tour" && !child.fault ? `, which changes ${formatCount(changed.length, "edge")}` : "";
  const narration = formatNarration(trace, "mutation");
  if (narration) return `${narration}${edges}.`;
  if (!changed.length)
    return `${trace.getName(child)} loses ${formatCount(genesBefore.length - genesAfter.length, "gene")}.`;
  if (edges) return `${trace.getName(child)} is rearranged${edges}.`;
  if (changed.length > 1)
    return `In ${name}, ${formatGeneList(changed)}${formatWindowNote(trace)} ${trace.kind === "bits" ? "flip" : "change"}.`;
  const [from, to] = [genesBefore, genesAfter]
    .map((each) => each[changed[0] - 1] ?? 4)
    .map((gene) => (trace.kind === "reals" ? formatNumber(gene, 6) : trace.formatGene(gene)));
  return `In ${name}, gene ${formatNumber(changed[0])} ${trace.kind === "bits" ? "flips" : "changes"} from ${from} to ${to}.`;
}

/** @param {TracePage} trace */
export function describeMutation(trace) {
  const { counts, children } = trace.subpopulation;
  const stepSizes = [trace.child.plan.mutation.strengths ?? []].flat();
  const stepSizeName =
    trace.kind === "reals" ? "mean step size σ, as a fraction of the range," : "mutation rate";
  const stepSizeText = stepSizes.length
    ? ` Its ${stepSizeName} is ${formatNumber(sum(stepSizes) / stepSizes.length, 3)}.`
    : "";
  const raisedRate = trace.child.plan.mutation.hypermutation_rate;
  const burstText = raisedRate
    ? ` The best got worse, so hypermutation has raised the rate to ${formatNumber(raisedRate, 3)}.`
    : "";
  return `${describeChildMutation(trace)}${stepSizeText}${burstText} Mutation changes ${formatNumber(counts.mutation)} of the ${formatCount(children.count, "child", "children")}.`;
}

/** @param {TracePage} trace */
export function describeRepair(trace) {
  const { child, subpopulation } = trace;
  const changed = getChangedPositions(child.places.repair);
  const changes = trace.kind === "tour" ? formatCount(changed.length, "edge") : formatGeneList(changed);
  const outcome = changed.length
    ? `In ${formatInlineName(trace, child)}, repair changes ${changes}`
    : `${trace.getName(child)} is left as it was`;
  return `${outcome}${formatWindowNote(trace)}. Repair changes ${formatNumber(subpopulation.counts.repair)} of the ${formatCount(subpopulation.children.count, "child", "children")}.`;
}

/** @param {TracePage} trace */
export function describeBisectionRepair(trace) {
  const { child, subpopulation } = trace;
  const outcome = getChangedPositions(child.places.constraint_handling).length
    ? `moves towards a feasible parent, and its score goes from ${child.unimproved} to ${child.text}`
    : child.feasible
      ? "needs no repair"
      : "stays infeasible, since no step found a feasible point";
  return `${trace.getName(child)} ${outcome}. Repair changes ${formatNumber(subpopulation.counts.constraint_handling)} of the ${formatCount(subpopulation.children.count, "child", "children")}.`;
}

/** @param {TracePage} trace */
export function describeLocalSearch(trace) {
  const { child, subpopulation } = trace;
  const changed = getChangedPositions(child.places.local_search).length;
  const [genesBefore, genesAfter] = trace.getGenesBeforeAndAfter(child, "local_search");
  const narration = formatNarration(trace, "local_search");
  if (narration)
    return `${narration}. It ends with ${formatCount(changed, "gene")} changed${formatWindowNote(trace)}, and its score goes from ${child.unimproved} to ${child.text}.`;
  if (!child.plan.selection) {
    return `The tour tries ${formatCount(child.plan.local_search.tried, "move")}, ends with ${formatCount(changed, "edge")} changed, and goes from ${trace.getIndividual(0).text} to ${child.text}.`;
  }
  const actionText =
    genesAfter.length < genesBefore.length
      ? `drops ${formatCount(genesBefore.length - genesAfter.length, "move")}`
      : `changes ${formatCount(changed, { tour: "edge", tree: "constant" }[trace.kind] ?? "gene")}${formatWindowNote(trace)}`;
  const effect =
    child.unimproved === child.text
      ? `and still scores ${child.text}`
      : `and its score goes from ${child.unimproved} to ${child.text}`;
  const summary =
    changed || genesAfter.length < genesBefore.length
      ? `${actionText}, ${effect}${child.unrepaired ? " after repair" : ""}`
      : "is left as it was";
  return `${trace.getName(child)} ${summary}. Local search changes ${formatNumber(subpopulation.counts.local_search)} of the ${formatCount(subpopulation.children.count, "child", "children")}.`;
}
