/** Draws parent selection as a roulette wheel, tournaments or a list. */

import { formatNumber, formatPercent } from "../../lib/format.js";
import { lerp } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";
import { drawGenome } from "./genes.js";
import { getVisibleItems, MAX_ROWS } from "./trace-page.js";
import { drawWheel, formatWeight, getSliceColor, SPIN_DELAY_SECONDS } from "./wheel.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { Turn } from "./trace-page.js" */

const [FIRST_SPIN_SECONDS, NEXT_SPIN_SECONDS] = [1.4, 0.6];
const MAX_ENTRANTS = 7;

/** @param {StageCanvas} board */
export function drawSelection(board) {
  const { trace, box, em, isNarrow } = board;
  const turns = getVisibleItems(
    trace.turns,
    MAX_ROWS,
    trace.turns.findIndex(({ turn }) => turn === trace.focusedTurn.turn),
  );
  if (turns[0].entrants) return drawTournaments(board, turns);
  if (turns[0].spins === undefined) {
    const width = Math.min(box.width, em * 44);
    const formatNote = (/** @type {Turn} */ { ranks, parent }) =>
      ranks === undefined ? trace.getIndividual(parent).text : `rank ${formatNumber(ranks + 1)}`;
    return drawSelectedParents(
      board,
      { ...box, x: box.x + (box.width - width) / 2, width },
      turns,
      (row) => board.getProgress(row * 0.15, 0.4),
      formatNote,
    );
  }
  const isUniversal = trace.components.selection.sampling === "universal";
  const getStartTime = (/** @type {number} */ row) =>
    SPIN_DELAY_SECONDS + (row && !isUniversal ? FIRST_SPIN_SECONDS + (row - 1) * NEXT_SPIN_SECONDS : 0);
  const spinProgress = turns.map((_, row) =>
    board.getProgress(
      getStartTime(row),
      (row && !isUniversal ? NEXT_SPIN_SECONDS : FIRST_SPIN_SECONDS) * 0.8,
    ),
  );
  const getLandingProgress = (/** @type {number} */ row) =>
    spinProgress[row] < 1
      ? 0
      : board.getProgress(
          getStartTime(row) + (row && !isUniversal ? NEXT_SPIN_SECONDS : FIRST_SPIN_SECONDS) * 0.8,
          0.2,
        );
  const resetProgress = board.getProgress(
    getStartTime(turns.length) + (isUniversal ? FIRST_SPIN_SECONDS : 0),
    0.7,
  );
  const columnWidth = box.width * 0.31;
  const [wheel, list] = isNarrow
    ? [
        { ...box, height: box.height * 0.48 },
        { ...box, y: box.y + box.height * 0.48, height: box.height * 0.52 },
      ]
    : [
        { ...box, x: box.x + columnWidth * 1.15, width: box.width - 2.2 * columnWidth },
        { ...box, x: box.x + box.width - columnWidth * 1.05, width: columnWidth * 1.05 },
      ];
  if (!isNarrow) drawProbabilities(board, { ...box, width: columnWidth * 1.15 });
  // Each spin is one full rotation plus the offset to its result. The wheel finally returns to 0%.
  const angle = spinProgress.reduce(
    (previousAngle, progress, row) => lerp(previousAngle, row + 1 + turns[row].spins, progress),
    0,
  );
  drawWheel(
    board,
    wheel,
    turns,
    isUniversal ? 2 * spinProgress[0] : lerp(angle, Math.round(angle), resetProgress),
    getLandingProgress,
    isUniversal ? 0 : 1 - resetProgress,
  );
  drawSelectedParents(board, list, turns, getLandingProgress, (turn) => formatPercent(turn.spins, 1));
}

