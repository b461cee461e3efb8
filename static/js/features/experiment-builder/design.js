/** The immutable state of an experiment's design, and its update functions. The server resolves each update. */

import { createPresetChange, fetchPreview, isPresetChange, previewChanges } from "../../state/drafts.js";
import { hasPresetChoices } from "../../state/presets.js";
import { createProblemChange, diffFields, isJsonEqual } from "../../state/setup.js";
import { DEFAULT_SEARCH, toSearchedSetting, toSweepAxis } from "./search.js";
import { listSuiteEntries, omitProblemDefaults } from "./suite.js";

/** @import { Change } from "../../state/setup.js" */
/** @import { Json, Preview, ProblemDescription } from "../../api/types.js" */

/**
 * @typedef {Preview & {key: string, name: string, asPreset: string, suiteAlgorithm?: Json}} VariantDraft
 *   A variant. `name` is empty unless it was typed, and `asPreset` is a preset's name until a setting changes.
 *   `suiteAlgorithm` is its algorithm as a suite's request gives it.
 * @typedef {{setting: string, values: unknown[]}} SweepAxis
 * @typedef {object} Design
 * @property {Preview} common Holds the problem and the budget that the variants share.
 * @property {VariantDraft[]} variants A sweep varies the first.
 * @property {boolean} sweeping
 * @property {boolean} [isTuning] While `sweeping`: whether `sweep` holds the settings of a search.
 * @property {import("./suite.js").SuiteEntry[]} [suite] The problems that were kept, besides the one in `common`.
 * @property {SweepAxis[]} sweep
 * @property {boolean} isSweepEdited Whether the user set up `sweep`, so that nothing may replace it.
 * @property {{name: string | null, repeats: number, seed: number | null, measure: string} & typeof DEFAULT_SEARCH} trials
 */

const DEFAULT_GENERATIONS = 100;
const DEFAULT_TRIALS = { name: null, repeats: 30, seed: 1, measure: "auto", ...DEFAULT_SEARCH };

/** @param {Preview} resolved @returns {VariantDraft} */
export const createVariant = ({ config, scene }, name = "", asPreset = "") => ({
  config,
  scene,
  name,
  asPreset,
  key: Math.random().toString(36).slice(2),
});

/** Previews `resolved` with an evaluation budget, for a fair comparison, in place of every stop rule except the target. @param {Preview} resolved @returns {Promise<Preview>} */
function previewWithBudget({ config }, usedEvaluations = 0) {
  const { stop, algorithm } = config;
  const perGeneration = algorithm.population ?? algorithm.children ?? algorithm.block ?? 100;
  const defaultBudget = Math.min(stop.generations || Infinity, DEFAULT_GENERATIONS) * perGeneration;
  const evaluations = stop.evaluations ?? Math.max(defaultBudget, usedEvaluations);
  return fetchPreview({ ...config, stop: { evaluations, target: stop.target, tolerance: stop.tolerance } });
}

/**
 * Creates a design that compares `initialConfig`, or else the `experiment_preset` of `problem`, with another preset.
 * @param {ProblemDescription} problem @param {Json} [initialConfig] A run's config. @param {number} [usedEvaluations] That run's evaluation count.
 * @returns {Promise<Design>}
 */
export async function createInitialDesign(
  { presets, experiment_preset },
  initialConfig,
  usedEvaluations = 0,
) {
  const basePreset = presets.find(({ name }) => name === experiment_preset) ?? presets[0];
  const basePreview = await fetchPreview(
    initialConfig ? { ...initialConfig, edits: undefined } : basePreset.config,
  );
  const variants = [
    initialConfig
      ? createVariant(basePreview, "These settings")
      : createVariant(basePreview, "", basePreset.name),
  ];
  for (const { name } of presets) {
    // Skip a preset that is incompatible with the problem, or that overrides it.
    const presetPreview = await previewChanges(basePreview.config, [createPresetChange(name)]).catch(
      () => null,
    );
    if (!presetPreview || !isJsonEqual(presetPreview.config.problem, basePreview.config.problem)) continue;
    if (isJsonEqual(presetPreview.config.algorithm, basePreview.config.algorithm)) continue;
    variants.push(createVariant(presetPreview, "", name));
    break;
  }
  return {
    common: await previewWithBudget(basePreview, usedEvaluations),
    variants,
    sweeping: false,
    sweep: [],
    isSweepEdited: false,
    trials: DEFAULT_TRIALS,
  };
}

/** Rebuilds the design of the stored `experiment`. @param {Json} experiment With its variants' configs. @returns {Promise<Design>} */
export async function restoreDesign({
  order,
  variants,
  suite,
  search,
  name,
  repeats,
  seed,
  measure,
  ...experiment
}) {
  const sweep = search?.request.settings.map(toSweepAxis) ?? experiment.sweep;
  const names = /** @type {string[]} */ (suite?.problems[0].variants ?? order).slice(
    0,
    sweep ? 1 : undefined,
  );
  const variantPromises = names.map(async (variantName, index) =>
    createVariant(
      await fetchPreview(variants[variantName].config),
      sweep ? "" : (suite?.configurations[index] ?? variantName),
    ),
  );
  const variantDrafts = await Promise.all(variantPromises);
  const { method, candidates, confirmation_repeats } = search?.request ?? DEFAULT_SEARCH;
  return {
    common: variantDrafts[0],
    variants: variantDrafts,
    sweeping: Boolean(sweep),
    isTuning: Boolean(search),
    suite: suite?.problems.map((/** @type {Json} */ entry) => {
      const { problem, stop } = variants[entry.variants[0]].config;
      return { name: entry.name, title: entry.name, problem, stop };
    }),
    sweep: sweep ?? [],
    isSweepEdited: Boolean(sweep),
    trials: { name, repeats, seed, measure, method, candidates, confirmation_repeats },
  };
}

