import assert from "node:assert/strict";
import { test } from "node:test";
import {
  applyPresetParameters,
  hasPresetChoices,
  replacesDemonstration,
} from "../../../static/js/state/presets.js";

const DESCRIPTION = {
  showcase: { preset: "demo" },
  presets: [
    { name: "best", problem: {} },
    { name: "demo", problem: { encoding: "binary", bits: 12 } },
    { name: "hills", problem: { expression: "x y", encoding: "gray", bits: 8 } },
  ],
  schema: {
    properties: {
      expression: { type: "string", default: "x" },
      encoding: { type: "string", enum: ["real", "binary", "gray"], default: "real" },
      bits: { type: "integer", default: 16 },
    },
  },
};
const DEMO_PROBLEM = { expression: "x", encoding: "binary", bits: 12 };

test("a preset sets its parameters, except those that the user typed", () => {
  const apply = (name, changes) =>
    applyPresetParameters(DESCRIPTION, name, { preset: "demo", problem: { ...DEMO_PROBLEM, ...changes } });
  assert.deepEqual(apply("hills", {}), { expression: "x y", encoding: "gray", bits: 8 });
  assert.deepEqual(apply("hills", { expression: "2x", bits: 5 }), {
    expression: "2x",
    encoding: "gray",
    bits: 5,
  });
  assert.deepEqual(apply("best", {}), { expression: "x", encoding: "real", bits: 16 });
});

test("a choice whose default depends on the data is left to the server", () => {
  const description = structuredClone(DESCRIPTION);
  description.schema.properties.encoding.follows_data = true;
  const problem = applyPresetParameters(description, "best", { preset: "demo", problem: DEMO_PROBLEM });
  assert.equal(problem.encoding, undefined);
});

test("only the first custom data on the unmodified demonstration replaces it", () => {
  const isReplaced = (preset, before, after) =>
    replacesDemonstration(
      DESCRIPTION,
      { preset, problem: { ...DEMO_PROBLEM, ...before } },
      { ...DEMO_PROBLEM, ...after },
    );
  assert.equal(isReplaced("demo", {}, { expression: "2x" }), true);
  assert.equal(isReplaced("demo", {}, { bits: 4 }), false);
  assert.equal(isReplaced("demo", { encoding: "gray" }, { expression: "2x" }), false);
  assert.equal(isReplaced("demo", { expression: "2x" }, { expression: "3x" }), false);
  assert.equal(isReplaced("hills", {}, { expression: "2x" }), false);
});

test("a default that follows from the data is the choice of a preset that leaves it open", () => {
  const hasChoices = (preset, encoding) =>
    hasPresetChoices(DESCRIPTION, preset, { encoding }, { encoding: "gray" });
  assert.equal(hasChoices("best", "gray"), true);
  assert.equal(hasChoices("best", "real"), false);
  assert.equal(hasChoices("demo", "binary"), true);
  assert.equal(hasChoices("demo", "gray"), false);
});