/** Draws each individual's fitness, or the arithmetic of its weight, and its share. @param {StageCanvas} board @param {Box} box */
function drawProbabilities(board, box) {
  const { trace, colors, em } = board;
  const { wheel } = trace.subpopulation;
  const { top, pitch } = layOutRows(board, box, trace.listedIndividuals.length);
  const [nameEnd, probabilityX] = [box.x + em * 3.4, box.x + box.width];
  const weightX = probabilityX - em * 6.1;
  const measureName = trace.hasOwnFitness ? "Fitness" : trace.scene.measure.name;
  const hasArithmetic = wheel && wheel.formula !== "{}";
  const heading = hasArithmetic ? wheel.formula.replace("{}", measureName.toLowerCase()) : measureName;
  board.drawHeading(heading, weightX, weightX - box.x, "right", top - em * 0.8);
  board.drawHeading("Share", probabilityX, em * 5, "right", top - em * 0.8);
  trace.listedIndividuals.forEach((individual, row) => {
    const y = top + (row + 0.5) * pitch;
    board.drawRoundedRect(
      { x: box.x, y: y - em * 0.6, width: em * 0.5, height: em * 1.2 },
      getSliceColor(board, individual),
    );
    board.drawText(trace.getName(individual), box.x + em * 0.9, y, { weight: 650, color: colors.muted });
    const weight = wheel ? formatWeight(wheel, individual) : formatNumber(individual.fitness);
    board.drawFittedText(weight, weightX, y, weightX - nameEnd, { size: 1.1, align: "right" });
    board.drawArrow({ x: weightX + em * 0.4, y }, { x: weightX + em * 1.3, y });
    board.drawText(formatPercent(individual.share, 2), probabilityX, y, {
      size: 1.1,
      weight: 700,
      align: "right",
    });
  });
}

/** @param {StageCanvas} board @param {Box} box @param {number} count */
function layOutRows({ em }, box, count) {
  const pitch = Math.min(em * 3.6, (box.height - em * 1.5) / count);
  return { pitch, top: box.y + em * 1.5 + (box.height - em * 1.5 - pitch * count) / 2 };
}

/** Draws the parents of `turns` in selection order. @param {StageCanvas} board @param {Box} box @param {Turn[]} turns @param {(row: number) => number} getOpacity @param {(turn: Turn) => string} [formatNote] */
function drawSelectedParents(board, box, turns, getOpacity, formatNote) {
  const { trace, colors, em } = board;
  const { top, pitch } = layOutRows(board, box, turns.length);
  const noteWidth = formatNote
    ? Math.min(box.width * 0.3, Math.max(...turns.map((turn) => board.measureTextWidth(formatNote(turn))))) +
      em * 3
    : em / 2;
  const genesX = box.x + noteWidth + em * (trace.population.length > 99 ? 3.4 : 2.6);
  if (formatNote && turns[0].spins !== undefined)
    board.drawHeading("Spin", box.x + em / 2, noteWidth, "left", top - em * 0.8);
  board.drawHeading("Chosen parents", box.x + noteWidth, box.width - noteWidth, "left", top - em * 0.8);
  turns.forEach((turn, row) => {
    const line = { x: box.x, y: top + row * pitch, width: box.width, height: pitch };
    const [y, individual, height] = [
      line.y + pitch / 2,
      trace.getIndividual(turn.parent),
      Math.min(pitch * 0.72, em * 2.2),
    ];
    const child = trace.children.find(({ plan }) => plan.selection[plan.crossover.side].turn === turn.turn);
    if (turn.turn === trace.focusedTurn.turn) board.drawHighlight(line);
    if (child) board.addClickTarget(line, () => ({ child: child.index }));
    board.drawWithOpacity(getOpacity(row), () => {
      if (formatNote) {
        board.drawFittedText(String(turn.turn + 1), box.x + em / 2, y, em * 1.5, { weight: 700 });
        board.drawFittedText(formatNote(turn), box.x + noteWidth - em * 0.7, y, noteWidth - em * 2.9, {
          color: colors.muted,
          align: "right",
        });
      }
      board.drawFittedText(trace.getName(individual), box.x + noteWidth, y, genesX - box.x - noteWidth - 4, {
        size: 1.1,
        weight: 700,
      });
      const color = individual.slice_end === undefined ? colors.population : getSliceColor(board, individual);
      drawGenome(
        board,
        individual.genome,
        { x: genesX, y: y - height / 2, width: box.x + box.width - genesX - em / 2, height },
        () => color,
      );
    });
  });
}

