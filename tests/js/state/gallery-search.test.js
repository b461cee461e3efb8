import assert from "node:assert/strict";
import { test } from "node:test";
import { buildSearchIndex, searchIndex } from "../../../static/js/state/gallery-search.js";

const createProblem = (kind, fields) => ({
  kind,
  title: kind,
  description: "",
  group: "",
  keywords: "",
  presets: [],
  algorithms: {},
  showcase: { problem: { kind } },
  ...fields,
});
const index = buildSearchIndex([
  createProblem("tsp", { algorithms: { annealing: "Simulated annealing", cma_es: "CMA-ES" } }),
  createProblem("peaks", {
    description: "Not a Pareto front.",
    keywords: "niching, multimodal optimisation",
    presets: [{ title: "Fitness sharing", description: "Divides fitness.", config: { preset: "sharing" } }],
    algorithms: { annealing: "Simulated annealing" },
  }),
  createProblem("front", { keywords: "Pareto, multi-objective" }),
]);
const search = (query) =>
  searchIndex(index, query).map(({ problem, variant }) => [problem.kind, variant?.label]);

test("an empty query lists every showcase in order", () => {
  assert.deepEqual(search(" "), [
    ["tsp", undefined],
    ["peaks", undefined],
    ["front", undefined],
  ]);
});

test("a keyword ranks above a description", () => {
  assert.deepEqual(search("PARETO"), [
    ["front", undefined],
    ["peaks", undefined],
  ]);
});

test("a match of an algorithm or a preset selects its config", () => {
  const [{ variant }, ...others] = searchIndex(index, "annealing tsp");
  assert.deepEqual(
    [variant.config, others],
    [{ problem: { kind: "tsp" }, algorithm: { kind: "annealing" } }, []],
  );
  assert.deepEqual(search("sharing"), [["peaks", "Preset: Fitness sharing"]]);
});

test("prefixes, spellings and typos match", () => {
  for (const query of ["nich", "nichng", "nihcing", "optimization", "multimdoal optimisaton", "níching"])
    assert.deepEqual(search(query), [["peaks", undefined]], query);
  for (const query of ["multiobjective", "multi objective", "multi-objective"])
    assert.deepEqual(search(query), [["front", undefined]], query);
  assert.deepEqual(search("cmaes"), [["tsp", "Algorithm: CMA-ES"]]);
});

test("short or distant terms are not corrected", () => {
  for (const query of ["tps", "knapsack", "pareto niching tsp"]) assert.deepEqual(search(query), [], query);
});
