import { formatNumber } from "../../lib/format.js";
import { Surface } from "../../lib/surface.js";

/** Draws a bar for each bit: the probability with which the algorithm's model samples a 1. */
export class ProbabilityBars extends Surface {
  /** @type {number[]} */
  #probabilities = [];

  /** @param {number[]} probabilities */
  showProbabilities(probabilities) {
    this.#probabilities = probabilities;
    this.requestRedraw();
  }

  get isReady() {
    return this.#probabilities.length > 0;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { colors, em } = this;
    const plot = { x: em * 2.8, y: em * 1.5, width: this.width - em * 4, height: this.height - em * 2.1 };
    const title = `Probability of a 1, for bits 1 to ${formatNumber(this.#probabilities.length)}`;
    this.canvas.parentElement?.setAttribute("aria-label", title);
    this.drawText(title, plot.x, em * 0.7, { size: 0.9, weight: 650, color: colors.change });
    const pitch = plot.width / this.#probabilities.length;
    const width = pitch > 4 ? pitch * 0.85 : pitch;
    this.#probabilities.forEach((probability, position) => {
      const x = plot.x + position * pitch;
      context.fillStyle = colors.faint;
      context.fillRect(x, plot.y, width, plot.height);
      context.fillStyle = colors.change;
      context.fillRect(x, plot.y + plot.height, width, -probability * plot.height);
    });
    context.fillStyle = colors.muted;
    context.fillRect(plot.x, this.snapToPixel(plot.y + plot.height / 2), plot.width, 1);
    for (const tick of [0, 0.5, 1]) {
      const y = plot.y + (1 - tick) * plot.height;
      this.drawText(String(tick), plot.x - em * 0.4, y, { size: 0.8, color: colors.muted, align: "right" });
    }
  }
}
