import { formatCount, formatNumber } from "../lib/format.js";
import { clamp, containsPoint, sum } from "../lib/geometry.js";
import { fillBox } from "../lib/tiles.js";
import { drawCaption } from "./tsp/caption.js";
import { drawPopulation } from "./tsp/edges.js";
import { MapView } from "./tsp/map-view.js";
import { openDemandInput } from "./vrp/demand-input.js";
import { FleetPanel } from "./vrp/panel.js";
import { assignColors, drawDepot, drawRouteNumbers, drawRoutes } from "./vrp/routes.js";
import { RouteSketcher } from "./vrp/sketcher.js";
import { formatTime } from "./vrp/timeline.js";

/** @import { Point } from "../lib/geometry.js" */
/** @import { Tool } from "../lib/view.js" */
/** @import { Pair } from "./tsp/projection.js" */
/** @import { Fleet, FramePicture, ScenePicture } from "./vrp/types.js" */

const EDIT_HINT = "Click to add or remove a customer; drag to move a stop.";

/**
 * Shows each vehicle's route on a map, beside its load and its timeline.
 * @extends {MapView<ScenePicture, FramePicture>}
 */
export default class VrpView extends MapView {
  /** @override @type {typeof MapView.createSketcher} */
  static createSketcher = (scene) => new RouteSketcher(scene);

  /** The scene's picture, with the user's edits to its lists of stops. @type {ScenePicture} */
  #picture = /** @type {any} */ (null);
  /** The customer whose route is selected, or 0. Unlike a route's index, it keeps its meaning between frames. */
  #selectedCustomer = 0;
  /** @type {HTMLInputElement | null} */
  #demandInput = null;

  /** @param {boolean} isMovable @returns {(Tool | false)[]} */
  listTools(isMovable) {
    return [
      isMovable && { id: "edit", type: "mode", label: "Edit stops", hint: EDIT_HINT, edits: true },
      {
        id: "demands",
        type: "mode",
        label: "Demands",
        hint: "Click a customer to type its demand.",
        edits: true,
      },
      isMovable && {
        id: "clear",
        type: "action",
        label: "Clear",
        hint: "Place your own stops.",
        edits: true,
      },
      {
        id: "edges",
        type: "toggle",
        label: "Population",
        hint: "The edges that only other solutions have.",
        on: true,
      },
    ];
  }

  onSceneChange() {
    if (this.scene.picture.points.length !== this.map.cities.length) {
      this.#demandInput?.remove();
      this.#selectedCustomer = 0;
    }
    this.#picture = this.scene.picture;
    super.onSceneChange();
  }

  destroy() {
    this.#demandInput?.blur();
    super.destroy();
  }

  get mapArea() {
    const area = super.mapArea;
    if (this.poster) return area;
    const { x, y } = this.#panel.box;
    return this.#isStacked ? { ...area, height: y - 0.3 * this.em } : { ...area, width: x - 0.5 * this.em };
  }

  get cityStyle() {
    const { demands } = this.#picture;
    const meanDemand = sum(demands) / (demands.length - 1) || 1;
    const labels = this.activeTools.has("demands")
      ? demands.map((demand, stop) => (stop ? formatNumber(demand) : ""))
      : super.cityStyle.labels;
    return { labels, scales: demands.map((demand) => clamp(Math.sqrt(demand / meanDemand), 0.5, 1.8)) };
  }

