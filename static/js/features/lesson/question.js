import { formatCount } from "../../lib/format.js";
import { getOptionMarks } from "../../lib/option-marks.js";
import { room } from "../../state/room.js";
import { createElement, setText } from "../../ui/dom.js";

/** A prediction question, with the room's tally. The tally is hidden until the scene plays, to avoid biasing answers. */
export class Question extends HTMLElement {
  #question;
  #options;
  #answerCountLabel = createElement("p", { className: "answers" });
  #isTallyVisible = false;
  #abortController = new AbortController();

  /** @param {string} question @param {string[]} options */
  constructor(question, options) {
    super();
    this.#question = question;
    const marks = getOptionMarks(options);
    this.#options = options.map((option, index) => {
      const [mark, votes] = [
        createElement("b", {}, marks[index]),
        createElement("span", { className: "votes" }),
      ];
      const properties = { type: "button", ariaPressed: "false", onclick: () => this.selectOption(index) };
      return {
        mark,
        votes,
        root: createElement("button", properties, mark, createElement("span", {}, option), votes),
      };
    });
  }

  connectedCallback() {
    Object.assign(this, { role: "group", ariaLabel: this.#question });
    this.replaceChildren(
      createElement("h3", {}, this.#question),
      ...this.#options.map(({ root }) => root),
      this.#answerCountLabel,
    );
    room.addEventListener("change", () => this.#renderTally(), { signal: this.#abortController.signal });
  }

  disconnectedCallback() {
    this.#abortController.abort();
  }

  /** @param {number} selectedIndex */
  selectOption(selectedIndex) {
    if (this.classList.contains("revealed")) return;
    for (const [index, { root }] of this.#options.entries())
      root.ariaPressed = String(index === selectedIndex);
  }

  revealTally() {
    this.#isTallyVisible = true;
    this.#renderTally();
  }

  /** @param {number | null} correctIndex */
  revealAnswer(correctIndex) {
    this.classList.add("revealed");
    if (correctIndex !== null) {
      this.#options[correctIndex].root.classList.add("right");
      setText(this.#options[correctIndex].mark, "✓");
      this.#options[correctIndex].mark.ariaLabel = "Right:";
    }
    this.revealTally();
  }

  #renderTally() {
    const poll = room.state?.page_poll;
    const matchingPoll = poll?.question === this.#question ? poll : null;
    setText(
      this.#answerCountLabel,
      matchingPoll ? `${formatCount(matchingPoll.answers ?? 0, "answer")} from the room` : "",
    );
    for (const [index, { root, votes }] of this.#options.entries()) {
      const tally = this.#isTallyVisible && matchingPoll?.answers ? (matchingPoll.tally?.[index] ?? 0) : null;
      setText(votes, tally === null ? "" : String(tally));
      root.style.setProperty("--share", `${(100 * (tally ?? 0)) / (matchingPoll?.answers || 1)}%`);
    }
  }
}

customElements.define("evo-question", Question);
