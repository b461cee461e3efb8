/** Thumbnails of one genome, with a separate colour for each edge or step. */

/** @import { Box } from "./geometry.js" */
/** @typedef {import("../features/walkthrough/stage-canvas.js").StageCanvas} Board */
/** @typedef {{color: string, bold?: boolean}} Pen */
/**
 * `render` draws the first `fraction` of `genes`. `neighbours` are the genomes drawn beside it.
 * @typedef {{render: (board: Board, box: Box, genes: number[], getPen: (position: number) => Pen, neighbours: number[][], fraction?: number) => void}} Sketcher
 */

/**
 * Draws the fraction `progress` of the polyline through `points`. Bold segments are drawn last.
 * @param {Board} board @param {number[][]} points @param {(segmentIndex: number) => Pen} getPen @param {number} width @param {number} progress
 */
export function drawPolyline({ context }, points, getPen, width, progress) {
  /** @type {Map<string, Pen & {path: Path2D}>} */
  const strokes = new Map();
  for (let segmentIndex = 0; segmentIndex < Math.round(progress * (points.length - 1)); segmentIndex++) {
    const { color, bold } = getPen(segmentIndex);
    const stroke = strokes.get(color + bold) ?? { color, bold, path: new Path2D() };
    strokes.set(color + bold, stroke);
    stroke.path.moveTo(points[segmentIndex][0], points[segmentIndex][1]);
    stroke.path.lineTo(points[segmentIndex + 1][0], points[segmentIndex + 1][1]);
  }
  for (const { color, bold, path } of [...strokes.values()].sort((a, b) => +!!a.bold - +!!b.bold)) {
    const lineWidth = bold ? Math.max(2.5, width * 1.7) : width;
    Object.assign(context, { strokeStyle: color, lineWidth, lineCap: "round" }).stroke(path);
  }
}

/** @param {Board} board @param {number[]} spot @param {number} radius @param {string} color */
export function drawDot({ context }, [x, y], radius, color) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: color }).fill();
}
