/**
 * @typedef {object} Series
 * @property {string} name Its column in the history.
 * @property {string} label
 * @property {"best" | "population" | "muted" | "good"} color
 * @property {number} width In ems.
 * @property {number[]} dash In ems. With width, it tells lines apart without colour; css/curve.css mirrors it.
 */

/** Label overrides for interactive evolution, where values are not fitness. @type {Record<string, string>} */
export const SUBJECTIVE_LABELS = { best_ever: "Favourite", best: "Highest", worst: "Lowest" };

/** A multi-objective run has one value for each generation, so no mean or worst. @type {Record<string, string>} */
export const HYPERVOLUME_LABELS = { best_ever: "Hypervolume" };

/** The curve's series, from front to back. @type {Series[]} */
export const SERIES = [
  { name: "best_ever", label: "Best ever", color: "best", width: 0.23, dash: [] },
  { name: "best", label: "Best", color: "best", width: 0.08, dash: [] },
  { name: "mean", label: "Mean", color: "population", width: 0.16, dash: [] },
  { name: "worst", label: "Worst", color: "muted", width: 0.07, dash: [] },
  { name: "diversity", label: "Diversity", color: "good", width: 0.13, dash: [0.4, 0.3] },
];

/** @param {{title: string, unit: string}} metric */
export const formatMetricLabel = ({ title, unit }) => (unit ? `${title} (${unit})` : title);
