import assert from "node:assert/strict";
import { test } from "node:test";
import { layOutAxis } from "../../../static/js/charts/axis.js";
import { createLinearScale } from "../../../static/js/charts/scale.js";
import { formatPercent } from "../../../static/js/lib/format.js";

test("a vertical axis maps greater values to smaller pixels", () => {
  const { toPixel, ticks } = layOutAxis(createLinearScale(0, 1, 2, { padding: 0 }), 300, 100, formatPercent);
  assert.equal(toPixel(0.25), 250);
  assert.deepEqual(
    ticks.map(({ pixel, label }) => [pixel, label]),
    [
      [300, "0%"],
      [200, "50%"],
      [100, "100%"],
    ],
  );
});

test("labels that would repeat are written in full", () => {
  const { ticks } = layOutAxis(createLinearScale(1_000_000, 1_000_002, 2), 0, 100);
  assert.deepEqual(
    ticks.map(({ label }) => label),
    ["1000000", "1000001", "1000002"],
  );
});
