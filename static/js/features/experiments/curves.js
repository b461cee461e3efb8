/** Convergence and success-rate curves, plotted against evaluations. */

import { createLinearScale, fitScale, getExtent } from "../../charts/scale.js";
import { formatCount, formatNumber, formatPercent } from "../../lib/format.js";
import { formatGoalDirection, formatMeasureTitle } from "../../state/experiments.js";
import { SvgBuilder } from "./svg-builder.js";

/** @import { VariantProblem } from "../../api/types.js" */
/** @import { FigureRenderer } from "./figure.js" */

const HEIGHT_EMS = 15;

/** @type {FigureRenderer} */
export function drawConvergence({ variants, topic, sample }, style, options) {
  const { problem, target } = variants[0];
  const caption = `Median of ${sample}; the band is the interquartile range. ${formatGoalDirection(problem)}`;
  const svg = new SvgBuilder(style, `${topic}: ${describeSubject(problem)}`, caption);
  svg.addLegend(variants);
  const curves = variants.flatMap(({ curve, hue, name }) => (curve ? [{ ...curve, hue, name }] : []));
  const values = curves.flatMap(({ q1, q3 }) => [...q1, ...q3]);
  const scale = fitScale(values, 6, options.logY);
  const { plot, toPixel: toPixelY } = svg.addYAxis(
    HEIGHT_EMS * style.em,
    scale,
    scale.formatTitle(formatMeasureTitle(problem)),
  );
  const toPixelX = drawEvaluationsAxis(svg, plot, curves, options.logX);

  drawBands(
    svg,
    curves.map(({ evaluations, q1, q3, hue }) => ({ xs: evaluations, edges: [q1, q3], hue })),
    toPixelX,
    toPixelY,
  );
  if (target !== null && variants.every((variant) => variant.target === target) && scale.contains(target)) {
    svg
      .addLine(`M${plot.x} ${toPixelY(target)}h${plot.width}`, style.colors.muted)
      .setAttribute("stroke-dasharray", "4 4");
    const labelY = toPixelY(target) + (problem.goal === "max" ? -0.6 : 0.45) * style.em;
    svg.addText(`Target ${formatNumber(target)}`, plot.x + 0.3 * style.em, labelY, {
      size: 0.8,
      color: style.colors.muted,
    });
  }
  for (const { evaluations, median, hue, name } of curves) {
    svg.addSeries(buildPathData(computeStepPoints(evaluations, median, toPixelX, toPixelY)), hue, name);
  }
  return svg.finalizeSvg();
}

/** @type {FigureRenderer} */
export function drawSuccessRate({ variants, topic, sample }, style, options) {
  const caption = `Of ${sample}. One that misses the target keeps its line below 100%.`;
  const svg = new SvgBuilder(style, `${topic}: runs that have reached the target`, caption);
  const curves = variants.flatMap(({ curve, hue, name }) =>
    curve?.reached ? [{ evaluations: curve.evaluations, fraction: curve.reached, hue, name }] : [],
  );
  const legendEntries = variants.filter(({ target }) => target !== null);
  return drawFractions(svg, legendEntries, curves, "Share of all runs", options.logX);
}

/** @type {FigureRenderer} */
export function drawGenerationMeans({ variants, topic, sample }, style, options) {
  const { problem } = variants[0];
  const curves = variants.flatMap(({ by_generation: curve, hue, name }) => {
    if (!curve) return [];
    const edges = [-1, 1].map((sign) =>
      curve.mean.map((mean, index) => (mean === null ? null : mean + sign * (curve.deviation[index] ?? 0))),
    );
    return [{ xs: curve.generation, mean: curve.mean, edges, hue, name }];
  });
  // A log scale cannot show a band that reaches zero.
  const isOneSided =
    options.logY && curves.some(({ mean, edges }) => getExtent(mean).low >= 0 && getExtent(edges[0]).low < 0);
  if (isOneSided) for (const { mean, edges } of curves) edges[0] = mean;
  const caption = [
    `Mean ${isOneSided ? "+" : "±"} standard deviation of ${sample}. A run that has ended keeps its last value.`,
    variants.some(({ by_generation: curve, done }) => (curve?.count ?? 0) < done) &&
      "Runs with no value are left out.",
    isOneSided && "Mean − deviation is negative in places, so a log scale cannot show it.",
    formatGoalDirection(problem),
  ];
  const svg = new SvgBuilder(
    style,
    `${topic}: ${describeSubject(problem)} by generation`,
    caption.filter(Boolean).join(" "),
  );
  svg.addLegend(curves);
  const scale = fitScale(
    curves.flatMap(({ edges }) => edges.flat()),
    6,
    options.logY,
  );
  const title = scale.formatTitle(formatMeasureTitle(problem));
  const { plot, toPixel: toPixelY } = svg.addYAxis(HEIGHT_EMS * style.em, scale, title);
  const { high } = getExtent(curves.flatMap(({ xs }) => xs));
  const tickCount = Math.max(3, plot.width / (4.2 * svg.em));
  const toPixelX = svg.addXAxis(plot, createLinearScale(0, high, tickCount, { minStep: 1 }), "Generation");
  drawBands(svg, curves, toPixelX, toPixelY, computeLinePoints);
  for (const { xs, mean, hue, name } of curves)
    svg.addSeries(buildPathData(computeLinePoints(xs, mean, toPixelX, toPixelY)), hue, name);
  return svg.finalizeSvg();
}

