import { formatNumber } from "../lib/format.js";
import { sum } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { fillBox, fillCircle, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @typedef {{weights: number[], profits: number[][], capacity: number}} ScenePicture */
/** @typedef {{items: number[]}} FramePicture */

/** One packing, with each item placed by its two profits. `front.js` shows the population. @extends {View<ScenePicture, FramePicture>} */
export default class TwoProfitKnapsackView extends View {
  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, colors, scene } = this;
    const { weights, profits, capacity } = scene.picture;
    const packed = new Set(this.frame?.picture.items);
    const [plot, footer] = splitTopBottom(box, box.height - em * 4, em * 1.9);
    const [maxProfit, maxWeight] = [Math.max(...profits.flat()), Math.max(...weights)];
    const maxRadius = Math.min(em, Math.sqrt((plot.width * plot.height) / weights.length) / 3);
    weights.forEach((weight, item) => {
      const x = plot.x + em + ((plot.width - em - maxRadius) * profits[0][item]) / maxProfit;
      const y = plot.y + plot.height - ((plot.height - maxRadius) * profits[1][item]) / maxProfit;
      fillCircle(
        context,
        x,
        y,
        maxRadius * Math.sqrt(weight / maxWeight),
        packed.has(item) ? colors.best : applyAlpha(colors.muted, 0.12),
      );
      if (!packed.has(item)) Object.assign(context, { strokeStyle: colors.muted, lineWidth: 1 }).stroke();
    });
    const [horizontalName, verticalName] = scene.objectives?.names ?? [];
    const style = { size: 0.95, color: colors.muted, align: /** @type {const} */ ("center") };
    this.drawText(`${horizontalName} →`, plot.x + plot.width / 2, plot.y + plot.height + em * 0.8, style);
    context.save();
    context.translate(plot.x, plot.y + plot.height / 2);
    context.rotate(-Math.PI / 2);
    this.drawText(`${verticalName} →`, 0, 0, style);
    context.restore();

    const load = sum(weights.filter((_, item) => packed.has(item)));
    const bar = { ...footer, height: em * 0.7 };
    fillBox(context, bar, colors.faint, 3);
    fillBox(
      context,
      { ...bar, width: bar.width * Math.min(1, load / capacity) },
      load > capacity ? colors.bad : colors.best,
      3,
    );
    this.drawText(
      `${box.width > em * 14 ? "Packed weight " : ""}${formatNumber(load)} of ${formatNumber(capacity)}`,
      bar.x + bar.width / 2,
      bar.y + em * 1.6,
      { ...style, color: colors.ink },
    );
  }
}
