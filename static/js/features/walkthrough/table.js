/** A table of genotype, phenotype and fitness for one page of parents, offspring or a baseline's candidates. */

import { applyAlpha } from "../../lib/theme.js";
import { computeCellWidth, drawGenome } from "./genes.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { Individual } from "./trace-page.js" */

const TRIAL_OUTCOMES = ["✗ undone", "✓ kept", "★ noted"];

/** @param {StageCanvas} board */
export function drawTable(board) {
  const { trace, stage } = board;
  const [rows, focus] =
    stage === "fitness" ? [trace.listedIndividuals, trace.focusedIndividual] : [trace.children, trace.child];
  (board.sketcher ? drawCards : drawRows)(board, rows, focus);
}

/** Returns a function that gives the colour of each gene of `individual`. @param {StageCanvas} board @param {Individual} individual */
function createGenePainter({ trace, colors }, individual) {
  const { twice } = trace.findPermutationErrors(individual.fault ? individual.genome : []);
  const { positions, amounts } = individual.plan?.trials ?? {};
  const moved = positions >= 0 ? [positions, trace.isOrdered ? amounts : positions] : [];
  return (/** @type {number} */ index) =>
    twice.includes(individual.genome[index])
      ? colors.bad
      : moved.includes(index)
        ? colors.change
        : colors.population;
}

/** @param {Individual} one */
function formatTrialOutcome({ plan }) {
  return plan?.trials?.restarts ? "fresh start" : (TRIAL_OUTCOMES[plan?.trials?.verdicts] ?? "");
}

/** @param {StageCanvas} board @param {Individual[]} rows @param {Individual} individual @param {number} x @param {number} y @param {number} maxWidth @param {CanvasTextAlign} align */
function drawValue(board, rows, individual, x, y, maxWidth, align) {
  const sign = board.trace.traceData.goal === "max" ? 1 : -1;
  const getScore = (/** @type {Individual} */ { value, feasible }) =>
    value === null || feasible === false ? -Infinity : sign * value;
  const isBest = board.trace.scene.subjective
    ? Boolean(individual.fitness)
    : !individual.objectives &&
      rows.every((other) => getScore(other) <= getScore(individual)) &&
      rows.some((other) => getScore(other) < getScore(individual));
  const color =
    individual.fault || individual.feasible === false
      ? board.colors.bad
      : isBest
        ? board.colors.best
        : board.colors.ink;
  board.drawFittedText(individual.fault ? "broken" : individual.text, x, y, maxWidth, {
    size: 1.15,
    weight: 700,
    color,
    align,
  });
}