/** @type {FigureRenderer} */
export function drawEcdf({ experiment: { suite, ecdf_targets: targets }, variants, topic, sample }, style) {
  const problemCount = suite?.problems.filter((problem) => problem.ecdf_targets).length ?? 0;
  const caption = targets
    ? `Of ${sample}, with ${targets.values.length} ${targets.log ? "log" : "evenly"} spaced targets from ` +
      `${formatNumber(targets.values[0])} to ${formatNumber(targets.values.at(-1))}.`
    : `Averaged over ${formatCount(problemCount, "problem")}, each with targets from its worst value to its best.`;
  const svg = new SvgBuilder(style, `${topic}: ECDF of running times`, `${caption} Higher is better.`);
  const curves = variants.flatMap(({ ecdf, hue, name }) => (ecdf ? [{ ...ecdf, hue, name }] : []));
  return drawFractions(svg, curves, curves, "(Run, target) pairs reached", true);
}

/**
 * @param {SvgBuilder} svg @param {{name: string, hue: number}[]} legendEntries
 * @param {{evaluations: number[], fraction: number[], name: string, hue: number}[]} curves
 * @param {string} title Of the vertical axis. @param {boolean} isLogarithmic Whether the horizontal axis is.
 */
function drawFractions(svg, legendEntries, curves, title, isLogarithmic) {
  svg.addLegend(legendEntries);
  const { plot, toPixel: toPixelY } = svg.addYAxis(
    HEIGHT_EMS * svg.em,
    createLinearScale(0, 1, 5),
    title,
    formatPercent,
  );
  const toPixelX = drawEvaluationsAxis(svg, plot, curves, isLogarithmic);
  for (const { evaluations, fraction, hue, name } of curves)
    svg.addSeries(buildPathData(computeStepPoints(evaluations, fraction, toPixelX, toPixelY)), hue, name);
  return svg.finalizeSvg();
}

/**
 * Fills the area between the two `edges` of each of `bands`.
 * @param {SvgBuilder} svg @param {{xs: number[], edges: (number | null)[][], hue: number}[]} bands
 * @param {(x: number) => number} toPixelX @param {(y: number) => number} toPixelY
 */
function drawBands(svg, bands, toPixelX, toPixelY, computePoints = computeStepPoints) {
  for (const { xs, edges, hue } of bands) {
    const [lower, upper] = edges.map((edge) => computePoints(xs, edge, toPixelX, toPixelY));
    const d = buildPathData([...upper, ...lower.reverse()]);
    svg.addElement("path", {
      d,
      fill: svg.colors.series[hue],
      "fill-opacity": Math.min(0.18, 0.55 / bands.length),
    });
  }
}

/** Returns what the curves of `problem` show. A front's hypervolume can fall, so it is no record. @param {VariantProblem} problem */
function describeSubject({ measure, metric }) {
  const name = measure.name.toLowerCase();
  return name === "hypervolume" ? name : `${metric ? name : "best"} so far`;
}

/** Returns the vertices of a line through `xs` and `ys`. @type {typeof computeStepPoints} */
const computeLinePoints = (xs, ys, toPixelX, toPixelY) =>
  ys.flatMap((y, index) => (y === null ? [] : `${toPixelX(xs[index]).toFixed(1)} ${toPixelY(y).toFixed(1)}`));

/** @param {SvgBuilder} svg @param {import("../../lib/geometry.js").Box} plot @param {{evaluations: number[]}[]} curves @param {boolean} isLogarithmic */
function drawEvaluationsAxis(svg, plot, curves, isLogarithmic) {
  const counts = curves.flatMap(({ evaluations }) => evaluations);
  const scale = fitScale(isLogarithmic ? counts : [0, ...counts], plot.width / (4.2 * svg.em), isLogarithmic);
  const roundTicks = Array.from({ length: 16 }, (_, exponent) =>
    [1, 2, 5].map((digit) => digit * 10 ** exponent),
  )
    .flat()
    .filter(scale.contains);
  if (isLogarithmic && roundTicks.length > 2 && roundTicks.length <= plot.width / (4.2 * svg.em))
    scale.ticks = roundTicks;
  return svg.addXAxis(plot, scale, scale.formatTitle("Evaluations"));
}

/**
 * Returns the vertices of a step function through `xs` and `ys`. Interpolation would show improvements too early.
 * @param {number[]} xs @param {(number | null)[]} ys @param {(x: number) => number} toPixelX @param {(y: number) => number} toPixelY
 */
function computeStepPoints(xs, ys, toPixelX, toPixelY) {
  return ys.flatMap((y, index) =>
    y === null
      ? []
      : [xs[index], xs[index + 1] ?? xs[index]].map(
          (x) => `${toPixelX(x).toFixed(1)} ${toPixelY(y).toFixed(1)}`,
        ),
  );
}

/** @param {string[]} corners */
const buildPathData = (corners) => (corners.length ? `M${corners.join("L")}` : "");
