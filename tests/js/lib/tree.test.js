import assert from "node:assert/strict";
import { test } from "node:test";
import { containsPoint } from "../../../static/js/lib/geometry.js";
import { layOutTree, parseTree } from "../../../static/js/lib/tree.js";

// (x * -2) + sqrt(x)
const nodes = parseTree(["+", "*", "x", -2, "sqrt", "x"], { "+": 2, "*": 2, sqrt: 1 });
const getColumn = (name) => nodes.map((node) => node[name]);

test("parseTree recovers the structure from prefix order", () => {
  assert.deepEqual(getColumn("label"), ["+", "∗", "x", "−2", "√", "x"]);
  assert.deepEqual(getColumn("parent"), [-1, 0, 1, 1, 0, 4]);
  assert.deepEqual(getColumn("depth"), [0, 1, 2, 2, 1, 2]);
  assert.deepEqual(getColumn("end"), [6, 4, 3, 4, 6, 6]);
  assert.deepEqual(getColumn("open"), [2, 3, 2, 1, 1, 0]);
});

test("layOutTree keeps nodes inside the box, apart, and centred over their children", () => {
  const box = { x: 5, y: 5, width: 120, height: 90 };
  const { points, radius } = layOutTree(nodes, box, 50);
  assert.ok(points.every((point) => containsPoint(box, point)));
  assert.ok(points[3].x - points[2].x >= 2 * radius && points[5].x - points[3].x >= 2 * radius);
  assert.ok(Math.abs(points[1].x - (points[2].x + points[3].x) / 2) < 1e-9);
});
