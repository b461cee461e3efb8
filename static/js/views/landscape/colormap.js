/** Decodes the server's level grids and maps levels to colours. */

import { clamp, lerp } from "../../lib/geometry.js";
import { mixColors, parseRgb } from "../../lib/theme.js";
import { formatToResolution } from "./marks.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Colors } from "../../lib/theme.js" */
/** @import { LandscapeView } from "./view.js" */

/**
 * @typedef {object} LevelGrid
 * @property {number} columns
 * @property {string} shades Base64 of 16-bit levels in row-major order; 0 means undefined.
 * @property {number[]} key The objective values of evenly spaced levels, from worst to best.
 */

/** Decodes `shades` to levels from 0 (worst) to 1 (best), with NaN where undefined. @param {LevelGrid} shaded */
export function decodeLevels({ shades }) {
  const bytes = Uint8Array.from(atob(shades), (character) => character.charCodeAt(0));
  return Float32Array.from(new Uint16Array(bytes.buffer), (shade) => (shade ? (shade - 1) / 65534 : NaN));
}

/** Returns RGB colours for 256 levels. Better values contrast more with the background. @param {Colors} colors */
export function createPalette({ surface, faint, good, ink: textColor, series }) {
  const darkStops = [
    mixColors(surface, series[5], 0.06),
    mixColors(surface, series[5], 0.26),
    mixColors(surface, mixColors(series[5], good, 0.55), 0.4),
    mixColors(surface, good, 0.58),
    mixColors(surface, mixColors(good, series[4], 0.4), 0.9),
  ];
  const lightStops = [
    mixColors(faint, series[7], 0.1),
    mixColors(surface, series[4], 0.2),
    mixColors(surface, mixColors(series[4], good, 0.6), 0.42),
    mixColors(surface, good, 0.72),
    mixColors(good, textColor, 0.4),
  ];
  const stops = (parseRgb(surface)[0] < 128 ? darkStops : lightStops).map(parseRgb);
  return Array.from({ length: 256 }, (_, level) => {
    const position = (level / 256) * (stops.length - 1);
    const stop = Math.floor(position);
    return stops[stop].map((from, channel) => lerp(from, stops[stop + 1][channel], position - stop));
  });
}

/** @param {number[][]} colors From `createPalette`. @param {number} level */
export const getLevelColor = (colors, level) => colors[clamp(Math.round(level * 255), 0, 255)];

/** Draws the colour bar to the right of `plot`, best value at the top. @param {LandscapeView} view @param {Box} plot @param {LevelGrid} shaded */
export function drawColorBar(view, plot, { key }) {
  const { context, em, colors } = view;
  const x = plot.x + plot.width + em * 0.6;
  const gradient = context.createLinearGradient(0, plot.y + plot.height, 0, plot.y);
  const palette = createPalette(colors);
  for (let step = 0; step <= 16; step++)
    gradient.addColorStop(step / 16, `rgb(${getLevelColor(palette, step / 16)})`);
  context.fillStyle = gradient;
  context.fillRect(x, plot.y, em * 0.55, plot.height);
  const resolution = Math.abs(key[key.length - 1] - key[0]) / 20 || 1;
  key.forEach((value, index) => {
    const y = lerp(plot.y + plot.height - em * 0.4, plot.y + em * 0.4, index / (key.length - 1));
    const labelValue = Math.abs(value) < resolution * 1e-6 ? 0 : value;
    view.drawText(formatToResolution(labelValue, resolution), x + em * 0.85, y, {
      size: 0.8,
      color: colors.muted,
    });
  });
}