/** Applies `changes` to the common problem and budget of `design`, preserving each variant's problem overrides. @param {Design} design @param {Change[]} changes @returns {Promise<Design>} */
export async function applyCommonChanges(design, changes) {
  const before = design.common;
  const after = await previewChanges(before.config, changes);
  if (changes.every(({ path }) => path[0] === "stop")) return { ...design, common: after };
  const variants = design.variants.map(async (variant) => {
    const problemOverrides = diffFields(before.config.problem, variant.config.problem);
    return {
      ...variant,
      ...(await previewChanges(variant.config, [
        createProblemChange(variant.config.problem, { ...after.config.problem, ...problemOverrides }),
      ])),
    };
  });
  const common = after.scene.genome.kind === before.scene.genome.kind ? after : previewWithBudget(after);
  const [resolved, ...updatedVariants] = await Promise.all([common, ...variants]);
  return { ...design, common: resolved, variants: updatedVariants };
}

/** @param {VariantDraft} variant @param {Change[]} changes @returns {Promise<VariantDraft>} */
export async function applyVariantChanges(variant, changes) {
  const asPreset = changes.every(isPresetChange) ? changes[0].values.preset : "";
  return { ...variant, ...(await previewChanges(variant.config, changes)), asPreset };
}

/**
 * Makes the cards of `design` true: a parameter on which all running variants agree becomes the common one,
 * and a variant without its preset's choices loses the preset's name.
 * @param {Design} design @param {ProblemDescription[]} problems @returns {Promise<Design>}
 */
export async function reconcileDesign(design, problems) {
  const { common, sweeping } = design;
  const description = problems.find(({ kind }) => kind === common.scene.kind);
  const variantPromises = design.variants.map(async (variant) => ({
    ...variant,
    asPreset:
      description && hasPresetChoices(description, variant.asPreset, variant.config.problem)
        ? variant.asPreset
        : "",
    suiteAlgorithm: design.suite?.length ? await omitProblemDefaults(variant.config) : undefined,
  }));
  const variants = await Promise.all(variantPromises);
  const [problem, ...otherProblems] = variants
    .slice(0, sweeping ? 1 : undefined)
    .map(({ config }) => config.problem);
  const sharedEntries = Object.entries(diffFields(common.config.problem, problem)).filter(([name, value]) =>
    otherProblems.every((other) => isJsonEqual(other[name], value)),
  );
  if (!sharedEntries.length) return { ...design, variants };
  const change = { path: ["problem"], values: Object.fromEntries(sharedEntries), live: false };
  return { ...design, variants, common: await previewChanges(common.config, [change]) };
}

/** Builds the body of `POST /api/experiments` from `design`. Settings common to all variants go in `base`. @param {Design} design @param {string[]} names */
export function buildRequest(design, names) {
  const entries = listSuiteEntries(design);
  if (entries.length < 2) return buildSingleProblemRequest(design, names);
  const variants = design.variants.map(({ config, ...variant }) => ({
    ...variant,
    config: { ...config, algorithm: variant.suiteAlgorithm ?? config.algorithm },
  }));
  const request = buildSingleProblemRequest({ ...design, variants }, names);
  const suite = entries.map(({ name, entry: { problem, stop } }) => [
    name,
    { problem, stop: omitNulls(stop) },
  ]);
  return { ...request, base: { algorithm: request.base.algorithm }, suite: Object.fromEntries(suite) };
}

/** @param {Json} section */
const omitNulls = (section) =>
  Object.fromEntries(Object.entries(section).filter(([, value]) => value !== null));

/** @param {Design} design @param {string[]} names @returns {Json} */
function buildSingleProblemRequest({ common, variants, sweeping, isTuning, sweep, trials }, names) {
  const stop = omitNulls(common.config.stop);
  const { method, candidates, confirmation_repeats, ...trialSettings } = omitNulls(trials);
  const { problem, algorithm } = variants[0].config;
  if (sweeping && isTuning) {
    const search = { settings: sweep.map(toSearchedSetting), method, candidates, confirmation_repeats };
    return { ...trialSettings, base: { problem, algorithm, stop }, search };
  }
  if (sweeping) return { ...trialSettings, base: { problem, algorithm, stop }, sweep };

  const algorithms = variants.map(({ config }) => config.algorithm);
  const isSharedByAll = (/** @type {string} */ key) =>
    algorithms.every((other) => isJsonEqual(other[key], algorithm[key]));
  const shared = Object.fromEntries(
    Object.entries(algorithm).filter(([key]) => isSharedByAll("kind") && isSharedByAll(key)),
  );
  const base = { problem: common.config.problem, ...(shared.kind ? { algorithm: shared } : {}), stop };
  const entries = variants.map(({ config }, index) => {
    const sections = {
      problem: diffFields(base.problem, config.problem),
      algorithm: diffFields(shared, config.algorithm),
    };
    return [
      names[index],
      Object.fromEntries(Object.entries(sections).filter(([, section]) => !isJsonEqual(section, {}))),
    ];
  });
  return { ...trialSettings, base, variants: Object.fromEntries(entries) };
}
