import { formatNumber, formatPercent } from "../lib/format.js";
import { lerp, smoothstep, sum } from "../lib/geometry.js";
import { applyAlpha, mixColors } from "../lib/theme.js";
import { View } from "../lib/view.js";

/** @import { Box } from "../lib/geometry.js" */
/** @typedef {{coefficients: number[], obstacle: string}} ScenePicture */
/** @typedef {{best: number[], rows: number[][], sums: number[], errors: number[], shares: number[]}} FramePicture */

const VARIABLE_NAMES = "abcdefghijkl";
const CENTERED = { align: /** @type {const} */ ("center") };
const RIGHT = { align: /** @type {const} */ ("right") };

/**
 * Shows the equation and, for each candidate, its values, its error and its roulette wheel slice.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class DiophantineView extends View {
  render() {
    const { box, em, poster, colors } = this;
    const { obstacle } = this.scene.picture;
    const isWide = box.width > em * 44;
    const diameter = poster ? box.height * 0.72 : Math.min(box.height - em * 3.2, box.width * 0.21);
    if (poster) {
      const terms = this.#formatTerms().slice(0, 3).join(" ");
      const equation = `${terms} + … = ${formatNumber(this.scene.problem.total)}`;
      this.drawText(equation, this.width / 2, box.y + em * 0.5, { ...CENTERED, size: 1.35, weight: 700 });
      const lowerBox = { ...box, y: box.y + box.height - diameter, height: diameter };
      this.#drawErrorBars(
        { ...lowerBox, width: box.width - diameter - em },
        this.#selectVisibleRows(diameter * 2),
      );
      this.#drawWheel(box.x + box.width - diameter / 2, lowerBox.y + diameter / 2, diameter / 2);
      return;
    }
    const noteHeight = obstacle ? em * 1.4 : 0;
    const wheelHeight = !isWide && box.height > em * 22 ? box.height * 0.34 : 0;
    this.#drawCandidates(
      {
        ...box,
        width: box.width - (isWide ? diameter + em * 1.5 : 0),
        height: box.height - noteHeight - wheelHeight,
      },
      isWide,
    );
    if (obstacle)
      this.drawText(`No solution: ${obstacle}`, box.x, box.y + box.height - em * 0.3, { color: colors.bad });
    if (wheelHeight)
      this.#drawWheel(
        this.width / 2,
        box.y + box.height - noteHeight - wheelHeight * 0.47,
        wheelHeight * 0.47,
      );
    if (!isWide) return;
    const x = box.x + box.width - diameter / 2;
    const style = { ...CENTERED, size: 0.85, color: colors.muted };
    this.drawText("A wheel of 1 / error", x, box.y + em * 0.7, style);
    this.#drawWheel(x, box.y + em * 1.2 + (box.height - em * 1.2) / 2, diameter / 2);
  }

  getSummary() {
    const equation = `${this.#formatTerms().join(" ")} = ${this.scene.problem.total}`;
    const { frame } = this;
    if (!frame) return `The equation ${equation}.`;
    return `Generation ${frame.generation} on ${equation}: the best guess, ${frame.picture.best.join(", ")}, is off by ${frame.best.text}.`;
  }

  #formatTerms() {
    return this.scene.picture.coefficients.map((factor, index) => {
      const sign = index ? (factor < 0 ? "− " : "+ ") : factor < 0 ? "−" : "";
      return `${sign}${Math.abs(factor) === 1 ? "" : Math.abs(factor)}${VARIABLE_NAMES[index]}`;
    });
  }

  /** Selects the frame's rows that fit in `height`, from the best to the worst. @param {number} height */
  #selectVisibleRows(height) {
    const rows = this.frame?.picture.rows.length ?? 0;
    const count = Math.min(rows, Math.floor(height / (this.em * 1.3)));
    return Array.from({ length: count }, (_, line) =>
      Math.round((line * (rows - 1)) / Math.max(1, count - 1)),
    );
  }

  /** @param {number} row */
  #getRowColor(row) {
    const { colors } = this;
    if (this.frame?.picture.errors[row] === 0) return colors.good;
    return row ? mixColors(colors.population, colors.surface, row % 2 ? 0 : 0.2) : colors.best;
  }

  /** @param {Box} box @param {boolean} isWide */
  #drawCandidates(box, isWide) {
    const { context, em, colors, frame } = this;
    const { total, low, high, coefficients } = this.scene.problem;
    const heading = { size: (isWide ? 1.3 : 1) - (coefficients.length > 4 ? 0.25 : 0), weight: 700 };
    const measureMaxWidth = (/** @type {string[]} */ texts, size = 1) =>
      Math.max(...texts.map((text) => this.measureTextWidth(text, { size, weight: 700 })));
    const columnWidth =
      Math.max(
        measureMaxWidth(this.#formatTerms(), heading.size),
        measureMaxWidth([formatNumber(low), formatNumber(high)]),
      ) +
      em * (isWide ? 0.35 : 0.2);
    const sumWidth = measureMaxWidth([`= ${formatNumber(total)}`], heading.size) + em * 1.1;
    const [rankWidth, probabilityWidth] = isWide ? [em * 1.4, em * 3.6] : [em * 1.2, em * 3];
    const minBarWidth = isWide ? em * 8.5 : Math.max(em * 2.6, sumWidth * 0.8);
    const maxTermCount = Math.max(
      1,
      Math.floor((box.width - rankWidth - sumWidth - probabilityWidth - minBarWidth) / columnWidth),
    );
    const terms = this.#formatTerms().slice(0, maxTermCount);
    if (terms.length < coefficients.length) terms[terms.length - 1] = "+ …";
    const left = box.x + rankWidth + terms.length * columnWidth + sumWidth;
    const top = box.y + em * 0.7;
    terms.forEach((term, index) => {
      this.drawText(term, box.x + rankWidth + (index + 1) * columnWidth, top, { ...heading, ...RIGHT });
    });
    this.drawText(`= ${formatNumber(total)}`, left - em * 0.5, top, {
      ...heading,
      ...RIGHT,
      color: colors.good,
    });
    const body = {
      x: left,
      y: top + em * 1.2,
      width: box.x + box.width - probabilityWidth - left,
      height: box.height - em * 1.9,
    };
    const smallStyle = { size: 0.85, color: colors.muted };
    this.drawText(isWide ? "◂ Error ▸" : "Error", left + body.width / 2, top, { ...smallStyle, ...CENTERED });
    this.drawText("Share", box.x + box.width, top, { ...smallStyle, ...RIGHT });
    context.fillStyle = colors.line;
    context.fillRect(box.x, this.snapToPixel(body.y - em * 0.2), box.width, 1);
    if (!frame) {
      const hint = `Each unknown is a whole number from ${formatNumber(low)} to ${formatNumber(high)}`;
      this.drawText(hint, box.x + box.width / 2, body.y + body.height / 2, { ...smallStyle, ...CENTERED });
      return;
    }
    const lines = this.#selectVisibleRows(body.height);
    const height = body.height / lines.length;
    const showBars = body.width > em * 7;
    lines.forEach((row, line) => {
      const y = body.y + (line + 0.5) * height;
      const isHighlighted = !row || frame.picture.errors[row] === 0;
      const style = {
        ...RIGHT,
        size: height > em * 3 && isWide ? 1.2 : 1,
        ...(isHighlighted && { color: this.#getRowColor(row), weight: 700 }),
      };
      if (isHighlighted) {
        context.fillStyle = applyAlpha(this.#getRowColor(row), 0.1);
        context.fillRect(box.x, y - height * 0.46, box.width, height * 0.92);
      }
      this.drawText(String(row + 1), box.x + em * 0.2, y, smallStyle);
      terms.forEach((term, index) => {
        const gene = term === "+ …" ? "…" : formatNumber(frame.picture.rows[row][index]);
        this.drawText(gene, box.x + rankWidth + (index + 1) * columnWidth, y, style);
      });
      this.drawText(formatNumber(frame.picture.sums[row]), left - em * 0.5, y, style);
      this.drawText(formatPercent(frame.picture.shares[row], 1), box.x + box.width, y, {
        ...style,
        size: 0.95,
      });
      if (!showBars)
        this.drawText(formatNumber(frame.picture.errors[row]), left + body.width * 0.8, y, style);
    });
    if (showBars) this.#drawErrorBars(body, lines);
  }

  /** Draws a bar from the target total to each candidate's sum. @param {Box} box @param {number[]} lines */
  #drawErrorBars(box, lines) {
    const { context, em, colors, frame, previousFrame } = this;
    if (!frame) return;
    const { total } = this.scene.problem;
    const progress = smoothstep(this.getTransitionProgress());
    const middle = box.x + box.width / 2;
    const height = box.height / lines.length;
    /** Returns the signed relative error of `row`, from -1 to 1. @param {FramePicture} picture @param {number} row */
    const computeRelativeError = ({ sums, errors }, row) =>
      ((sums[row] ?? total) - total) / Math.max(10, ...errors);
    lines.forEach((row, line) => {
      const y = box.y + (line + 0.5) * height;
      const relativeError = computeRelativeError(frame.picture, row);
      const length =
        lerp(previousFrame ? computeRelativeError(previousFrame.picture, row) : 0, relativeError, progress) *
        (box.width / 2 - em * 0.4);
      const thickness = Math.min(height * 0.55, em * 1.2);
      context.fillStyle = this.#getRowColor(row);
      context.fillRect(middle, y - thickness / 2, length, thickness);
      if (this.poster) return;
      const error = frame.picture.errors[row];
      const side = relativeError > 0 ? -1 : 1;
      this.drawText(error ? formatNumber(error) : "✓ exact", middle + side * em * 0.45, y, {
        weight: 650,
        color: error ? colors.ink : colors.good,
        align: side < 0 ? "right" : "left",
      });
    });
    context.fillStyle = colors.good;
    context.fillRect(middle - em / 14, box.y, em / 7, box.height);
  }

  /** Draws the roulette wheel at (`x`, `y`). Unlisted individuals share one grey slice. @param {number} x @param {number} y @param {number} radius */
  #drawWheel(x, y, radius) {
    const { context, colors, em, frame, previousFrame } = this;
    const progress = smoothstep(this.getTransitionProgress());
    const probabilities = (frame?.picture.shares ?? []).map((probability, row) =>
      lerp(previousFrame?.picture.shares[row] ?? probability, probability, progress),
    );
    const remainder = Math.max(0, 1 - sum(probabilities));
    Object.assign(context, { strokeStyle: colors.surface, lineWidth: em / 8, lineJoin: "round" });
    let angle = -Math.PI / 2;
    [...probabilities, remainder].forEach((probability, row) => {
      const isListed = row < probabilities.length;
      const sweep = probability * 2 * Math.PI;
      context.beginPath();
      context.arc(x, y, radius, angle, angle + sweep);
      context.arc(x, y, radius * 0.36, angle + sweep, angle, true);
      context.closePath();
      context.fillStyle = isListed ? this.#getRowColor(row) : colors.faint;
      context.fill();
      if (probability > 0.008 && probability < 0.999) context.stroke();
      const middle = angle + sweep / 2;
      angle += sweep;
      if (this.poster || !frame || sweep * radius * 0.7 < em * (isListed ? 1.1 : 4)) return;
      const label = isListed ? String(row + 1) : "the rest";
      this.drawText(label, x + Math.cos(middle) * radius * 0.7, y + Math.sin(middle) * radius * 0.7, {
        ...CENTERED,
        weight: 700,
        color: isListed ? colors.surface : colors.muted,
      });
    });
  }
}
