import { formatNumber } from "../../lib/format.js";
import { createButton, createElement, setText } from "../../ui/dom.js";

/** @import { SelectedGeneration } from "../../state/selected-generation.js" */

/**
 * A tab is the default export of the module of its name in this directory, created with `new Tab(selectedGeneration)`.
 * `render` is called when the tab opens and whenever the generation changes while it is open; an error that it throws
 * replaces the tab. `handleKey` receives the keys that the page does not bind.
 * @typedef {HTMLElement & {render(): unknown, handleKey?(key: string): unknown}} Tab
 */

/** The tabs' titles, by module. @type {Record<string, string>} */
const TABS = {
  steps: "Step by step",
  individuals: "Individuals",
  selection: "Selection lab",
  schema: "Schema lab",
};

/** A generation selector, and the tabs that inspect the selected generation. */
export class Microscope extends HTMLElement {
  /** @type {Tab | null} */
  tab = null;

  #selectedGeneration;
  #tabName = "";
  /** @type {Map<string, Promise<Tab>>} */
  #tabCache = new Map();
  #buttons = Object.entries(TABS).map(([name, title]) =>
    createButton(title, () => this.openTab(name), { role: "tab", name }),
  );
  #populationSelect = createElement("select", {
    ariaLabel: "Population",
    onchange: () => {
      this.#selectedGeneration.setUrlParameter("side", this.#populationSelect.value || null);
      this.#selectedGeneration.setUrlParameter("individual", null);
      this.#populationSelect.blur();
      this.openTab(this.#tabName);
    },
  });
  #generationInput = createElement("input", {
    type: "number",
    min: 0,
    ariaLabel: "Generation",
    onchange: () => this.#selectGeneration(this.#generationInput),
  });
  #slider = createElement("input", {
    type: "range",
    ariaLabel: "Pick a generation",
    oninput: () => (this.#generationInput.value = this.#slider.value),
    onchange: () => this.#selectGeneration(this.#slider),
  });
  #latestLabel = createElement("span");
  #error = createElement("p", { className: "error", role: "alert" });
  #panel = createElement("section", { className: "panel", role: "tabpanel" });

  /** @param {SelectedGeneration} selectedGeneration */
  constructor(selectedGeneration) {
    super();
    this.#selectedGeneration = selectedGeneration;
    selectedGeneration.addEventListener("generation", () => this.#renderTab());
    for (const eventType of ["state", "frame"])
      selectedGeneration.session.addEventListener(eventType, () => this.#renderLatestGeneration());
  }

  connectedCallback() {
    const label = createElement(
      "label",
      {},
      createElement("span", {}, "Generation"),
      this.#generationInput,
      this.#latestLabel,
    );
    const names = this.#selectedGeneration.scene.sides?.names ?? [];
    this.#populationSelect.replaceChildren(
      ...names.map((name, side) => new Option(name, side ? "rivals" : "")),
    );
    this.#populationSelect.hidden = !names.length;
    this.replaceChildren(
      createElement(
        "header",
        {},
        createElement("div", { role: "tablist", ariaLabel: "Microscope" }, ...this.#buttons),
        this.#populationSelect,
        createElement("div", { className: "picker" }, label, this.#slider),
      ),
      this.#error,
      this.#panel,
    );
    this.openTab(this.#selectedGeneration.urlState.get("tab") ?? "");
  }

  /** @param {string} requestedName An unknown name opens the first tab. */
  async openTab(requestedName) {
    const name = Object.hasOwn(TABS, requestedName) ? requestedName : Object.keys(TABS)[0];
    this.#tabName = name;
    this.#selectedGeneration.setUrlParameter("tab", name);
    for (const each of this.#buttons) each.ariaSelected = String(each.name === name);
    this.#populationSelect.selectedIndex = Number(this.#selectedGeneration.rivals);
    const key = `${name} ${this.#selectedGeneration.rivals}`; // A tab instance supports one genome kind.
    const tabPromise =
      this.#tabCache.get(key) ??
      import(`./${name}.js`).then((tab) => new tab.default(this.#selectedGeneration));
    this.#tabCache.set(key, tabPromise);
    const tab = await tabPromise;
    if (name !== this.#tabName) return;
    this.tab = tab;
    this.#panel.replaceChildren(tab);
    await this.#renderTab();
  }

  /** @param {HTMLInputElement} control */
  async #selectGeneration(control) {
    await this.#selectedGeneration.goToGeneration(control.valueAsNumber);
    control.blur();
    this.#renderGenerationPicker();
  }

  #renderLatestGeneration() {
    if (!this.#selectedGeneration.run) return;
    this.#slider.max = String(this.#selectedGeneration.latestGeneration);
    setText(this.#latestLabel, `of ${formatNumber(this.#selectedGeneration.latestGeneration)}`);
  }

  #renderGenerationPicker() {
    this.#renderLatestGeneration();
    this.#generationInput.value = this.#slider.value = String(this.#selectedGeneration.generation);
  }

  async #renderTab() {
    this.#renderGenerationPicker();
    setText(this.#error, "");
    this.#panel.hidden = false;
    try {
      await this.tab?.render();
    } catch (error) {
      setText(this.#error, /** @type {Error} */ (error).message);
      this.#panel.hidden = true;
    }
  }
}

customElements.define("evo-microscope", Microscope);
