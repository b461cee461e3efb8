/** Draws a match's score and outcome, and the best teams' results against fixed opponents. */

import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { clamp, sum } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";
import { getTeamColor, isTeleport } from "./arena.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import RobotsView, { Match } from "../robots.js" */

export const OPPONENT_LABELS = { runner_up: "Runner-up", random: "Random team", script: "Scripted team" };
const [MAX_AVERAGE_WINDOW, TRIALS_PER_WINDOW_STEP] = [5, 20]; // A short run is plotted without averaging.
const SMALL_STYLE = { size: 1, weight: 600 };

/** Returns the opponent's name. In a population of one, the team plays a copy of itself. @param {RobotsView} view */
const getOpponentName = ({ opponent, frame }) =>
  frame?.alone && opponent === "runner_up" ? "Its twin" : OPPONENT_LABELS[opponent];

/** Draws the team names, the tag counts and a time bar in `box`. @param {RobotsView} view @param {Box} box */
export function drawScore(view, { x, y, width, height }) {
  const { context, colors, em, match, player } = view;
  const textY = y + 0.6 * em;
  if (!match || !player.recording) {
    view.drawText("The first to reach the other's flag wins", x + width / 2, textY, {
      align: "center",
      weight: 600,
    });
    return;
  }
  const tagCounts = match.tracks.map(
    (track) =>
      track.filter((point, row) => row && row <= player.time && isTeleport(track[row - 1], point)).length,
  );
  const [tagsReceived, tagsMade] = [tagCounts.splice(0, tagCounts.length / 2), tagCounts].map((team) =>
    sum(team),
  );
  const generation = formatNumber(player.recording.generation);
  const name = view.frame?.alone
    ? "● This team"
    : `● Champion of ${width > 30 * em ? "generation " : ""}${generation}`;
  const [ownLabelWidth, opponentLabelWidth] = [name, `${getOpponentName(view)} ○`].map((text, side) => {
    const style = { weight: 700, color: getTeamColor(view, side) };
    view.drawText(text, x + side * width, textY, { ...style, align: side ? "right" : "left" });
    return view.measureTextWidth(text, style);
  });
  view.drawText(
    `Tags ${tagsMade} : ${tagsReceived}`,
    x + (ownLabelWidth + width - opponentLabelWidth) / 2,
    textY,
    {
      ...SMALL_STYLE,
      color: colors.muted,
      align: "center",
    },
  );
  const { stride, steps } = view.scene.picture;
  for (const [fraction, color] of /** @type {const} */ ([
    [1, colors.faint],
    [clamp((player.time * stride) / steps, 0, 1), colors.muted],
  ])) {
    context.fillStyle = color;
    context.fillRect(x, y + height - 0.5 * em, width * fraction, 0.18 * em);
  }
}

/** Draws `outcome` in `area` after playback ends. @param {RobotsView} view @param {Match} match @param {Box} area */
export function drawOutcome(view, { outcome, tracks }, area) {
  const { context, colors, em, player } = view;
  if (player.time < tracks[0].length - 1) return;
  const isTimeout = player.time * view.scene.picture.stride >= view.scene.picture.steps;
  const tieText = isTimeout ? "Time is up: a draw" : "Both at once: a draw";
  const text = [
    `${getOpponentName(view)} wins`,
    tieText,
    `${view.frame?.alone ? "This team" : "Champion"} wins`,
  ][outcome + 1];
  const color = outcome ? getTeamColor(view, Number(outcome < 0)) : colors.muted;
  const style = { size: 1.3, weight: 800 };
  const [x, y, width] = [
    area.x + area.width / 2,
    area.y + area.height / 2,
    view.measureTextWidth(text, style) + 2 * em,
  ];
  context.globalAlpha = player.opacity;
  context.beginPath();
  context.roundRect(x - width / 2, y - 1.2 * em, width, 2.4 * em, 1.2 * em);
  context.fillStyle = color;
  context.fill();
  view.drawText(text, x, y, { ...style, color: colors.surface, align: "center" });
}

/** Returns the trailing moving average of `column` in `trials`. @param {number[][]} trials @param {number} column */
function computeMovingAverage(trials, column) {
  const windowSize = Math.min(Math.ceil(trials.length / TRIALS_PER_WINDOW_STEP), MAX_AVERAGE_WINDOW);
  return trials.map((_, row) => {
    const recent = trials.slice(Math.max(0, row + 1 - windowSize), row + 1);
    return recent.reduce((sum, trial) => sum + trial[column], 0) / recent.length;
  });
}

/** @param {RobotsView} view @param {Box} box */
export function drawTrials(view, box) {
  const { context, colors, em } = view;
  const trials = view.frame?.picture.trials ?? [];
  view.drawText("Test matches won", box.x, box.y + 0.6 * em, { weight: 700 });
  const plot = { x: box.x, y: box.y + 1.7 * em, width: box.width - 6.5 * em, height: box.height - 2.9 * em };
  const [right, bottom] = [plot.x + plot.width, plot.y + plot.height];
  context.fillStyle = applyAlpha(colors.faint, 0.7);
  context.fillRect(plot.x, plot.y, plot.width, plot.height);
  context.fillStyle = colors.line;
  context.fillRect(plot.x, view.snapToPixel(plot.y + plot.height / 2), plot.width, 1);
  if (!trials.length) return;
  const end = Math.max(trials[trials.length - 1][0], 1);
  view.drawText(`over ${formatCount(view.frame?.generation ?? 0, "generation")}`, plot.x, bottom + 0.8 * em, {
    ...SMALL_STYLE,
    color: colors.muted,
  });
  /** @type {const} */ ([
    ["vs random", 1, colors.ink, []],
    ["vs script", 3, colors.population, [0.3 * em, 0.15 * em]],
  ]).forEach(([name, column, color, dash], index) => {
    const winRates = computeMovingAverage(trials, column);
    context.beginPath();
    winRates.forEach((fraction, row) => {
      context.lineTo(plot.x + (plot.width * trials[row][0]) / end, bottom - plot.height * fraction);
    });
    Object.assign(context, { strokeStyle: color, lineWidth: em / 7, lineJoin: "round" });
    context.setLineDash([...dash]);
    context.stroke();
    context.setLineDash([]);
    const y = plot.y + plot.height * (0.25 + 0.5 * index);
    const percentage = formatPercent(winRates[winRates.length - 1]);
    view.drawText(percentage, right + 0.5 * em, y - 0.55 * em, { size: 1.25, weight: 800, color });
    view.drawText(name, right + 0.5 * em, y + 0.55 * em, { ...SMALL_STYLE, color });
  });
}
