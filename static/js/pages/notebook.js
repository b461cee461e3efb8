/** The page in the frame of a notebook widget. notebook-widget.js posts it the run's messages and the notebook's theme. */

import { showReadOnlyPlayer } from "../features/player/read-only-player.js";
import { RecordedSession } from "../state/recorded-session.js";
import { hasEnded } from "../state/status.js";
import { requireElement } from "../ui/dom.js";

const MAX_FRAME_COUNT = 800;

class NotebookSession extends RecordedSession {
  get live() {
    return this.run !== null && !hasEnded(this.run);
  }
}

const session = new NotebookSession();
session.bindStepping(showReadOnlyPlayer(session).playhead);
session.addRecording(JSON.parse(requireElement("#recording", HTMLScriptElement).text));

addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data.theme) document.documentElement.dataset.theme = data.theme;
  if (!data.recording) return;
  if (session.frames.length > MAX_FRAME_COUNT)
    session.frames = session.frames.filter((_, index) => index % 2 === 0);
  session.addRecording(JSON.parse(data.recording));
});
parent.postMessage("ready", "*");
