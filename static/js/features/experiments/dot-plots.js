/** Dot plots: mean ranks across a suite, and the main effects of a sweep. */

import { createLinearScale } from "../../charts/scale.js";
import { formatCount, formatPercent } from "../../lib/format.js";
import { formatAxisTitle, formatPValue } from "../../state/experiments.js";
import { SvgBuilder } from "./svg-builder.js";

/** @import { SuiteResults } from "../../api/types.js" */
/** @import { Scale } from "../../charts/scale.js" */
/** @import { FigureRenderer } from "./figure.js" */

/** A row without a `value` is a heading. @typedef {{label: string, value?: number, annotation?: string, color?: string}} DotRow */

const MAX_EFFECT_ROWS = 24;
const MIN_ROWS_PER_EFFECT = 4;

/** @type {FigureRenderer} */
export function drawMeanRanks({ experiment, variants, topic }, style) {
  const suite = /** @type {SuiteResults} */ (experiment.suite);
  const { configurations, critical_difference: criticalDifference, friedman } = suite;
  const problemCount = suite.problems.filter(({ ranks }) => ranks).length;
  const pText = friedman && formatPValue(friedman.p);
  const caption = [
    `Of ${formatCount(configurations.length, "variant")} on ${formatCount(problemCount, "problem")}; 1 is best.`,
    pText && `Friedman test: p ${pText.startsWith("<") ? pText : `= ${pText}`}.`,
    criticalDifference
      ? `Bars are one critical difference wide (${criticalDifference.toFixed(2)}; Nemenyi, α = 0.05): variants whose bars overlap do not differ significantly.`
      : "These problems are too few for any difference to be significant.",
  ];
  const svg = new SvgBuilder(style, `${topic}: mean rank`, caption.filter(Boolean).join(" "));
  const rows = variants
    .map(({ name, hue }) => {
      const value = suite.mean_ranks[name];
      return { label: name, value, annotation: value.toFixed(2), color: style.colors.series[hue] };
    })
    .sort((first, second) => first.value - second.value);
  const halfWidth = (criticalDifference ?? 0) / 2;
  const low = Math.min(1, rows[0].value - halfWidth);
  const high = Math.max(configurations.length, rows[rows.length - 1].value + halfWidth);
  const scale = createLinearScale(low, high, 8, { minStep: 1 });
  scale.ticks = scale.ticks.filter((rank) => rank >= 1 && rank <= configurations.length);
  return drawDotPlot(svg, rows, scale, "Mean rank", (value) => [value - halfWidth, value + halfWidth]);
}

/** @type {FigureRenderer} */
export function drawMainEffects({ experiment, topic }, style) {
  const effects = experiment.effects ?? [];
  const maxValueCount = Math.max(MIN_ROWS_PER_EFFECT, Math.floor(MAX_EFFECT_ROWS / effects.length));
  const isThinned = effects.some(({ labels }) => labels.length > maxValueCount);
  const caption =
    "The chance that a run with this value beats a random run of the sweep, averaged over the other settings. " +
    `50% is no effect.${isThinned ? " Long lists of values are thinned evenly." : ""}`;
  const svg = new SvgBuilder(style, `${topic}: effect of each setting`, caption);
  const rows = effects.flatMap((effect) => {
    const count = Math.min(maxValueCount, effect.labels.length);
    const valueRows = Array.from({ length: count }, (_, step) => {
      const index = Math.round((step * (effect.labels.length - 1)) / Math.max(count - 1, 1));
      const value = effect.scores[index];
      return {
        label: effect.labels[index],
        value: 100 * value,
        annotation: formatPercent(value),
        color: style.colors.population,
      };
    });
    return [{ label: formatAxisTitle(effect) }, ...valueRows];
  });
  return drawDotPlot(svg, rows, createLinearScale(0, 100, 4), "Chance of winning (%)", (value) => [
    50,
    value,
  ]);
}

/**
 * @param {SvgBuilder} svg @param {DotRow[]} rows @param {Scale} scale @param {string} title The axis title.
 * @param {(value: number) => number[]} getBarEnds Returns the ends of the bar behind the dot at `value`.
 */
function drawDotPlot(svg, rows, scale, title, getBarEnds) {
  const { em } = svg;
  const hasHeadings = rows.some(({ value }) => value === undefined);
  const maxWidth = 0.38 * (svg.right - svg.left);
  const indent = hasHeadings ? 0.8 * em : 0;
  const labelWidth = Math.max(...rows.map(({ label }) => svg.measureText(label, { weight: 600 })));
  const x = svg.left + indent + Math.min(maxWidth, labelWidth) + 0.6 * em;
  const rowHeight = em * Math.max(1.3, Math.min(4, 15 / rows.length));
  const plot = { x, y: svg.top, width: svg.right - x - 3.2 * em, height: rowHeight * rows.length };
  const toPixelX = svg.addXAxis(plot, scale, title);
  rows.forEach(({ label, value, annotation = "", color = svg.colors.ink }, index) => {
    const y = plot.y + rowHeight * (index + 0.5);
    const weight = hasHeadings && value !== undefined ? 400 : 600;
    svg.addText(label, svg.left + (value === undefined ? 0 : indent), y, { weight, maxWidth });
    if (value === undefined) return;
    const [start, end] = getBarEnds(value).map(toPixelX);
    svg.addLine(`M${start} ${y}H${end}`, color, em / 2.5).setAttribute("stroke-opacity", "0.4");
    svg.addElement(
      "circle",
      { cx: toPixelX(value), cy: y, r: em / 2.6, fill: color },
      `${label}: ${annotation}`,
    );
    svg.addText(annotation, svg.right, y, { anchor: "end" });
  });
  return svg.finalizeSvg();
}
