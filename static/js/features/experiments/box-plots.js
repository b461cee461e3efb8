/** Box plots, a row for each variant. */

import { fitScale } from "../../charts/scale.js";
import { formatNumber } from "../../lib/format.js";
import { formatGoalDirection, formatMeasureTitle } from "../../state/experiments.js";
import { SvgBuilder } from "./svg-builder.js";

/** @import { BoxPlot } from "../../api/types.js" */
/** @import { PlottedVariant } from "../../state/experiments.js" */
/** @import { FigureRenderer } from "./figure.js" */

const BOX_PLOT_CAPTION = "Boxes: median and quartiles. Whiskers: up to 1.5 boxes further. Dots: outliers.";

/** @type {FigureRenderer} */
export function drawFinalValues({ variants, topic, sample }, style, options) {
  const { problem } = variants[0];
  const svg = new SvgBuilder(
    style,
    `${topic}: final value`,
    `Of ${sample}. ${formatGoalDirection(problem)} ${BOX_PLOT_CAPTION}`,
  );
  const rows = variants.map((variant) => ({
    ...variant,
    box: variant.value,
    annotation: formatNumber(variant.value?.median) + formatMissingCount(variant),
  }));
  return drawBoxPlots(svg, rows, formatMeasureTitle(problem), "Median", options.logY);
}

/** Returns " (n of m)" if the box of `variant` excludes runs with no value, or else "". @param {PlottedVariant} variant */
function formatMissingCount({ value, done }) {
  return value && value.count < done ? ` (${formatNumber(value.count)} of ${formatNumber(done)})` : "";
}

/** @type {FigureRenderer} */
export function drawEvaluationsToTarget({ variants, topic }, style, options) {
  const caption = `Only the runs that got there, so read each box with its count. Lower is better. ${BOX_PLOT_CAPTION}`;
  const svg = new SvgBuilder(style, `${topic}: evaluations to reach the target`, caption);
  const rows = variants.map(({ success, ...variant }) => ({
    ...variant,
    box: success?.evaluations.successful ?? null,
    annotation: success ? `${formatNumber(success.reached)} of ${formatNumber(success.of)}` : "–",
  }));
  return drawBoxPlots(svg, rows, "Evaluations", "Reached", options.logX);
}

/**
 * @param {SvgBuilder} svg @param {(Pick<PlottedVariant, "name" | "hue"> & {box: BoxPlot | null, annotation: string})[]} rows
 * @param {string} title The axis title. @param {string} annotationHeading The heading of the column on the right. @param {boolean} isLogarithmic
 */
function drawBoxPlots(svg, rows, title, annotationHeading, isLogarithmic) {
  const { em, colors } = svg;
  const textStyle = { weight: 600, maxWidth: 0.32 * (svg.right - svg.left) };
  const names = rows.map(({ name }) => svg.wrapText(name, textStyle.maxWidth, textStyle));
  const measureMaxWidth = (/** @type {string[]} */ texts) =>
    Math.max(...texts.map((text) => svg.measureText(text, textStyle)));
  const lineCount = Math.min(3, Math.max(...names.map(({ length }) => length)));
  const rowHeight = em * Math.max(1.15 * lineCount + 0.7, Math.min(4.5, 14.5 / rows.length));
  const x = svg.left + Math.min(textStyle.maxWidth, measureMaxWidth(names.flat())) + 0.6 * em;
  const width =
    svg.right -
    x -
    measureMaxWidth([annotationHeading, ...rows.map(({ annotation }) => annotation)]) -
    0.8 * em;
  const plot = { x, y: svg.top + em, width, height: rowHeight * rows.length };
  const extremes = rows.flatMap(({ box }) => (box ? [box.min, box.max] : []));
  const scale = fitScale(extremes, width / (4.2 * em), isLogarithmic);
  svg.addText(annotationHeading, svg.right, plot.y - 0.4 * em, {
    size: 0.9,
    color: colors.muted,
    anchor: "end",
  });
  const toPixelX = svg.addXAxis(
    plot,
    extremes.length ? scale : { ...scale, ticks: [] },
    scale.formatTitle(title),
  );

  rows.forEach(({ name, hue, box, annotation }, row) => {
    const y = plot.y + rowHeight * (row + 0.5);
    const labelLines = names[row]
      .slice(0, lineCount - 1)
      .concat(names[row].slice(lineCount - 1).join(" ") || []);
    labelLines.forEach((line, index) => {
      svg.addText(line, svg.left, y + 1.15 * em * (index - (labelLines.length - 1) / 2), textStyle);
    });
    svg.addText(annotation, svg.right, y, { anchor: "end" });
    if (!box) return;
    const [color, halfHeight] = [colors.series[hue], Math.min(0.32 * rowHeight, 0.85 * em)];
    const [low, q1, median, q3, high] = [box.low, box.q1, box.median, box.q3, box.high].map((value) =>
      toPixelX(value ?? box.min),
    );
    const buildCapPath = (/** @type {number} */ capX) => `M${capX} ${y - halfHeight / 2}v${halfHeight}`;
    svg.addLine(
      `${buildCapPath(low)}M${low} ${y}H${q1}M${q3} ${y}H${high}${buildCapPath(high)}`,
      color,
      em / 9,
    );
    const d = `M${q1} ${y - halfHeight}H${q3}v${2 * halfHeight}H${q1}z`;
    const tooltip = `${name}: median ${formatNumber(box.median)}, quartiles ${formatNumber(box.q1)} and ${formatNumber(box.q3)}`;
    svg.addElement(
      "path",
      { d, fill: color, "fill-opacity": 0.22, stroke: color, "stroke-width": em / 9 },
      tooltip,
    );
    svg.addLine(`M${median} ${y - halfHeight}v${2 * halfHeight}`, color, em / 3.5);
    for (const value of box.outliers) {
      svg.addElement(
        "circle",
        { cx: toPixelX(value), cy: y, r: em / 5, fill: color, "fill-opacity": 0.6 },
        formatNumber(value),
      );
    }
  });
  return svg.finalizeSvg();
}
