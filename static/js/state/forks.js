/** Forks runs, and compares their settings. */

import { callApi } from "../api/client.js";
import { createAndOpen } from "../api/jobs.js";
import { formatNumber } from "../lib/format.js";
import { isJsonEqual } from "./setup.js";

/** @import { Json, Run } from "../api/types.js" */
/** @typedef {{name: string, values: [string, string]}} Difference */

const MAX_VALUE_LENGTH = 24;
const MAX_NAME_LENGTH = 200;

/**
 * Fetches the `algorithm`, `stop` and `seed` of run `id` for `generation` + 1, with `change` applied.
 * @param {string} id @param {number} generation @param {Json} change
 * @returns {Promise<Json>}
 */
export const fetchSettingsAfter = (id, generation, change = {}) =>
  callApi("POST", `runs/${id}/forks/preview`, { ...change, generation });

/** Returns the URL of the comparison page for `ids`. @param {string[]} ids @param {boolean} autoplay */
export const buildCompareUrl = (ids, autoplay) => `compare?runs=${ids.join(",")}${autoplay ? "#play" : ""}`;

/**
 * Forks run `id` at `generation` with `change`, and navigates to the comparison with its parent.
 * @param {string} id @param {number} generation @param {Json} change @param {string} name
 */
export function forkAndCompare(id, generation, change, name) {
  return createAndOpen(async () => {
    const fork = await callApi("POST", `runs/${id}/forks`, {
      ...change,
      generation,
      name: name.slice(0, MAX_NAME_LENGTH),
    });
    return buildCompareUrl([id, fork.id], true);
  });
}

/** Returns the last common generation of `runs` if they are parent and fork or siblings, or else null. @param {Run[]} runs */
export function findForkGeneration([first, second]) {
  if (first.parent?.id === second.id) return first.parent.generation;
  if (second.parent?.id === first.id) return second.parent.generation;
  if (!first.parent || first.parent.id !== second.parent?.id) return null;
  return Math.min(first.parent.generation, second.parent.generation);
}

/**
 * Lists the settings that differ between `first` and `second`. Components of different kinds count as one difference.
 * @param {any} first @param {any} second @param {string[]} path
 * @returns {Difference[]}
 */
export function listDifferences(first, second, path = []) {
  if (isJsonEqual(first ?? null, second ?? null)) return [];
  const isPlainObject = (/** @type {any} */ value) =>
    value && typeof value === "object" && !Array.isArray(value);
  if (isPlainObject(first) && isPlainObject(second) && first.kind === second.kind) {
    return Object.keys({ ...first, ...second }).flatMap((key) =>
      listDifferences(first[key], second[key], [...path, key]),
    );
  }
  const nameSegments = path[0] === "algorithm" && path.length > 1 ? path.slice(1) : path;
  return [
    {
      name: nameSegments.join(" ").replaceAll("_", " "),
      values: [formatSettingValue(first), formatSettingValue(second)],
    },
  ];
}

/** @param {any} value @returns {string} */
function formatSettingValue(value) {
  if (value == null || value === false) return "off";
  if (typeof value === "number") return formatNumber(value, 6);
  if (Array.isArray(value)) return `a list of ${formatNumber(value.length)}`;
  if (typeof value !== "string") return value.kind ? formatSettingValue(value.kind) : "on";
  const text = value.replaceAll("_", " ");
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}
