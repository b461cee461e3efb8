import assert from "node:assert/strict";
import { test } from "node:test";
import { clamp, computeTicks, containsPoint, fitBox } from "../../../static/js/lib/geometry.js";

const BOX = { x: 10, y: 20, width: 200, height: 100 };

test("clamp limits a value to its bounds", () => {
  assert.deepEqual(
    [-1, 2, 9].map((value) => clamp(value, 0, 5)),
    [0, 2, 5],
  );
});

test("a box contains its top left edges only", () => {
  assert.deepEqual(
    [
      [10, 20],
      [210, 20],
      [10, 120],
    ].map(([x, y]) => containsPoint(BOX, { x, y })),
    [true, false, false],
  );
});

test("fitBox centres the largest box of the given proportions", () => {
  assert.deepEqual(fitBox(BOX, 4, 4), { x: 60, y: 20, width: 100, height: 100, scale: 25 });
});

test("computeTicks returns round values without floating-point error", () => {
  assert.deepEqual(computeTicks(0, 0.3, 3), [0, 0.1, 0.2, 0.3]);
  assert.deepEqual(computeTicks(-7, 12, 4), [-5, 0, 5, 10]);
});

test("computeTicks respects the minimum step", () => {
  assert.deepEqual(computeTicks(0, 2, 10, 1), [0, 1, 2]);
});
