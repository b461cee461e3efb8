/** An exported replay, which embeds a sample of the run's frames and needs no server. */

import { showReadOnlyPlayer } from "../features/player/read-only-player.js";
import { formatNumber } from "../lib/format.js";
import { RecordedSession } from "../state/recorded-session.js";
import { requireElement } from "../ui/dom.js";

/** @type {import("../state/recorded-session.js").Recording} */
const recording = JSON.parse(requireElement("#recording", HTMLScriptElement).text);
const { frames } = recording;
const lastFrame = frames[frames.length - 1];

const session = new RecordedSession();
const samplingNote = `this file shows ${formatNumber(frames.length)} of its ${formatNumber(lastFrame.generation + 1)} generations`;
const { playhead } = showReadOnlyPlayer(session, frames.length > lastFrame.generation ? "" : samplingNote);

session.bindStepping(playhead);
session.addRecording(recording);
playhead.moveToPosition(lastFrame.generation ? 0 : null);
