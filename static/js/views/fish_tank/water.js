/** Draws the tank and the strike effect, in simulation units. */

import { applyAlpha, mixColors } from "../../lib/theme.js";

/** @import { Colors } from "../../lib/theme.js" */

const PLANTS = [
  [0.02, 0.97, -0.8],
  [0.985, 0.06, 2.4],
  [0.93, 1.0, -1.9],
  [0.2, -0.01, 1.5],
];

/** Hashes the integer `index` to a pseudorandom number from 0 to 1. @param {number} index */
const hashToUnitInterval = (index) => Math.abs(Math.sin(index * 12.9898) * 43758.5453) % 1;

/** @param {CanvasRenderingContext2D} context @param {Colors} colors @param {{width: number, height: number}} tank @param {number} seconds */
export function drawWater(context, colors, { width, height }, seconds) {
  const tint = colors.series[6];
  const gradient = context.createRadialGradient(
    width / 2,
    height * 0.4,
    0,
    width / 2,
    height / 2,
    width * 0.62,
  );
  gradient.addColorStop(0, mixColors(colors.surface, tint, 0.09));
  gradient.addColorStop(1, mixColors(mixColors(colors.surface, tint, 0.12), colors.population, 0.13));
  context.fillStyle = gradient;
  context.fillRect(0, 0, width, height);

  context.beginPath();
  for (let pebble = 1; pebble <= 46; pebble++) {
    const [x, y, size] = [
      hashToUnitInterval(pebble) * width,
      hashToUnitInterval(pebble + 99) * height,
      0.3 + hashToUnitInterval(pebble + 199) ** 3 * 1.3,
    ];
    context.moveTo(x, y);
    context.ellipse(x, y, size * 1.35, size, pebble, 0, 2 * Math.PI);
  }
  context.fillStyle = applyAlpha(tint, 0.11);
  context.fill();

  context.fillStyle = applyAlpha(colors.good, 0.2);
  PLANTS.forEach(([xFraction, yFraction, angle], plant) => {
    for (let leaf = 0; leaf < 7; leaf++) {
      const length = 9 + 9 * hashToUnitInterval(plant * 7 + leaf + 1);
      const sway = 2 * Math.sin(seconds * 0.9 + leaf * 1.3 + plant);
      context.save();
      context.translate(xFraction * width, yFraction * height);
      context.rotate(angle + (leaf - 3) * 0.3);
      context.beginPath();
      context.moveTo(0, 0);
      context.quadraticCurveTo(length / 2, 2 - sway / 2, length, sway);
      context.quadraticCurveTo(length / 2, -2 - sway / 2, 0, 0);
      context.fill();
      context.restore();
    }
  });
}

/**
 * Draws expanding rings, and bubbles if `caught`.
 * @param {CanvasRenderingContext2D} context @param {Colors} colors
 * @param {{x: number, y: number}} at @param {boolean} caught @param {number} age From 0 to 1.
 */
export function drawSplash(context, colors, { x, y }, caught, age) {
  const [color, spread] = [caught ? colors.bad : colors.muted, 1 - (1 - age) ** 3];
  /** @param {number} dx @param {number} dy @param {number} radius @param {number} lineWidth */
  const drawRing = (dx, dy, radius, lineWidth) => {
    context.beginPath();
    context.arc(x + dx, y + dy, radius, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: applyAlpha(color, 0.9 * (1 - age)), lineWidth }).stroke();
  };
  drawRing(0, 0, 1 + spread * (caught ? 9 : 4), caught ? 0.7 : 0.3);
  for (let bubble = 1; bubble <= (caught ? 9 : 0); bubble++) {
    const distance = spread * (2.5 + 5 * hashToUnitInterval(bubble));
    drawRing(
      distance * Math.cos(bubble * 2.4),
      distance * Math.sin(bubble * 2.4),
      0.3 + 0.5 * hashToUnitInterval(bubble + 9),
      0.25,
    );
  }
}
