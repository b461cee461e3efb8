import { ApiError } from "../api/client.js";
import { clamp } from "../lib/geometry.js";
import { GENERATION_AXIS } from "./axes.js";

/** @import { Axis } from "./axes.js" */
/** @import { Session } from "./session.js" */
/** @import { Frame } from "../api/types.js" */

const SEEK_TIMEOUT_SECONDS = 0.25;
const TICK_MS = 33;
/** The playback duration of a run that has no pace. */
const PLAYBACK_SECONDS = 20;

/**
 * A position in the history of one or more sessions, which it keeps synchronised. Moving it modifies no run.
 * It fires `move` (the position, pace or seek changed) and `end` (playing has reached the last generation).
 */
export class Playhead extends EventTarget {
  /** In the units of `axis`. Null while each session shows its newest generation. @type {number | null} */
  position = null;
  axis = GENERATION_AXIS;
  playing = false;
  /** The progress of a slow seek, from 0 to 1. @type {number | null} */
  progress = null;
  /** The last seek's error message, or "". */
  error = "";

  /** @type {number | null | undefined} */
  #pace;
  #isSeeking = false;
  #timer = 0;

  /** @param {Session[]} sessions */
  constructor(sessions) {
    super();
    this.sessions = sessions;
  }

  /** Generations per second; null is maximum speed. */
  get pace() {
    if (this.#pace !== undefined) return this.#pace;
    const maxGeneration = Math.max(...this.sessions.map(({ history }) => history.last));
    const sessionPace = this.sessions.find(({ setup }) => setup?.pace)?.setup?.pace;
    return sessionPace ?? Math.max(3, Number((maxGeneration / PLAYBACK_SECONDS).toPrecision(1)));
  }

  set pace(pace) {
    this.#pace = pace;
    this.#emitEvent("move");
  }

  /** The minimum end position of the live sessions or, if none is live, the maximum of all. */
  get maxPosition() {
    const liveEndPositions = this.sessions
      .filter(({ live }) => live)
      .map((session) => this.getEndPosition(session));
    return liveEndPositions.length
      ? Math.min(...liveEndPositions)
      : Math.max(...this.sessions.map((session) => this.getEndPosition(session)));
  }

  /** Returns the position of the latest generation of `session`. @param {Session} session */
  getEndPosition({ history }) {
    return this.axis.toPosition(history, history.last);
  }

  /** Returns the generation of `session` at the playhead. @param {Session} session */
  getGeneration({ history }) {
    return this.axis.toGeneration(history, this.position ?? Infinity);
  }

  /** Pauses and moves to `position`. @param {number | null} position */
  moveToPosition(position) {
    this.pause();
    this.#setPosition(position);
  }

  /** @param {number} generations Negative to go back. */
  stepBy(generations) {
    const referenceSession = this.#referenceSession;
    const target = clamp(
      this.getGeneration(referenceSession) + generations,
      0,
      referenceSession.history.last,
    );
    this.moveToPosition(this.axis.toPosition(referenceSession.history, target));
  }

  /** Switches to `axis`, converting the position by way of the reference session's generation. @param {Axis} axis */
  setAxis(axis) {
    const referenceSession = this.#referenceSession;
    const generation = this.getGeneration(referenceSession);
    this.axis = axis;
    this.#setPosition(axis.toPosition(referenceSession.history, generation));
  }

  togglePlayback() {
    if (this.playing) this.pause();
    else this.play();
  }

  play() {
    const isAtEnd =
      (this.position ?? Infinity) >= this.maxPosition && !this.sessions.some(({ live }) => live);
    this.playing = true;
    this.#setPosition(isAtEnd ? 0 : this.position);
    let previousTime = performance.now();
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      const now = performance.now();
      this.#advancePosition((now - previousTime) / 1000);
      previousTime = now;
    }, TICK_MS);
  }

  pause() {
    clearInterval(this.#timer);
    this.playing = false;
    this.#emitEvent("move");
  }

  /** The session that defines the step size: the unfinished one with the longest generations. */
  get #referenceSession() {
    const unfinishedSessions = this.sessions.filter(
      (session) => session.live || this.getEndPosition(session) >= (this.position ?? 0),
    );
    const candidates = unfinishedSessions.length ? unfinishedSessions : this.sessions;
    return candidates.toSorted(
      (a, b) =>
        this.#getGenerationLength(b) - this.#getGenerationLength(a) ||
        this.getEndPosition(b) - this.getEndPosition(a),
    )[0];
  }

  /** Returns the mean length of a generation of `session`, in axis units. @param {Session} session */
  #getGenerationLength(session) {
    const { history } = session;
    const start = this.axis.toPosition(history, 0);
    return history.last ? (this.getEndPosition(session) - start) / history.last : start || 1;
  }

  /** @param {number} seconds */
  #advancePosition(seconds) {
    if (this.progress !== null) return;
    const distance = seconds * (this.pace ?? Infinity) * this.#getGenerationLength(this.#referenceSession);
    this.#setPosition((this.position ?? 0) + (distance || 0));
    if ((this.position ?? 0) >= this.maxPosition) this.#emitEvent("end");
  }

  /** @param {number | null} position */
  #setPosition(position) {
    this.position = position === null ? null : clamp(position, 0, this.maxPosition);
    if (position === null) for (const session of this.sessions) session.showPastFrame(null);
    this.error = "";
    this.#emitEvent("move");
    this.seek();
  }

  /** Fetches and shows the frames at `position`. Only one seek is in flight, so a drag does not queue requests. */
  async seek() {
    if (this.#isSeeking) return;
    this.#isSeeking = true;
    try {
      for (let shownPosition = null; this.position !== null && this.position !== shownPosition;) {
        /** @type {number} */
        const target = this.position;
        const responses = await Promise.all(this.sessions.map((session) => this.#getFrame(session)));
        const pendingProgress = responses.flatMap((response) =>
          "progress" in response ? [response.progress] : [],
        );
        this.progress = pendingProgress.length ? Math.min(...pendingProgress) : null;
        if (!pendingProgress.length && this.position !== null) {
          for (const [index, session] of this.sessions.entries()) {
            session.showPastFrame(/** @type {Frame} */ (responses[index]));
          }
          shownPosition = target;
        }
        this.#emitEvent("move");
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.error = error.message;
      this.pause();
    } finally {
      this.#isSeeking = false;
      this.progress = null;
      this.#emitEvent("move");
    }
  }

  /** @param {Session} session @returns {Promise<Frame | {progress: number}>} */
  async #getFrame(session) {
    const generation = this.getGeneration(session);
    const cachedFrame = [session.frame, session.latestFrame].find(
      (frame) => frame?.generation === generation && frame.exact !== false,
    );
    return cachedFrame ?? session.fetchFrame(generation, SEEK_TIMEOUT_SECONDS);
  }

  /** @param {string} type */
  #emitEvent(type) {
    this.dispatchEvent(new Event(type));
  }
}
