import { Session } from "../../state/session.js";
import { describeStopReason, hasEnded } from "../../state/status.js";

/** @import { Json } from "../../api/types.js" */

/** After this long at maximum speed, the runs may be stopped: their target may be unreachable. */
const SKIP_TIMEOUT_MS = 3000;

/** Controls a step's runs as a group. Fires `change`. */
export class RunGroup extends EventTarget {
  /** Whether `runToCompletion` has exceeded `SKIP_TIMEOUT_MS`. */
  isOverdue = false;

  #overdueTimer = 0;
  #isDisposed = false;
  #pendingRestartCount = 0;

  /** @param {Json[]} configs */
  constructor(configs) {
    super();
    this.sessions = configs.map(() => Object.assign(new Session(), { scratch: true }));
    for (const session of this.sessions) {
      for (const type of ["state", "commandend"])
        session.addEventListener(type, () => this.#dispatchChange());
    }
    this.restartAll(configs, false);
  }

  get isPlaying() {
    return this.sessions.some((session) => session.playing);
  }

  get haveEnded() {
    return !this.#pendingRestartCount && this.sessions.every(({ run }) => run && hasEnded(run));
  }

  /** The first error message of any session, or "". */
  get errorMessage() {
    const messages = this.sessions.map(({ lastError, run, connection, isRevoked }) => {
      if (isRevoked) return "Access has ended. Ask the host of this server.";
      if (connection === "lost") return "Reconnecting…";
      if (connection === "gone") return "The run is gone from the server. Press R to start it again.";
      return lastError?.message ?? (run?.status === "cancelled" ? describeStopReason(run) : run?.error);
    });
    return messages.find(Boolean) ?? "";
  }

  /** Restarts with `configs`. If `play` is true, resumes once every run has reached generation 0. @param {Json[]} configs @param {boolean} play */
  async restartAll(configs, play) {
    this.#pendingRestartCount++;
    clearTimeout(this.#overdueTimer);
    [this.#overdueTimer, this.isOverdue] = [0, false];
    await Promise.all(
      this.sessions.map(async (session, index) => {
        await session.loadDraft(configs[index]);
        if (!session.lastError && !this.#isDisposed) await session.stepGeneration();
      }),
    );
    if (this.#isDisposed) this.dispose();
    else if (play) await this.setPlaying(true);
    this.#pendingRestartCount--;
    this.#dispatchChange();
  }

  /** @param {boolean} isPlaying */
  async setPlaying(isPlaying) {
    await Promise.all(this.sessions.map((session) => session.setPlaying(isPlaying)));
  }

  /** Resolves when no restart is pending. */
  waitUntilReady() {
    return this.#waitUntil(() => !this.#pendingRestartCount);
  }

  /** Finishes all runs at maximum speed, stopping any that waits for ratings. @returns {Promise<string[]>} The runs' ids. */
  async runToCompletion() {
    await this.waitUntilReady();
    this.#overdueTimer ||= setTimeout(() => {
      this.isOverdue = true;
      this.#dispatchChange();
    }, SKIP_TIMEOUT_MS);
    const liveSessions = this.sessions.filter((session) => session.live);
    await Promise.all(liveSessions.map((session) => session.setPace(null)));
    await this.setPlaying(true);
    await this.#waitUntil(
      () => liveSessions.every(({ live, waiting }) => !live || waiting) || Boolean(this.errorMessage),
    );
    await Promise.all(liveSessions.filter(({ waiting }) => waiting).map((session) => session.stop()));
    await this.#waitUntil(() => this.haveEnded || Boolean(this.errorMessage));
    if (!this.haveEnded) throw new Error(this.errorMessage);
    return this.sessions.map(({ run }) => run?.id ?? "");
  }

  /** Finishes all runs at their current generation. */
  async stopAll() {
    await Promise.all(this.sessions.map((session) => session.stop()));
  }

  dispose() {
    this.#isDisposed = true;
    for (const session of this.sessions) session.discardRun();
  }

  /** @param {() => boolean} condition @returns {Promise<void>} */
  #waitUntil(condition) {
    return new Promise((resolve) => {
      const checkCondition = () =>
        condition() ? resolve() : this.addEventListener("change", checkCondition, { once: true });
      checkCondition();
    });
  }

  #dispatchChange() {
    if (!this.#isDisposed) this.dispatchEvent(new Event("change"));
  }
}
