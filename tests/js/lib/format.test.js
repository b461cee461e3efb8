import assert from "node:assert/strict";
import { test } from "node:test";
import {
  formatCompact,
  formatCount,
  formatDuration,
  formatNumber,
  formatPercent,
} from "../../../static/js/lib/format.js";

test("formatNumber writes integers in full and rounds other values to significant digits", () => {
  const cases = [
    [0, "0"],
    [12345, "12,345"],
    [Math.PI, "3.142"],
    [-0.5, "-0.5"],
    [1234.56, "1,235"],
    [1.2e-7, "1.2e-7"],
    [1e12, "1e12"],
  ];
  for (const [value, expected] of cases) assert.equal(formatNumber(value), expected);
  assert.equal(formatNumber(Math.PI, 6), "3.14159");
});

test("formatNumber and formatPercent write an undefined value as a dash", () => {
  for (const value of [null, undefined, Number.NaN, Infinity]) {
    assert.equal(formatNumber(value), "–");
    assert.equal(formatPercent(value), "–");
  }
});

test("formatCompact abbreviates from 100,000", () => {
  assert.deepEqual([99_999, 100_000, -1_250_000, 1e15].map(formatCompact), [
    "99,999",
    "100K",
    "-1.25M",
    "1e15",
  ]);
});

test("formatPercent rounds to the given decimal places", () => {
  assert.deepEqual([formatPercent(0.126), formatPercent(0.126, 1)], ["13%", "12.6%"]);
});

test("formatCount uses the singular for exactly one", () => {
  assert.deepEqual(
    [formatCount(1, "run"), formatCount(0, "run"), formatCount(1200, "city", "cities")],
    ["1 run", "0 runs", "1,200 cities"],
  );
});

test("formatDuration chooses its unit by magnitude", () => {
  assert.deepEqual([0.25, 119, 120, 7200].map(formatDuration), ["250 ms", "119.0 s", "2.0 min", "2.0 h"]);
});
