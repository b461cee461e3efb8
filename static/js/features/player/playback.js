import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { createButton, createElement, setButtonLabel, setText } from "../../ui/dom.js";
import { SpeedSlider } from "./speed.js";

/** @import { Playhead } from "../../state/playhead.js" */

/** A playhead's play, step and speed controls, with its position and seek progress. */
export class PlaybackControls extends HTMLElement {
  #playhead;
  #playButton = createButton("Play", () => this.#playhead.togglePlayback(), {
    className: "primary play",
    title: "Space",
  });
  #title = createElement("strong");
  #detail = createElement("span");
  #progress = createElement("progress", { hidden: true, ariaLabel: "Seeking" });
  speed = new SpeedSlider((pace) => {
    this.#playhead.pace = pace;
  });

  /** @param {Playhead} playhead @param {string} title The default status title. @param {HTMLElement[]} extras */
  constructor(playhead, title, ...extras) {
    super();
    this.#playhead = playhead;
    this.defaultTitle = title;
    this.extras = extras;
    playhead.addEventListener("move", () => this.#renderState());
    for (const session of playhead.sessions) session.addEventListener("history", () => this.#renderState());
  }

  connectedCallback() {
    const createStepButton = (
      /** @type {string} */ label,
      /** @type {string} */ symbol,
      /** @type {number} */ offset,
    ) => createButton(label, () => this.#playhead.stepBy(offset), { symbol, bare: true });
    this.replaceChildren(
      this.#playButton,
      createElement(
        "div",
        { className: "joined" },
        createStepButton("One generation back", "back", -1),
        createStepButton("One generation on", "step", 1),
      ),
      this.speed.root,
      createElement("p", { className: "status" }, this.#progress, this.#title, " ", this.#detail),
      ...this.extras,
    );
    this.#renderState();
  }

  #renderState() {
    const { playing, pace, progress } = this.#playhead;
    setButtonLabel(this.#playButton, ...(playing ? ["Pause", "pause"] : ["Play", "play"]));
    this.speed.showPace(pace);
    this.#progress.hidden = progress === null;
    this.#progress.value = progress ?? 0;
    const [state, title, detail, tooltip = detail] = this.#describeStatus();
    this.dataset.status = state;
    setText(this.#title, title);
    setText(this.#detail, detail);
    this.#detail.title = tooltip;
  }

  /** @returns {[string, string, string, string?]} */
  #describeStatus() {
    const { sessions, position, maxPosition, axis, progress, error } = this.#playhead;
    if (error) return ["failed", "Cannot seek", error];
    if (progress !== null) return ["past", "Seeking", formatPercent(progress)];
    const storedFrame = sessions.find(({ frame }) => frame?.exact === false)?.frame;
    if (storedFrame) {
      const detail = `showing the nearest stored generation, ${formatNumber(storedFrame.generation)}`;
      return ["failed", "No exact replay", detail, storedFrame.mismatch];
    }
    const positionText = `${formatNumber(Math.floor(position ?? maxPosition))} of ${formatCount(Math.floor(maxPosition), axis.unit)}`;
    return ["past", this.defaultTitle, positionText];
  }
}

customElements.define("evo-playback", PlaybackControls);
