import { formatNumber } from "../lib/format.js";
import { fillBox } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @typedef {{bounds: number[][], variables?: string[]}} ScenePicture `bounds` is the lows and the highs. */
/** @typedef {{x: number[]}} FramePicture */

const MAX_VARIABLES = 30;

/** One solution's variables, each as a bar between its bounds. `front.js` shows the population. @extends {View<ScenePicture, FramePicture>} */
export default class VariablesView extends View {
  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, colors, scene } = this;
    const [lows, highs] = scene.picture.bounds;
    const bounds = lows.slice(0, MAX_VARIABLES).map((low, index) => [low, highs[index]]);
    const hiddenCount = scene.genome.length - bounds.length;
    const availableHeight = box.height - (hiddenCount ? em * 1.2 : 0);
    const columnCount = Math.min(3, Math.ceil((bounds.length * em * 1.1) / availableHeight));
    const rowCount = Math.ceil(bounds.length / columnCount);
    const [width, pitch] = [(box.width + em) / columnCount, Math.min(em * 2.4, availableHeight / rowCount)];
    const style = { size: Math.min(1.1, (pitch / em) * 0.85), weight: 600 };
    const labels = bounds.map((_, index) => scene.picture.variables?.[index] ?? `x${index + 1}`);
    const labelWidth = Math.max(...labels.map((label) => this.measureTextWidth(label, style))) + em * 0.4;
    const valueWidth = columnCount < 3 ? this.measureTextWidth("0.00000", style) : 0;
    const top = box.y + (availableHeight - rowCount * pitch) / 2;
    bounds.forEach(([low, high], index) => {
      const [x, y] = [box.x + Math.floor(index / rowCount) * width, top + ((index % rowCount) + 0.5) * pitch];
      const bar = {
        x: x + labelWidth,
        y: y - pitch * 0.3,
        width: width - em - labelWidth - valueWidth,
        height: pitch * 0.6,
      };
      const value = this.frame?.picture.x[index];
      this.drawText(labels[index], x, y, { ...style, color: colors.muted });
      fillBox(context, bar, colors.faint, 2);
      if (value === undefined) return;
      fillBox(
        context,
        { ...bar, width: Math.max(1.5, (bar.width * (value - low)) / (high - low)) },
        colors.best,
        2,
      );
      const text = Math.abs(value) < 1 ? value.toFixed(3) : formatNumber(value);
      if (valueWidth) this.drawText(text, x + width - em, y, { ...style, align: "right" });
    });
    if (hiddenCount)
      this.drawText(`and ${formatNumber(hiddenCount)} more variables`, box.x, box.y + box.height - em * 0.3, {
        size: 0.9,
        color: colors.muted,
      });
  }
}
