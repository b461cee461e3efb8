import { ApiError } from "../api/client.js";
import { Curve } from "../charts/curve/curve.js";
import { PollCard } from "../features/classroom/poll.js";
import { RaceCard } from "../features/classroom/race.js";
import { GuestText } from "../features/lesson/guest-text.js";
import { SceneCard } from "../features/player/scene-card.js";
import { formatCount } from "../lib/format.js";
import { GuestSession } from "../state/guest-session.js";
import { Playhead } from "../state/playhead.js";
import { describeStopReason, getEditMarkers, STATUS_TITLES } from "../state/status.js";
import { createElement, reconcileChildren, requireElement, setText } from "../ui/dom.js";

/** @import { Poll } from "../api/types.js" */
/** @import { GuestFigure } from "../features/lesson/mirror.js" */

const getElement = (/** @type {string} */ id) => requireElement(`#${id}`, HTMLElement);
const codeInput = requireElement("#code", HTMLInputElement);
const guestSession = new GuestSession();
const { session, comparisonSession } = guestSession;
const pollCard = new PollCard((option) => guestSession.toggleOption(option));
const guestText = new GuestText();
const curve = new Curve();
const [runStatus, runReason] = [createElement("strong"), createElement("span")];
const runs = createElement("div", { className: "runs" });
const cards = [comparisonSession, session].map((runSession) => ({
  label: createElement("h3"),
  card: new SceneCard(runSession, new Playhead([runSession])),
}));
/** Loaded lazily, since most lectures show no figure. @type {Promise<GuestFigure> | null} */
let mirrorPromise = null;
let activityKey = "";
/** Set during the request: a second one would carry no cookie yet, and add another guest. */
let isJoining = false;

/** @param {string} enteredCode */
async function joinRoom(enteredCode) {
  if (isJoining) return;
  isJoining = true;
  try {
    history.replaceState(null, "", `join/${await guestSession.joinRoom(enteredCode)}`);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    showCodeForm(error.message);
  } finally {
    isJoining = false;
  }
}

/** @param {string} message */
function showCodeForm(message) {
  getElement("door").hidden = false;
  setText(getElement("error"), message);
}

/** @param {Poll} poll */
function formatPollNote({ revealed, right, answers, picks }) {
  const selectedOptions = guestSession.picks;
  if (revealed) {
    const resultText = selectedOptions.every((pick) => right.includes(pick))
      ? "You were right."
      : "Not this time.";
    return `${formatCount(answers ?? 0, "answer")}. ${right.length && selectedOptions.length ? resultText : ""}`;
  }
  if (!selectedOptions.length) return picks > 1 ? `Choose up to ${picks}.` : "Choose one.";
  return guestSession.pendingAnswer ? "Sending…" : "Your answer is in. You can still change it.";
}

function showRoom() {
  const { state, connection } = guestSession;
  getElement("room").hidden = getElement("link").hidden = !state;
  if (connection === "gone") return showCodeForm("This room has closed. Thank you for taking part.");
  if (!state) return;
  const { showing, poll, race } = state;
  getElement("door").hidden = true;
  getElement("link").dataset.status = connection === "lost" ? "lost" : "finished";
  setText(getElement("link-text"), connection === "lost" ? "Reconnecting…" : state.code);
  getElement("words").hidden = !showing.title && !showing.caption;
  setText(getElement("heading"), showing.title);
  guestText.showDisplay(showing);
  getElement("poll").hidden = !poll;
  if (poll) {
    pollCard.showPoll(poll, guestSession.picks);
    setText(getElement("poll-note"), formatPollNote(poll));
  }
  getElement("figure").hidden = !showing.figure;
  if (showing.figure)
    mirrorPromise ??= import("../features/lesson/mirror.js").then(({ GuestFigure }) =>
      getElement("figure").appendChild(new GuestFigure()),
    );
  mirrorPromise?.then((loaded) => loaded.showSnapshot(showing.figure ?? null));
  getElement("own-runs").hidden = !state.guest_runs;
  showRun();
  // Scroll a new poll or race into view.
  const previousActivityKey = activityKey;
  activityKey = `${poll?.id} ${race?.id}`;
  if (activityKey !== previousActivityKey && (poll || race))
    getElement(poll && !previousActivityKey.includes(poll.id) ? "poll" : "room").scrollIntoView({
      block: "nearest",
    });
}

function showRun() {
  const { run, scene, connection } = session;
  const past = guestSession.state?.past;
  // Keep the previous view visible between runs.
  const { showing, poll } = guestSession.state ?? {};
  const isVoting = scene?.subjective && poll?.options[0].picture; // The poll then shows the same individuals.
  getElement("watch").hidden = !scene || !showing?.run || connection === "gone" || Boolean(isVoting);
  getElement("waiting").hidden = !["watch", "words", "poll", "figure"].every((id) => getElement(id).hidden);
  for (const [index, { label }] of cards.entries()) setText(label, showing?.labels[index] ?? "");
  reconcileChildren(
    runs,
    showing?.rival ? cards.flatMap(({ label, card }) => [label, card]) : [cards[1].card],
  );
  if (!run) return;
  setText(getElement("problem"), scene?.title ?? "");
  getElement("run-status").dataset.status = run.status;
  setText(runStatus, past ? "Rewound" : STATUS_TITLES[run.status]);
  setText(runReason, past || showing?.rival ? "" : describeStopReason(run)); // Two runs may have different stop reasons.
  curve.setPlayhead(past?.generation ?? null);
  curve.setMarkers(getEditMarkers(run).map((marker) => ({ ...marker, track: curve.tracks.length - 1 })));
}

function showCurve() {
  if (!session.scene) return;
  const primaryTrack = { history: session.history };
  /** @type {Curve["tracks"]} */
  const trackPair = [
    { history: comparisonSession.history, color: "population" },
    { ...primaryTrack, color: "best" },
  ];
  curve.showTracks(session.scene, guestSession.state?.showing.rival ? trackPair : [primaryTrack]);
}

getElement("words").append(guestText);
getElement("poll").prepend(pollCard);
getElement("watch").before(Object.assign(new RaceCard(guestSession), { className: "card", hidden: true }));
getElement("watch").append(runs, createElement("div", { className: "card chart" }, curve));
getElement("run-status").append(runStatus, " ", runReason);
guestSession.addEventListener("change", showRoom);
session.addEventListener("state", showRun);
for (const runSession of [comparisonSession, session]) {
  runSession.addEventListener("scene", showCurve);
  runSession.addEventListener("history", () => curve.scheduleRedraw());
}
requireElement("#door form", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  joinRoom(codeInput.value);
};
codeInput.value = decodeURIComponent(location.pathname.match(/\/join\/([^/]+)$/)?.[1] ?? "");
if (codeInput.value) joinRoom(codeInput.value);
else showCodeForm("");
