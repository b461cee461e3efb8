/** Each stage's title, renderer and description, and the component that supplies its rule. */

import { drawVariation } from "./change.js";
import { defineDerivationStage } from "./derivation.js";
import * as say from "./descriptions.js";
import { drawDecoding } from "./labelled/decoding.js";
import { MESSY_RULES, STAGE_DESCRIBERS } from "./labelled/descriptions.js";
import * as niches from "./niches.js";
import * as paretoText from "./pareto/descriptions.js";
import * as pareto from "./pareto/drawing.js";
import { describePlacement, drawPlacement } from "./placement.js";
import { drawSelection } from "./selection.js";
import { drawMigration, drawSurvival } from "./survival.js";
import { drawTable } from "./table.js";
import * as variation from "./variation.js";

/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { TracePage } from "./trace-page.js" */

/**
 * @typedef {object} StageKind
 * @property {string} title
 * @property {(board: StageCanvas) => void} draw
 * @property {(trace: TracePage) => string} describe
 * @property {string} [componentRole]
 * @property {boolean} [showsWholePopulation] If true, the stage has no pager for individuals.
 */

/** @type {Record<string, StageKind>} */
export const STAGES = {
  fitness: { title: "Fitness", draw: drawTable, describe: say.describeFitness },
  sharing: { title: "Fitness sharing", draw: niches.drawSharing, describe: niches.describeSharing },
  neighborhood: {
    title: "Neighbourhood",
    draw: niches.drawNeighborhood,
    describe: niches.describeNeighborhood,
    componentRole: "algorithm",
  },
  contest: {
    title: "Replacement",
    draw: niches.drawContests,
    describe: niches.describeContest,
    componentRole: "survival",
  },
  selection: {
    title: "Selection",
    draw: drawSelection,
    describe: say.describeSelection,
    componentRole: "selection",
  },
  pairing: {
    title: "Pairing",
    draw: drawVariation,
    describe: variation.describePairing,
    componentRole: "crossover",
  },
  crossover: {
    title: "Crossover",
    draw: drawVariation,
    describe: variation.describeCrossover,
    componentRole: "crossover",
  },
  mutation: {
    title: "Mutation",
    draw: drawVariation,
    describe: variation.describeMutation,
    componentRole: "mutation",
  },
  immigration: { title: "Immigration", draw: drawVariation, describe: say.describeImmigration },
  learning: {
    title: "Learning",
    draw: drawVariation,
    describe: say.describeLearning,
    componentRole: "local_search",
  },
  local_search: {
    title: "Local search",
    draw: drawVariation,
    describe: variation.describeLocalSearch,
    componentRole: "local_search",
  },
  difference: defineDerivationStage("difference", "Differential mutation"),
  binomial: defineDerivationStage("binomial", "Binomial crossover"),
  velocity: defineDerivationStage("velocity", "Velocity"),
  movement: defineDerivationStage("movement", "Position"),
  adaptation: defineDerivationStage("adaptation", "Adaptation"),
  estimation: defineDerivationStage("estimation", "Estimation"),
  sampling: defineDerivationStage("sampling", "Sampling"),
  replacement: defineDerivationStage("replacement", "Survivor selection"),
  repair: {
    title: "Repair",
    draw: drawVariation,
    describe: variation.describeRepair,
    componentRole: "repair",
  },
  constraint_handling: {
    title: "Repair",
    draw: drawVariation,
    describe: variation.describeBisectionRepair,
    componentRole: "constraint_handling",
  },
  reading: { title: "Decoding", draw: drawDecoding, describe: STAGE_DESCRIBERS.reading },
  evaluation: { title: "Evaluation", draw: drawTable, describe: say.describeEvaluation },
  newcomers: { title: "New individuals", draw: drawTable, describe: say.describeNewIndividuals },
  trials: { title: "Trials", draw: drawTable, describe: say.describeTrials, componentRole: "algorithm" },
  survival: {
    title: "Survivor selection",
    draw: drawSurvival,
    describe: say.describeSurvival,
    componentRole: "survival",
    showsWholePopulation: true,
  },
  sorting: {
    title: "Fronts",
    draw: pareto.drawSorting,
    describe: paretoText.describeSorting,
  },
  crowding_distance: { title: "Crowding", draw: pareto.drawCrowding, describe: paretoText.describeCrowding },
  niching: { title: "Niching", draw: pareto.drawNiching, describe: paretoText.describeNiching },
  subproblems: {
    title: "Replacement",
    draw: pareto.drawReplacement,
    describe: paretoText.describeReplacement,
    componentRole: "algorithm",
  },
  front_survival: {
    title: "Survivor selection",
    draw: pareto.drawSurvivors,
    describe: paretoText.describeFrontSurvival,
    showsWholePopulation: true,
  },
  placement: {
    title: "Placement",
    draw: drawPlacement,
    describe: describePlacement,
  },
  migration: {
    title: "Migration",
    draw: drawMigration,
    describe: say.describeMigration,
    showsWholePopulation: true,
  },
};

/** Returns the description of `stage` in `trace`. @param {TracePage} trace @param {string} stage */
export const describeStage = (trace, stage) =>
  (
    (trace.traceData.labelled && STAGE_DESCRIBERS[stage]) ||
    (trace.scene.objectives && paretoText.PARETO_DESCRIBERS[stage]) ||
    STAGES[stage].describe
  )(trace);

/** Returns the rule text that the operator of `stage` declares. @param {TracePage} trace @param {string} stage */
export function getStageRule({ components, initializationStage, traceData, scene }, stage) {
  if (traceData.template) return MESSY_RULES[stage] ?? "";
  if (scene.sides && (stage === "fitness" || stage === "evaluation"))
    return scene.sides.scoring[Number(scene.genome === scene.sides.rivals.genome)];
  const role = STAGES[stage].componentRole;
  const component =
    role &&
    !initializationStage &&
    (components[role] ?? (components.algorithm.kind !== "genetic" && components.algorithm));
  if (!component) return "";
  const { elites } = components.algorithm;
  return `${component.title}${stage === "survival" && elites ? `, with ${elites} ${elites === 1 ? "elite" : "elites"}` : ""}: ${component.summary}`;
}
