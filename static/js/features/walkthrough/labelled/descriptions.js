/** Stage descriptions for locus-labelled chromosomes. */

import { groupIndicesByLocus } from "../../../lib/chromosomes.js";
import { formatCount, formatNumber } from "../../../lib/format.js";
import * as plain from "../descriptions.js";
import * as variation from "../variation.js";

/** @import { TracePage } from "../trace-page.js" */

/** @param {TracePage} trace */
const isMessyGa = (trace) => Boolean(trace.traceData.template);
/** @param {TracePage} trace */
const getParentNames = (trace) =>
  trace.child.plan.selection.map((/** @type {any} */ turn) =>
    trace.getName(trace.getIndividual(turn.parent)),
  );

/** Rule texts for the messy GA's stages, which have no operator to supply one. @type {Record<string, string>} */
export const MESSY_RULES = {
  selection:
    "Contests of two, without replacement: everyone enters equally often. The fitter wins, or in a tie the shorter.",
  pairing: "Cut: the longer a chromosome is, the likelier it is to be cut. Each parent has its own cut.",
  crossover: "Splice: a child is its parent's head and then the mate's tail. An uncut parent goes in whole.",
  mutation: "Flip: a gene's value changes, and its position stays.",
  reading: "The first mention of a position wins. Positions that no gene names come from the template.",
  survival: "The offspring replace all the parents.",
};

/** @type {Record<string, (trace: TracePage) => string>} */
export const STAGE_DESCRIBERS = {
  newcomers(trace) {
    const { children } = trace.subpopulation;
    const size = formatCount(trace.child.genome.length, "position");
    return `An era begins with ${formatCount(children.count, "building block")}, each naming ${size}. ${trace.getName(trace.child)} scores ${trace.child.text} over the template, and the best ${children.best_text}.`;
  },

  survival(trace) {
    if (trace.subpopulation.stages.includes("mutation")) return plain.describeSurvival(trace);
    const { adults, children } = trace.subpopulation;
    return `This primordial round only copies the winners, so it costs no evaluation: ${formatCount(adults.count, "individual")} leave ${formatCount(children.count, "copy", "copies")}.`;
  },

  pairing(trace) {
    if (!isMessyGa(trace)) return variation.describePairing(trace);
    const [names, { crossed, cuts }] = [getParentNames(trace), trace.child.plan.crossover];
    if (!crossed) return `${names[0]} pairs with ${names[1]}, but this pair is not spliced.`;
    const describeCut = (/** @type {number} */ side) =>
      `${names[side]} ${cuts[side] ? `is cut after gene ${formatNumber(cuts[side])}` : "stays whole"}`;
    return `${describeCut(0)}, and its mate ${describeCut(1)}.`;
  },

  crossover(trace) {
    const { child } = trace;
    const { crossed, cuts, side } = child.plan.crossover;
    if (!crossed || !cuts) return variation.describeCrossover(trace);
    const [own, mate] = [side, 1 - side].map((each) => getParentNames(trace)[each]);
    if (!isMessyGa(trace))
      return `${variation.describeCrossover(trace)} They stand in ${own}'s order, so the cuts part genes by that order and not by position.`;
    const [head, tail] = [0, 1].map((donor) => child.donors.filter((each) => each === donor).length);
    const isTailComplete = tail + cuts[1 - side] === trace.getIndividual(child.parents[1]).genome.length;
    const end = isTailComplete
      ? `${cuts[1 - side] ? "the last" : "all"} ${formatNumber(tail)}`
      : `${formatNumber(tail)} (as many as fit)`;
    return `${trace.getName(child)} is ${cuts[side] ? "the first" : "all"} ${formatCount(head, "gene")} of ${own}, and then ${end} of ${mate}.`;
  },

  mutation(trace) {
    const { child } = trace;
    const { positions, partners } = child.plan.mutation;
    if (!positions.length) return `${trace.getName(child)} is left as it was.`;
    const name = variation.formatInlineName(trace, child);
    if (isMessyGa(trace)) {
      const flipped = variation.formatGeneList(positions.map((/** @type {number} */ index) => index + 1));
      return `In ${name}, ${flipped} ${positions.length > 1 ? "flip their values" : "flips its value"}.`;
    }
    const [low, high] = [positions[0] + 1, partners[0] + 1].sort((individual, other) => individual - other);
    const subjectText = positions.length > 1 ? `${positions.length} stretches` : `genes ${low} to ${high}`;
    return `In ${name}, ${subjectText} are reversed. Each gene takes its position with it, so the string is the same.`;
  },

  reading(trace) {
    const { child } = trace;
    const [name, specifiedCount] = [trace.getName(child), groupIndicesByLocus(child.genotype).size];
    if (!isMessyGa(trace))
      return `Each gene of ${variation.formatInlineName(trace, child)} goes to its own position, wherever it stands. The string scores ${child.text}.`;
    const [missingCount, duplicateCount] = [
      child.string.length - specifiedCount,
      child.genome.length - specifiedCount,
    ];
    const underspecifiedText = missingCount
      ? ` It is under-specified, so the template fills the other ${formatNumber(missingCount)}.`
      : "";
    const overspecifiedText = duplicateCount
      ? ` It is over-specified: ${formatCount(duplicateCount, "later mention is", "later mentions are")} ignored.`
      : "";
    return `${name} names ${formatCount(specifiedCount, "position")}.${underspecifiedText}${overspecifiedText} The string scores ${child.text}.`;
  },
};
