import { callApi, runWithErrorDisplay } from "../../api/client.js";
import { createAndOpen } from "../../api/jobs.js";
import { formatDuration, formatNumber } from "../../lib/format.js";
import { describeStopReason } from "../../state/status.js";
import { createButton, createElement } from "../../ui/dom.js";
import { createPager } from "../walkthrough/pager.js";
import { createTable } from "./tables.js";
import { showTrialDialog } from "./trial-dialog.js";

/** @import { Experiment, Json, Run } from "../../api/types.js" */

const PAGE_SIZE = 10;
const REPLAY_SECONDS = 15;

/** A paginated list of one variant's trials, each of which can be opened as a run. */
export class TrialList extends HTMLElement {
  #variantSelect = createElement("select", {
    ariaLabel: "Variant whose runs are listed",
    onchange: () => this.#goToPage(0),
  });
  #pager = createPager("runs", (step) => this.#goToPage(this.#pageIndex + step));
  #rows = createElement("div");
  #error = createElement("p", { className: "error", role: "alert" });
  /** @type {Experiment | null} */
  #experiment = null;
  #pageIndex = 0;
  /** The latest request path, and the JSON of the rendered rows. */
  #rendered = { path: "", rows: "" };

  #path;

  /** @param {import("./polling.js").ExperimentPath} path The experiment's path in the API. */
  constructor(path) {
    super();
    this.#path = path;
  }

  connectedCallback() {
    this.className = "card";
    const heading = createElement(
      "header",
      {},
      createElement("h2", {}, "Single runs"),
      this.#variantSelect,
      this.#pager.group,
    );
    this.replaceChildren(heading, this.#error, this.#rows);
  }

  /** @param {Experiment} experiment */
  showExperiment(experiment) {
    // A search adds its winner.
    if (this.#variantSelect.length !== experiment.order.length)
      this.#variantSelect.replaceChildren(...experiment.order.map((name) => new Option(name, name)));
    this.#experiment = experiment;
    this.#goToPage(this.#pageIndex);
  }

  /** @param {string} name */
  selectVariant(name) {
    this.#variantSelect.value = name;
    this.#goToPage(0);
    this.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} pageIndex */
  #goToPage(pageIndex) {
    const experiment = /** @type {Experiment} */ (this.#experiment);
    const [seed, repeats] = experiment.search
      ? [experiment.seed + experiment.repeats, experiment.confirmation_repeats]
      : [experiment.seed, experiment.repeats];
    const pageCount = Math.ceil(repeats / PAGE_SIZE);
    this.#pageIndex = (pageIndex + pageCount) % pageCount;
    const firstSeed = seed + this.#pageIndex * PAGE_SIZE;
    const lastSeed = Math.min(firstSeed + PAGE_SIZE, seed + repeats) - 1;
    this.#pager.show(pageCount > 1 ? `Seeds ${firstSeed} to ${lastSeed}` : "");
    const variant = this.#variantSelect.value;
    const path = `${this.#path}/runs?${new URLSearchParams({ variant, cursor: `${firstSeed}`, limit: `${PAGE_SIZE}` })}`;
    this.#rendered.path = path;
    runWithErrorDisplay(this.#error, async () => {
      const trials = /** @type {Json[]} */ ((await callApi("GET", path)).items).filter(
        ({ seed }) => seed <= lastSeed,
      );
      const rows = JSON.stringify([path, trials]);
      if (path !== this.#rendered.path || rows === this.#rendered.rows) return;
      this.#rendered.rows = rows;
      const emptyMessage = createElement("p", { className: "note" }, "None of these has ended.");
      this.#rows.replaceChildren(trials.length ? this.#createTrialTable(variant, trials) : emptyMessage);
    });
  }

  /** @param {string} variant @param {Json[]} trials */
  #createTrialTable(variant, trials) {
    const createWatchButton = (/** @type {Json} */ trial) =>
      createButton(
        "Watch",
        () => runWithErrorDisplay(this.#error, () => createAndOpen(() => this.#rerunTrial(variant, trial))),
        {
          className: "link",
          symbol: "play",
          ariaLabel: `Watch seed ${trial.seed}`,
        },
      );
    const createDetailsButton = (/** @type {Json} */ { seed, error }) =>
      !error &&
      createButton(
        "Best genome",
        () => runWithErrorDisplay(this.#error, () => this.#showDetails(variant, seed)),
        {
          className: "link",
          ariaLabel: `Best genome of seed ${seed}`,
        },
      );
    /** @type {import("./tables.js").Column<Json>[]} */
    const columns = [
      ["Seed", ({ seed }) => `${seed}`],
      ["Why it stopped", (trial) => trial.error ?? describeStopReason(/** @type {Run} */ (trial))],
      ["Final value", ({ value, feasible }) => (feasible === false ? "infeasible" : formatNumber(value))],
      ["Evaluations", ({ evaluations }) => formatNumber(evaluations)],
      ["Generations", ({ generation }) => formatNumber(generation)],
      ["Computing", ({ seconds }) => formatDuration(seconds)],
    ];
    if (!this.#path.startsWith("watch/")) columns.push(["", createDetailsButton], ["", createWatchButton]);
    return createTable(columns, trials, 2);
  }

  /** @param {string} variant @param {number} seed */
  async #showDetails(variant, seed) {
    const query = new URLSearchParams({ variant, cursor: `${seed}`, limit: "1", details: "true" });
    const [trial] = (await callApi("GET", `experiments/${this.#experiment?.id}/runs?${query}`)).items;
    if (!document.querySelector("dialog[open]")) showTrialDialog(variant, trial);
  }

  /** Reruns `trial` of `variant`, paced to last about `REPLAY_SECONDS`, and returns the run's URL. @param {string} variant @param {Json} trial */
  async #rerunTrial(variant, { seed, generation }) {
    const pace = Math.max(2, Math.round((generation ?? 0) / REPLAY_SECONDS));
    const run = await callApi("POST", `experiments/${this.#experiment?.id}/runs`, { variant, seed, pace });
    return run.url;
  }
}

customElements.define("evo-trials", TrialList);
