import { clamp } from "../../lib/geometry.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import { Pair } from "./projection.js" */

const MAX_ZOOM = 2000;

/** The map's viewport. At zoom 1 it covers all of `bounds`. */
export class Camera {
  zoom = 1;
  /** @type {Box} */
  box = { x: 0, y: 0, width: 1, height: 1 };
  /** @type {Box} */
  #bounds = { x: 0, y: 0, width: 1, height: 1 };
  #center = { x: 0, y: 0 };

  /** Pixels per unit of the map. */
  get scale() {
    return this.zoom * Math.min(this.box.width / this.#bounds.width, this.box.height / this.#bounds.height);
  }

  /** Fits the viewport to `points`. @param {Pair[]} points */
  fitToPoints(points) {
    const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
      points.reduce(
        ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
        [Infinity, -Infinity],
      ),
    );
    const minSize = Math.max(right - left, bottom - top) / 100 || 1;
    const [width, height] = [Math.max(right - left, minSize), Math.max(bottom - top, minSize)];
    this.#bounds = { x: (left + right - width) / 2, y: (top + bottom - height) / 2, width, height };
    this.#center = { x: (left + right) / 2, y: (top + bottom) / 2 };
    this.zoom = 1;
  }

  /** Returns a map-to-canvas transform, valid until the camera moves. @returns {(point: Pair) => Pair} */
  createTransform() {
    const { scale, box } = this;
    const { x, y } = this.#center;
    return (point) => [
      box.x + box.width / 2 + (point[0] - x) * scale,
      box.y + box.height / 2 + (point[1] - y) * scale,
    ];
  }

  /** @param {Point} point @returns {Pair} */
  toMapCoordinates({ x, y }) {
    const { scale, box } = this;
    return [
      this.#center.x + (x - box.x - box.width / 2) / scale,
      this.#center.y + (y - box.y - box.height / 2) / scale,
    ];
  }

  /** Zooms by `factor` and pans so that the map point at `from` moves to `to`. @param {Point} from @param {Point} to */
  panAndZoom(from, to, factor = 1) {
    const anchor = this.toMapCoordinates(from);
    this.zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    const target = this.toMapCoordinates(to);
    const { x, y, width, height } = this.#bounds;
    // The pan range shrinks to zero at zoom 1, so zooming out always restores the full map.
    const panLimit = Math.max(0, 1 - 1 / this.zoom ** 2) / 2;
    this.#center = {
      x: clamp(
        this.#center.x + anchor[0] - target[0],
        x + width * (0.5 - panLimit),
        x + width * (0.5 + panLimit),
      ),
      y: clamp(
        this.#center.y + anchor[1] - target[1],
        y + height * (0.5 - panLimit),
        y + height * (0.5 + panLimit),
      ),
    };
  }
}
