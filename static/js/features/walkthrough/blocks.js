/** The data that variation stages draw: input rows, output rows and each gene's source. */

/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { Paint } from "./genes.js" */
/** @import { Pen } from "../../lib/sketch.js" */
/** @import { Individual } from "./trace-page.js" */

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} color The colour of `name`.
 * @property {string} note
 * @property {string} [role] Replaces `name` and `note` where only one line fits.
 * @property {number[]} genes
 * @property {(position: number) => Paint} getPaint
 * @property {(position: number) => Pen} getPen Returns the thumbnail's line style at `position`.
 * @property {(position: number) => number[] | null} [getSource] Returns the source row and index of the gene at `position`.
 * @property {number[]} [marks] The indices of changed genes.
 * @property {number[]} [cuts] This row's cut points, if they differ between the parents.
 * @property {number} [child]
 */
/** @typedef {{before: Row[], after: Row[], cuts: number[], children: Individual[], key: [string, string][]}} Block */

const MAX_PARENTS = 4;

/** Maps each element of the permutation `genes` to its index. @param {number[]} genes */
const indexByGene = (genes) => new Map(genes.map((gene, position) => [gene, position]));

/** Returns a predicate: whether `tour` contains the edge that leaves a given index of `other`. @param {StageCanvas} board @param {number[]} tour @param {number[]} other */
function createEdgePredicate({ trace }, tour, other) {
  const next = new Map(tour.map((city, index) => [city, tour[(index + 1) % tour.length]]));
  return (/** @type {number} */ index) => {
    const [from, to] = [other[index], other[(index + 1) % other.length]];
    return next.get(from) === to || (!trace.scene.picture.directed && next.get(to) === from);
  };
}

/** Returns a function from a gene index of `child` to its donor's row in the block, or -1. @param {StageCanvas} board @param {Individual} child */
function createDonorLookup({ trace }, { plan: { crossover }, donors }) {
  return (/** @type {number} */ index) =>
    trace.isMultiParent || donors[index] < 0 ? donors[index] : (donors[index] ?? 0) ^ crossover.side;
}

/** Returns a function that gives the colour of each gene of `child` after crossover. @param {StageCanvas} board @param {Individual} child @returns {(position: number) => Paint} */
function createCrossoverPainter(board, child) {
  const { trace, colors } = board;
  if (!child.plan.crossover) return () => colors.population;
  const getDonorRow = createDonorLookup(board, child);
  /** @type {Paint} */
  const newGenePaint = trace.inheritance === "blend" ? [colors.series[0], colors.series[1]] : colors.good;
  return (index) =>
    getDonorRow(index) < 0
      ? newGenePaint
      : getDonorRow(index) < MAX_PARENTS
        ? colors.series[getDonorRow(index)]
        : colors.muted;
}

/** @param {StageCanvas} board @param {Individual[]} children Of one pair. @returns {Block} */
export function buildCrossoverBlock(board, children) {
  const { trace, colors } = board;
  const { selection, crossover } = children[0].plan;
  /** @type {Individual[]} */
  const parents = (
    trace.isMultiParent
      ? children[0].parents.slice(0, MAX_PARENTS)
      : selection.map((/** @type {any} */ turn) => turn.parent)
  ).map((/** @type {number} */ index) => trace.getIndividual(index));
  const [isTour, hasSeparateCuts] = [trace.kind === "tour", Boolean(trace.traceData.template)];
  /** @param {number[]} genes @param {(position: number) => Paint} getPaint @returns {(position: number) => Pen} */
  const createPenLookup = (genes, getPaint) => {
    if (!isTour) return (index) => ({ color: String(getPaint(index)) });
    const [isInFirstParent, isInSecondParent = isInFirstParent] = parents.map((parent) =>
      createEdgePredicate(board, parent.genome, genes),
    );
    const edgeColors = [colors.good, colors.series[0], colors.series[1], colors.muted];
    return (index) => ({
      color: edgeColors[+isInFirstParent(index) + 2 * +isInSecondParent(index)],
      bold: !(isInFirstParent(index) && isInSecondParent(index)),
    });
  };
  const parentGeneIndices = parents.map((parent) => (trace.isOrdered ? indexByGene(parent.genome) : null));
  const before = parents.map((parent, row) => {
    const getPaint = () => (trace.inheritance === "difference" && row ? colors.muted : colors.series[row]);
    return {
      name: trace.getName(parent),
      color: getPaint(),
      note: parent.text,
      genes: parent.genome,
      cuts: hasSeparateCuts && crossover.crossed && crossover.cuts[row] ? [crossover.cuts[row]] : [],
      getPaint,
      getPen: createPenLookup(parent.genome, getPaint),
    };
  });
  const after = children.map((child) => {
    const [genes, getDonorRow, getInheritedPaint] = [
      child.crossed,
      createDonorLookup(board, child),
      createCrossoverPainter(board, child),
    ];
    const { twice } = trace.findPermutationErrors(genes);
    const getSource = (/** @type {number} */ index) =>
      getDonorRow(index) in parents
        ? [
            getDonorRow(index),
            parentGeneIndices[getDonorRow(index)]?.get(genes[index]) ?? child.sources?.[index] ?? index,
          ]
        : null;
    const marks = twice.length ? [...genes.keys()].filter((index) => twice.includes(genes[index])) : [];
    const [color, note] =
      twice.length && board.stage !== "pairing"
        ? [colors.bad, "broken"]
        : [colors.ink, crossover.crossed ? "" : "a copy"];
    return {
      name: trace.getName(child),
      color,
      note,
      genes,
      getPaint: getInheritedPaint,
      getPen: createPenLookup(genes, getInheritedPaint),
      getSource,
      marks,
      child: child.index,
    };
  });
  /** @type {[string, string][]} */
  const key = [
    [colors.muted, "edge of both parents"],
    ...before.map(({ color, name }) => /** @type {[string, string]} */ ([color, `only ${name}'s`])),
    [colors.good, "new"],
  ];
  return {
    before,
    after,
    cuts: (!hasSeparateCuts && crossover.crossed && crossover.cuts) || [],
    children,
    key: isTour ? key : [],
  };
}

