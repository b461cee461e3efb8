import { formatCount } from "../../lib/format.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { createCandidateElements } from "./candidates.js";
import { FigureGrid } from "./figures.js";
import { createRankTable, createRankTestTable, createVerdictList, selectProblem } from "./suite.js";
import { createSummaryTable, createTestTable } from "./tables.js";
import { TrialList } from "./trials.js";

/** @import { Experiment } from "../../api/types.js" */

const MAX_PLOTTED_VARIANTS = 8; // The number of series colours.
const SAMPLED_VARIANT_COUNT = 5;
const INITIAL_ROW_COUNT = 12;
const INITIAL_TEST_COUNT = 7; // The best variant against each other plottable one.

/** An experiment's current results: verdict, figures, tables and trials. */
export class ExperimentResults extends HTMLElement {
  #verdict = createElement("h2");
  #notes = createElement("ul", { className: "notes" });
  #figures = new FigureGrid();
  #summary = createElement("section", { className: "card summary", ariaLabel: "Variants" });
  #tests = createElement("section", { className: "card tests" });
  #search = createElement("section", { className: "card", ariaLabel: "Search", hidden: true });
  #problemSelect = createElement("select", {
    ariaLabel: "Problem",
    hidden: true,
    onchange: () => this.#redrawResults(),
  });
  #trials;
  /** @type {Experiment | null} */
  #experiment = null;
  /** Variant names by colour index, or null until the user changes the selection. @type {(string | null)[] | null} */
  #selectedVariants = null;
  #isExpanded = false;
  #redrawResults = () => {};

  /** @param {import("./polling.js").ExperimentPath} path The experiment's path in the API. */
  constructor(path) {
    super();
    this.#trials = new TrialList(path);
  }

  /** The index of the suite's problem that is shown, or -1 for all. */
  get #problemIndex() {
    return Math.max(this.#problemSelect.selectedIndex, 0) - 1;
  }

  connectedCallback() {
    const scales = createElement("div", { className: "chips" }, ...this.#figures.toggles);
    const heading = createElement("header", {}, this.#verdict, this.#problemSelect, scales, this.#notes);
    this.replaceChildren(heading, this.#figures, this.#search, this.#summary, this.#tests, this.#trials);
    this.#figures.onclick = ({ target }) => {
      const name = target instanceof SVGElement && target.dataset.variant;
      const suite = this.#experiment?.suite;
      if (name)
        this.#trials.selectVariant(
          suite?.problems[this.#problemIndex].variants[suite.configurations.indexOf(name)] ?? name,
        );
    };
  }

  /** @param {Experiment} experiment */
  showExperiment(experiment) {
    this.#redrawResults = () => this.showExperiment(experiment);
    this.#experiment = experiment;
    if (experiment.suite && this.#problemSelect.hidden) {
      const names = ["All problems", ...experiment.suite.problems.map(({ name }) => name)];
      this.#problemSelect.append(...names.map((name) => new Option(name)));
      this.#problemSelect.hidden = false;
    }
    const view = selectProblem(experiment, this.#problemIndex);
    const { order, variants, comparison } = view;
    const ranked = [...new Set([...comparison.ranking, ...order])];
    const variantsByColor =
      this.#selectedVariants ?? (order.length > MAX_PLOTTED_VARIANTS ? sampleAcrossRanks(ranked) : order);
    setText(this.#verdict, comparison.verdict);
    const errors = new Set(
      Object.values(view.suite ? experiment.variants : variants).flatMap((variant) =>
        variant.errors.map(({ error }) => error),
      ),
    );
    this.#notes.replaceChildren(
      ...comparison.notes.map(({ text }) => createElement("li", {}, text)),
      ...[...errors].slice(0, 3).map((error) => createElement("li", { className: "error" }, error)),
    );
    this.#figures.showExperiment(
      view,
      variantsByColor.flatMap((name, hue) => (name === null ? [] : [{ ...variants[name], name, hue }])),
    );

    const focusedLabel = this.#summary.contains(document.activeElement) && document.activeElement?.ariaLabel;
    const listed = ranked.filter(
      (name, rank) => this.#isExpanded || rank < INITIAL_ROW_COUNT || variantsByColor.includes(name),
    );
    const createLabel = (/** @type {string} */ name) => this.#createPlotCheckbox(name, variantsByColor);
    this.#summary.replaceChildren(
      view.suite
        ? createRankTable(experiment, listed, createLabel)
        : createSummaryTable(
            listed.map((name) => ({ ...variants[name], name })),
            createLabel,
            comparison.ranking.length > 1,
          ),
      ...this.#createShowMoreButton(ranked.length - listed.length, "variant"),
    );
    for (const checkbox of this.#summary.querySelectorAll("input"))
      if (checkbox.ariaLabel === focusedLabel) checkbox.focus({ preventScroll: true });

    this.#showTests(view);
    this.#showSearch(experiment);
    this.#trials.showExperiment(experiment);
  }

  /** @param {Experiment} view */
  #showTests({ suite, comparison }) {
    const maxCount = this.#isExpanded ? Infinity : INITIAL_TEST_COUNT;
    const testCount = (suite ?? comparison).tests.length;
    const showProblem = (/** @type {number} */ index) => {
      this.#problemSelect.selectedIndex = index + 1;
      this.#redrawResults();
      this.#problemSelect.focus();
    };
    const tests = comparison.tests.slice(0, maxCount);
    const sentences = tests.map(({ sentence, significant }) =>
      createElement("li", { "data-significant": significant }, sentence),
    );
    this.#tests.hidden = !testCount;
    this.#tests.replaceChildren(
      createElement("header", {}, createElement("h2", {}, "Significance tests")),
      suite ? createVerdictList(suite, showProblem) : createElement("ul", {}, ...sentences),
      suite ? createRankTestTable(suite.tests.slice(0, maxCount)) : createTestTable(tests),
      ...this.#createShowMoreButton(Math.max(testCount - maxCount, 0), "test"),
    );
  }

  /** @param {Experiment} experiment */
  #showSearch({ search }) {
    this.#search.hidden = !search;
    if (!search) return;
    this.#figures.hidden = this.#summary.hidden = this.#trials.hidden = !search.winner;
    const rowCount = this.#isExpanded ? Infinity : INITIAL_ROW_COUNT;
    this.#search.replaceChildren(
      ...createCandidateElements(search, rowCount),
      ...this.#createShowMoreButton(Math.max(search.candidates.length - rowCount, 0), "candidate"),
    );
  }

  /** @param {string} name @param {(string | null)[]} variantsByColor */
  #createPlotCheckbox(name, variantsByColor) {
    const hue = variantsByColor.indexOf(name);
    const freeIndex = [...variantsByColor, null].indexOf(null);
    const checkbox = createElement("input", {
      type: "checkbox",
      checked: hue >= 0,
      disabled: hue < 0 && freeIndex >= MAX_PLOTTED_VARIANTS,
      title: `At most ${MAX_PLOTTED_VARIANTS} can be plotted at once`,
      ariaLabel: `Plot ${name}`,
      onchange: () => {
        this.#selectedVariants =
          hue < 0 ? variantsByColor.toSpliced(freeIndex, 1, name) : variantsByColor.with(hue, null);
        this.#redrawResults();
      },
    });
    if (hue >= 0) checkbox.style.accentColor = `var(--series-${hue + 1})`;
    return createElement("label", {}, checkbox, name);
  }

  /** @param {number} hiddenCount @param {string} noun */
  #createShowMoreButton(hiddenCount, noun) {
    const expandLists = () => {
      this.#isExpanded = true;
      this.#redrawResults();
    };
    return hiddenCount
      ? [createButton(`Show ${formatCount(hiddenCount, `more ${noun}`)}`, expandLists, { className: "link" })]
      : [];
  }
}

/** Returns `SAMPLED_VARIANT_COUNT` evenly spaced items of `ranked`, including the first and last. @param {string[]} ranked */
function sampleAcrossRanks(ranked) {
  return Array.from(
    { length: SAMPLED_VARIANT_COUNT },
    (_, step) => ranked[Math.round((step * (ranked.length - 1)) / (SAMPLED_VARIANT_COUNT - 1))],
  );
}

customElements.define("evo-results", ExperimentResults);
