import { formatNumber } from "../../lib/format.js";
import { createElement, setText } from "../../ui/dom.js";

/** @import { Json } from "../../api/types.js" */

const SYMBOLS = "*10";
const MAX_CELLS = 128;

/** An editor for a schema pattern, by text input or by clicking cells. Fires `edit`. */
export class SchemaEditor extends HTMLElement {
  #patternInput = createElement("input", {
    ariaLabel: "Schema",
    spellcheck: false,
    autocomplete: "off",
    maxLength: 4096,
    placeholder: "1**0*1",
    oninput: () => this.#handleEdit(),
  });
  #propertyList = createElement("dl");
  #cells;

  /** @param {number} length The genome length. @param {string} pattern */
  constructor(length, pattern) {
    super();
    this.#patternInput.value = pattern;
    this.#cells = Array.from({ length: Math.min(length, MAX_CELLS) }, (_, index) =>
      createElement("button", { type: "button", onclick: () => this.#cycleSymbol(index) }),
    );
    this.#renderCells();
  }

  connectedCallback() {
    const cells = createElement("div", { className: "cells" }, ...this.#cells);
    cells.style.setProperty("--cells", String(this.#cells.length));
    this.replaceChildren(createElement("label", {}, "Schema", this.#patternInput), this.#propertyList, cells);
  }

  get pattern() {
    return this.#patternInput.value.replaceAll(/\s/g, "").replaceAll("#", "*");
  }

  /** Shows the order, defining length and match count of `schema`. @param {Json} schema */
  showProperties({ order, defining_length, length }) {
    const properties = [
      ["Order", [formatNumber(order)]],
      ["Defining length", [formatNumber(defining_length)]],
      ["Strings matched", ["2", createElement("sup", {}, formatNumber(length - order))]],
    ];
    this.#propertyList.replaceChildren(
      ...properties.map(([name, value]) =>
        createElement("div", {}, createElement("dt", {}, `${name}`), createElement("dd", {}, ...value)),
      ),
    );
  }

  /** @param {number} index */
  #cycleSymbol(index) {
    const symbols = [...this.pattern.padEnd(index + 1, "*")];
    symbols[index] = SYMBOLS[(SYMBOLS.indexOf(symbols[index]) + 1) % SYMBOLS.length];
    this.#patternInput.value = symbols.join("").replace(/\*+$/, "");
    this.#handleEdit();
  }

  #handleEdit() {
    this.#renderCells();
    this.#propertyList.replaceChildren();
    this.dispatchEvent(new Event("edit"));
  }

  #renderCells() {
    const { pattern } = this;
    const [first, last] = [pattern.search(/[01]/), pattern.search(/[01][^01]*$/)];
    for (const [index, cell] of this.#cells.entries()) {
      const symbol = pattern[index] ?? "*";
      setText(cell, symbol === "*" ? "∗" : symbol);
      cell.ariaLabel = `Gene ${index}: ${symbol === "*" ? "free" : symbol}`;
      cell.dataset.symbol = symbol;
      cell.classList.toggle("spanned", first <= index && index <= last);
    }
  }
}

customElements.define("evo-schema-editor", SchemaEditor);
