import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { ApiError } from "../../../static/js/api/client.js";
import { Drawing } from "../../../static/js/state/drawing.js";
import { FormState } from "../../../static/js/state/form-state.js";
import { mergeChanges } from "../../../static/js/state/setup.js";

function createDrawing() {
  const server = { problem: { text: "", start: 0 }, refusals: [] };
  const fields = new FormState(async (changes) => {
    await setImmediate();
    const { problem } = mergeChanges(server, changes);
    if (problem.start < 0) throw new ApiError(422, "start is outside");
    server.problem = problem;
  });
  const drawing = new Drawing(
    fields,
    () => server.problem,
    (message) => server.refusals.push(message),
  );
  return { server, fields, drawing };
}

test("edits made during a request are all applied, and are undone one at a time", async () => {
  const { server, fields, drawing } = createDrawing();
  drawing.submitProblem({ text: "#" }, { text: "" });
  await Promise.resolve();
  drawing.submitProblem({ text: "##" }, { text: "#" });
  await drawing.submitProblem({ start: 1 }, { start: 0 });
  assert.deepEqual(server.problem, { text: "##", start: 1 });
  drawing.undoEdit();
  drawing.undoEdit();
  await fields.settle();
  assert.deepEqual(server.problem, { text: "#", start: 0 });
  drawing.redoEdit();
  await fields.settle();
  assert.deepEqual(server.problem, { text: "##", start: 0 });
});

test("a refused edit is reported, and leaves no undo step", async () => {
  const { server, fields, drawing } = createDrawing();
  await drawing.submitProblem({ start: -1 }, { start: 0 });
  assert.deepEqual([server.refusals, drawing.canUndo, fields.isApplied], [["start is outside"], false, true]);
});

test("an incomplete drawing blocks the start until it is undone", async () => {
  const { fields, drawing } = createDrawing();
  drawing.markIncomplete("Place a city.");
  assert.equal(await fields.settle(), false);
  drawing.undoEdit();
  assert.equal(await fields.settle(), true);
});
