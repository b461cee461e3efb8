import { formatNumber } from "../lib/format.js";
import { clamp, containsPoint, lerp } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { fillBox, fillCircle, layOutTiles, splitLeftRight, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @import { Box, Point } from "../lib/geometry.js" */
/** @typedef {{size: number, start: number[], goal: number[], moves: number}} ScenePicture */
/** @typedef {{bits: number[], moves: string, path: number[][], reached: boolean, value: number}} Walk */
/** @typedef {{walks: Walk[]}} FramePicture */

/** @type {Record<string, string>} */
const ARROWS = { N: "↑", E: "→", S: "↓", W: "←" };
const LEGEND = "00 ↑   10 →   11 ↓   01 ←";

/**
 * Shows each individual's bit string beside its decoded path, best first.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class GridWorldView extends View {
  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    { id: "start", type: "mode", label: "Move start", hint: "Click a cell of any grid.", edits: true },
    { id: "goal", type: "mode", label: "Move goal", hint: "Click a cell of any grid.", edits: true },
  ];
  /** @type {Box[]} */
  #grids = [];

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, colors, poster } = this;
    const allWalks = this.frame?.picture.walks ?? Array(4).fill(undefined);
    const walks = allWalks.slice(0, poster ? 6 : box.width < em * 36 ? 4 : allWalks.length);
    const [caption, area] = splitTopBottom(box, poster ? 0 : em * 1.7);
    if (!poster) {
      const legend = box.width < em * 44 ? LEGEND : `${LEGEND}     fitness = moves to spare − distance left`;
      this.drawText(legend, caption.x + caption.width / 2, caption.y + em * 0.4, {
        size: 0.9,
        color: colors.muted,
        align: "center",
      });
    }
    this.#grids = layOutTiles(area, walks.length, poster ? 1 : walks.length > 4 ? 3.2 : 2.3, em * 0.8).map(
      (card, rank) => {
        const [grid, genes] = splitLeftRight(card, card.height, em * 0.4);
        const color = rank ? colors.population : colors.best;
        this.#drawGrid(context, grid);
        if (walks[rank]) this.#drawWalk(context, grid, walks[rank], color);
        if (!poster) this.#drawGenes(context, genes, walks[rank], color);
        return grid;
      },
    );
  }

  /** @param {Point} point */
  onPointerUp({ x, y }) {
    const end = ["start", "goal"].find((id) => this.activeTools.has(id));
    const grid = this.#grids.find((box) => containsPoint(box, { x, y }));
    if (!end || !grid) return;
    const cellSize = grid.width / this.scene.picture.size;
    this.submitEdit({
      ...this.editedProblem,
      [end]: [y - grid.y, x - grid.x].map((offset) => Math.floor(offset / cellSize)),
    });
  }

  getSummary() {
    const best = this.frame?.picture.walks[0];
    if (!best) return super.getSummary();
    return `The best walks ${[...best.moves].join(" ")} and ${best.reached ? "reaches" : "misses"} the goal.`;
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} grid */
  #drawGrid(context, grid) {
    const { size, start, goal } = this.scene.picture;
    const cellSize = grid.width / size;
    const gap = Math.max(1, cellSize / 14);
    const drawCell = (/** @type {number[]} */ [row, column], /** @type {string} */ color) => {
      const [x, y] = [grid.x + column * cellSize + gap / 2, grid.y + row * cellSize + gap / 2];
      fillBox(context, { x, y, width: cellSize - gap, height: cellSize - gap }, color, cellSize / 8);
    };
    for (let cellIndex = 0; cellIndex < size * size; cellIndex++)
      drawCell([Math.floor(cellIndex / size), cellIndex % size], this.colors.faint);
    drawCell(start, this.colors.line);
    drawCell(goal, this.colors.good);
    this.drawText("★", grid.x + (goal[1] + 0.5) * cellSize, grid.y + (goal[0] + 0.54) * cellSize, {
      size: (cellSize * 0.8) / this.em,
      color: this.colors.surface,
      align: "center",
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} grid @param {Walk} walk @param {string} color */
  #drawWalk(context, grid, { path }, color) {
    const cellSize = grid.width / this.scene.picture.size;
    // At high speed a partly drawn path would flicker.
    const stepProgress = (path.length - 1) * (this.frameInterval < 0.4 ? 1 : this.getTransitionProgress(0.6));
    const getCoordinate = (/** @type {number} */ step, /** @type {number} */ axis) =>
      (lerp(path[Math.floor(step)][axis], path[Math.ceil(step)][axis], step % 1) + 0.5) * cellSize;
    context.beginPath();
    for (let step = 0; step < stepProgress + 1; step++) {
      context.lineTo(
        grid.x + getCoordinate(Math.min(step, stepProgress), 1),
        grid.y + getCoordinate(Math.min(step, stepProgress), 0),
      );
    }
    Object.assign(context, {
      strokeStyle: color,
      lineWidth: cellSize / 4.5,
      lineCap: "round",
      lineJoin: "round",
    });
    context.stroke();
    fillCircle(
      context,
      grid.x + getCoordinate(stepProgress, 1),
      grid.y + getCoordinate(stepProgress, 0),
      cellSize * 0.32,
      color,
    );
  }

  /**
   * Draws a tile per move of `walk`: filled if executed, crossed out if blocked by the edge, empty after the goal.
   * @param {CanvasRenderingContext2D} context @param {Box} box @param {Walk | undefined} walk @param {string} color
   */
  #drawGenes(context, box, walk, color) {
    const { em, colors } = this;
    const size = clamp(box.height / em / 6.5, 0.8, 1.3);
    const [heading, area] = splitTopBottom(box, em * size * 1.35);
    if (walk) {
      const labelText = `Fitness ${formatNumber(walk.value).replace("-", "−")}${walk.reached ? " ★" : ""}`;
      this.drawText(labelText, heading.x + heading.width / 2, heading.y + heading.height * 0.4, {
        size,
        color,
        weight: 700,
        align: "center",
      });
    }
    layOutTiles(area, this.scene.picture.moves, 1.05, em * 0.12).forEach((tile, step) => {
      const next = walk?.path[step + 1];
      const isBlocked = next && String(next) === String(walk.path[step]);
      fillBox(context, tile, next && !isBlocked ? applyAlpha(color, 0.2) : colors.faint, tile.width / 7);
      if (!walk) return;
      const style = { size: (tile.height * 0.46) / em, align: /** @type {const} */ ("center"), weight: 700 };
      const x = tile.x + tile.width / 2;
      const bits = walk.bits.slice(2 * step, 2 * step + 2).join("");
      this.drawText(bits, x, tile.y + tile.height * 0.32, {
        ...style,
        mono: true,
        color: next ? colors.ink : colors.muted,
      });
      this.drawText(ARROWS[walk.moves[step]] + (isBlocked ? "×" : ""), x, tile.y + tile.height * 0.74, {
        ...style,
        color: isBlocked ? colors.bad : next ? color : colors.muted,
      });
    });
  }
}
