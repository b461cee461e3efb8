import { formatCount, formatNumber } from "../lib/format.js";
import { clamp, lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha, mixColors } from "../lib/theme.js";
import { View } from "../lib/view.js";

/** @import { Box } from "../lib/geometry.js" */
/** @typedef {{target: string, alphabet: string, expected: Record<string, number>}} ScenePicture */
/** @typedef {{best: string, rows: string[], values: number[], shares: number[]}} FramePicture */

/** The heights of a row's target, tile and gauge, in tile widths. */
const LINE = { target: 0.75, tile: 1.4, gauge: 0.2, height: 2.6 };
const METHODS = {
  letter_by_letter: "Letter by letter",
  cumulative: "Cumulative selection",
  blind: "Blind guessing",
};
const CENTERED = { mono: true, align: /** @type {const} */ ("center") };

/** Formats the count 10 ** `power`, in full if it has at most about `maxDigits` digits. @param {number} power @param {number} maxDigits */
function formatPowerOfTen(power, maxDigits) {
  if (power < maxDigits) return formatNumber(Math.round(10 ** power));
  const exponent = [...String(Math.floor(power))].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]).join("");
  return `${(10 ** (power % 1)).toFixed(1)} × 10${exponent}`;
}

/**
 * Shows the best text as tiles, each letter's match frequency and the population.
 * The footer compares the trial count with the expected counts of three search methods.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class WordView extends View {
  /** Split by code point, to match the server's indexing. @type {string[]} */
  #target = [];

  onSceneChange() {
    this.#target = [...this.scene.picture.target];
  }

  render() {
    const { em, colors, poster } = this;
    const footerHeight = poster ? 0 : em * 4.3;
    const box = { ...this.box, height: this.box.height - footerHeight };
    const isSingleIndividual = this.frame?.population === 1;
    const valueWidth = poster || isSingleIndividual ? 0 : em * 2.4;
    const width = box.width - valueWidth;
    const { size, columns, lines } = this.#computeLayout(
      width,
      box.height * (isSingleIndividual ? 0.85 : poster ? 0.6 : 0.5),
    );
    const x = box.x + (width - size * columns) / 2;
    const caption = poster ? 0 : em * 1.4;
    const top =
      box.y + caption + (isSingleIndividual ? (box.height - caption - lines * size * LINE.height) / 2 : 0);
    const style = { size: 0.85, color: colors.muted };
    // For a single-solution search, the latest candidate is more informative than the best.
    this.#drawTiles(x, top, size, columns, (picture) =>
      isSingleIndividual ? picture.rows[0] : picture.best,
    );
    if (!poster) this.#drawTrials({ ...box, y: box.y + box.height, height: footerHeight });
    if (isSingleIndividual) {
      if (!poster) this.drawText("The text now, under the target", box.x, box.y + em * 0.3, style);
      return;
    }

    const populationY = top + lines * size * LINE.height + caption * 1.2;
    const populationBox = {
      x,
      y: populationY,
      width: size * columns,
      height: box.y + box.height - populationY,
    };
    const genes = this.#drawPopulation(lines === 1 ? populationBox : { ...populationBox, x: box.x, width });
    if (poster) return;
    const isWide = box.width > em * 36;
    const gauges = isWide ? " · bars: how many have that letter right" : "";
    this.drawText(
      this.frame?.alone ? "Its text, under the target" : `The best text, under the target${gauges}`,
      box.x,
      box.y + em * 0.3,
      style,
    );
    const truncationNote = genes < this.#target.length ? ` · first ${genes} letters` : "";
    this.drawText(
      `${this.frame?.alone ? "Its letters" : "The population, best on top"}${truncationNote}`,
      box.x,
      populationY - em * 0.9,
      style,
    );
    if (isWide)
      this.drawText("Right", box.x + box.width, populationY - em * 0.9, { ...style, align: "right" });
  }

  getSummary() {
    const { frame, scene } = this;
    const goal = `The target is “${scene.picture.target}”.`;
    return frame ? `Generation ${frame.generation}: the best text is “${frame.picture.best}”. ${goal}` : goal;
  }

  /** Returns the layout with the fewest rows that keeps tiles legible within `width` and `height`. @param {number} width @param {number} height */
  #computeLayout(width, height) {
    const length = this.#target.length;
    let best = { size: 0, columns: length, lines: 1 };
    for (let lines = 1; lines <= length && best.size < this.em * 1.25; lines++) {
      const columns = Math.ceil(length / lines);
      const size = Math.min(
        width / columns,
        height / lines / LINE.height,
        this.em * (this.frame?.population === 1 ? 6 : 3.5),
      );
      if (size > best.size) best = { size, columns, lines };
    }
    return best;
  }

  /** Draws a gauge per method: this run's trial count as a fraction of the expected count. @param {Box} box */
  #drawTrials({ x, y, width }) {
    const { context, colors, em } = this;
    const trialCount = this.frame?.evaluations ?? 0;
    const isWide = width > em * 42;
    const gap = em * (isWide ? 2 : 1);
    const step = (width + gap) / 3;
    const heading = `${formatCount(trialCount, "trial")} made`;
    this.drawText(heading, x, y + em * 1.1, { weight: 700, size: 0.95, color: colors.best });
    const headingEndX = x + this.measureTextWidth(heading, { weight: 700, size: 0.95 });
    this.drawText(", against those expected for:", headingEndX, y + em * 1.1, {
      size: 0.85,
      color: colors.muted,
    });
    Object.entries(METHODS).forEach(([method, title], column) => {
      const power = this.scene.picture.expected[method];
      const left = x + column * step;
      const expected = formatPowerOfTen(power, isWide ? 12 : 7);
      this.drawText(isWide ? title : title.replace(" selection", ""), left, y + em * 2.5, { size: 0.85 });
      if (isWide)
        this.drawText(expected, left + step - gap, y + em * 2.5, { size: 0.95, weight: 700, align: "right" });
      else this.drawText(expected, left, y + em * 4.4, { size: 0.85, weight: 700 });
      const height = em * (isWide ? 0.7 : 0.4);
      context.fillStyle = colors.faint;
      context.fillRect(left, y + em * 3.3, step - gap, height);
      context.fillStyle = colors.best;
      context.fillRect(left, y + em * 3.3, (step - gap) * Math.min(1, trialCount / 10 ** power), height);
    });
  }

  /**
   * @param {number} left @param {number} top @param {number} size @param {number} columns
   * @param {(picture: FramePicture) => string} getText
   */
  #drawTiles(left, top, size, columns, getText) {
    const { context, colors, em } = this;
    const progress = smoothstep(this.getTransitionProgress(0.3));
    const best = this.frame ? [...getText(this.frame.picture)] : [];
    const previousText = this.previousFrame ? [...getText(this.previousFrame.picture)] : best;
    const width = size * 0.9;
    this.#target.forEach((expected, position) => {
      const x = left + (position % columns) * size + size * 0.05;
      const y = top + (Math.floor(position / columns) * LINE.height + LINE.target) * size;
      const isCorrect = best[position] === expected;
      const matchProgress = isCorrect ? (previousText[position] === expected ? 1 : progress) : 0;
      const middle = x + width / 2;
      this.drawText(expected, middle, y - size * 0.36, {
        ...CENTERED,
        size: (size * 0.52) / em,
        color: colors.muted,
      });

      const expansion = Math.sin(matchProgress * Math.PI) * size * 0.08;
      context.fillStyle = mixColors(colors.faint, colors.best, matchProgress);
      context.beginPath();
      context.roundRect(
        x - expansion,
        y - expansion,
        width + 2 * expansion,
        size * LINE.tile + 2 * expansion,
        size * 0.14,
      );
      context.fill();
      const letterStyle = {
        size: (size * 0.85) / em,
        weight: isCorrect ? 700 : 400,
        color: isCorrect ? colors.surface : colors.muted,
      };
      this.drawText(best[position] ?? "", middle, y + size * LINE.tile * 0.54, {
        ...CENTERED,
        ...letterStyle,
      });

      const fraction = this.frame?.picture.shares[position] ?? 0;
      const frequency = lerp(this.previousFrame?.picture.shares[position] ?? fraction, fraction, progress);
      const gauge = y + size * (LINE.tile + 0.1);
      context.fillStyle = colors.faint;
      context.fillRect(x, gauge, width, size * LINE.gauge);
      context.fillStyle = colors.population;
      context.fillRect(x, gauge, width * frequency, size * LINE.gauge);
    });
  }

  /** Draws as many texts as fit in `box`, highlighting matching letters. @param {Box} box @returns {number} The number of letters drawn per text. */
  #drawPopulation(box) {
    const { context, colors, em } = this;
    const genes = Math.min(this.#target.length, Math.floor(box.width / (em * 0.7)));
    const step = box.width / genes;
    const texts = this.frame?.picture.rows;
    const visibleCount = clamp(
      Math.floor(box.height / (em * (this.poster ? 1.25 : 1.6))),
      1,
      texts?.length ?? Infinity,
    );
    const height = Math.min(box.height / visibleCount, em * 2.2);
    const size = Math.min(height * 0.72, step * 1.15) / em;
    for (let row = 0; row < visibleCount; row++) {
      const rank = texts ? Math.round((row * (texts.length - 1)) / Math.max(1, visibleCount - 1)) : 0;
      const letters = [...(texts?.[rank] ?? "")];
      const y = box.y + row * height;
      for (let position = 0; position < genes; position++) {
        const x = box.x + position * step;
        const isCorrect = letters[position] === this.#target[position];
        if (isCorrect) {
          context.fillStyle = applyAlpha(colors.population, 0.2);
          context.fillRect(x + step * 0.05, y + 1, step * 0.9, height - 2);
        }
        const style = {
          ...CENTERED,
          size,
          weight: isCorrect ? 700 : 400,
          color: isCorrect ? colors.ink : colors.muted,
        };
        this.drawText(letters[position] ?? "·", x + step / 2, y + height * 0.54, style);
      }
      if (!this.frame || this.poster) continue;
      const { x, width } = this.box;
      const value = formatNumber(this.frame.picture.values[rank]);
      this.drawText(value, x + width, y + height * 0.54, { size: 0.9, color: colors.muted, align: "right" });
    }
    return genes;
  }
}
