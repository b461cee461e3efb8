/** A thumbnail of one tour. */

import { drawDot, drawPolyline } from "../../lib/sketch.js";
import { Camera } from "./camera.js";
import { projectScene } from "./projection.js";

/** @import { Scene } from "../../api/types.js" */
/** @import { Box } from "../../lib/geometry.js" */
/** @import { Board, Pen } from "../../lib/sketch.js" */

export class TourSketcher {
  /** The index of the point that gene 0 stands for. */
  firstGenePoint = 0;
  #camera = new Camera();

  /** @param {Scene} scene */
  constructor({ picture }) {
    const { cities, projection } = projectScene(picture);
    this.mapPoints = cities.map(projection.projectPoint);
    this.directed = picture.directed;
    this.#camera.fitToPoints(this.mapPoints);
  }

  /**
   * Draws `tour` in `box`. Edge i leaves the city at index i.
   * @param {Board} board @param {Box} box @param {number[]} tour @param {(margin: number) => Pen} getPen @param {number[][]} _neighbors
   */
  render(board, box, tour, getPen, _neighbors, progress = 1) {
    const spacing = Math.min(box.width, box.height) / Math.sqrt(tour.length);
    const showLabels = Math.min(box.width, box.height * 1.5) / Math.sqrt(tour.length) > board.em * 3.7;
    const radius = showLabels
      ? Math.min(board.em * 0.8, Math.max(board.em * 0.6, spacing / 5))
      : Math.min(3, spacing / 11);
    const margin = radius + 3;
    this.#camera.box = {
      x: box.x + margin,
      y: box.y + margin,
      width: box.width - 2 * margin,
      height: box.height - 2 * margin,
    };
    const points = this.mapPoints.map(this.#camera.createTransform());
    this.drawEdges(board, points, tour, getPen, Math.min(3, 0.5 + spacing / 16), progress);
    const { twice, missing } = board.trace.findPermutationErrors(progress < 1 ? [] : tour);
    const { ink: textColor, bad, surface } = board.colors;
    points.slice(this.firstGenePoint).forEach((point, city) => {
      const isMissing = missing.includes(city);
      if (radius > 0.8) drawDot(board, point, radius, isMissing || twice.includes(city) ? bad : textColor);
      if (isMissing) drawDot(board, point, radius * 0.82, surface);
      const style = { size: (radius / board.em) * 1.25, weight: 700, color: isMissing ? bad : surface };
      if (showLabels)
        board.drawText(board.trace.formatGene(city), point[0], point[1] + 1, { ...style, align: "center" });
    });
  }

  /**
   * @param {Board} board @param {number[][]} points @param {number[]} tour @param {(position: number) => Pen} getPen
   * @param {number} width @param {number} progress
   */
  drawEdges(board, points, tour, getPen, width, progress) {
    drawPolyline(
      board,
      [...tour, tour[0]].map((city) => points[city]),
      getPen,
      width,
      progress,
    );
  }
}
