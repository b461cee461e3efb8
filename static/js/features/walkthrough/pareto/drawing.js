/** Draws survivor selection in objective space: the fronts, crowding distances, niches and replacements. */

import { formatNumber } from "../../../lib/format.js";
import { lerp } from "../../../lib/geometry.js";
import { computeRanges, drawLegend, getRankMark, ObjectivePlot } from "../../../lib/objective-plot.js";
import { applyAlpha } from "../../../lib/theme.js";
import { splitLeftRight, splitTopBottom } from "../../../lib/tiles.js";

/** @import { ObjectiveSpace, Ranking, Standing } from "../../../api/types.js" */
/** @import { Box, Point } from "../../../lib/geometry.js" */
/** @import { Mark } from "../../../lib/objective-plot.js" */
/** @import { StageCanvas } from "../stage-canvas.js" */

const PEELING_SECONDS = 4;
const MAX_SECONDS_PER_FRONT = 0.8;
const MAX_JOINED_FRONTS = 40;

/** One render of the trace's candidates. A row is an index into the arrays of `ranking`. */
class CandidatePlot {
  /** @param {StageCanvas} board @param {[Mark, string][]} legend @param {{box?: Box, isShown?: (row: number) => boolean, extraVectors?: number[][]}} options */
  constructor(board, legend, { box = board.box, isShown = () => true, extraVectors = [] } = {}) {
    const { trace, em } = board;
    const space = /** @type {ObjectiveSpace} */ (trace.scene.objectives);
    this.board = board;
    /** @type {Ranking} */
    this.ranking = trace.traceData.ranking;
    this.rows = [...this.ranking.objectives.keys()].filter(isShown);
    const { objectives = [] } = trace.child;
    /** The focused child's objectives, unless they are undefined. */
    this.childVector = objectives.includes(null) ? null : /** @type {number[]} */ (objectives);
    const vectors = [...this.rows.map((row) => this.ranking.objectives[row]), ...extraVectors];
    const ranges = computeRanges(
      this.childVector ? [...vectors, this.childVector] : vectors,
      space.names.length,
    );
    const width = Math.min(box.width, Math.max(box.height * 2.2, em * 30));
    const [heading, body] = splitTopBottom({ ...box, x: box.x + (box.width - width) / 2, width }, em * 1.5);
    this.plot = new ObjectivePlot(board, body, space, ranges);
    this.plot.drawBackground(false);
    drawLegend(board, legend, heading.x, heading.y + em * 0.5, heading.width);
    board.addClickTarget(this.plot.box, (point) => this.#pickChild(point));
  }

  /** @param {(row: number) => Mark} getMark */
  drawCandidates(getMark) {
    const { ranks, objectives } = this.ranking;
    for (const row of this.rows.toSorted((a, b) => ranks[b] - ranks[a]))
      this.plot.drawVector(objectives[row], getMark(row));
  }

  /** Joins the members of front `rank`, if there are two objectives. @param {number} rank @param {string} color */
  drawFrontLine(rank, color) {
    const { ranks, objectives, feasible } = this.ranking;
    const vectors = this.rows
      .filter((row) => ranks[row] === rank && feasible[row])
      .map((row) => objectives[row]);
    if (this.plot.layout === "plane")
      this.drawPath(
        vectors.sort((a, b) => a[0] - b[0]),
        color,
        1.5,
      );
  }

  /** Draws a line through `vectors`, except on parallel axes. @param {number[][]} vectors @param {string} strokeStyle @param {number} lineWidth */
  drawPath(vectors, strokeStyle, lineWidth) {
    if (this.plot.layout === "parallel") return;
    const path = new Path2D();
    for (const [{ x, y }] of vectors.map((vector) => this.plot.projectVector(vector))) path.lineTo(x, y);
    this.plot.drawClipped(() => Object.assign(this.board.context, { strokeStyle, lineWidth }).stroke(path));
  }

  drawChild() {
    const { board, plot, childVector } = this;
    if (!childVector) return;
    plot.drawVector(childVector, { shape: "ring", color: board.colors.ink, radius: 0.6 });
    const [{ x, y }] = plot.projectVector(childVector);
    const side = x > plot.box.x + plot.box.width * 0.8 ? -1 : 1;
    board.drawText(
      board.trace.getName(board.trace.child),
      x + side * board.em * 0.9,
      Math.max(plot.box.y + board.em / 2, y - board.em * 0.8),
      {
        weight: 700,
        halo: true,
        align: side > 0 ? "left" : "right",
      },
    );
  }

  /** @param {Point} point */
  #pickChild(point) {
    const { candidates, objectives } = this.ranking;
    const parentCount = this.board.trace.subpopulation.adults.count;
    const rows = this.rows.filter((row) => candidates[row] >= parentCount);
    const distances = rows.map((row) => this.plot.measureDistance(objectives[row], point));
    const minDistance = Math.min(...distances);
    return minDistance < this.board.em * 1.5
      ? { child: candidates[rows[distances.indexOf(minDistance)]] - parentCount }
      : null;
  }
}

