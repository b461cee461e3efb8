import { computeDistance } from "../../lib/geometry.js";
import { View } from "../../lib/view.js";
import { CityMap } from "./city-map.js";
import { computeCityRadius, createCityLayer, drawGraticule } from "./layers.js";
import { createPlanarProjection, isGeographic, projectScene } from "./projection.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import { Tool } from "../../lib/view.js" */
/** @import { CityStyle } from "./layers.js" */
/** @import { Pair } from "./projection.js" */
/** @typedef {{points: Pair[], metric: string, names: string[] | null, directed: boolean, optimum: number | null}} MapPicture */

const CLICK_PIXELS = 4;

/**
 * A map of cities that zooms and pans. While the tool `edit` is on, a click adds or removes a city and a drag moves one.
 * @template {MapPicture} ScenePicture
 * @template FramePicture
 * @extends {View<ScenePicture, FramePicture>}
 */
export class MapView extends View {
  map = new CityMap();
  /** @type {string[] | null} */
  names = null;
  /** Whether the user has edited the cities, which invalidates the frame. */
  isEdited = false;

  /** The cached city layer; null when invalidated. @type {OffscreenCanvas | null} */
  #cityLayer = null;
  #quarterTurns = 0;
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  /** The active gesture. `city` is the dragged city's index, or -1. @type {{start: Point, city: number, moved: boolean} | null} */
  #gesture = null;

  /** @param {HTMLElement} host @param {import("../../lib/view.js").ViewOptions} [options] */
  constructor(host, options) {
    super(host, options);
    this.#updateTools("euclidean");
    if (!this.poster)
      this.canvas.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
  }

  // Hooks to override.

  /** Returns the tools that precede those for zooming. @param {boolean} _isMovable Whether cities can be edited. @returns {(Tool | false)[]} */
  listTools(_isMovable) {
    return [];
  }

  /** The part of the canvas that the map may fill, which starts at its top left corner. @returns {Box} */
  get mapArea() {
    return { x: 0, y: 0, width: this.width, height: this.height - (this.poster ? 0 : 1.8 * this.em) };
  }

  /** @returns {CityStyle} */
  get cityStyle() {
    return { labels: this.activeTools.has("names") && !this.poster ? this.names : null };
  }

  /** Submits the edited `map.cities` and `names`. */
  submitCities() {}

  /** Called for a click that does not edit the cities. @param {Point} _point */
  onClick(_point) {}

  /** Removes the city at `index`, or inserts `added` there. @param {number} index @param {Pair | null} added */
  spliceCities(index, added) {
    const { cities } = this.map;
    this.names &&= added ? this.names.toSpliced(index, 0, "") : this.names.toSpliced(index, 1);
    this.#setEditedCities(added ? cities.toSpliced(index, 0, added) : cities.toSpliced(index, 1));
  }

  // Helpers for subclasses.

  /** Draws the graticule, then calls `drawEdges`, then draws the cities. @param {() => void} drawEdges */
  drawMap(drawEdges) {
    const { context, map, mapArea: area, box, em } = this;
    if (!this.#cityLayer) {
      const sideMargin = box.x + (this.names && !this.poster ? em : 0);
      map.camera.box = {
        x: sideMargin,
        y: box.y,
        width: area.width - 2 * sideMargin,
        height: area.height - box.y * (this.poster ? 2 : 1.7),
      };
      map.updateCanvasPoints();
      this.#cityLayer = createCityLayer(this, map, area, this.cityStyle);
      // Touch scrolls the page until the map is zoomed enough to pan.
      this.canvas.style.touchAction = this.poster ? "" : map.camera.zoom > 1 ? "none" : "pan-y";
    }
    const layer = this.#cityLayer;
    context.save();
    context.rect(0, 0, this.snapToPixel(area.width), this.snapToPixel(area.height));
    context.clip();
    drawGraticule(this, map);
    drawEdges();
    context.drawImage(layer, 0, 0, layer.width / this.pixelRatio, layer.height / this.pixelRatio);
    context.restore();
  }

  invalidateCityLayer() {
    this.#cityLayer = null;
  }

  /** Returns the index of the city at `point`, or -1. @param {Point | null} point */
  findCityAt(point) {
    const { width, height } = this.mapArea;
    return point && point.x < width && point.y < height ? this.map.findCityAt(point, this.#hitRadius) : -1;
  }

  /** Draws a ring around `city`, and `label` beside it. @param {number} city @param {string} label */
  drawCityLabel(city, label) {
    const { context, em } = this;
    const [x, y] = this.map.canvasPoints[city];
    const hitRadius = this.#hitRadius;
    context.beginPath();
    context.arc(x, y, 0.8 * hitRadius, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: this.colors.change, lineWidth: 2 });
    context.stroke();
    const style = { weight: 700, halo: true };
    const width = this.measureTextWidth(label, style);
    const left = x < this.width / 2 ? x + hitRadius : x - hitRadius - width;
    this.drawText(
      label,
      Math.max(2, Math.min(left, this.width - width)),
      Math.max(em, y - 1.4 * hitRadius),
      style,
    );
  }

  // The hooks of `View`.

  onSceneChange() {
    const { metric, names } = this.scene.picture;
    const { cities, projection } = projectScene(this.scene.picture);
    const keepViewport = JSON.stringify(cities) === JSON.stringify(this.map.cities);
    this.#updateTools(metric);
    this.names = names;
    this.isEdited = false;
    this.#gesture = this.#cityLayer = null;
    if (keepViewport) return;
    this.#quarterTurns = 0;
    this.map.projection = projection;
    this.#fitToCities(cities);
  }

