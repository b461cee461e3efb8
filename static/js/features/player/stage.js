import { createButton, createElement, setText } from "../../ui/dom.js";
import { loadView } from "./load-view.js";

/** @import { View, ViewOptions } from "../../lib/view.js" */
/** @import { Frame, Scene } from "../../api/types.js" */

const SUMMARY_INTERVAL_MS = 500;

/** @param {Scene} scene @param {Scene | null} other */
const hasSameView = (scene, other) => scene.view === other?.view && !scene.objectives === !other.objectives;

/** A problem's view and toolbar. Buffers the scene and frame while the view's module loads. Fires `view` and `frame`. */
export class Stage extends HTMLElement {
  /** Set before the first scene. @type {ViewOptions} */
  options = {};
  /** Shown before the tools of a view that edits its problem. @type {HTMLElement[]} */
  editButtons = [];
  /** Lets the view show a clicked individual. Set before the first scene. @type {ViewOptions["fetchIndividualFrame"]} */
  fetchIndividualFrame;
  /** @type {View | null} */
  view = null;

  #toolbar = createElement("div", {
    className: "tools",
    role: "group",
    ariaLabel: "Picture tools",
    hidden: true,
  });
  #host = createElement("div", { className: "picture", role: "img" });
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Frame | null} */
  #frame = null;
  /** Shown in place of `#frame`. @type {Frame | null} */
  #pinnedFrame = null;
  /** @type {[number | null, boolean]} */
  #pace = [null, false];
  #summaryTimer = 0;
  #pendingEditCount = 0;
  #isPointerDown = false;
  /** Whether the view shows the user's edits in place of `#scene` and `#frame`. */
  #isStale = false;

  constructor() {
    super();
    this.#host.onpointerdown = ({ button }) => {
      this.#isPointerDown = !button && Boolean(this.view?.editable);
    };
    // The view captures the pointer, and handles the end of a gesture first.
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
      this.#host.addEventListener(type, () => {
        this.#isPointerDown = false;
        this.#refreshView();
        this.#scheduleSummary();
      });
    }
  }

  connectedCallback() {
    this.append(this.#toolbar, this.#host);
    if (this.#scene) this.#mountView(this.#scene);
  }

  disconnectedCallback() {
    this.#destroyView();
  }

  /** The element that the view fills. */
  get host() {
    return this.#host;
  }

  /** @param {Scene} scene */
  setScene(scene) {
    const isSameView = hasSameView(scene, this.#scene);
    this.#scene = scene;
    this.#frame = this.#pinnedFrame = null;
    if (isSameView) this.#showScene();
    else this.#mountView(scene);
  }

  /** @param {Frame} frame */
  setFrame(frame) {
    this.#frame = frame;
    if (!this.#isStale && !this.#pinnedFrame) this.view?.setFrame(frame);
    this.dispatchEvent(new Event("frame"));
    this.#scheduleSummary();
  }

  /** Shows `frame` instead of the run's frames, until it is called with null. @param {Frame | null} frame */
  pinFrame(frame) {
    if (frame === this.#pinnedFrame) return;
    this.#pinnedFrame = frame;
    const shownFrame = frame ?? this.#frame;
    if (shownFrame && !this.#isStale) this.view?.setFrame(shownFrame);
    this.#scheduleSummary();
  }

  /** @param {number | null} pace @param {boolean} playing */
  setPace(pace, playing) {
    this.#pace = [pace, playing];
    this.view?.setPlayback(pace, playing);
  }

  /** @param {Scene} scene */
  async #mountView(scene) {
    this.#destroyView();
    const [problemView, frontView] = await Promise.all([
      loadView(scene.view),
      scene.objectives && loadView("front"),
    ]).catch((error) => {
      setText(this.#host, "The picture of this problem could not be loaded.");
      throw error;
    });
    if (this.view || !this.isConnected || !hasSameView(scene, this.#scene)) return;
    this.#host.replaceChildren();
    const { onEdit, onIncompleteEdit } = this.options;
    this.view = new (frontView || problemView)(this.#host, {
      ...this.options,
      problemView,
      fetchIndividualFrame: this.fetchIndividualFrame,
      onEdit: onEdit && ((problem, previousProblem) => this.#holdView(onEdit(problem, previousProblem))),
      onIncompleteEdit: onIncompleteEdit && ((message) => this.#holdView(onIncompleteEdit(message))),
    });
    this.view.setPlayback(...this.#pace);
    this.#showScene();
    if (this.#frame) this.setFrame(this.#frame);
    this.dispatchEvent(new Event("view"));
  }

  /** Withholds scenes and frames until `edit` settles, since an earlier edit's scene would erase it. @param {unknown} edit */
  async #holdView(edit) {
    this.#pendingEditCount++;
    this.#isStale = true;
    try {
      await edit;
    } finally {
      this.#pendingEditCount--;
      this.#refreshView();
    }
  }

  #refreshView() {
    if (!this.#isStale) return;
    this.#showScene();
    if (this.#frame) this.setFrame(this.#frame);
  }

  #destroyView() {
    this.view?.destroy();
    this.view = null;
  }

  #showScene() {
    const { view } = this;
    if (!view || !this.#scene) return;
    this.#isStale = view.isReady && (this.#pendingEditCount > 0 || this.#isPointerDown);
    if (this.#isStale) return;
    view.setScene(this.#scene);
    this.#scheduleSummary();
    if (!view.poster) this.#showTools(view);
  }

  /** @param {View} view */
  #showTools(view) {
    const tools = view.tools.filter((tool) => view.editable || !tool.edits);
    const hint = createElement("span", { className: "hint" });
    const buttons = tools.map((tool) => {
      const activateTool = () => {
        view.activateTool(tool);
        this.#scheduleSummary();
        updateToolbar();
      };
      return createButton(tool.label, activateTool, {
        className: `chip ${tool.type}`,
        title: tool.hint ?? "",
      });
    });
    const updateToolbar = () => {
      tools.forEach(({ id, type }, index) => {
        if (type !== "action") buttons[index].ariaPressed = String(view.activeTools.has(id));
      });
      const mode = tools.find(({ id, type }) => type === "mode" && view.activeTools.has(id));
      hint.textContent = hint.title = mode?.hint ?? "";
      this.#host.classList.toggle("drawing", Boolean(mode));
    };
    updateToolbar();
    this.#toolbar.replaceChildren(
      hint,
      ...(tools.some(({ edits }) => edits) ? this.editButtons : []),
      ...buttons,
    );
    this.#toolbar.hidden = !tools.length;
  }

  #scheduleSummary() {
    this.#summaryTimer ||= setTimeout(() => {
      this.#summaryTimer = 0;
      const frame = this.#pinnedFrame ?? this.#frame;
      const singleIndividualText = frame?.alone && `One individual: ${frame.best.text}.`;
      this.#host.ariaLabel = singleIndividualText || (this.view?.getSummary() ?? null);
    }, SUMMARY_INTERVAL_MS);
  }
}

customElements.define("evo-stage", Stage);
