import { formatPercent } from "../../lib/format.js";
import { getOptionMarks } from "../../lib/option-marks.js";
import { createElement, setText } from "../../ui/dom.js";
import { SolutionPreview } from "./solution-preview.js";

/** @import { Poll } from "../../api/types.js" */

/** A poll's question and options, with a bar on each once there is a tally. */
export class PollCard extends HTMLElement {
  #onPick;
  #id = "";
  /** @type {{root: HTMLElement, resultLabel: HTMLElement, tallyLabel: HTMLElement}[]} */
  #rows = [];

  /** @param {(option: number) => void} [onPick] Omit for a read-only poll. */
  constructor(onPick) {
    super();
    this.#onPick = onPick;
  }

  /** @param {Poll} poll @param {number[]} picks */
  showPoll(poll, picks = []) {
    if (poll.id !== this.#id) this.#buildOptions(poll);
    this.#rows.forEach(({ root, resultLabel, tallyLabel }, option) => {
      const votes = poll.tally?.[option];
      const voteFraction = (votes ?? 0) / (poll.answers || 1);
      const isCorrect = poll.right.includes(option);
      root.style.setProperty("--share", String(voteFraction));
      root.classList.toggle("right", isCorrect);
      setText(resultLabel, isCorrect ? "✓ Right" : "");
      setText(tallyLabel, votes === undefined ? "" : `${votes} · ${formatPercent(voteFraction)}`);
      if (root instanceof HTMLButtonElement) {
        root.ariaPressed = String(picks.includes(option));
        root.disabled = poll.revealed;
      }
    });
  }

  /** @param {Poll} poll */
  #buildOptions(poll) {
    const onPick = this.#onPick;
    this.#id = poll.id;
    this.classList.toggle(
      "pictures",
      poll.options.every(({ picture }) => picture),
    );
    const marks = getOptionMarks(poll.options.map(({ label }) => label));
    this.#rows = poll.options.map(({ label, picture }, option) => {
      const [resultLabel, tallyLabel] = [
        createElement("strong"),
        createElement("span", { className: "share" }),
      ];
      const content = [
        onPick && createElement("b", { "aria-hidden": "true" }, marks[option]),
        picture && new SolutionPreview(picture),
        createElement("span", { className: "label", title: label }, label),
        resultLabel,
        tallyLabel,
      ];
      const root = onPick
        ? createElement(
            "button",
            {
              type: "button",
              className: "option",
              onclick: () => onPick(option),
            },
            ...content,
          )
        : createElement("div", { className: "option" }, ...content);
      return { root, resultLabel, tallyLabel };
    });
    this.replaceChildren(
      createElement("h2", { title: poll.question }, poll.question),
      ...this.#rows.map(({ root }) => root),
    );
  }
}

customElements.define("evo-poll", PollCard);
