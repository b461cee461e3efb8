import { clamp } from "../../lib/geometry.js";
import { Camera } from "./camera.js";
import { createPlanarProjection } from "./projection.js";

/** @import { Point } from "../../lib/geometry.js" */
/** @import { Pair, Projection } from "./projection.js" */

const MAX_CACHED_ROUTES = 20_000;

/** Maps cities and edges to canvas coordinates. An edge is a pair of city indices. */
export class CityMap {
  camera = new Camera();
  /** @type {Projection} */
  projection = createPlanarProjection(0);
  /** The cities in problem, map and canvas coordinates. @type {Pair[]} */
  cities = [];
  /** @type {Pair[]} */
  mapPoints = [];
  /** @type {Pair[]} */
  canvasPoints = [];
  /** @type {Map<number, Pair[][]>} */
  #routes = new Map();

  /** The typical canvas distance between neighbouring cities, which scales dots and lines. */
  get spacing() {
    const { box, zoom } = this.camera;
    return (
      zoom * Math.sqrt((box.height * Math.min(box.width, 2 * box.height)) / Math.max(1, this.cities.length))
    );
  }

  /** @param {Pair[]} cities */
  setCities(cities) {
    this.cities = cities;
    this.mapPoints = cities.map(this.projection.projectPoint);
  }

  /** Recomputes `canvasPoints`. Call it after the cities or the camera change. */
  updateCanvasPoints() {
    this.canvasPoints = this.mapPoints.map(this.camera.createTransform());
    this.#routes.clear();
  }

  /** Returns the city nearest to `point`, or -1 if none is within `radius`. @param {Point} point @param {number} radius */
  findCityAt({ x, y }, radius) {
    let [nearestCity, minSquaredDistance] = [-1, radius ** 2];
    this.canvasPoints.forEach((point, city) => {
      const squaredDistance = (point[0] - x) ** 2 + (point[1] - y) ** 2;
      if (squaredDistance < minSquaredDistance) [nearestCity, minSquaredDistance] = [city, squaredDistance];
    });
    return nearestCity;
  }

  /**
   * Adds the edge (`from`, `to`) to `path` unless it is off the canvas. Returns its approximate length in pixels.
   * @param {CanvasPath} path @param {number} from @param {number} to
   */
  traceEdge(path, from, to) {
    const [start, end] = [this.canvasPoints[from], this.canvasPoints[to]];
    const { x, y, width, height } = this.camera.box;
    const length = Math.abs(start[0] - end[0]) + Math.abs(start[1] - end[1]);
    if (this.projection.traceRoute) {
      for (const segment of this.#getRouteSegments(from, to)) tracePolyline(path, segment);
    } else {
      if (Math.max(start[0], end[0]) < 0 || Math.min(start[0], end[0]) > width + 2 * x) return 0;
      if (Math.max(start[1], end[1]) < 0 || Math.min(start[1], end[1]) > height + 2 * y) return 0;
      path.moveTo(start[0], start[1]);
      path.lineTo(end[0], end[1]);
    }
    return clamp(length, 0, width + height);
  }

  /** Adds an arrowhead to `path` at the midpoint of the edge (`from`, `to`). @param {CanvasPath} path @param {number} from @param {number} to @param {number} size */
  traceArrowhead(path, from, to, size) {
    const [[x0, y0], [x1, y1]] = [this.canvasPoints[from], this.canvasPoints[to]];
    const fraction = size / Math.hypot(x1 - x0, y1 - y0);
    if (fraction > 0.25) return;
    const [x, y, dx, dy] = [(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) * fraction, (y1 - y0) * fraction];
    tracePolyline(path, [
      [x - dx - dy * 0.7, y - dy + dx * 0.7],
      [x, y],
      [x - dx + dy * 0.7, y - dy - dx * 0.7],
    ]);
  }

  /** @param {number} from @param {number} to */
  #getRouteSegments(from, to) {
    const key = from * this.cities.length + to;
    let segments = this.#routes.get(key);
    if (!segments) {
      const transform = this.camera.createTransform();
      segments =
        this.projection
          .traceRoute?.(this.cities[from], this.cities[to])
          .map((segment) => segment.map(transform)) ?? [];
      if (this.#routes.size < MAX_CACHED_ROUTES) this.#routes.set(key, segments);
    }
    return segments;
  }
}

/** @param {CanvasPath} path @param {Pair[]} points */
export function tracePolyline(path, points) {
  path.moveTo(...points[0]);
  for (let index = 1; index < points.length; index++) path.lineTo(...points[index]);
}
