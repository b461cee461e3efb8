/** The table of a search's candidates. */

import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { createElement } from "../../ui/dom.js";
import { createTable } from "./tables.js";

/** @import { Candidate, SearchResults } from "../../api/types.js" */

/** Creates a heading, the method, and a table of the best `rowCount` candidates of `search`. @param {SearchResults} search @param {number} rowCount */
export function createCandidateElements({ candidates, rounds, winner }, rowCount) {
  const describeOutcome = (/** @type {Candidate} */ { name, round }, /** @type {number} */ rank) => {
    if (name === winner) return createElement("b", {}, "Winner");
    if (round === rounds.length) return "Finalist";
    return round && rank >= rounds[round].candidates ? `Dropped after round ${round}` : "Still in";
  };
  /** @type {import("./tables.js").Column<Candidate>[]} */
  const columns = [
    ["Settings", ({ name }) => name, "best first"],
    ["Outcome", (candidate) => describeOutcome(candidate, candidates.indexOf(candidate))],
    ["Runs", ({ done }) => formatNumber(done)],
    [
      "Chance of winning",
      ({ score }) => (score === null ? "–" : formatPercent(score)),
      "against a run of its last round",
    ],
  ];
  const schedule = rounds.map(
    (round) => `${formatNumber(round.candidates)} on ${formatCount(round.repeats, "seed")}`,
  );
  const method = `Candidates: ${schedule.join(", then ")}. These runs chose the winner, so the figures and tests use only fresh seeds.`;
  return [
    createElement("header", {}, createElement("h2", {}, "Search")),
    createElement("p", { className: "note" }, method),
    createTable(columns, candidates.slice(0, rowCount), 2),
  ];
}
