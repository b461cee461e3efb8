/** Draws a tree's prefix array above the running count of open arguments, which marks where a subtree ends. */

import { clamp, sum } from "./geometry.js";
import { mixColors } from "./theme.js";

/** @import { Box } from "./geometry.js" */
/** @import { Surface } from "./surface.js" */
/** @import { TreeNode } from "./tree.js" */

/**
 * Draws the cells in the upper part of `box`, and below them the count from node `root` until it reaches 0.
 * An array that does not fit is cropped around `root`.
 * @param {Surface} surface @param {TreeNode[]} nodes @param {Box} box
 * @param {{color: (node: number) => string, root?: number, counted?: number, flush?: boolean}} look
 * `counted` is the fraction of the count to draw. `flush` omits the count and left-aligns the cells.
 * @returns {(Box & {node: number})[]} The cells.
 */
export function drawPrefixArray(
  surface,
  nodes,
  box,
  { color, root = -1, counted: countProgress = 1, flush: isCompact = false },
) {
  const { context, colors, em } = surface;
  const height = box.height * (isCompact ? 1 : 0.58);
  const widths = nodes.map(({ label }) => Math.max(1.5, 0.55 + 0.56 * label.length));
  let total = sum(widths);
  const unit = clamp(
    box.width / total,
    Math.min(em * 0.68, height * 0.7),
    Math.min(em * (isCompact ? 1 : 1.3), height * 0.7),
  );
  const maxWidth = total * unit > box.width + 0.5 ? box.width - em * (root > 0 ? 2 : 1) : Infinity;
  let [first, last] = [0, nodes.length];
  while (last - first > 1 && total * unit > maxWidth) {
    total -= widths[first < root && root - first > last - nodes[root].end ? first++ : --last];
  }
  let x =
    box.x + (isCompact ? 0 : (box.width - total * unit - (root <= 0 && maxWidth < Infinity ? em : 0)) / 2);
  const drawEllipsis = (/** @type {number} */ centerX) =>
    surface.drawText("…", centerX, box.y + height / 2, { color: colors.muted, align: "center" });
  if (first) drawEllipsis(x - em / 2);
  const cells = [];
  for (let index = first; index < last; index++) {
    const { label, children, open } = nodes[index];
    const width = widths[index] * unit;
    context.fillStyle = children.length ? color(index) : mixColors(colors.surface, color(index), 0.2);
    context.beginPath();
    context.roundRect(x + 0.75, box.y, width - 1.5, height, unit / 4);
    context.fill();
    const style = { size: unit / em, weight: 650, align: /** @type {const} */ ("center") };
    surface.drawText(label, x + width / 2, box.y + height * 0.53, {
      ...style,
      color: children.length ? colors.surface : colors.ink,
    });
    if (root >= 0 && index >= root && index < root + countProgress * (nodes[root].end - root)) {
      const count = open - nodes[nodes[root].end - 1].open;
      const countStyle = count ? { weight: 500, color: colors.muted } : { weight: 800, color: colors.ink };
      surface.drawText(String(count), x + width / 2, box.y + box.height * 0.83, {
        ...style,
        ...countStyle,
        size: style.size * 0.92,
      });
    }
    cells.push({ x, y: box.y, width, height, node: index });
    x += width;
  }
  if (last < nodes.length) drawEllipsis(x + em / 2);
  return cells;
}
