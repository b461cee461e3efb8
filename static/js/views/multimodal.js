import { formatNumber } from "../lib/format.js";
import { LandscapeView } from "./landscape/view.js";

/** Shows the landscape, and marks each known peak as found or missing. */
export default class MultimodalView extends LandscapeView {
  get hasTable() {
    return false;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    super.render(context);
    const { plot, box, em, colors, frame } = this;
    if (this.poster || frame?.alone) return;
    const { peaks = [], dimensions } = this.scene.picture;
    const radius = em * (peaks.length > 10 ? 0.42 : 0.62);
    peaks.forEach((peak, index) => {
      const [xFraction, yFraction] = peak.map((value, variable) => this.normalizeValue(value, variable));
      const isFound = frame?.picture.found?.[index];
      // A badge stands above its peak, which the individuals cover.
      const x = plot.x + xFraction * plot.width;
      const y = dimensions === 1 ? plot.y : plot.y + (1 - yFraction) * plot.height - radius * 2.3;
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fillStyle = isFound ? colors.ink : frame ? colors.bad : colors.muted;
      context.fill();
      Object.assign(context, { strokeStyle: colors.surface, lineWidth: em / 9 }).stroke();
      const size = (1.45 * radius) / em;
      this.drawText(isFound ? "✓" : "?", x, y + 1, {
        size,
        weight: 800,
        color: colors.surface,
        align: "center",
      });
    });
    if (frame)
      this.drawText(`✓ ${this.#formatPeakCount()}`, plot.x + plot.width, box.y + em * 0.3, {
        size: 1.1,
        weight: 750,
        color: colors.good,
        align: "right",
      });
  }

  /** The caption loses its formula if that would reach the count of peaks. */
  get landscape() {
    const { caption } = this.scene.picture;
    const fits = this.measureTextWidth(caption, { size: 1.1, weight: 650 }) < this.box.width - this.em * 15;
    return { ...this.scene.picture, caption: fits && !this.diagram.length ? caption : caption.split(":")[0] };
  }

  getSummary() {
    return this.frame ? `${super.getSummary()} Found: ${this.#formatPeakCount()}.` : super.getSummary();
  }

  #formatPeakCount() {
    const found = this.frame?.picture.found ?? [];
    return `${formatNumber(found.filter(Boolean).length)} of ${formatNumber(found.length)} peaks`;
  }
}
