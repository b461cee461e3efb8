import { formatCount, formatNumber } from "../lib/format.js";
import { computeDistance } from "../lib/geometry.js";
import { DEFAULT_YAW, drawLegend, ObjectivePlot } from "../lib/objective-plot.js";
import { splitLeftRight, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";
import { buildCaption, drawCaption } from "./front/caption.js";
import { drawPopulation, listFirstFront, listLegendEntries } from "./front/population.js";
import { SolutionPanel } from "./front/solution-panel.js";
import { Viewport } from "./front/viewport.js";

/** @import { Frame, FrontSample, ObjectiveSpace } from "../api/types.js" */
/** @import { Point } from "../lib/geometry.js" */
/** @import { Tool, ViewOptions } from "../lib/view.js" */
/** @import { Selection } from "./front/caption.js" */

const RADIANS_PER_SECOND = 0.25;
const CLICK_RADIUS_EMS = 1.6;
const MAX_CLICK_MOVEMENT_PIXELS = 6;
const TRAIL_GENERATION_RATIO = 1.8; // Progress slows, so earlier fronts are kept at geometric intervals.

/** The view of every multi-objective problem: the population in objective space, beside one solution. */
export default class FrontView extends View {
  #viewport = new Viewport();
  /** @type {SolutionPanel | null} */
  panel = null;
  /** The plot of the latest render, for hit testing. @type {ObjectivePlot | null} */
  #plot = null;
  /** @type {Selection | null} */
  #selection = null;
  /** Earlier first fronts. @type {{generation: number, vectors: number[][]}[]} */
  #trail = [];
  #rotation = { yaw: DEFAULT_YAW, time: 0 };
  /** @type {{start: Point, yaw: number} | null} */
  #drag = null;
  #fetchIndividualFrame;

  /** @param {HTMLElement} host @param {ViewOptions} options */
  constructor(host, options = {}) {
    super(host, { poster: options.poster });
    this.#fetchIndividualFrame = options.fetchIndividualFrame;
    if (options.problemView) this.panel = new SolutionPanel(this, options.problemView);
  }

  get #space() {
    return /** @type {ObjectiveSpace} */ (this.scene.objectives);
  }

  onSceneChange() {
    const objectiveCount = this.#space.names.length;
    /** @type {Tool[]} */
    const cubeTools = [
      { id: "still", type: "toggle", label: "Stop rotating", hint: "Drag the cube to turn it." },
      { id: "parallel", type: "toggle", label: "Parallel axes" },
    ];
    this.tools = objectiveCount === 3 ? cubeTools : [];
    [this.#viewport, this.#selection, this.#trail] = [new Viewport(), null, []];
    this.#viewport.fitVectors(this.#space.true_front ?? [], objectiveCount);
    this.panel?.view.setScene(this.scene);
  }

  /** @param {Frame} frame */
  onFrameChange(frame) {
    const { generation, add_ons: addOns } = frame;
    const { names, true_front: trueFront } = this.#space;
    if (!this.#selection) this.#showSolution(frame);
    if (!addOns.front) return;
    const { objectives, feasible } = addOns.front;
    // Infeasible individuals may lie far away, and must not shrink the front to a dot.
    const fittedVectors = feasible.includes(true) ? objectives.filter((_, row) => feasible[row]) : objectives;
    if (!this.previousFrame) this.#viewport = new Viewport();
    this.#viewport.fitVectors([...fittedVectors, ...(trueFront ?? [])], names.length);
    this.#trail = this.#trail.filter((entry) => entry.generation < generation);
    if (
      generation > (this.#trail.at(-1)?.generation ?? -1) * TRAIL_GENERATION_RATIO + 1 ||
      !this.#trail.length
    )
      this.#trail.push({ generation, vectors: listFirstFront(addOns.front) });
  }

  /** @param {Point} point */
  onPointerDown(point) {
    this.#drag = { start: point, yaw: this.#rotation.yaw };
  }

  /** @param {Point} point */
  onPointerMove(point) {
    if (this.#drag) this.#rotation.yaw = this.#drag.yaw - (point.x - this.#drag.start.x) / (this.em * 9);
    this.canvas.style.cursor = this.#findRowAt(point) === null ? "" : "pointer";
  }

  /** @param {Point} point @param {PointerEvent} event */
  onPointerUp(point, event) {
    const isClick = this.#drag && computeDistance(point, this.#drag.start) < MAX_CLICK_MOVEMENT_PIXELS;
    this.#drag = null;
    if (isClick && event.type === "pointerup") this.#selectRow(this.#findRowAt(point));
  }

  getSummary() {
    const { frame, scene } = this;
    const front = frame?.add_ons.front;
    if (!frame || !front) return `${scene.title}: the axes of ${this.#space.names.join(", ")}.`;
    const caption = buildCaption(this.#space.names, this.#selection, front).slice(0, 2).join(": ");
    return `Generation ${frame.generation}: ${formatNumber(front.size)} of ${formatCount(frame.population, "individual")} are non-dominated. ${caption}.`;
  }

  render() {
    const { em, poster } = this;
    let { box } = this;
    const front = this.frame?.add_ons.front;
    if (this.frame?.alone && this.panel) return this.panel.drawImage(box);
    // Fronts look alike, so a card also shows a solution, unless that is only a list of numbers.
    if (poster && this.scene.genome.kind !== "reals") {
      const [left, right] = splitLeftRight(box, box.width * 0.48);
      this.panel?.drawImage({ ...right, y: 0, width: this.width - right.x, height: this.height });
      box = left;
    }
    const isWide = box.width > box.height * 1.35 && box.width > em * 36;
    const hasPanel = !poster && (isWide || this.#selection);
    const [figure, panel] =
      isWide && hasPanel
        ? splitLeftRight(box, box.width * 0.62, em * 1.2)
        : splitTopBottom(box, hasPanel ? box.height * 0.6 : box.height - (poster ? 0 : em), em * 0.7);
    const [legend, plotBox] = splitTopBottom(figure, poster ? 0 : em * 1.4);
    const plot = new ObjectivePlot(this, plotBox, this.#space, this.#viewport.advanceRanges(this), {
      yaw: this.#advanceRotation(),
      isParallel: this.#space.names.length === 3 && this.activeTools.has("parallel"),
      hasLabels: !poster,
      hasTicks: Boolean(front?.objectives.length || this.#space.true_front),
    });
    this.#plot = plot;
    plot.drawBackground();
    const trail = this.#trail.map(({ vectors }) => vectors);
    const hoveredRow = this.pointer && !poster ? this.#findRowAt(this.pointer) : null;
    if (front) plot.drawClipped(() => drawPopulation(this, plot, front, trail, hoveredRow));
    if (!poster)
      drawLegend(
        this,
        listLegendEntries(this, plot, trail.length, front),
        legend.x,
        legend.y + em * 0.3,
        legend.width,
      );
    const shownVector = hasPanel && (this.#selection?.vector ?? front?.compromise);
    if (shownVector)
      plot.drawClipped(() =>
        plot.drawVector(shownVector, { shape: "ring", color: this.colors.ink, radius: 0.6 }),
      );
    if (hasPanel) {
      const imageBox = drawCaption(this, panel, buildCaption(this.#space.names, this.#selection, front));
      if (!this.#selection || this.#selection.status === "shown") this.panel?.drawImage(imageBox);
    } else if (front && !poster)
      this.drawText("Click a point to see its solution", panel.x + panel.width / 2, panel.y + em * 0.3, {
        size: 0.8,
        color: this.colors.muted,
        align: "center",
      });
  }

  /** Returns the cube's yaw at `now`. It rests while the pointer is over it, so that a point can be clicked. */
  #advanceRotation() {
    const rotation = this.#rotation;
    const isHeld = this.poster || this.reducedMotion || this.pointer || this.activeTools.size;
    if (this.#space.names.length === 3 && !isHeld) {
      rotation.yaw += RADIANS_PER_SECOND * Math.min(this.now - rotation.time, 0.1);
      this.requestRedraw();
    }
    rotation.time = this.now;
    return rotation.yaw;
  }

  /** Returns the row of the sample whose mark is nearest to `point`, or null if none is near. @param {Point} point */
  #findRowAt(point) {
    const plot = this.#plot;
    if (!plot || this.frame?.alone) return null;
    const distances = (this.frame?.add_ons.front?.objectives ?? []).map((vector) =>
      plot.measureDistance(vector, point),
    );
    const minDistance = Math.min(...distances);
    return minDistance < this.em * CLICK_RADIUS_EMS ? distances.indexOf(minDistance) : null;
  }

  /** Shows the solution in `row` of the sample or, if it is null, follows the compromise again. @param {number | null} row */
  async #selectRow(row) {
    const { frame } = this;
    const front = frame?.add_ons.front;
    if (!frame || !front) return;
    if (row === null) {
      this.#selection = null;
      return this.#showSolution(frame);
    }
    /** @type {Selection} */
    const selection = {
      generation: frame.generation,
      index: front.indices[row],
      vector: front.objectives[row],
      status: "loading",
    };
    this.#selection = selection;
    const picture = front.pictures?.[row];
    // A read-only link and an offline replay cannot fetch individuals, which the caption then reports.
    const solutionFrame = picture
      ? { ...frame, picture }
      : await this.#fetchIndividualFrame?.(selection.generation, selection.index).catch(() => null);
    if (selection !== this.#selection) return;
    selection.status = solutionFrame ? "shown" : "unavailable";
    if (solutionFrame) this.#showSolution(solutionFrame);
    this.requestRedraw();
  }

  /** @param {Frame} frame Its `picture` holds one individual. */
  #showSolution(frame) {
    this.panel?.view.setPlayback(this.generationsPerSecond, this.playing);
    this.panel?.view.setFrame({ ...frame, alone: true });
  }
}
