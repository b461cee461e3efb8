import { formatNumber } from "../lib/format.js";
import { clamp, fitBox } from "../lib/geometry.js";
import { mixColors } from "../lib/theme.js";
import { interpolatePose, TrackPlayer } from "../lib/track-player.js";
import { View } from "../lib/view.js";
import { drawGenes, drawHallOfFame } from "./fish_tank/charts.js";
import { FISH, SHARK, Swimmer } from "./fish_tank/swimmers.js";
import { drawSplash, drawWater } from "./fish_tank/water.js";

/** @import { Box } from "../lib/geometry.js" */
/** @import { Track } from "../lib/track-player.js" */
/** @import { Tool } from "../lib/view.js" */
/** @import { Frame } from "../api/types.js" */
/** @typedef {{width: number, height: number, steps_per_pose: number, traits: string[], strongest: number}} ScenePicture */
/** `tracks` lists the sharks first. A strike is [step, shark, fish, success]. @typedef {{tracks: Track[], strikes: number[][]}} Episode */
/**
 * @typedef {object} FramePicture
 * @property {Record<string, Episode>} hunts
 * @property {number[][][]} genes The sharks' genes, then the fish's.
 * @property {string[]} habits
 * @property {boolean} scripted
 * @property {import("./fish_tank/charts.js").HallOfFame | null} hall
 */

const MATCHUP_IDS = ["first_fish", "first_sharks"];
const POSES_PER_SECOND = 10;
const SPLASH_POSES = 11;

