import { formatNumber } from "../lib/format.js";
import { fitBox } from "../lib/geometry.js";
import { TrackPlayer } from "../lib/track-player.js";
import { View } from "../lib/view.js";
import { drawArena, drawMatch, drawRoutes } from "./robots/arena.js";
import { drawNetwork } from "./robots/network.js";
import { drawOutcome, drawScore, drawTrials, OPPONENT_LABELS } from "./robots/score.js";

/** @import { Box } from "../lib/geometry.js" */
/** @import { Track } from "../lib/track-player.js" */
/** @import { Frame } from "../api/types.js" */

/**
 * Lengths are in tiles.
 * @typedef {object} ScenePicture
 * @property {number} width
 * @property {number} height
 * @property {number[][]} blocks The walls: x, y, width and height.
 * @property {number[][]} flags The best team's flag, then the opponent's.
 * @property {number} base The radius of a base.
 * @property {number} reach The distance within which a flag is captured.
 * @property {number} radius The robot radius.
 * @property {number} range The sensor range.
 * @property {number[]} rays The sensor angles, relative to the heading.
 * @property {number} neurons
 * @property {number} largest_weight
 * @property {number} stride Simulation steps per track row.
 * @property {number} steps The step limit, after which a match is a draw.
 */
/**
 * @typedef {object} Match
 * @property {-1 | 0 | 1} outcome From the best team's perspective.
 * @property {Track[]} tracks The best team's robots, then as many opponents.
 * @property {number} star The index of the robot whose `signals` were recorded.
 * @property {number[][]} signals Two wheel outputs, the sensor inputs and the hidden activations, in hundredths.
 */
/**
 * @typedef {object} FramePicture
 * @property {number[][]} weights Per hidden neuron: the sensor weights, then the speed and turn output weights.
 * @property {Record<Opponent, Match>} matches
 * @property {number[][][]} routes Other teams' routes in their matches against the best team.
 * @property {number[][] | null} trials Rows of a generation and the fractions won and lost against random teams and the script.
 */
/** @typedef {keyof typeof OPPONENT_LABELS} Opponent */

const ROWS_PER_SECOND = 11;

/**
 * Shows a match of the best team, its network's activations and its results against fixed opponents.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class RobotsView extends View {
  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    { id: "runner_up", type: "toggle", label: "Runner-up", hint: "Play the second best team.", on: true },
    { id: "random", type: "toggle", label: "Random team", hint: "Play a team like those of generation 0." },
    { id: "script", type: "toggle", label: "Scripted team", hint: "Play a written program that has a map." },
    { id: "new", type: "action", label: "New maze", edits: true },
  ];

  /** @type {Opponent} */
  opponent = "runner_up";
  /** @type {TrackPlayer<Frame<FramePicture>>} */
  player = new TrackPlayer(this, {
    steps: (frame) => frame.picture.matches[this.opponent].tracks[0].length,
    rate: ROWS_PER_SECOND,
    rest: 1.2,
    still: this.poster ? 0.72 : 1,
  });

  onSceneChange() {
    this.player.queueRecording(null);
  }

  /** @param {Frame<FramePicture>} frame */
  onFrameChange(frame) {
    this.player.queueRecording(frame);
  }

  onPlaybackChange() {
    if (!this.playing && this.player.recording !== this.frame) this.player.playLatest();
  }

  /** @param {string} id */
  onToolUse(id) {
    const { problem } = this.scene;
    if (id === "new") {
      this.submitEdit({ ...problem, maze: problem.maze + 1 });
      return;
    }
    this.opponent = /** @type {Opponent} */ (id);
    this.activeTools = new Set([id]);
    this.player.playLatest();
  }

  /** The match being played back, which may be from an earlier generation than `frame`. */
  get match() {
    return this.player.recording?.picture.matches[this.opponent] ?? null;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    this.player.advanceTime();
    const { score, field, network, trials } = this.#computeLayout();
    const { match, player } = this;
    const area = fitBox(field, this.scene.picture.width, this.scene.picture.height);
    if (score) drawScore(this, { ...score, x: area.x, y: area.y - score.height, width: area.width });
    if (network) drawNetwork(this, network);
    if (trials && !this.frame?.alone) drawTrials(this, trials);
    context.save();
    context.translate(area.x, area.y);
    context.scale(area.scale, area.scale);
    drawArena(this, () => {
      if (!match || !player.recording) return;
      drawRoutes(this, player.recording.picture.routes);
      drawMatch(this, match);
    });
    context.restore();
    if (match && !this.poster) drawOutcome(this, match, area);
  }

  /** Sizes the arena first, then adds the panels that fit beside or below it. @returns {{field: Box, score?: Box, network?: Box, trials?: Box}} */
  #computeLayout() {
    const { box, em } = this;
    if (this.poster) return { field: box };
    const aspectRatio = this.scene.picture.width / this.scene.picture.height;
    const score = { ...box, height: 1.9 * em };
    const field = { ...box, y: box.y + score.height, height: box.height - score.height };
    const spareWidth = box.width - field.height * aspectRatio;
    if (spareWidth > 7 * em) {
      const width = Math.min(Math.max(spareWidth - 1.2 * em, 17 * em), 26 * em);
      const sidebar = { ...box, x: box.x + box.width - width, width };
      const height = Math.min(0.33 * box.height, 12 * em);
      return {
        score,
        field: { ...field, width: box.width - width - 1.2 * em },
        network: { ...sidebar, height: box.height - height - 0.6 * em },
        trials: { ...sidebar, y: box.y + box.height - height, height },
      };
    }
    const height = Math.min(field.height, box.width / aspectRatio);
    const top = field.y + height + 0.6 * em;
    const lowerBox = { ...box, y: top, height: box.y + box.height - top };
    if (lowerBox.height < 4 * em) return { score, field };
    if (lowerBox.height < 10 * em) return { score, field: { ...field, height }, trials: lowerBox };
    const width = (box.width - em) / 2;
    return {
      score,
      field: { ...field, height },
      network: { ...lowerBox, width },
      trials: { ...lowerBox, x: box.x + width + em, width },
    };
  }

  getSummary() {
    const outcome = this.frame?.picture.matches[this.opponent].outcome;
    if (!this.frame || outcome === undefined) return "A maze with a flag in two opposite corners.";
    const result = ["loses to", "draws with", "beats"][outcome + 1];
    const opponent = OPPONENT_LABELS[this.opponent].toLowerCase();
    return `The champion of generation ${formatNumber(this.frame.generation)} ${result} the ${opponent}.`;
  }
}