/** Colours the fronts one after another. @param {StageCanvas} board */
export function drawSorting(board) {
  const { colors, trace } = board;
  /** @type {Ranking} */
  const { ranks, feasible, front_count: frontCount } = trace.traceData.ranking;
  const seconds = Math.min(MAX_SECONDS_PER_FRONT, PEELING_SECONDS / Math.min(frontCount, 8));
  const getProgress = (/** @type {number} */ rank) =>
    board.getProgress(0.4 + Math.min(rank, 8 + rank / frontCount) * seconds, seconds * 0.6);
  const getColor = (/** @type {number} */ rank) =>
    [colors.best, colors.population, colors.good, colors.change][rank] ?? colors.muted;
  /** @type {[Mark, string][]} */
  const legend = [...Array(Math.min(frontCount, 5)).keys()].map((rank) => [
    { color: getColor(rank), radius: 0.3 },
    rank === 4 && frontCount > 5 ? `5–${frontCount}` : `${rank ? "" : "Front "}${rank + 1}`,
  ]);
  if (feasible.includes(false)) legend.push([getRankMark(colors, 0, false), "Infeasible"]);
  const figure = new CandidatePlot(board, legend);
  for (let rank = 0; rank < Math.min(frontCount, MAX_JOINED_FRONTS); rank++)
    board.drawWithOpacity(getProgress(rank), () =>
      figure.drawFrontLine(rank, applyAlpha(getColor(rank), 0.6)),
    );
  figure.drawCandidates((row) => {
    if (!feasible[row]) return getRankMark(colors, 0, false);
    const progress = getProgress(ranks[row]);
    return {
      color: progress ? getColor(ranks[row]) : colors.line,
      radius: lerp(0.22, ranks[row] < 4 ? 0.3 : 0.2, progress),
    };
  });
  figure.drawChild();
}

/** Draws the focused child's front, with the box between its neighbours, beside the front's distances. @param {StageCanvas} board */
export function drawCrowding(board) {
  const { colors, trace, box, em } = board;
  /** @type {Ranking} */
  const { ranks, survives, crowding: distances = [] } = trace.traceData.ranking;
  const { rank, crowding } = /** @type {Standing} */ (trace.child.standing);
  const [plotBox, chartBox] = board.isNarrow
    ? splitTopBottom(box, box.height * 0.68, em * 0.5)
    : splitLeftRight(box, box.width * 0.58, em * 2);
  /** @type {[Mark, string][]} */
  const legend = [
    [{ color: colors.best, radius: 0.3 }, `Front ${rank + 1}: survives`],
    [{ shape: "cross", color: colors.muted, radius: 0.22 }, "Discarded"],
  ];
  const figure = new CandidatePlot(board, legend, { box: plotBox, isShown: (row) => ranks[row] === rank });
  figure.drawFrontLine(rank, colors.line);
  if (crowding && crowding.distance !== null && figure.plot.layout === "plane") {
    const [low, high] = [0, 1].map(
      (side) => figure.plot.projectVector(crowding.neighbors.map((pair) => Number(pair[side])))[0],
    );
    const cuboid = { x: low.x, y: high.y, width: high.x - low.x, height: low.y - high.y };
    board.drawWithOpacity(board.getProgress(0.3, 0.6), () =>
      board.drawRoundedRect(cuboid, applyAlpha(colors.change, 0.18), colors.change),
    );
  }
  figure.drawCandidates((row) => legend[Number(!survives[row])][0]);
  figure.drawChild();
  const childCandidate = trace.subpopulation.adults.count + trace.child.index;
  const bars = figure.rows.map((row) => ({
    distance: distances[row] ?? Infinity,
    color:
      figure.ranking.candidates[row] === childCandidate
        ? colors.change
        : survives[row]
          ? colors.best
          : colors.line,
  }));
  drawDistanceBars(
    board,
    chartBox,
    bars.sort((a, b) => b.distance - a.distance || 0),
  );
}

