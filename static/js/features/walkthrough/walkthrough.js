import { formatNumber } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { loadView } from "../player/load-view.js";
import { Stage } from "../player/stage.js";
import { createPager } from "./pager.js";
import { StageCanvas } from "./stage-canvas.js";
import { describeStage, getStageRule, STAGES } from "./stages.js";
import { findPage, MAX_ROWS, TracePage } from "./trace-page.js";

/** @import { Frame, Json, Scene } from "../../api/types.js" */

/**
 * The data source of a walkthrough.
 * @typedef {object} TraceSource
 * @property {Scene} scene
 * @property {(first: number, count: number) => Promise<Json>} fetchTrace Fetches a trace with at least `count` children from index `first`.
 * @property {(step: number) => boolean} [canNavigate] Whether a previous (-1) or next (1) generation exists.
 * @property {(step: number) => unknown} [navigate] Moves by `step` generations, which must result in a call to `loadTrace`.
 * @property {(individual: number) => Promise<Frame>} [fetchFrame] Fetches a frame that contains only `individual`.
 * @property {number} [firstAdult] The displayed number of individual 0.
 * @property {number} [firstLabel] The displayed number of a permutation's element 0.
 */

const PREVIEW_WIDTH_FRACTION = 0.3;

/**
 * Steps through one generation. Dispatches `stage` on a stage change and `pick` on a gene click.
 * docs/development/frontend.md shows how to embed it.
 */
export class Walkthrough extends HTMLElement {
  /** The name of the current stage. */
  stage = "";
  /** @type {TracePage | null} */
  trace = null;

