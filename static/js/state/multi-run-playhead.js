import { Playhead } from "./playhead.js";

/** @import { Session } from "./session.js" */

const MAX_PACE = 1_000_000;

/** A playhead over several runs, which also resumes, pauses and steps the live ones. */
export class MultiRunPlayhead extends Playhead {
  /** @param {Session[]} sessions */
  constructor(sessions) {
    super(sessions);
    this.addEventListener("end", () => this.#handlePlaybackEnd());
  }

  get pace() {
    return super.pace;
  }

  /** Also sets `pace` on each live run, except those at maximum speed. */
  set pace(pace) {
    super.pace = pace;
    for (const session of this.sessions) {
      const sessionPace = session.setup?.pace;
      if (session.live && sessionPace) session.setPace(pace ?? MAX_PACE);
    }
  }

  togglePlayback() {
    super.togglePlayback();
    if (!this.playing) for (const session of this.sessions) session.setPlaying(false);
  }

  /** Steps by `generations`. A forward step first advances paused runs that lack the next generation. @param {number} generations */
  async stepBy(generations) {
    if (generations > 0) {
      const pausedSessions = this.#laggingSessions.filter((session) => !session.playing);
      const stepPromises = pausedSessions.map((session) => {
        const historyReceived = new Promise((resolve) =>
          session.addEventListener("history", resolve, { once: true }),
        );
        return session.stepGeneration().then(() => session.live && !session.lastError && historyReceived);
      });
      await Promise.all(stepPromises);
    }
    super.stepBy(generations);
  }

  /** The live sessions whose latest generation is at the playhead. */
  get #laggingSessions() {
    return this.sessions.filter(
      (session) => session.live && this.getGeneration(session) >= session.history.last,
    );
  }

  #handlePlaybackEnd() {
    if (this.sessions.some(({ lastError }) => lastError) || !this.sessions.some(({ live }) => live))
      this.pause();
    else for (const session of this.#laggingSessions) if (!session.playing) session.setPlaying(true);
  }
}
