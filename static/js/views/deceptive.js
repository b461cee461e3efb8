import { formatLinkageNote } from "../lib/chromosomes.js";
import { lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { View } from "../lib/view.js";
import { CENTERED, drawConnector, drawTile, getPatternColor, SOLVED, TRAPPED } from "./deceptive/blocks.js";
import { drawMessy, drawPhases } from "./deceptive/messy.js";
import { drawReorder } from "./deceptive/reorder.js";

/** @import { Box } from "../lib/geometry.js" */
/** @typedef {{places: number[][], scores: number[]}} ScenePicture */
/** @typedef {{best: number[], shares: number[][]}} FramePicture */

/** Ordered by Hamming distance, from the global optimum to the deceptive attractor. */
const PATTERNS = [0b111, 0b110, 0b101, 0b011, 0b100, 0b010, 0b001, 0b000];

/** @param {number} pattern */
const formatBits = (pattern) => pattern.toString(2).padStart(3, "0");

/**
 * Shows the best string linked to its blocks, and the frequencies of each block's eight patterns.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class DeceptiveView extends View {
  get isWide() {
    return !this.poster && this.box.width > this.em * 40;
  }

  render() {
    const { messy, reorder } = (!this.poster && this.frame?.add_ons) || {};
    const [headerHeight, { x, y, width, height }] = [messy ? this.em * 2.3 : 0, this.box];
    const box = { x, y: y + headerHeight, width, height: height - headerHeight };
    if (messy) drawPhases(this, messy, { x, y, width, height: this.em * 1.6 });
    if (messy?.genotypes) drawMessy(this, messy, box);
    else if (reorder?.genotypes) drawReorder(this, reorder, box);
    else this.#drawStrings(box);
  }

  /** Returns the frequency of `pattern` in `block`, interpolated from the previous frame. @param {number} block @param {number} pattern */
  getPatternFrequency(block, pattern) {
    const frequency = this.frame?.picture.shares[block][pattern] ?? 0;
    return lerp(
      this.previousFrame?.picture.shares[block][pattern] ?? frequency,
      frequency,
      smoothstep(this.getTransitionProgress()),
    );
  }

  /** @param {Box} box */
  #drawStrings(box) {
    const { em, colors, poster, isWide } = this;
    const side = poster ? 0 : em * (isWide ? 10 : 4.2);
    const x = box.x + side;
    const width = box.width - side;
    const stringBox = { x, y: box.y, width, height: Math.min(box.height * 0.08, em * 1.8) };
    const blockHeight = box.height * (poster ? 0.17 : 0.13);
    const blocks = { x, y: stringBox.y + stringBox.height + box.height * 0.11, width, height: blockHeight };
    const y = blocks.y + blocks.height + em * (poster ? 0.4 : 1.7);
    const grid = { x, y, width, height: box.y + box.height - y };
    this.#drawBest(stringBox, blocks);
    this.#drawFrequencies(grid);
    if (poster) return;

    this.#drawScores({ ...grid, x: box.x, width: side - em * 0.8 }, isWide);
    const style = { size: 0.85, color: colors.muted };
    this.drawText(
      this.frame?.alone ? "String" : isWide ? "The best ever" : "Best",
      box.x,
      stringBox.y + stringBox.height / 2,
      style,
    );
    this.drawText(isWide ? "Its blocks" : "Blocks", box.x, blocks.y + blocks.height / 2, style);
    this.drawText(isWide ? "Pattern and score" : "Score", box.x, y - em * 0.7, style);
    this.drawText(
      this.frame?.alone ? "The pattern in each block" : "Share of the population with each pattern",
      x,
      y - em * 0.7,
      style,
    );
  }

  getSummary() {
    const { frame, scene } = this;
    if (!frame)
      return `${scene.picture.places.length} blocks of three bits, ${scene.problem.linkage}ly linked.`;
    const countBlocks = (/** @type {number} */ expected) =>
      frame.picture.best.filter((pattern) => pattern === expected).length;
    return `Generation ${frame.generation}: the best string has ${countBlocks(SOLVED)} blocks solved and ${countBlocks(TRAPPED)} trapped. ${formatLinkageNote(frame.add_ons, frame.population)}`.trim();
  }

  /** @param {Box} stringBox @param {Box} row */
  #drawBest(stringBox, row) {
    const { colors, em } = this;
    const { places } = this.scene.picture;
    const step = row.width / places.length;
    const bitStep = step / 3;
    places.forEach((positions, block) => {
      const pattern = this.frame?.picture.best[block];
      const color = pattern === undefined ? colors.faint : getPatternColor(this, pattern);
      const bits = pattern === undefined ? "" : formatBits(pattern);
      const middle = row.x + (block + 0.5) * step;
      positions.forEach((position, bit) => {
        const from = stringBox.x + (position + 0.5) * bitStep;
        const to = middle + (bit - 1) * step * 0.16;
        const top = stringBox.y + stringBox.height;
        drawConnector(
          this,
          { x: from, y: top },
          { x: to, y: row.y },
          this.frame ? applyAlpha(color, 0.55) : colors.line,
        );
        const isOne = bits[bit] === "1";
        this.#drawCenteredTile(
          from,
          stringBox,
          bitStep * 0.88,
          isOne ? color : applyAlpha(color, this.frame ? 0.18 : 1),
        );
        const size = Math.min(bitStep * 0.9, stringBox.height * 0.7) / em;
        if (size < 0.6 || this.poster) return;
        const style = { ...CENTERED, size, color: isOne ? colors.surface : colors.ink };
        this.drawText(bits[bit] ?? "", from, stringBox.y + stringBox.height * 0.55, style);
      });

      this.#drawCenteredTile(middle, row, step * 0.9, color);
      const showName = !this.poster && step > em * 3.9 && (pattern === SOLVED || pattern === TRAPPED);
      const size = Math.min(step * 0.42, row.height * 0.46) / em;
      const textStyle = { ...CENTERED, color: colors.surface, weight: 700 };
      this.drawText(bits, middle, row.y + row.height * (showName ? 0.36 : 0.54), { ...textStyle, size });
      if (!showName) return;
      const name = pattern === SOLVED ? "solved" : "trapped";
      this.drawText(name, middle, row.y + row.height * 0.76, {
        ...textStyle,
        mono: false,
        size: 0.8,
        weight: 500,
      });
    });
  }

  /** @param {number} middle @param {Box} row @param {number} width @param {string} color */
  #drawCenteredTile(middle, row, width, color) {
    drawTile(this, { ...row, x: middle - width / 2, width }, color);
  }

  /** @param {Box} grid */
  #drawFrequencies(grid) {
    const { context, colors } = this;
    const { places } = this.scene.picture;
    const step = grid.width / places.length;
    const rowHeight = grid.height / PATTERNS.length;
    for (let block = 0; block < places.length; block++) {
      PATTERNS.forEach((pattern, row) => {
        const frequency = this.getPatternFrequency(block, pattern);
        const [x, y] = [grid.x + (block + 0.05) * step, this.snapToPixel(grid.y + row * rowHeight)];
        context.fillStyle = colors.faint;
        context.fillRect(x, y, step * 0.9, this.snapToPixel(rowHeight * 0.86));
        context.fillStyle = getPatternColor(this, pattern);
        context.fillRect(
          x + step * 0.45 * (1 - frequency),
          y,
          step * 0.9 * frequency,
          this.snapToPixel(rowHeight * 0.86),
        );
      });
    }
  }

  /** @param {Box} box @param {boolean} isWide */
  #drawScores(box, isWide) {
    const { context, colors, em } = this;
    const { scores } = this.scene.picture;
    const rowHeight = box.height / PATTERNS.length;
    const size = Math.min(0.95, (rowHeight * 0.8) / em);
    PATTERNS.forEach((pattern, row) => {
      const y = box.y + (row + 0.45) * rowHeight;
      const weight = pattern === SOLVED || pattern === TRAPPED ? 700 : 400;
      this.drawText(formatBits(pattern), box.x, y, { size, weight, mono: true });
      const barWidth = isWide ? ((box.width - em * 4) * scores[pattern]) / scores[SOLVED] : 0;
      context.fillStyle = applyAlpha(getPatternColor(this, pattern), 0.5);
      context.fillRect(box.x + em * 2.3, y - rowHeight * 0.25, barWidth, rowHeight * 0.5);
      this.drawText(String(scores[pattern]), box.x + box.width, y, {
        size,
        color: colors.muted,
        align: "right",
      });
    });
  }
}
