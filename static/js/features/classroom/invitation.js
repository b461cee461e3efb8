import { callApi } from "../../api/client.js";
import { room } from "../../state/room.js";
import { createButton, createElement, setText } from "../../ui/dom.js";

/** The room's QR code, URL and join code, or the reason why guests cannot reach the server. */
export class Invitation extends HTMLElement {
  #instructions = createElement("div", { className: "way" });
  #addressInput = createElement("input", { ariaLabel: "Address for phones", placeholder: "192.168.1.20" });
  #alternativeAddresses = createElement("div", { className: "row" });
  #error = createElement("p", { className: "error", role: "alert" });
  #troubleshooting = createElement(
    "details",
    {},
    createElement("summary", {}, "Phones cannot reach it?"),
    createElement(
      "p",
      {},
      "They must be on a network that reaches this server, and its firewall must let them in.",
    ),
    createElement(
      "form",
      {
        className: "row",
        onsubmit: (/** @type {Event} */ event) => {
          event.preventDefault();
          this.#setAddress(this.#addressInput.value.trim());
        },
      },
      this.#addressInput,
      createElement("button", {}, "Use this address"),
    ),
    this.#alternativeAddresses,
    this.#error,
  );

  connectedCallback() {
    this.replaceChildren(this.#instructions, this.#troubleshooting);
    this.#addressInput.value = room.state?.address ?? "";
    this.#loadInvitation();
  }

  /** @param {string} address */
  async #setAddress(address) {
    await room.sendCommand("PATCH", "", { address });
    const isMalformed = room.lastError?.status === 422;
    setText(this.#error, isMalformed ? "Give an address like 192.168.1.20, or a whole URL." : "");
    if (!room.lastError) this.#loadInvitation();
  }

  async #loadInvitation() {
    const code = room.state?.code ?? "";
    const { url, qr, obstacle, others } = await callApi(
      "GET",
      `rooms/${code}/invitation?seen=${encodeURIComponent(document.baseURI)}`,
    ).catch((error) => ({ url: null, qr: null, obstacle: error.message, others: [] }));
    this.#alternativeAddresses.replaceChildren(
      ...others.map((alternative) => createButton(`Use ${alternative}`, () => this.#setAddress(alternative))),
    );
    this.#troubleshooting.open = !url;
    if (!url) {
      const retryButton = createButton("Look again", () => this.#loadInvitation());
      this.#instructions.replaceChildren(
        createElement(
          "div",
          { role: "alert" },
          createElement("h3", {}, "Phones cannot join yet"),
          createElement("p", {}, obstacle),
          retryButton,
        ),
      );
      return;
    }
    const displayUrl = url.slice(0, -code.length - 1).replace("http://", "");
    this.#instructions.replaceChildren(
      createElement("img", { src: qr, alt: `QR code for ${url}` }),
      createElement(
        "div",
        {},
        createElement("p", {}, "Scan, or go to"),
        createElement("a", { className: "address", href: url, target: "_blank" }, displayUrl),
        createElement("p", {}, "and enter"),
        createElement("strong", { className: "code" }, code),
      ),
    );
  }
}

customElements.define("evo-invitation", Invitation);
