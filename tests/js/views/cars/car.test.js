import assert from "node:assert/strict";
import { test } from "node:test";
import { decodePoses, interpolateCarPose } from "../../../../static/js/views/cars/car.js";

test("a wheel's angle keeps turning past half a turn", () => {
  const bytes = Buffer.alloc(30);
  for (const [row, angle] of [0, -96, 64].entries()) {
    bytes.writeInt16LE(150 * row, 10 * row);
    bytes.writeInt8(angle, 10 * row + 7);
  }
  const poses = decodePoses(bytes.toString("base64"));
  assert.deepEqual(
    poses.map(([x]) => x),
    [0, 1.5, 3],
  );
  assert.deepEqual(
    poses.map((pose) => pose[4] / (2 * Math.PI)),
    [0, -0.375, -0.75],
  );
});

test("interpolation follows a parabola, and holds the last pose", () => {
  const poses = [[0], [1], [4], [9]];
  assert.deepEqual(
    [1, 1.5, 7].map((time) => interpolateCarPose(poses, time)[0]),
    [1, 2.25, 9],
  );
});
