import { describeStopReason, STATUS_TITLES } from "../../state/status.js";
import { requireElement, setText } from "../../ui/dom.js";
import { bindKeys } from "../../ui/keys.js";
import { initPresentationMenu } from "../../ui/presentation-mode.js";
import { Player } from "./player.js";

/**
 * Fills templates/watching.html with a player that can rewind a session, but not control it.
 * @param {import("../../state/session.js").Session} session @param {string} statusNote Appended to the run's status.
 */
export function showReadOnlyPlayer(session, statusNote = "") {
  const player = new Player(session, { editable: false });
  const { playhead, playback } = player;
  const statusElement = requireElement("#outcome", HTMLElement);

  // Overrides the visibility that `Player` has just set: the run controls are always hidden here.
  const showControls = () => {
    player.transport.hidden = true;
    playback.hidden = !player.isRewound && (session.live || !session.run);
  };
  const showRun = () => {
    const { run, connection } = session;
    if (!run) return;
    setText(requireElement("#title", HTMLElement), run.name || run.title);
    document.title = `${run.name || run.title} · Evoscope`;
    statusElement.dataset.status = connection === "lost" ? "lost" : run.status;
    setText(statusElement.children[0], connection === "lost" ? "Reconnecting…" : STATUS_TITLES[run.status]);
    setText(statusElement.children[1], [describeStopReason(run), statusNote].filter(Boolean).join(" · "));
    showControls();
  };
  playback.defaultTitle = "Replay";
  playhead.addEventListener("move", showControls);
  session.addEventListener("state", showRun);
  requireElement("#watch", HTMLElement).append(player);
  showControls();

  initPresentationMenu(requireElement("#menu", HTMLElement));
  bindKeys(
    {
      " ": () => !playback.hidden && playhead.togglePlayback(),
      ArrowRight: () => player.isRewound && player.stepBy(1),
      ArrowLeft: () => player.stepBy(-1),
      Home: () => session.frame && playhead.moveToPosition(0),
      End: () => playhead.moveToPosition(null),
      "+": () => playback.speed.adjustSpeed(1),
      "=": () => playback.speed.adjustSpeed(1),
      "-": () => playback.speed.adjustSpeed(-1),
      l: () => player.curve.toggleLogScale(),
    },
    {
      Space: "Play or pause the replay",
      "→ ←": "One generation on, or back",
      "Home End": "The start, the end",
      "+ −": "Faster, slower",
      L: "Log scale",
    },
  );
  return player;
}
