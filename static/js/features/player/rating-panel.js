import { callApi } from "../../api/client.js";
import { createAndOpen } from "../../api/jobs.js";
import { formatCount } from "../../lib/format.js";
import { GenerationPoll } from "../../state/ballot.js";
import { room } from "../../state/room.js";
import { createButton, createElement, setText } from "../../ui/dom.js";

/** @import { Playhead } from "../../state/playhead.js" */
/** @import { Session } from "../../state/session.js" */
/** @import { Stage } from "./stage.js" */

const MAX_STARS = 3;

/**
 * The toolbar and per-individual buttons for rating a subjective run.
 * A rating is the local star count plus the room's votes. Fires `ratings` when `hasRatings` changes.
 */
export class RatingPanel extends HTMLElement {
  /** Whether there are ratings to breed from. */
  hasRatings = false;

  #session;
  #stage;
  #playhead;
  #generationPoll = new GenerationPoll();
  #abortController = new AbortController();
  #polling = true;
  #isRatingMode = false;
  #isBusy = false;
  #errorMessage = "";
  /** The run id and generation that `#stars` applies to. */
  #roundKey = "";
  /** @type {number[]} */
  #stars = [];
  #hint = createElement("p", { role: "status" });
  #modeButton = createButton("Rate several", () => this.#toggleMode(), { className: "chip toggle" });
  #breedButton = createButton("Breed", () => this.submitRatings(), { className: "chip primary" });
  #tiles = createElement("div", { className: "tiles", role: "group", ariaLabel: "Individuals" });
  #resizeObserver = new ResizeObserver(() => requestAnimationFrame(() => this.#renderState()));

  /** @param {Session} session @param {Stage} stage @param {Playhead} [playhead] If given, rating a past generation creates a fork. */
  constructor(session, stage, playhead) {
    super();
    this.#session = session;
    this.#stage = stage;
    this.#playhead = playhead;
    const [handleChange, { signal }] = [() => this.#renderState(), this.#abortController];
    for (const type of ["state", "commandend"]) session.addEventListener(type, handleChange, { signal });
    stage.addEventListener("frame", handleChange, { signal });
    // A newly loaded view is not measured until the next animation frame.
    stage.addEventListener("view", () => requestAnimationFrame(() => requestAnimationFrame(handleChange)), {
      signal,
    });
    playhead?.addEventListener("move", handleChange, { signal });
    room.addEventListener("change", handleChange, { signal });
    const withdrawPoll = () => this.#generationPoll.poll && room.withdrawPoll();
    addEventListener("pagehide", withdrawPoll, { signal });
    this.#tiles.onkeydown = (event) => this.#handleArrowKey(event);
    this.append(this.#hint, this.#modeButton, this.#breedButton, this.#tiles);
  }

  /** Whether an open room votes too. */
  get polling() {
    return this.#polling;
  }

  set polling(polling) {
    if (polling === this.#polling) return;
    this.#polling = polling;
    this.#renderState();
  }

  focus() {
    this.#tiles.querySelector("button")?.focus();
  }

  dispose() {
    this.#abortController.abort();
    this.#resizeObserver.disconnect();
    this.#generationPoll.close();
  }

  /** @param {number[]} ratings */
  async submitRatings(ratings = this.#ratings) {
    const { run, frame } = this.#session;
    if (!run || !frame || !this.#acceptsInput) return;
    [this.#isBusy, this.#errorMessage] = [true, ""];
    try {
      if (!this.#isForking) return await this.#session.submitRatings(frame.generation, ratings);
      const name = `Another choice in generation ${frame.generation}`;
      await createAndOpen(async () => {
        const fork = await callApi("POST", `runs/${run.id}/forks`, {
          generation: frame.generation,
          ratings,
          name,
        });
        return `runs/${fork.id}`;
      });
    } catch (error) {
      this.#errorMessage = /** @type {Error} */ (error).message;
    } finally {
      this.#isBusy = false;
      this.#renderState();
    }
  }

  pickAtRandom() {
    return this.#selectIndividual(Math.floor(Math.random() * this.#stars.length));
  }

  /** @param {number} index */
  #selectIndividual(index) {
    return this.submitRatings(this.#stars.map((_, other) => Number(other === index)));
  }

  /** Whether the run is waiting for ratings of the displayed generation. */
  get #isWaiting() {
    const { waiting, run, frame } = this.#session;
    return waiting && frame?.generation === run?.generation;
  }

  get #isForking() {
    const { run, frame } = this.#session;
    return Boolean(
      run && frame && this.#playhead?.position != null && frame.generation < this.#session.history.last,
    );
  }

  get #acceptsInput() {
    return !this.#isBusy && (this.#isWaiting || this.#isForking);
  }

  get #votes() {
    return (this.#isWaiting && this.#generationPoll.poll?.tally) || [];
  }

  get #ratings() {
    return this.#stars.map((stars, index) => stars + (this.#votes[index] ?? 0));
  }

  /** Whether a click adds a star instead of submitting, which would discard the room's votes. */
  get #isCollectingRatings() {
    return this.#isRatingMode || this.#votes.some(Boolean);
  }

  #toggleMode() {
    this.#isRatingMode = !this.#isRatingMode;
    this.#stars.fill(0);
    this.#renderState();
  }

