import { ApiError, callApi } from "../../api/client.js";
import { formatNumber } from "../../lib/format.js";
import { room } from "../../state/room.js";
import { createElement, setText } from "../../ui/dom.js";
import { createFigureScene } from "./figures.js";
import { fillOutputs } from "./guest-text.js";
import { Question } from "./question.js";
import { RunSceneElement } from "./run-scene.js";

/** @import { StepScene } from "./scene.js" */

const MIN_FONT_SCALE = 0.7;
const [MAX_TITLE_LENGTH, MAX_CAPTION_LENGTH] = [200, 5000];
const HTTP_NOT_FOUND = 404;
const UNEXPECTED_OUTCOME_MESSAGE =
  "This run did not go the usual way, which the words below describe. The numbers are its own.";
const STALE_RESULT_MESSAGE = "These numbers are from the run before.";

/** One lesson step, with its predict, play and reveal phases. Fires `change`. */
export class Step extends HTMLElement {
  /** @type {"opening" | "revealing" | "revealed"} */
  #phase = "opening";
  #scene;
  #route;
  #textPanel;
  #reveal;
  /** The text of each output in the reveal, or null before it. @type {string[] | null} */
  #outputTexts = null;
  #statusMessage = createElement("p", { className: "remark", role: "status" });
  #resizeObserver = new ResizeObserver(() => this.#fitText());