/** @param {StageCanvas} board @param {Individual} child @param {string} stage Mutation or local search. @returns {Block} */
export function buildMutationBlock(board, child, stage) {
  const { trace, colors } = board;
  const hasNoParents = !child.plan.selection;
  const [genesBefore, genes] = hasNoParents
    ? [trace.getIndividual(0).genome, child.genome]
    : trace.getGenesBeforeAndAfter(child, stage);
  const isTour = trace.kind === "tour" && !child.fault;
  const hasEdges = isTour || (trace.kind === "giant_tour" && stage === "local_search");
  const sourceIndices = child.places[stage];
  const highlightColor = stage === "mutation" ? colors.change : colors.good;
  const getPreviousPaint =
    stage === "mutation" ? createCrossoverPainter(board, child) : () => colors.population;
  const previousIndices = trace.isOrdered && !child.fault ? indexByGene(genesBefore) : null;
  const moves = stage === "mutation" ? child.movedFrom : null;
  const getSourceIndex = (/** @type {number} */ index) =>
    previousIndices?.get(genes[index]) ?? moves?.[index] ?? sourceIndices[index];
  // Mutating a tour changes edges, so both endpoints of each new edge are marked.
  const isChanged = (/** @type {number} */ index) =>
    sourceIndices[index] < 0 || (isTour && (sourceIndices.at(index - 1) ?? 0) < 0);
  const kept = new Set(sourceIndices);
  const removedIndices =
    genes.length < genesBefore.length ? [...genesBefore.keys()].filter((index) => !kept.has(index)) : [];
  const getPaint = (/** @type {number} */ index) =>
    isChanged(index) ? highlightColor : getPreviousPaint(getSourceIndex(index));
  const isImmigrant = stage === "immigration" && child.plan.immigration.replaced;
  const defaultPen = { color: isTour ? colors.muted : colors.population };
  const scores = hasNoParents
    ? [trace.getIndividual(0).text, child.text]
    : stage === "learning"
      ? [child.text, child.learned?.text]
      : ["mutation", "immigration", "repair"].includes(stage)
        ? []
        : [child.unimproved, child.text];
  const [
    before = "before",
    after = genes.some((_, index) => sourceIndices[index] < 0) || genesBefore.length !== genes.length
      ? "after"
      : "unchanged",
  ] = scores;
  return {
    before: [
      {
        name: trace.getName(child),
        color: colors.ink,
        note: before,
        role: "Before",
        genes: genesBefore,
        marks: removedIndices,
        getPaint: (index) =>
          removedIndices.length && !kept.has(index) ? colors.bad : getPreviousPaint(index),
        getPen: (index) => (kept.has(index) ? defaultPen : { color: colors.bad, bold: true }),
      },
    ],
    after: [
      {
        name: stage === "learning" ? "Its copy" : isImmigrant ? "Immigrant" : trace.getName(child),
        color: colors.ink,
        note: after,
        role: "After",
        genes,
        getPaint,
        getPen: (index) => (sourceIndices[index] < 0 ? { color: highlightColor, bold: true } : defaultPen),
        getSource: (index) => [0, getSourceIndex(index) < 0 ? index : getSourceIndex(index)],
        marks: [...genes.keys()].filter(isChanged),
        child: child.index,
      },
    ],
    cuts: [],
    children: [child],
    key: child.fault
      ? []
      : [
          [colors.bad, hasEdges ? "edge lost" : "move lost"],
          [highlightColor, hasEdges ? "edge gained" : "new move"],
        ],
  };
}
