import { callApi } from "../api/client.js";
import { createAndOpen, startJob } from "../api/jobs.js";
import { buildSetupUrl } from "../state/setup.js";
import { createElement, createIcon } from "../ui/dom.js";
import { Stage } from "./player/stage.js";

/** @import { ProblemDescription } from "../api/types.js" */
/** @import { Variant } from "../state/gallery-search.js" */

/** A problem's gallery card, with a poster from a real run. Clicking it starts a run. */
export class ProblemCard extends HTMLElement {
  #stage = new Stage();
  #variantLabel = createElement("p", { className: "variant" });
  #link;
  #config;
  #problem;

  /** @param {ProblemDescription} problem */
  constructor(problem) {
    super();
    const { kind, title, description, group, showcase } = problem;
    this.#problem = problem;
    this.#config = showcase;
    this.#stage.options = { poster: true };
    this.#stage.ariaHidden = "true";
    this.#link = createElement(
      "a",
      {
        className: "card",
        onclick: (/** @type {MouseEvent} */ event) => this.#startRun(event),
        "data-kind": kind,
      },
      this.#stage,
      createElement(
        "div",
        {},
        createElement("small", {}, group),
        createElement("h2", {}, title, createIcon("play")),
        this.#variantLabel,
        createElement("p", {}, description),
      ),
    );
    this.setVariant(null);
    this.append(this.#link);
    // A poster needs its view's modules, so load it only near the viewport.
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        this.#showPoster();
      },
      { rootMargin: "300px" },
    );
    observer.observe(this);
  }

  /** Makes the card start `variant`, or the showcase if it is null. @param {Variant | null} variant */
  setVariant(variant) {
    this.#config = variant?.config ?? this.#problem.showcase;
    this.#link.href = buildSetupUrl(this.#config);
    this.#variantLabel.textContent = variant?.label ?? "";
    this.#variantLabel.hidden = !variant;
  }

  async #showPoster() {
    const poster = await callApi("GET", `problems/${this.#problem.kind}/poster`).catch(() => null);
    if (!poster) return;
    this.#stage.setScene(poster.scene);
    if (poster.frame) this.#stage.setFrame(poster.frame);
  }

  /** Starts the card's run. If `event` has a modifier key, the link opens the draft instead. @param {MouseEvent} event */
  #startRun(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const config = this.#config;
    createAndOpen(async () => {
      // If the request fails, open the draft, whose page shows the error.
      const run = await startJob("runs", config).catch(() => null);
      return run ? `runs/${run.id}` : buildSetupUrl(config);
    });
  }
}

customElements.define("evo-problem-card", ProblemCard);
