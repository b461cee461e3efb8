import { Curve } from "../charts/curve/curve.js";
import { PlaybackControls } from "../features/player/playback.js";
import { SceneCard } from "../features/player/scene-card.js";
import { formatNumber } from "../lib/format.js";
import { EVALUATION_AXIS, GENERATION_AXIS } from "../state/axes.js";
import { fetchSettingsAfter, findForkGeneration, listDifferences } from "../state/forks.js";
import { MultiRunPlayhead } from "../state/multi-run-playhead.js";
import { Session } from "../state/session.js";
import { isJsonEqual } from "../state/setup.js";
import { describeStopReason, getEditMarkers, STATUS_TITLES } from "../state/status.js";
import { createButton, createElement, requireElement, setText } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";

/** @import { Run } from "../api/types.js" */

const COLORS = /** @type {const} */ (["population", "best"]);
const RUN_LABELS = "AB";
const MAX_DIFFERENCES = 6;

const page = requireElement("#compare", HTMLElement);
const ids = new URLSearchParams(location.search).get("runs")?.split(",").filter(Boolean) ?? [];
const sessions = COLORS.map(() => new Session());
const playhead = new MultiRunPlayhead(sessions);
const curve = new Curve();
const axisButtons = new Map(
  [GENERATION_AXIS, EVALUATION_AXIS].map((axis) => [
    axis,
    createButton(`By ${axis.unit}s`, () => playhead.setAxis(axis), { className: "chip" }),
  ]),
);
const playback = new PlaybackControls(playhead, "In step", ...axisButtons.values());
let hasStarted = false;

/** @param {string} message */
function showFatalError(message) {
  page.hidden = true;
  requireElement("#failure", HTMLElement).hidden = false;
  requireElement("#failure .error", HTMLElement).textContent = message;
  playhead.pause();
  for (const session of sessions) session.close();
}

/** Creates the heading and scene card for `session`. @param {Session} session @param {number} index */
function createRunPanel(session, index) {
  const link = createElement("a", { href: `runs/${encodeURIComponent(ids[index])}`, title: "Open this run" });
  const [state, reason] = [createElement("strong"), createElement("span")];
  const heading = createElement(
    "header",
    {},
    createElement("b", {}, RUN_LABELS[index]),
    link,
    createElement("p", { className: "status" }, state, " ", reason),
  );
  const updateHeading = () => {
    const { run, connection, lastError } = session;
    if (session.isRevoked) return showFatalError("Access has ended. Ask the host of this server.");
    if (connection === "gone")
      return showFatalError(`There is no run ${ids[index]}. It may have been deleted.`);
    if (!run) return;
    if (run.status === "failed" && !run.best)
      return showFatalError(`Run ${RUN_LABELS[index]} failed: ${run.error}`);
    setText(link, run.name || run.title);
    heading.dataset.status = connection === "lost" ? "lost" : run.status;
    setText(state, connection === "lost" ? "Reconnecting…" : STATUS_TITLES[run.status]);
    setText(reason, lastError?.message ?? describeStopReason(run));
  };
  session.addEventListener("state", updateHeading);
  session.addEventListener("commandend", updateHeading);
  return createElement(
    "section",
    { className: "lane", "data-color": COLORS[index] },
    heading,
    new SceneCard(session, playhead),
  );
}

/** Shows the settings in which `runs` differ at their fork generation, or else at generation 0. @param {Run[]} runs */
async function showDifferences(runs) {
  const forkGeneration = findForkGeneration(runs);
  const setups = await Promise.all(
    runs.map(async ({ id }, index) => ({
      problem: sessions[index].scene?.problem,
      ...(await fetchSettingsAfter(id, forkGeneration ?? 0)),
    })),
  );
  const settingDifferences = listDifferences(setups[0], setups[1]);
  const chips = settingDifferences.map(({ name, values }) => {
    const [first, second] = values.map((value, index) =>
      createElement("b", { "data-color": COLORS[index] }, value),
    );
    return createElement(
      "span",
      {},
      `${name} `,
      ...(values[0] === values[1] ? ["differs"] : [first, " against ", second]),
    );
  });
  if (chips.length > MAX_DIFFERENCES) {
    const overflowTexts = chips.splice(MAX_DIFFERENCES - 1).map((chip) => chip.textContent);
    chips.push(
      createElement("span", { title: overflowTexts.join("\n") }, `and ${overflowTexts.length} more`),
    );
  }
  const prefix =
    forkGeneration === null
      ? "They differ in"
      : `The same up to generation ${formatNumber(forkGeneration)}, then`;
  const editsDiffer = !isJsonEqual(.../** @type {[unknown, unknown]} */ (runs.map(getEditMarkers)));
  const noDifferenceText = editsDiffer
    ? "They differ only in the changes flagged on the curve."
    : "Their settings are the same.";
  requireElement("#differences", HTMLElement).replaceChildren(
    settingDifferences.length ? prefix : noDifferenceText,
    ...chips,
  );
}

