import { callApi } from "../../api/client.js";
import { createElement, setText } from "../../ui/dom.js";

/** @import { Json } from "../../api/types.js" */

/** The base class of a captioned figure. It fetches its own data, so any page can embed it. */
export class Figure extends HTMLElement {
  picture = createElement("div", { className: "picture" });
  caption = createElement("p", { className: "caption" });

  /** The latest request and response, which suffice to redraw the figure. @type {Json | null} */
  lastExchange = null;

  #error = createElement("p", { className: "error", role: "alert" });
  /** @type {Json | null} */
  #pendingRequest = null;

  connectedCallback() {
    this.classList.add("lab-figure");
    this.replaceChildren(this.caption, this.#error, this.picture);
  }

  /** Whether a newer request is pending. */
  get isSuperseded() {
    return this.#pendingRequest !== null;
  }

  /** Fetches and renders `request`. While one is in flight, only the newest further request is kept. @param {Json} request */
  async requestRender(request = {}) {
    this.#pendingRequest = request;
    if (this.ariaBusy) return;
    this.ariaBusy = "true";
    while (this.#pendingRequest) {
      const currentRequest = this.#pendingRequest;
      this.#pendingRequest = null;
      try {
        await this.fetchAndRender(currentRequest);
        setText(this.#error, "");
      } catch (error) {
        setText(this.#error, /** @type {Error} */ (error).message);
      }
    }
    this.ariaBusy = null;
  }

  /** @template {string} Route @param {Route} route @param {Json} request */
  async fetchData(route, request) {
    const response = await callApi("POST", route, request);
    this.lastExchange = { question: request, reply: response };
    this.dispatchEvent(new Event("drawn", { bubbles: true }));
    return response;
  }

  /** Fetches and renders the data for `_request`. Subclasses implement it. @param {Json} _request */
  async fetchAndRender(_request) {}

  /** @param {string} headline @param {string} detail */
  setCaption(headline, detail) {
    this.caption.replaceChildren(createElement("strong", {}, headline), " ", detail);
  }
}
