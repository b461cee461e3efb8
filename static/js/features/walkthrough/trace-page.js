/** One page of a trace, prepared for the renderers and descriptions. See docs/reference/explanations.md for the JSON. */

import { groupByKey } from "../../lib/collections.js";
import { formatNumber } from "../../lib/format.js";
import { formatGene } from "../../lib/genes.js";
import { clamp } from "../../lib/geometry.js";
import { substituteChromosomes } from "./labelled/trace.js";

/** @import { DerivationStep, Json, Scene, Standing } from "../../api/types.js" */

/**
 * A population member or a child. Only children have the fields from `parents` on.
 * @typedef {object} Individual
 * @property {number} index
 * @property {number | null} value
 * @property {number | null} fitness
 * @property {string} text
 * @property {boolean} [feasible]
 * @property {(number | null)[]} [objectives] Present only if there are several, like the next property.
 * @property {string} [fitness_text] Empty if the fitness plays no part in selection.
 * @property {number[]} genome
 * @property {string} phenotype
 * @property {number} share
 * @property {number} slice_end
 * @property {number} matings
 * @property {number | null} [unshared_fitness]
 * @property {number} [niche_count]
 * @property {number[]} parents
 * @property {boolean} [survives]
 * @property {number[]} crossed
 * @property {number[]} donors
 * @property {number[]} [mutated]
 * @property {number[]} [unreplaced]
 * @property {{genome: number[], text: string}} [learned] The result of a Baldwinian local search.
 * @property {number[]} [unrepaired]
 * @property {string} [unimproved]
 * @property {Record<string, number[]>} places
 * @property {string | null} [fault]
 * @property {Json} plan
 * @property {Record<string, string>} [narration] The operators' own text, by stage.
 * @property {Record<string, DerivationStep>} [derivation] The worked steps of an algorithm without operators.
 * @property {Standing} [standing] Its Pareto rank, and what else decides its survival.
 * @property {import("../../api/types.js").Placement} [placement] Its contest for a cell in MAP-Elites.
 * @property {number[][]} genotype Present only for locus-labelled genes, like the next three properties.
 * @property {number[]} string The decoded genotype.
 * @property {number[]} [sources] Each gene's index in its donor.
 * @property {number[]} [movedFrom] Each gene's index before mutation.
 */
/** @typedef {{turn: number, parent: number, spins: number, entrants?: number[], upsets?: boolean, ranks?: number, is_local?: boolean}} Turn */

export const MAX_ROWS = 10;
const PAGE_SIZE = 8;
const IN_PLACE_STAGES = ["mutation", "immigration", "local_search", "repair", "constraint_handling"];
const INITIALIZATION_STAGES = ["founding", "catastrophe", "restart", "redraw", "blocks"];

/** Returns the subpopulation and the page that contain `child`. @param {Json[]} subpopulations @param {number} child */
export function findPage(subpopulations, child) {
  const island = subpopulations.findLastIndex((subpopulation) => subpopulation.children.first <= child);
  const { first, count } = subpopulations[island].children;
  const start = count <= MAX_ROWS ? 0 : PAGE_SIZE * Math.floor((child - first) / PAGE_SIZE);
  return {
    island,
    first: first + start,
    count: count <= MAX_ROWS ? count : Math.min(PAGE_SIZE, count - start),
  };
}

/** Returns the page of at most `maxCount` `items` that contains index `focus`. @template T @param {T[]} items @param {number} maxCount @param {number} focus */
export function getVisibleItems(items, maxCount, focus) {
  const size = Math.ceil(items.length / Math.ceil(items.length / Math.max(1, maxCount)));
  const first = size * Math.floor(focus / size);
  return items.slice(first, first + size);
}

