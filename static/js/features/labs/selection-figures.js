import { Chart } from "../../charts/chart.js";
import { getExtent } from "../../charts/scale.js";
import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { createElement, reconcileChildren, setText } from "../../ui/dom.js";
import { Figure } from "./figure.js";

/** @import { Json } from "../../api/types.js" */
/** @import { ChartSpec, ColorKey, Series } from "../../charts/chart.js" */
/** @typedef {{title: string, figure: string, note: string, drawing: ChartSpec}} Panel */

const SERIES_HUES = 8;
const OUTLIER_RATIO = 8; // A multiple of the median peak. A scheme above it gets its own axis, or it would compress the others.

/** Small multiples: one chart of fitness, then one per selection scheme. */
class PanelFigure extends Figure {
  /** @type {ReturnType<typeof createPanel>[]} */
  #panels = [];

  /** @param {Panel[]} panels */
  renderPanels(panels) {
    this.#panels = panels.map((_, index) => this.#panels[index] ?? createPanel());
    this.picture.classList.add("panels");
    reconcileChildren(
      this.picture,
      this.#panels.map(({ section }) => section),
    );
    for (const [index, each] of panels.entries()) this.#panels[index].show(each);
  }
}

function createPanel() {
  const [heading, valueLabel, noteLabel, chart] = [
    createElement("h3"),
    createElement("b"),
    createElement("span"),
    new Chart(),
  ];
  const updatePanel = (/** @type {Panel} */ { title, figure, note, drawing }) => {
    setText(heading, shortenTitle(title));
    heading.title = title;
    setText(valueLabel, figure);
    setText(noteLabel, note);
    chart.showChart(drawing, `${title}: ${figure} ${note}`);
  };
  return {
    section: createElement("section", {}, heading, createElement("p", {}, valueLabel, " ", noteLabel), chart),
    show: updatePanel,
  };
}

