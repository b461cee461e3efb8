import { formatNumber } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";
import { GENERATION_AXIS } from "../../state/axes.js";
import { createButton, createElement } from "../../ui/dom.js";
import { Plot } from "./plot.js";
import { formatMetricLabel, HYPERVOLUME_LABELS, SERIES, SUBJECTIVE_LABELS } from "./series.js";
import { createTooltipContent } from "./tooltip.js";

/** @import { RunHistory } from "../../state/history.js" */
/** @import { MetricDescription, Scene } from "../../api/types.js" */

/** One run's data. If set, `color` overrides the colour of all its series. @typedef {{history: RunHistory, color?: "population" | "best"}} Track */
/** @typedef {{generation: number, label: string, track?: number}} EditMarker */

const PAGE_STEP_COUNT = 20;
const MARKER_HIT_RADIUS_PIXELS = 6;
const MIN_REDRAW_GROWTH = 0.01; // Growth below this fraction is not visible.
const REDRAW_THROTTLE_MS = 250;
const VIOLATION_METRIC = "least_violation";

/** The fitness curve of one or more runs, with its legend. Supports inspecting and seeking by pointer and keyboard. */
export class Curve extends HTMLElement {
  /** @type {Track[]} */
  tracks = [];
  axis = GENERATION_AXIS;
  goal = "max";
  /** The series that the scene's problem does not have. @type {string[]} */
  absentSeriesNames = [];
  /** Label overrides, by series name. @type {Record<string, string>} */
  labels = {};
  /** @type {Scene["landmarks"]} */
  landmarks = [];
  /** @type {EditMarker[]} */
  markers = [];
  visibleSeriesNames = new Set(SERIES.map(({ name }) => name));
  /** The metric that replaces diversity on the right axis. @type {MetricDescription | null} */
  metric = null;
  isLogarithmic = false;
  /** The series with the greatest line width. */
  emphasizedSeriesName = SERIES[0].name;
  /** The first generation that counts towards the range of the value axis. */
  fitStartGeneration = 0;
  /** The position that the tooltip describes. @type {number | null} */
  cursor = null;
  /** The rewound position, or null at the latest generation. @type {number | null} */
  playhead = null;
  /** @type {((position: number) => void) | null} */
  onSeek = null;

