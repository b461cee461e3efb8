import { room } from "./room.js";

/** @import { Session } from "./session.js" */

const MAX_PICKS = 3;

/** The room's poll on the generation that awaits ratings. Does nothing while no room is open. */
export class GenerationPoll {
  /** @type {import("./room.js").Question | null} */
  #question = null;

  /** Opens a poll on the latest generation of `session`, unless it is already open. @param {Session} session */
  open({ run, scene, latestFrame: newest }) {
    const key = `${run?.id} ${newest?.generation}`;
    const isAlreadyOpen = key === this.#question?.key && room.question;
    if (!run || !scene || !newest || isAlreadyOpen) return;
    /** @type {number[][]} */
    const candidates = newest.picture.candidates;
    this.#question = {
      question: `Generation ${newest.generation}: who should breed?`,
      options: candidates.map((genes, index) => ({
        label: `#${index}`,
        picture: [scene.kind, ...genes].join(" "),
      })),
      picks: Math.min(MAX_PICKS, candidates.length - 1),
      key,
      run: run.id,
    };
    room.setPoll(this.#question);
  }

  close() {
    if (this.#question && room.question === this.#question) room.setPoll(null);
    this.#question = null;
  }

  /** The room's poll if it matches `#question`, or else null. */
  get poll() {
    const [poll, question] = [room.state?.page_poll, this.#question];
    const isSamePoll =
      poll?.question === question?.question &&
      JSON.stringify(poll?.options) === JSON.stringify(question?.options);
    return (isSamePoll && poll) || null;
  }
}
