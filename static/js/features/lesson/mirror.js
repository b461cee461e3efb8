import { createElement } from "../../ui/dom.js";
import { Bandit } from "../labs/bandit.js";
import { CHARTS, ChartScene } from "./figures.js";
import { WalkthroughScene } from "./walkthrough-scene.js";

/** @import { Json } from "../../api/types.js" */

/** A guest's copy of the presenter's figure. It is rendered from a scene's `snapshot`, with no requests. */
export class GuestFigure extends HTMLElement {
  #renderedJson = "";

  /** @param {Json | null} snapshot */
  showSnapshot(snapshot) {
    const { stage, ...figure } = snapshot ?? {};
    const text = JSON.stringify(figure);
    if (text !== this.#renderedJson) {
      this.#renderedJson = text;
      this.replaceChildren(snapshot ? this.#buildFigure(figure) : "");
    }
    if (this.firstElementChild instanceof WalkthroughScene) this.firstElementChild.openStage(stage);
  }

  /** @param {Json} figure */
  #buildFigure(figure) {
    const { kind, question, reply, veiled, stages } = figure;
    if (kind === "walk") return new WalkthroughScene(stages).loadFromSnapshot(figure);
    const labFigure = kind === "bandit" ? new Bandit() : new CHARTS[kind]();
    labFigure.fetchData = async () => reply;
    if (kind !== "bandit") return new ChartScene(kind, labFigure, question, veiled);
    labFigure.fetchAndRender(question);
    return createElement("div", { className: "card game" }, labFigure);
  }
}

customElements.define("evo-mirror", GuestFigure);
