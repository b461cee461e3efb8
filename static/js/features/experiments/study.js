/** The summary card and the verdict card of a study from the literature. */

import { callApi, runWithErrorDisplay } from "../../api/client.js";
import { createAndOpen } from "../../api/jobs.js";
import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { formatRounded } from "../../state/experiments.js";
import { createButton, createElement } from "../../ui/dom.js";
import { createTable, createValueWithDetail } from "./tables.js";

/** @import { Json, StudyEvaluation, StudyDescription } from "../../api/types.js" */

/** @type {Record<string, string>} */
const VERDICT_LABELS = { holds: "Holds", fails: "Fails", not_shown: "Not shown", pending: "Not yet known" };

/** @param {string} verdict */
const createVerdictBadge = (verdict) =>
  createElement("strong", { className: "badge", "data-verdict": verdict }, VERDICT_LABELS[verdict]);

/** Creates a button that starts the study `name` with `body`, and navigates to its results. @param {string} label @param {string} name @param {Json} body @param {Element} errorElement */
function createStartButton(label, name, body, errorElement) {
  const startStudy = async () => {
    startButton.disabled = true;
    await runWithErrorDisplay(errorElement, () =>
      createAndOpen(async () => (await callApi("POST", `literature/${name}`, body)).url),
    );
    startButton.disabled = false;
  };
  const startButton = createButton(label, startStudy, { symbol: "play" });
  return startButton;
}

/** @param {StudyDescription} study */
export function createStudyCard({ name, title, claim, source, runs }) {
  const error = createElement("p", { className: "error", role: "alert" });
  const startButton = Object.assign(createStartButton("Test it", name, {}, error), {
    className: "primary",
    ariaLabel: `Test it: ${title}`,
  });
  return createElement(
    "li",
    { className: "card", "data-study": name },
    createElement("h3", {}, title),
    createElement("p", {}, claim),
    error,
    createElement(
      "footer",
      {},
      startButton,
      createElement("small", {}, source, createElement("br"), formatCount(runs, "run")),
    ),
  );
}

/** @param {StudyEvaluation} judgement */
export function createVerdictCard({ name, claim, source, method, verdict, findings, table: rows }) {
  const error = createElement("p", { className: "error", role: "alert" });
  const lines = findings.map((finding) =>
    createElement(
      "li",
      {},
      createVerdictBadge(finding.verdict),
      createElement("p", {}, createElement("b", {}, finding.question), " ", finding.evidence),
    ),
  );
  const footer = createElement(
    "footer",
    {},
    createElement("p", {}, createElement("b", {}, "Method. "), method),
    verdict !== "pending" && createStartButton("Try other seeds", name, { seed: null }, error),
  );
  return createElement(
    "section",
    { className: "card study", ariaLabel: "The claim" },
    createElement(
      "header",
      {},
      createElement("h2", {}, claim, createElement("small", {}, source)),
      createVerdictBadge(verdict),
    ),
    rows ? createPublishedTable(rows) : createElement("ul", {}, ...lines),
    footer,
    error,
  );
}

/** @param {Json[]} rows */
function createPublishedTable(rows) {
  const formatSignedPercent = (/** @type {number} */ fraction) =>
    (fraction < 0 ? "−" : "+") + formatPercent(Math.abs(fraction));
  /** @type {import("./tables.js").Column<Json>[]} */
  const columns = [
    ["Algorithm", ({ variant }) => variant],
    [
      "Published",
      ({ published }) => (published === null ? "never" : formatNumber(published)),
      "mean evaluations",
    ],
    [
      "Measured here",
      ({ measured, standard_error, of }) =>
        measured === null
          ? of
            ? "never"
            : "–"
          : createValueWithDetail(formatRounded(measured), `± ${formatRounded(standard_error)}`),
      "mean ± standard error",
    ],
    ["Difference", ({ difference }) => (difference === null ? "–" : formatSignedPercent(difference))],
    ["Reached the optimum", ({ reached, of }) => `${formatNumber(reached)} of ${formatNumber(of)}`],
    ["Verdict", ({ verdict }) => createVerdictBadge(verdict)],
  ];
  return createTable(columns, rows);
}
