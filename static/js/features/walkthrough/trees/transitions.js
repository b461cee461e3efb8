/** The trees before and after a stage, with each node's source. */

import { parseTree } from "../../../lib/tree.js";

/** @import { TreeNode } from "../../../lib/tree.js" */
/** @import { StageCanvas } from "../stage-canvas.js" */
/** @import { Individual, TracePage } from "../trace-page.js" */

/**
 * @typedef {object} Figure
 * @property {string} title
 * @property {string} titleColor The title's CSS colour.
 * @property {TreeNode[]} nodes
 * @property {(node: number) => string} getColor
 * @property {number} root The root index of the removed or inserted subtree, or -1.
 * @property {(node: number) => number[] | null} [getSource] Returns the source figure and node indices of `node`.
 * @property {number} [child]
 */
/** @typedef {{before: Figure[], after: Figure[]}} TreeTransition */

/** @param {TracePage} trace @param {number[]} genes */
export const decodeTree = (trace, genes) => parseTree(genes, trace.scene.genome.arities ?? {});

/** Returns whether `child` received the mate's subtree, which is rejected if it would exceed a limit. @param {Individual} child */
export const hasMateSubtree = (child) => child.donors.includes(1);

/** @param {StageCanvas} board @returns {TreeTransition} */
export function buildCrossoverTransition({ trace, colors }) {
  const children = trace.siblingGroups.find((family) => family.includes(trace.child)) ?? [];
  const { selection, crossover } = trace.child.plan;
  const isBySubtree = trace.inheritance === "subtrees";
  /** @type {Figure[]} */
  const before = selection.map((/** @type {{parent: number}} */ { parent }, /** @type {number} */ side) => ({
    title: trace.getName(trace.getIndividual(parent)),
    titleColor: colors.series[side],
    nodes: decodeTree(trace, trace.getIndividual(parent).genome),
    getColor: () => colors.series[side],
    root: isBySubtree && crossover.crossed ? crossover.roots[side] : -1,
  }));
  const after = children.map((child) => {
    const { side } = child.plan.crossover;
    const [own, mate] = [before[side], before[1 - side]];
    const root = hasMateSubtree(child) ? own.root : -1;
    const lengthDelta = child.crossed.length - own.nodes.length;
    const getSource = (/** @type {number} */ index) => {
      if (!isBySubtree) return child.donors[index] < 0 ? null : [child.donors[index] ^ side, index];
      return child.donors[index] === 1
        ? [1 - side, mate.root + index - root]
        : [side, index < root ? index : index - lengthDelta];
    };
    const isCopy = isBySubtree ? root < 0 : !crossover.crossed;
    return {
      title: trace.getName(child) + (isCopy ? " · a copy" : ""),
      titleColor: colors.ink,
      nodes: decodeTree(trace, child.crossed),
      getColor: (/** @type {number} */ index) => colors.series[getSource(index)?.[0] ?? -1] ?? colors.good,
      root,
      getSource,
      child: child.index,
    };
  });
  return { before, after };
}

/** For a stage that changes one child, such as mutation. @param {StageCanvas} board @returns {TreeTransition} */
export function buildInPlaceTransition({ trace, colors, stage }) {
  const { child } = trace;
  const [genesBefore, genesAfter] = trace.getGenesBeforeAndAfter(child, stage);
  const sourceIndices = child.places[stage];
  const isUnchanged = String(genesBefore) === String(genesAfter);
  const root = isUnchanged || stage !== "mutation" ? -1 : (child.plan.mutation.nodes ?? -1);
  const keptIndices = new Set(sourceIndices);
  const name = trace.getName(child);
  const getInheritedColor = (/** @type {number} */ index) =>
    stage !== "mutation"
      ? colors.population
      : (colors.series[child.plan.crossover.crossed ? child.donors[index] ^ child.plan.crossover.side : 0] ??
        colors.good);
  return {
    before: [
      {
        title: `${name}, before`,
        titleColor: colors.ink,
        nodes: decodeTree(trace, genesBefore),
        getColor: (index) => (keptIndices.has(index) ? getInheritedColor(index) : colors.muted),
        root,
      },
    ],
    after: [
      {
        title: `${name}, ${isUnchanged ? "unchanged" : "after"}`,
        titleColor: colors.ink,
        nodes: decodeTree(trace, genesAfter),
        getColor: (index) =>
          sourceIndices[index] < 0 ? colors.change : getInheritedColor(sourceIndices[index]),
        root,
        getSource: (index) => (sourceIndices[index] < 0 ? null : [0, sourceIndices[index]]),
      },
    ],
  };
}
