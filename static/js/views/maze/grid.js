/** A maze's walls: decoding from the scene, drawing, editing and serialisation to text. */

/** @import { Box, Point } from "../../lib/geometry.js" */

/** @typedef {{grain: number, bits: string}} Patches One bit per square of `grain` × `grain` cells. */

/**
 * `floor` is a bit for each tile. With thin walls the cells are the tiles in odd rows and columns.
 * @typedef {object} Walls
 * @property {number} rows
 * @property {number} columns
 * @property {boolean} thin
 * @property {string} floor
 * @property {number[]} start
 * @property {number[][]} goals
 */

/** @typedef {Walls & Reachability} ScenePicture */

/**
 * @typedef {object} Reachability
 * @property {string | null} route The moves of a shortest route, if there is one.
 * @property {string | null} obstacle The reason that the maze is infeasible, or null.
 * @property {Patches | null} cut_off If there is no route: the cells from which the goal is reachable.
 */

/** @param {string} base64 @param {number} length */
export function unpackBits(base64, length) {
  const bytes = atob(base64);
  return new Uint8Array(length).map((_, index) => (bytes.charCodeAt(index >> 3) >> (7 - (index & 7))) & 1);
}

/** Cells and tiles are indexed in row-major order. Coordinates are in cells from the top left corner. */
export class MazeGrid {
  /** @param {Walls} picture */
  constructor({ rows, columns, thin, floor, start, goals }) {
    this.rows = rows;
    this.columns = columns;
    this.thin = thin;
    this.tileColumns = thin ? 2 * columns + 1 : columns;
    this.tileRows = thin ? 2 * rows + 1 : rows;
    this.floor = unpackBits(floor, this.tileColumns * this.tileRows);
    this.start = start[0] * columns + start[1];
    this.goals = goals.map(([row, column]) => row * columns + column);
    /** The cell index offset of each move: up, right, down, left. */
    this.strides = [-columns, 1, columns, -1];
  }

  /** @param {number} cell */
  getCoordinates(cell) {
    return [Math.floor(cell / this.columns), cell % this.columns];
  }

  /** @param {number} cell @returns {Point} */
  getCenter(cell) {
    return { x: (cell % this.columns) + 0.5, y: Math.floor(cell / this.columns) + 0.5 };
  }

  /** Returns the cell index at `point`, or null outside the maze. @param {Point} point */
  findCellAt({ x, y }) {
    const inside = x >= 0 && y >= 0 && x < this.columns && y < this.rows;
    return inside ? Math.floor(y) * this.columns + Math.floor(x) : null;
  }

  /** @param {number} cell */
  isOpen(cell) {
    return this.thin || this.floor[cell] === 1;
  }

  /** Returns the cells visited by `moves`, start first. @param {string} moves */
  traceMoves(moves) {
    const cells = [this.start];
    for (const move of moves) cells.push(cells[cells.length - 1] + this.strides[Number(move)]);
    return cells;
  }

  /** Returns whether a wall can be added to or removed from `tile`. @param {number} tile */
  isEditable(tile) {
    if (!this.thin) return tile !== this.start && !this.goals.includes(tile);
    const [x, y] = [tile % this.tileColumns, Math.floor(tile / this.tileColumns)];
    return (x + y) % 2 === 1 && x > 0 && y > 0 && x < this.tileColumns - 1 && y < this.tileRows - 1;
  }

  clearWalls() {
    this.floor = this.floor.map((isFloor, tile) => (this.isEditable(tile) ? 1 : isFloor));
  }

  /** Returns the bounds of `tile` in cells. A thin wall has zero thickness. @param {number} tile @returns {Box} */
  getTileBounds(tile) {
    const [x, y] = [tile % this.tileColumns, Math.floor(tile / this.tileColumns)];
    if (!this.thin) return { x, y, width: 1, height: 1 };
    return { x: x >> 1, y: y >> 1, width: x % 2, height: y % 2 };
  }

  /** Serialises the maze for the server: one character per cell, or the micromouse format. */
  toText() {
    const getMarkerSymbol = (/** @type {number} */ cell) =>
      cell === this.start ? "S" : this.goals.includes(cell) ? "G" : "";
    /** @param {number} x @param {number} y */
    const getTileSymbol = (x, y) => {
      const isFloor = this.floor[y * this.tileColumns + x];
      if (!this.thin) return isFloor ? getMarkerSymbol(y * this.columns + x) || "." : "#";
      if (y % 2 === 0) return x % 2 === 0 ? "o" : isFloor ? "   " : "---";
      if (x % 2 === 0) return isFloor ? " " : "|";
      return ` ${getMarkerSymbol((y >> 1) * this.columns + (x >> 1)) || " "} `;
    };
    const formatLine = (/** @type {number} */ y) =>
      Array.from({ length: this.tileColumns }, (_, x) => getTileSymbol(x, y)).join("");
    return Array.from({ length: this.tileRows }, (_, y) => formatLine(y)).join("\n");
  }
}
