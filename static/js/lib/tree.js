/** Parsing, layout and drawing of trees in prefix order. */

import { clamp } from "./geometry.js";
import { mixColors } from "./theme.js";

/** @import { Box, Point } from "./geometry.js" */
/** @import { Surface } from "./surface.js" */

/** A primitive's name, or a constant. @typedef {string | number} Token */
/** The arity of each primitive: `scene.genome.arities`. @typedef {Record<string, number>} Arities */

/**
 * @typedef {object} TreeNode
 * @property {string} label
 * @property {number} parent -1 for the root.
 * @property {number[]} children
 * @property {number} depth
 * @property {number} end The index after its subtree.
 * @property {number} open The open argument count after this node; 0 after the last node.
 */

/** @typedef {{nodes: TreeNode[], points: Point[], widths: number[], radius: number}} Layout */

/** @type {Record<string, string>} */
const TOKEN_SYMBOLS = {
  "*": "∗",
  "/": "÷",
  "-": "−",
  sqrt: "√",
  wall_ahead: "ahead?",
  wall_left: "left?",
  wall_right: "right?",
  left: "↺",
  right: "↻",
};
const GAP = 0.35; // Between neighbours, in radii.

/** @param {Token} token */
export function formatToken(token) {
  return typeof token === "number" ? String(token).replace("-", "−") : (TOKEN_SYMBOLS[token] ?? token);
}

/** @param {Token[]} tokens @param {Arities} arities @returns {TreeNode[]} */
export function parseTree(tokens, arities) {
  /** @type {TreeNode[]} */
  const nodes = [];
  const parentStack = [-1];
  for (const [index, token] of tokens.entries()) {
    const parent = parentStack.pop() ?? -1;
    parentStack.push(...Array(arities[token] ?? 0).fill(index));
    const depth = parent < 0 ? 0 : nodes[parent].depth + 1;
    nodes.push({
      label: formatToken(token),
      parent,
      children: [],
      depth,
      end: index + 1,
      open: parentStack.length,
    });
    nodes[parent]?.children.push(index);
  }
  for (const node of [...nodes].reverse()) {
    if (node.parent >= 0) nodes[node.parent].end = Math.max(nodes[node.parent].end, node.end);
  }
  return nodes;
}

/**
 * Lays out `nodes` at the largest scale that fits `box`. Subtrees are packed until their contours touch.
 * @param {TreeNode[]} nodes @param {Box} box @param {number} maxRadius The upper bound on a node's radius.
 * @returns {Layout}
 */
export function layOutTree(nodes, box, maxRadius) {
  const widths = nodes.map(({ label }) => Math.max(2, 0.9 + 0.58 * label.length));
  const offsets = nodes.map(() => 0);
  /** Returns the left and right edge of each level of subtree `index`, in radii from its root. @returns {number[][]} */
  const computeContour = (/** @type {number} */ index) => {
    const { children } = nodes[index];
    /** @type {number[][]} */
    const levels = [];
    for (const child of children) {
      const childContour = computeContour(child);
      const minShifts = childContour
        .slice(0, levels.length)
        .map(([left], level) => levels[level][1] + GAP - left);
      const shift = Math.max(0, ...minShifts);
      offsets[child] = shift;
      childContour.forEach(([left, right], level) => {
        levels[level] = [levels[level]?.[0] ?? left + shift, right + shift];
      });
    }
    const middle = children.length ? offsets[children[children.length - 1]] / 2 : 0;
    for (const child of children) offsets[child] -= middle;
    return [
      [-widths[index] / 2, widths[index] / 2],
      ...levels.map((edges) => edges.map((edge) => edge - middle)),
    ];
  };
  if (!nodes.length) return { nodes, points: [], widths, radius: maxRadius };
  const levels = computeContour(0);
  const left = Math.min(...levels.map((edges) => edges[0]));
  const span = Math.max(...levels.map((edges) => edges[1])) - left;
  const depth = levels.length - 1;
  const radius = Math.min(maxRadius, box.width / span, box.height / (2 + 2.25 * depth));
  const xScale = clamp(box.width / span, radius, radius * 1.7);
  const levelHeight = Math.min((box.height - 2 * radius) / Math.max(depth, 1), radius * 4);
  const top = box.y + (box.height - levelHeight * depth) / 2;
  /** @type {Point[]} */
  const points = [];
  for (const [index, node] of nodes.entries()) {
    const from = points[node.parent]?.x ?? box.x + box.width / 2 - (left + span / 2) * xScale;
    points.push({ x: from + offsets[index] * xScale, y: top + node.depth * levelHeight });
  }
  return { nodes, points, widths: widths.map((width) => width * radius), radius };
}

/**
 * Draws function nodes filled and terminals outlined. Omits labels that would be illegible.
 * @param {Surface} surface @param {Layout} layout
 * @param {{color?: (node: number) => string, opacity?: (node: number) => number}} [options]
 */
export function drawTree(surface, { nodes, points, widths, radius }, options = {}) {
  const { context, colors, em } = surface;
  const { color = () => colors.population, opacity = () => 1 } = options;
  const baseAlpha = context.globalAlpha;
  context.save();
  context.lineWidth = clamp(radius / 7, 1, 3);
  for (const [index, { parent }] of nodes.entries()) {
    if (parent < 0) continue;
    context.globalAlpha = baseAlpha * Math.min(opacity(index), opacity(parent));
    context.strokeStyle = mixColors(colors.surface, color(index), 0.6);
    context.beginPath();
    context.moveTo(points[parent].x, points[parent].y);
    context.lineTo(points[index].x, points[index].y);
    context.stroke();
  }
  for (const [index, { label, children }] of nodes.entries()) {
    const { x, y } = points[index];
    context.globalAlpha = baseAlpha * opacity(index);
    context.strokeStyle = color(index);
    context.fillStyle = children.length ? color(index) : mixColors(colors.surface, color(index), 0.14);
    context.beginPath();
    context.roundRect(x - widths[index] / 2, y - radius, widths[index], 2 * radius, radius);
    context.fill();
    context.stroke();
    if (radius < 5) continue;
    const size = (radius * (label.length > 1 ? 1 : 1.35)) / em;
    const textColor = children.length ? colors.surface : colors.ink;
    surface.drawText(label, x, y + radius * 0.05, { size, weight: 650, align: "center", color: textColor });
  }
  context.restore();
}

/** Returns the index of the node at `point`, or -1. @param {Layout} layout @param {Point | null} point */
export function findNodeAt({ points, widths, radius }, point) {
  if (!point) return -1;
  return points.findIndex(
    ({ x, y }, index) => Math.abs(point.x - x) <= widths[index] / 2 && Math.abs(point.y - y) <= radius,
  );
}
