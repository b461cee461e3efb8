/** Derives a new setup from an existing one. The server resolves all defaults and stores nothing. */

import { callApi } from "../api/client.js";
import { applyPresetChoices, applyPresetParameters, replacesDemonstration } from "./presets.js";
import { isJsonEqual, mergeChanges, rebaseSettings, replaceAtPath } from "./setup.js";

/** @import { Json, Preview, ProblemDescription } from "../api/types.js" */
/** @import { Change } from "./setup.js" */

/** @type {Promise<ProblemDescription[]> | null} */
let problemsPromise = null;

/** Fetches the description of every problem, once per page. */
export function fetchProblems() {
  problemsPromise ??= callApi("GET", "problems").catch((error) => {
    problemsPromise = null;
    throw error;
  });
  return problemsPromise;
}

/** @param {Json} config @returns {Promise<Preview>} */
export const fetchPreview = (config) => callApi("POST", "preview", config);

/** Previews `setup` with the default algorithm settings and stop rules. @param {Json} setup */
export function fetchDefaults({ problem, preset, algorithm, seed, pace }) {
  return fetchPreview({
    problem,
    preset,
    seed,
    pace,
    algorithm: preset ? undefined : { kind: algorithm.kind },
  });
}

/**
 * Previews `setup` with all `changes` together. Defaults follow the problem and the preset; the user's overrides stay.
 * @param {Json} setup @param {Change[]} changes
 * @param {boolean} isSetupChosen If false, custom data replaces an unmodified demonstration preset with the strongest.
 */
export async function previewChanges(setup, changes, isSetupChosen = true) {
  const problemChanges = changes.filter(({ path }) => path[0] === "problem");
  const presetName = changes.findLast(isPresetChange)?.values.preset;
  const settingChanges = changes.filter((change) => change.path[0] !== "problem" && !isPresetChange(change));
  const isAlgorithmChanged = settingChanges.some(
    ({ path, values }) => path[0] === "algorithm" || values.algorithm,
  );
  const rebasedSetup =
    presetName || problemChanges.length
      ? await rebaseSetup(setup, problemChanges, presetName, isSetupChosen || isAlgorithmChanged)
      : setup;
  return previewWithSettings(rebasedSetup, mergeChanges(rebasedSetup, settingChanges));
}

/** @param {string} preset @returns {Change} */
export const createPresetChange = (preset) => ({ path: [], values: { preset }, live: false });

/** @param {Change} change */
export const isPresetChange = ({ path, values }) => !path.length && "preset" in values;

/**
 * Returns `setup` with `problemChanges`, the preset `presetName` if any, and the defaults that follow from them.
 * @param {Json} setup @param {Change[]} problemChanges @param {string | undefined} presetName @param {boolean} isSetupChosen
 */
async function rebaseSetup(setup, problemChanges, presetName, isSetupChosen) {
  const description = (await fetchProblems()).find(({ kind }) => kind === setup.problem.kind);
  const beforePromise = fetchDefaults(setup);
  let target = mergeChanges(setup, problemChanges);
  if (description && presetName) {
    const problem = applyPresetParameters(description, presetName, target);
    const pace = description.presets.find(({ name }) => name === presetName)?.config.pace;
    target = mergeChanges({ ...target, problem, preset: presetName, pace }, problemChanges);
  } else if (
    description &&
    !isSetupChosen &&
    replacesDemonstration(description, setup, target.problem) &&
    isJsonEqual(setup.algorithm, (await beforePromise).config.algorithm)
  ) {
    const preset = description.presets[0].name;
    target = { ...target, preset, problem: applyPresetChoices(description, preset, target.problem) };
  }
  const [before, after] = await Promise.all([beforePromise, fetchDefaults(target)]);
  const rebaseSection = (/** @type {string} */ section) =>
    rebaseSettings(setup[section], before.config[section], after.config[section]);
  const keepsAlgorithm = !presetName && before.scene.genome.kind === after.scene.genome.kind;
  return {
    ...after.config,
    algorithm: keepsAlgorithm ? rebaseSection("algorithm") : after.config.algorithm,
    stop: rebaseSection("stop"),
  };
}

/**
 * Previews `updatedSetup`. A new selection kind also sets its default survivor selection, unless the user overrode that.
 * @param {Json} setup @param {Json} updatedSetup `setup` after the change.
 */
async function previewWithSettings(setup, updatedSetup) {
  const [oldKind, newKind] = [setup, updatedSetup].map(({ algorithm }) => algorithm.selection?.kind);
  if (!oldKind || !newKind || oldKind === newKind) return fetchPreview(updatedSetup);
  const fetchDefaultSurvival = async (/** @type {string} */ kind) => {
    const { problem, preset } = setup;
    const algorithm = { kind: setup.algorithm.kind, selection: { kind } };
    return (await fetchPreview({ problem, preset, algorithm })).config.algorithm.survival;
  };
  const [before, after] = await Promise.all([fetchDefaultSurvival(oldKind), fetchDefaultSurvival(newKind)]);
  const isDefaultSurvival = isJsonEqual(updatedSetup.algorithm.survival, before);
  return fetchPreview(
    isDefaultSurvival ? replaceAtPath(updatedSetup, ["algorithm", "survival"], after) : updatedSetup,
  );
}
