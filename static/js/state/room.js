import { ApiError, callApi } from "../api/client.js";
import { subscribeToStream } from "../api/stream.js";

/** @import { Session } from "./session.js" */
/** @import { Json, PollOption, PresenterRoom, RoomDisplay } from "../api/types.js" */

/** @typedef {Partial<Omit<RoomDisplay, "turn" | "html">>} DisplayState */
/** @typedef {{question: string, options: (string | Partial<PollOption>)[], picks?: number, key?: string, run?: string}} Question */

const ROOM_STORAGE_KEY = `evoscope-room ${document.baseURI}`;
const PAGE_ID = crypto.getRandomValues(new Uint32Array(2)).join("-");
const RETRY_DELAY_MS = 1000;
const WITHOUT_PICTURES = { run: null, rival: null, generation: null, figure: null };
/** What to omit from a refused display, in turn, so that guests never stay on the previous one. */
const DISPLAY_FALLBACKS = [WITHOUT_PICTURES, { ...WITHOUT_PICTURES, poll: null, right: null }];

/**
 * The presenter's client for a room. Fires `change`.
 * The page's display and poll are one document, which is sent until the server acknowledges it.
 */
class PresenterRoomClient extends EventTarget {
  /** Null while no room is open. @type {PresenterRoom | null} */
  state = null;
  /** The tracked session, which a race uses. @type {Session | null} */
  session = null;
  /** The latest command's error, or null. @type {ApiError | null} */
  lastError = null;

  /** @type {string | null} */
  #code = null;
  /** Null until this page sets a display, so that the guests' display stays unchanged. @type {DisplayState | null} */
  #display = null;
  /** @type {Question | null} */
  #question = null;
  /** @type {number[] | null} */
  #correctOptions = null;
  /** The last display that the server answered, as JSON. */
  #acknowledgedJson = "";
  #retryTimer = 0;
  #unsubscribe = () => {};
  #trackingController = new AbortController();
  #commandQueue = Promise.resolve();

  constructor() {
    super();
    // An embed has no room, and reading `localStorage` throws in a frame whose cookies are blocked.
    if (document.documentElement.dataset.role === "reader") return;
    this.#subscribeToRoom(localStorage.getItem(ROOM_STORAGE_KEY));
    addEventListener(
      "storage",
      ({ key, newValue }) => key === ROOM_STORAGE_KEY && this.#subscribeToRoom(newValue),
    );
    // With several tabs, the visible one controls the room.
    document.addEventListener("visibilitychange", () => {
      this.#acknowledgedJson = "";
      this.#syncDisplay();
    });
  }

  /** Sends `display` to the guests. Omitted fields are cleared. @param {DisplayState} display */
  setDisplay(display) {
    this.#trackingController.abort();
    this.session = null;
    return this.#updateDisplay(display);
  }

