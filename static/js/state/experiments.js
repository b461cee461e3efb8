/** Types and formatters for an experiment's results. */

import { formatCount, formatNumber } from "../lib/format.js";

/** @import { ExperimentSummary, GridAxis, Json, Run, Scene, VariantResults } from "../api/types.js" */

/** A variant as the figures show it. `hue` is the index of a series colour. @typedef {VariantResults & {name: string, hue: number}} PlottedVariant */

/** @param {ExperimentSummary} experiment */
export const isActive = ({ status }) => status === "running" || status === "queued";

/** Formats the trial counts of `experiment`, such as "12 of 60 runs, 1 failed". @param {ExperimentSummary} experiment */
export function formatProgress({ done, total, failed }) {
  return `${done < total ? `${formatNumber(done)} of ` : ""}${formatCount(total, "run")}${failed ? `, ${formatNumber(failed)} failed` : ""}`;
}

/** Formats the measure of `problem`, such as "Tour length (km)". @param {VariantResults["problem"]} problem */
export const formatMeasureTitle = ({ measure: { name, unit } }) =>
  unit && unit !== name.toLowerCase() ? `${name} (${unit})` : name;

/** Returns the title of `axis`, such as "Mutation per gene". @param {GridAxis} axis */
export function formatAxisTitle({ setting }) {
  const text = setting.replace(/^(algorithm|problem)\./, "").replace(/[._]/g, " ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Formats `value` rounded to the nearest integer. @param {number | null | undefined} value */
export const formatRounded = (value) => formatNumber(value && Math.round(value));

/** @param {VariantResults["problem"]} problem */
export const formatGoalDirection = ({ goal }) => (goal === "max" ? "Higher is better." : "Lower is better.");

/** @param {number} p */
export const formatPValue = (p) => (p < 0.001 ? "< 0.001" : formatNumber(p, 2));