  onAppearanceChange() {
    this.#cityLayer = null;
  }

  /** @param {string} id */
  onToolUse(id) {
    const { map, mapArea } = this;
    const middle = { x: mapArea.width / 2, y: mapArea.height / 2 };
    if (id === "in" || id === "out") map.camera.panAndZoom(middle, middle, id === "in" ? 2 : 0.5);
    if (id === "turn") map.projection = createPlanarProjection(++this.#quarterTurns);
    if ((id === "turn" || id === "fit") && map.cities.length) this.#fitToCities(map.cities);
    if (id === "clear") {
      this.activeTools.add("edit");
      this.names = null;
      this.#setEditedCities([]);
      this.submitCities();
    }
    this.#cityLayer = null;
  }

  /** @param {Point} point @param {PointerEvent} event */
  onPointerDown(point, event) {
    if (event.button) return;
    this.#pointers.set(event.pointerId, point);
    const city = this.activeTools.has("edit") ? this.findCityAt(point) : -1;
    if (this.#gesture) this.#gesture.moved = true;
    else this.#gesture = { start: point, city, moved: false };
  }

  /** @param {Point} point @param {PointerEvent} event */
  onPointerMove(point, event) {
    const [gesture, last, map] = [this.#gesture, this.#pointers.get(event.pointerId), this.map];
    if (!gesture || !last) return;
    gesture.moved ||= computeDistance(point, gesture.start) > CLICK_PIXELS;
    if (!gesture.moved) return;
    this.#pointers.set(event.pointerId, point);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== point);
    if (gesture.city >= 0) {
      const moved = this.#toCityCoordinates(point);
      if (moved) this.#setEditedCities(map.cities.with(gesture.city, moved));
    } else if (other)
      map.camera.panAndZoom(
        other,
        other,
        computeDistance(point, other) / (computeDistance(last, other) || 1),
      );
    else map.camera.panAndZoom(last, point);
    this.#cityLayer = null;
  }

  /** @param {Point} point @param {PointerEvent} event */
  onPointerUp(point, event) {
    const gesture = this.#gesture;
    this.#pointers.delete(event.pointerId);
    if (!gesture || this.#pointers.size) return;
    this.#gesture = null;
    if (gesture.moved) return gesture.city < 0 ? undefined : this.submitCities();
    if (event.type === "pointercancel") return;
    if (!this.activeTools.has("edit")) return this.onClick(point);
    const added = this.#toCityCoordinates(point);
    if (!added) return;
    if (gesture.city < 0) this.spliceCities(this.map.cities.length, added);
    else this.spliceCities(gesture.city, null);
    this.submitCities();
  }

  get #hitRadius() {
    return Math.max(computeCityRadius(this, this.map) + 5, 0.7 * this.em);
  }

  /** @param {string} metric */
  #updateTools(metric) {
    // A distance matrix has no coordinates, and TSPLIB's GEO coordinates are specific to published instances.
    const isMovable = metric !== "matrix" && metric !== "geo";
    if (!isMovable) this.activeTools.delete("edit");
    const hasNames = !this.isReady || Boolean(this.scene.picture.names);
    /** @type {(Tool | false)[]} */
    const tools = [
      ...this.listTools(isMovable),
      hasNames && { id: "names", type: "toggle", label: "Names", on: true },
      !isGeographic(metric) && { id: "turn", type: "action", label: "Turn" },
      { id: "out", type: "action", label: "−", hint: "Zoom out" },
      { id: "in", type: "action", label: "+", hint: "Zoom in. The wheel and a pinch zoom too; a drag pans." },
      { id: "fit", type: "action", label: "Fit", hint: "Show the whole map." },
    ];
    this.tools = tools.filter((tool) => tool !== false);
  }

  /** @param {Pair[]} cities */
  #fitToCities(cities) {
    this.map.setCities(cities);
    const { camera, mapPoints, projection } = this.map;
    // On a world map, edges curve towards the poles and wrap around the sides.
    camera.fitToPoints(
      projection.traceRoute
        ? [
            ...mapPoints,
            projection.projectPoint([72, 0]),
            projection.projectPoint([0, -180]),
            projection.projectPoint([0, 180]),
          ]
        : mapPoints,
    );
  }

  /** Converts `point` to problem coordinates, rounded to the resolution of one pixel. Null outside the map. @param {Point} point */
  #toCityCoordinates(point) {
    const { camera, projection } = this.map;
    const isOnGlobe = projection.graticule.length > 0;
    const digits = isOnGlobe ? 6 : Math.min(100, Math.max(0, Math.ceil(Math.log10(camera.scale)) + 1));
    const { width, height } = this.mapArea;
    const city =
      point.x < width && point.y < height && projection.unprojectPoint(camera.toMapCoordinates(point));
    return city ? /** @type {Pair} */ (city.map((value) => Number(value.toFixed(digits)))) : null;
  }

  /** @param {Pair[]} cities */
  #setEditedCities(cities) {
    this.map.setCities(cities);
    this.map.updateCanvasPoints();
    this.isEdited = true;
    this.#cityLayer = null;
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    const pageScrolls = document.documentElement.scrollHeight > innerHeight && !document.fullscreenElement;
    if (!this.isReady || (pageScrolls && !event.ctrlKey)) return;
    event.preventDefault();
    const point = this.getEventPoint(event);
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.map.camera.panAndZoom(point, point, 2 ** (-pixels / (event.ctrlKey ? 100 : 300)));
    this.#cityLayer = null;
    this.requestRedraw();
  }
}
