import { Chart } from "../../charts/chart.js";
import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { Figure } from "./figure.js";

/** @import { Json } from "../../api/types.js" */
/** @import { Axis, ColorKey } from "../../charts/chart.js" */

/** @type {{name: string, hue: ColorKey}[]} */
const ARMS = [
  { name: "Left", hue: "population" },
  { name: "Right", hue: "best" },
];
const BATCH_PULL_COUNT = 10;

/** @param {string} title @returns {Axis} */
const createPercentAxis = (title) => ({
  low: 0,
  high: 1,
  title,
  format: (fraction) => formatPercent(fraction),
});

/** An interactive two-armed bandit. A request with a `seed` starts a new game. */
export class Bandit extends Figure {
  /** @type {{seed: number, pulls: number[]} | null} */
  #game = null;
  #budget = 0;
  /** The index of the arm with the higher observed payout rate. */
  leadingArm = 0;
  #chart = new Chart();
  #arms = ARMS.map(({ name }, arm) => ({
    tally: createElement("p"),
    coins: createElement("div", { className: "coins", ariaHidden: "true" }),
    levers: [
      createButton(`Pull ${name.toLowerCase()}`, () => this.pullArm(arm), { className: "primary" }),
      createButton(`×${BATCH_PULL_COUNT}`, () => this.pullArm(arm, BATCH_PULL_COUNT), {
        ariaLabel: `Pull ${name.toLowerCase()} ten times`,
      }),
    ],
  }));

  constructor() {
    super();
    const arms = this.#arms.map(({ tally, coins, levers }) =>
      createElement("section", {}, createElement("div", {}, ...levers), tally, coins),
    );
    const resetButton = createButton("New machine", () => this.requestRender({ seed: generateSeed() }), {
      symbol: "dice",
    });
    this.picture.append(createElement("div", { className: "machine" }, ...arms, resetButton), this.#chart);
  }

  /** @param {number} arm */
  pullArm(arm, pullCount = 1) {
    if (!this.#game) return;
    const { pulls } = this.#game;
    pulls.push(...Array(Math.min(pullCount, this.#budget - pulls.length)).fill(arm));
    this.requestRender();
  }

  /** @param {Json} question */
  requestRender({ seed } = {}) {
    if (seed !== undefined || !this.#game) this.#game = { seed: seed ?? generateSeed(), pulls: [] };
    return super.requestRender(structuredClone(this.#game));
  }

  /** @param {Json} game */
  async fetchAndRender(game) {
    const { left, paid, coins, arms, verdict } = await this.fetchData("labs/bandit", game);
    this.leadingArm = Number(arms[1].coins * arms[0].pulls > arms[0].coins * arms[1].pulls);
    this.#budget = left + paid.length;
    for (const [arm, { tally, coins: coinList, levers }] of this.#arms.entries()) {
      const probabilityText = verdict ? `. It pays ${formatPercent(verdict.chances[arm])}` : "";
      setText(
        tally,
        `${formatCount(arms[arm].coins, "coin")} in ${formatCount(arms[arm].pulls, "pull")}${probabilityText}`,
      );
      /** @type {boolean[]} */
      const armPayouts = paid.filter(
        (/** @type {boolean} */ _, /** @type {number} */ index) => game.pulls[index] === arm,
      );
      coinList.replaceChildren(
        ...armPayouts.map((won) => createElement("i", { className: won ? "won" : "" })),
      );
      for (const pullButton of levers) pullButton.disabled = !left;
    }
    if (verdict) this.#renderResult(coins, verdict);
    else this.#renderProgress(left, coins, arms);
  }

  /** @param {number} left @param {number} coins @param {Json[]} arms */
  #renderProgress(left, coins, arms) {
    this.setCaption(
      `${formatCount(coins, "coin")} won, ${formatCount(left, "pull")} left.`,
      "One arm pays more often. Every pull spent finding out which is a pull not spent on it.",
    );
    this.#chart.showChart(
      {
        x: { low: 0, high: this.#budget, title: "Pull", whole: true },
        y: createPercentAxis("How often each arm has paid so far"),
        series: ARMS.map(({ name, hue }, arm) => ({ label: name, hue, from: 1, values: arms[arm].looks })),
      },
      ARMS.map(({ name }, arm) => `${name}: ${formatPercent(arms[arm].looks.at(-1))}`).join("; "),
    );
  }

  /** @param {number} coins @param {Json} verdict */
  #renderResult(coins, { on_better, even_coins, genetic }) {
    this.setCaption(
      `You won ${formatCount(coins, "coin")}.`,
      `An even split expects ${formatNumber(even_coins, 3)}. Roulette selection averaged ${formatNumber(genetic.coins, 3)} in ${genetic.games} games on this machine.`,
    );
    this.#chart.showChart(
      {
        x: {
          low: 1,
          high: on_better.length,
          title: `Round of ${this.#budget / on_better.length} pulls`,
          whole: true,
        },
        y: createPercentAxis("Pulls given to the better arm"),
        series: [
          { label: "You", hue: "ink", from: 1, values: on_better },
          { label: "Selection", hue: "good", from: 1, values: genetic.on_better },
        ],
      },
      `In the last round you gave the better arm ${formatPercent(on_better.at(-1))}, and selection ${formatPercent(genetic.on_better.at(-1))}.`,
    );
  }
}

const generateSeed = () => Math.floor(Math.random() * 1e9);

customElements.define("evo-bandit", Bandit);
