/** Draws the arena and the match. Lengths are in tiles. */

import { applyAlpha, mixColors } from "../../lib/theme.js";
import { interpolatePose, interpolateValue } from "../../lib/track-player.js";

/** @import RobotsView, { Match } from "../robots.js" */
/** @import { Pose, Track } from "../../lib/track-player.js" */

export const WHEEL_COUNT = 2; // The leading columns of a match's `signals`; the ray distances follow.
const TELEPORT_DISTANCE = 2.5; // A longer move between two rows means that the robot was tagged.
const TRAIL_ROWS = 22;
const TAG_ROWS = 10;
const TAU = 2 * Math.PI;

/** @param {RobotsView} view @param {number} team */
export const getTeamColor = (view, team) => (team ? view.colors.population : view.colors.best);

/** @param {number[]} from @param {number[]} to */
export const isTeleport = (from, to, threshold = TELEPORT_DISTANCE) =>
  Math.hypot(to[0] - from[0], to[1] - from[1]) > threshold;

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius */
function traceCircle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
}

/** Draws the floor, calls `drawContents`, then draws the walls. @param {RobotsView} view @param {() => void} drawContents */
export function drawArena(view, drawContents) {
  const { context, colors } = view;
  const { width, height, blocks, flags, base, reach } = view.scene.picture;
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  context.save();
  context.beginPath();
  context.rect(0.5, 0.5, width - 1, height - 1);
  context.clip();
  flags.forEach(([x, y], team) => {
    const color = getTeamColor(view, team);
    context.fillStyle = applyAlpha(color, 0.07);
    context.fillRect((team * width) / 2, 0, width / 2, height);
    traceCircle(context, x, y, base);
    context.fill();
    traceCircle(context, x, y, reach - 0.2);
    Object.assign(context, { fillStyle: applyAlpha(color, 0.14), strokeStyle: color, lineWidth: 0.06 });
    context.fill();
    context.stroke();
    context.fillStyle = color;
    context.fill(new Path2D(`M${x - 0.45} ${y - 0.85}l1.3 0.45l-1.3 0.45z`));
    Object.assign(context, { strokeStyle: colors.ink, lineWidth: 0.12 });
    context.stroke(new Path2D(`M${x - 0.45} ${y - 0.85}v1.7`));
  });
  context.globalAlpha = view.player.opacity;
  drawContents();
  context.restore();
  context.beginPath();
  for (const [x, y, blockWidth, blockHeight] of blocks)
    context.roundRect(x, y, blockWidth, blockHeight, 0.25);
  context.fillStyle = mixColors(colors.line, colors.muted, 0.2);
  context.fill();
}

/** Draws the `routes` of the generation's other teams. @param {RobotsView} view @param {number[][][]} routes */
export function drawRoutes({ context, colors }, routes) {
  Object.assign(context, { strokeStyle: applyAlpha(colors.muted, 0.22), lineWidth: 0.09 });
  for (const route of routes) {
    context.beginPath();
    route.forEach((point, row) => {
      context[row && !isTeleport(route[row - 1], point) ? "lineTo" : "moveTo"](point[0], point[1]);
    });
    context.stroke();
  }
}

/** @param {RobotsView} view @param {Match} match */
export function drawMatch(view, match) {
  const { tracks, star } = match;
  const poses = tracks.map((track) => interpolatePose(track, view.player.time, TELEPORT_DISTANCE));
  const colors = tracks.map((_, robot) => getTeamColor(view, Number(robot >= tracks.length / 2)));
  for (const [robot, track] of tracks.entries()) drawTrail(view, track, poses[robot], colors[robot]);
  drawRays(view, match, poses[star]);
  for (const [robot, pose] of poses.entries())
    drawRobot(view, pose, colors[robot], robot >= tracks.length / 2);
}

/** Draws `track`: in full in a static view, otherwise only its latest part. @param {RobotsView} view @param {Track} track @param {Pose} pose @param {string} color */
function drawTrail({ context, player, colors }, track, pose, color) {
  const currentRow = Math.floor(player.time);
  const rows = player.isStatic ? 1.5 * track.length : TRAIL_ROWS;
  context.save();
  context.lineCap = "butt";
  for (
    let row = Math.max(0, Math.ceil(currentRow - rows + 1));
    row <= currentRow && row + 1 < track.length;
    row++
  ) {
    const [[x, y], age] = [track[row], player.time - row];
    const opacity = Math.max(0, 1 - age / rows);
    if (!isTeleport(track[row], track[row + 1])) {
      Object.assign(context, {
        strokeStyle: applyAlpha(color, 0.6 * opacity),
        lineWidth: 0.12 + 0.2 * opacity,
      });
      const [toX, toY] = row === currentRow ? [pose.x, pose.y] : track[row + 1];
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(toX, toY);
      context.stroke();
    } else if (player.isStatic || age < TAG_ROWS) {
      const fraction = player.isStatic ? 0 : age / TAG_ROWS;
      Object.assign(context, { strokeStyle: applyAlpha(colors.bad, 1 - fraction), lineWidth: 0.18 });
      traceCircle(context, x, y, 0.7 + 1.2 * fraction);
      context.stroke();
      context.stroke(new Path2D(`M${x - 0.35} ${y - 0.35}l0.7 0.7m0 -0.7l-0.7 0.7`));
    }
  }
  context.restore();
}

/** Draws the sensor rays from `pose` at their recorded lengths. @param {RobotsView} view @param {Match} match @param {Pose} pose */
function drawRays({ context, colors, player, scene }, { signals }, { x, y, heading }) {
  const { rays, range } = scene.picture;
  rays.forEach((angle, ray) => {
    const proximity = interpolateValue(signals, player.time, WHEEL_COUNT + ray) / 100;
    const length = range * (1 - proximity);
    const [toX, toY] = [x + length * Math.cos(heading + angle), y + length * Math.sin(heading + angle)];
    const color = applyAlpha(colors.change, 0.3 + 0.7 * proximity);
    Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth: 0.08 });
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(toX, toY);
    context.stroke();
    traceCircle(context, toX, toY, proximity > 0 ? 0.2 : 0);
    context.fill();
  });
}

/** Draws a robot at `pose`. `isOutlined` distinguishes opponents without relying on colour. @param {RobotsView} view @param {Pose} pose @param {string} color @param {boolean} isOutlined */
function drawRobot({ context, colors, scene }, { x, y, heading }, color, isOutlined) {
  context.save();
  context.translate(x, y);
  context.rotate(heading);
  context.scale(scene.picture.radius, scene.picture.radius);
  traceCircle(context, 0, 0, 0.9);
  Object.assign(context, {
    fillStyle: isOutlined ? colors.surface : color,
    strokeStyle: color,
    lineWidth: 0.26,
  });
  context.fill();
  context.stroke();
  context.beginPath();
  for (const top of [-1.1, 0.72]) context.roundRect(-0.5, top, 1, 0.38, 0.16);
  context.fillStyle = colors.ink;
  context.fill();
  context.fillStyle = isOutlined ? color : colors.surface;
  context.fill(new Path2D("M0.7 0L-0.35 -0.48L-0.1 0L-0.35 0.48z"));
  context.restore();
}
