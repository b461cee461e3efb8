/** The heat map of a two-dimensional sweep. */

import { exceedsRatio, fitScale } from "../../charts/scale.js";
import { formatCompact, formatPercent } from "../../lib/format.js";
import { mixColors, parseRgb } from "../../lib/theme.js";
import { formatAxisTitle, formatGoalDirection, formatMeasureTitle } from "../../state/experiments.js";
import { SvgBuilder } from "./svg-builder.js";

/** @import { GridAxis, SweepGrid } from "../../api/types.js" */
/** @import { FigureRenderer } from "./figure.js" */

/** @type {Record<string, (value: number) => string>} */
const FORMATS = {
  value: formatCompact,
  success: (fraction) => formatPercent(fraction),
  evaluations: (value) => formatCompact(Math.round(value)),
};

/** @param {"value" | "success" | "evaluations"} measure @returns {FigureRenderer} */
export const createHeatMapRenderer = (measure) => (data, style) => {
  const grid = /** @type {SweepGrid & {columns: GridAxis}} */ (data.experiment.grid);
  const { problem } = data.variants[0];
  const { topic, sample } = data;
  const [title, caption, legendTitle] = {
    value: [
      "final value",
      `Median of ${sample}. ${formatGoalDirection(problem)}`,
      formatMeasureTitle(problem),
    ],
    success: ["success rate", `The share of ${sample} that reached the target.`, "Reached the target"],
    evaluations: [
      "expected evaluations to reach the target",
      `All spent ÷ successes, in ${sample}. A dash marks no success.`,
      "Evaluations",
    ],
  }[measure];
  const heldText = grid.held.length ? ` Held at the best variant's ${grid.held.join(", ")}.` : "";
  const svg = new SvgBuilder(style, `${topic}: ${title}`, caption + heldText);
  const { em, colors } = svg;
  const format = FORMATS[measure];
  const cells = grid[measure];
  const definedValues = (measure === "success" ? [0, 1] : cells.flat()).filter((value) => value !== null);
  const scale = fitScale(definedValues, 3, exceedsRatio(definedValues, 20));
  const isLowerBetter = measure === "evaluations" || (measure === "value" && problem.goal === "min");
  const getCellColor = (/** @type {number} */ score) =>
    mixColors(colors.surface, colors.population, 0.06 + 0.94 * score);
  const mutedStyle = { color: colors.muted, anchor: "middle" };

  const maxWidth = 0.28 * style.width;
  const labelWidth = Math.min(maxWidth, Math.max(...grid.rows.labels.map((label) => svg.measureText(label))));
  const [x, y] = [svg.left + 2.1 * em + labelWidth, svg.top + 0.3 * em];
  const width = (svg.right - x) / grid.columns.labels.length;
  const height = Math.max(1.5 * em, Math.min(4 * em, (14 * em) / cells.length));
  const bottom = y + height * cells.length;
  const fitFontSize = (/** @type {string[]} */ texts) =>
    Math.min(1, (0.88 * width) / Math.max(...texts.map((text) => svg.measureText(text, { weight: 600 }))));
  const cellTexts = cells.map((row) => row.map((value) => (value === null ? "–" : format(value))));
  const cellFontSize = fitFontSize(cellTexts.flat());

  cells.forEach((values, row) => {
    const centerY = y + height * (row + 0.5);
    svg.addText(grid.rows.labels[row], x - 0.5 * em, centerY, { anchor: "end", maxWidth });
    values.forEach((value, column) => {
      const score =
        value === null ? null : isLowerBetter ? 1 - scale.toFraction(value) : scale.toFraction(value);
      const fill = score === null ? colors.faint : getCellColor(score);
      const bounds = {
        x: x + width * column + 1,
        y: y + height * row + 1,
        width: width - 2,
        height: height - 2,
      };
      const name = grid.names[row][column];
      svg.addElement(
        "rect",
        { ...bounds, rx: 3, fill, "data-variant": name },
        `${name}: ${cellTexts[row][column]}`,
      );
      if (cellFontSize < 0.55) return;
      const textStyle = {
        size: cellFontSize,
        weight: 600,
        anchor: "middle",
        color: isDarkColor(fill) ? "#fff" : "#000",
      };
      svg
        .addText(cellTexts[row][column], x + width * (column + 0.5), centerY, textStyle)
        .setAttribute("pointer-events", "none");
    });
  });
  const labelSize = Math.max(0.7, fitFontSize(grid.columns.labels));
  const labelInterval = Math.ceil((2 * em) / width);
  grid.columns.labels.forEach((label, column) => {
    const textStyle = { anchor: "middle", size: labelSize, maxWidth: 0.96 * width * labelInterval };
    if (column % labelInterval === 0)
      svg.addText(label, x + width * (column + 0.5), bottom + 0.9 * em, textStyle);
  });
  svg.addText(formatAxisTitle(grid.columns), (x + svg.right) / 2, bottom + 2.2 * em, mutedStyle);
  svg.addText(formatAxisTitle(grid.rows), svg.left + 0.5 * em, (y + bottom) / 2, {
    ...mutedStyle,
    upright: true,
  });
  svg.top = bottom + 3 * em;

  if (definedValues.length) {
    const extremes = [Math.min(...definedValues), Math.max(...definedValues)].map(format);
    const [worst, best] = isLowerBetter ? extremes.reverse() : extremes;
    const textStyle = { size: 0.9, color: colors.muted };
    const [legendY, step] = [svg.top + 0.7 * em, 0.25 * em];
    const legendText = `${scale.formatTitle(legendTitle)}: ${worst}`;
    const availableWidth = svg.right - svg.left - 22 * step - svg.measureText(best, textStyle) - 0.4 * em;
    const start = svg.left + Math.min(availableWidth, svg.measureText(legendText, textStyle)) + 0.4 * em;
    svg.addText(legendText, svg.left, legendY, { ...textStyle, maxWidth: availableWidth });
    for (let index = 0; index <= 20; index++) {
      const bounds = { x: start + index * step, y: legendY - 0.4 * em, width: step + 0.5, height: 0.8 * em };
      svg.addElement("rect", { ...bounds, fill: getCellColor(index / 20) });
    }
    svg.addText(best, start + 21 * step + 0.4 * em, legendY, textStyle);
    svg.top += 1.6 * em;
  }
  return svg.finalizeSvg();
};

/** Returns whether white text has more contrast on `color` than black. @param {string} color */
function isDarkColor(color) {
  const [red, green, blue] = parseRgb(color);
  return 0.299 * red + 0.587 * green + 0.114 * blue < 140;
}