  /** @param {number} index @param {MouseEvent} event */
  #handleTileClick(index, event) {
    if (!this.#acceptsInput) return;
    if (this.#isCollectingRatings) this.#stars[index] = (this.#stars[index] + 1) % (MAX_STARS + 1);
    // Ignore the second click of a double click, which would select from the next generation.
    else if (event.detail < 2) this.#selectIndividual(index);
    this.#renderState();
  }

  /** @param {KeyboardEvent} event */
  #handleArrowKey(event) {
    const tiles = [...this.#tiles.querySelectorAll("button")];
    const columnCount = tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columnCount, ArrowDown: columnCount }[event.key];
    if (!step) return;
    event.preventDefault();
    tiles[tiles.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + step]?.focus();
  }

  #renderState() {
    const { scene, run, frame, live, waiting, latestFrame, lastError } = this.#session;
    if (!scene?.subjective || this.#abortController.signal.aborted) return;
    if (!this.parentNode) {
      this.#stage.append(this);
      this.#resizeObserver.observe(this.#stage.host);
    }
    if (!live || !this.#polling) this.#generationPoll.close();
    else if (waiting && latestFrame?.generation === run?.generation) this.#generationPoll.open(this.#session);
    const roundKey = `${run?.id} ${frame?.generation}`;
    if (roundKey !== this.#roundKey)
      [this.#roundKey, this.#stars] = [roundKey, Array(frame?.population ?? 0).fill(0)];

    const hasRatings = this.#acceptsInput && this.#ratings.some(Boolean);
    setText(this.#hint, this.#errorMessage || lastError?.message || this.#getHint());
    this.#modeButton.ariaPressed = String(this.#isRatingMode);
    this.#modeButton.hidden = !live && !this.#isForking;
    this.#breedButton.hidden =
      this.#modeButton.hidden || !(this.#isCollectingRatings || this.#generationPoll.poll);
    this.#breedButton.disabled = !hasRatings;
    this.#layOutTiles();
    if (hasRatings === this.hasRatings) return;
    this.hasRatings = hasRatings;
    this.dispatchEvent(new Event("ratings"));
  }

  #getHint() {
    const { run, live } = this.#session;
    const { poll } = this.#generationPoll;
    if (this.#isForking) return "Choose differently here, and a new run forks off.";
    if (!live) return run ? "The breeding has ended." : "Press Play to meet the first generation.";
    if (!this.#isWaiting) return "Breeding…";
    if (poll?.answers) return `${formatCount(poll.answers, "phone")} voted.`;
    if (poll && room.state?.present) return "The class is voting.";
    return this.#isRatingMode ? "Give stars: more stars, more children." : "Pick your favourite.";
  }

  #layOutTiles() {
    const { view } = this.#stage;
    const tileBounds = view && (this.#session.live || this.#isForking) ? view.individualBoxes : [];
    this.#tiles.style.top = `${view?.host.offsetTop ?? 0}px`;
    // Tiles are reused across generations, to preserve keyboard focus.
    if (tileBounds.length !== this.#tiles.childElementCount)
      this.#tiles.replaceChildren(...tileBounds.map((_, index) => this.#createTile(index)));
    const [votes, maxRating] = [this.#votes, Math.max(1, ...this.#ratings)];
    this.#tiles.querySelectorAll("button").forEach((tile, index) => {
      const { x, y, width, height } = tileBounds[index];
      const [stars = 0, voteCount = 0] = [this.#stars[index], votes[index]];
      Object.assign(tile.style, {
        left: `${x}px`,
        top: `${y}px`,
        width: `${width}px`,
        height: `${height}px`,
      });
      tile.style.setProperty("--share", String((stars + voteCount) / maxRating));
      tile.classList.toggle("rated", stars + voteCount > 0);
      tile.ariaDisabled = String(!this.#acceptsInput);
      const ratingLabels = [
        stars && formatCount(stars, "star"),
        voteCount && formatCount(voteCount, "vote"),
      ].filter(Boolean);
      tile.ariaLabel = [`#${index}`, ...ratingLabels].join(", ");
      setText(tile.children[1], "★".repeat(stars));
      setText(tile.children[2], voteCount ? formatCount(voteCount, "vote") : "");
    });
  }

  /** @param {number} index */
  #createTile(index) {
    return createElement(
      "button",
      { type: "button", onclick: (/** @type {MouseEvent} */ event) => this.#handleTileClick(index, event) },
      createElement("b", {}, `#${index}`),
      createElement("span", { className: "stars" }),
      createElement("span", { className: "tally" }),
    );
  }
}

customElements.define("evo-chooser", RatingPanel);
