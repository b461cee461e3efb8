import { formatCount } from "../../lib/format.js";
import { room } from "../../state/room.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { Leaderboard } from "./leaderboard.js";
import { PollCard } from "./poll.js";

/** An overlay on the presenter's page, with the poll's tally and the race's leaderboard. */
export class PresenterOverlay extends HTMLElement {
  #pollCard = new PollCard();
  #answerCount = createElement("p", { role: "status" });
  #correctOptionSelect = createElement("select", { ariaLabel: "The right answer" });
  #revealButton = createButton("Reveal", () => this.#revealPoll(), { className: "primary" });
  #pollSection = createElement(
    "details",
    { className: "card", open: true },
    createElement("summary", {}, "Poll"),
    this.#pollCard,
    createElement(
      "div",
      { className: "actions" },
      createElement("div", { className: "row" }, this.#correctOptionSelect, this.#revealButton),
      createElement(
        "div",
        { className: "row" },
        this.#answerCount,
        createButton("End poll", () => room.sendCommand("DELETE", "/poll")),
      ),
    ),
  );
  #leaderboard = new Leaderboard((guest) => room.sendCommand("DELETE", `/race/${guest}`));
  #entryCount = createElement("p", { role: "status" });
  #raceSection = createElement(
    "details",
    { className: "card", open: true },
    createElement("summary", {}, "Race the GA"),
    this.#leaderboard,
    createElement(
      "div",
      { className: "row actions" },
      this.#entryCount,
      createButton("End race", () => room.sendCommand("DELETE", "/race")),
    ),
  );
  #error = createElement("p", { className: "error", role: "alert" });
  #handleChange = () => this.#renderState();

  connectedCallback() {
    this.replaceChildren(this.#pollSection, this.#raceSection, this.#error);
    room.addEventListener("change", this.#handleChange);
    this.#renderState();
  }

  #renderState() {
    const { race, suspended_race: suspendedRace } = room.state ?? {};
    const poll = room.askedPoll;
    // `addEventListener` ignores a duplicate listener.
    room.session?.addEventListener("frame", this.#handleChange);
    this.#pollSection.hidden = !poll;
    this.#raceSection.hidden = !race && !(suspendedRace && room.session?.scene?.genome.kind === "tour");
    this.#leaderboard.hidden = !race;
    this.hidden = this.#pollSection.hidden && this.#raceSection.hidden;
    setText(this.#error, room.lastError?.isTransient ? "Not sent: there is no connection. Try again." : "");
    if (race) {
      this.#leaderboard.showStandings(race, room.session?.frame ?? null);
      setText(this.#entryCount, formatCount(race.entries, "tour"));
    } else if (suspendedRace)
      setText(
        this.#entryCount,
        `Waiting for a run of its map, with ${formatCount(suspendedRace.entries, "tour")}`,
      );
    if (!poll) return;
    this.#pollCard.showPoll(poll);
    setText(this.#answerCount, formatCount(poll.answers ?? 0, "answer"));
    this.#correctOptionSelect.hidden = this.#revealButton.hidden = poll.revealed;
    if (this.#correctOptionSelect.name === poll.id) return;
    this.#correctOptionSelect.name = poll.id;
    this.#correctOptionSelect.replaceChildren(
      new Option("No right answer"),
      ...poll.options.map(({ label }) => new Option(label)),
    );
  }

  #revealPoll() {
    const option = this.#correctOptionSelect.selectedIndex - 1;
    room.sendCommand("POST", "/poll/reveal", { right: option < 0 ? [] : [option] });
  }
}

customElements.define("evo-board", PresenterOverlay);
