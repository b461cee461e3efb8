/** Descriptions of the initialisation and variation stages for trees. */

import { formatCount } from "../../../lib/format.js";
import { decodeTree, hasMateSubtree } from "./transitions.js";

/** @import { TracePage } from "../trace-page.js" */

const [SUBTREE, POINT, INSERT] = [1, 2, 4];
const MAX_QUOTED_NODES = 9;

/** Formats the subtree of `genes` at `root` as its nodes, or as a node count. @param {TracePage} trace @param {number[]} genes @param {number} root */
function formatSubtree(trace, genes, root) {
  const nodes = decodeTree(trace, genes);
  const labels = nodes.slice(root, nodes[root].end).map(({ label }) => label);
  return labels.length > MAX_QUOTED_NODES
    ? `a subtree of ${labels.length} nodes`
    : `“${labels.join("\u00a0")}”`;
}

/** Returns each parent's name and the subtree that it donates. @param {TracePage} trace @returns {{name: string, cut: string}[]} */
function getParentSubtrees(trace) {
  const { selection, crossover } = trace.child.plan;
  return [0, 1].map((side) => {
    const parent = trace.getIndividual(selection[side].parent);
    return { name: trace.getName(parent), cut: formatSubtree(trace, parent.genome, crossover.roots[side]) };
  });
}

/** @param {TracePage} trace */
export function describePairing(trace) {
  const [first, second] = getParentSubtrees(trace);
  const { crossed, roots } = trace.child.plan.crossover;
  const pair = `${first.name} pairs with ${first.name === second.name ? "itself" : second.name}`;
  if (!crossed) return `${pair}, but this pair is not crossed.`;
  return `${pair}. From nodes ${roots[0] + 1} and ${roots[1] + 1}, the open arguments are counted down to 0: ${first.cut} and ${second.cut}.`;
}

/** @param {TracePage} trace */
export function describeCrossover(trace) {
  const { child } = trace;
  const { crossed, side } = child.plan.crossover;
  const parents = getParentSubtrees(trace);
  const [own, mate, name] = [parents[side], parents[1 - side], trace.getName(child)];
  if (!crossed) return `${name} is a plain copy of ${own.name}, since its pair is not crossed.`;
  if (!hasMateSubtree(child))
    return `With ${mate.name}'s subtree, ${name.toLowerCase()} would pass the limit on depth or size, so it is a copy of ${own.name}.`;
  return `${name} is ${own.name} with ${own.cut} replaced by ${mate.cut} from ${mate.name}. It has ${formatCount(child.crossed.length, "node")}.`;
}

/** @param {TracePage} trace */
export function describeMutation(trace) {
  const { child } = trace;
  const { actions, nodes: node, grafts } = child.plan.mutation;
  const [genesBefore, genesAfter] = trace.getGenesBeforeAndAfter(child, "mutation");
  const name = trace.getName(child);
  if (!actions) return `${name} is left as it was.`;
  if (String(genesBefore) === String(genesAfter)) {
    const isRejected =
      actions === INSERT ||
      (actions === SUBTREE &&
        grafts.some(
          (/** @type {number} */ gene, /** @type {number} */ index) => gene !== genesBefore[node + index],
        ));
    return `${name} mutates, but ${isRejected ? "would pass the limit on depth or size, and stays as it was" : "comes out the same"}.`;
  }
  const prefix = `In ${name.toLowerCase()},`;
  if (actions === POINT)
    return `${prefix} node ${node + 1} changes from ${trace.formatGene(genesBefore[node])} to ${trace.formatGene(genesAfter[node])}.`;
  const [oldSubtree, newSubtree] = [genesBefore, genesAfter].map((genes) =>
    formatSubtree(trace, genes, node),
  );
  if (actions === INSERT)
    return `${prefix} a new function is inserted above ${oldSubtree}, which makes ${newSubtree}.`;
  return actions === SUBTREE
    ? `${prefix} ${oldSubtree} gives way to a random subtree: ${newSubtree}.`
    : `${prefix} ${newSubtree} is hoisted into the place of ${oldSubtree}.`;
}