/**
 * Shows an episode between the fittest sharks and fish, the hall of fame and both populations' genes.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class FishTankView extends View {
  /** @type {Tool[]} */
  tools = [
    {
      id: "first_fish",
      type: "toggle",
      label: "First fish",
      hint: "These sharks hunt the fish of generation 0.",
    },
    {
      id: "first_sharks",
      type: "toggle",
      label: "First sharks",
      hint: "The sharks of generation 0 hunt these fish.",
    },
    { id: "charts", type: "toggle", label: "Charts only", hint: "Fill the picture with the two charts." },
  ];
  /** @type {TrackPlayer<Frame<FramePicture>>} */
  #player = new TrackPlayer(this, {
    steps: (frame) => frame.picture.hunts.now.tracks[0].length,
    rate: POSES_PER_SECOND,
    rest: 0,
    still: 0.4,
  });
  /** @type {{hunt: Episode | null, swimmers: Swimmer[]}} */
  #episode = { hunt: null, swimmers: [] };

  onSceneChange() {
    this.#player.queueRecording(null);
  }

  /** @param {Frame<FramePicture>} frame */
  onFrameChange(frame) {
    this.#player.queueRecording(frame);
  }

  onPlaybackChange() {
    if (!this.playing && this.#player.recording !== this.frame) this.#player.playLatest();
  }

  /** @param {string} id */
  onToolUse(id) {
    if (!MATCHUP_IDS.includes(id)) return;
    for (const other of [...MATCHUP_IDS, "charts"]) if (other !== id) this.activeTools.delete(other);
    this.#player.playLatest();
  }

  render() {
    const { box, em, frame, scene } = this;
    this.#player.advanceTime();
    if (this.poster) {
      const scale = Math.max(this.width / scene.picture.width, this.height / scene.picture.height);
      const [width, height] = [scene.picture.width * scale, scene.picture.height * scale];
      this.#drawTank({ x: (this.width - width) / 2, y: (this.height - height) / 2, width, height, scale });
      return;
    }
    if (frame && this.activeTools.has("charts")) {
      this.#drawCharts(box, frame.picture);
      return;
    }
    // Two stacked charts would be illegible in a short sidebar.
    const soleChart = box.height < em * 27 ? frame?.picture.hall : null;
    const sidebarWidth =
      frame && box.width > em * 40 && box.height > em * 17
        ? Math.max(em * 16, box.width * (soleChart ? 0.36 : 0.28))
        : 0;
    const availableBox = {
      x: box.x,
      y: box.y + em * 1.1,
      width: box.width - sidebarWidth,
      height: box.height - em * 2,
    };
    const tank = fitBox(availableBox, scene.picture.width, scene.picture.height);
    if (sidebarWidth) tank.x = box.x;
    this.#drawTank(tank);
    this.#drawCaptions(tank);
    const x = tank.x + tank.width + em * 1.2;
    if (!frame || !sidebarWidth) return;
    const sidebar = { x, y: box.y - em * 0.2, width: box.x + box.width - x, height: box.height + em * 0.6 };
    if (soleChart) drawHallOfFame(this, sidebar, soleChart);
    else this.#drawCharts(sidebar, frame.picture);
  }

  getSummary() {
    const { frame, scene } = this;
    if (!frame) return `A tank for ${scene.problem.sharks} sharks and ${scene.problem.fish} fish.`;
    const { hunts, habits } = frame.picture;
    const caught = hunts.now.strikes.filter((strike) => strike[3]).length;
    return `In generation ${frame.generation} the sharks catch ${caught} of ${scene.problem.fish} fish. The best shark ${habits[0]}. The best fish ${habits[1]}.`;
  }

  get #matchupId() {
    return (
      MATCHUP_IDS.find((id) => this.activeTools.has(id) && this.#player.recording?.picture.hunts[id]) ?? "now"
    );
  }

  /** The strikes up to the playback time, each with its age in poses. */
  get #strikes() {
    const strikes = (this.#episode.hunt?.strikes ?? []).map(([step, , fish, caught]) => {
      const time = step / this.scene.picture.steps_per_pose;
      return { fish, time, caught: Boolean(caught), age: this.#player.time - time };
    });
    return strikes.filter(({ age }) => age >= 0);
  }

  /** @param {Box & {scale: number}} tank */
  #drawTank({ x, y, width, height, scale }) {
    const { context, colors, scene } = this;
    const episode = this.#player.recording?.picture.hunts[this.#matchupId] ?? null;
    if (episode !== this.#episode.hunt) {
      const swimmers = episode?.tracks.map(
        (track, agentIndex) => new Swimmer(agentIndex < scene.problem.sharks ? SHARK : FISH, track),
      );
      this.#episode = { hunt: episode, swimmers: swimmers ?? [] };
    }
    context.save();
    context.beginPath();
    context.roundRect(x, y, width, height, this.poster ? 0 : scale * 3);
    context.clip();
    context.translate(x, y);
    context.scale(scale, scale);
    drawWater(context, colors, scene.picture, this.#player.isStatic ? 0 : this.now);
    context.globalAlpha = this.#player.opacity;
    this.#drawEpisode();
    context.restore();
  }

  #drawEpisode() {
    const { context, colors } = this;
    const [{ time }, { swimmers }, strikes] = [this.#player, this.#episode, this.#strikes];
    const eaten = new Map(strikes.filter(({ caught }) => caught).map(({ fish, age }) => [fish, age]));
    const visibleSwimmers = swimmers
      .map((swimmer, agentIndex) => ({
        swimmer,
        body: agentIndex,
        size: clamp(1 - (eaten.get(agentIndex) ?? 0), 0, 1),
      }))
      .filter(({ size }) => size > 0)
      .toReversed();
    for (const { swimmer, size } of visibleSwimmers) swimmer.drawWake(context, time, colors.series[6], size);
    for (const { swimmer, body: agentIndex, size } of visibleSwimmers) {
      const color =
        swimmer.species === SHARK
          ? colors.best
          : mixColors(colors.population, colors.series[agentIndex % 2 ? 5 : 6], (agentIndex % 5) * 0.09);
      swimmer.render(context, time, { body: color, pale: "rgb(255, 255, 255)", dark: "rgb(0, 0, 0)" }, size);
    }
    for (const { fish, time: strikeTime, caught, age } of strikes)
      if (age < SPLASH_POSES)
        drawSplash(
          context,
          colors,
          interpolatePose(swimmers[fish].track, strikeTime),
          caught,
          age / SPLASH_POSES,
        );
  }

  /** @param {Box} tank */
  #drawCaptions({ x, y, width, height }) {
    const { colors, em, scene } = this;
    const { recording } = this.#player;
    const [titleY, captionY] = [y - em * 0.85, y + height + em * 0.9];
    if (!recording) {
      this.drawText("Sharks and fish are let in when the run starts", x, titleY, {
        size: 0.9,
        color: colors.muted,
      });
      return;
    }
    const { habits, scripted } = recording.picture;
    const [matchupId, generationLabel] = [this.#matchupId, formatNumber(recording.generation)];
    const titles = {
      now: scripted
        ? `Sharks of generation ${generationLabel}, scripted fish`
        : `A hunt in generation ${generationLabel}`,
      first_fish: `Sharks of generation ${generationLabel}, fish of 0`,
      first_sharks: `Fish of generation ${generationLabel}, sharks of 0`,
    };
    const boldStyle = { size: width < em * 25 ? 0.85 : 1, weight: 700 };
    this.drawText(titles[/** @type {keyof typeof titles} */ (matchupId)], x, titleY, boldStyle);
    const score = `${this.#strikes.filter(({ caught }) => caught).length} of ${scene.problem.fish} caught`;
    this.drawText(score, x + width, titleY, { ...boldStyle, align: "right", color: colors.bad });
    const notes = [
      matchupId === "first_sharks" ? "" : `Shark ${habits[0]}`,
      matchupId === "first_fish" ? "" : `Fish ${habits[1]}`,
    ];
    const size = Math.min(1, width / this.measureTextWidth(notes.join("    "), { weight: 650 }));
    this.drawText(notes[0], x, captionY, { size, weight: 650, color: colors.best });
    this.drawText(notes[1], x + width, captionY, {
      size,
      weight: 650,
      color: colors.population,
      align: "right",
    });
  }

  /** Draws both charts in `box`: stacked, or side by side if it is wide. @param {Box} box @param {FramePicture} picture */
  #drawCharts(box, { hall, genes }) {
    const gap = this.em * (box.width > box.height * 1.4 ? 2 : 0.5);
    const [axis, size] =
      box.width > box.height * 1.4
        ? /** @type {const} */ (["x", "width"])
        : /** @type {const} */ (["y", "height"]);
    const half = { ...box, [size]: (box[size] - gap) / 2 };
    if (hall) drawHallOfFame(this, half, hall);
    drawGenes(
      this,
      hall ? { ...half, [axis]: box[axis] + half[size] + gap } : box,
      genes,
      this.scene.picture,
    );
  }
}
