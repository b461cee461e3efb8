import { Session } from "./session.js";

/** @import { Frame, RunMessage } from "../api/types.js" */
/** @import { Playhead } from "./playhead.js" */

/** Stream messages, and frames in generation order. @typedef {{messages: RunMessage[], frames: Frame[]}} Recording */

/** A session with no server, which rewinds among the frames that it has been given. */
export class RecordedSession extends Session {
  /** @type {Frame[]} */
  frames = [];

  get live() {
    return false;
  }

  /** Applies the messages of `recording`. Its frames replace those from their first generation on. @param {Recording} recording */
  addRecording({ messages, frames }) {
    for (const message of messages) this.handleMessage(message);
    if (!frames.length) return;
    const allFrames = [
      ...this.frames.filter(({ generation }) => generation < frames[0].generation),
      ...frames,
    ];
    this.frames = allFrames.filter((frame, index) => frame.generation !== allFrames[index + 1]?.generation);
    this.handleMessage(frames[frames.length - 1]);
  }

  /** @param {number} generation */
  async fetchFrame(generation) {
    return this.frames[this.#findFrameIndex(generation)];
  }

  async fetchIndividualFrame() {
    return null;
  }

  /** Makes `playhead` step by recorded frame, not by generation. @param {Playhead} playhead */
  bindStepping(playhead) {
    playhead.stepBy = (offset) => {
      const frameIndex = this.#findFrameIndex(playhead.getGeneration(this));
      const frame = this.frames[frameIndex + offset] ?? this.frames[frameIndex];
      if (frame) playhead.moveToPosition(frame.generation);
    };
  }

  /** Returns the index of the last frame at or before `generation`. @param {number} generation */
  #findFrameIndex(generation) {
    return Math.max(
      this.frames.findLastIndex((frame) => frame.generation <= generation),
      0,
    );
  }
}
