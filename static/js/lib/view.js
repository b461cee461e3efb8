import { clamp } from "./geometry.js";
import { Surface } from "./surface.js";

/** @import { Box, Point } from "./geometry.js" */
/** @import { Frame, Json, Scene } from "../api/types.js" */

/**
 * A button in the view's toolbar.
 * @typedef {object} Tool
 * @property {string} id
 * @property {string} label
 * @property {"mode" | "toggle" | "action"} type At most one mode is on; toggles are independent.
 * @property {string} [hint] A one-sentence usage hint.
 * @property {boolean} [on] Whether it is initially active.
 * @property {boolean} [edits] Whether it edits the problem; if so, it is hidden in a read-only view.
 */

/**
 * @typedef {object} ViewOptions
 * @property {boolean} [poster] Renders a non-interactive thumbnail for a gallery card.
 * @property {(problem: Json, previousProblem: Json) => unknown} [onEdit] Omitted if the problem is read-only. It may return a promise.
 * @property {(message: string) => unknown} [onIncompleteEdit] Like `onEdit`, for a drawing that is not yet a problem.
 * @property {typeof View} [problemView] For the front's view: the class that draws one solution.
 * @property {(generation: number, index: number) => Promise<Frame | null>} [fetchIndividualFrame] Fetches a frame of one individual.
 */

/**
 * A surface on which a guest builds a solution in a race. `remainingCount` is the number of genes missing from `tour`.
 * @typedef {View & {tour: number[], remainingCount: number, setTour(tour: number[]): void}} SolutionEditor
 */

const MAX_FRAMES_PER_SECOND = 30;

/**
 * The visualisation of one problem kind. See docs/development/views.md.
 * @template [ScenePicture=any]
 * @template [FramePicture=any]
 */
export class View extends Surface {
  /**
   * Returns the sketcher that draws one genome of `scene` in the microscope, or null to show only genes.
   * @type {(scene: import("../api/types.js").Scene) => import("./sketch.js").Sketcher | null}
   */
  static createSketcher = () => null;

  /** @type {Tool[]} */
  tools = [];
  /** The ids of the active modes and toggles. @type {Set<string>} */
  activeTools = new Set();
  /** Set before any hook or render. @type {Scene<ScenePicture>} */
  scene = /** @type {any} */ (null);
  /** @type {Frame<FramePicture> | null} */
  frame = null;
  /** The previous frame, to interpolate from. @type {Frame<FramePicture> | null} */
  previousFrame = null;
  /** Null means maximum speed. @type {number | null} */
  generationsPerSecond = null;
  /** False while the run is paused, ended or not yet started. */
  playing = false;
  /** The pointer position while it hovers or drags, otherwise null. @type {Point | null} */
  pointer = null;

  #onEdit;
  #onIncompleteEdit;
  /** @type {Json | null} */
  #submittedProblem = null;
  #transition = { start: 0, interval: 0 };

  /** @param {HTMLElement} host @param {ViewOptions} options */
  constructor(host, { poster = false, onEdit, onIncompleteEdit } = {}) {
    super(host);
    this.poster = poster;
    this.editable = Boolean(onEdit);
    this.#onEdit = onEdit;
    this.#onIncompleteEdit = onIncompleteEdit;
    if (!poster) this.#addPointerListeners();
  }

  // Hooks to override, besides `render`, `onAppearanceChange` and `tools`.

  /** Called after `scene` changes and `frame` is reset to null. */
  onSceneChange() {}

  /** Called after `frame` changes. @param {Frame<FramePicture>} _frame */
  onFrameChange(_frame) {}

  /** Called after `generationsPerSecond` or `playing` changes. */
  onPlaybackChange() {}

  /** Called after a tool is clicked and `activeTools` is updated. @param {string} _id */
  onToolUse(_id) {}

  /** @param {Point} _point @param {PointerEvent} _event */
  onPointerDown(_point, _event) {}

  /** Also called on hover; check `event.buttons` to detect a drag. @param {Point} _point @param {PointerEvent} _event */
  onPointerMove(_point, _event) {}

  /** @param {Point} _point @param {PointerEvent} _event */
  onPointerUp(_point, _event) {}

  /** Returns a one-sentence text alternative for screen readers. */
  getSummary() {
    const { scene, frame } = this;
    return frame ? `${scene.title}, generation ${frame.generation}. Best: ${frame.best.text}.` : scene.title;
  }

  /** For a subjective problem: each individual's bounding box, for hit testing. @returns {Box[]} */
  get individualBoxes() {
    return [];
  }

