import assert from "node:assert/strict";
import { test } from "node:test";
import { findForkGeneration, listDifferences } from "../../../static/js/state/forks.js";

test("findForkGeneration finds the last generation that related runs share", () => {
  const parent = { id: "p", parent: null };
  const [earlyFork, lateFork] = [5, 9].map((generation) => ({
    id: `fork${generation}`,
    parent: { id: "p", generation },
  }));
  const pairs = [
    [parent, lateFork],
    [lateFork, parent],
    [lateFork, earlyFork],
    [parent, { id: "q", parent: null }],
  ];
  assert.deepEqual(pairs.map(findForkGeneration), [9, 9, 5, null]);
});

test("listDifferences lists the settings of operators of the same kind", () => {
  const createSetup = (per_gene) => ({ algorithm: { mutation: { kind: "bit_flip", per_gene } } });
  assert.deepEqual(listDifferences(createSetup(0.1), createSetup(null)), [
    { name: "mutation per gene", values: ["0.1", "off"] },
  ]);
});

test("listDifferences reports operators of different kinds as a whole", () => {
  const actual = listDifferences(
    { crossover: { kind: "one_point", rate: 1 } },
    { crossover: { kind: "uniform", rate: 0 } },
  );
  assert.deepEqual(actual, [{ name: "crossover", values: ["one point", "uniform"] }]);
});

test("listDifferences treats a missing setting as null", () => {
  assert.deepEqual(listDifferences({ pace: null }, {}), []);
});