/** Returns `title` without its parenthesised suffix. @param {string} title */
const shortenTitle = (title) => title.replace(/ \(.*/, "");

/** @param {(number | null)[]} values @param {Json[]} schemes @returns {Pick<ChartSpec, "y" | "levels">} */
function createFitnessAxis(values, schemes) {
  const shift = schemes.find((scheme) => scheme.shift)?.shift ?? 0;
  return {
    y: getExtent([...values, 0, -shift]),
    levels: shift ? [{ value: -shift, hue: "change" }] : [],
  };
}

/** @param {Json[]} schemes */
function formatShiftNote(schemes) {
  const { title, shift } = schemes.find((scheme) => scheme.shift) ?? {};
  if (!shift) return "";
  return ` ${title} has no negative slices, so it first adds ${formatNumber(shift)} to every value: the purple line is its zero.`;
}

/** @param {Json} scheme @param {string} note */
const formatPanelNote = ({ shift }, note) => (shift ? `after +${formatNumber(shift)}` : note);

/** Plots each individual's selection probability. The request is the body of `/api/labs/shares`. */
export class SelectionProbabilities extends PanelFigure {
  /** @param {Json} request */
  async fetchAndRender(request) {
    /** @type {{schemes: Json[]}} */
    const { schemes } = await this.fetchData("labs/shares", request);
    /** @type {(number | null)[]} */
    const values = request.values;
    const scores = values.map((value) =>
      value === null ? -Infinity : request.goal === "min" ? -value : value,
    );
    const order = [...values.keys()].sort((first, second) => scores[first] - scores[second] || 0);
    const best = order[order.length - 1];
    const tieCount = scores.filter((each) => each === scores[best]).length;
    /** @param {(number | null)[]} heights @param {ColorKey} hue @param {Series["formatBar"]} formatBar @returns {Series[]} */
    const createBarSeries = (heights, hue, formatBar) => [
      { style: "bars", hue, formatBar, values: order.map((index) => heights[index]) },
      {
        style: "bars",
        hue: "best",
        values: order.map((i) => (scores[i] === scores[best] ? heights[i] : null)),
      },
    ];
    const x = { low: -0.5, high: values.length - 0.5, bare: true };
    const format = (/** @type {number} */ fraction) => `${formatNumber(100 * fraction)}%`;
    const peaks = schemes.map(({ shares }) => getExtent(shares).high);
    const limit = OUTLIER_RATIO * peaks.toSorted((first, second) => first - second)[peaks.length >> 1];
    const commonMax = Math.max(...peaks.filter((peak) => peak <= limit));
    const ownAxisNotes = schemes.map(({ title }, index) =>
      peaks[index] > commonMax ? ` ${shortenTitle(title)} has its own axis.` : "",
    );
    this.setCaption(
      "Who gets the matings?",
      `Each bar is one individual, from worst to best. The dashes mark an even share.${ownAxisNotes.join("")}${formatShiftNote(schemes)}`,
    );
    this.renderPanels([
      {
        title: request.goal === "min" ? "Cost" : "Fitness",
        figure: formatNumber(values[best]),
        note: "is the best",
        drawing: {
          x,
          ...createFitnessAxis(values, schemes),
          series: createBarSeries(values, "muted", (value) => formatNumber(value, 3)),
        },
      },
      ...schemes.map((scheme, index) => ({
        title: scheme.title,
        figure: formatPercent(
          tieCount * scheme.shares[best],
          values.length > 200 * tieCount && scheme.shares[best] < 0.1 ? 2 : 1,
        ),
        note: formatPanelNote(scheme, tieCount > 1 ? `to top ${formatNumber(tieCount)}` : "to the best"),
        drawing: /** @type {ChartSpec} */ ({
          x,
          y: { low: 0, high: Math.max(commonMax, peaks[index]), format },
          series: createBarSeries(scheme.shares, "population", (share) => formatNumber(100 * share, 2)),
          levels: [{ value: 1 / values.length, hue: "ink" }],
        }),
      })),
    ]);
  }
}

/** Plots a fitness landscape as each scheme scales it. The request is the body of `/api/labs/landscape`. */
export class Landscapes extends PanelFigure {
  /** @param {Json} request */
  async fetchAndRender(request) {
    /** @type {{heights: number[], schemes: Json[]}} */
    const { heights, schemes } = await this.fetchData("labs/landscape", request);
    const x = { low: 0, high: heights.length - 1, bare: true };
    const formatMultiplier = (/** @type {number} */ matings) => `${formatNumber(matings)}×`;
    const y = { ...getExtent([0, ...schemes.flatMap(({ matings }) => matings)]), format: formatMultiplier };
    const { low, high } = getExtent(heights);
    this.setCaption(
      "Selection redraws the landscape.",
      `These hills span your values. Each scheme turns height into matings, where 1× is the average.${formatShiftNote(schemes)}`,
    );
    this.renderPanels([
      {
        title: request.goal === "min" ? "Cost" : "Fitness",
        figure: `${formatNumber(low)} to ${formatNumber(high)}`,
        note: "",
        drawing: {
          x,
          ...createFitnessAxis(heights, schemes),
          series: [{ style: "area", hue: "muted", values: heights }],
        },
      },
      ...schemes.map((scheme) => ({
        title: scheme.title,
        figure: formatMultiplier(Number(getExtent(scheme.matings).high.toFixed(1))),
        note: formatPanelNote(scheme, "at best"),
        drawing: /** @type {ChartSpec} */ ({
          x,
          y,
          series: [{ style: "area", hue: "population", values: scheme.matings }],
        }),
      })),
    ]);
  }
}

/** Plots each scheme's takeover curve. The request is the body of `/api/labs/takeover`. */
export class TakeoverCurves extends Figure {
  #chart = this.picture.appendChild(new Chart());

  /** @param {Json} request */
  async fetchAndRender(request) {
    /** @type {{threshold: number, schemes: Json[]}} */
    const { threshold, schemes } = await this.fetchData("labs/takeover", request);
    const last = schemes[0].held.length - 1;
    const series = schemes
      .map(({ title, held, time }, index) => ({
        time: time ?? last + 1,
        label: `${shortenTitle(title)}: ${time ?? `over ${last}`}`,
        values: held,
        hue: /** @type {ColorKey} */ (index < SERIES_HUES ? index : "muted"),
      }))
      .sort((first, second) => first.time - second.time);
    this.setCaption(
      "How fast does the best take over?",
      `Selection alone, on a crowd with these values. Beside each name: the generations it needs to reach ${formatPercent(threshold)}.`,
    );
    this.#chart.showChart(
      {
        x: { low: 0, high: last, title: "Generation", whole: true },
        y: { low: 0, high: 1, title: "Copies of the best", format: (fraction) => formatPercent(fraction) },
        series,
      },
      `${formatCount(last, "generation")} of takeover. ${series.map(({ label }) => label).join("; ")}`,
    );
  }
}

customElements.define("evo-shares", SelectionProbabilities);
customElements.define("evo-landscapes", Landscapes);
customElements.define("evo-takeover-curves", TakeoverCurves);