export class TracePage {
  /** @param {Json} traceData @param {import("./walkthrough.js").TraceSource} source @param {number} focus A child's index. */
  constructor(traceData, { scene, firstLabel = 1, firstAdult = 0 }, focus) {
    traceData = substituteChromosomes(traceData);
    this.traceData = traceData;
    /** @type {Scene} */
    this.scene = scene;
    this.firstLabel = firstLabel;
    this.firstAdult = firstAdult;
    this.page = findPage(traceData.broods, focus);
    /** @type {Json} */
    this.subpopulation = traceData.broods[this.page.island];
    /** The algorithm and its operators, by role. @type {Json} */
    this.components = traceData.parts;
    /** How the crossover operator derives a child from its parents, if there is one. @type {string | undefined} */
    this.inheritance = this.components.crossover?.inheritance;
    this.kind = traceData.labelled ? "labelled" : scene.genome.kind;
    this.isOrdered = ["tour", "giant_tour", "permutation"].includes(this.kind);
    /** @type {Map<number, Individual>} */
    this.individualsByIndex = new Map(
      traceData.adults.map((/** @type {Individual} */ individual) => [individual.index, individual]),
    );
    /** @type {Individual[]} */
    this.children = traceData.children
      .slice(this.page.first - traceData.window.first)
      .slice(0, this.page.count);
    this.child = this.children[focus - this.page.first];

    const { first, count } = this.subpopulation.adults;
    /** This island's individuals that the trace includes. */
    this.population = [...this.individualsByIndex.values()].filter(
      ({ index }) => first <= index && index < first + count,
    );
    const withGenomes = this.population.filter((individual) => individual.genome);
    const start = Math.max(
      0,
      withGenomes.findIndex(({ index }) => index >= this.page.first),
    );
    /** The population members on this page. */
    this.listedIndividuals = count <= MAX_ROWS ? withGenomes : withGenomes.slice(start, start + PAGE_SIZE);
    this.focusedIndividual =
      this.listedIndividuals[clamp(focus - this.page.first, 0, this.listedIndividuals.length - 1)];

    /** @type {Turn[]} */
    const turns = this.children.flatMap((child) => child.plan.selection ?? []);
    this.turns = [...new Map(turns.map((turn) => [turn.turn, turn])).values()];
    const genes = [...this.children, ...this.listedIndividuals].flatMap((individual) =>
      individual.genome.slice(0, 300),
    );
    this.range = [Math.min(...genes), Math.max(...genes)];
    /** The width of a gene label, in ems. */
    this.geneWidth = 0.45 + 0.62 * Math.max(1, ...genes.map((gene) => this.formatGene(gene).length));
  }

  /** Whether the pages of children cannot list every adult, as in a steady state. */
  get hasSeparateAdultPages() {
    const { adults, children } = this.subpopulation;
    return adults.count > children.count;
  }

  /** Returns the first index and the size of the page of adults that contains `index`. @param {number} index */
  findAdultPage(index) {
    const { adults } = this.subpopulation;
    return findPage([{ children: adults }], index);
  }

  /** Lists the page of adult `index`, whose genomes are in `traceData`, and focuses it. @param {Json} traceData @param {number} index */
  focusAdult(traceData, index) {
    const { first, count } = this.findAdultPage(index);
    this.listedIndividuals = substituteChromosomes(traceData).adults.filter(
      (/** @type {Individual} */ adult) => first <= adult.index && adult.index < first + count,
    );
    this.focusedIndividual = this.listedIndividuals[index - first];
  }

  /** The stage names, in order. @returns {string[]} */
  get stages() {
    const { stages, adults: population } = this.subpopulation;
    const migration = this.traceData.migration ? ["migration"] : [];
    if (this.initializationStage === "blocks") return ["newcomers", "reading"];
    if (this.traceData.template && !stages.includes("mutation")) return ["fitness", "selection", "survival"];
    if (this.initializationStage)
      return population.count ? ["fitness", "newcomers", "survival", ...migration] : ["newcomers"];
    if (this.child.derivation) {
      const steps = Object.keys(this.child.derivation);
      const hasReplacement = steps.at(-1) === "replacement";
      return ["fitness", ...steps.toSpliced(steps.length - Number(hasReplacement), 0, "evaluation")];
    }
    if (!stages.includes("selection")) return stages;
    const isCellular = "neighbors" in this.child.plan.selection[0];
    const isUsed = (/** @type {string} */ stage) =>
      stages.includes(stage) && this.components[stage]?.kind !== "none";
    return [
      "fitness",
      ...["sharing"].filter(isUsed),
      isCellular ? "neighborhood" : "selection",
      ...(isUsed("crossover") ? ["pairing", "crossover"] : []),
      ...[...IN_PLACE_STAGES, "learning"].filter(isUsed),
      ...(this.traceData.labelled ? ["reading"] : []),
      ...["evaluation"].filter(isUsed),
      ...(isCellular || this.child.plan.survival?.rivals !== undefined ? ["contest"] : []),
      ...this.#survivalStages,
      ...migration,
    ];
  }

