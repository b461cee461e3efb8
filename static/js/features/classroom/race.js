import { ApiError } from "../../api/client.js";
import { formatCount } from "../../lib/format.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { loadView } from "../player/load-view.js";
import { Leaderboard } from "./leaderboard.js";

/** @import { Scene } from "../../api/types.js" */
/** @import { SolutionEditor } from "../../lib/view.js" */
/** @import { GuestSession } from "../../state/guest-session.js" */

const NICKNAME_STORAGE_KEY = "evoscope-nickname";
const DRAFT_TOUR_STORAGE_KEY = "evoscope-sketch";

/** A guest's tour editor and the leaderboard. An incomplete tour persists in `sessionStorage`. */
export class RaceCard extends HTMLElement {
  #guestSession;
  /** The id of the race that is loaded in the editor. */
  #raceId = "";
  #host = createElement("div", {
    className: "pad",
    role: "application",
    tabIndex: 0,
    ariaLabel: "Map. The arrow keys mark a city, nearest first. Enter visits it, and Backspace undoes.",
  });
  /** Null until the view of the first race has loaded. @type {SolutionEditor | null} */
  #editor = null;
  #progress = createElement("p", { role: "status" });
  #nicknameInput = createElement("input", {
    value: localStorage.getItem(NICKNAME_STORAGE_KEY) ?? "",
    placeholder: "Nickname",
    ariaLabel: "Nickname",
    maxLength: 24,
    required: true,
  });
  #submitButton = createElement("button", { className: "primary", disabled: true }, "Send tour");
  #error = createElement("p", { className: "error", role: "alert" });
  #leaderboard = new Leaderboard();

  /** @param {GuestSession} guestSession */
  constructor(guestSession) {
    super();
    this.#guestSession = guestSession;
    guestSession.addEventListener("change", () => this.#renderState());
    for (const type of ["state", "frame"])
      guestSession.session.addEventListener(type, () => this.#renderState());
  }

  connectedCallback() {
    this.replaceChildren(
      createElement("h2", {}, "Race the GA"),
      this.#host,
      createElement(
        "div",
        { className: "row" },
        this.#progress,
        createButton("Undo", () => this.#editor?.setTour(this.#editor.tour.slice(0, -1))),
        createButton("Clear", () => this.#editor?.setTour([])),
      ),
      createElement(
        "form",
        { className: "row", onsubmit: (/** @type {Event} */ event) => this.#submitTour(event) },
        this.#nicknameInput,
        this.#submitButton,
      ),
      this.#error,
      this.#leaderboard,
    );
  }

  #renderState() {
    const { state, guestState, session } = this.#guestSession;
    const race = state?.race;
    // `session.run` is set only after that run's scene has arrived.
    if (race && race.id !== this.#raceId && session.run && session.scene) {
      this.#raceId = race.id;
      this.#openEditor(session.scene, race.id);
    }
    this.hidden = race?.id !== this.#raceId;
    if (race && !this.hidden) this.#leaderboard.showStandings(race, session.frame, guestState?.place);
  }

  /** Loads `scene` into its view's editor, and restores any draft tour saved for `raceId`. @param {Scene} scene @param {string} raceId */
  async #openEditor(scene, raceId) {
    const View = await loadView(scene.view);
    if (raceId !== this.#raceId) return;
    const draftTour = JSON.parse(sessionStorage.getItem(DRAFT_TOUR_STORAGE_KEY) ?? "{}");
    this.#editor ??= View.createSolutionEditor(this.#host, () => this.#handleTourChange());
    this.#editor?.setScene(scene);
    this.#editor?.setTour(draftTour.race === raceId ? draftTour.tour : []);
  }

  #handleTourChange() {
    if (!this.#editor) return;
    const { tour, remainingCount } = this.#editor;
    const hint = remainingCount
      ? `${formatCount(remainingCount, "city", "cities")} to go`
      : "A whole tour. Send it!";
    sessionStorage.setItem(DRAFT_TOUR_STORAGE_KEY, JSON.stringify({ race: this.#raceId, tour }));
    setText(this.#progress, tour.length ? hint : "Tap or drag through every city.");
    setText(this.#error, "");
    this.#submitButton.disabled = remainingCount > 0;
  }

  /** @param {Event} event */
  async #submitTour(event) {
    event.preventDefault();
    if (!this.#editor) return;
    localStorage.setItem(NICKNAME_STORAGE_KEY, this.#nicknameInput.value);
    try {
      setText(
        this.#progress,
        `Your tour: ${await this.#guestSession.submitTour(this.#nicknameInput.value, this.#editor.tour)}`,
      );
      setText(this.#error, "");
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      setText(this.#error, error.status ? error.message : "Not sent: there is no connection. Try again.");
    }
  }
}

customElements.define("evo-race", RaceCard);
