import { createElement } from "../../ui/dom.js";
import { Walkthrough } from "../walkthrough/walkthrough.js";

/** @import { GenerationTrace, SeekProgress } from "../../api/types.js" */
/** @import { SelectedGeneration } from "../../state/selected-generation.js" */

const MAX_GENES = 20_000;

/** The tab with the walkthrough of one generation. Lessons can also embed it. */
export default class StepsTab extends HTMLElement {
  walkthrough = new Walkthrough();
  #selectedGeneration;
  #progress = createElement("progress", { ariaLabel: "Breeding this generation again", hidden: true });

  /** @param {SelectedGeneration} selectedGeneration */
  constructor(selectedGeneration) {
    super();
    this.#selectedGeneration = selectedGeneration;
    this.walkthrough.stage = selectedGeneration.urlState.get("stage") ?? "";
    this.walkthrough.classList.add("card");
    this.walkthrough.addEventListener("stage", () =>
      selectedGeneration.setUrlParameter("stage", this.walkthrough.stage),
    );
  }

  connectedCallback() {
    this.replaceChildren(this.walkthrough, this.#progress);
  }

  render() {
    const selectedGeneration = this.#selectedGeneration;
    const { generation, scene } = selectedGeneration;
    return this.walkthrough.loadTrace({
      scene,
      fetchTrace: (first, count) => this.#fetchTrace(generation, first, count),
      fetchFrame: async (index) =>
        (await selectedGeneration.fetchResource(`/individuals/${index}`, generation - 1)).frame,
      canNavigate: (step) =>
        step < 0
          ? generation > 0
          : generation < selectedGeneration.latestGeneration || selectedGeneration.session.live,
      navigate: (step) => selectedGeneration.goToGeneration(generation + step),
    });
  }

  /** Polls for the trace of `generation`, showing progress while the server replays from a checkpoint. @param {number} generation @param {number} first @param {number} count */
  async #fetchTrace(generation, first, count) {
    const query = `first=${first}&count=${count}&genes=${MAX_GENES}&wait=0.5`;
    try {
      for (;;) {
        const response = /** @type {GenerationTrace | SeekProgress} */ (
          await this.#selectedGeneration.fetchResource(`/explanation?${query}`, generation)
        );
        if ("children" in response) return response;
        Object.assign(this.#progress, { hidden: false, value: response.progress });
      }
    } finally {
      this.#progress.hidden = true;
    }
  }

  /** @param {string} key */
  handleKey(key) {
    return this.walkthrough.handleKey(key);
  }
}

customElements.define("evo-steps", StepsTab);
