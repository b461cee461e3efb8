/** The problems of a design's suite, and their list. */

import { formatCompact } from "../../lib/format.js";
import { fetchPreview } from "../../state/drafts.js";
import { isJsonEqual } from "../../state/setup.js";
import { createButton, createElement } from "../../ui/dom.js";

/** @import { Json } from "../../api/types.js" */
/** @import { UpdateDesign } from "./builder.js" */
/** @import { Design } from "./design.js" */

/** A problem with its budget. `name` is set if it came from a stored experiment. @typedef {{title: string, name?: string, problem: Json, stop: Json}} SuiteEntry */

const MAX_FIELDS_IN_NAME = 2;

/** Returns the kept problems of `design` and the one being edited, each with a unique name. @param {Design} design */
export function listSuiteEntries({ suite = [], common }) {
  const { problem, stop } = common.config;
  const index = suite.findIndex((entry) => isJsonEqual(entry.problem, problem));
  /** @type {SuiteEntry[]} */
  const entries =
    index < 0
      ? [...suite, { title: common.scene.title, problem, stop }]
      : suite.with(index, { ...suite[index], stop });
  const usedNames = new Set();
  return entries.map((entry) => {
    const stem = entry.name ?? describeEntry(entry, entries);
    let name = stem;
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${stem} (${suffix})`;
    usedNames.add(name);
    return { entry, name };
  });
}

/** Returns the title of `entry`, with the settings in which it differs from `entries` of its kind. @param {SuiteEntry} entry @param {SuiteEntry[]} entries */
function describeEntry({ title, problem }, entries) {
  const siblings = entries.filter((other) => other.problem.kind === problem.kind);
  const differences = Object.entries(problem)
    .filter(
      ([key, value]) => typeof value !== "object" && siblings.some((other) => other.problem[key] !== value),
    )
    .map(([key, value]) =>
      (typeof value === "string" ? value.slice(0, 30) : `${key} ${value}`).replaceAll("_", " "),
    );
  return differences.length ? `${title}: ${differences.slice(0, MAX_FIELDS_IN_NAME).join(", ")}` : title;
}

/**
 * Returns the algorithm of `config` without the settings that have their default, such as a mutation rate of 1 / length,
 * so that on each problem of a suite they take that problem's.
 * @param {Json} config
 */
export async function omitProblemDefaults({ problem, algorithm }) {
  const resolveAlgorithm = async (/** @type {Json} */ settings) =>
    (await fetchPreview({ problem, algorithm: settings })).config.algorithm;
  const overrides = omitEqualSettings(algorithm, await resolveAlgorithm({ kind: algorithm.kind }));
  // A default may also depend on one of the overrides.
  return isJsonEqual(await resolveAlgorithm(overrides), algorithm) ? overrides : algorithm;
}

/** Returns the `kind` of `settings`, and those that differ from `defaults`. @param {Json} settings @param {Json} defaults @returns {Json} */
function omitEqualSettings(settings, defaults) {
  const entries = Object.entries(settings).flatMap(([name, value]) => {
    if (name !== "kind" && isJsonEqual(value, defaults[name])) return [];
    return [
      [
        name,
        value?.kind && value.kind === defaults[name]?.kind ? omitEqualSettings(value, defaults[name]) : value,
      ],
    ];
  });
  return Object.fromEntries(entries);
}

/** Lists the suite's problems, and lets the user keep the current one. */
export class SuiteList extends HTMLElement {
  #list = createElement("ul", { ariaLabel: "Problems of the suite" });
  #note = createElement(
    "p",
    { className: "note" },
    "Change the problem below to add another. Every variant runs on each, and settings left at their default follow the problem.",
  );
  #keepButton;
  #updateDesign;

  /** @param {UpdateDesign} updateDesign */
  constructor(updateDesign) {
    super();
    this.#updateDesign = updateDesign;
    const keepProblem = () =>
      updateDesign((design) => ({ ...design, suite: listSuiteEntries(design).map(({ entry }) => entry) }));
    this.#keepButton = createButton("Keep this problem in a suite", keepProblem, {
      className: "link",
      title: "Compare the variants on several problems",
    });
    this.append(this.#list, this.#keepButton, this.#note);
  }

  /** @param {Design} design */
  showDesign(design) {
    const keptCount = design.suite?.length ?? 0;
    const entries = listSuiteEntries(design);
    const items = entries.map(({ name, entry: { problem, stop } }, index) => {
      const removeEntry = () =>
        this.#updateDesign((current) => ({
          ...current,
          suite: current.suite?.filter((other) => !isJsonEqual(other.problem, problem)),
        }));
      const budget = stop.evaluations ? ` ${formatCompact(stop.evaluations)} evaluations` : "";
      return createElement(
        "li",
        {},
        createElement("span", {}, name, createElement("small", {}, budget)),
        index < keptCount && createButton(`Remove ${name}`, removeEntry, { symbol: "trash", bare: true }),
      );
    });
    this.#list.replaceChildren(...(keptCount ? items : []));
    this.#keepButton.hidden = entries.length === keptCount;
    this.#note.hidden = !keptCount;
  }
}

customElements.define("evo-suite", SuiteList);