  render() {
    const { map, colors, em, mapArea } = this;
    const fleet = this.#buildFleet();
    const hasEdges = fleet && this.activeTools.has("edges") && !this.frame?.alone && !this.poster;
    this.drawMap(() => {
      if (hasEdges) drawPopulation(this, map, fleet, colors.muted, fleet.focus < 0 ? 0.7 : 0.2);
      if (fleet) drawRoutes(this, map, fleet, this.#picture.directed || Boolean(fleet.schedules));
    });
    const [depot] = map.canvasPoints;
    if (depot && depot[0] < mapArea.width && depot[1] < mapArea.height) drawDepot(this, depot, 0.95 * em);
    if (this.poster) return;

    if (fleet) drawRouteNumbers(this, map, fleet, mapArea);
    if (!fleet) this.#panel.drawInstance();
    else if (this.#isListingStops) this.#panel.drawStops(fleet, (stop) => this.#getName(stop, "Customer "));
    else this.#panel.drawVehicles(fleet);
    if (fleet?.violation) this.#drawViolation(fleet.violation);
    drawCaption(this, Boolean(fleet && !fleet.violation), [
      { text: this.#describeSize(fleet) },
      hasEdges && { text: "Other solutions", color: colors.muted, thickness: em * 0.12 },
      { text: "Larger dots have more demand" },
      fleet?.schedules && !this.#isListingStops && { text: "Click a vehicle for its time windows" },
    ]);
    const stop = this.findCityAt(this.pointer);
    if (stop >= 0 && !this.#demandInput?.isConnected)
      this.drawCityLabel(stop, this.#describeStop(stop, fleet));
  }

  getSummary() {
    const fleet = this.isEdited ? undefined : this.frame?.picture;
    return `${this.#describeSize(fleet)}. ${super.getSummary()}${fleet?.violation ? ` ${fleet.violation}.` : ""}`;
  }

  /** @param {string} id */
  onToolUse(id) {
    if (id === "clear") {
      this.activeTools.delete("demands");
      this.#picture = { ...this.#picture, demands: [], service_times: [], time_windows: null };
    }
    super.onToolUse(id);
  }

  /** @param {Point} point @param {PointerEvent} event */
  onPointerDown(point, event) {
    this.#demandInput?.blur();
    // After a tap, the emulated mouse events would take the focus from the new input.
    if (this.activeTools.has("demands")) event.preventDefault();
    super.onPointerDown(point, event);
  }

  /** @param {Point} point */
  onClick(point) {
    const stop = this.findCityAt(point);
    if (this.activeTools.has("demands") && stop > 0) return this.#editDemand(stop);
    const routes = (!this.isEdited && this.frame?.picture.routes) || [];
    const row = this.#isListingStops ? -1 : this.#panel.findRowAt(point, routes.length);
    const customer = routes[row]?.[0] ?? Math.max(stop, 0);
    this.#selectedCustomer = customer === this.#selectedCustomer ? 0 : customer;
  }

  /** A new customer has the median demand and service time, and no time window. @param {number} index @param {Pair | null} added */
  spliceCities(index, added) {
    if (!index && !added) return; // The depot can only move.
    const { demands, service_times, time_windows } = this.#picture;
    /** @type {<Value>(values: Value[], value: Value) => Value[]} */
    const splice = (values, value) =>
      added ? values.toSpliced(index, 0, value) : values.toSpliced(index, 1);
    this.#picture = {
      ...this.#picture,
      demands: splice(demands, index && findMedian(this.scene.picture.demands.slice(1))),
      service_times: splice(service_times, findMedian(service_times.slice(1))),
      time_windows: time_windows && splice(time_windows, [0, null]),
    };
    super.spliceCities(index, added);
  }

  submitCities() {
    if (this.map.cities.length < 2)
      return this.submitIncompleteEdit("Place the depot and at least one customer, or press Undo.");
    const { metric, demands, service_times, time_windows, capacity } = this.#picture;
    const points = metric === "matrix" ? {} : { points: this.map.cities };
    const stops = { ...points, demands, service_times, time_windows, names: this.names };
    this.submitEdit({ ...this.editedProblem, ...stops, capacity, optimum: null });
  }

  get #isStacked() {
    return this.width < 1.3 * this.height || this.width < 34 * this.em;
  }

  get #isListingStops() {
    return Boolean(this.#selectedCustomer && !this.isEdited && this.frame?.picture.schedules);
  }

  get #panel() {
    const { box, em } = this;
    const hasWindows = Boolean(this.#picture.time_windows);
    const bottom = this.height - 2.1 * em;
    const height = this.#isStacked ? (hasWindows ? 0.42 : 0.33) * box.height : bottom - box.y;
    const width = this.#isStacked
      ? box.width
      : hasWindows
        ? 0.4 * box.width
        : Math.min(0.3 * box.width, 14 * em);
    return new FleetPanel(
      this,
      { x: box.x + box.width - width, y: bottom - height, width, height },
      this.#picture,
    );
  }

  /** Returns the frame's routes with their colours and the one in focus, or null if none apply. @returns {Fleet | null} */
  #buildFleet() {
    if (this.isEdited || !this.frame) return null;
    const { picture } = this.frame;
    const { routes, infeasible_routes } = picture;
    // Two of the series resemble the colour of an infeasible route.
    const palette = this.colors.series.filter(
      (_, index) => !picture.violation || (index !== 1 && index !== 3),
    );
    const colors = assignColors(palette, this.map.mapPoints, routes);
    for (const index of infeasible_routes) colors[index] = this.colors.bad;
    const { pointer } = this;
    const customer = this.#selectedCustomer || this.findCityAt(pointer);
    const isInPanel = pointer && !this.#selectedCustomer && containsPoint(this.#panel.box, pointer);
    const focus = isInPanel
      ? this.#panel.findRowAt(pointer, routes.length)
      : routes.findIndex((route) => route.includes(customer));
    return { ...picture, colors, focus };
  }

  /** @param {string} violation */
  #drawViolation(violation) {
    const { em, colors, box } = this;
    const text = `Infeasible: ${violation}`;
    const size = Math.min(1, (this.mapArea.width - 2 * em) / this.measureTextWidth(text, { weight: 700 }));
    const width = this.measureTextWidth(text, { size, weight: 700 }) + em;
    fillBox(this.context, { x: box.x - em / 2, y: 0.4 * em, width, height: 1.7 * em }, colors.bad, em / 3);
    this.drawText(text, box.x, 1.28 * em, { size, weight: 700, color: colors.surface });
  }

  /** @param {number} stop */
  #editDemand(stop) {
    const label = `Demand of ${this.#getName(stop, "customer ")}`;
    const setDemand = (/** @type {number} */ demand) => {
      if (stop >= this.#picture.demands.length) return;
      this.#picture = { ...this.#picture, demands: this.#picture.demands.with(stop, demand) };
      this.isEdited = true;
      this.invalidateCityLayer();
      this.requestRedraw();
      this.submitCities();
    };
    this.#demandInput = openDemandInput(
      this,
      this.map.canvasPoints[stop],
      label,
      this.#picture.demands[stop],
      setDemand,
    );
  }

