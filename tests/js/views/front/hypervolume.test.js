import assert from "node:assert/strict";
import { test } from "node:test";
import { traceDominatedRegion } from "../../../../static/js/views/front/hypervolume.js";

/** @param {number[][]} corners */
const computeArea = (corners) =>
  Math.abs(
    corners.reduce(
      (total, [x, y], index) =>
        total + x * (corners.at(index - 1) ?? [])[1] - y * (corners.at(index - 1) ?? [])[0],
      0,
    ),
  ) / 2;

test("the region's area is the hypervolume, without points beyond the reference", () => {
  const front = [
    [3, 1],
    [1, 3],
    [2, 2],
    [0, 9],
  ];
  assert.equal(computeArea(traceDominatedRegion(front, [4, 4], ["min", "min"])), 6);
  assert.equal(
    computeArea(
      traceDominatedRegion(
        front.map(([x, y]) => [-x, y]),
        [-4, 4],
        ["max", "min"],
      ),
    ),
    6,
  );
  assert.deepEqual(traceDominatedRegion(front, [0, 0], ["min", "min"]), []);
});
