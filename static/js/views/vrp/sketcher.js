/** A thumbnail of the routes of one giant tour. */

import { clamp } from "../../lib/geometry.js";
import { drawPolyline } from "../../lib/sketch.js";
import { applyAlpha } from "../../lib/theme.js";
import { TourSketcher } from "../tsp/sketcher.js";
import { drawDepot } from "./routes.js";

/** @import { Board, Pen } from "../../lib/sketch.js" */

export class RouteSketcher extends TourSketcher {
  firstGenePoint = 1;

  /**
   * Draws the routes into which the server split `genes`. `points[0]` is the depot.
   * @param {Board} board @param {number[][]} points @param {number[]} genes @param {(position: number) => Pen} getPen
   * @param {number} width @param {number} progress
   */
  drawEdges(board, points, genes, getPen, width, progress) {
    /** @type {number[]} */
    const starts = board.trace.traceData.splits?.[genes.join()] ?? [0];
    const stops = genes.map((gene) => points[gene + 1]);
    const depotPen = { color: applyAlpha(board.colors.muted, 0.55) };
    starts.forEach((start, route) => {
      const end = starts[route + 1] ?? genes.length;
      const routeProgress = clamp((progress * genes.length - start) / (end - start), 0, 1);
      const depotLegs = [stops[start], points[0], stops[end - 1]];
      drawPolyline(board, depotLegs, () => depotPen, 0.6 * width, routeProgress);
      drawPolyline(board, stops.slice(start, end), (leg) => getPen(start + leg), width, routeProgress);
    });
    drawDepot(board, points[0], 3 * width + 3);
  }
}