  /** @param {HTMLTemplateElement} template The step's text, with its scene in `data-scene`. @param {`lessons/${string}/steps/${number}`} route The step's API path. */
  constructor(template, route) {
    super();
    this.#route = route;
    this.#scene = /** @type {StepScene} */ (JSON.parse(template.dataset.scene ?? ""));
    this.#textPanel = /** @type {HTMLElement} */ (
      document.importNode(template.content, true).firstElementChild
    );
    this.#reveal = /** @type {HTMLElement} */ (this.#textPanel.querySelector(".reveal"));
    for (const image of this.#textPanel.querySelectorAll("img")) image.onload = () => this.#fitText();
    const { question, options, runs, figure } = this.#scene;
    this.question = question ? new Question(question, options) : null;
    this.sceneElement = figure
      ? createFigureScene(this.#scene)
      : runs.length
        ? new RunSceneElement(this.#scene)
        : null;
    this.sceneElement?.addEventListener("change", () => this.#updatePhase());
    this.sceneElement?.addEventListener("drawn", () => this.isConnected && this.#publishScene());
    this.sceneElement?.addEventListener("restart", () => {
      if (this.#phase !== "revealed") return;
      this.#showStatus(STALE_RESULT_MESSAGE);
      this.#publishScene();
    });
  }

  connectedCallback() {
    const { sceneElement, question } = this;
    sceneElement?.classList.add("exhibit");
    this.dataset.layout = sceneElement ? (sceneElement.dataset.layout ?? "beside") : "words";
    this.#reveal.before(question ?? "", this.#statusMessage);
    this.replaceChildren(this.#textPanel, sceneElement ?? "");
    this.#resizeObserver.observe(this);
    this.#publishScene();
    this.#publishPoll();
    this.#updatePhase();
  }

  disconnectedCallback() {
    this.sceneElement?.dispose();
    this.#resizeObserver.disconnect();
  }

  /** The label of the next action, or null if that action leaves the step. */
  get nextActionLabel() {
    if (this.sceneElement?.hasFailed) return null;
    if (this.#phase === "revealed" || !this.sceneElement) return this.#hasReveal ? "Reveal" : null;
    return this.sceneElement.nextActionLabel ?? (this.#hasReveal ? "Reveal" : null);
  }

  /** Whether the step has left its initial state, so that going back restarts it. */
  get hasStarted() {
    return this.#phase !== "opening" || Boolean(this.sceneElement?.hasStarted);
  }

  get #hasReveal() {
    return this.#phase !== "revealed" && Boolean(this.question || this.#reveal.childElementCount);
  }

  async stepForward() {
    if (this.#phase !== "opening") return;
    try {
      if (this.sceneElement?.nextActionLabel) await this.sceneElement.stepForward();
      else await this.#revealOutcome();
    } catch (error) {
      this.#phase = "opening";
      this.#showStatus(/** @type {Error} */ (error).message);
      // A restart of the server may have deleted the finished runs, and Reveal would then fail for ever.
      if (
        error instanceof ApiError &&
        error.status === HTTP_NOT_FOUND &&
        this.sceneElement instanceof RunSceneElement
      )
        this.sceneElement.restartRuns();
    }
    this.#updatePhase();
  }

  async #revealOutcome() {
    this.#phase = "revealing";
    const query = new URLSearchParams(
      ((await this.sceneElement?.revealResult()) ?? []).map((id) => ["run", id]),
    );
    const { numbers, holds } = this.sceneElement
      ? await callApi("GET", `${this.#route}/outcome?${query}`)
      : { numbers: [], holds: true };
    if (!this.isConnected) return;
    this.#outputTexts = numbers.map((value) =>
      typeof value === "number" || value == null ? formatNumber(value, 3) : String(value),
    );
    fillOutputs(this.#reveal, this.#outputTexts);
    const correctIndex = holds ? this.#scene.answer : null;
    this.#phase = "revealed";
    this.#reveal.hidden = false;
    this.#showStatus(holds ? "" : UNEXPECTED_OUTCOME_MESSAGE);
    this.question?.revealAnswer(correctIndex);
    if (this.question) {
      this.#publishPoll(); // A `GenerationPoll` may have replaced this poll.
      room.revealPoll(correctIndex ?? []);
    }
    this.#publishScene();
  }

  /** @param {string} message */
  #showStatus(message) {
    setText(this.#statusMessage, message);
    this.#fitText();
  }

  #publishPoll() {
    const { question, options } = this.#scene;
    room.setPoll(question ? { question, options, key: this.#route } : null);
  }

  #publishScene() {
    const getNormalizedText = (/** @type {Element | null} */ node) =>
      node?.textContent?.replace(/\s+/g, " ").trim() ?? "";
    const visibleSection =
      this.#phase === "revealed" ? this.#reveal : this.#textPanel.querySelector(".opening");
    const [, lesson, , number] = this.#route.split("/");
    const textContent = {
      title: getNormalizedText(this.#textPanel.querySelector("h2")).slice(0, MAX_TITLE_LENGTH),
      caption: getNormalizedText(visibleSection).slice(0, MAX_CAPTION_LENGTH),
      step: {
        lesson: decodeURIComponent(lesson),
        number: Number(number),
        outputs: this.#outputTexts,
        remark: this.#outputTexts ? getNormalizedText(this.#statusMessage) : "",
      },
    };
    if (this.sceneElement instanceof RunSceneElement) {
      const { session, runs } = this.sceneElement;
      const labels = this.#scene.runs.map(({ label }) => label);
      room.trackSession(session, { ...textContent, labels }, runs.sessions.at(-2));
    } else room.setDisplay({ ...textContent, figure: this.sceneElement?.snapshot });
  }

  #updatePhase() {
    const phase = this.#phase === "revealed" ? "reveal" : this.hasStarted ? "play" : "predict";
    if (phase !== this.dataset.phase) {
      this.dataset.phase = phase;
      if (phase === "play") this.question?.revealTally();
      this.#fitText();
      // Only the phone layout scrolls. `scrollIntoView` would also scroll a page that embeds the step.
      if (phase === "play") scrollBy(0, this.sceneElement?.getBoundingClientRect().top ?? 0);
      else scrollTo(0, 0);
    }
    this.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /** Reduces the font scale until the text fits, since a clicker cannot scroll. */
  #fitText() {
    const textPanel = this.#textPanel;
    for (let scale = 1; scale >= MIN_FONT_SCALE; scale -= 0.04) {
      textPanel.style.setProperty("--scale", String(scale));
      if (textPanel.scrollHeight <= textPanel.clientHeight) break;
    }
  }
}

customElements.define("evo-step", Step);