/** @param {StageCanvas} board @param {Turn[]} turns */
function drawTournaments(board, turns) {
  const { trace, colors, em, box, isNarrow } = board;
  const { top, pitch } = layOutRows(board, box, turns.length);
  const size = turns[0].entrants?.length ?? 0;
  const maxWidth = box.width * (isNarrow ? 0.9 : 0.68);
  const formatEntrant = (/** @type {number} */ index) =>
    trace.getName(trace.getIndividual(index)) + trace.formatFitness(trace.getIndividual(index), isNarrow);
  const maxLabelWidth = Math.max(
    ...turns.flatMap(({ entrants = [] }) =>
      entrants.map((index) => board.measureTextWidth(formatEntrant(index))),
    ),
  );
  // Show fewer entrants rather than truncate their values.
  const slotCount = Math.min(
    size,
    MAX_ENTRANTS,
    Math.max(2, Math.floor(maxWidth / (maxLabelWidth + em * 1.4))),
  );
  const slotWidth = Math.min(Math.max(em * 9.5, maxLabelWidth * 1.15 + em * 2), maxWidth / slotCount);
  const end = box.x + em * 2 + slotCount * slotWidth;
  const getDecisionProgress = (/** @type {number} */ row) => board.getProgress(0.7 + row * 0.22, 0.35);
  const measureName =
    trace.hasOwnFitness || trace.scene.objectives ? "fitness" : trace.scene.measure.name.toLowerCase();
  board.drawHeading(
    `${slotCount < size ? `${slotCount} of ${size} entrants` : "Entrants"} and their ${measureName}`,
    box.x + em * 2,
    slotCount * slotWidth,
    "left",
    top - em * 0.8,
  );
  turns.forEach((turn, row) => {
    const y = top + (row + 0.5) * pitch;
    const entrants = (turn.entrants ?? []).slice(0, slotCount);
    if (!entrants.includes(turn.parent)) entrants[slotCount - 1] = turn.parent;
    board.drawFittedText(String(turn.turn + 1), box.x + em * 1.3, y, em * 1.8, {
      weight: 700,
      align: "right",
    });
    entrants.forEach((index, slot) => {
      const individual = trace.getIndividual(index);
      const winProgress = slot === entrants.indexOf(turn.parent) ? getDecisionProgress(row) : 0;
      const chip = {
        x: box.x + em * 2 + slot * slotWidth,
        y: y - pitch * 0.4,
        width: slotWidth - em * 0.4,
        height: pitch * 0.8,
      };
      board.drawWithOpacity(
        board.getProgress(row * 0.05 + slot * 0.08, 0.3) *
          (winProgress ? 1 : 1 - 0.3 * getDecisionProgress(row)),
        () => {
          board.drawRoundedRect(
            chip,
            winProgress ? mixColors(colors.faint, colors.best, winProgress) : applyAlpha(colors.muted, 0.14),
          );
          const [nameColor, scoreColor] =
            winProgress > 0.5 ? [colors.surface, colors.surface] : [colors.muted, colors.ink];
          const innerWidth = chip.width - em;
          const nameWidth =
            (innerWidth * board.measureTextWidth(trace.getName(individual))) /
            board.measureTextWidth(formatEntrant(index));
          board.drawFittedText(trace.getName(individual), chip.x + em * 0.35, y, nameWidth, {
            color: nameColor,
            weight: 600,
          });
          const style = { size: 1.15, weight: 700, color: scoreColor };
          board.drawFittedText(
            trace.formatFitness(individual, isNarrow),
            chip.x + chip.width - em * 0.35,
            y,
            innerWidth - nameWidth,
            {
              ...style,
              align: "right",
            },
          );
        },
      );
    });
    if (!isNarrow)
      board.drawWithOpacity(getDecisionProgress(row), () =>
        board.drawArrow({ x: end + em * 0.2, y }, { x: end + em * 1.6, y }),
      );
  });
  if (!isNarrow)
    drawSelectedParents(
      board,
      { ...box, x: end + em * 2, width: box.x + box.width - end - em * 2 },
      turns,
      getDecisionProgress,
    );
}
