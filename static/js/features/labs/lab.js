import { formatNumber } from "../../lib/format.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { createSlider } from "../form/slider.js";

/** @import { SelectedGeneration } from "../../state/selected-generation.js" */
/** @import { Figure } from "./figure.js" */
/** @typedef {Pick<SelectedGeneration, "urlState" | "setUrlParameter">} UrlStore Stores a lab's state in the URL. */

/** A control panel beside one of several figures. `selectedGeneration` is null if there is no run. */
export class Lab extends HTMLElement {
  controls = createElement("div", { className: "controls" });

  #figureContainer = createElement("div", { className: "card shown" });
  #figures;
  #menu;

  /**
   * @param {SelectedGeneration | null} selectedGeneration @param {UrlStore | null} urlStore
   * @param {Record<string, [title: string, Figure]>} figures
   */
  constructor(selectedGeneration, urlStore, figures) {
    super();
    this.selectedGeneration = selectedGeneration;
    this.urlStore = urlStore ?? selectedGeneration;
    this.#figures = figures;
    const requestedName = this.urlStore?.urlState.get("figure") ?? "";
    this.activeFigureName = Object.hasOwn(figures, requestedName) ? requestedName : Object.keys(figures)[0];
    this.#menu = Object.entries(figures).map(([name, [title]]) =>
      createButton(title, () => this.openFigure(name), { name }),
    );
  }

  connectedCallback() {
    this.classList.add("lab");
    const menu = createElement("nav", { ariaLabel: "Figures" }, ...this.#menu);
    this.replaceChildren(createElement("aside", {}, menu, this.controls), this.#figureContainer);
    this.#mountFigure();
  }

  get figure() {
    return this.#figures[this.activeFigureName][1];
  }

  /** @param {string} name */
  openFigure(name) {
    this.activeFigureName = name;
    this.#mountFigure();
    this.refreshFigure();
  }

  /** Opens the next or previous figure if `key` is PageDown or PageUp, which a clicker sends. @param {string} key */
  handleKey(key) {
    const names = Object.keys(this.#figures);
    const name =
      names[names.indexOf(this.activeFigureName) + Number(key === "PageDown") - Number(key === "PageUp")];
    if (name && name !== this.activeFigureName) this.openFigure(name);
  }

  /** Sends the current request to the active figure. Subclasses implement it. */
  refreshFigure() {}

  #mountFigure() {
    this.urlStore?.setUrlParameter("figure", this.activeFigureName);
    for (const each of this.#menu) each.ariaCurrent = String(each.name === this.activeFigureName);
    this.#figureContainer.replaceChildren(this.figure);
  }
}

/**
 * Creates a slider over `values` that is bound to `settings[name]`, and stored under `name` in `urlStore`.
 * @param {string} title @param {number[]} values @param {Record<string, any>} settings @param {string} name
 * @param {() => void} onChange @param {UrlStore | null} urlStore
 */
export function createSettingSlider(title, values, settings, name, onChange, urlStore) {
  const output = createElement("output");
  const setValue = (/** @type {number} */ value) => {
    settings[name] = value;
    setText(output, formatNumber(value));
    range.showValue(value);
  };
  const handleInput = (/** @type {number} */ value) => {
    setValue(value);
    onChange();
  };
  const range = createSlider(values, title, handleInput, (value) => urlStore?.setUrlParameter(name, value));
  setValue(values.find((value) => String(value) === urlStore?.urlState.get(name)) ?? settings[name]);
  return createElement("div", { className: "knob" }, createElement("span", {}, title), output, range.input);
}

/**
 * Creates a single-selection group of buttons, one for each of `titles`.
 * @param {string} label @param {string[]} titles @param {(title: string) => unknown} onSelect
 */
export function createChipGroup(label, titles, onSelect) {
  const setPressed = (/** @type {string | null} */ title) => {
    for (const each of chipButtons) each.ariaPressed = String(each.textContent === title);
  };
  const selectChip = (/** @type {string} */ title) => {
    setPressed(title);
    onSelect(title);
  };
  const chipButtons = titles.map((title) =>
    createButton(title, () => selectChip(title), { className: "chip" }),
  );
  setPressed(titles[0]);
  return {
    group: createElement("div", { className: "chips", role: "group", ariaLabel: label }, ...chipButtons),
    setPressed,
  };
}
