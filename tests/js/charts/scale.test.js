import assert from "node:assert/strict";
import { test } from "node:test";
import {
  createLinearScale,
  createLogScale,
  exceedsRatio,
  fitScale,
  getExtent,
} from "../../../static/js/charts/scale.js";

const assertClose = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) < 1e-9, `${actual} is not ${expected}`);

test("a linear scale pads both ends", () => {
  const { toFraction, ticks } = createLinearScale(10, 20, 2);
  assertClose(toFraction(10), 0.05);
  assertClose(toFraction(20), 0.95);
  assert.deepEqual(ticks, [10, 15, 20]);
  assert.equal(createLinearScale(10, 20, 2, { padding: 0 }).toFraction(20), 1);
});

test("a scale with equal bounds centres its value", () => {
  const { toFraction, ticks } = createLinearScale(3, 3, 5);
  assert.deepEqual([toFraction(3), ticks], [0.5, [3]]);
});

test("a log scale spaces powers of ten evenly", () => {
  const { toFraction, ticks } = createLogScale(1, 1000, 5, 1);
  assert.deepEqual(ticks, [1, 10, 100, 1000]);
  assertClose(toFraction(10), 0.35);
});

test("a log scale is symmetric about zero", () => {
  const { toFraction, ticks } = createLogScale(-100, 100, 9, 1);
  assertClose(toFraction(0), 0.5);
  assertClose(toFraction(-10) + toFraction(10), 1);
  assert.ok(ticks.includes(0) && ticks.includes(-100));
});

test("fitScale is logarithmic only if the values differ", () => {
  assert.equal(fitScale([1, null, 100], 5, true).formatTitle("Error"), "Error, log scale");
  assert.equal(fitScale([7, 7], 5, true).formatTitle("Error"), "Error");
  assert.deepEqual([0, 1, 100, 101].map(fitScale([1, 100], 5, false).contains), [false, true, true, false]);
});

test("getExtent ignores nulls", () => {
  assert.deepEqual(getExtent([null, -4, 0, 0.5]), { low: -4, high: 0.5, minMagnitude: 0.5 });
  assert.deepEqual(getExtent([null]), { low: 0, high: 0, minMagnitude: Infinity });
});

test("exceedsRatio ignores zeros and rejects negative values", () => {
  assert.deepEqual(
    [
      [0, 1, 11],
      [0, 1, 10],
      [-1, 1, 100],
    ].map((values) => exceedsRatio(values, 10)),
    [true, false, false],
  );
});
