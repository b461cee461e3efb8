import { drawLayer } from "../../lib/diagram.js";
import { clamp } from "../../lib/geometry.js";
import { parseRgb } from "../../lib/theme.js";
import { createPalette, decodeLevels, drawColorBar, getLevelColor } from "./colormap.js";
import {
  drawBestIndividual,
  drawBottomAxis,
  drawIndividuals,
  drawLeftAxis,
  interpolatePositions,
} from "./marks.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { LevelGrid } from "./colormap.js" */
/** @import { LandscapeView } from "./view.js" */

const CONTOUR_COUNT = 12;
const MAX_PIXELS = 1.2e6;

/** Draws the population on a shaded contour map, for two variables. */
export class MapFigure {
  margins = [0, 3.4, 1.5, 2.4];
  /** @type {HTMLCanvasElement | null} */
  #relief = null;

  /** @param {LandscapeView} view */
  constructor(view) {
    this.view = view;
    this.map = /** @type {LevelGrid} */ (view.landscape.map);
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} plot */
  render(context, plot) {
    const { view } = this;
    const { bounds, variables, optimum } = view.scene.picture;
    if (plot.width < 2 || plot.height < 2) return;
    this.#relief ??= this.#createReliefImage(plot);
    context.save();
    context.beginPath();
    context.roundRect(plot.x, plot.y, plot.width, plot.height, view.poster ? 0 : view.em * 0.4);
    context.clip();
    context.drawImage(this.#relief, plot.x, plot.y, plot.width, plot.height);
    context.restore();
    const toCanvasPoint = (/** @type {number[]} */ [xFraction, yFraction]) => ({
      x: plot.x + xFraction * plot.width,
      y: plot.y + (1 - yFraction) * plot.height,
    });
    if (!view.poster) {
      drawBottomAxis(view, plot, bounds[0], variables[0]);
      drawLeftAxis(view, plot, bounds[1], variables[1]);
      drawColorBar(view, plot, this.map);
    }
    if (optimum !== undefined && !view.poster) {
      const { x, y } = toCanvasPoint([view.normalizeValue(optimum, 0), view.normalizeValue(optimum, 1)]);
      view.drawText("+", x, y, { size: 1.5, weight: 700, align: "center", halo: true });
      view.drawText("+ global optimum", plot.x + view.em * 0.6, plot.y + view.em, {
        size: 0.85,
        weight: 650,
        halo: true,
      });
    }
    if (!view.frame) return;
    drawIndividuals(view, interpolatePositions(view).places.map(toCanvasPoint));
    context.save();
    context.beginPath();
    context.rect(plot.x, plot.y, plot.width, plot.height);
    context.clip();
    for (const layer of view.diagram.filter(({ color }) => color !== "population"))
      drawLayer(view, layer, (point) =>
        toCanvasPoint(point.map((value, i) => view.normalizeValue(value, i))),
      );
    context.restore();
    drawBestIndividual(view, toCanvasPoint(view.bestPosition));
  }

  /** @param {Box} plot */
  #createReliefImage(plot) {
    const { colors, pixelRatio, scene } = this.view;
    const scale = Math.min(pixelRatio, Math.sqrt(MAX_PIXELS / (plot.width * plot.height)));
    const [width, height] = [Math.ceil(plot.width * scale), Math.ceil(plot.height * scale)];
    const { columns } = this.map;
    const levels = resampleAndTranspose(
      resampleAndTranspose(decodeLevels(this.map), columns, width + 1),
      columns,
      height + 1,
    );
    const image = new ImageData(width, height);
    const [palette, contourColor, undefinedColor] = [
      createPalette(colors),
      parseRgb(colors.ink),
      parseRgb(colors.line),
    ];
    // Hillshading from the top left. Height is the objective value, whether minimised or maximised.
    const light = (scene.goal === "max" ? 1 : -1) * Math.min(width, height) * 0.09;
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const index = (height - 1 - row) * (width + 1) + column;
        const pixel = 4 * (row * width + column);
        const level = levels[index];
        if (Number.isNaN(level)) {
          image.data.set(
            [...undefinedColor, (row + column) % Math.round(8 * scale) < scale ? 255 : 0],
            pixel,
          );
          continue;
        }
        const [gradientX, gradientY] = [
          levels[index + 1] - level || 0,
          levels[index + width + 1] - level || 0,
        ];
        const slope = Math.sqrt(gradientX * gradientX + gradientY * gradientY) * CONTOUR_COUNT;
        const offset = Math.abs(((level * CONTOUR_COUNT) % 1) - 0.5);
        // Contours fade where they are too dense.
        const contourOpacity =
          clamp(0.5 + 0.45 * scale - offset / (slope + 1e-9), 0, 1) * clamp(0.24 - slope * scale * 0.8, 0, 1);
        const illumination = (gradientX - gradientY) * light;
        const brightness = 1 + (0.16 * illumination) / Math.sqrt(1 + illumination * illumination);
        const color = getLevelColor(palette, level);
        for (let channel = 0; channel < 3; channel++) {
          image.data[pixel + channel] =
            color[channel] * brightness * (1 - contourOpacity) + contourColor[channel] * contourOpacity;
        }
        image.data[pixel + 3] = 255;
      }
    }
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
  }
}

/**
 * Resamples each row of `grid` to `size` points along a Catmull-Rom spline and transposes the result,
 * so that two passes upscale both dimensions.
 * @param {Float32Array} grid @param {number} columns @param {number} size
 */
function resampleAndTranspose(grid, columns, size) {
  const rows = grid.length / columns;
  const result = new Float32Array(rows * size);
  for (let point = 0; point < size; point++) {
    const position = (point / (size - 1)) * (columns - 1);
    const t = position % 1;
    const taps = [-1, 0, 1, 2].map((step) => clamp(Math.floor(position) + step, 0, columns - 1));
    for (let row = 0; row < rows; row++) {
      const start = row * columns;
      const a = grid[start + taps[0]];
      const b = grid[start + taps[1]];
      const c = grid[start + taps[2]];
      const d = grid[start + taps[3]];
      const interpolated =
        b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
      result[point * rows + row] = Number.isNaN(interpolated) ? (t < 0.5 ? b : c) : interpolated;
    }
  }
  return result;
}
