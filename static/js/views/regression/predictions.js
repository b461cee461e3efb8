import { clamp, lerp, smoothstep } from "../../lib/geometry.js";
import { applyAlpha } from "../../lib/theme.js";
import { drawBottomAxis, drawLeftAxis } from "../landscape/marks.js";
import { drawMarker, LABEL_STYLE } from "./chart.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import RegressionView from "../regression.js" */

/** Plots predicted against actual values in `box`. An exact formula's lie on the diagonal. @param {RegressionView} view @param {Box} box */
export function drawPredictions(view, box) {
  const { context, colors, em, poster, scene, shownFormula, previousFormula } = view;
  const { y: actual, displayed_training_count: trainingCount } = scene.picture;
  const margin = (Math.max(...actual) - Math.min(...actual)) * 0.06 || Math.abs(actual[0]) || 1;
  const range = [Math.min(...actual) - margin, Math.max(...actual) + margin];
  const [left, bottomMargin] = poster ? [0, 0] : [em * 2.6, em * 1.5];
  const area = { x: box.x + left, y: box.y, width: box.width - left, height: box.height - bottomMargin };
  const [right, bottom] = [area.x + area.width, area.y + area.height];
  if (!poster) {
    drawBottomAxis(view, area, range, area.width > em * 14 ? "y" : "actual");
    for (const y of drawLeftAxis(view, area, range, "")) {
      context.fillStyle = colors.faint;
      context.fillRect(area.x, view.snapToPixel(y), area.width, 1);
    }
  }
  context.beginPath();
  context.moveTo(area.x, bottom);
  context.lineTo(right, area.y);
  Object.assign(context, { strokeStyle: colors.muted, lineWidth: em / 12 }).stroke();

  const toFraction = (/** @type {number} */ value) => clamp((value - range[0]) / (range[1] - range[0]), 0, 1);
  const color = shownFormula ? colors.best : colors.muted;
  const mean = actual.reduce((total, value) => total + value) / actual.length;
  const progress = smoothstep(view.getTransitionProgress(0.3));
  actual.forEach((value, index) => {
    const prediction = shownFormula ? shownFormula.curve[index] : mean;
    if (prediction === null) return;
    const previous = previousFormula?.curve[index] ?? prediction;
    const y = bottom - area.height * lerp(toFraction(previous), toFraction(prediction), progress);
    drawMarker(
      view,
      area.x + area.width * toFraction(value),
      y,
      em * 0.2,
      index >= trainingCount,
      applyAlpha(color, 0.8),
    );
  });
  if (poster) return;
  const style = { ...LABEL_STYLE, color: colors.muted, halo: true };
  const title = area.width > em * 14 ? "Predicted against actual y" : "Predicted";
  view.drawText(title, area.x + em * 0.3, area.y + em * 0.5, style);
  if (!view.hasHeldOutPoints) return;
  const rightStyle = { ...style, align: /** @type {const} */ ("right") };
  view.drawText("● training", right, bottom - em * 1.7, { ...rightStyle, color });
  view.drawText("○ held-out", right, bottom - em * 0.6, { ...rightStyle, color: colors.good });
}
