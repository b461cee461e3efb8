/** The roulette wheel, with a marker at each spin's result. */

import { formatNumber } from "../../lib/format.js";
import { mixColors } from "../../lib/theme.js";
import { MAX_ROWS } from "./trace-page.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @import { Individual, Turn } from "./trace-page.js" */

export const SPIN_DELAY_SECONDS = 0.5; // The duration of the slices' growth animation.
const FULL_CIRCLE = 2 * Math.PI;

/** Returns the arithmetic that gives the weight of `individual`, as in "1 / 5 = 0.2". @param {{formula: string, total: number}} wheel @param {Individual} individual */
export function formatWeight({ formula, total }, { fitness, share }) {
  const expression = formula.replace("{}", formatNumber(fitness));
  return formula === "{}" || fitness === null ? expression : `${expression} = ${formatNumber(share * total)}`;
}

/** Returns a slice's colour: distinct for few slices, alternating shades for many. @param {StageCanvas} board @param {Individual} individual @param {Turn[]} turns The selections whose parents are highlighted. */
export function getSliceColor({ trace, colors }, { index }, turns = trace.turns) {
  if (trace.subpopulation.adults.count <= MAX_ROWS) return colors.series[index % colors.series.length];
  const isSelected = turns.some(({ parent }) => parent === index);
  return isSelected
    ? colors.population
    : mixColors(colors.surface, colors.population, index % 2 ? 0.25 : 0.42);
}

/** @param {StageCanvas} board @param {Box} box @param {Turn[]} turns @param {number} angle In turns. @param {(row: number) => number} getLandingProgress @param {number} pointerOpacity */
export function drawWheel(board, box, turns, angle, getLandingProgress, pointerOpacity) {
  const { trace, context, colors, em } = board;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const radius = Math.min(box.width, box.height) / 2 - em * 1.7;
  const toRadians = (/** @type {number} */ fraction) => (fraction - angle - 0.25) * FULL_CIRCLE;
  const getPointAt = (/** @type {number} */ fraction, /** @type {number} */ distance) => ({
    x: x + distance * Math.cos(toRadians(fraction)),
    y: y + distance * Math.sin(toRadians(fraction)),
  });
  /** @param {{x: number, y: number}} center @param {number} size @param {string} color */
  const drawDisc = (center, size, color) => {
    context.beginPath();
    context.arc(center.x, center.y, size, 0, FULL_CIRCLE);
    Object.assign(context, { fillStyle: color }).fill();
  };
  const completedTurns = turns.filter((_, row) => getLandingProgress(row));
  const growthProgress = board.getProgress(0, SPIN_DELAY_SECONDS);
  drawDisc({ x, y }, radius, mixColors(colors.surface, colors.population, 0.25));
  for (const individual of trace.population) {
    const [from, to] = [
      (individual.slice_end - individual.share) * growthProgress,
      individual.slice_end * growthProgress,
    ];
    context.beginPath();
    context.moveTo(x, y);
    context.arc(x, y, radius, toRadians(from), toRadians(to));
    context.closePath();
    Object.assign(context, { fillStyle: getSliceColor(board, individual, completedTurns) }).fill();
    if (trace.population.length <= 40)
      Object.assign(context, { strokeStyle: colors.surface, lineWidth: 2 }).stroke();
    if ((to - from) * FULL_CIRCLE * radius * 0.72 < em * 1.7) continue;
    const label = getPointAt((from + to) / 2, radius * 0.7);
    const color =
      trace.population.length <= MAX_ROWS || completedTurns.some(({ parent }) => parent === individual.index)
        ? colors.surface
        : colors.ink;
    board.drawText(trace.getName(individual), label.x, label.y, {
      size: trace.population.length > MAX_ROWS ? 0.9 : 1.2,
      weight: 750,
      align: "center",
      color,
    });
  }
  drawDisc({ x, y }, radius * 0.14, colors.surface);
  const { turns: turnCount } = trace.subpopulation.counts;
  if (trace.components.selection.sampling === "universal" && turnCount <= 300) {
    for (let tick = 0; tick < turnCount; tick++)
      drawDisc(getPointAt(turns[0].spins + tick / turnCount + angle, radius + em * 0.3), 2, colors.ink);
  }
  turns.forEach((turn, row) => {
    board.drawWithOpacity(getLandingProgress(row), () => {
      const pin = getPointAt(turn.spins, radius + em * 0.95);
      const color = turn.turn === trace.focusedTurn.turn ? colors.best : colors.ink;
      board.drawArrow(pin, getPointAt(turn.spins, radius - em * 0.5), color, 2.5);
      drawDisc(pin, em * 0.72, color);
      board.drawFittedText(String(turn.turn + 1), pin.x, pin.y + 1, em * 1.2, {
        size: 0.9,
        weight: 700,
        align: "center",
        color: colors.surface,
      });
    });
  });
  board.drawWithOpacity(pointerOpacity, () => {
    context.fillStyle = colors.best;
    context.fill(new Path2D(`M${x} ${y - radius + em * 0.8}l${em * 0.8} ${-em * 2}h${-em * 1.6}z`));
  });
}
