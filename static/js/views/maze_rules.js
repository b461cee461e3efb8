import { formatCount, formatNumber } from "../lib/format.js";
import { clamp } from "../lib/geometry.js";
import { interpolatePose, TrackPlayer } from "../lib/track-player.js";
import { drawTree, layOutTree, parseTree } from "../lib/tree.js";
import { MazeGrid } from "./maze/grid.js";
import MazeView from "./maze.js";
import { MazeThumbnails } from "./maze_rules/thumbnails.js";

/** @import { Box } from "../lib/geometry.js" */
/** @import { Layout, TreeNode } from "../lib/tree.js" */
/** @import { Walls } from "./maze/grid.js" */
/** @typedef {{heading: number, others: Walls[], unseen: Walls[]}} SceneExtras */

/**
 * The frame's data on the best individual. `log` has the leaf, cell and heading of each action.
 * @typedef {object} BestProgram
 * @property {string[]} program
 * @property {number[][]} log
 * @property {boolean[]} reached For each training maze.
 * @property {{mazes: number, solved: number, marches: {reached: boolean, route: string}[]}} trial
 */

/** A `track` row has x, y, the heading and the last executed leaf. @typedef {{key: string, nodes: TreeNode[], track: number[][]}} Recording */

const [ACTIONS_PER_SECOND, SLOW_ACTIONS_PER_SECOND] = [9, 1.5];
const MAX_PLAYBACK_STEPS = 400; // A longer route plays several actions per step.
/** @type {Record<string, string>} */
const ACTION_LABELS = { step: "step", "↺": "turn left", "↻": "turn right" };