/** @param {StageCanvas} board @param {Individual[]} rows @param {Individual} focus */
function drawRows(board, rows, focus) {
  const { trace, colors, em, box, isNarrow } = board;
  const measureMaxWidth = (/** @type {(individual: Individual) => string} */ getText, size = 1) =>
    Math.max(...rows.map((individual) => board.measureTextWidth(getText(individual), { size, weight: 700 })));
  const arrow = em * (isNarrow ? 0.6 : 2.4);
  const nameWidth = measureMaxWidth((individual) => trace.getName(individual)) + em * 1.1;
  const phenotypeWidth = Math.min(
    box.width * 0.24,
    measureMaxWidth((individual) => individual.phenotype, 1.1),
  );
  const phenotypeColumnWidth = phenotypeWidth ? Math.max(phenotypeWidth, em * 5) + arrow : 0;
  const valueWidth = Math.min(
    box.width * 0.25,
    Math.max(
      measureMaxWidth((individual) => individual.text, 1.15),
      em * (isNarrow ? 3 : 5),
    ),
  );
  const lastHeading = trace.hasOwnFitness ? "Fitness" : formatTrialOutcome(rows[0]) && "Verdict";
  const lastWidth = lastHeading ? em * (isNarrow ? 4.5 : trace.scene.objectives ? 12 : 6) : 0;
  const length = Math.max(...rows.map((individual) => individual.genome.length));
  const availableWidth =
    box.width -
    nameWidth -
    phenotypeColumnWidth -
    arrow -
    valueWidth -
    lastWidth -
    (isNarrow || lastHeading ? em / 2 : em * 6);
  const genesWidth = Math.min(availableWidth, length * computeCellWidth(board, length, availableWidth));
  const barWidth =
    isNarrow || lastHeading || trace.scene.objectives
      ? 0
      : Math.min(em * 16, availableWidth - genesWidth + em * 4.5);
  const left = box.x + Math.max(0, availableWidth - genesWidth + (barWidth ? em * 4.5 - barWidth : 0)) / 2;
  const genesX = left + nameWidth;
  const valueX = genesX + genesWidth + phenotypeColumnWidth + arrow + valueWidth;
  const pitch = Math.min(em * 4, (box.height - em * 1.5) / rows.length);
  const top = box.y + em * 1.5 + (box.height - em * 1.5 - pitch * rows.length) / 2;
  const values = rows.flatMap(({ value }) => value ?? []);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];

  const title = top - em * 0.8;
  board.drawHeading("Genotype", genesX, genesWidth, "left", title);
  if (phenotypeColumnWidth)
    board.drawHeading("Phenotype", genesX + genesWidth + arrow, phenotypeColumnWidth - arrow, "left", title);
  board.drawHeading(
    trace.scene.objectives ? "Objectives" : trace.scene.measure.name,
    valueX,
    valueWidth + arrow * 0.8,
    "right",
    title,
  );
  if (lastHeading) board.drawHeading(lastHeading, valueX + em, lastWidth - em, "left", title);
  rows.forEach((individual, row) => {
    const line = {
      x: left,
      y: top + row * pitch,
      width: valueX + lastWidth + barWidth + em * 1.2 - left,
      height: pitch,
    };
    const y = line.y + pitch / 2;
    const drawColumnArrow = (/** @type {number} */ x) =>
      isNarrow || board.drawArrow({ x: x + arrow * 0.25, y }, { x: x + arrow * 0.75, y });
    if (individual === focus) board.drawHighlight(line);
    board.addClickTarget(line, () => ({ child: trace.page.first + row }));
    board.drawText(trace.getName(individual), left + em * 0.5, y, { weight: 650, color: colors.muted });
    const height = Math.min(pitch * 0.76, em * 2.6);
    drawGenome(
      board,
      individual.genome,
      { x: genesX, y: y - height / 2, width: genesWidth, height },
      createGenePainter(board, individual),
    );
    board.drawWithOpacity(phenotypeColumnWidth && board.getProgress(0.2 + row * 0.06, 0.4), () => {
      drawColumnArrow(genesX + genesWidth);
      board.drawFittedText(
        individual.phenotype,
        genesX + genesWidth + arrow,
        y,
        phenotypeColumnWidth - arrow,
        { size: 1.1 },
      );
    });
    const scoreProgress = board.getProgress((phenotypeColumnWidth ? 0.8 : 0.2) + row * 0.06, 0.5);
    board.drawWithOpacity(scoreProgress, () => {
      drawColumnArrow(genesX + genesWidth + phenotypeColumnWidth);
      drawValue(board, rows, individual, valueX, y, valueWidth, "right");
      const color = individual.plan?.trials?.verdicts ? colors.good : colors.muted;
      if (lastHeading)
        board.drawFittedText(
          formatTrialOutcome(individual) || trace.formatFitness(individual, isNarrow),
          valueX + em,
          y,
          lastWidth - em,
          {
            weight: 650,
            color,
          },
        );
      const [zero, end] = [0, (individual.value ?? 0) * scoreProgress].map(
        (value) => (barWidth * (value - low)) / (high - low || 1),
      );
      const bar = {
        x: valueX + em * 0.7 + Math.min(zero, end),
        y: y - em / 2,
        width: Math.abs(end - zero),
        height: em,
      };
      board.drawRoundedRect(bar, applyAlpha(colors.population, 0.55));
    });
  });
}

/** @param {StageCanvas} board @param {Individual[]} rows @param {Individual} focus */
function drawCards(board, rows, focus) {
  const { trace, colors, em, box } = board;
  const columnCount = board.isNarrow ? 2 : rows.length <= 5 ? rows.length : Math.ceil(rows.length / 2);
  const [width, height] = [box.width / columnCount, box.height / Math.ceil(rows.length / columnCount)];
  const allGenomes = rows.map((individual) => individual.genome);
  rows.forEach((individual, index) => {
    const card = {
      x: box.x + (index % columnCount) * width,
      y: box.y + Math.floor(index / columnCount) * height,
      width,
      height,
    };
    const [x, maxWidth] = [card.x + em * 0.7, width - em * 1.4];
    if (individual === focus) board.drawHighlight(card);
    board.addClickTarget(card, () => ({ child: trace.page.first + index }));
    const name = `${trace.getName(individual)} ${formatTrialOutcome(individual)}`;
    board.drawFittedText(name, x, card.y + em, maxWidth * 0.48, { weight: 650, color: colors.muted });
    drawGenome(
      board,
      individual.genome,
      { x, y: card.y + height - em * 1.7, width: maxWidth, height: em * 1.3 },
      createGenePainter(board, individual),
    );
    const picture = { x, y: card.y + em * 1.9, width: maxWidth, height: height - em * 3.9 };
    const pen = { color: colors.population };
    board.sketcher?.render(
      board,
      picture,
      individual.genome,
      () => pen,
      allGenomes,
      board.getProgress(0.1, 1.1),
    );
    board.drawWithOpacity(board.getProgress(1.1, 0.4), () =>
      drawValue(board, rows, individual, x + maxWidth, card.y + em, maxWidth * 0.52, "right"),
    );
  });
}
