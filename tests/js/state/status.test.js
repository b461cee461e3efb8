import assert from "node:assert/strict";
import { test } from "node:test";
import { describeStopReason, getEditMarkers } from "../../../static/js/state/status.js";

test("describeStopReason includes the stop rule's value where the run has it", () => {
  const run = { status: "finished", stop_reason: "generations" };
  assert.match(describeStopReason({ ...run, current: { stop: { generations: 1500 } } }), /1,500/);
  assert.doesNotMatch(describeStopReason(run), /\d|undefined/);
});

test("describeStopReason says when the limit was set below the run's generation", () => {
  const run = { status: "finished", stop_reason: "generations", current: { stop: { generations: 3 } } };
  assert.match(describeStopReason({ ...run, generation: 164 }), /lowered to 3, which it had passed/);
  assert.match(describeStopReason({ ...run, generation: 3 }), /limit reached/);
});

test("describeStopReason gives the first line of a failure", () => {
  assert.equal(describeStopReason({ status: "failed", error: "ValueError\nTraceback" }), "ValueError");
});

test("getEditMarkers marks only the edits that change the algorithm", () => {
  const edits = [
    { generation: 3, algorithm: { elites: 2 } },
    { generation: 5, algorithm: { elites: 2 } },
    { generation: 7, seed: 1 },
  ];
  assert.deepEqual(getEditMarkers({ config: { algorithm: { elites: 1 }, edits } }), [
    { generation: 3, label: "elites → 2" },
  ]);
});
