import { formatCount, formatDateTime, formatNumber } from "../../lib/format.js";

/** @import { AssignmentSummary, SubmissionSummary } from "../../api/types.js" */

const SCORE_DIGITS = 6;

/** @param {number | null} score */
export const formatScore = (score) => formatNumber(score, SCORE_DIGITS);

/** @param {AssignmentSummary} assignment */
export function formatDeadline({ deadline, is_past_deadline, accept_late }) {
  if (!deadline) return "No deadline";
  const label = is_past_deadline ? (accept_late ? "Late since" : "Closed") : "Due";
  return `${label} ${formatDateTime(deadline)}`;
}

/** Returns how a score is computed, such as "Median tour length of 9 trials; lower is better". @param {AssignmentSummary} assignment */
export function formatScoringRule({ measure, seeds, goal }) {
  const direction = goal === "max" ? "higher" : "lower";
  return `Median ${measure.name.toLowerCase()} of ${formatCount(seeds.length, "trial")}; ${direction} is better`;
}

/** @param {SubmissionSummary} submission */
export function formatSubmissionStatus({ status, external, late }) {
  const titles = {
    queued: "Queued",
    running: "Being marked",
    paused: external ? "Takes genomes" : "Paused",
    finished: "Marked",
    cancelled: "Cancelled",
    failed: "Failed",
  };
  return late ? `${titles[status]}, late` : titles[status];
}
