import { formatPercent } from "../../lib/format.js";
import { applyAlpha } from "../../lib/theme.js";
import { drawChartHeader } from "./chart.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import RegressionView from "../regression.js" */

const ROW_HEIGHT = 1.15; // In ems.

/** Lists the inputs in `box`, the formula's first, each with the fraction of trees that hold it. @param {RegressionView} view @param {Box} box */
export function drawInputs(view, box) {
  const { context, colors, em, frame, scene, shownFormula } = view;
  if (!frame || !shownFormula) return;
  const inputs = scene.picture.inputs
    .map((name, index) => ({
      name,
      usage: frame.picture.usage[index],
      isUsed: Object.hasOwn(shownFormula.inputs, name),
    }))
    .sort((first, second) => Number(second.isUsed) - Number(first.isUsed));
  const usedText = `${inputs.filter(({ isUsed }) => isUsed).length} of ${inputs.length}`;
  const titles = [`Uses ${usedText} inputs`, `${usedText} inputs`];
  const { y: top, height } = drawChartHeader(view, box, titles, [["in trees", colors.muted]]);
  const capacity = Math.max(1, Math.floor(height / (em * ROW_HEIGHT) + 0.3));
  const rows = inputs.length > capacity ? sortByUsage(inputs).slice(0, capacity) : inputs;
  const pitch = Math.min(em * 1.5, (height + em * 0.3) / rows.length);
  rows.forEach(({ name, usage, isUsed }, row) => {
    const y = top - em * 0.3 + row * pitch;
    context.fillStyle = colors.faint;
    context.fillRect(box.x, y, box.width, pitch - 2);
    context.fillStyle = applyAlpha(isUsed ? colors.best : colors.population, 0.3);
    context.fillRect(box.x, y, box.width * usage, pitch - 2);
    const style = { size: 0.85, weight: isUsed ? 700 : 500, color: isUsed ? colors.ink : colors.muted };
    const label = view.truncateText(isUsed ? `✓ ${name}` : name, box.width - em * 3.2, style);
    view.drawText(label, box.x + em * 0.3, y + pitch / 2 - 0.5, style);
    view.drawText(formatPercent(usage), box.x + box.width - em * 0.3, y + pitch / 2 - 0.5, {
      ...style,
      align: "right",
    });
  });
}

/** @template {{usage: number, isUsed: boolean}} Input @param {Input[]} inputs */
const sortByUsage = (inputs) =>
  inputs.toSorted(
    (first, second) => Number(second.isUsed) - Number(first.isUsed) || second.usage - first.usage,
  );
