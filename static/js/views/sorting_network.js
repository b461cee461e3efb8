import { formatCount, formatNumber } from "../lib/format.js";
import { TrackPlayer } from "../lib/track-player.js";
import { View } from "../lib/view.js";
import { drawFailureHistory, drawParasites } from "./sorting_network/coevolution.js";
import { Diagram, Flow } from "./sorting_network/diagram.js";

/** @import { Box } from "../lib/geometry.js" */
/** @import { Frame } from "../api/types.js" */
/** @typedef {{pairs: number[][], opening: number[]}} ScenePicture */
/**
 * @typedef {object} FramePicture
 * @property {number[][]} networks Each network's effective comparators, best network first.
 * @property {number[]} unsorted The number of inputs that each network fails to sort.
 * @property {{genes: number[], unsorted: number}} best The best-so-far network.
 * @property {{source: keyof typeof SOURCES, states: number[][]}} flow One input's wire states in `best`.
 * @property {import("./sorting_network/coevolution.js").Parasites | null} parasites
 * @property {number[][] | null} race
 */
/** @typedef {{generation: number, unsorted: number, source: keyof typeof SOURCES, flow: Flow}} Recording */

const STEPS = 90;
const SOURCES = {
  parasite: "One of the tests",
  missed: "An input that it gets wrong",
  numbers: "Shuffled numbers",
};

