/** The page of a read-only link. */

import { callApi } from "../api/client.js";
import { showReadOnlyPlayer } from "../features/player/read-only-player.js";
import { Session } from "../state/session.js";
import { requireElement } from "../ui/dom.js";

const POLL_INTERVAL_MS = 3000;

const path = /** @type {const} */ (`watch/${document.body.dataset.secret}`);

class LinkedSession extends Session {
  async fetchIndividualFrame() {
    return null;
  }

  /** @param {number} generation */
  fetchFrame(generation) {
    return callApi("GET", `${path}/generations/${generation}/frame`);
  }
}

const session = new LinkedSession();
const player = showReadOnlyPlayer(session);
const openStream = () => session.open("", `${path}/stream`);

function showRevokedNotice() {
  player.playhead.pause();
  session.close();
  document.title = "Evoscope";
  for (const selector of [".top", "#watch"]) document.querySelector(selector)?.remove();
  requireElement("#gone", HTMLElement).hidden = false;
}

/** Polls for revocation or continuation, since the stream closes when the run ends. */
async function pollLinkStatus() {
  if (session.connection !== "ended" || document.hidden) return;
  try {
    const { status, generation } = await callApi("GET", path);
    if (session.run && (status !== session.run.status || generation !== session.run.generation)) openStream();
  } catch (error) {
    if (/** @type {import("../api/client.js").ApiError} */ (error).status === 404) showRevokedNotice();
  }
}

session.addEventListener("state", () => session.connection === "gone" && showRevokedNotice());
setInterval(pollLinkStatus, POLL_INTERVAL_MS);
openStream();
