/** The stages of niching: fitness sharing, a cell's neighbourhood, and one-to-one contests. */

import { formatNumber, formatPercent } from "../../lib/format.js";
import { applyAlpha } from "../../lib/theme.js";
import { drawGenome } from "./genes.js";

/** @import { Json } from "../../api/types.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { Individual, TracePage } from "./trace-page.js" */
/** @typedef {{individual: Individual, cells: string[], color: string, isFocused: boolean}} TableRow */

/**
 * Draws each of `rows` as a name, a genome, and its cells under `headings`. The last cell appears last.
 * @param {StageCanvas} board @param {string[]} headings @param {TableRow[]} rows
 */
function drawRows(board, headings, rows) {
  const { trace, box, em, isNarrow } = board;
  const pitch = Math.min(em * 3.2, (box.height - em * 1.5) / rows.length);
  const nameWidth = em * 5;
  const cellWidth = Math.min(em * 9, (box.width * (isNarrow ? 1 : 0.75) - nameWidth) / headings.length);
  const genesWidth = box.width - nameWidth - cellWidth * headings.length - em;
  const getCellEnd = (/** @type {number} */ column) =>
    box.x + box.width - (headings.length - 1 - column) * cellWidth - em * 0.4;
  headings.forEach((heading, column) => {
    board.drawHeading(heading, getCellEnd(column), cellWidth - em * 0.4, "right");
  });
  rows.forEach(({ individual, cells, color, isFocused }, row) => {
    const line = { ...box, y: box.y + em * 1.5 + row * pitch, height: pitch };
    const y = line.y + pitch / 2;
    if (isFocused) board.drawHighlight(line);
    board.addClickTarget(line, () => ({ child: trace.children[row]?.index }));
    board.drawFittedText(trace.getName(individual), box.x + em * 0.4, y, nameWidth - em * 0.6, {
      weight: 700,
    });
    if (!isNarrow) {
      const genes = { x: box.x + nameWidth, y: y - pitch * 0.36, width: genesWidth, height: pitch * 0.72 };
      drawGenome(board, individual.genome, genes, () => board.colors.population);
    }
    cells.forEach((text, column) => {
      const style = column === cells.length - 1 ? { weight: 700, color } : {};
      board.drawWithOpacity(board.getProgress(column * 0.35 + row * 0.04, 0.3), () =>
        board.drawFittedText(text, getCellEnd(column), y, cellWidth - em * 0.5, {
          size: 1.1,
          align: "right",
          ...style,
        }),
      );
    });
  });
}

/** @param {StageCanvas} board */
export function drawSharing(board) {
  const { trace, colors } = board;
  const rows = trace.listedIndividuals.map((individual) => ({
    individual,
    cells: [individual.unshared_fitness, individual.niche_count, individual.fitness].map((number) =>
      formatNumber(number ?? null),
    ),
    color: colors.change,
    isFocused: individual === trace.focusedIndividual,
  }));
  drawRows(board, ["Own fitness", "Niche count", "Shared fitness"], rows);
}

/** @param {TracePage} trace */
export function describeSharing(trace) {
  const individual = trace.focusedIndividual;
  const { unshared_fitness: unshared = null, niche_count: count = 1, fitness } = individual;
  const baseline = trace.subpopulation.sharing_baseline;
  const [ownText, countText, baselineText] = [unshared, count, baseline].map((number) =>
    formatNumber(number),
  );
  const start = `${trace.getName(individual)} has a niche count of ${countText}: 1 for itself, and the rest for its neighbours.`;
  const sign = trace.traceData.fitness_goal === "max" ? 1 : -1;
  if (unshared === null || baseline === null || sign * unshared <= sign * baseline)
    return `${start} It has no advantage to share, so its fitness stays ${ownText}.`;
  if (!baseline) return `${start} Selection sees ${ownText} ÷ ${countText} = ${formatNumber(fitness)}.`;
  return `${start} It shares its advantage over the worst: ${baselineText} + (${ownText} − ${baselineText.replace(/^[-−].*/, "($&)")}) ÷ ${countText} = ${formatNumber(fitness)}.`;
}

/** Formats `fitness` with enough digits to tell close rivals apart. @param {number | null} fitness */
const formatFitness = (fitness) => formatNumber(fitness, 7);

/** Returns the contest of `child`. In a cellular GA it meets its cell's individual. @param {TracePage} trace @param {Individual} child */
function getContest(trace, child) {
  const { adults, children } = trace.subpopulation;
  /** @type {Json} */
  const plan = child.plan.survival;
  if (!plan) {
    const { parent: cell, cell_fitness: fitness } = child.plan.selection[0];
    return { opponent: `#${cell + trace.firstAdult}`, fitness, wins: Boolean(child.survives) };
  }
  const opponent =
    plan.incumbents < adults.count
      ? trace.getName(trace.getIndividual(plan.rivals))
      : `Child ${children.first + plan.incumbents - adults.count + 1}`;
  return { opponent, fitness: plan.incumbent_fitness, wins: plan.draws < plan.probabilities };
}

