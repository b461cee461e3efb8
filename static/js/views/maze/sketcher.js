/** A thumbnail of one path through a maze. */

import { fitBox } from "../../lib/geometry.js";
import { drawDot, drawPolyline } from "../../lib/sketch.js";
import { MazeGrid } from "./grid.js";
import { createWallImage } from "./layers.js";

/** @import { Scene } from "../../api/types.js" */
/** @import { Box } from "../../lib/geometry.js" */
/** @import { Board, Pen } from "../../lib/sketch.js" */

const MIN_CELLS = 7;

export class PathSketcher {
  /** @type {{key: string, image: OffscreenCanvas, margin: number} | null} */
  #walls = null;

  /** @param {Scene} scene */
  constructor(scene) {
    this.grid = new MazeGrid(scene.picture);
  }

  /** Returns the cells visited by `moves`, start first. At a wall or a goal the agent does not move. @param {number[]} moves */
  #simulateMoves(moves) {
    const { grid } = this;
    const cells = [grid.start];
    for (const move of moves) {
      const currentCell = cells[cells.length - 1];
      const [row, column] = grid.getCoordinates(currentCell);
      const [rowDelta, columnDelta] = [
        [-1, 0],
        [0, 1],
        [1, 0],
        [0, -1],
        [0, 0],
      ][move];
      const inside = grid.findCellAt({ x: column + columnDelta, y: row + rowDelta }) !== null;
      const isBlocked =
        grid.thin && !grid.floor[(2 * row + 1 + rowDelta) * grid.tileColumns + 2 * column + 1 + columnDelta];
      const nextCell = currentCell + rowDelta * grid.columns + columnDelta;
      cells.push(
        inside && !isBlocked && grid.isOpen(nextCell) && !grid.goals.includes(currentCell)
          ? nextCell
          : currentCell,
      );
    }
    return cells;
  }

  /** Returns the region that `moveSequences` cover, expanded to the aspect ratio of `box`. @param {number[][]} moveSequences @param {Box} box */
  #computeViewport(moveSequences, box) {
    const { grid } = this;
    const points = [...new Set(moveSequences.flatMap((moves) => this.#simulateMoves(moves)))].map((cell) =>
      grid.getCenter(cell),
    );
    const spans = /** @type {const} */ (["x", "y"]).map((axis) =>
      points.reduce(
        ([low, high], point) => [Math.min(low, point[axis] - 1.5), Math.max(high, point[axis] + 1.5)],
        [Infinity, 0],
      ),
    );
    const mazeSize = [grid.columns, grid.rows];
    const [minWidth, minHeight] = spans.map(([low, high], axis) =>
      Math.min(mazeSize[axis], Math.max(MIN_CELLS, high - low)),
    );
    const { scale } = fitBox(box, minWidth, minHeight);
    const [[x, width], [y, height]] = spans.map(([low, high], axis) => {
      const size = Math.min(mazeSize[axis], [box.width, box.height][axis] / scale);
      return [Math.max(0, Math.min(mazeSize[axis] - size, (low + high - size) / 2)), size];
    });
    return { x, y, width, height };
  }

  /**
   * `neighbors` holds the move sequences drawn beside `moves`, so that all share one viewport.
   * @param {Board} board @param {Box} box @param {number[]} moves @param {(move: number) => Pen} getPen @param {number[][]} neighbors
   */
  render(board, box, moves, getPen, neighbors, progress = 1) {
    const { grid } = this;
    const { context, colors } = board;
    const viewport = this.#computeViewport(neighbors, box);
    const { scale, ...frame } = fitBox(box, viewport.width, viewport.height);
    const [left, top] = [frame.x - viewport.x * scale, frame.y - viewport.y * scale];
    const getCellPoint = (/** @type {number} */ cell) => [
      left + grid.getCenter(cell).x * scale,
      top + grid.getCenter(cell).y * scale,
    ];
    const resolution = Math.ceil(
      Math.min(scale * board.pixelRatio, 4096 / Math.max(grid.rows, grid.columns)),
    );
    const key = `${resolution} ${colors.line}`;
    if (this.#walls?.key !== key)
      this.#walls = { key, ...createWallImage(grid, resolution, grid.thin ? colors.muted : colors.line) };
    const { image, margin } = this.#walls;
    context.save();
    context.clip(
      new Path2D(
        `M${frame.x - 2} ${frame.y - 2}h${frame.width + 4}v${frame.height + 4}h${-frame.width - 4}z`,
      ),
    );
    context.imageSmoothingEnabled = grid.thin;
    const [width, height] = [grid.columns, grid.rows].map((cells) => (cells + 2 * margin) * scale);
    context.drawImage(image, left - margin * scale, top - margin * scale, width, height);
    const radius = Math.max(2.5, Math.min(scale * 0.36, board.em * 0.5));
    for (const goal of grid.goals) drawDot(board, getCellPoint(goal), radius * 1.2, colors.good);
    const points = this.#simulateMoves(moves).map(getCellPoint);
    drawPolyline(board, points, getPen, Math.max(1.5, Math.min(scale * 0.3, 6)), progress);
    drawDot(board, points[0], radius * 0.7, colors.muted);
    drawDot(board, points[Math.round(progress * moves.length)], radius, colors.ink);
    context.restore();
  }
}
