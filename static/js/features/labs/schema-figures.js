import { callApi } from "../../api/client.js";
import { Chart } from "../../charts/chart.js";
import { getExtent } from "../../charts/scale.js";
import { formatNumber, formatPercent } from "../../lib/format.js";
import { createElement, setText } from "../../ui/dom.js";
import { Figure } from "./figure.js";

/** @import { Json, RunSchemaHistory, SeekProgress } from "../../api/types.js" */
/** @import { Axis, Series } from "../../charts/chart.js" */

const POLL_WAIT_SECONDS = 0.3; // The redraw interval during a slow replay.

/**
 * Plots a schema over generations. The request is the body of `/api/labs/schema` or, for a stored run,
 * `{run, pattern, first, count, generation}`. It fires `schema` with each response.
 */
class SchemaHistory extends Figure {
  chart = new Chart();
  #progress = createElement("progress", { ariaLabel: "Replaying the run", hidden: true });

  constructor() {
    super();
    this.picture.append(this.chart, this.#progress);
  }

  /** @param {Json} request */
  async fetchAndRender(request) {
    if (request.run) await this.#streamRunHistory(request).finally(() => (this.#progress.hidden = true));
    else this.#renderHistory(await this.fetchData("labs/schema", request), request);
  }

  /** Polls the schema history of `request.run`, and redraws after each response. @param {Json} request */
  async #streamRunHistory(request) {
    const { run, pattern, first = 0, count = 1000 } = request;
    const [generations, outside] = [/** @type {Json[]} */ ([]), new Set()];
    while (!this.isSuperseded && this.isConnected) {
      const rangeQuery = `first=${first + generations.length}&count=${count - generations.length}&wait=${POLL_WAIT_SECONDS}`;
      const response = /** @type {RunSchemaHistory | SeekProgress} */ (
        await callApi("GET", `runs/${run}/schema?pattern=${encodeURIComponent(pattern)}&${rangeQuery}`)
      );
      if ("generations" in response) {
        generations.push(...response.generations);
        for (const reason of response.outside) outside.add(reason);
        this.#renderHistory({ ...response, outside: [...outside], generations }, request);
        if (response.next === null) return;
      }
      const value = "progress" in response ? response.progress : generations.length / count;
      Object.assign(this.#progress, { hidden: false, value });
    }
  }

  /** @param {Json} history @param {Json} request */
  #renderHistory(history, request) {
    if (!this.isSuperseded) this.dispatchEvent(new CustomEvent("schema", { detail: history, bubbles: true }));
    const low = history.generations[0].generation;
    const high = Math.max(history.generations.at(-1).generation, low + (request.count ?? 2) - 1);
    this.drawHistory(history, { low, high, title: "Generation", whole: true }, request);
  }

  /** @param {Json} _history @param {Axis} _x @param {Json} _request */
  drawHistory(_history, _x, _request) {}
}

/** @param {Json} history @param {string} name @returns {(number | null)[]} */
const getColumn = (history, name) => history.generations.map((/** @type {Json} */ row) => row[name]);

/** A schema's instances, against the theorem's bound. */
export class SchemaInstances extends SchemaHistory {
  #formula = this.picture.appendChild(createElement("p", { className: "sum" }));
  #scopeNote = this.picture.appendChild(createElement("p", { className: "scope" }));

  /** @param {Json} history @param {Axis} x @param {Json} request */
  drawHistory(history, x, { runs = 1, generation = 0 }) {
    const [instances, bounds] = [
      getColumn(history, "instances"),
      getColumn(history, "next_bound").slice(0, -1),
    ];
    const hasBound = history.generations[0].next_bound !== null;
    /** @type {Series[]} */
    const series = [
      {
        label: runs > 1 ? "Mean instances" : "Instances",
        hue: "population",
        style: "area",
        from: x.low,
        values: instances,
      },
      { label: "Theorem's bound", hue: "best", style: "dashes", from: x.low + 1, values: bounds },
    ];
    const violations = bounds.filter(
      (bound, index) => bound !== null && Number(instances[index + 1]) < bound - 1e-9,
    );
    const runsText = runs > 1 ? `The mean of ${runs} runs` : "This one run";
    this.setCaption(
      "Short, fit schemata spread.",
      hasBound
        ? `The bound is on the expected count. ${runsText} dips below it in ${formatNumber(violations.length)} of ${formatNumber(bounds.length)} steps.`
        : "",
    );
    const y = { ...getExtent([0, 1, ...instances, ...bounds]), title: "Individuals that match", whole: true };
    this.chart.showChart(
      { x, y, series: series.slice(0, hasBound ? 2 : 1) },
      `Instances went from ${formatNumber(instances[0])} to ${formatNumber(instances.at(-1))}.`,
    );
    const row = history.generations[generation - x.low];
    this.#formula.replaceChildren(...(runs === 1 && row?.advantage != null ? createFormulaTerms(row) : []));
    this.#scopeNote.classList.toggle("outside", history.outside.length > 0);
    setText(
      this.#scopeNote,
      history.outside.length
        ? `This run is outside the theorem (${history.outside.join("; ")})${hasBound ? ", so the bound need not hold" : ""}.`
        : "The theorem applies: roulette, one-point crossover, bit flips, and no parent survives.",
    );
  }
}

