import assert from "node:assert/strict";
import { test } from "node:test";
import { getOptionMarks } from "../../../static/js/lib/option-marks.js";

test("options are numbered unless one starts with a number", () => {
  assert.deepEqual(getOptionMarks(["Yes", "About 8"]), ["1", "2"]);
  assert.deepEqual(getOptionMarks(["None", "−8"]), ["A", "B"]);
  assert.equal(new Set(getOptionMarks(Array(32).fill("1"))).size, 32);
});
