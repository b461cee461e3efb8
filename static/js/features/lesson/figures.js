import { Chart } from "../../charts/chart.js";
import { Bandit } from "../labs/bandit.js";
import { PositionalBias, SchemaInstances } from "../labs/schema-figures.js";
import { Landscapes, SelectionProbabilities, TakeoverCurves } from "../labs/selection-figures.js";
import { LessonSceneElement } from "./scene.js";
import { WalkthroughScene } from "./walkthrough-scene.js";

/** @import { Json } from "../../api/types.js" */
/** @import { Figure } from "../labs/figure.js" */
/** @import { StepScene } from "./scene.js" */

/** @type {Record<string, new () => Figure>} */
export const CHARTS = {
  shares: SelectionProbabilities,
  landscape: Landscapes,
  takeover: TakeoverCurves,
  schema: SchemaInstances,
  positional_bias: PositionalBias,
};
const TRIAL_PULLS = 10;

/** Creates the element for a `scene` that has a figure. @param {StepScene} scene @returns {LessonSceneElement} */
export function createFigureScene({ figure, runs, question }) {
  const { kind, stages, first_label: firstLabel, ...request } = /** @type {Json} */ (figure);
  if (kind === "walk") return new WalkthroughScene(stages).loadFromRun(runs[0].config);
  if (kind === "by_hand") return new WalkthroughScene(stages).loadFromExercise(request, firstLabel);
  if (kind === "bandit") return new BanditScene(request);
  return new ChartScene(kind, new CHARTS[kind](), request, Boolean(question));
}

/** A lab figure in a lesson. With `hideResults`, it shows only axes and inputs until `revealResult`. */
export class ChartScene extends LessonSceneElement {
  #kind;
  #figure;
  #renderPromise;
  /** @type {(() => void)[]} */
  #restoreCallbacks = [];

  /** @param {string} kind @param {Figure} figure @param {Json} request @param {boolean} hideResults */
  constructor(kind, figure, request, hideResults) {
    super();
    this.#kind = kind;
    this.#figure = figure;
    this.classList.add("card");
    this.classList.toggle("veiled", hideResults);
    this.append(figure);
    this.#renderPromise = figure.requestRender(request).then(() => hideResults && this.#hideSeries());
  }

  get snapshot() {
    const { lastExchange: exchange } = this.#figure;
    return exchange && { kind: this.#kind, ...exchange, veiled: this.classList.contains("veiled") };
  }

  async revealResult() {
    await this.#renderPromise;
    for (const restoreChart of this.#restoreCallbacks) restoreChart();
    this.classList.remove("veiled");
    return [];
  }

  #hideSeries() {
    for (const chart of this.querySelectorAll("evo-chart:not(.panels > :first-child *)")) {
      if (!(chart instanceof Chart && chart.drawing)) continue;
      const [drawing, summary] = [chart.drawing, chart.firstElementChild?.ariaLabel ?? ""];
      this.#restoreCallbacks.push(() => chart.showChart(drawing, summary));
      chart.showChart({ ...drawing, series: [] }, "Empty until the reveal.");
    }
  }
}

/** The bandit in a lesson. `stepForward` plays explore-then-commit: sample both arms, then pull the leading one. */
class BanditScene extends LessonSceneElement {
  #bandit = new Bandit();
  #actionLabels = ["Try both arms", "Back the leader"];

  /** @param {Json} request */
  constructor(request) {
    super();
    this.classList.add("card");
    this.append(this.#bandit);
    this.#bandit.requestRender(request);
  }

  get snapshot() {
    return this.#bandit.lastExchange && { kind: "bandit", ...this.#bandit.lastExchange };
  }

  get nextActionLabel() {
    return this.#actionLabels[0] ?? null;
  }

  async stepForward() {
    if (this.#bandit.ariaBusy) return;
    if (this.hasStarted) this.#bandit.pullArm(this.#bandit.leadingArm, Infinity);
    else for (const arm of [0, 1]) this.#bandit.pullArm(arm, TRIAL_PULLS);
    this.hasStarted = true;
    this.#actionLabels.shift();
  }
}

customElements.define("evo-lesson-charts", ChartScene);
customElements.define("evo-lesson-game", BanditScene);
