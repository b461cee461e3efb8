import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { ApiError } from "../../../static/js/api/client.js";
import { parseNumber } from "../../../static/js/lib/parse.js";
import { FormState } from "../../../static/js/state/form-state.js";

/** Creates a form over a server that requires `low` <= `high`, and `rate` <= 1. */
function createForm() {
  const server = { values: { low: 0, high: 5, rate: 0.5 }, isOnline: true, requestCount: 0 };
  const state = new FormState(async (changes) => {
    server.requestCount++;
    await setImmediate();
    if (!server.isOnline) throw new ApiError(0, "No answer.");
    const values = Object.assign({}, server.values, ...changes);
    if (values.rate > 1) throw new ApiError(422, [{ field: "rate", msg: "rate is too high" }]);
    if (values.low > values.high) throw new ApiError(422, [{ field: "high", msg: "high is below low" }]);
    server.values = values;
  });
  const type = (id, text) =>
    state.enterText(id, text, () => ({ [id]: parseNumber(text) }), String(server.values[id]));
  const submit = (id, text) => {
    type(id, text);
    return state.commitText(id);
  };
  return { server, state, type, submit, getStatus: (id) => state.getEdit(id)?.status ?? "applied" };
}

test("a field goes from typed through pending to applied", async () => {
  const { server, state, type, getStatus } = createForm();
  type("rate", "0,8");
  assert.equal(getStatus("rate"), "typed");
  const request = state.commitText("rate");
  assert.equal(getStatus("rate"), "pending");
  await request;
  assert.deepEqual([getStatus("rate"), server.values.rate], ["applied", 0.8]);
});

test("refused text survives another field's success, and blocks until it is discarded", async () => {
  for (const [text, message] of [
    ["2O", /not a number/],
    ["2", /too high/],
  ]) {
    const { server, state, submit } = createForm();
    await submit("rate", text);
    await submit("high", "9");
    assert.equal(server.values.high, 9);
    assert.equal(state.getEdit("rate").text, text);
    assert.match(state.getMessage("rate"), message);
    assert.deepEqual([await state.settle(), state.isBlocking], [false, true]);
    state.discardEdits((id) => id === "rate");
    assert.deepEqual([state.isBlocking, await state.settle()], [false, true]);
  }
});

test("edits that are valid only together are applied together", async () => {
  const { server, state, submit } = createForm();
  await submit("low", "7");
  await submit("rate", "0.1");
  assert.deepEqual([state.getMessage("low"), server.values.rate], ["high is below low", 0.1]);
  await submit("high", "8");
  assert.deepEqual([state.isApplied, server.values], [true, { low: 7, high: 8, rate: 0.1 }]);
});

test("a reply does not remove newer input, even the old value typed again", async () => {
  const { server, state, type, submit } = createForm();
  const request = submit("high", "9");
  await Promise.resolve();
  type("high", "5");
  await request;
  assert.equal(state.getEdit("high").text, "5");
  assert.deepEqual([await state.settle(), server.values.high], [true, 5]);
});

test("typing the applied text again sends nothing", async () => {
  const { server, state, type } = createForm();
  type("high", "");
  type("high", "5");
  assert.deepEqual([await state.settle(), server.requestCount], [true, 0]);
});

test("an edit whose request failed is marked, blocks, and is retried", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { server, state, submit } = createForm();
  server.isOnline = false;
  await submit("rate", "0.1");
  assert.match(state.getMessage("rate"), /Not applied yet/);
  assert.equal(await state.settle(), false);
  server.isOnline = true;
  context.mock.timers.tick(2000);
  await new Promise((resolve) => state.addEventListener("change", resolve));
  assert.deepEqual([state.isApplied, server.values.rate], [true, 0.1]);
});

test("after any input and failures, settle succeeds exactly when the text shown is valid, and then it is in force", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  let seed = 1;
  const pick = (options) => {
    seed = (seed * 48271) % 2147483647;
    return options[seed % options.length];
  };
  for (let trial = 0; trial < 300; trial++) {
    const { server, state, type, submit } = createForm();
    const shown = { ...server.values };
    for (let step = 0; step < 10; step++) {
      const [id, text] = [pick(["low", "high", "rate"]), pick(["0", "0.5", "1", "5", "7", "x"])];
      pick([type, submit, submit])(id, text);
      shown[id] = Number(text);
      server.isOnline = pick([true, true, false]);
      if (pick([true, false])) await setImmediate();
    }
    server.isOnline = true;
    const isValid = shown.rate <= 1 && shown.low <= shown.high;
    assert.equal(await state.settle(), isValid, JSON.stringify(shown));
    if (isValid) assert.deepEqual(server.values, shown);
  }
});
