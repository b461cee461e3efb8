import { exceedsRatio } from "../../charts/scale.js";
import { groupByKey } from "../../lib/collections.js";
import { formatCount, formatNumber } from "../../lib/format.js";
import { createButton, createElement, reconcileChildren } from "../../ui/dom.js";
import { drawEvaluationsToTarget, drawFinalValues } from "./box-plots.js";
import { drawConvergence, drawEcdf, drawGenerationMeans, drawSuccessRate } from "./curves.js";
import { drawMainEffects, drawMeanRanks } from "./dot-plots.js";
import { ExperimentFigure } from "./figure.js";
import { createHeatMapRenderer } from "./heat-map.js";

/** @import { Experiment, VariantResults } from "../../api/types.js" */
/** @import { PlottedVariant } from "../../state/experiments.js" */
/** @import { FigureRenderer, Scales } from "./figure.js" */

const SCALE_TITLES = /** @type {const} */ ([
  ["logX", "Log evaluations"],
  ["logY", "Log values"],
]);

/** Renderers by export filename. @type {Record<string, FigureRenderer>} */
const RENDERERS = {
  "mean-ranks": drawMeanRanks,
  "expected-evaluations-map": createHeatMapRenderer("evaluations"),
  "success-map": createHeatMapRenderer("success"),
  "value-map": createHeatMapRenderer("value"),
  effects: drawMainEffects,
  "best-so-far": drawConvergence,
  reached: drawSuccessRate,
  "final-values": drawFinalValues,
  effort: drawEvaluationsToTarget,
  "by-generation": drawGenerationMeans,
  ecdf: drawEcdf,
};
const SUITE_FIGURES = ["mean-ranks", "effects", "ecdf"];
const TARGET_FIGURES = ["expected-evaluations-map", "success-map", "reached", "effort"];

/** All figures that apply to an experiment's results. */
export class FigureGrid extends HTMLElement {
  /** @type {Map<string, ExperimentFigure>} */
  #figuresByFilename = new Map();
  /** The scales that the user has set. `chooseDefaultScales` supplies the rest. @type {Partial<Scales>} */
  #scaleOverrides = {};
  #redrawFigures = () => {};
  toggles = SCALE_TITLES.map(([scale, title], index) => {
    const toggleScale = () => {
      this.#scaleOverrides[scale] = this.toggles[index].ariaPressed !== "true";
      this.#redrawFigures();
    };
    return /** @type {HTMLButtonElement} */ (createButton(title, toggleScale, { className: "chip toggle" }));
  });

  /** @param {Experiment} experiment @param {PlottedVariant[]} plotted */
  showExperiment(experiment, plotted) {
    this.#redrawFigures = () => this.showExperiment(experiment, plotted);
    const ready = plotted.filter(({ curve }) => curve);
    const scales = { ...chooseDefaultScales(ready), ...this.#scaleOverrides };
    for (const [index, [scale]] of SCALE_TITLES.entries()) {
      this.toggles[index].ariaPressed = String(scales[scale]);
      this.toggles[index].hidden = Boolean(experiment.suite);
    }
    // Values of different problems are not comparable, so each problem has its own figures.
    const groups = [...groupByKey(ready, ({ problem }) => JSON.stringify(problem)).values()];
    const visibleFigures = groups.flatMap((variants, index) =>
      listFigures(experiment, variants).map(({ name, data }) => {
        const filename = index ? `${name}-${index + 1}` : name;
        const figure =
          this.#figuresByFilename.get(filename) ?? new ExperimentFigure(filename, RENDERERS[name]);
        this.#figuresByFilename.set(filename, figure);
        return { figure, data };
      }),
    );
    const emptyMessage = plotted.length
      ? "The figures appear as runs end."
      : "Tick a variant below to plot it.";
    reconcileChildren(
      this,
      visibleFigures.length
        ? visibleFigures.map(({ figure }) => figure)
        : [createElement("p", { className: "card note" }, emptyMessage)],
    );
    for (const { figure, data } of visibleFigures) figure.showData(data, scales);
  }
}

/** Returns the name and data of each applicable figure. Heat maps cover all of `experiment`, and the others only `variants`. @param {Experiment} experiment @param {PlottedVariant[]} variants */
function listFigures(experiment, variants) {
  const { name: label, kinds, grid, order, suite, effects, variants: allVariants } = experiment;
  const { title } = variants[0].problem;
  const topic = label && (kinds.length === 1 || suite) ? label : title;
  const problemSuffix = topic.includes(title) ? "" : ` on “${title}”`;
  /** @type {Record<string, unknown>} */
  const requirements = {
    "mean-ranks": suite?.friedman,
    effects: effects && (effects.length > 2 || suite),
    "by-generation": variants.some((variant) => variant.by_generation),
    ecdf: variants.some(({ ecdf }) => ecdf),
  };
  return (suite ? SUITE_FIGURES : Object.keys(RENDERERS)).flatMap((name) => {
    if (name in requirements && !requirements[name]) return [];
    const isMap = name.endsWith("-map");
    const covered = isMap ? Object.values(allVariants) : variants;
    if (isMap && !(grid?.columns && kinds.length === 1)) return [];
    if (TARGET_FIGURES.includes(name) && !covered.some(({ success }) => success?.reached)) return [];
    const subsetSuffix =
      covered.length < order.length ? `, for ${covered.length} of the ${order.length} variants` : "";
    return [
      {
        name,
        data: { experiment, variants, topic, sample: describeSample(covered, problemSuffix + subsetSuffix) },
      },
    ];
  });
}

/** Describes the completed run counts of `variants`, such as "30 runs each". @param {VariantResults[]} variants @param {string} suffix */
function describeSample(variants, suffix) {
  const counts = variants.map(({ done }) => done);
  const [minCount, maxCount] = [Math.min(...counts), Math.max(...counts)];
  const failed = variants.reduce((sum, variant) => sum + variant.failed, 0);
  const sampleText = `${minCount < maxCount ? `${formatNumber(minCount)} to ` : ""}${formatCount(maxCount, "run")} each${suffix}`;
  return failed ? `${sampleText} (in all, ${formatNumber(failed)} failed and left no value)` : sampleText;
}

/** @param {PlottedVariant[]} variants @returns {Scales} */
function chooseDefaultScales(variants) {
  const lengths = variants.map(({ curve }) => curve?.evaluations.at(-1) ?? null);
  const errors = variants.flatMap(({ curve, problem }) => (problem.goal === "min" && curve?.median) || []);
  return { logX: exceedsRatio(lengths, 10), logY: exceedsRatio(errors, 100) };
}

customElements.define("evo-figures", FigureGrid);
