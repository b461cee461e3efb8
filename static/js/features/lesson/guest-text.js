import { createElement, setText } from "../../ui/dom.js";

/** @import { RoomDisplay } from "../../api/types.js" */

/** Writes `texts` to the outputs in a step's `reveal`. @param {Element} reveal @param {string[]} texts */
export function fillOutputs(reveal, texts) {
  for (const [index, output] of reveal.querySelectorAll("output").entries())
    setText(output, texts[index] ?? "");
}

/** The presenter's text on a guest's page: a lesson step's HTML, or else a plain caption. */
export class GuestText extends HTMLElement {
  #renderedJson = "";

  /** @param {RoomDisplay} display */
  showDisplay({ caption, html, step }) {
    const json = JSON.stringify([caption, html, step]);
    if (json === this.#renderedJson) return;
    this.#renderedJson = json;
    // The server renders `html` from the lesson's Markdown, and escapes raw HTML.
    const reveal = createElement("div", { className: "reveal", innerHTML: html?.reveal ?? "" });
    fillOutputs(reveal, step?.outputs ?? []);
    this.replaceChildren(
      html
        ? createElement("div", { className: "opening", innerHTML: html.opening })
        : createElement("p", { className: "plain" }, caption),
      createElement("p", { className: "remark" }, step?.remark),
      reveal,
    );
  }
}

customElements.define("evo-guest-text", GuestText);