/**
 * Animates an input through the best-so-far network, above the population, the parasites and their history.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class SortingNetworkView extends View {
  /** @type {TrackPlayer<Recording>} */
  #player = new TrackPlayer(this, { steps: () => STEPS + 1, rate: 30, rest: 0.8 });
  /** @type {Diagram[]} */
  #diagrams = [];

  onSceneChange() {
    this.#diagrams = [this.#createDiagram(this.scene.picture.opening)];
    this.#player.queueRecording(null);
  }

  /** @param {Frame<FramePicture>} frame */
  onFrameChange({ best: { generation }, picture: { networks, best, flow } }) {
    this.#diagrams = networks.map((genes) => this.#createDiagram(genes));
    const { source, states } = flow;
    this.#player.queueRecording({
      generation,
      unsorted: best.unsorted,
      source,
      flow: new Flow(this.#createDiagram(best.genes), states),
    });
  }

  onPlaybackChange() {
    if (!this.playing) this.#player.playLatest();
  }

  render() {
    const { box, em, frame } = this;
    this.#player.advanceTime();
    const isSingleIndividual = frame?.population === 1 || !frame;
    const lowerHeight =
      this.poster || isSingleIndividual
        ? 0
        : Math.max(box.height * (box.width < em * 40 ? 0.36 : 0.3), em * 6);
    this.#drawBest({ ...box, height: box.height - lowerHeight });
    if (frame && lowerHeight)
      this.#drawPopulations(
        { ...box, y: box.y + box.height - lowerHeight + em * 0.5, height: lowerHeight - em * 0.2 },
        frame,
      );
  }

  getSummary() {
    const { frame, scene } = this;
    if (!frame) return `${scene.problem.inputs} wires, waiting for comparators.`;
    const { genes, unsorted } = frame.picture.best;
    return `The best network up to generation ${frame.generation} has ${formatCount(genes.length, "comparator")}. ${this.#formatResult(unsorted)}.`;
  }

  /** @param {number[]} genes */
  #createDiagram(genes) {
    const { picture, problem } = this.scene;
    return new Diagram(
      genes.map((gene) => picture.pairs[gene]),
      problem.inputs,
    );
  }

  /** @param {number} failureCount */
  #formatResult(failureCount) {
    const inputCount = formatNumber(2 ** this.scene.problem.inputs);
    return failureCount > 0
      ? `Fails ${formatNumber(failureCount)} of ${inputCount} inputs`
      : `Sorts all ${inputCount} inputs`;
  }

  /** @param {Box} area */
  #drawBest(area) {
    const { context, colors, em, scene } = this;
    const { recording, time, opacity } = this.#player;
    const diagram = recording?.flow.diagram ?? this.#diagrams[0];
    const fixedCount = scene.picture.opening.length;
    const top = this.poster ? 0 : this.#drawHeading(area, recording) + (fixedCount ? em * 1.1 : 0);
    const side = Math.min((area.height - top) / diagram.wires, em * 1.9);
    const box = {
      x: area.x + side,
      y: area.y + top,
      width: area.width - 2 * side,
      height: area.height - top,
    };
    if (fixedCount && !this.poster) {
      const note = `Fixed start: the first ${fixedCount} comparators, in grey, do not evolve`;
      this.drawText(note, area.x, box.y - em * 0.6, { size: 0.8, color: colors.muted });
    }
    diagram.drawWires(this, box);
    const progress = time / STEPS;
    context.globalAlpha = opacity;
    recording?.flow.drawTrails(this, box, progress);
    context.globalAlpha = 0.35 + 0.65 * opacity;
    diagram.drawComparators(this, box, (index) => {
      if (index < fixedCount) return colors.muted;
      return recording?.flow.swaps[index] && diagram.comparators[index].at <= progress
        ? colors.best
        : colors.ink;
    });
    context.globalAlpha = opacity;
    recording?.flow.drawValues(this, box, progress);
    context.globalAlpha = 1;
  }

  /** @param {Box} area @param {Recording | null} recording @returns {number} The height used. */
  #drawHeading({ x, y, width }, recording) {
    const { colors, em } = this;
    const textY = y + em * 0.3;
    if (!recording) {
      this.drawText("A comparator sends the smaller of two values up", x, textY, {
        size: 0.9,
        color: colors.muted,
      });
      return em * 1.3;
    }
    const correct = !recording.unsorted;
    const size = formatCount(recording.flow.diagram.comparators.length, "comparator");
    const [title, resultText] = [
      `${size} · `,
      `${correct ? "✓" : "✗"} ${this.#formatResult(recording.unsorted)}`,
    ];
    const boldStyle = { weight: 700 };
    this.drawText(title, x, textY, boldStyle);
    this.drawText(resultText, x + this.measureTextWidth(title, boldStyle), textY, {
      ...boldStyle,
      color: correct ? colors.good : colors.bad,
    });
    const [note, smallStyle] = [
      `From generation ${formatNumber(recording.generation)} · ${SOURCES[recording.source]} · Swaps in orange`,
      { size: 0.85, color: colors.muted },
    ];
    const isInline = width > em * 50;
    this.drawText(note, isInline ? x + width : x, isInline ? textY : textY + em * 1.2, {
      ...smallStyle,
      align: isInline ? "right" : "left",
    });
    return em * (isInline ? 1.2 : 2.3);
  }

  /** @param {Box} area @param {Frame<FramePicture>} frame */
  #drawPopulations(area, { population, picture: { parasites, race } }) {
    const { em, colors } = this;
    /** @type {[string, (box: Box) => void][]} */
    const panels = [
      [`${formatCount(population, "network")}, best to worst`, (box) => this.#drawNetworks(box)],
    ];
    if (parasites)
      panels.push([
        `${formatCount(parasites.count, parasites.drawn ? "random test" : "parasite")}, a column each`,
        (box) => drawParasites(this, box, parasites),
      ]);
    if (race && area.width > em * 40)
      panels.push(["The mean network fails…", (box) => drawFailureHistory(this, box, race)]);
    const gap = em * 1.3;
    const width = (area.width + gap) / panels.length - gap;
    panels.forEach(([title, drawPanel], slotIndex) => {
      const x = area.x + slotIndex * (width + gap);
      this.drawText(title, x, area.y + em * 0.5, { size: 0.85, weight: 650, color: colors.muted });
      drawPanel({ x, y: area.y + em * 1.3, width, height: area.height - em * 1.3 });
    });
  }

  /** @param {Box} box */
  #drawNetworks(box) {
    const { em, colors } = this;
    const unsorted = this.frame?.picture.unsorted ?? [];
    const columns = Math.max(2, Math.min(6, Math.round(box.width / (em * 8))));
    const visibleCount = Math.min(2 * columns, unsorted.length);
    const [width, height] = [box.width / columns, box.height / 2];
    for (let slotIndex = 0; slotIndex < visibleCount; slotIndex++) {
      const index = Math.round((slotIndex * (unsorted.length - 1)) / Math.max(visibleCount - 1, 1));
      const [diagram, correct] = [this.#diagrams[index], !unsorted[index]];
      const [x, y] = [
        box.x + (slotIndex % columns) * width,
        box.y + Math.floor(slotIndex / columns) * height,
      ];
      const cell = { x, y, width: width - em * 2.1, height: height - em * 0.35 };
      diagram.drawWires(this, cell);
      diagram.drawComparators(this, cell, () => (slotIndex ? colors.population : colors.best));
      const style = { size: 0.8, weight: 650, color: correct ? colors.good : colors.bad };
      [String(diagram.comparators.length), correct ? "✓" : "✗"].forEach((text, textY) => {
        this.drawText(
          text,
          x + cell.width + em * 0.25,
          y + cell.height / 2 + em * (textY - 0.5) * 0.9,
          style,
        );
      });
    }
  }
}