/** Shows the maze and its agents beside the best program, with the executing branch highlighted. */
export default class MazeRulesView extends MazeView {
  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    ...MazeView.EDIT_TOOLS.filter(({ id }) => id !== "clear"),
    { id: "slow", type: "toggle", label: "Slow", hint: "Follow the program one action at a time." },
    {
      id: "trial",
      type: "toggle",
      label: "Try it in new mazes",
      hint: "Mazes that it was never trained on.",
    },
  ];

  #player = this.#createPlayer();
  /** @type {Layout | null} */
  #layout = null;
  /** @type {Record<"others" | "unseen", MazeThumbnails> | null} */
  #thumbnails = null;

  get #extras() {
    return /** @type {SceneExtras} */ (/** @type {unknown} */ (this.scene.picture));
  }

  get #bestProgram() {
    return /** @type {BestProgram | undefined} */ (/** @type {unknown} */ (this.frame?.picture));
  }

  /** The two panels: side by side, or stacked on a narrow screen. */
  get #panels() {
    const { box, em } = this;
    if (!this.poster && box.width < box.height * 1.4) {
      const height = box.height * 0.56;
      return [
        { ...box, height },
        { ...box, y: box.y + height + em * 0.9, height: box.height - height - em * 0.9 },
      ];
    }
    const width = box.width * 0.56;
    return [
      { ...box, width },
      { ...box, x: box.x + width + em, width: box.width - width - em },
    ];
  }

  /** The height for the other training mazes, below their caption. */
  get #stripHeight() {
    const { em, poster } = this;
    const [{ width }] = this.#panels;
    return poster || width < em * 27 || !this.#extras.others.length
      ? 0
      : Math.min(width / 12, em * 4) + em * 1.7;
  }

  get mazeBox() {
    const [box] = this.#panels;
    return { ...box, height: box.height - this.#stripHeight };
  }

  onSceneChange() {
    super.onSceneChange();
    this.#player.queueRecording(null);
  }

  onAppearanceChange() {
    super.onAppearanceChange();
    this.#layout = this.#thumbnails = null;
  }

  onFrameChange() {
    super.onFrameChange();
    const bestProgram = this.#bestProgram;
    if (!bestProgram || String(bestProgram.program) === this.#player.recording?.key) return;
    const { grid } = this;
    const nodes = parseTree(bestProgram.program, this.scene.genome.arities ?? {});
    const track = [[-1, grid.start, this.#extras.heading], ...bestProgram.log].map(
      ([leaf, cell, heading]) => {
        const { x, y } = grid.getCenter(cell);
        return [x, y, ((heading - 1) * Math.PI) / 2, leaf];
      },
    );
    this.#playRecording({ key: String(bestProgram.program), nodes, track });
  }

  /** @param {string} id */
  onToolUse(id) {
    if (id === "walls" || id === "ends") this.activeTools.delete("trial");
    if (id === "trial") this.restartTransition();
    if (id !== "slow") return super.onToolUse(id);
    const { recording } = this.#player;
    this.#player = this.#createPlayer();
    this.#playRecording(recording);
  }

  /** @param {import("../lib/geometry.js").Point} point */
  onPointerDown(point) {
    if (!this.activeTools.has("trial")) super.onPointerDown(point);
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const [bestProgram, [left, right]] = [this.#bestProgram, this.#panels];
    const [others, unseen] = [this.#extras.others, this.#extras.unseen];
    this.#thumbnails ??= {
      others: new MazeThumbnails(
        this,
        others.map((walls) => new MazeGrid(walls)),
      ),
      unseen: new MazeThumbnails(
        this,
        unseen.map((walls) => new MazeGrid(walls)),
      ),
    };
    const isTestMode = this.activeTools.has("trial");
    if (!isTestMode) this.#player.advanceTime();
    const recording = bestProgram ? this.#player.recording : null;
    const stepCount = this.#getStepCount(recording);
    const time = recording
      ? (this.#player.time / Math.max(stepCount - 1, 1)) * (recording.track.length - 1)
      : 0;
    if (isTestMode) this.#drawTestMazes(left, this.#thumbnails.unseen);
    else {
      super.render(context);
      if (recording) this.#drawBestAgent(recording, time);
      if (this.#stripHeight) this.#drawTrainingMazes(left, this.#thumbnails.others);
    }
    this.#drawProgram(right, recording, isTestMode ? -1 : (recording?.track[Math.ceil(time)]?.[3] ?? -1));
  }

  getSummary() {
    const trial = this.#bestProgram?.trial;
    return trial ? `${super.getSummary()} ${formatTestResult(trial)}.` : super.getSummary();
  }

  /** @param {Recording | null} recording */
  #getStepCount(recording) {
    return Math.min(
      recording?.track.length ?? 1,
      this.activeTools.has("slow") ? Infinity : MAX_PLAYBACK_STEPS,
    );
  }

  /** @returns {TrackPlayer<Recording>} */
  #createPlayer() {
    const rate = this.activeTools.has("slow") ? SLOW_ACTIONS_PER_SECOND : ACTIONS_PER_SECOND;
    return new TrackPlayer(this, { steps: (recording) => this.#getStepCount(recording), rate, still: 0.5 });
  }

  /** Plays `recording` immediately, so that the program always matches the drawn route. @param {Recording | null} recording */
  #playRecording(recording) {
    this.#player.queueRecording(recording);
    this.#player.playLatest();
    this.#layout = null;
  }

  /** Draws the best agent at `time` as an arrowhead along its heading. @param {Recording} recording @param {number} time */
  #drawBestAgent({ track }, time) {
    const { context, colors, area } = this;
    const { x, y, heading } = interpolatePose(track, time);
    const size = Math.max(area.scale * 0.36, this.em * 0.45);
    context.save();
    context.translate(area.x + x * area.scale, area.y + y * area.scale);
    context.rotate(heading);
    context.scale(size, size);
    const arrow = new Path2D("M1.1 0L-0.8 0.85L-0.35 0L-0.8 -0.85z");
    Object.assign(context, { globalAlpha: this.#player.opacity, lineJoin: "round", lineWidth: 0.4 });
    Object.assign(context, { strokeStyle: colors.surface, fillStyle: colors.best }).stroke(arrow);
    context.fill(arrow);
    context.restore();
  }

  /** @param {Box} box @param {MazeThumbnails} mazes */
  #drawTrainingMazes(box, mazes) {
    const height = this.#stripHeight - this.em * 1.7;
    const strip = { ...box, y: box.y + box.height - height, height };
    const [others, visibleCount] = [this.scene.problem.mazes - 1, mazes.grids.length];
    const caption = `Also trained on ${visibleCount < others ? `these and ${formatNumber(others - visibleCount)} more` : "these"}`;
    this.drawText(caption, strip.x, strip.y - this.em * 0.6, { size: 0.8, color: this.colors.muted });
    mazes.render(
      strip,
      this.#bestProgram?.reached.slice(1).map((reached) => ({ reached, route: "" })),
    );
  }

  /** @param {Box} box @param {MazeThumbnails} mazes */
  #drawTestMazes(box, mazes) {
    const marches = this.#bestProgram?.trial.marches;
    const height = box.height - this.em * 1.6;
    mazes.render({ ...box, height }, marches, this.playing ? 1 : this.getTransitionProgress(4));
    const caption = marches
      ? `${this.frame?.alone ? "This program" : "The champion"}, in mazes that it has never seen`
      : "Play the run to breed a champion";
    const style = {
      size: 0.95,
      weight: 600,
      color: this.colors.muted,
      align: /** @type {const} */ ("center"),
    };
    this.drawText(caption, box.x + box.width / 2, box.y + box.height - this.em * 0.4, style);
  }

  /** @param {Box} box @param {Recording | null} recording @param {number} leaf The index of the executing leaf, or -1. */
  #drawProgram(box, recording, leaf) {
    const { em, colors, poster } = this;
    /** @param {string} text @param {number} y @param {number} size @param {string} color */
    const drawCenteredText = (text, y, size, color, weight = 500) => {
      const fontSize = size * clamp(box.width / this.measureTextWidth(text, { size, weight }), 0, 1);
      if (!poster)
        this.drawText(text, box.x + box.width / 2, y, { size: fontSize, weight, color, align: "center" });
    };
    const [top, bottom] = [box.y, box.y + box.height];
    drawCenteredText("If a wall is there, a question's left branch runs", top + em * 1.7, 0.85, colors.muted);
    const size = recording ? ` · ${formatCount(recording.nodes.length, "node")}` : "";
    drawCenteredText(
      `${this.frame?.alone ? "Its" : "The champion's"} program${size}`,
      top + em * 0.4,
      1,
      colors.ink,
      700,
    );
    const trial = this.#bestProgram?.trial;
    if (!recording || !trial) return;

    const { nodes } = recording;
    const availableBox = poster ? box : { ...box, y: top + em * 2.8, height: box.height - em * 6 };
    this.#layout ??= layOutTree(nodes, availableBox, em * (poster ? 0.8 : 1.15));
    const branch = [];
    for (let node = leaf; node >= 0; node = nodes[node].parent) branch.unshift(node);
    const activeNodes = new Set(branch);
    drawTree(this, this.#layout, {
      color: (node) => (activeNodes.has(node) ? colors.best : colors.population),
    });
    drawCenteredText(describeBranch(nodes, branch), bottom - em * 2.1, 1, colors.best, 650);
    drawCenteredText(
      formatTestResult(trial),
      bottom - em * 0.4,
      1.05,
      trial.solved === trial.mazes ? colors.good : colors.ink,
      700,
    );
  }
}

/** @param {BestProgram["trial"]} trial */
const formatTestResult = ({ solved, mazes }) =>
  `It solves ${formatNumber(solved)} of ${formatCount(mazes, "new maze")}`;

/** Formats `branch` as, for example, "wall left, open ahead → step". @param {TreeNode[]} nodes @param {number[]} branch From the root to a leaf. */
function describeBranch(nodes, branch) {
  if (!branch.length) return "";
  const conditions = branch.flatMap((index, depth) => {
    const { label, children } = nodes[index];
    return label.endsWith("?")
      ? `${children[0] === branch[depth + 1] ? "wall" : "open"} ${label.slice(0, -1)}`
      : [];
  });
  const actionLabel = ACTION_LABELS[nodes[branch[branch.length - 1]].label];
  const isSecondAction = branch.some(
    (index, depth) => nodes[index].label === "then" && nodes[index].children[1] === branch[depth + 1],
  );
  return [[...new Set(conditions)].join(", "), isSecondAction ? `… then ${actionLabel}` : actionLabel]
    .filter(Boolean)
    .join(" → ");
}
