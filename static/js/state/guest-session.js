import { ApiError, callApi } from "../api/client.js";
import { subscribeToStream } from "../api/stream.js";
import { Session } from "./session.js";

/** @import { GuestRoom, GuestState, PollAnswer } from "../api/types.js" */

const RETRY_DELAY_MS = 2000;

/** A guest's connection to a room. Keeps `session` subscribed to the presenter's run, and fires `change`. */
export class GuestSession extends EventTarget {
  session = new Session();
  /** The second run of a comparison, if any. */
  comparisonSession = new Session();
  /** @type {GuestRoom | null} */
  state = null;
  /** @type {GuestState | null} */
  guestState = null;
  /** @type {import("../api/stream.js").ConnectionState} */
  connection = "open";
  /** An unacknowledged answer, which is resent until the server replies. @type {PollAnswer | null} */
  pendingAnswer = null;

  #subscriptionKey = "";
  #retryTimer = 0;
  #sendQueue = Promise.resolve();

  constructor() {
    super();
    // Each connection resends the scene, which clears the session's past frame.
    this.session.addEventListener("state", () => this.#syncPastFrame());
  }

  /** Joins the room `enteredCode` and returns its canonical code, or rejects with an `ApiError`. @param {string} enteredCode */
  async joinRoom(enteredCode) {
    const { code } = await callApi("POST", "join", { code: enteredCode });
    subscribeToStream(
      `join/${code}/stream`,
      (message) => {
        if (message.type === "you") this.guestState = message;
        else this.state = message;
        this.#syncSessions();
      },
      (connection) => {
        this.connection = connection;
        if (connection === "open") this.#sendAnswer();
        if (connection === "gone") this.state = null;
        // The run's websocket may have been rejected in the meantime, so resubscribe.
        if ([this.session, this.comparisonSession].some(({ connection }) => connection === "gone"))
          this.#subscriptionKey = "";
        this.#syncSessions();
      },
    );
    return /** @type {string} */ (code);
  }

  /** The options that this guest has chosen in the open poll. */
  get picks() {
    return (
      [this.pendingAnswer, this.guestState?.answer].find(
        (answer) => answer && answer.poll === this.state?.poll?.id,
      )?.picks ?? []
    );
  }

  /** Selects `option`, or deselects it if the poll allows multiple picks. @param {number} option */
  toggleOption(option) {
    const poll = this.state?.poll;
    if (!poll) return;
    const otherPicks = this.picks.filter((selectedOption) => selectedOption !== option);
    const isDeselection = poll.picks > 1 && otherPicks.length < this.picks.length;
    this.pendingAnswer = {
      poll: poll.id,
      picks: isDeselection ? otherPicks : [...otherPicks, option].slice(-poll.picks),
    };
    this.#syncSessions();
    this.#sendAnswer();
  }

  /** Submits `tour` to the race as `nickname`, and returns its formatted length. @param {string} nickname @param {number[]} tour */
  async submitTour(nickname, tour) {
    const { text, you } = await callApi("POST", "join/tours", { race: this.state?.race?.id, nickname, tour });
    this.guestState = you;
    this.#syncSessions();
    return /** @type {string} */ (text);
  }

  /** Queues `pendingAnswer`. Requests are serialised, so that the last selection wins. */
  #sendAnswer() {
    this.#sendQueue = this.#sendQueue.then(async () => {
      const answer = this.pendingAnswer;
      if (!answer) return;
      try {
        this.guestState = (await callApi("PUT", "join/answer", answer)).you;
      } catch (error) {
        if (!(error instanceof ApiError) || error.status === 0 || error.status >= 500) {
          clearTimeout(this.#retryTimer);
          this.#retryTimer = setTimeout(() => this.#sendAnswer(), RETRY_DELAY_MS);
          return;
        }
      }
      if (this.pendingAnswer === answer) this.pendingAnswer = null;
      this.#syncSessions();
    });
  }

  #syncSessions() {
    const { run, rival: comparisonRunId, turn } = this.state?.showing ?? {};
    const subscriptionKey = `${run} ${comparisonRunId} ${turn}`;
    if (subscriptionKey !== this.#subscriptionKey) {
      this.#subscriptionKey = subscriptionKey;
      if (run) this.session.open(run, `join/runs/${run}/stream`);
      else this.session.close();
      if (comparisonRunId)
        this.comparisonSession.open(comparisonRunId, `join/runs/${comparisonRunId}/stream`);
      else this.comparisonSession.close();
    }
    this.#syncPastFrame();
    this.dispatchEvent(new Event("change"));
  }

  #syncPastFrame() {
    const { session } = this;
    const past = this.state?.past ?? null;
    if (session.run && (!past || past.generation !== session.frame?.generation)) session.showPastFrame(past);
  }
}
