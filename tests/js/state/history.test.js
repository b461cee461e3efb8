import assert from "node:assert/strict";
import { test } from "node:test";
import { EVALUATION_AXIS, GENERATION_AXIS } from "../../../static/js/state/axes.js";
import { RunHistory } from "../../../static/js/state/history.js";

/** Returns generations 0 to 9 in buckets of 4, with 10 evaluations in each generation. */
function createHistory() {
  const history = new RunHistory();
  history.applyMessage({
    start: 0,
    width: 4,
    last: 9,
    generation: [0, 4, 8],
    low: { best: [1, null, 5], evaluations: [10, 50, 90] },
    high: { best: [3, null, 6], evaluations: [40, 80, 100] },
  });
  return history;
}

test("applyMessage replaces the buckets from start on", () => {
  const history = createHistory();
  history.applyMessage({
    start: 2,
    width: 4,
    last: 12,
    generation: [8, 12],
    low: { best: [4, 7] },
    high: { best: [7, 7] },
  });
  assert.deepEqual(history.generation, [0, 4, 8, 12]);
  assert.deepEqual(history.low.best, [1, null, 4, 7]);
});

test("applyMessage discards surplus buckets when the width doubles", () => {
  const history = createHistory();
  history.applyMessage({
    start: 0,
    width: 8,
    last: 9,
    generation: [0, 8],
    low: { best: [1, 5] },
    high: { best: [3, 6] },
  });
  assert.deepEqual([history.high.best, history.getBucketIndex(7)], [[3, 6], 0]);
});

test("the last bucket ends at the last generation", () => {
  const history = createHistory();
  assert.deepEqual(
    [history.getBucketRange(1), history.getBucketRange(2), history.getBucketIndex(99)],
    [[4, 7], [8, 9], 2],
  );
});

test("getExtent skips undefined buckets", () => {
  const history = createHistory();
  assert.deepEqual(history.getExtent("best"), [1, 6]);
  assert.deepEqual(history.getExtent("best", 1, 2), [Infinity, -Infinity]);
});

test("the evaluations axis interpolates within buckets, in both directions", () => {
  const history = createHistory();
  for (let generation = 0; generation <= 9; generation++) {
    const evaluations = 10 * (generation + 1);
    assert.equal(EVALUATION_AXIS.toPosition(history, generation), evaluations);
    assert.equal(EVALUATION_AXIS.toGeneration(history, evaluations), generation);
    assert.equal(EVALUATION_AXIS.toGeneration(history, evaluations + 9), generation);
  }
});

test("the generations axis clamps to the history", () => {
  assert.deepEqual(
    [-1, 3.9, 50].map((position) => GENERATION_AXIS.toGeneration(createHistory(), position)),
    [0, 3, 9],
  );
});
