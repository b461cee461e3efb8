import { formatNumber, formatPercent } from "../lib/format.js";
import { lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha, mixColors } from "../lib/theme.js";
import { View } from "../lib/view.js";

/** @import { Box } from "../lib/geometry.js" */
/** @typedef {{blocks: number, block_size: number, spans: number[]}} ScenePicture */
/** @typedef {{rows: string[], generations: number[], full: number[][], ones: number[][]}} FramePicture */

const PLACEHOLDER_ROWS = 24;

/**
 * Shows the population's bits and, for each block, its bits in the best string and its frequency over time.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class RoyalRoadView extends View {
  render() {
    const { box, em, colors, poster, frame } = this;
    const { blocks, block_size } = this.scene.picture;
    const isSingleIndividual = frame?.population === 1;
    const isWide = !poster && box.width > em * 42;
    const y = box.y + (poster ? 0 : em * 1.4);
    const height = box.y + box.height - y - (poster ? 0 : em * 1.2);
    const matrix = { x: box.x, y, width: isWide && !isSingleIndividual ? box.width * 0.34 : 0, height };
    const left = matrix.x + matrix.width + (matrix.width ? em * 1.4 : 0) + (poster ? 0 : em * 1.3);
    const width = Math.min((height / blocks) * block_size, box.width * (matrix.width ? 0.19 : 0.34));
    const best = { x: left, y, width, height };
    const x = left + width + em * (this.scene.picture.spans.length > 1 ? 1.5 : 0.8);
    const history = { x, y, width: box.x + box.width - x - (poster ? 0 : em * 2.8), height };

    if (matrix.width) this.#drawPopulation(matrix);
    this.#drawBest(best);
    for (let block = 0; block < blocks; block++) this.#drawHistory(this.#getBlockRow(history, block), block);
    if (poster) return;

    const style = { size: 0.85, color: colors.muted };
    const top = box.y + em * 0.3;
    const bottom = y + height + em * 0.8;
    if (matrix.width) this.drawText("The population, best on top", box.x, top, style);
    const title = this.frame?.alone
      ? "Its blocks"
      : isSingleIndividual
        ? "The string now"
        : "The best's blocks";
    this.drawText(title, left, top, style);
    const historyTitle = isSingleIndividual ? "When each block was full" : "Share who have the block";
    this.drawText(isWide ? `${historyTitle} · line: share of ones` : historyTitle, x, top, style);
    this.drawText("0", x, bottom, style);
    const end = `generation ${formatNumber(frame?.generation ?? 0)}`;
    this.drawText(end, x + history.width, bottom, { ...style, align: "right" });
  }

  getSummary() {
    const { blocks, block_size } = this.scene.picture;
    if (!this.frame) return `${blocks} empty blocks of ${block_size} bits.`;
    const full = this.#findCompleteBlocks(this.frame.picture.rows[0]).filter(Boolean).length;
    return `Generation ${this.frame.generation}: the best string has ${full} of ${blocks} blocks full.`;
  }

  /** @param {string} bits */
  #findCompleteBlocks(bits) {
    const { blocks, block_size: size } = this.scene.picture;
    return Array.from({ length: blocks }, (_, block) => bits.startsWith("1".repeat(size), block * size));
  }

  /** @param {number} block */
  #getBlockColor(block) {
    return this.colors.series[block % this.colors.series.length];
  }

  /** Returns the row of `block` within `box`. @param {Box} box @param {number} block @returns {Box} */
  #getBlockRow(box, block) {
    const step = box.height / this.scene.picture.blocks;
    const gap = Math.min(step * 0.16, this.em * 0.5);
    return { ...box, y: this.snapToPixel(box.y + block * step), height: this.snapToPixel(step - gap) };
  }

  /** @param {Box} box */
  #drawPopulation(box) {
    const { context, colors } = this;
    const { blocks, block_size: size } = this.scene.picture;
    const rows = this.frame?.picture.rows ?? Array(PLACEHOLDER_ROWS).fill("");
    const last = this.#getBlockRow(box, blocks - 1);
    const height = (last.y + last.height - box.y) / rows.length;
    const bitWidth = box.width / (blocks * (size + 0.6) - 0.6);
    const incompleteColor = mixColors(colors.faint, colors.muted, 0.4);
    rows.forEach((bits, row) => {
      const top = this.snapToPixel(box.y + row * height);
      const rowHeight = this.snapToPixel(box.y + (row + 1) * height) - top - (height > 5 ? 1 : 0);
      this.#findCompleteBlocks(bits).forEach((full, block) => {
        const getBitX = (/** @type {number} */ index) =>
          this.snapToPixel(box.x + (block * (size + 0.6) + index) * bitWidth);
        context.fillStyle = full ? this.#getBlockColor(block) : colors.faint;
        context.fillRect(getBitX(0), top, getBitX(size) - getBitX(0), rowHeight);
        context.fillStyle = incompleteColor;
        for (let index = 0; index < size && !full; index++) {
          if (bits[block * size + index] === "1")
            context.fillRect(getBitX(index), top, getBitX(index + 1) - getBitX(index), rowHeight);
        }
      });
    });
  }

  /** @param {Box} box */
  #drawBest(box) {
    const { context, colors, em } = this;
    const { block_size: size, spans } = this.scene.picture;
    const bits = this.frame?.picture.rows[0] ?? "";
    const full = this.#findCompleteBlocks(bits);
    const previouslyComplete = this.#findCompleteBlocks(this.previousFrame?.picture.rows[0] ?? bits);
    const step = box.width / size;
    const incompleteColor = mixColors(colors.faint, colors.muted, 0.3);
    full.forEach((filled, block) => {
      const { y, height } = this.#getBlockRow(box, block);
      const highlight = filled
        ? previouslyComplete[block]
          ? 1
          : smoothstep(this.getTransitionProgress())
        : 0;
      const fontSize = Math.min(step * 0.8, height * 0.7) / em;
      for (let index = 0; index < size; index++) {
        const bit = bits[block * size + index] ?? "";
        context.fillStyle =
          bit === "1" ? mixColors(incompleteColor, this.#getBlockColor(block), highlight) : colors.faint;
        context.beginPath();
        context.roundRect(box.x + index * step, y, step * 0.9, height, Math.min(step, height) * 0.15);
        context.fill();
        if (this.poster || fontSize < 0.6) continue;
        const color = filled ? colors.surface : bit === "1" ? colors.ink : colors.muted;
        const middle = box.x + (index + 0.45) * step;
        this.drawText(bit, middle, y + height * 0.54, { size: fontSize, color, mono: true, align: "center" });
      }
      if (!this.poster) {
        const style = { size: 0.85, weight: filled ? 700 : 500, color: filled ? colors.ink : colors.muted };
        this.drawText(String(block + 1), box.x - em * 0.45, y + height / 2, { ...style, align: "right" });
      }
      spans.forEach((span, level) => {
        if (!level || block % span || block + span > full.length) return;
        const end = this.#getBlockRow(box, block + span - 1);
        context.fillStyle = full.slice(block, block + span).every(Boolean) ? colors.best : colors.faint;
        context.fillRect(
          box.x + box.width + em * (level * 0.45 - 0.25),
          y,
          em * 0.28,
          end.y + end.height - y,
        );
      });
    });
  }

  /** @param {Box} box @param {number} block */
  #drawHistory({ x, y, width, height }, block) {
    const { context, colors, em } = this;
    context.fillStyle = applyAlpha(colors.faint, 0.7);
    context.fillRect(x, y, width, height);
    if (!this.frame) return;
    const { generations, full, ones } = this.frame.picture;
    const span = this.frame.generation || 1;
    const traceSeries = (/** @type {number[]} */ fractions) => {
      context.beginPath();
      fractions.forEach((fraction, entry) => {
        context.lineTo(x + (width * generations[entry]) / span, lerp(y + height, y, fraction));
      });
      context.lineTo(x + width, lerp(y + height, y, fractions[fractions.length - 1]));
    };
    traceSeries(full[block]);
    context.lineTo(x + width, y + height);
    context.lineTo(x, y + height);
    context.fillStyle = this.#getBlockColor(block);
    context.fill();
    if (this.poster) return;
    traceSeries(ones[block]);
    Object.assign(context, {
      strokeStyle: applyAlpha(colors.ink, 0.55),
      lineWidth: em / 12,
      lineJoin: "round",
    });
    context.stroke();
    const fraction = full[block].at(-1);
    const style = { size: 0.85, color: fraction ? colors.ink : colors.muted };
    this.drawText(formatPercent(fraction), x + width + em * 2.8, y + height / 2, {
      ...style,
      align: "right",
    });
  }
}