  /** @type {StageCanvas | null} */
  #board = null;
  /** @type {TraceSource} */
  #source = /** @type {any} */ (null);
  /** The stage at which the next `loadTrace` starts: first (0), last (-1) or current (null). @type {0 | -1 | null} */
  #entryStageIndex = null;
  #requestId = 0;
  /** @type {Awaited<ReturnType<typeof loadView>> | null} */
  #viewClass = null;
  #stageList = createElement("ol", { className: "stages", ariaLabel: "Stages" });
  #host = createElement("div", { className: "board", role: "img" });
  #preview = Object.assign(new Stage(), { options: { poster: true }, hidden: true });
  #description = createElement("p", { className: "sentence", role: "status" });
  #rule = createElement("p", { className: "rule" });
  #backButton = createButton("Back", () => this.moveStage(-1), { title: "The stage before (←)" });
  #nextButton = createButton("Next", () => this.moveStage(1), {
    className: "primary",
    title: "The next stage (→)",
  });
  #individualPager = createPager("individual", (direction) => this.#moveFocus(direction));
  #genePager = createPager("genes", (direction) => this.#panGenes(direction));
  #islandSelect = createElement("select", {
    ariaLabel: "Island",
    onchange: () =>
      this.#focusChild(this.trace?.traceData.broods[this.#islandSelect.selectedIndex].children.first),
  });

  connectedCallback() {
    const replayButton = createButton("Play this stage again", () => this.#renderStage(true), {
      symbol: "restart",
      bare: true,
    });
    this.#host.append(this.#preview);
    this.replaceChildren(
      this.#stageList,
      this.#host,
      createElement("div", { className: "words" }, this.#description, this.#rule),
      createElement(
        "div",
        { className: "pagers" },
        this.#islandSelect,
        this.#genePager.group,
        this.#individualPager.group,
      ),
      createElement("div", { className: "moves" }, replayButton, this.#backButton, this.#nextButton),
    );
    this.#board = new StageCanvas(this.#host);
    this.#board.onPick = async ({ child, position }) => {
      if (child !== undefined) await this.#focusChild(child);
      if (position !== undefined) this.dispatchEvent(new CustomEvent("pick", { detail: position }));
    };
    this.#board.onDrawn = () => this.#renderGenePager();
    if (this.trace) this.#renderStage(false);
  }

  disconnectedCallback() {
    this.#board?.destroy();
  }

  /**
   * Loads the generation of `source` and shows `stage`, if the trace has it.
   * @param {TraceSource} source @param {number} [child] The child to focus; by default the most changed.
   */
  async loadTrace(source, child) {
    if (source.scene !== this.#source?.scene && source.fetchFrame) this.#preview.setScene(source.scene);
    this.#source = source;
    const entryStageIndex = this.#entryStageIndex;
    this.#entryStageIndex = null;
    this.ariaBusy = "true";
    const isCurrent = await this.#fetchPage(child ?? 0).finally(() => {
      if (source === this.#source) this.ariaBusy = null;
    });
    if (!isCurrent || !this.trace) return;
    if (child === undefined)
      this.trace = new TracePage(this.trace.traceData, source, this.trace.mostChangedChild.index);
    if (entryStageIndex !== null) this.stage = this.trace.stages.at(entryStageIndex) ?? "";
    this.#renderStage(true);
  }

  /** Moves one stage in `direction`, continuing into the adjacent generation at either end. @param {number} direction */
  async moveStage(direction) {
    if (!this.trace || this.ariaBusy) return;
    const { stages } = this.trace;
    const stage = stages[stages.indexOf(this.stage) + direction];
    if (stage) return this.openStage(stage);
    if (!this.#source.canNavigate?.(direction) || this.#entryStageIndex !== null) return;
    this.#entryStageIndex = direction > 0 ? 0 : -1;
    await this.#source.navigate?.(direction);
    this.#entryStageIndex = null;
  }

  /** @param {string} stage */
  openStage(stage) {
    this.stage = stage;
    this.#renderStage(true);
  }

  /** @param {string} key */
  handleKey(key) {
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ...Object.fromEntries(["ArrowRight", "PageDown", " "].map((each) => [each, () => this.moveStage(1)])),
      ...Object.fromEntries(["ArrowLeft", "PageUp"].map((each) => [each, () => this.moveStage(-1)])),
      ArrowUp: () => this.#moveFocus(-1),
      ArrowDown: () => this.#moveFocus(1),
      Home: () => this.openStage(this.trace?.stages[0] ?? ""),
      End: () => this.openStage(this.trace?.stages.at(-1) ?? ""),
      r: () => this.#renderStage(true),
    };
    return this.trace && actions[key]?.();
  }

  /** Fetches the trace page that contains `child`. Returns false if a later request superseded this one. @param {number} child @param {Json} [cachedTrace] */
  async #fetchPage(child, cachedTrace) {
    const [source, requestId] = [this.#source, ++this.#requestId];
    let [traceData, viewClass] = await Promise.all([
      cachedTrace ?? source.fetchTrace(0, MAX_ROWS),
      loadView(source.scene.view),
    ]);
    const focus = clamp(child, 0, traceData.sizes.children - 1);
    const { first, count } = findPage(traceData.broods, focus);
    const isCached =
      first >= traceData.window.first && first + count <= traceData.window.first + traceData.children.length;
    if (!isCached) traceData = await source.fetchTrace(first, MAX_ROWS);
    if (requestId !== this.#requestId) return false;
    this.#viewClass = viewClass;
    this.trace = new TracePage(traceData, source, focus);
    return true;
  }

  /** @param {number} child */
  async #focusChild(child) {
    const previousTrace = this.trace;
    if (!previousTrace || this.ariaBusy || child === previousTrace.child.index) return;
    if (!(await this.#fetchPage(child, previousTrace.traceData)) || !this.trace) return;
    if (this.trace.hasSeparateAdultPages && this.trace.page.island > 0)
      await this.#focusAdult(this.trace, this.trace.subpopulation.adults.first);
    else this.#renderStage(this.trace.page.first !== previousTrace.page.first);
  }

  /** Focuses adult `index` of `trace`, if its island has one. @param {TracePage} trace @param {number} index */
  async #focusAdult(trace, index) {
    const { first, count } = trace.subpopulation.adults;
    if (index < first || index >= first + count) return;
    const listedAdult = trace.listedIndividuals.find((adult) => adult.index === index);
    if (listedAdult && index > first) trace.focusedIndividual = listedAdult;
    else {
      const traceData = await this.#source.fetchTrace(trace.findAdultPage(index).first, MAX_ROWS);
      if (trace !== this.trace) return;
      trace.focusAdult(traceData, index);
    }
    this.#renderStage(false);
  }

  /** @param {number} direction */
  #moveFocus(direction) {
    if (!this.trace) return;
    const { child, focusedIndividual, hasSeparateAdultPages } = this.trace;
    if (this.stage === "fitness" && hasSeparateAdultPages)
      return this.#focusAdult(this.trace, focusedIndividual.index + direction);
    const families = this.stage === "pairing" ? this.trace.siblingGroups : [];
    const family = families.find((children) => children.includes(child)) ?? [child];
    return this.#focusChild((family.at(direction > 0 ? -1 : 0) ?? child).index + direction);
  }

  /** @param {number} direction */
  #panGenes(direction) {
    const board = this.#board;
    if (!board?.geneWindow) return;
    board.geneWindowCenter = board.geneWindow.first + board.geneWindow.count * (0.5 + 0.75 * direction);
    board.requestRedraw();
  }

  /** @param {boolean} animate */
  #renderStage(animate) {
    const [trace, board] = [this.trace, this.#board];
    if (!trace || !board) return;
    const { stages } = trace;
    if (!stages.includes(this.stage)) this.stage = stages[0];
    const { stage } = this;
    const index = stages.indexOf(stage);
    if (String(stages) !== this.#stageList.dataset.stages) {
      const buttons = stages.map((name) =>
        createButton(STAGES[name].title, () => this.openStage(name), { name, ariaLabel: STAGES[name].title }),
      );
      this.#stageList.replaceChildren(...buttons.map((each) => createElement("li", {}, each)));
      this.#stageList.dataset.stages = String(stages);
    }
    for (const each of this.#stageList.querySelectorAll("button"))
      each.ariaCurrent = each.name === stage ? "step" : null;
    setText(this.#description, describeStage(trace, stage));
    setText(this.#rule, getStageRule(trace, stage));
    this.#host.ariaLabel = `${STAGES[stage].title}: ${this.#description.textContent}`;
    this.#backButton.disabled = index === 0 && !this.#source.canNavigate?.(-1);
    this.#nextButton.disabled = index === stages.length - 1 && !this.#source.canNavigate?.(1);
    setText(
      this.#nextButton,
      index === stages.length - 1 && !this.#nextButton.disabled ? "Next generation" : "Next",
    );
    this.#renderPagers(trace);
    if (trace.scene !== board.trace?.scene)
      board.sketcher = this.#viewClass?.createSketcher(trace.scene) ?? null;
    this.#renderPreview(trace, board);
    board.showStage(trace, stage, STAGES[stage].draw, animate);
    delete this.dataset.still;
    this.dataset.stage = stage;
    this.dispatchEvent(new Event("stage"));
  }

  /** @param {TracePage} trace */
  #renderPagers(trace) {
    const { broods, sizes } = trace.traceData;
    const [individual, total] =
      this.stage === "fitness" ? [trace.focusedIndividual, sizes.adults] : [trace.child, sizes.children];
    this.#individualPager.show(
      STAGES[this.stage].showsWholePopulation || total < 2
        ? ""
        : `${trace.getName(individual)} of ${formatNumber(total)}`,
    );
    this.#islandSelect.hidden = broods.length < 2;
    const options = broods.map(
      (/** @type {Json} */ _, /** @type {number} */ island) => new Option(`Island ${island + 1}`),
    );
    this.#islandSelect.replaceChildren(...options);
    this.#islandSelect.selectedIndex = trace.page.island;
  }

  #renderGenePager() {
    const geneWindow = this.#board?.geneWindow;
    this.#genePager.show(
      geneWindow
        ? `Genes ${formatNumber(geneWindow.first + 1)}–${formatNumber(geneWindow.first + geneWindow.count)}`
        : "",
    );
    this.toggleAttribute("data-still", this.#board?.isIdle);
  }

  /** Renders the focused individual with the problem's view. @param {TracePage} trace @param {StageCanvas} board */
  async #renderPreview(trace, board) {
    const isRedundant = trace.kind === "bits" && !trace.focusedIndividual?.phenotype; // The preview would repeat the genes.
    const hasSpace = this.stage === "fitness" && this.clientWidth > 900;
    const fetchFrame = hasSpace && !isRedundant && !board.sketcher && this.#source.fetchFrame;
    board.reservedFraction = fetchFrame ? PREVIEW_WIDTH_FRACTION : 0;
    this.#preview.hidden = !fetchFrame;
    const frame = fetchFrame && (await fetchFrame(trace.focusedIndividual.index));
    if (frame && trace === this.trace) this.#preview.setFrame(frame);
  }
}

customElements.define("evo-walkthrough", Walkthrough);
