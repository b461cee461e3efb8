/** Turns a textarea's text, or a file that is dropped or opened, into the list of names that it shows. */

import { ApiError, callApi } from "../api/client.js";
import { createElement, requireElement } from "../ui/dom.js";

/** @import { ClassList, ImportChoice } from "../api/types.js" */

const TYPING_DELAY_MILLISECONDS = 200;

export class ClassListInput {
  /** The names on display. It is empty while they are being read. @type {string[]} */
  names = [];
  #textarea;
  #report;
  #onChange;
  /** The source until the text is edited. @type {File | null} */
  #file = null;
  /** @type {Record<string, string>} */
  #options = {};
  #requestId = 0;

  /** @param {() => void} onChange Called whenever `names` changes. */
  constructor(onChange) {
    this.#textarea = requireElement("[name=names]", HTMLTextAreaElement);
    this.#report = requireElement("#class-list", HTMLElement);
    this.#onChange = onChange;
    const fileInput = requireElement("#class-file", HTMLInputElement);
    requireElement("#open-class-file", HTMLElement).onclick = () => fileInput.click();
    fileInput.onchange = () => {
      this.#setSource(fileInput.files?.[0] ?? null);
      fileInput.value = "";
    };
    this.#textarea.oninput = () => this.#setSource(null, TYPING_DELAY_MILLISECONDS);
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#setSource(event.dataTransfer.files[0]);
    });
  }

  clear() {
    this.#textarea.value = "";
    this.#setSource(null);
  }

  /** @param {File | null} file @param {number} delay In milliseconds. */
  #setSource(file, delay = 0) {
    [this.#file, this.#options] = [file, {}];
    this.#readNames(delay);
  }

  /** @param {number} delay In milliseconds. */
  async #readNames(delay) {
    const requestId = ++this.#requestId;
    this.names = [];
    this.#onChange();
    if (!this.#file && !this.#textarea.value.trim()) return this.#report.replaceChildren();
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (requestId !== this.#requestId) return;
    const query = new URLSearchParams({ ...(this.#file ? {} : { encoding: "utf-8" }), ...this.#options });
    const body = this.#file ?? new Blob([this.#textarea.value]);
    const result = await callApi("POST", `tokens/class-list?${query}`, body).catch((error) => {
      if (error instanceof ApiError) return error;
      throw error;
    });
    if (requestId === this.#requestId) this.#showResult(result);
  }

  /** @param {ClassList | ApiError} result */
  #showResult(result) {
    if (result instanceof ApiError) {
      const message = createElement("p", { className: "error" }, result.message);
      return this.#report.replaceChildren(
        message,
        ...this.#createSelects(result.responseBody?.choices ?? []),
      );
    }
    const { names, notes, choices } = result;
    if (this.#file) this.#textarea.value = names.join("\n");
    const isVerbatim = names.join("\n") === this.#textarea.value.trim();
    const list = createElement("ol", { ariaLabel: "People", tabIndex: 0, hidden: isVerbatim });
    list.append(...names.map((name) => createElement("li", {}, name)));
    const noteElement = createElement("p", { hidden: !notes.length }, notes.join(" "));
    this.#report.replaceChildren(list, noteElement, ...this.#createSelects(choices));
    this.names = names;
    this.#onChange();
  }

  /** @param {ImportChoice[]} choices */
  #createSelects(choices) {
    const visibleChoices = choices.filter(({ name }) => this.#file || name !== "encoding");
    return visibleChoices.map(({ name, title, value, options }) => {
      const select = createElement("select", {
        onchange: () => {
          this.#options[name] = select.value;
          this.#readNames(0);
        },
      });
      select.append(...Object.entries(options).map(([key, label]) => new Option(label, key)));
      select.value = value;
      return createElement("label", {}, title, select);
    });
  }
}