/** Creates the labelled factors of the schema theorem's bound for the generation in `row`. @param {Json} row */
function createFormulaTerms(row) {
  const { generation, instances, advantage, uncut, unmutated, next_bound } = row;
  // For costs and negative values, `advantage` is computed from scaled fitness.
  const isScaled = !(Math.abs(advantage - row.schema_fitness / row.mean_fitness) < 1e-9);
  const createTerm = (/** @type {number} */ value, /** @type {string} */ name) =>
    createElement(
      "span",
      {},
      createElement("b", {}, formatNumber(value, 3)),
      createElement("small", {}, name),
    );
  return [
    createTerm(instances, `in generation ${formatNumber(generation)}`),
    "×",
    createTerm(advantage, isScaled ? "slice ÷ mean slice" : "fitness ÷ mean"),
    "×",
    createTerm(uncut, "not cut"),
    "×",
    createTerm(unmutated, "not mutated"),
    "=",
    createTerm(next_bound, "the bound for the next"),
  ];
}

/** Plots the mean fitness of a schema's instances against the population's. */
export class SchemaFitness extends SchemaHistory {
  /** @param {Json} history @param {Axis} x */
  drawHistory(history, x) {
    const [schemaMeans, populationMeans] = [
      getColumn(history, "schema_fitness"),
      getColumn(history, "mean_fitness"),
    ];
    this.setCaption(
      "Selection favours a schema while it beats the mean.",
      "As it spreads, it becomes the mean and its lead is gone. A gap is a generation with no instance.",
    );
    this.chart.showChart(
      {
        x,
        y: { ...getExtent([...schemaMeans, ...populationMeans]), title: "Mean fitness" },
        series: [
          { label: "Population", hue: "muted", from: x.low, values: populationMeans },
          { label: "Instances", hue: "population", from: x.low, values: schemaMeans },
        ],
      },
      `The instances began at ${formatNumber(schemaMeans[0])}, and the population at ${formatNumber(populationMeans[0])}.`,
    );
  }
}

/** Plots how often each crossover keeps two genes together. The request is the body of `/api/labs/positional-bias`. */
export class PositionalBias extends Figure {
  #chart = this.picture.appendChild(new Chart());

  /** @param {Json} request */
  async fetchAndRender(request) {
    /** @type {{pairs: number, crossovers: Json[]}} */
    const { pairs, crossovers } = await this.fetchData("labs/positional-bias", request);
    this.setCaption(
      "Where two genes sit decides whether they stay together.",
      `Each line is measured on ${formatNumber(pairs)} pairs. A flat one has no positional bias.`,
    );
    const series = crossovers.map(({ title, crossover, together }, index) => ({
      label: crossover.points ? `${crossover.points}-point` : title,
      values: together,
      from: 1,
      hue: index % 8,
    }));
    this.#chart.showChart(
      {
        x: { low: 1, high: series[0].values.length, title: "Distance between two genes", whole: true },
        y: {
          low: 0,
          high: 1,
          title: "Both come from one parent",
          format: (fraction) => formatPercent(fraction),
        },
        series,
      },
      series
        .map(
          ({ label, values }) => `${label}: ${formatPercent(values[0])} to ${formatPercent(values.at(-1))}`,
        )
        .join("; "),
    );
  }
}

customElements.define("evo-schema-instances", SchemaInstances);
customElements.define("evo-schema-fitness", SchemaFitness);
customElements.define("evo-positional-bias", PositionalBias);
