/** Draws survivor selection and migration. */

import { formatCount, formatNumber } from "../../lib/format.js";
import { lerp } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Json } from "../../api/types.js" */
/** @import { StageCanvas } from "./stage-canvas.js" */
/** @typedef {{name: string, fitness: number | null, stays: boolean, color: string}} Candidate */

/** Draws parents and offspring as bars sorted by fitness, and moves the survivors to the next generation. @param {StageCanvas} board */
export function drawSurvival(board) {
  const { trace, colors, box, em } = board;
  const { adults, children } = trace.subpopulation;
  const offspringNouns = trace.initializationStage
    ? ["new individual", "new individuals"]
    : ["child", "children"];
  /** @param {Json} group @param {string} prefix @param {string} color @returns {Candidate[]} */
  const buildCandidates = ({ ranked }, prefix, color) =>
    ranked.indices.map((/** @type {number} */ index, /** @type {number} */ rank) => ({
      name: `${prefix}${index + (prefix === "#" ? trace.firstAdult : 1)}`,
      fitness: ranked.fitness[rank],
      stays: ranked.stays[rank],
      color,
    }));
  const groups = [
    buildCandidates(adults, "#", colors.population),
    buildCandidates(children, trace.initializationStage ? "New " : "Child ", colors.good),
  ];
  const allCandidates = groups.flat();
  const sign = trace.traceData.fitness_goal === "max" ? 1 : -1;
  const getScore = (/** @type {Candidate} */ { fitness }) => (fitness === null ? -Infinity : sign * fitness);
  // Heights depend on rank, because one outlier would flatten a linear scale.
  const levels = [...new Set(allCandidates.map(getScore))].sort((candidate, other) => candidate - other);
  const heights = new Map(levels.map((level, rank) => [level, 0.2 + (0.8 * (rank + 1)) / levels.length]));
  const getRelativeHeight = (/** @type {Candidate} */ candidate) => heights.get(getScore(candidate)) ?? 0;
  const survivors = allCandidates
    .filter(({ stays }) => stays)
    .sort((candidate, other) => getRelativeHeight(other) - getRelativeHeight(candidate));

  const gap = em * (board.isNarrow ? 1 : 3);
  const pitch = Math.min(em * 5.5, (box.width - gap) / allCandidates.length);
  const survivorPitch = Math.min(pitch * 2, em * 5.5, box.width / survivors.length);
  const bandHeight = box.height / 2;
  const left = box.x + (box.width - gap - pitch * allCandidates.length) / 2;
  const starts = [left, left + groups[0].length * pitch + gap];
  const titles = [
    formatCount(adults.count, "parent"),
    formatCount(children.count, offspringNouns[0], offspringNouns[1]),
  ];
  const style = { size: 1.1, weight: 700 };
  const [selectionProgress, moveProgress] = [board.getProgress(0.4, 0.5), board.getProgress(1, 1.2)];
  groups.forEach((group, side) => {
    const x = side ? starts[1] + group.length * pitch : left;
    board.drawText(titles[side], x, box.y + em * 0.6, {
      ...style,
      color: group[0].color,
      align: side ? "right" : "left",
    });
    group.forEach((candidate, rank) => {
      const slot = {
        x: starts[side] + rank * pitch,
        y: box.y + em * 1.5,
        width: pitch,
        height: bandHeight - em * 1.9,
      };
      const displayedCandidate = {
        ...candidate,
        color: candidate.stays || selectionProgress < 0.5 ? candidate.color : colors.line,
      };
      drawBar(board, displayedCandidate, slot, getRelativeHeight(candidate));
      if (!candidate.stays || !moveProgress) return;
      const end =
        box.x + box.width / 2 + (survivors.indexOf(candidate) - survivors.length / 2) * survivorPitch;
      const animatedBox = {
        x: lerp(slot.x, end, moveProgress),
        y: slot.y + moveProgress * (bandHeight + em * 0.4),
        width: lerp(pitch, survivorPitch, moveProgress),
      };
      drawBar(board, candidate, { ...slot, ...animatedBox }, getRelativeHeight(candidate));
    });
  });
  const samplingNote =
    allCandidates.length < adults.count + children.count ? " An even sample is drawn." : "";
  if (!board.isNarrow)
    board.drawHeading(
      `Taller ranks higher; grey dies.${samplingNote}`,
      box.x + box.width / 2,
      box.width / 2,
      "center",
    );
  const total = `${trace.nextGenerationName}: ${formatCount(adults.staying + children.staying, "individual")}`;
  board.drawWithOpacity(moveProgress, () =>
    board.drawText(total, box.x + box.width / 2, box.y + bandHeight + em * 0.9, {
      ...style,
      align: "center",
    }),
  );
}

