import { formatLinkageNote } from "../../lib/chromosomes.js";
import { formatCount, formatNumber } from "../../lib/format.js";
import { createElement, setText } from "../../ui/dom.js";
import { CellGridMap } from "./cell-grid.js";
import { IslandMap } from "./islands.js";
import { ProbabilityBars } from "./probabilities.js";

/** @import { Frame } from "../../api/types.js" */

/** The status of an algorithm's add-ons and model, shown beside any problem's view. */
export class AddOns extends HTMLElement {
  #islandContainer = createElement("div", { className: "islands", role: "img", hidden: true });
  #rates = createElement("p", { className: "rates", hidden: true });
  #restartNotice = createElement("p", { className: "restart-notice", hidden: true });
  #probabilityContainer = createElement("div", { className: "probabilities", role: "img", hidden: true });
  #gridContainer = createElement("div", { className: "cell-grid", role: "img", hidden: true });
  /** @type {CellGridMap | null} */
  #gridMap = null;
  /** @type {ProbabilityBars | null} */
  #bars = null;
  /** @type {IslandMap | null} */
  #map = null;

  connectedCallback() {
    this.append(this.#rates, this.#islandContainer, this.#restartNotice, this.#probabilityContainer);
    this.append(this.#gridContainer);
    this.#gridMap = new CellGridMap(this.#gridContainer);
    this.#bars = new ProbabilityBars(this.#probabilityContainer);
    this.#map = new IslandMap(this.#islandContainer);
  }

  disconnectedCallback() {
    this.#map?.destroy();
    this.#bars?.destroy();
    this.#gridMap?.destroy();
  }

  /** @param {Frame | null} frame @param {"max" | "min"} [goal] */
  showFrame(frame, goal) {
    const { islands, migration, rate_factors: factors, newcomers } = frame?.add_ons ?? {};
    this.#islandContainer.hidden = !islands;
    if (frame && islands) {
      this.#map?.showIslands(islands, migration, frame.generation, goal === "min" ? -1 : 1);
      this.#islandContainer.ariaLabel = `The best of each island: ${islands.map(({ best }) => formatNumber(best)).join("; ")}`;
    }
    const grid = frame?.alone ? undefined : frame?.add_ons.grid;
    this.#gridContainer.hidden = !grid;
    if (frame && grid) {
      this.#gridMap?.showGrid(grid);
      this.#gridContainer.ariaLabel = `A grid of ${formatCount(frame.population, "individual")}`;
    }
    const probabilities = frame?.alone ? undefined : frame?.add_ons.probabilities;
    this.#probabilityContainer.hidden = !probabilities;
    if (probabilities) this.#bars?.showProbabilities(probabilities);
    const rates = Object.entries(factors ?? {}).map(([name, factor]) => `${name} × ${factor.toFixed(2)}`);
    const notes = [
      factors && `Evolved rates, against those set (median): ${rates.join(", ")}`,
      frame && formatLinkageNote(frame.add_ons, frame.population),
    ].filter(Boolean);
    this.#rates.hidden = !notes.length;
    setText(this.#rates, notes.join(" · "));
    // The notice fades out by CSS, since a restart lasts only one generation.
    this.#restartNotice.classList.toggle("past", !newcomers);
    if (newcomers) setText(this.#restartNotice, `Restart: ${formatCount(newcomers, "random individual")}`);
    if (newcomers || !frame) this.#restartNotice.hidden = !newcomers;
  }
}

customElements.define("evo-add-ons", AddOns);