  /** For a subjective problem: draws the individual `_genes` on `_surface`. @param {Surface} _surface @param {number[]} _genes */
  static drawIndividual(_surface, _genes) {}

  /**
   * For a problem that supports races: creates an editor in `host`, which calls `onChange` after each edit.
   * @param {HTMLElement} _host @param {() => void} _onChange @returns {SolutionEditor | null}
   */
  static createSolutionEditor(_host, _onChange) {
    return null;
  }

  // Helpers for subclasses.

  /** The canvas bounds minus the margin. @returns {Box} */
  get box() {
    const margin = this.em * (this.poster ? 0.9 : 1);
    return { x: margin, y: margin, width: this.width - 2 * margin, height: this.height - 2 * margin };
  }

  /** Seconds between frames; infinite when none is expected. */
  get frameInterval() {
    return this.playing
      ? 1 / Math.min(this.generationsPerSecond ?? Infinity, MAX_FRAMES_PER_SECOND)
      : Infinity;
  }

  /**
   * Returns the progress from 0 to 1 since the last frame, over `seconds` or until just before the next frame is due,
   * whichever is shorter. Requests redraws until it reaches 1. Always 1 with reduced motion.
   */
  getTransitionProgress(seconds = 0.35) {
    if (this.reducedMotion) return 1;
    const { start, interval: frameInterval } = this.#transition;
    const progress = clamp((this.now - start) / Math.min(seconds, frameInterval * 0.9), 0, 1);
    if (progress < 1) this.requestRedraw();
    return progress;
  }

  /** Resets `getTransitionProgress` to 0. */
  restartTransition() {
    this.#transition = { start: performance.now() / 1000, interval: this.frameInterval };
    this.requestRedraw();
  }

  /** The scene's problem with the edits submitted since. An edit must build on this, since replies take time. @returns {Json} */
  get editedProblem() {
    return this.#submittedProblem ?? this.scene.problem;
  }

  /** Submits `problem` as a replacement. A scene follows once no edit is pending: the old one, if it was refused. @param {Json} problem */
  submitEdit(problem) {
    const previousProblem = this.editedProblem;
    this.#submittedProblem = problem;
    this.#onEdit?.(problem, previousProblem);
  }

  /** Reports that the drawing is not a problem yet, so that no run starts. `message` says what it lacks. @param {string} message */
  submitIncompleteEdit(message) {
    this.#onIncompleteEdit?.(message);
  }

  // Methods that the stage calls.

  get isReady() {
    return this.scene !== null;
  }

  /** @param {Scene<ScenePicture>} scene */
  setScene(scene) {
    if (!this.isReady)
      this.activeTools = new Set(this.tools.filter((tool) => tool.on).map((tool) => tool.id));
    this.scene = scene;
    this.#submittedProblem = null;
    this.frame = this.previousFrame = null;
    this.onSceneChange();
    this.restartTransition();
  }

  /** @param {Frame<FramePicture>} frame */
  setFrame(frame) {
    this.previousFrame = this.frame;
    this.frame = frame;
    this.restartTransition();
    this.onFrameChange(frame);
  }

  /** @param {number | null} generationsPerSecond @param {boolean} playing */
  setPlayback(generationsPerSecond, playing) {
    if (generationsPerSecond === this.generationsPerSecond && playing === this.playing) return;
    this.generationsPerSecond = generationsPerSecond;
    this.playing = playing;
    if (this.isReady) this.onPlaybackChange();
    this.requestRedraw();
  }

  /** @param {Tool} tool */
  activateTool({ id, type }) {
    const wasOn = this.activeTools.delete(id);
    if (type === "mode") {
      for (const other of this.tools) if (other.type === "mode") this.activeTools.delete(other.id);
    }
    if (type !== "action" && !wasOn) this.activeTools.add(id);
    this.onToolUse(id);
    this.requestRedraw();
  }

  #addPointerListeners() {
    const addListener = (
      /** @type {string} */ type,
      /** @type {(point: Point, event: PointerEvent) => void} */ handler,
    ) =>
      this.canvas.addEventListener(type, (rawEvent) => {
        if (!this.isReady) return;
        const event = /** @type {PointerEvent} */ (rawEvent);
        this.pointer = this.getEventPoint(event);
        handler(this.pointer, event);
        this.requestRedraw();
      });
    addListener("pointerdown", (point, event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.onPointerDown(point, event);
    });
    addListener("pointermove", (point, event) => this.onPointerMove(point, event));
    addListener("pointerup", (point, event) => this.onPointerUp(point, event));
    addListener("pointercancel", (point, event) => this.onPointerUp(point, event));
    addListener("pointerleave", () => {
      this.pointer = null;
    });
  }
}
