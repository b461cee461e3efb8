/** Cached layers, which change less often than the agents move. */

import { parseRgb } from "../../lib/theme.js";
import { unpackBits } from "./grid.js";

/** @import { Patches, MazeGrid } from "./grid.js" */

/** @param {number} width @param {number} height */
function createOffscreenContext(width, height) {
  const canvas = new OffscreenCanvas(Math.max(1, width), Math.max(1, height));
  return /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** Creates a `width` × `height` image in `color`, with each pixel's alpha from `getOpacity`. @param {number} width @param {number} height @param {string} color @param {(index: number) => number} getOpacity */
function createMaskImage(width, height, color, getOpacity) {
  const context = createOffscreenContext(width, height);
  const image = context.createImageData(width, height);
  const [red, green, blue] = parseRgb(color);
  for (let index = 0, offset = 0; index < width * height; index++) {
    image.data[offset++] = red;
    image.data[offset++] = green;
    image.data[offset++] = blue;
    image.data[offset++] = 255 * getOpacity(index);
  }
  context.putImageData(image, 0, 0);
  return context.canvas;
}

/**
 * Returns an image of the walls of `grid`, and its overhang on each side in cells.
 * @param {MazeGrid} grid @param {number} scale Device pixels per cell. @param {string} color
 */
export function createWallImage(grid, scale, color) {
  if (!grid.thin)
    return {
      image: createMaskImage(grid.columns, grid.rows, color, (cell) => 1 - grid.floor[cell]),
      margin: 0,
    };
  const thickness = Math.max(1, Math.round(scale / 11));
  const context = createOffscreenContext(
    Math.round(grid.columns * scale) + 2 * thickness,
    Math.round(grid.rows * scale) + 2 * thickness,
  );
  const toPixel = (/** @type {number} */ cells) => Math.round(cells * scale) + Math.ceil(thickness / 2);
  context.fillStyle = color;
  grid.floor.forEach((isFloor, tile) => {
    if (isFloor) return;
    const { x, y, width, height } = grid.getTileBounds(tile);
    if (!width && !height) return;
    context.fillRect(
      toPixel(x),
      toPixel(y),
      toPixel(x + width) - toPixel(x) + thickness,
      toPixel(y + height) - toPixel(y) + thickness,
    );
  });
  return { image: context.canvas, margin: thickness / scale };
}

/**
 * Creates an overlay with one pixel per patch. Newly set patches are more opaque.
 * @param {MazeGrid} grid @param {Patches} patches @param {string} color @param {Patches | null} [previousPatches]
 */
export function createTintImage(grid, { grain, bits }, color, previousPatches) {
  const [width, height] = [Math.ceil(grid.columns / grain), Math.ceil(grid.rows / grain)];
  const [currentBits, previousBits] = [bits, previousPatches?.bits ?? bits].map((packed) =>
    unpackBits(packed, width * height),
  );
  return {
    image: createMaskImage(
      width,
      height,
      color,
      (index) => currentBits[index] * (previousBits[index] ? 0.12 : 0.3),
    ),
    grain,
  };
}