  /** @type {MetricDescription[]} */
  #metrics = [];
  #hasChosenMetric = false;
  #isDragging = false;
  #pressPoint = { x: 0, y: 0 };
  #drawnEnd = 0;
  #timer = 0;
  /** @type {Plot | null} */
  #plot = null;
  /** @type {number | null} */
  #pointerX = null;
  #title = createElement("strong");
  #tooltip = createElement("div", { className: "tip", role: "status", hidden: true });
  #logScaleButton = createButton("Log scale", () => this.toggleLogScale(), {
    className: "chip toggle",
    ariaPressed: "false",
    title: "L",
  });
  #host = createElement("div", {
    className: "plot",
    role: "slider",
    tabIndex: 0,
    ariaLabel: "Fitness curve. Drag, or use the arrow keys, to rewind.",
    ariaValueMin: "0",
    onpointerdown: (/** @type {PointerEvent} */ event) => this.#handlePointerDown(event),
    onpointermove: (/** @type {PointerEvent} */ event) => this.#handlePointerMove(event),
    onlostpointercapture: () => {
      this.#isDragging = false;
    },
    onpointerleave: () => this.#setPointerX(null),
    onblur: () => this.#setPointerX(null),
    onkeydown: (/** @type {KeyboardEvent} */ event) => this.#handleKeyDown(event),
    // Prevents focus on click, so that the arrow keys keep their page-wide bindings.
    onmousedown: (/** @type {MouseEvent} */ event) => event.preventDefault(),
  });
  #metricMenu = createElement("select", {
    ariaLabel: "Line on the right axis",
    hidden: true,
    onchange: () => {
      this.#hasChosenMetric = true;
      this.#applySelectedMetric();
    },
  });
  #legendButtons = SERIES.map(({ name, label }) => this.#createLegendButton(name, label));
  legend = createElement(
    "div",
    { className: "legend" },
    this.#title,
    ...this.#legendButtons,
    this.#metricMenu,
    this.#logScaleButton,
  );

  connectedCallback() {
    this.append(this.legend, this.#host);
    this.#plot = new Plot(this.#host, this);
    this.#host.append(this.#tooltip);
  }

  disconnectedCallback() {
    this.#plot?.destroy();
  }

  /** The visible series. */
  get series() {
    const { metric } = this;
    return SERIES.filter(
      ({ name }) => this.visibleSeriesNames.has(name) && !this.absentSeriesNames.includes(name),
    ).map((series) =>
      metric && series.name === "diversity"
        ? { ...series, name: metric.name, label: formatMetricLabel(metric) }
        : series,
    );
  }

  /** The name of the history's column that uses the right axis. */
  get rightAxisColumn() {
    return this.metric?.name ?? "diversity";
  }

  /** The position of the newest generation. */
  get end() {
    return Math.max(0, ...this.tracks.map(({ history }) => this.axis.toPosition(history, history.last)));
  }

  get hasData() {
    return this.tracks.some(({ history }) => history.generation.length);
  }

  /** Whether every individual so far has violated a constraint, so that the left axis has no line. */
  get isInfeasible() {
    const minViolation = Math.min(
      ...this.tracks.map(({ history }) => history.getExtent(VIOLATION_METRIC)[0]),
    );
    return minViolation > 0 && minViolation < Infinity;
  }

  /** @param {EditMarker} mark */
  getMarkerPosition({ generation, track = 0 }) {
    return this.axis.toPosition(this.tracks[track].history, generation);
  }

  /** @param {Scene} scene @param {Track[]} tracks Call `scheduleRedraw` when their histories grow. */
  showTracks({ goal, landmarks, measure, relative, subjective, objectives }, tracks) {
    Object.assign(this, { goal, landmarks, tracks, cursor: null });
    this.labels = subjective ? SUBJECTIVE_LABELS : objectives ? HYPERVOLUME_LABELS : {};
    this.absentSeriesNames = objectives
      ? ["best", "mean", "worst"]
      : relative && !subjective
        ? ["best_ever"]
        : [];
    SERIES.forEach(({ name, label }, index) => {
      this.#legendButtons[index].children[0].textContent = this.labels[name] ?? label;
      this.#legendButtons[index].hidden = this.absentSeriesNames.includes(name);
    });
    this.#applySelectedMetric();
    if (this.absentSeriesNames.includes(this.emphasizedSeriesName))
      this.emphasizedSeriesName = objectives ? "best_ever" : "best";
    const name = measure.name.charAt(0).toUpperCase() + measure.name.slice(1);
    const unit =
      measure.unit && !measure.name.toLowerCase().includes(measure.unit) ? ` (${measure.unit})` : "";
    const goalText = `${goal === "max" ? "higher" : "lower"} is better`;
    const direction = createElement(
      "small",
      {},
      subjective ? "not a fitness" : relative ? `${goalText}, within a generation` : goalText,
    );
    this.#title.replaceChildren(`${name}${unit} `, direction);
    this.redraw();
  }

  /** @param {Curve["markers"]} markers */
  setMarkers(markers) {
    this.markers = markers;
    this.redraw();
  }

  /** Lists `metrics` in the right axis's menu, and selects `selectedName` if they include it. @param {MetricDescription[]} metrics */
  setMetrics(metrics, selectedName = this.metric?.name) {
    if (JSON.stringify(metrics) === JSON.stringify(this.#metrics)) return;
    this.#metrics = metrics;
    this.#metricMenu.hidden = !metrics.length;
    this.#metricMenu.replaceChildren(
      new Option("Diversity", "diversity"),
      ...metrics.map(
        (metric) => new Option(formatMetricLabel(metric), metric.name, false, metric.name === selectedName),
      ),
    );
    this.#applySelectedMetric();
  }

  /** @param {number | null} position */
  setPlayhead(position) {
    this.playhead = position;
    this.redraw();
  }

  /** Toggles the visibility of the series `name`. @param {string} name */
  toggleSeries(name) {
    if (!this.visibleSeriesNames.delete(name)) this.visibleSeriesNames.add(name);
    for (const key of this.#legendButtons)
      key.ariaPressed = String(this.visibleSeriesNames.has(key.dataset.series ?? ""));
    this.redraw();
  }

  toggleLogScale() {
    this.isLogarithmic = !this.isLogarithmic;
    this.#logScaleButton.ariaPressed = String(this.isLogarithmic);
    this.redraw();
  }

  /** Redraws after the histories grow. Growth below `MIN_REDRAW_GROWTH` is throttled. */
  scheduleRedraw() {
    if (this.end >= this.#drawnEnd * (1 + MIN_REDRAW_GROWTH)) this.redraw();
    else this.#timer ||= window.setTimeout(() => this.redraw(), REDRAW_THROTTLE_MS);
  }

  redraw() {
    const canShowViolation =
      !this.metric && !this.#hasChosenMetric && this.#metrics.some(({ name }) => name === VIOLATION_METRIC);
    if (canShowViolation && this.isInfeasible) {
      this.#metricMenu.value = VIOLATION_METRIC;
      this.#applySelectedMetric();
    }
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#drawnEnd = this.end;
    if (this.#pointerX !== null) this.cursor = this.#getPositionAt(this.#pointerX);
    if (!this.hasData) this.cursor = null;
    this.#host.ariaValueMax = String(Math.floor(this.end));
    this.#host.ariaValueNow = String(Math.floor(this.playhead ?? this.end));
    this.#updateTooltip();
    this.#plot?.requestRedraw();
  }

  #applySelectedMetric() {
    this.metric = this.#metrics.find(({ name }) => name === this.#metricMenu.value) ?? null;
    const key = this.#legendButtons[SERIES.findIndex(({ name }) => name === "diversity")];
    // When visible, `#metricMenu` serves as the label.
    key.children[0].textContent = this.#metrics.length ? "" : "Diversity";
    key.ariaLabel = this.metric?.title ?? "Diversity";
    this.redraw();
  }

  /** @param {string} name @param {string} label */
  #createLegendButton(name, label) {
    const properties = { className: "key", ariaPressed: "true", "data-series": name };
    return createButton(label, () => this.toggleSeries(name), properties);
  }

  /** @param {number} x */
  #getPositionAt(x) {
    return clamp(Math.round(this.#plot?.getPositionAt(x) ?? 0), 0, this.end);
  }

  /** @param {PointerEvent} event */
  #handlePointerDown(event) {
    this.#pressPoint = { x: event.screenX, y: event.screenY };
    if (event.button !== 0 || !this.hasData || !this.onSeek) return;
    this.#host.setPointerCapture(event.pointerId);
    this.#isDragging = true;
    // A touch may start a scroll, so it seeks only on horizontal movement or release.
    if (event.pointerType !== "touch") this.#handlePointerMove(event);
    else this.#host.onpointerup = (pointerUpEvent) => this.#handlePointerMove(pointerUpEvent);
  }

  /** @param {PointerEvent} event */
  #handlePointerMove(event) {
    const x = this.#plot?.getEventPoint(event).x ?? 0;
    const [deltaX, deltaY] = [event.screenX - this.#pressPoint.x, event.screenY - this.#pressPoint.y];
    if (event.pointerType === "touch" && Math.abs(deltaY) > Math.abs(deltaX)) return;
    this.#setPointerX(this.#isDragging ? null : x);
    if (this.#isDragging) this.onSeek?.(this.#getPositionAt(x));
  }

  /** @param {number | null} x */
  #setPointerX(x) {
    this.#pointerX = x;
    this.cursor = null;
    this.redraw();
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    const { axis, end } = this;
    if (!this.hasData) return;
    const [{ history }] = this.tracks.toSorted((a, b) => b.history.last - a.history.last);
    const stepSize = event.shiftKey ? Math.ceil(history.last / PAGE_STEP_COUNT) : 1;
    const offset = { ArrowLeft: -stepSize, ArrowRight: stepSize, Home: -Infinity, End: Infinity }[event.key];
    if (offset === undefined) return;
    event.preventDefault();
    const startGeneration = axis.toGeneration(history, this.playhead ?? this.cursor ?? end);
    this.#pointerX = null;
    this.cursor = axis.toPosition(history, clamp(startGeneration + offset, 0, history.last));
    this.onSeek?.(this.cursor);
    this.redraw();
  }

  #updateTooltip() {
    const { cursor } = this;
    const plot = this.#plot;
    this.#tooltip.hidden = cursor === null;
    if (cursor === null || !plot) return;
    const x = plot.toPixelX(cursor);
    const edits = this.markers
      .filter(
        (marker) => Math.abs(plot.toPixelX(this.getMarkerPosition(marker)) - x) <= MARKER_HIT_RADIUS_PIXELS,
      )
      .map(({ generation, label }) =>
        createElement("p", { className: "edit" }, `From ${formatNumber(generation)}: ${label}`),
      );
    const hint = this.onSeek && this.playhead === null && createElement("small", {}, "Drag to rewind");
    this.#tooltip.replaceChildren(...createTooltipContent(this, cursor), ...edits, hint || "");
    this.#tooltip.style.left = `${x}px`;
    this.#tooltip.classList.toggle("flipped", x > plot.width / 2);
  }
}

customElements.define("evo-curve", Curve);
