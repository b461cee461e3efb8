import { computeDistance } from "../../lib/geometry.js";
import { View } from "../../lib/view.js";
import { CityMap } from "./city-map.js";
import { drawGraticule } from "./layers.js";
import { projectScene } from "./projection.js";

/** @import { Point } from "../../lib/geometry.js" */

// A tap selects the nearest city. A drag passes other cities, so its hit radius is smaller.
const TAP_PIXELS = 30;
const DRAG_PIXELS = 13;

/**
 * A map on which the user builds a tour by touch, mouse or keyboard.
 * @extends {View<import("../tsp.js").ScenePicture, never>}
 */
export class TourEditor extends View {
  /** The visited cities, in order. @type {number[]} */
  tour = [];

  #map = new CityMap();
  #onChange;
  /** The last pointer position during a drag. @type {Point | null} */
  #dragPoint = null;
  /** For keyboard input: the focused city's index among the unvisited cities, nearest first. @type {number | null} */
  #focusedIndex = null;

  /** @param {HTMLElement} host @param {() => void} onChange */
  constructor(host, onChange) {
    super(host);
    this.#onChange = onChange;
    this.canvas.style.touchAction = "none";
    host.addEventListener("keydown", (event) => this.#onKeyDown(event), { signal: this.signal });
  }

  /** The number of unvisited cities. */
  get remainingCount() {
    return this.#map.cities.length - this.tour.length;
  }

  /** @param {number[]} tour */
  setTour(tour) {
    this.tour = tour;
    this.#focusedIndex &&= 0;
    this.requestRedraw();
    this.#onChange();
  }

  onSceneChange() {
    const { cities, projection } = projectScene(this.scene.picture);
    this.#map.projection = projection;
    this.#map.setCities(cities);
    this.#map.camera.fitToPoints(this.#map.mapPoints);
    this.onAppearanceChange();
  }

  onAppearanceChange() {
    const margin = TAP_PIXELS * 0.7;
    this.#map.camera.box = {
      x: margin,
      y: margin,
      width: this.width - 2 * margin,
      height: this.height - 2 * margin,
    };
    this.#map.updateCanvasPoints();
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { tour, colors } = this;
    const map = this.#map;
    const last = tour.at(-1);
    drawGraticule(this, map);
    context.beginPath();
    for (let index = 1; index < tour.length + (this.remainingCount ? 0 : 1); index++) {
      map.traceEdge(context, tour[index - 1], tour[index % tour.length]);
    }
    if (this.#dragPoint && this.remainingCount && last !== undefined) {
      context.moveTo(...map.canvasPoints[last]);
      context.lineTo(this.#dragPoint.x, this.#dragPoint.y);
    }
    Object.assign(context, { strokeStyle: colors.change, lineWidth: 3, lineCap: "round" });
    context.stroke();

    const traceCircle = (/** @type {number} */ city, /** @type {number} */ radius) => {
      context.beginPath();
      context.arc(...map.canvasPoints[city], radius, 0, 2 * Math.PI);
    };
    Object.assign(context, { strokeStyle: colors.ink, lineWidth: 2 });
    map.canvasPoints.forEach((_, city) => {
      const visited = tour.includes(city);
      traceCircle(city, visited ? 4 : 5.5);
      context.fillStyle = visited ? colors.change : colors.surface;
      context.fill();
      if (!visited) context.stroke();
    });
    const focusedCity =
      this.#focusedIndex === null ? undefined : this.#getUnvisitedCities()[this.#focusedIndex];
    for (const [city, color] of /** @type {const} */ ([
      [this.remainingCount ? last : undefined, colors.change],
      [focusedCity, colors.population],
    ])) {
      if (city === undefined) continue;
      traceCircle(city, 11);
      context.strokeStyle = color;
      context.stroke();
    }
  }

  /** @param {Point} point */
  onPointerDown(point) {
    [this.#dragPoint, this.#focusedIndex] = [point, null];
    this.#visitCity(this.#map.findCityAt(point, TAP_PIXELS));
  }

  /** @param {Point} point */
  onPointerMove(point) {
    const from = this.#dragPoint;
    if (!from) return;
    this.#dragPoint = point;
    // A fast swipe yields few pointer events, and must not skip a city.
    const steps = Math.ceil(computeDistance(point, from) / (DRAG_PIXELS / 2));
    for (let step = 1; step <= steps; step++) {
      const fraction = step / steps;
      const samplePoint = {
        x: from.x + (point.x - from.x) * fraction,
        y: from.y + (point.y - from.y) * fraction,
      };
      this.#visitCity(this.#map.findCityAt(samplePoint, DRAG_PIXELS));
    }
  }

  onPointerUp() {
    this.#dragPoint = null;
  }

  /** Appends `city` and any cities too close to it to select separately by touch. @param {number} city */
  #visitCity(city) {
    if (city < 0 || this.tour.includes(city)) return;
    const overlappingCities = this.#getUnvisitedCities(city).filter(
      (other) => other !== city && this.#computePixelDistance(city, other) < DRAG_PIXELS / 3,
    );
    this.setTour([...this.tour, city, ...overlappingCities]);
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    const cities = this.#getUnvisitedCities();
    const move = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (move && cities.length)
      this.#focusedIndex = ((this.#focusedIndex ?? -move) + move + cities.length) % cities.length;
    else if (event.key === "Enter" && cities.length)
      this.setTour([...this.tour, cities[this.#focusedIndex ?? 0]]);
    else if (event.key === "Backspace") this.setTour(this.tour.slice(0, -1));
    else return;
    event.preventDefault();
    this.requestRedraw();
  }

  /** Returns the unvisited cities, sorted by distance from city `from`. */
  #getUnvisitedCities(from = this.tour.at(-1) ?? 0) {
    const cities = [...this.#map.canvasPoints.keys()].filter((city) => !this.tour.includes(city));
    return cities.sort(
      (first, other) => this.#computePixelDistance(from, first) - this.#computePixelDistance(from, other),
    );
  }

  /** Returns the distance in pixels between the cities `first` and `other`. @param {number} first @param {number} other */
  #computePixelDistance(first, other) {
    const { canvasPoints: points } = this.#map;
    return Math.hypot(points[first][0] - points[other][0], points[first][1] - points[other][1]);
  }
}
