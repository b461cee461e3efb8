import { formatCompact, formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { describeStopReason } from "../../state/status.js";
import { createElement, setText } from "../../ui/dom.js";
import { AddOns } from "../player/add-ons.js";
import { ArchivePanel } from "../player/archive-panel.js";
import { RatingPanel } from "../player/rating-panel.js";
import { Stage } from "../player/stage.js";

/** @import { Session } from "../../state/session.js" */
/** @import { StepScene } from "./scene.js" */

/** The view of one of a step's runs, with the statistics that the step selects. */
export class RunCard extends HTMLElement {
  stage = new Stage();
  #addOns = new AddOns();
  #label = createElement("h3");
  #value = createElement("strong");
  #progress = createElement("span", { className: "progress" });
  #note = createElement("span", { className: "aside" });

  /** @param {Session} session @param {string} label @param {StepScene} scene */
  constructor(session, label, scene) {
    super();
    const { stage } = this;
    stage.fetchIndividualFrame = (generation, index) => session.fetchIndividualFrame(generation, index);
    this.ratingPanel = new RatingPanel(session, stage);
    this.archivePanel = label && !scene.stack ? "" : new ArchivePanel(session, stage);
    setText(this.#label, label);
    session.addEventListener("scene", () => {
      if (!session.scene) return;
      stage.setScene(session.scene);
      this.#addOns.showFrame(null);
    });
    session.addEventListener("frame", () => {
      if (!session.frame) return;
      stage.setFrame(session.frame);
      if (!label || scene.stack) this.#addOns.showFrame(session.frame, session.scene?.goal);
      this.#renderStatistics(session, scene);
    });
    session.addEventListener("state", () => {
      stage.setPace(session.setup?.pace ?? null, session.playing);
      this.#renderStatistics(session, scene);
    });
  }

  connectedCallback() {
    this.classList.add("card");
    const label = this.#label.textContent ? this.#label : null;
    const header = createElement("header", {}, label, this.#progress, this.#note, this.#value);
    this.replaceChildren(header, this.stage, this.archivePanel, this.#addOns);
  }

  /** @param {Session} session @param {StepScene} scene */
  #renderStatistics({ frame, run, scene }, { curve, axis }) {
    if (!frame) {
      for (const field of [this.#value, this.#note]) setText(field, "");
      setText(this.#progress, "Getting ready…");
      return;
    }
    const { generation, evaluations, moves, statistics, best, clones } = frame;
    /** @type {Record<string, string>} */
    const values = {
      mean: `Mean: ${formatNumber(statistics.mean, 3)}`,
      best: `Best now: ${formatNumber(statistics.best, 3)}`,
    };
    const favoriteText = generation ? `Favourite: ${best.text}` : "";
    setText(
      this.#value,
      scene?.subjective
        ? favoriteText
        : (values[curve[0]] ?? `${scene?.objectives ? "Hypervolume" : "Best"}: ${best.text}`),
    );
    const progressText =
      axis === "evaluations"
        ? formatCount(evaluations, "evaluation")
        : `Generation ${formatNumber(generation)}`;
    setText(this.#progress, progressText);
    const diversityText = `Diversity ${formatPercent(statistics.diversity)}, ${formatCount(clones, "clone")}`;
    const localMovesText = moves && curve.length ? `${formatCompact(moves)} local moves` : "";
    const stopReasonText =
      run?.stop_reason &&
      !["generations", "evaluations"].includes(run.stop_reason) &&
      describeStopReason(run);
    setText(this.#note, curve.includes("diversity") ? diversityText : stopReasonText || localMovesText);
  }
}

customElements.define("evo-run-card", RunCard);
