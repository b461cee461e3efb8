/** A setup is the part of a run's config that the form shows: enough to start the run again. */

import { ApiError } from "../api/client.js";

/** @import { Json } from "../api/types.js" */

/**
 * New `values` for the object at `path`. `live` is whether they can be applied to an active run.
 * @typedef {{path: string[], values: Json, live: boolean}} Change
 */

// Browsers slow down on longer URLs, and shells reject much longer arguments.
const MAX_INLINE_LENGTH = 30_000;

/** @param {unknown} a @param {unknown} b */
export const isJsonEqual = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {Json} config @returns {Json} */
export function extractSetup({ problem, preset, algorithm, stop, seed, pace, edits }) {
  return { problem, preset, algorithm, stop, seed, pace, ...(edits?.length ? { edits } : {}) };
}

/** Returns a copy of `object` with `value` at `path`. @param {any} object @param {string[]} path @param {unknown} value @returns {any} */
export function replaceAtPath(object, [key, ...rest], value) {
  return key === undefined ? value : { ...object, [key]: replaceAtPath(object?.[key], rest, value) };
}

/** Returns a copy of `config` with each of `changes` applied in order. @param {Json} config @param {Change[]} changes @returns {Json} */
export function mergeChanges(config, changes) {
  return changes.reduce((merged, { path, values }) => {
    const section = path.reduce((object, key) => object?.[key], merged);
    return replaceAtPath(merged, path, { ...section, ...values });
  }, config);
}

/** Returns the change that turns the problem `before` into `after`. @param {Json} before @param {Json} after @returns {Change} */
export const createProblemChange = (before, after) => ({
  path: ["problem"],
  values: diffFields(before, after),
  live: false,
});

/** Returns the fields of `after` that differ from `before`. A removed field is undefined. @param {Json} before @param {Json} after */
export function diffFields(before, after) {
  const keys = Object.keys({ ...before, ...after }).filter((key) => !isJsonEqual(before[key], after[key]));
  return Object.fromEntries(keys.map((key) => [key, after[key]]));
}

/**
 * Returns `newDefaults` with the overrides that `settings` makes to `oldDefaults`.
 * @param {Json} settings @param {Json} oldDefaults @param {Json} newDefaults
 */
export function rebaseSettings(settings, oldDefaults, newDefaults) {
  if (settings.kind !== oldDefaults.kind) return settings;
  return { ...newDefaults, ...diffFields(oldDefaults, settings) };
}

/** Returns the relative URL that opens `setup` as a draft. @param {Json} setup */
export function buildSetupUrl(setup) {
  return `new#${encodeURIComponent(JSON.stringify(setup))}`;
}

/** Returns the setup in the URL's fragment, if there is one. @returns {Json | undefined} */
export function parseSetupFromUrl() {
  try {
    return location.hash ? JSON.parse(decodeURIComponent(location.hash.slice(1))) : undefined;
  } catch {
    throw new ApiError(0, "The setup in this link is cut short.");
  }
}

/** Returns whether the JSON of `setup` is within `MAX_INLINE_LENGTH`. @param {Json} setup */
export const fitsInUrl = (setup) => JSON.stringify(setup).length <= MAX_INLINE_LENGTH;

/**
 * Returns a POSIX shell command that posts `setup`, without its pace, to `route`.
 * @param {Json} setup
 */
export function buildCurlCommand(setup, route = "runs") {
  const quoteForShell = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const body = JSON.stringify({ ...setup, pace: undefined });
  return [
    `curl ${quoteForShell(new URL(`api/${route}`, document.baseURI).href)}`,
    '--oauth2-bearer "$EVOSCOPE_KEY"',
    "-H 'Content-Type: application/json'",
    body.length > MAX_INLINE_LENGTH ? `-d @- <<'END'\n${body}\nEND\n` : `-d ${quoteForShell(body)}`,
  ].join(" \\\n  ");
}
