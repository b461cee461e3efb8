/** One generation's routes, decoded from the server's prefix tree. */

/** @import { Point } from "../../lib/geometry.js" */
/** @import { Patches, MazeGrid } from "./grid.js" */

/**
 * Route i follows the tree to node `forks[i]`, then takes `steps[i]`. Route 0 is the best individual's.
 * @typedef {object} FramePicture
 * @property {number[]} forks
 * @property {string[]} steps
 * @property {number} arrived
 * @property {Patches | null} places
 */

/**
 * `end` is the last cell; `offset` separates agents that share it, in cells; `lag` is the start delay, from 0 to 1.
 * @typedef {{node: number, end: number, steps: number, offset: Point, lag: number}} Agent
 */

const GOLDEN_RATIO_CONJUGATE = (Math.sqrt(5) - 1) / 2;
const AGENT_SPACING = 0.085;
const MAX_CLUSTER_RADIUS = 0.34;

export class RouteTree {
  /** @type {Map<number, Int32Array>} */
  #routes = new Map();

  /** @param {FramePicture} picture @param {MazeGrid} grid */
  constructor({ forks, steps }, grid) {
    const [cells, parents, depths] = [[grid.start], [0], [0]];
    const ends = forks.map((fork, index) => {
      let node = fork;
      for (const move of steps[index]) {
        cells.push(cells[node] + grid.strides[Number(move)]);
        depths.push(depths[node] + 1);
        node = parents.push(node) - 1;
      }
      return node;
    });
    this.grid = grid;
    this.tree = { cells, parents, depths };
    this.bestRoute = this.getRoute(ends[0]);
    this.agents = this.#layOutAgents(ends.slice(1));
    this.maxSteps = Math.max(1, ...this.agents.map((agent) => agent.steps));
  }

  /** Returns the cells from the start to node `end`. @param {number} end */
  getRoute(end) {
    let route = this.#routes.get(end);
    if (!route) {
      const { cells, parents, depths } = this.tree;
      route = new Int32Array(depths[end] + 1);
      for (let step = depths[end], node = end; step >= 0; step--, node = parents[node])
        route[step] = cells[node];
      this.#routes.set(end, route);
    }
    return route;
  }

  /** Returns an agent's position after `stepCount` steps, which may be fractional. @param {Agent} agent @param {number} stepCount */
  getPosition({ node, steps, offset }, stepCount) {
    const step = Math.max(0, Math.min(stepCount, steps));
    const [route, fraction] = [this.getRoute(node), step % 1];
    const [from, to] = [
      this.grid.getCenter(route[Math.floor(step)]),
      this.grid.getCenter(route[Math.ceil(step)]),
    ];
    return {
      x: from.x + (to.x - from.x) * fraction + offset.x,
      y: from.y + (to.y - from.y) * fraction + offset.y,
    };
  }

  /** Groups the traversed edges by frequency into `levelCount` paths in cell units, least frequent first. @param {number} levelCount */
  buildTrails(levelCount) {
    const { cells, parents } = this.tree;
    const visitCounts = new Int32Array(cells.length);
    for (const { node } of this.agents) visitCounts[node]++;
    /** Keyed by 2 × the upper or left cell's index, plus 1 for a vertical edge. @type {Map<number, number>} */
    const edgeCounts = new Map();
    for (let node = cells.length - 1; node > 0; node--) {
      const [cell, parentCell] = [cells[node], cells[parents[node]]];
      const key = 2 * Math.min(cell, parentCell) + Number(Math.abs(cell - parentCell) === this.grid.columns);
      visitCounts[parents[node]] += visitCounts[node];
      if (visitCounts[node]) edgeCounts.set(key, (edgeCounts.get(key) ?? 0) + visitCounts[node]);
    }
    const paths = Array.from({ length: levelCount }, () => new Path2D());
    for (const [key, count] of edgeCounts) {
      const path =
        paths[Math.min(levelCount - 1, Math.floor(Math.sqrt(count / this.agents.length) * levelCount))];
      const { x, y } = this.grid.getCenter(key >> 1);
      path.moveTo(x, y);
      path.lineTo(x + 1 - (key & 1), y + (key & 1));
    }
    return paths;
  }

  /** Offsets agents that share a cell in `ends` along a golden-angle spiral, so that they do not overlap. @param {number[]} ends @returns {Agent[]} */
  #layOutAgents(ends) {
    const { cells, depths } = this.tree;
    /** @type {Map<number, number>} */
    const agentCountByCell = new Map();
    const clusterIndices = ends.map((node) => {
      const clusterIndex = agentCountByCell.get(cells[node]) ?? 0;
      agentCountByCell.set(cells[node], clusterIndex + 1);
      return clusterIndex;
    });
    return ends.map((node, index) => {
      const spacing = Math.min(
        AGENT_SPACING,
        MAX_CLUSTER_RADIUS / Math.sqrt(agentCountByCell.get(cells[node]) ?? 1),
      );
      const [radius, angle] = [
        spacing * Math.sqrt(clusterIndices[index] + 0.5),
        2 * Math.PI * GOLDEN_RATIO_CONJUGATE * (clusterIndices[index] + cells[node]),
      ];
      const offset = { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
      return { node, end: cells[node], steps: depths[node], offset, lag: (index * Math.SQRT2) % 1 };
    });
  }
}