  get #survivalStages() {
    const { ranking } = this.traceData;
    if (ranking?.replacements) return ["subproblems"];
    if (ranking) return ["sorting", ranking.crowding ? "crowding_distance" : "niching", "front_survival"];
    if (this.child.placement) return ["placement"];
    return this.components.survival || this.components.algorithm.kind !== "genetic" ? ["survival"] : [];
  }

  /** The stage that generated the children, if they have no parents. */
  get initializationStage() {
    return INITIALIZATION_STAGES.find((stage) => this.subpopulation.stages.includes(stage));
  }

  /** Whether the fitness used by selection differs from the objective value. */
  get hasOwnFitness() {
    if (this.scene.objectives) return Boolean(this.child.fitness_text);
    return [...this.listedIndividuals, ...this.children].some(({ value, fitness }) => value !== fitness);
  }

  /** Whether parents are selected per child rather than per pair. */
  get isMultiParent() {
    return this.inheritance === "pool" || this.inheritance === "difference";
  }

  /** The children, grouped by their parents. */
  get siblingGroups() {
    const getPairKey = (/** @type {Individual} */ child) => child.plan.selection[0].turn;
    const groups = groupByKey(this.children, (child) =>
      this.isMultiParent ? -1 - child.index : getPairKey(child),
    );
    return [...groups.values()];
  }

  /** @param {number} index */
  getIndividual(index) {
    return /** @type {Individual} */ (this.individualsByIndex.get(index));
  }

  /** @param {Individual} individual */
  getName(individual) {
    if (!individual.parents || this.initializationStage === "founding")
      return `#${individual.index + this.firstAdult}`;
    if (!individual.plan.selection && individual.plan.local_search)
      return this.kind === "tour" ? "The tour" : "The child";
    return `${this.initializationStage ? "New" : individual.plan.trials ? "Trial" : "Child"} ${individual.index + 1}`;
  }

  /** The selection that chose the focused child's parent. @returns {Turn} */
  get focusedTurn() {
    return this.child.plan.selection[this.child.plan.crossover.side];
  }

  /** The display name of the next generation. */
  get nextGenerationName() {
    const { generation, broods } = this.traceData;
    const generationName = generation ? `generation ${formatNumber(generation)}` : "the next generation";
    return broods.length > 1
      ? `Island ${this.page.island + 1}'s ${generationName}`
      : generationName[0].toUpperCase() + generationName.slice(1);
  }

  /** The child on this page that variation changed most, which is the default focus. */
  get mostChangedChild() {
    const scoreChanges = (
      /** @type {Individual} */ { plan, parents, crossed, mutated, genome, standing, survives },
    ) => {
      // Crossing identical parents, or swapping whole trees, produces no visible change.
      const isNovel = parents?.every(
        (index) => String(this.getIndividual(index)?.genome) !== String(crossed),
      );
      return (
        (plan.immigration?.replaced ? -8 : 0) +
        // With several objectives, a survivor within its front has the fullest explanation.
        (standing && survives ? 4 + 4 * Number(standing.crowding?.distance !== null) : 0) +
        (plan.crossover?.crossed ? 2 + 2 * Number(isNovel) : 0) +
        Number(String(crossed) !== String(mutated ?? genome))
      );
    };
    return this.children.reduce((best, child) => (scoreChanges(child) > scoreChanges(best) ? child : best));
  }

  /** @param {Individual} individual @param {boolean} isShort Keeps only the first term's name. */
  formatFitness({ fitness, fitness_text: text, feasible }, isShort) {
    if (text && isShort) return text.replace(/, \w+ /g, ", ");
    return text || (text === undefined || !feasible ? formatNumber(fitness) : "feasible");
  }

  /** @param {number} gene @returns {string} */
  formatGene(gene) {
    if (this.traceData.labelled) return String((gene >> 1) + 1); // The locus is the widest part of the label.
    return formatGene(this.scene, gene, this.firstLabel);
  }

  /** Returns the genes of `child` before and after `stage`. @param {Individual} child @param {string} stage */
  getGenesBeforeAndAfter(child, stage) {
    if (stage === "learning" && child.learned) return [child.genome, child.learned.genome];
    const stages = IN_PLACE_STAGES.filter((each) => each === stage || child.places?.[each]);
    /** @type {Record<string, number[] | undefined>} */
    const inputs = { mutation: child.crossed, immigration: child.unreplaced, repair: child.unrepaired };
    const getInput = (/** @type {string} */ each) => inputs[each] ?? child.mutated ?? child.crossed;
    const nextStage = stages[stages.indexOf(stage) + 1];
    return [getInput(stage), stages.includes(stage) && nextStage ? getInput(nextStage) : child.genome];
  }

  /** Returns the duplicate and missing elements of the invalid permutation `genes`. @param {number[]} genes */
  findPermutationErrors(genes) {
    const counts = genes.map(() => 0);
    for (const gene of this.isOrdered && this.traceData.window.genes === this.traceData.sizes.genes
      ? genes
      : [])
      counts[gene]++;
    const filterGenesByCount = (/** @type {(count: number) => boolean} */ predicate) =>
      counts.flatMap((n, gene) => (predicate(n) ? [gene] : []));
    const twice = filterGenesByCount((count) => count > 1);
    return { twice, missing: twice.length ? filterGenesByCount((count) => count === 0) : [] };
  }
}