/** @param {StageCanvas} board @param {Box} box @param {{distance: number, color: string}[]} bars In descending order. */
function drawDistanceBars(board, box, bars) {
  const { em, colors } = board;
  const maxDistance = bars.find(({ distance }) => distance < Infinity)?.distance || 1;
  const pitch = Math.min(em * 3.2, box.width / bars.length);
  const [bottom, maxHeight] = [
    box.y + box.height - em * (board.isNarrow ? 0 : 2.6),
    box.height - em * (board.isNarrow ? 2.6 : 5.5),
  ];
  board.drawHeading(
    "Crowding distances in this front, largest first",
    box.x,
    box.width,
    "left",
    box.y + em * 0.5,
  );
  bars.forEach(({ distance, color }, index) => {
    const height = Math.max(
      1,
      maxHeight * Math.min(1, (0.85 * distance) / maxDistance) * board.getProgress(0.6, 0.8),
    );
    const x = box.x + index * pitch;
    board.drawRoundedRect({ x, y: bottom - height, width: pitch * 0.85, height }, color);
    const style = {
      size: 0.85,
      weight: 650,
      color: color === colors.change ? color : colors.muted,
      halo: true,
    };
    const text = distance === Infinity ? "∞" : formatNumber(distance, 2);
    if (pitch > em * 2.4 || !index || color === colors.change)
      board.drawText(text, Math.min(x, box.x + box.width - em * 2.5), bottom - height - em * 0.6, style);
  });
}

/** Draws the reference directions, with the focused child's highlighted. @param {StageCanvas} board */
export function drawNiching(board) {
  const { colors, trace } = board;
  /** @type {Ranking} */
  const { niches = [], survives, ideal, directions = [] } = trace.traceData.ranking;
  const { niche } = /** @type {Standing} */ (trace.child.standing);
  /** @type {[Mark, string][]} */
  const legend = [
    [{ color: colors.best, radius: 0.28 }, "Survives"],
    [{ shape: "cross", color: colors.muted, radius: 0.2 }, "Discarded"],
    [{ color: colors.change, radius: 0.3 }, "The child's niche"],
  ];
  const figure = new CandidatePlot(board, legend, {
    isShown: (row) => !ideal || niches[row] >= 0,
    extraVectors: ideal ? [ideal] : [],
  });
  /** @param {number[]} direction @param {number} length */
  const extendRay = (direction, length) =>
    ideal
      ? [ideal, direction.map((value, axis) => lerp(ideal[axis], value, length * board.getProgress(0.2, 1)))]
      : [];
  const length = figure.plot.layout === "plane" ? 2.2 : 1;
  for (const direction of directions)
    figure.drawPath(extendRay(direction, length), applyAlpha(colors.population, 0.3), 1);
  if (niche) figure.drawPath(extendRay(niche.direction, 2.2), colors.change, 2.5);
  figure.drawCandidates((row) => {
    const [mark] = legend[Number(!survives[row])];
    return niches[row] === niche?.index ? { ...mark, color: colors.change } : mark;
  });
  figure.drawChild();
}

/** Draws a line from each replaced solution of a subproblem to its successor. @param {StageCanvas} board */
export function drawReplacement(board) {
  const { colors, trace } = board;
  const { subproblems = [] } = /** @type {Standing} */ (trace.child.standing);
  const figure = drawSurvivors(board);
  const progress = board.getProgress(0.6, 1.2);
  /** @param {(number | null)[]} start @param {(number | null)[]} end @param {string} color @param {number} lineWidth */
  const drawMove = (start, end, color, lineWidth) => {
    if (start.includes(null) || end.includes(null) || figure.plot.layout === "parallel" || !progress) return;
    const [[from], [to]] = [start, end].map((vector) => figure.plot.projectVector(vector.map(Number)));
    board.drawArrow(
      from,
      { x: lerp(from.x, to.x, progress), y: lerp(from.y, to.y, progress) },
      color,
      lineWidth,
    );
  };
  for (const [start, end] of figure.ranking.replacements ?? [])
    drawMove(start, end, applyAlpha(colors.muted, 0.45), 1);
  for (const { replaced } of subproblems)
    drawMove(replaced, trace.child.objectives ?? [], colors.change, 2.5);
  figure.drawChild();
}

/** Draws parents and offspring, and crosses out those that are discarded. @param {StageCanvas} board */
export function drawSurvivors(board) {
  const { colors, trace } = board;
  /** @type {[Mark, string][]} */
  const legend = [
    [{ color: colors.population, radius: 0.28 }, "Parent"],
    [{ color: colors.good, radius: 0.28 }, "Child"],
    [{ shape: "cross", color: colors.muted, radius: 0.17, opacity: 0.7 }, "Discarded"],
  ];
  const figure = new CandidatePlot(board, legend);
  const { candidates, survives } = figure.ranking;
  const isDecided = board.getProgress(0.8, 0.01) === 1;
  figure.drawCandidates(
    (row) =>
      legend[
        isDecided && !survives[row] ? 2 : Number(candidates[row] >= trace.subpopulation.adults.count)
      ][0],
  );
  return figure;
}
