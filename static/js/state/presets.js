/** How presets and a problem's parameters interact. Every function is pure. */

import { isJsonEqual } from "./setup.js";

/** @import { Json, ProblemDescription } from "../api/types.js" */

/**
 * Classifies the parameter `name`: `data` is text or a list, such as a formula or cities; `choice` is an enum or a boolean.
 * @param {ProblemDescription} description @param {string} name
 */
function classifyParameter({ schema }, name) {
  const property = schema.properties[name] ?? {};
  const { $ref, ...keywords } = property.anyOf?.[0] ?? property;
  const resolved = $ref ? schema.$defs[$ref.split("/").pop()] : keywords;
  if (resolved.enum || resolved.const || resolved.type === "boolean") return "choice";
  return resolved.type === "number" || resolved.type === "integer" ? "number" : "data";
}

/** Returns the value of the parameter `name` under `presetName`. @param {ProblemDescription} description @param {string | null} presetName @param {string} name */
function getPresetValue({ presets, schema }, presetName, name) {
  const preset = presets.find((candidate) => candidate.name === presetName);
  return preset?.problem[name] ?? schema.properties[name].default ?? null;
}

/** Returns whether `problem` omits `name` or has its value under `presetName`. @param {ProblemDescription} description @param {string | null} presetName @param {Json} problem @param {string} name */
const hasPresetValue = (description, presetName, problem, name) =>
  problem[name] === undefined || isJsonEqual(problem[name], getPresetValue(description, presetName, name));

/** Lists the parameters that any preset sets. @param {ProblemDescription} description */
const listPresetParameters = ({ presets }) => [
  ...new Set(presets.flatMap(({ problem }) => Object.keys(problem))),
];

/** Returns whether `problem` has typed, drawn or imported data, which no preset has. @param {ProblemDescription} description @param {Json} problem */
export function hasCustomData(description, problem) {
  const names = Object.keys(description.schema.properties).filter(
    (name) => classifyParameter(description, name) === "data",
  );
  return !description.presets.some((preset) =>
    names.every((name) => hasPresetValue(description, preset.name, problem, name)),
  );
}

/**
 * Returns whether `problem` has the choices of `presetName`, such as its encoding.
 * @param {ProblemDescription} description @param {string | null} presetName @param {Json} problem
 * @param {Json} dataDefaults The scene's `data_defaults`, which apply to the parameters that the preset leaves open.
 */
export function hasPresetChoices(description, presetName, problem, dataDefaults = {}) {
  const presets = description.presets.map((preset) => ({
    ...preset,
    problem: { ...dataDefaults, ...preset.problem },
  }));
  return listPresetParameters(description).every(
    (name) =>
      classifyParameter(description, name) !== "choice" ||
      hasPresetValue({ ...description, presets }, presetName, problem, name),
  );
}

/** Returns `problem` with the choices of `presetName`. The server fills in a default that depends on the data. @param {ProblemDescription} description @param {string} presetName @param {Json} problem */
export function applyPresetChoices(description, presetName, problem) {
  const names = listPresetParameters(description).filter(
    (name) => classifyParameter(description, name) === "choice",
  );
  const preset = description.presets.find(({ name }) => name === presetName);
  const getChoice = (/** @type {string} */ name) =>
    description.schema.properties[name].follows_data
      ? preset?.problem[name]
      : getPresetValue(description, presetName, name);
  return { ...problem, ...Object.fromEntries(names.map((name) => [name, getChoice(name)])) };
}

/**
 * Returns the problem of `setup` with the parameters of `presetName`. The user's data and numbers are kept.
 * @param {ProblemDescription} description @param {string} presetName @param {Json} setup
 */
export function applyPresetParameters(description, presetName, { problem, preset }) {
  const isCustom = hasCustomData(description, problem);
  const names = listPresetParameters(description).filter((name) =>
    classifyParameter(description, name) === "data"
      ? !isCustom
      : hasPresetValue(description, preset, problem, name),
  );
  const values = Object.fromEntries(
    names.map((name) => [name, getPresetValue(description, presetName, name)]),
  );
  return applyPresetChoices(description, presetName, { ...problem, ...values });
}

/**
 * Returns whether `problem` is the first custom data on the gallery's demonstration, if that is not the strongest preset.
 * @param {ProblemDescription} description @param {Json} setup The setup before the change. @param {Json} problem
 */
export const replacesDemonstration = (description, setup, problem) =>
  setup.preset === description.showcase.preset &&
  setup.preset !== description.presets[0].name &&
  hasPresetChoices(description, setup.preset, setup.problem) &&
  !hasCustomData(description, setup.problem) &&
  hasCustomData(description, problem);
