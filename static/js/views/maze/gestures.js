/** Drag gestures that edit a maze grid. Coordinates are in cells. */

import { computeDistance } from "../../lib/geometry.js";

/** @import { Point } from "../../lib/geometry.js" */
/** @import { Json } from "../../api/types.js" */
/** @import { MazeGrid } from "./grid.js" */

/**
 * `finish` returns the changed problem parameters, or null if nothing changed.
 * @typedef {{moveTo: (point: Point) => void, finishGesture: () => Json | null}} Gesture
 */

const SAMPLES_PER_CELL = 4;
const CLICK_TOLERANCE = 0.4;

/** Converts `grid` to problem parameters. @param {MazeGrid} grid */
export const toMazeParameters = (grid) => ({ text: grid.toText(), start: null, goal: null });

/** Returns the editable tile at `point`, if any. @param {MazeGrid} grid @param {Point} point */
export function findEditableTile(grid, point) {
  let tile = grid.findCellAt(point);
  if (tile !== null && grid.thin) {
    const { x, y } = point;
    const isVertical = Math.abs(x - Math.round(x)) < Math.abs(y - Math.round(y));
    const [column, row] = isVertical
      ? [2 * Math.round(x), 2 * Math.floor(y) + 1]
      : [2 * Math.floor(x) + 1, 2 * Math.round(y)];
    tile = row * grid.tileColumns + column;
  }
  return tile !== null && grid.isEditable(tile) ? tile : null;
}

/** Starts a stroke at `origin` that adds walls, or erases them if its first tile is a wall. @param {MazeGrid} grid @param {Point} origin @returns {Gesture} */
export function startWallStroke(grid, origin) {
  /** @type {number | null} */
  let floorValue = null;
  let [last, vertex, dragged] = [origin, findNearestVertex(origin), false];

  /** @param {number | null} tile */
  const paintTile = (tile) => {
    if (tile === null || !grid.isEditable(tile)) return;
    floorValue ??= 1 - grid.floor[tile];
    grid.floor[tile] = floorValue;
  };
  // Thin walls snap from corner to corner, so that pointer jitter adds no side walls.
  /** @param {Point} point */
  const extendWall = (point) => {
    const [right, down] = [point.x - vertex.x, point.y - vertex.y];
    if (Math.max(Math.abs(right), Math.abs(down)) < 0.7) return;
    const [dx, dy] = Math.abs(right) > Math.abs(down) ? [Math.sign(right), 0] : [0, Math.sign(down)];
    const [x, y] = [2 * vertex.x + dx, 2 * vertex.y + dy];
    if (x > 0 && x < grid.tileColumns) paintTile(y * grid.tileColumns + x);
    vertex = { x: vertex.x + dx, y: vertex.y + dy };
  };

  if (!grid.thin) paintTile(findEditableTile(grid, origin));
  return {
    moveTo(point) {
      const samples = Math.ceil(computeDistance(point, last) * SAMPLES_PER_CELL);
      for (let sample = 1; sample <= samples; sample++) {
        const fraction = sample / samples;
        const samplePoint = {
          x: last.x + (point.x - last.x) * fraction,
          y: last.y + (point.y - last.y) * fraction,
        };
        if (!grid.thin) paintTile(findEditableTile(grid, samplePoint));
        else if (dragged) extendWall(samplePoint);
        dragged ||= computeDistance(samplePoint, origin) > CLICK_TOLERANCE;
      }
      last = point;
    },
    finishGesture() {
      if (floorValue === null) paintTile(findEditableTile(grid, origin));
      return floorValue === null ? null : toMazeParameters(grid);
    },
  };
}

/** Starts dragging the start or goal marker within `hitRadius` of `origin`, if any. @param {MazeGrid} grid @param {Point} origin @returns {Gesture | null} */
export function startMarkerDrag(grid, origin, hitRadius = 0.6) {
  const computeDistanceToCell = (/** @type {number} */ cell) =>
    Math.hypot(grid.getCenter(cell).x - origin.x, grid.getCenter(cell).y - origin.y);
  const draggedCell = [grid.start, ...grid.goals].reduce((a, b) =>
    computeDistanceToCell(b) < computeDistanceToCell(a) ? b : a,
  );
  if (computeDistanceToCell(draggedCell) > hitRadius) return null;
  const [isStart, goals] = [draggedCell === grid.start, grid.goals];
  let currentCell = draggedCell;
  return {
    moveTo(point) {
      const cell = grid.findCellAt(point);
      if (cell === null || !grid.isOpen(cell) || (isStart ? goals.includes(cell) : cell === grid.start))
        return;
      currentCell = cell;
      if (isStart) grid.start = cell;
      else grid.goals = cell === draggedCell ? goals : [cell];
    },
    finishGesture: () =>
      currentCell === draggedCell ? null : { [isStart ? "start" : "goal"]: grid.getCoordinates(currentCell) },
  };
}

/** @param {Point} point */
const findNearestVertex = ({ x, y }) => ({ x: Math.round(x), y: Math.round(y) });
