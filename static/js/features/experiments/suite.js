/** The views of a suite: one of its problems, or the ranks across all. */

import { formatNumber } from "../../lib/format.js";
import { formatPValue, formatRounded } from "../../state/experiments.js";
import { createButton, createElement } from "../../ui/dom.js";
import { createTable, createValueWithDetail } from "./tables.js";

/** @import { Experiment, RankTest, SuiteProblem, SuiteResults } from "../../api/types.js" */
/** @import { Column } from "./tables.js" */

/**
 * Returns `experiment` with its variants named by configuration, as if it had only the problem at `problemIndex`.
 * With -1, `suite` stays, and each `ecdf` is the mean over all problems.
 * @param {Experiment} experiment @param {number} problemIndex @returns {Experiment}
 */
export function selectProblem(experiment, problemIndex) {
  const { suite, name } = experiment;
  if (!suite) return experiment;
  const problem = suite.problems[Math.max(problemIndex, 0)];
  const entries = suite.configurations.map((configuration, index) => {
    const results = experiment.variants[problem.variants[index]];
    return [configuration, problemIndex < 0 ? { ...results, ecdf: suite.ecdf[configuration] } : results];
  });
  const view = { ...experiment, order: suite.configurations, variants: Object.fromEntries(entries) };
  if (problemIndex < 0) return { ...view, name: name ?? "All problems" };
  const { comparison, grid, ecdf_targets } = problem;
  const kinds = [entries[0][1]].map(
    (results) => /** @type {Experiment["variants"][string]} */ (results).problem.kind,
  );
  return { ...view, name: problem.name, kinds, comparison, grid, ecdf_targets, suite: null, effects: null };
}

/**
 * Creates the table of each configuration's result and rank on each problem of `experiment`.
 * @param {Experiment} experiment @param {string[]} names The configurations to list. @param {(name: string) => Node} createLabel
 */
export function createRankTable({ suite, variants }, names, createLabel) {
  const { problems, configurations, mean_ranks: meanRanks } = /** @type {SuiteResults} */ (suite);
  /** @param {SuiteProblem} problem @returns {Column<string>} */
  const createColumn = (problem) => {
    const isByEvaluations = problem.comparison.measure === "evaluations";
    const renderCell = (/** @type {string} */ name) => {
      const index = configurations.indexOf(name);
      const { value, success } = variants[problem.variants[index]];
      const median = success?.evaluations.median;
      const text =
        isByEvaluations && success?.of
          ? median === null
            ? "over budget"
            : formatRounded(median)
          : formatNumber(value?.median);
      const rank = problem.ranks?.[index];
      const cell = createValueWithDetail(text, rank ? `(${rank})` : "");
      return rank === 1 ? createElement("b", {}, cell) : cell;
    };
    return [problem.name, renderCell, isByEvaluations ? "median evaluations (rank)" : "median value (rank)"];
  };
  return createTable(
    [
      ["Variant", createLabel, "best first; tick to plot"],
      [
        "Mean rank",
        (name) => (Object.hasOwn(meanRanks, name) ? meanRanks[name].toFixed(2) : "–"),
        "1 is best",
      ],
      ...problems.map(createColumn),
    ],
    names,
  );
}

/** Creates a list of each problem's verdict. @param {SuiteResults} suite @param {(index: number) => void} onSelect */
export function createVerdictList({ problems }, onSelect) {
  const items = problems.map(({ name, comparison }, index) =>
    createElement(
      "li",
      { "data-significant": comparison.tests.some(({ significant }) => significant) },
      createButton(name, () => onSelect(index), { className: "link" }),
      ` ${comparison.verdict}`,
    ),
  );
  return createElement("ul", {}, ...items);
}

/** @param {RankTest[]} tests */
export function createRankTestTable(tests) {
  /** @type {Column<RankTest>[]} */
  const columns = [
    ["A", ({ a }) => a],
    ["B", ({ b }) => b],
    ["Difference", ({ difference }) => difference.toFixed(2), "in mean rank"],
    [
      "p",
      ({ p, significant }) => createElement(significant ? "b" : "span", {}, formatPValue(p)),
      "Nemenyi, for all pairs",
    ],
  ];
  return createTable(columns, tests, 2);
}
