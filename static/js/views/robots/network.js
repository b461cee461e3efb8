/** Draws the best team's neural network with the recorded activations of the robot whose rays are shown. */

import { clamp, lerp } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";
import { interpolateValue } from "../../lib/track-player.js";
import { WHEEL_COUNT } from "./arena.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import RobotsView from "../robots.js" */

/** The sensor groups in input order, each with its input count. @type {[string, number][]} */
const SENSOR_GROUPS = [
  ["Walls", 7],
  ["Flag", 2],
  ["Home", 2],
  ["Rival", 2],
  ["Depth", 1],
  ["Role", 1],
  ["Bias", 1],
];
/** The names of the groups that tactical senses use otherwise. @type {Record<string, string>} */
const TACTICAL_NAMES = { Flag: "Route", Home: "Intruder", Rival: "Defender" };
const GROUP_GAP = 0.45; // In rows.
const INPUTS = SENSOR_GROUPS.flatMap(([, count], group) => Array(count).fill(group));
const LABEL_STYLE = { size: 1, weight: 600 };

/** @param {RobotsView} view @param {Box} box */
export function drawNetwork(view, box) {
  const { context, colors, em, match, player } = view;
  const { neurons, largest_weight: maxWeight } = view.scene.picture;
  const getSignColor = (/** @type {number} */ value) => (value < 0 ? colors.change : colors.good);
  const getSignal = (/** @type {number} */ index) =>
    match ? interpolateValue(match.signals, player.time, index) / 100 : 0;
  const [right, middle] = [box.x + box.width, box.y + 0.6 * em];
  view.drawText("Its network", box.x, middle, { weight: 700 });
  view.drawText("● −", right, middle, { ...LABEL_STYLE, color: colors.change, align: "right" });
  view.drawText("● +", right - 2.2 * em, middle, { ...LABEL_STYLE, color: colors.good, align: "right" });

  const [top, height] = [box.y + 1.9 * em, box.height - 2.3 * em];
  const rowHeight = height / (INPUTS.length - 1 + GROUP_GAP * (SENSOR_GROUPS.length - 1));
  const isTactical = view.scene.problem.senses === "tactical";
  const [first, last] = [box.x + (isTactical ? 5.8 : 4) * em, right - 1.8 * em];
  const inputs = INPUTS.map((group, index) => ({
    x: first,
    y: top + rowHeight * (index + GROUP_GAP * group),
  }));
  const hidden = Array.from({ length: neurons }, (_, index) => ({
    x: lerp(first, last, 0.58),
    y: top + (height * (index + 0.5)) / neurons,
  }));
  const outputs = [0.27, 0.73].map((fraction) => ({ x: last, y: top + height * fraction }));

  /** Draws a connection whose width shows `weight` and whose intensity shows `signalValue`. @param {Point} from @param {Point} to @param {number} weight @param {number} signalValue */
  const drawConnection = (from, to, weight, signalValue) => {
    const size = Math.abs(weight) / maxWeight;
    context.lineWidth = em * (0.03 + 0.15 * size);
    context.strokeStyle = match
      ? applyAlpha(getSignColor(weight), 0.05 + 0.85 * size * Math.abs(signalValue))
      : colors.faint;
    const middleX = (from.x + to.x) / 2;
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.bezierCurveTo(middleX, from.y, middleX, to.y, to.x, to.y);
    context.stroke();
  };
  /** @param {Point} point @param {number} radius @param {number} activation */
  const drawNeuron = ({ x, y }, radius, activation) => {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    const fillStyle = mixColors(colors.surface, getSignColor(activation), clamp(Math.abs(activation), 0, 1));
    Object.assign(context, { fillStyle, strokeStyle: colors.muted, lineWidth: em / 14 });
    context.fill();
    context.stroke();
  };

  const getActivation = (/** @type {number} */ index) => getSignal(WHEEL_COUNT + inputs.length + index);
  hidden.forEach((point, index) => {
    const weights = player.recording?.picture.weights[index] ?? Array(inputs.length + outputs.length).fill(0);
    for (const [inputIndex, input] of inputs.entries())
      drawConnection(input, point, weights[inputIndex], getSignal(WHEEL_COUNT + inputIndex));
    for (const [outputIndex, output] of outputs.entries()) {
      drawConnection(point, output, weights[inputs.length + outputIndex], getActivation(index));
    }
  });
  for (const [inputIndex, input] of inputs.entries())
    drawNeuron(input, 0.44 * rowHeight, getSignal(WHEEL_COUNT + inputIndex));
  const radius = Math.min(0.6 * em, (0.42 * height) / neurons);
  for (const [index, point] of hidden.entries()) drawNeuron(point, radius, getActivation(index));
  const [leftWheel, rightWheel] = [getSignal(0), getSignal(1)];
  ["Speed", "Turn"].forEach((name, outputIndex) => {
    drawNeuron(
      outputs[outputIndex],
      0.8 * em,
      (outputIndex ? leftWheel - rightWheel : leftWheel + rightWheel) / 2,
    );
    view.drawText(name, last, outputs[outputIndex].y + 1.5 * em, {
      ...LABEL_STYLE,
      align: "center",
      halo: true,
    });
  });
  const size = Math.min(LABEL_STYLE.size, ((1 + GROUP_GAP) * rowHeight) / em);
  SENSOR_GROUPS.forEach(([name, count], group) => {
    const y = inputs[INPUTS.indexOf(group)].y + (rowHeight * (count - 1)) / 2;
    const label = (isTactical && TACTICAL_NAMES[name]) || name;
    view.drawText(label, first - 0.7 * em, y, { ...LABEL_STYLE, size, color: colors.muted, align: "right" });
  });
}
