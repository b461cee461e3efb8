import { formatCount, formatNumber } from "../../lib/format.js";
import { smoothstep } from "../../lib/geometry.js";
import { drawPrefixArray } from "../../lib/prefix.js";
import { drawTree, findNodeAt, formatToken, layOutTree, parseTree } from "../../lib/tree.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Arities, Token, TreeNode } from "../../lib/tree.js" */
/** @import RegressionView, { Formula } from "../regression.js" */

const SYNTHETIC_NODE = -1; // The genome index of a weight or constant node, which is not in the genome.

/** Rounds a tuned constant, which would widen its node. @param {Token} token */
const roundToken = (token) => (typeof token === "number" ? Number(token.toPrecision(4)) : token);

/**
 * Returns `tree` with weight and constant nodes inserted, and each node's index in `genes`.
 * @param {Formula} picture @param {TreeNode[]} genes @param {Arities} arities
 */
function insertWeightNodes({ tree, terms, constant }, genes, arities) {
  /** @type {[Token, number][]} */
  const entries = tree.map((token, index) => [roundToken(token), index]);
  const labels = { ...arities };
  const insertNode = (
    /** @type {number} */ index,
    /** @type {number} */ value,
    /** @type {string} */ sign,
  ) => {
    const label = `${formatToken(formatNumber(value, 3)).replaceAll("-", "−")} ${sign}`;
    labels[label] = 1;
    entries.splice(index, 0, [label, SYNTHETIC_NODE]);
  };
  /** Returns the sign of node `index`. A subtracted term's weight is negated, so that the drawn tree is equivalent. @returns {number} */
  const getSign = (/** @type {number} */ index) => {
    const { parent } = genes[index];
    return parent < 0 ? 1 : getSign(parent) * (tree[parent] === "-" && index > parent + 1 ? -1 : 1);
  };
  for (const { node, weight } of terms.toReversed())
    if (weight) insertNode(node, weight * getSign(node), "×");
  if (constant) insertNode(0, constant, "+");
  return {
    nodes: parseTree(
      entries.map(([token]) => token),
      labels,
    ),
    positions: entries.map(([, index]) => index),
  };
}

/** Draws the best-so-far tree and its prefix array. Hovering over a node highlights its subtree in both. */
export class BestTreePanel {
  /** @type {(Box & {node: number})[]} */
  #cells = [];
  /** @type {TreeNode[]} */
  #genes = [];
  #hoveredNode = -1;

  /** @param {RegressionView} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {Box} box */
  drawTree(box) {
    const { view } = this;
    const { frame, previousFormula, colors, em, pointer, poster } = view;
    const picture = view.shownFormula;
    if (!picture) return;
    const arities = view.scene.genome.arities ?? {};
    this.#genes = parseTree(picture.tree.map(roundToken), arities);
    const { nodes, positions } = insertWeightNodes(
      poster ? { ...picture, terms: [], constant: 0 } : picture,
      this.#genes,
      arities,
    );
    const headerHeight = poster ? 0 : em * 1.3;
    const layout = layOutTree(
      nodes,
      { ...box, y: box.y + headerHeight, height: box.height - headerHeight },
      em * 1.25,
    );
    const cell = this.#cells.find(
      ({ x, y, width, height }) =>
        pointer && pointer.x >= x && pointer.x < x + width && pointer.y >= y && pointer.y < y + height,
    );
    this.#hoveredNode = Math.min(
      cell?.node ?? positions[findNodeAt(layout, pointer)] ?? -1,
      this.#genes.length - 1,
    );
    const hasChanged = previousFormula && String(previousFormula.tree) !== String(picture.tree);
    const progress = hasChanged ? smoothstep(view.getTransitionProgress(0.3)) : 1;
    drawTree(view, layout, {
      color: (index) =>
        positions[index] === SYNTHETIC_NODE ? colors.change : this.#getNodeColor(positions[index]),
      opacity: () => 0.35 + 0.65 * progress,
    });
    if (poster) return;
    const depth = Math.max(...this.#genes.map((node) => node.depth));
    const style = { size: 0.85, weight: 600, color: colors.muted };
    const size = formatCount(picture.nodes, "node");
    const isBest = picture.error === frame?.picture.error;
    const title = isBest
      ? `${size}, depth ${depth}`
      : `${picture.recommended ? "Best trade-off" : "Picked"}: ${size}`;
    view.drawText(title, box.x, box.y + em * 0.4, style);
    const legend = ["Least-squares weights", "Weights"].find(
      (text) => view.measureTextWidth(`${title}  ${text}`, style) < box.width,
    );
    if (picture.terms.length && legend)
      view.drawText(legend, box.x + box.width, box.y + em * 0.4, {
        ...style,
        color: colors.change,
        align: "right",
      });
  }

  /** @param {Box} box */
  drawArray(box) {
    const { view } = this;
    const { em, colors } = view;
    const style = { size: 0.85, weight: 600, color: colors.muted };
    const labelWidth = box.width > em * 40 ? em * 7.6 : 0;
    const strip = {
      x: box.x + labelWidth,
      y: box.y + em * 0.3,
      width: box.width - labelWidth,
      height: em * 3.1,
    };
    if (labelWidth) {
      view.drawText("Prefix array", box.x, strip.y + strip.height * 0.3, style);
      view.drawText("Open arguments", box.x, strip.y + strip.height * 0.83, style);
    }
    this.#cells = drawPrefixArray(view, this.#genes, strip, {
      color: (index) => this.#getNodeColor(index),
      root: Math.max(0, this.#hoveredNode),
    });
  }

  /** Returns the colour of node `index`: grey in a term with no weight. @param {number} index */
  #getNodeColor(index) {
    const { colors, shownFormula } = this.view;
    const isInSubtree = (/** @type {number} */ root) =>
      root >= 0 && root <= index && index < this.#genes[root].end;
    if (isInSubtree(this.#hoveredNode)) return colors.good;
    const terms = shownFormula?.terms ?? [];
    const isWeighted = terms.some(
      ({ node, weight }) => weight && (isInSubtree(node) || (index < node && node < this.#genes[index].end)),
    );
    return isWeighted || !terms.length ? colors.best : colors.muted;
  }
}
