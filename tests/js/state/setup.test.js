import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buildSetupUrl,
  diffFields,
  extractSetup,
  fitsInUrl,
  rebaseSettings,
  replaceAtPath,
} from "../../../static/js/state/setup.js";

test("extractSetup drops the name and an empty list of edits", () => {
  assert.equal(JSON.stringify(extractSetup({ seed: 1, name: "A", edits: [] })), '{"seed":1}');
  assert.deepEqual(extractSetup({ edits: [{ generation: 3 }] }).edits, [{ generation: 3 }]);
});

test("replaceAtPath replaces a nested value without mutating its input", () => {
  const setup = { algorithm: { elites: 1 } };
  assert.deepEqual(replaceAtPath(setup, ["algorithm", "mutation", "rate"], 2), {
    algorithm: { elites: 1, mutation: { rate: 2 } },
  });
  assert.deepEqual(setup, { algorithm: { elites: 1 } });
});

test("diffFields lists changed, added and removed fields", () => {
  assert.deepEqual(diffFields({ a: [1], b: 2, c: 3 }, { a: [1], b: 4, d: 5 }), { b: 4, c: undefined, d: 5 });
});

test("rebaseSettings keeps the user's changes and takes the other new defaults", () => {
  const [oldDefaults, newDefaults] = [
    { kind: "a", size: 1, rate: 1 },
    { kind: "a", size: 2, rate: 2 },
  ];
  assert.deepEqual(rebaseSettings({ kind: "a", size: 9, rate: 1 }, oldDefaults, newDefaults), {
    kind: "a",
    size: 9,
    rate: 2,
  });
  assert.deepEqual(rebaseSettings({ kind: "b" }, oldDefaults, newDefaults), { kind: "b" });
});

test("a link holds any text, up to a size limit", () => {
  const setup = { problem: { target: "100% #1 ü" } };
  assert.deepEqual(
    JSON.parse(decodeURIComponent(new URL(buildSetupUrl(setup), "http://localhost").hash.slice(1))),
    setup,
  );
  assert.deepEqual([fitsInUrl(setup), fitsInUrl({ text: "x".repeat(30_000) })], [true, false]);
});