/** @param {StageCanvas} board */
export function drawContests(board) {
  const { trace, colors } = board;
  const isProbabilistic = trace.components.survival?.rule === "probabilistic";
  const rows = trace.children.map((child) => {
    const { opponent, fitness, wins } = getContest(trace, child);
    const probability = isProbabilistic ? [formatPercent(child.plan.survival.probabilities, 1)] : [];
    return {
      individual: child,
      cells: [
        formatFitness(child.fitness),
        opponent,
        formatFitness(fitness),
        ...probability,
        wins ? "wins" : "loses",
      ],
      color: wins ? colors.good : colors.muted,
      isFocused: child === trace.child,
    };
  });
  drawRows(
    board,
    ["Fitness", "Against", "Its fitness", ...(isProbabilistic ? ["Probability"] : []), "Child"],
    rows,
  );
}

/** @param {TracePage} trace */
export function describeContest(trace) {
  const { child } = trace;
  const [name, plan] = [trace.getName(child), child.plan.survival];
  const { opponent, fitness, wins } = getContest(trace, child);
  const scores = `${formatFitness(child.fitness)} against ${formatFitness(fitness)}`;
  const outcome = wins ? `it replaces ${opponent}` : `${opponent} stays`;
  const verdict = `It is ${wins ? "no worse" : "worse"} (${scores}), so ${outcome}.`;
  if (!plan) return `${name} competes only for its own cell, with ${opponent}. ${verdict}`;
  /** @type {string[]} */
  const parents = child.plan.selection.map(
    (/** @type {Json} */ turn) => `#${turn.parent + trace.firstAdult}`,
  );
  const rival = trace.getName(trace.getIndividual(plan.rivals));
  const distances = parents.map((parent, side) => `${formatNumber(plan.distances[side], 3)} from ${parent}`);
  const isNearer = plan.distances[parents.indexOf(rival)] <= Math.min(...plan.distances);
  const reason = isNearer ? "" : ", since its sibling takes the other for a smaller total distance";
  const holder = opponent === rival ? "" : `, whom ${opponent} has already replaced`;
  const match = `${name} is ${distances.join(" and ")}. Its rival is ${rival}${holder}${reason}.`;
  if (trace.components.survival.rule !== "probabilistic") return `${match} ${verdict}`;
  return `${match} With ${scores} it needs a draw below ${formatPercent(plan.probabilities, 1)}. It draws ${formatPercent(plan.draws, 1)}, so ${outcome}.`;
}

/** Draws the focused child's cell among its neighbours, and marks the entrants and the mate. @param {StageCanvas} board */
export function drawNeighborhood(board) {
  const { trace, colors, box, em } = board;
  const [turn, mate] = trace.child.plan.selection;
  const span = 2 * trace.components.algorithm.radius + 1;
  const height = Math.min(em * 6, box.height / span);
  const width = Math.min(height * 2, box.width / span);
  /** @param {number[]} offset @param {number} index @param {number | null} fitness @param {string} role @param {string} color @param {number} delay */
  const drawCell = ([down, right], index, fitness, role, color, delay) => {
    const [x, y] = [box.x + box.width / 2 + right * width, box.y + box.height / 2 + down * height];
    const cell = { x: x - width / 2 + 3, y: y - height / 2 + 3, width: width - 6, height: height - 6 };
    board.drawRoundedRect(cell, colors.faint);
    if (role)
      board.drawWithOpacity(board.getProgress(delay, 0.4), () =>
        board.drawRoundedRect(cell, applyAlpha(color, 0.25), color, 3),
      );
    const size = Math.min(1.3, height / em / 3);
    const label = `#${index + trace.firstAdult}${role && ` ${role}`}`;
    board.drawFittedText(label, x, y - em * size * 0.6, width - em, {
      size: size * 0.9,
      color: colors.muted,
      align: "center",
    });
    board.drawFittedText(formatFitness(fitness), x, y + em * size * 0.6, width - em, {
      size,
      weight: 700,
      align: "center",
    });
  };
  drawCell([0, 0], turn.parent, turn.cell_fitness, "cell", colors.population, 0);
  const winner = turn.drawn.find((/** @type {number} */ slot) => turn.neighbors[slot] === mate.parent);
  turn.offsets.forEach((/** @type {number[]} */ offset, /** @type {number} */ slot) => {
    const role = slot === winner ? "mate" : turn.drawn.includes(slot) ? "entrant" : "";
    const [color, delay] = slot === winner ? [colors.best, 0.9] : [colors.muted, 0.4];
    drawCell(offset, turn.neighbors[slot], turn.neighbor_fitness[slot], role, color, delay);
  });
}

/** @param {TracePage} trace */
export function describeNeighborhood(trace) {
  const [turn, mate] = trace.child.plan.selection;
  const formatIndex = (/** @type {number} */ index) => `#${index + trace.firstAdult}`;
  const entrants = turn.drawn
    .map((/** @type {number} */ slot) => formatIndex(turn.neighbors[slot]))
    .join(", ");
  return `${formatIndex(turn.parent)} draws ${turn.drawn.length} of its ${turn.neighbors.length} neighbours at random (${entrants}), and mates with the fittest: ${formatIndex(mate.parent)}. Every cell does so at once, and has one child.`;
}
