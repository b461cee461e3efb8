/** A grid of maze thumbnails, each with the best individual's route and whether it reached the goal. */

import { fitBox } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";
import { createWallImage } from "../maze/layers.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Surface } from "../../lib/surface.js" */
/** @import { MazeGrid } from "../maze/grid.js" */

/** Caches the wall images, so create a new instance when the size or theme changes. */
export class MazeThumbnails {
  /** @type {ReturnType<typeof createWallImage>[]} */
  #walls = [];

  /** @param {Surface} surface @param {MazeGrid[]} grids All of one size. */
  constructor(surface, grids) {
    this.surface = surface;
    this.grids = grids;
  }

  /** @param {Box} box @param {{reached: boolean, route: string}[]} attempts @param {number} progress The fraction of the longest route to draw. */
  render(box, attempts = [], progress = 1) {
    const { surface, grids } = this;
    const { context, colors, em } = surface;
    const [{ rows, columns }, gap] = [grids[0], em * 0.4];
    /** @param {number} columnCount */
    const computeCellSize = (columnCount) => ({
      width: (box.width + gap) / columnCount,
      height: (box.height + gap) / Math.ceil(grids.length / columnCount),
    });
    const computeScale = (/** @type {number} */ columnCount) =>
      Math.min(computeCellSize(columnCount).width / columns, computeCellSize(columnCount).height / rows);
    const columnCount = grids.reduce(
      (best, _, index) => (computeScale(index + 1) >= computeScale(best) ? index + 1 : best),
      1,
    );
    const { width, height } = computeCellSize(columnCount);
    const steps = progress * Math.max(0, ...attempts.map(({ route }) => route.length));

    grids.forEach((grid, index) => {
      const [left, top] = [
        box.x + (index % columnCount) * width,
        box.y + Math.floor(index / columnCount) * height,
      ];
      const area = fitBox({ x: left, y: top, width: width - gap, height: height - gap }, columns, rows);
      const attempt = attempts[index];
      const ended = attempt && steps >= attempt.route.length;
      const color = !ended ? colors.best : attempt.reached ? colors.good : colors.bad;
      this.#walls[index] ??= createWallImage(
        grid,
        area.scale * surface.pixelRatio,
        mixColors(colors.surface, colors.ink, 0.55),
      );
      const { image, margin } = this.#walls[index];

      context.save();
      context.transform(
        area.scale,
        0,
        0,
        area.scale,
        surface.snapToPixel(area.x),
        surface.snapToPixel(area.y),
      );
      if (ended) Object.assign(context, { fillStyle: applyAlpha(color, 0.14) }).fillRect(0, 0, columns, rows);
      context.drawImage(image, -margin, -margin, columns + 2 * margin, rows + 2 * margin);
      context.beginPath();
      for (const { x, y } of grid
        .traceMoves(attempt?.route.slice(0, steps) ?? "")
        .map((cell) => grid.getCenter(cell)))
        context.lineTo(x, y);
      Object.assign(context, {
        strokeStyle: color,
        lineWidth: 0.36,
        lineCap: "round",
        lineJoin: "round",
      }).stroke();
      context.restore();
      if (!ended) return;
      const style = { size: 1.15, weight: 800, color, halo: true, align: /** @type {const} */ ("right") };
      surface.drawText(
        attempt.reached ? "✓" : "✗",
        area.x + area.width - 2,
        area.y + area.height - em * 0.6,
        style,
      );
    });
  }
}
