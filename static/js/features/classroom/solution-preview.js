import { Surface } from "../../lib/surface.js";
import { loadView } from "../player/load-view.js";

/** One individual, drawn by its problem's view. */
export class SolutionPreview extends HTMLElement {
  #encodedSolution;
  /** @type {Surface | null} */
  #surface = null;

  /** @param {string} encodedSolution The problem kind, then the genes, separated by spaces. */
  constructor(encodedSolution) {
    super();
    this.#encodedSolution = encodedSolution;
  }

  async connectedCallback() {
    const [kind, ...genes] = this.#encodedSolution.split(" ");
    // `kind` is user input and may name no view. The option then shows only its label.
    const View = await loadView(kind).catch(() => null);
    if (!View || !this.isConnected) return;
    const surface = new Surface(this);
    surface.render = () => View.drawIndividual(surface, genes.map(Number));
    this.#surface = surface;
  }

  disconnectedCallback() {
    this.#surface?.destroy();
  }
}

customElements.define("evo-portrait", SolutionPreview);
