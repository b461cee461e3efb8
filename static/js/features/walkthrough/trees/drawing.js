/** Draws trees, coloured by parent, above their prefix arrays, and animates nodes from the inputs to the outputs. */

import { lerp } from "../../../lib/geometry.js";
import { drawPrefixArray } from "../../../lib/prefix.js";
import { mixColors } from "../../../lib/theme.js";
import { drawTree, layOutTree } from "../../../lib/tree.js";
import { buildCrossoverTransition, buildInPlaceTransition } from "./transitions.js";

/** @import { Box } from "../../../lib/geometry.js" */
/** @import { Layout } from "../../../lib/tree.js" */
/** @import { StageCanvas } from "../stage-canvas.js" */
/** @import { Figure } from "./transitions.js" */

/** @param {StageCanvas} board */
export function drawTreeVariation(board) {
  const { stage, em, colors } = board;
  const { before, after } =
    stage === "pairing" || stage === "crossover"
      ? buildCrossoverTransition(board)
      : buildInPlaceTransition(board);
  const figures = stage === "pairing" ? before : [...before, ...after];
  const panels = layOutPanels(board, before.length, figures.length);
  const stripHeight = em * (board.isNarrow ? 2.4 : 3.1);
  const computeLayouts = (/** @type {number} */ maxRadius) =>
    figures.map(({ nodes }, index) => {
      const { x, y, width, height } = panels[index];
      return layOutTree(
        nodes,
        { x, y: y + em * 1.7, width, height: height - em * 2.5 - stripHeight },
        maxRadius,
      );
    });
  const layouts = computeLayouts(
    Math.max(em * 0.7, Math.min(...computeLayouts(em * 1.35).map(({ radius }) => radius))),
  );
  figures.forEach((figure, index) => {
    const [panel, layout] = [panels[index], layouts[index]];
    const style = {
      size: 1.1,
      weight: 700,
      color: figure.titleColor,
      align: /** @type {const} */ ("center"),
    };
    board.drawFittedText(figure.title, panel.x + panel.width / 2, panel.y + em * 0.6, panel.width, style);
    const { child, getSource: source, root, getColor: color } = figure;
    if (child !== undefined) board.addClickTarget(panel, () => ({ child }));
    const arrivalProgress = source ? board.getProgress(1.7, 0.4) : 1;
    const countProgress = stage === "pairing" ? board.getProgress(0.3, 1.4) : 1;
    board.drawWithOpacity(arrivalProgress * countProgress, () => highlightSubtree(board, figure, layout));
    if (source) drawAnimatedTree(board, figure, layout, layouts);
    else drawTree(board, layout, { color });
    const box = { ...panel, y: panel.y + panel.height - stripHeight, height: stripHeight };
    board.drawWithOpacity(arrivalProgress, () =>
      drawPrefixArray(board, figure.nodes, box, { color, root, counted: countProgress }),
    );
  });
  const [last, next] = [panels[before.length - 1], panels[before.length]];
  if (next?.y === last.y) {
    const [x, y] = [(last.x + last.width + next.x) / 2, last.y + (last.height - stripHeight) / 2];
    board.drawArrow({ x: x - em * 0.8, y }, { x: x + em * 0.8, y }, colors.muted);
  }
}

/** Returns `count` panels in one row, or in two rows on a narrow screen. @param {StageCanvas} board @param {number} beforeCount @param {number} count @returns {Box[]} */
function layOutPanels({ box, em, isNarrow }, beforeCount, count) {
  const rowCount = isNarrow ? 2 : 1;
  const columnCount = isNarrow ? Math.ceil(count / 2) : count;
  const arrowWidth = isNarrow || count === beforeCount ? 0 : em * 1.4;
  const [width, height] = [(box.width - arrowWidth) / columnCount, box.height / rowCount];
  return Array.from({ length: count }, (_, index) => ({
    x: box.x + (index % columnCount) * width + (index < beforeCount ? 0 : arrowWidth) + em * 0.4,
    y: box.y + Math.floor(index / columnCount) * height,
    width: width - em * 0.8,
    height: height - (isNarrow ? em * 0.5 : 0),
  }));
}

/** Highlights the removed or inserted subtree of `figure`. @param {StageCanvas} board @param {Figure} figure @param {Layout} layout */
function highlightSubtree({ context, colors }, { nodes, root, getColor: color }, { points, radius }) {
  if (root < 0) return;
  context.beginPath();
  for (let index = root; index < nodes[root].end; index++) {
    const from = points[index === root ? index : nodes[index].parent];
    context.moveTo(from.x, from.y);
    context.lineTo(points[index].x, points[index].y + 0.01);
  }
  const strokeStyle = mixColors(colors.surface, color(root), 0.22);
  Object.assign(context, { strokeStyle, lineWidth: radius * 3.2, lineCap: "round" }).stroke();
}

/** Animates the retained nodes of `figure`, then the inserted subtree. @param {StageCanvas} board @param {Figure} figure @param {Layout} layout @param {Layout[]} layouts */
function drawAnimatedTree(board, { nodes, root, getColor: color, getSource: source }, layout, layouts) {
  const isInSubtree = (/** @type {number} */ index) => root >= 0 && index >= root && index < nodes[root].end;
  const [baseProgress, subtreeProgress] = [board.getProgress(0.1, 0.8), board.getProgress(0.9, 0.9)];
  const getProgress = (/** @type {number} */ index) => (isInSubtree(index) ? subtreeProgress : baseProgress);
  const points = layout.points.map((to, index) => {
    const [figure, node] = source?.(index) ?? [];
    const from = layouts[figure]?.points[node] ?? to;
    return { x: lerp(from.x, to.x, getProgress(index)), y: lerp(from.y, to.y, getProgress(index)) };
  });
  // The edge to the inserted subtree is drawn only after its animation ends.
  const linkedNodes = nodes.map((node, index) =>
    index === root && subtreeProgress < 0.9 ? { ...node, parent: -1 } : node,
  );
  drawTree(
    board,
    { ...layout, nodes: linkedNodes, points },
    { color, opacity: (index) => Math.min(1, getProgress(index) * 3) },
  );
}