  /**
   * Displays the run of `session`, across restarts and rewinds, until the next `setDisplay` or `trackSession`.
   * @param {Session} session @param {DisplayState} captions @param {Session} [comparisonSession] Displayed before `session`.
   */
  trackSession(session, captions = {}, comparisonSession = undefined) {
    this.#trackingController.abort();
    this.#trackingController = new AbortController();
    this.session = session;
    const updateDisplay = () => {
      const { run, setup, frame, latestFrame: newest } = session;
      // Keep the guests' display unchanged while the page loads.
      if (!setup && !captions.title && !captions.caption) return this.#commandQueue;
      return this.#updateDisplay({
        ...captions,
        run: run?.id,
        rival: comparisonSession?.run?.id,
        generation: frame === newest ? null : frame?.generation,
      });
    };
    for (const type of ["state", "frame"])
      session.addEventListener(type, updateDisplay, { signal: this.#trackingController.signal });
    comparisonSession?.addEventListener("state", updateDisplay, { signal: this.#trackingController.signal });
    return updateDisplay();
  }

  /** Opens this page's poll on `question`, or ends it if that is null. Repeating a question keeps its answers. @param {Question | null} question */
  setPoll(question) {
    [this.#question, this.#correctOptions] = [question, null];
    return this.#syncDisplay();
  }

  /** Closes this page's poll to answers, and shows the guests the tally. @param {number | number[]} correctOptions Zero-based indices. */
  revealPoll(correctOptions = []) {
    this.#correctOptions = [correctOptions].flat();
    return this.#syncDisplay();
  }

  /** Ends this page's poll with a keepalive request, which completes after the page unloads. */
  withdrawPoll() {
    const url = `api/rooms/${this.#code}/showing/poll?page=${PAGE_ID}`;
    if (this.#code && this.#question) fetch(url, { method: "DELETE", keepalive: true }).catch(() => {});
    [this.#question, this.#correctOptions, this.#acknowledgedJson] = [null, null, ""];
  }

  /** The question that this page last set. */
  get question() {
    return this.#question;
  }

  /** The poll that was asked from the Class dialog or by REST, which guests see in place of the page's. */
  get askedPoll() {
    const { poll, page_poll: pagePoll } = this.state ?? {};
    return poll && poll.id !== pagePoll?.id ? poll : null;
  }

  /** Creates a room and presents to it, or rejects with an `ApiError`. */
  async open() {
    this.presentRoom((await callApi("POST", "rooms", {})).code);
  }

  /** Presents to the room `code` from this browser, or to none if it is null. @param {string | null} code */
  presentRoom(code) {
    if (code) localStorage.setItem(ROOM_STORAGE_KEY, code);
    else localStorage.removeItem(ROOM_STORAGE_KEY);
    this.#subscribeToRoom(code);
  }

  /**
   * Queues a request to the room's `path`. Never rejects: errors are stored in `lastError`.
   * @param {string} method @param {string} path After `rooms/CODE`. @param {Json} [body]
   */
  sendCommand(method, path, body) {
    return this.#enqueueTask(async (code) => {
      this.lastError = await tryRequest(method, `rooms/${code}${path}`, body);
      this.dispatchEvent(new Event("change"));
    });
  }

  /** Queues `task`, which is skipped unless the same room is then open. @param {(code: string) => Promise<void>} task */
  #enqueueTask(task) {
    const code = this.#code;
    if (code)
      this.#commandQueue = this.#commandQueue.then(() => (code === this.#code ? task(code) : undefined));
    return this.#commandQueue;
  }

  /** @param {DisplayState} display */
  #updateDisplay(display) {
    if (JSON.stringify(display) === JSON.stringify(this.#display)) return this.#commandQueue;
    this.#display = display;
    return this.#syncDisplay();
  }

  /** Queues a request with the display and poll that are current when its turn comes. */
  #syncDisplay() {
    return this.#enqueueTask(async (code) => {
      const body = { ...this.#display, poll: this.#question, right: this.#correctOptions, page: PAGE_ID };
      const json = JSON.stringify(body);
      if (document.hidden || !(this.#display || this.#question) || json === this.#acknowledgedJson) return;
      clearTimeout(this.#retryTimer);
      this.#acknowledgedJson = json;
      for (const omissions of [{}, ...DISPLAY_FALLBACKS]) {
        const error = await tryRequest("PUT", `rooms/${code}/showing`, { ...body, ...omissions });
        if (!error) return;
        if (error.isTransient || error.status >= 500) {
          this.#acknowledgedJson = "";
          this.#retryTimer = setTimeout(() => this.#syncDisplay(), RETRY_DELAY_MS);
          return;
        }
      }
    });
  }

  /** @param {string | null} code */
  #subscribeToRoom(code) {
    this.#unsubscribe();
    [this.#code, this.lastError, this.#acknowledgedJson] = [code, null, ""];
    this.#setState(null);
    if (!code) return;
    this.#unsubscribe = subscribeToStream(
      `rooms/${code}/stream`,
      (message) => this.#setState(message),
      (connection) => {
        if (connection === "open") this.#syncDisplay();
        if (connection === "gone") this.presentRoom(null);
      },
    );
  }

  /** @param {PresenterRoom | null} state */
  #setState(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}

/** Sends `method` to `path`, and resolves to its error or null. @param {string} method @param {string} path @param {Json} [body] */
function tryRequest(method, path, body) {
  return callApi(method, path, body).then(
    () => null,
    (error) => (error instanceof ApiError ? error : new ApiError(0, String(error))),
  );
}

export const room = new PresenterRoomClient();
