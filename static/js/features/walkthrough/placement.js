/** The last stage of MAP-Elites: a child's cell on the map, and its contest with the elite there. */

import { ArchiveMapLayout, formatQuantity } from "../../lib/archive-map.js";
import { formatCount, formatNumber } from "../../lib/format.js";
import { applyAlpha } from "../../lib/theme.js";
import { splitLeftRight, splitTopBottom } from "../../lib/tiles.js";
import { listFormat } from "./variation.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { TracePage } from "./trace-page.js" */

/** The delay and duration, in seconds. @type {[number, number]} */
const VERDICT_TIMING = [1, 0.5];

/** Returns the elite that the focused child met, or null. A child of another page has no `genome`. @param {TracePage} trace */
function getIncumbent(trace) {
  const { child, traceData } = trace;
  const incumbent = child.placement?.incumbent;
  if (!incumbent) return null;
  const individual =
    incumbent.adult === undefined
      ? trace.children.find(({ index }) => index === incumbent.child)
      : trace.getIndividual(incumbent.adult);
  const name = incumbent.child === undefined ? `#${incumbent.adult}` : `Child ${incumbent.child + 1}`;
  return {
    name,
    genome: individual?.genome,
    text: formatQuantity(incumbent.quality, traceData.archive.quality.unit),
  };
}

/** @param {TracePage} trace */
export function describePlacement(trace) {
  const { child, traceData, subpopulation } = trace;
  const { descriptors = [], outcome = "excluded" } = child.placement ?? {};
  const [name, incumbent] = [trace.getName(child), getIncumbent(trace)];
  const behavior = descriptors.map(
    ({ title, value, unit }) => `${title.toLowerCase()} ${formatQuantity(value, unit)}`,
  );
  const quality = formatQuantity(child.fitness, traceData.archive.quality.unit);
  const outcomeText = {
    excluded: "It is infeasible or undefined, so it takes no cell.",
    new: "That cell is empty, so it becomes the elite, whatever its quality.",
    improved: `With ${quality} it beats ${incumbent?.name} (${incumbent?.text}), and takes the cell.`,
    rejected: `With ${quality} it does not beat ${incumbent?.name} (${incumbent?.text}), which keeps the cell.`,
  }[outcome];
  const isDisplaced = !child.survives && (outcome === "new" || outcome === "improved");
  const { staying, count } = subpopulation.children;
  const totals =
    outcome === "excluded"
      ? ""
      : ` Of ${formatCount(count, "child", "children")}, the archive keeps ${formatNumber(staying)}.`;
  return `${name} has ${listFormat.format(behavior)}. ${outcomeText}${isDisplaced ? " A later child displaces it." : ""}${totals}`;
}

/** @param {StageCanvas} board */
export function drawPlacement(board) {
  const { trace, box, em, colors, isNarrow } = board;
  const { child, traceData } = trace;
  const [mapBox, contestBox] = isNarrow
    ? splitTopBottom(box, box.height * 0.64, em)
    : splitLeftRight(box, box.width * 0.5, em * 2);
  const layout = new ArchiveMapLayout(board, mapBox, traceData.archive, traceData.goal);
  layout.drawMap();
  const { outcome = "excluded", map_cell: cell = -1 } = child.placement ?? {};
  const hasWon = outcome === "new" || outcome === "improved";
  if (cell >= 0) {
    if (hasWon)
      board.drawWithOpacity(board.getProgress(...VERDICT_TIMING), () => layout.fillCell(cell, colors.good));
    board.drawWithOpacity(board.getProgress(0.2, 0.4), () => layout.outlineCell(cell, colors.change));
  }
  const [childBox, incumbentBox] = splitLeftRight(contestBox, contestBox.width / 2 - em / 2, em);
  const incumbent = getIncumbent(trace);
  const genomes = [child.genome, ...(incumbent?.genome ? [incumbent.genome] : [])];
  const text = formatQuantity(child.fitness, traceData.archive.quality.unit);
  const childVerdict = hasWon ? "takes the cell" : "is discarded";
  drawContestant(
    board,
    childBox,
    { name: trace.getName(child), text, genome: child.genome, verdict: childVerdict, hasWon },
    genomes,
  );
  if (cell < 0) return;
  const verdict = hasWon ? "is discarded" : "keeps the cell";
  const contestant = incumbent
    ? { ...incumbent, name: `Elite: ${incumbent.name}`, verdict }
    : { name: "Its cell", text: "Empty", verdict: "" };
  drawContestant(board, incumbentBox, { ...contestant, hasWon: !hasWon }, genomes);
}

/**
 * Draws a card in `box` for one side of the contest. `genomes` are those of both sides.
 * @param {StageCanvas} board @param {Box} box
 * @param {{name: string, text: string, genome?: number[], verdict: string, hasWon: boolean}} contestant @param {number[][]} genomes
 */
function drawContestant(board, box, { name, text, genome, verdict, hasWon }, genomes) {
  const { em, colors, sketcher } = board;
  const sketchHeight = sketcher && box.height > em * 12 ? Math.min(box.height - em * 7, box.width * 0.8) : 0;
  const height = Math.min(box.height, em * 7 + sketchHeight);
  const [x, top, width] = [box.x + box.width / 2, box.y + (box.height - height) / 2, box.width - em];
  board.drawRoundedRect({ ...box, y: top, height }, applyAlpha(colors.faint, 0.6));
  /** @type {import("../../lib/surface.js").TextStyle} */
  const style = { size: 1.1, weight: 700, align: "center" };
  board.drawFittedText(name, x, top + em * 1.2, width, { ...style, color: colors.muted });
  const sketchBox = { x: box.x + em / 2, y: top + em * 2.2, width, height: sketchHeight };
  if (genome && sketchHeight)
    sketcher?.render(board, sketchBox, genome, () => ({ color: colors.population }), genomes);
  board.drawFittedText(text, x, top + (height + sketchHeight) / 2, width, { ...style, size: 1.8 });
  board.drawWithOpacity(board.getProgress(...VERDICT_TIMING), () =>
    board.drawFittedText(verdict, x, top + height - em * 1.2, width, {
      ...style,
      color: hasWon ? colors.good : colors.bad,
    }),
  );
}
