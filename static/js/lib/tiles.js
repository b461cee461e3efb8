/** Box layout: tile grids and splits. */

/** @import { Box } from "./geometry.js" */

/**
 * Returns the `count` largest equal tiles that fit in `box`, centred and in row-major order.
 * @param {Box} box @param {number} count @param {number} aspect Width over height. @param {number} gap
 * @returns {Box[]}
 */
export function layOutTiles(box, count, aspect, gap) {
  let [columns, width] = [1, 0];
  for (let columnCount = 1; columnCount <= count; columnCount++) {
    const rowCount = Math.ceil(count / columnCount);
    const tileWidth = Math.min(
      (box.width + gap) / columnCount - gap,
      ((box.height + gap) / rowCount - gap) * aspect,
    );
    if (tileWidth > width) [columns, width] = [columnCount, tileWidth];
  }
  const height = width / aspect;
  const x = box.x + (box.width + gap - columns * (width + gap)) / 2;
  const y = box.y + (box.height + gap - Math.ceil(count / columns) * (height + gap)) / 2;
  return Array.from({ length: count }, (_, index) => ({
    x: x + (index % columns) * (width + gap),
    y: y + Math.floor(index / columns) * (height + gap),
    width,
    height,
  }));
}

/** Splits `box` into a left part of `width` and the remainder. @param {Box} box @param {number} width @returns {[Box, Box]} */
export function splitLeftRight(box, width, gap = 0) {
  return [
    { ...box, width },
    { ...box, x: box.x + width + gap, width: box.width - width - gap },
  ];
}

/** Splits `box` into a top part of `height` and the remainder. @param {Box} box @param {number} height @returns {[Box, Box]} */
export function splitTopBottom(box, height, gap = 0) {
  return [
    { ...box, height },
    { ...box, y: box.y + height + gap, height: box.height - height - gap },
  ];
}

/** @param {CanvasRenderingContext2D} context @param {Box} box @param {string} color @param {number} radius */
export function fillBox(context, { x, y, width, height }, color, radius = 0) {
  context.fillStyle = color;
  context.beginPath();
  context.roundRect(x, y, width, height, Math.max(0, radius));
  context.fill();
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius @param {string} color */
export function fillCircle(context, x, y, radius, color) {
  context.fillStyle = color;
  context.beginPath();
  context.arc(x, y, Math.max(0, radius), 0, 2 * Math.PI);
  context.fill();
}
