import { formatCount, formatNumber } from "../lib/format.js";

/** @import { Json, ListedRun, Run } from "../api/types.js" */

/** @param {Pick<Run, "status">} run */
export const hasEnded = (run) => ["finished", "cancelled", "failed"].includes(run.status);

/** @type {Record<string, string>} */
export const STATUS_TITLES = {
  queued: "Waiting",
  running: "Running",
  paused: "Paused",
  finished: "Finished",
  cancelled: "Cancelled",
  failed: "Failed",
};

/** Message formatters by stop reason. `value` is undefined for a listed run. @type {Record<string, (value?: number) => string>} */
const STOP_REASON_FORMATTERS = {
  generations: (value) =>
    value == null ? "generation limit reached" : `generation limit reached (${formatNumber(value)})`,
  evaluations: (value) =>
    value == null ? "evaluation limit reached" : `evaluation limit reached (${formatNumber(value)})`,
  seconds: (value) =>
    value == null ? "time limit reached" : `time limit reached (${formatNumber(value)} s)`,
  target: () => "reached the target",
  stall: (value) =>
    value == null ? "stopped improving" : `nothing better in ${formatCount(value, "generation")}`,
  mean: () => "the mean reached its target",
  mean_stall: () => "the mean stopped changing",
  deviation: () => "the whole population agrees",
  person: () => "a person said stop",
  limit: () => "reached the server's limit of generations",
};

/** Returns why `run` stopped, what it is waiting for or its progress in a slow generation, or else "". @param {Run | ListedRun} run */
export function describeStopReason(run) {
  if (run.status === "failed") return run.error?.split("\n")[0] ?? "";
  if (run.status === "cancelled") return "stopped on request";
  if (run.waiting_for === "genomes") return "waiting for genomes";
  if (run.waiting_for) return "waiting for a choice";
  if (run.progress) {
    const { evaluated, total } = run.progress;
    return `${formatNumber(evaluated)}${total ? ` of ${formatNumber(total)}` : ""} evaluated`;
  }
  if (!run.stop_reason) return "";
  const value = run.current?.stop[run.stop_reason];
  if (run.stop_reason === "generations" && value != null && Number(run.generation) > value)
    return `generation limit lowered to ${formatNumber(value)}, which it had passed`;
  return STOP_REASON_FORMATTERS[run.stop_reason]?.(value) ?? run.stop_reason;
}

/**
 * Returns a labelled curve marker for each edit to the algorithm of `run`.
 * @param {Run} run
 * @returns {{generation: number, label: string}[]}
 */
export function getEditMarkers(run) {
  let settings = run.config.algorithm;
  return /** @type {Json[]} */ (run.config.edits ?? []).flatMap(({ generation, algorithm }) => {
    const label = describeChanges(settings, algorithm ?? {}, []).join(", ");
    settings = { ...settings, ...algorithm };
    return label ? [{ generation, label }] : [];
  });
}

/** @param {any} before @param {any} after @param {string[]} path @returns {string[]} */
function describeChanges(before, after, path) {
  const formatChange = (/** @type {unknown} */ value) => [
    `${path.join(" ")} → ${value}`.replaceAll("_", " "),
  ];
  if (after === null || typeof after !== "object") {
    return before === after || (after === null && path.length > 1) ? [] : formatChange(after ?? "off");
  }
  if (path.length && (!before || before.kind !== after.kind)) return formatChange(after.kind ?? "on");
  return Object.keys(after).flatMap((key) => describeChanges(before[key], after[key], [...path, key]));
}