/** @param {StageCanvas} board @param {Candidate} one @param {Box} slot @param {number} relativeHeight */
function drawBar(board, { name, fitness, color }, slot, relativeHeight) {
  const { em, colors } = board;
  const hasLabels = slot.width > em * 2.7;
  const [bottomMargin, topMargin] = hasLabels ? [em * 1.3, em * 1.3] : [0, 0];
  const height = relativeHeight * (slot.height - bottomMargin - topMargin);
  const gap = Math.min(em * 0.3, slot.width * 0.12);
  const bar = {
    x: slot.x + gap,
    y: slot.y + slot.height - bottomMargin - height,
    width: slot.width - 2 * gap,
    height,
  };
  board.drawRoundedRect(bar, color);
  if (!hasLabels) return;
  const [x, maxWidth] = [slot.x + slot.width / 2, slot.width - 4];
  board.drawFittedText(formatNumber(fitness), x, bar.y - em * 0.65, maxWidth, {
    weight: 700,
    align: "center",
  });
  board.drawFittedText(name, x, bar.y + height + em * 0.75, maxWidth, {
    size: 0.85,
    color: colors.muted,
    align: "center",
  });
}

/** Draws the islands on a ring and animates each island's best migrant. @param {StageCanvas} board */
export function drawMigration(board) {
  const { trace, colors, box, em, context } = board;
  /** @type {Json[]} */
  const routes = trace.traceData.migration;
  const radius = Math.min(em * 3.6, box.width / 7, (box.height * 1.1) / routes.length);
  const getIslandCenter = (/** @type {number} */ island) => {
    const angle = (2 * Math.PI * (island - 0.5)) / routes.length - Math.PI / 2;
    const offset = [Math.min(box.width / 2 - radius, box.height), box.height / 2 - radius];
    return {
      x: box.x + box.width / 2 + offset[0] * Math.cos(angle),
      y: box.y + box.height / 2 + offset[1] * Math.sin(angle),
    };
  };
  const migrationProgress = board.getProgress(0.3, 1.6);
  routes.forEach(({ to, migrants }, island) => {
    const [from, end] = [getIslandCenter(island), getIslandCenter(to)];
    const distance = Math.hypot(end.x - from.x, end.y - from.y);
    // Offset each arrow, so that a two-way migration shows both.
    const getPointAlongRoute = (/** @type {number} */ offset) => ({
      x: lerp(from.x, end.x, offset / distance) + (em * (end.y - from.y)) / distance,
      y: lerp(from.y, end.y, offset / distance) - (em * (end.x - from.x)) / distance,
    });
    board.drawArrow(
      getPointAlongRoute(radius + 4),
      getPointAlongRoute(distance - radius - 4),
      colors.muted,
      3,
    );
    context.beginPath();
    context.arc(from.x, from.y, radius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: applyAlpha(colors.population, 0.2) }).fill();
    const isLarge = radius > em * 2.5;
    board.drawFittedText(
      `${isLarge ? "Island " : ""}${island + 1}`,
      from.x,
      from.y - (isLarge ? em * 0.6 : 0),
      radius * 1.8,
      { size: 1.2, weight: 700, align: "center" },
    );
    const displacedLabel = `loses ${formatNumber(routes.find((route) => route.to === island)?.displaced.at(-1))}`;
    if (isLarge)
      board.drawWithOpacity(migrationProgress, () =>
        board.drawFittedText(displacedLabel, from.x, from.y + em * 0.8, radius * 1.7, {
          color: colors.muted,
          align: "center",
        }),
      );
    const migrantPosition = getPointAlongRoute(
      lerp(radius, Math.max(distance / 2, distance - radius - em * 4), migrationProgress),
    );
    const [text, style] = [formatNumber(migrants[0]), { size: isLarge ? 1.1 : 0.8, weight: 700 }];
    const [width, height] = [board.measureTextWidth(text, style) + em, em * style.size * 1.6];
    board.drawRoundedRect(
      { x: migrantPosition.x - width / 2, y: migrantPosition.y - height / 2, width, height },
      colors.best,
    );
    board.drawText(text, migrantPosition.x, migrantPosition.y + 1, {
      ...style,
      color: colors.surface,
      align: "center",
    });
  });
}