  /** @param {number} stop @param {string} prefix */
  #getName(stop, prefix) {
    return this.names?.[stop] || (stop ? prefix + stop : "Depot");
  }

  /** @param {FramePicture | null | undefined} fleet */
  #describeSize(fleet) {
    const stopCount = this.map.cities.length;
    if (stopCount < 2) return `Click to place ${stopCount ? "a customer" : "the depot"}`;
    const routes = fleet ? `, ${formatCount(fleet.routes.length, "route")}` : "";
    return formatCount(stopCount - 1, "customer") + routes;
  }

  /** @param {number} stop @param {Fleet | null} fleet */
  #describeStop(stop, fleet) {
    const { demands, time_windows, clock_times } = this.#picture;
    const format = (/** @type {number} */ time) => formatTime(time, clock_times);
    const [earliest, latest] = time_windows?.[stop] ?? [0, null];
    const route = fleet?.routes.findIndex((stops) => stops.includes(stop)) ?? -1;
    const arrival = fleet?.schedules?.[route]?.arrivals[fleet.routes[route].indexOf(stop)];
    return [
      this.#getName(stop, "Customer "),
      stop > 0 && `demand ${formatNumber(demands[stop])}`,
      latest === null ? earliest > 0 && `from ${format(earliest)}` : `${format(earliest)}–${format(latest)}`,
      arrival !== undefined && `arrival ${format(arrival)}`,
    ]
      .filter(Boolean)
      .join(" · ");
  }
}

/** Returns the lower median of `values`, or 0 if there are none. @param {number[]} values */
function findMedian(values) {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;
}
