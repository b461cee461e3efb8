import { formatCount, formatDateTime } from "../../lib/format.js";
import { createButton, createElement, createIcon } from "../../ui/dom.js";
import { Leaderboard } from "./leaderboard.js";
import { PollCard } from "./poll.js";

/** @import { PollResult, RaceResult, RoomSummary } from "../../api/types.js" */

const KIND_LABELS = { poll: "Poll", prediction: "Prediction", race: "Race" };

/** @param {RoomSummary} summary */
export function formatRoomCounts({ polls, races, participants }) {
  const counts = [
    formatCount(polls, "poll"),
    formatCount(races, "race"),
    formatCount(participants, "participant"),
  ];
  return counts.join(", ");
}

/** Creates the card of `result` in room `code`. @param {string} code @param {PollResult | RaceResult} result @param {() => unknown} onDelete */
export function createResultCard(code, result, onDelete) {
  const { id, kind, opened, active } = result;
  const isRace = result.kind === "race";
  const details = [
    KIND_LABELS[kind],
    !isRace && result.title,
    formatDateTime(opened),
    isRace ? formatCount(result.entries.length, "tour") : formatCount(result.answers, "answer"),
    active && "still open",
  ];
  const downloadLink = createElement(
    "a",
    { className: "button", href: `api/rooms/${code}/results?format=csv&activity=${id}`, download: "" },
    createIcon("download"),
    "CSV",
  );
  return createElement(
    "article",
    { className: "card" },
    ...(isRace ? createRaceContent(result) : [createPollContent(result)]),
    createElement(
      "footer",
      {},
      createElement("p", {}, details.filter(Boolean).join(" · ")),
      downloadLink,
      createButton("Delete", onDelete, { symbol: "trash", bare: true, disabled: active }),
    ),
  );
}

/** @param {PollResult} result */
function createPollContent(result) {
  const card = new PollCard();
  card.showPoll({ ...result, id: String(result.id), picks: 1 });
  return card;
}

/** @param {RaceResult} result */
function createRaceContent({ title, entries, algorithm }) {
  const leaderboard = new Leaderboard();
  const leaders = entries.flatMap(({ rank, ...entry }, index) =>
    rank ? [{ ...entry, rank, guest: String(index) }] : [],
  );
  leaderboard.showStandings({ leaders }, algorithm && { generation: algorithm.generation, best: algorithm });
  return [createElement("h2", {}, title ? `Race the GA: ${title}` : "Race the GA"), leaderboard];
}
