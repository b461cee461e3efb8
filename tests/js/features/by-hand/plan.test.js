import assert from "node:assert/strict";
import { test } from "node:test";
import { parseSelection } from "../../../../static/js/features/by-hand/plan.js";

const ROULETTE = {
  settings: { kind: "roulette" },
  fields: [{ name: "spins", label: "spin", content: "fraction", axis: "parent", width: null }],
};
const parseSpins = (text) => parseSelection(ROULETTE, text).plan.spins;

test("spins are percentages, unless all are written as fractions", () => {
  assert.deepEqual(parseSpins("20 65, 90 40"), [0.2, 0.65, 0.9, 0.4]);
  assert.deepEqual(parseSpins("20,65"), [0.2, 0.65]);
  assert.deepEqual(parseSpins("0.201 0.284"), [0.201, 0.284]);
  assert.deepEqual(parseSpins("0,201 0,284"), [0.201, 0.284]);
  assert.deepEqual(parseSpins("0.5% 1%"), [0.005, 0.01]);
});

test("spins with two readings are questioned", () => {
  assert.throws(() => parseSpins("0.2 45"), /“0.2%” or “20%”/);
  assert.throws(() => parseSpins("20,5 65,3"), /“20.5” or “20, 5”/);
});