function showCurve() {
  const [first, second] = sessions.map(({ scene }) => scene);
  if (!first || !second) return;
  const tracks = sessions.map(({ history }, index) => ({ history, color: COLORS[index] }));
  const isSameMeasure = isJsonEqual([first.goal, first.measure], [second.goal, second.measure]);
  const measure = { name: `A: ${first.measure.name}; B: ${second.measure.name}. For A,`, unit: "" };
  const landmarks = isJsonEqual(first.landmarks, second.landmarks) ? first.landmarks : [];
  // Relative values have no `best_ever` series, so show `best`.
  if (first.relative && !first.subjective && !curve.visibleSeriesNames.has("best"))
    curve.toggleSeries("best");
  curve.showTracks({ ...first, landmarks, measure: isSameMeasure ? first.measure : measure }, tracks);
}

function showMarkers() {
  const [first, second] = sessions.map(({ run }) => (run ? getEditMarkers(run) : []));
  const markers = [first, second].flatMap((trackMarkers, track) =>
    trackMarkers.flatMap((marker) => {
      const isShared = [second, first][track].some((otherMarker) => isJsonEqual(otherMarker, marker));
      if (isShared) return track ? [] : [marker];
      return [{ ...marker, track, label: `${RUN_LABELS[track]}: ${marker.label}` }];
    }),
  );
  if (curve.tracks.length) curve.setMarkers(markers.sort((a, b) => a.generation - b.generation));
}

/** Once both runs have a history, plays from the fork generation if the URL has #play, or else seeks to the end. */
function startPlayback() {
  const runs = sessions.flatMap(({ run, history }) => (run && history.generation.length ? [run] : []));
  if (hasStarted || runs.length < sessions.length) return;
  hasStarted = true;
  // The common history would otherwise compress the range in which the runs differ.
  curve.fitStartGeneration = findForkGeneration(runs) ?? 0;
  showDifferences(runs).catch((error) => showFatalError(error.message));
  if (location.hash !== "#play") return playhead.moveToPosition(playhead.maxPosition);
  // Remove #play, so that a reload does not resume paused runs.
  history.replaceState(null, "", location.pathname + location.search);
  playhead.moveToPosition(findForkGeneration(runs) ?? 0);
  playhead.play();
}

if (ids.length === sessions.length) {
  page.append(
    ...sessions.map(createRunPanel),
    createElement("section", { className: "card timeline" }, playback, curve),
  );
  for (const name of ["best", "worst", "diversity"]) curve.toggleSeries(name);
  curve.onSeek = (position) => playhead.moveToPosition(position);
  playhead.addEventListener("move", () => {
    curve.axis = playhead.axis;
    curve.setPlayhead(playhead.position);
    for (const [axis, control] of axisButtons) control.ariaPressed = String(axis === playhead.axis);
  });
  sessions.forEach((session, index) => {
    session.addEventListener("scene", showCurve);
    session.addEventListener("history", () => curve.scheduleRedraw());
    session.addEventListener("state", showMarkers);
    for (const type of ["state", "history"]) session.addEventListener(type, startPlayback);
    // After a reconnection, the stream restarts at the latest generation.
    session.addEventListener("frame", () => {
      const isOutOfSync =
        hasStarted &&
        session.frame === session.latestFrame &&
        session.frame?.generation !== playhead.getGeneration(session);
      if (isOutOfSync) playhead.seek();
    });
    session.open(ids[index]);
  });
  bindKeys(
    {
      " ": () => playhead.togglePlayback(),
      ArrowRight: () => playhead.stepBy(1),
      ArrowLeft: () => playhead.stepBy(-1),
      Home: () => playhead.moveToPosition(0),
      End: () => playhead.moveToPosition(playhead.maxPosition),
      "+": () => playback.speed.adjustSpeed(1),
      "=": () => playback.speed.adjustSpeed(1),
      "-": () => playback.speed.adjustSpeed(-1),
      l: () => curve.toggleLogScale(),
    },
    {
      Space: "Play or pause",
      "→ ←": "One generation on, or back",
      "Home End": "The start, the end",
      "+ −": "Faster, slower",
      L: "Log scale",
    },
  );
} else {
  showFatalError("The address must name two runs, as in compare?runs=A,B.");
}
