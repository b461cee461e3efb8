/** The tables of an experiment's results. */

import { formatNumber, formatPercent } from "../../lib/format.js";
import { formatPValue, formatRounded } from "../../state/experiments.js";
import { createElement } from "../../ui/dom.js";

/** @import { PairwiseTest, VariantResults } from "../../api/types.js" */
/** @import { Child } from "../../ui/dom.js" */

/**
 * A column's heading, cell renderer and optional subtitle.
 * @template Row
 * @typedef {[string, (row: Row) => Child, string?]} Column
 */

/** Creates a table of `rows`. The first `textColumnCount` of `columns` are text, and the rest numeric. @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
export function createTable(columns, rows, textColumnCount = 1) {
  const getCellAttributes = (/** @type {number} */ index) => ({
    className: index < textColumnCount ? "" : "figure",
  });
  const headings = columns.map(([title, , subtitle], index) =>
    createElement(
      "th",
      { scope: "col", ...getCellAttributes(index) },
      title,
      subtitle && createElement("small", {}, subtitle),
    ),
  );
  const body = rows.map((row) =>
    createElement(
      "tr",
      {},
      ...columns.map(([, renderCell], index) =>
        createElement("td", getCellAttributes(index), renderCell(row)),
      ),
    ),
  );
  const tableElement = createElement(
    "table",
    {},
    createElement("thead", {}, createElement("tr", {}, ...headings)),
    createElement("tbody", {}, ...body),
  );
  return createElement("div", { className: "scrolls" }, tableElement);
}

/** Creates `valueText` followed by `detailText` in a smaller font. @param {string} valueText @param {string} detailText */
export const createValueWithDetail = (valueText, detailText) =>
  createElement("span", {}, valueText, createElement("small", {}, detailText));

/** @param {(VariantResults & {name: string})[]} variants @param {(name: string) => Node} createLabel @param {boolean} isRanked */
export function createSummaryTable(variants, createLabel, isRanked) {
  /** @type {Column<VariantResults & {name: string}>[]} */
  const columns = [
    ["Variant", ({ name }) => createLabel(name), isRanked ? "best first; tick to plot" : "tick to plot"],
    [
      "Runs",
      ({ done, failed, infeasible, value }) => {
        const missingCounts = {
          failed,
          infeasible,
          "with no value": done - failed - infeasible - (value?.count ?? 0),
        };
        const notes = Object.entries(missingCounts).flatMap(([reason, runCount]) =>
          runCount ? `${formatNumber(runCount)} ${reason}` : [],
        );
        return notes.length
          ? createValueWithDetail(formatNumber(done), notes.join(", "))
          : formatNumber(done);
      },
    ],
    [
      "Final value",
      ({ value }) =>
        value
          ? createValueWithDetail(
              formatNumber(value.median),
              `${formatNumber(value.q1)} to ${formatNumber(value.q3)}`,
            )
          : "–",
      "median and quartiles",
    ],
  ];
  /** @type {typeof columns} */
  const targetColumns = [
    [
      "Reached the target",
      ({ success }) =>
        success?.interval
          ? createValueWithDetail(
              `${formatNumber(success.reached)} of ${formatNumber(success.of)}`,
              success.interval.map((fraction) => formatPercent(fraction)).join(" to "),
            )
          : "–",
      "with a 95% interval",
    ],
    [
      "Median evaluations",
      ({ success }) =>
        success?.of && success.evaluations.median === null
          ? "over budget"
          : formatRounded(success?.evaluations.median),
      "a miss ranks last",
    ],
    [
      "Expected evaluations",
      ({ success }) => formatRounded(success?.evaluations.expected),
      "all spent ÷ successes",
    ],
  ];
  return createTable(
    variants.some(({ success }) => success) ? [...columns, ...targetColumns] : columns,
    variants,
  );
}

/** @param {PairwiseTest[]} tests */
export function createTestTable(tests) {
  /** @type {Column<PairwiseTest>[]} */
  const columns = [
    ["A", ({ a }) => a],
    ["B", ({ b }) => b],
    ["By", ({ measure }) => (measure === "value" ? "Final value" : "Evaluations")],
    ["U", ({ u }) => u.toLocaleString("en-US"), "Mann-Whitney"],
    ["p", ({ p }) => formatPValue(p), "alone"],
    [
      "p",
      ({ p_holm, significant }) => createElement(significant ? "b" : "span", {}, formatPValue(p_holm)),
      "after Holm",
    ],
    [
      "Effect",
      ({ effect, size }) =>
        createValueWithDetail(effect > 0.99 && effect < 1 ? "> 99%" : formatPercent(effect), size),
      "chance that A beats B",
    ],
  ];
  return createTable(columns, tests, 3);
}
