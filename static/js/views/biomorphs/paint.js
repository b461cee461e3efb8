/** Draws a biomorph's phenotype. */

import { clamp, fitBox } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Surface } from "../../lib/surface.js" */
/** @import { Colors } from "../../lib/theme.js" */
/** @import { Phenotype } from "./develop.js" */

/** @param {Colors} colors @param {number} turns */
function interpolateHue({ population, good, best, bad, change, series }, turns) {
  const palette = [population, series[6], good, series[4], best, bad, series[3], change, series[5]];
  const position = (turns - Math.floor(turns)) * palette.length;
  const index = Math.floor(position) % palette.length;
  return mixColors(palette[index], palette[(index + 1) % palette.length], position % 1);
}

/**
 * Draws `phenotype` to fill `box`, from its root up to a growth fraction from 0 to 1.
 * @param {Surface} surface @param {Phenotype} phenotype @param {Box} box
 */
export function drawPhenotype({ context, colors }, phenotype, box, growthProgress = 1) {
  const { levels, tips, bounds } = phenotype;
  const side = Math.min(box.width, box.height);
  const margin = side * 0.09;
  const availableBox = {
    x: box.x + margin,
    y: box.y + margin,
    width: box.width - 2 * margin,
    height: box.height - 2 * margin,
  };
  if (side <= 0) return;
  const { scale } = fitBox(availableBox, bounds.width + 1, bounds.height + 1);
  const getLevelColor = (/** @type {number} */ fraction) =>
    interpolateHue(colors, phenotype.hue + phenotype.hueShift * fraction);
  // Line width decreases with the branch count, so that branches remain distinct.
  const baseLineWidth = (side / 95) * phenotype.thickness * clamp(11 / Math.sqrt(tips.length), 0.36, 1.3);
  context.save();
  context.translate(availableBox.x + availableBox.width / 2, availableBox.y + availableBox.height / 2);
  context.scale(scale, scale);
  context.translate(-bounds.x - bounds.width / 2, -bounds.y - bounds.height / 2);
  context.lineCap = "round";
  levels.forEach((lines, level) => {
    const levelProgress = clamp(growthProgress * levels.length - level, 0, 1);
    const fraction = level / (levels.length - 1);
    if (!levelProgress) return;
    context.beginPath();
    for (let index = 0; index < lines.length; index += 4) {
      const [x, y] = [lines[index], lines[index + 1]];
      context.moveTo(x, y);
      context.lineTo(x + (lines[index + 2] - x) * levelProgress, y + (lines[index + 3] - y) * levelProgress);
    }
    context.lineWidth = Math.max(0.6, baseLineWidth * (1 + 1.9 * (1 - fraction) ** 2)) / scale;
    context.strokeStyle = getLevelColor(fraction);
    context.stroke();
  });
  const radius =
    (baseLineWidth * (1 + 1.3 * phenotype.blossom) * clamp(growthProgress * 8 - 7, 0, 1)) / scale;
  if (phenotype.blossom && radius) {
    context.beginPath();
    for (let index = 0; index < tips.length; index += 2) {
      context.moveTo(tips[index] + radius, tips[index + 1]);
      context.arc(tips[index], tips[index + 1], radius, 0, 2 * Math.PI);
    }
    context.fillStyle = applyAlpha(
      interpolateHue(colors, phenotype.hue + phenotype.hueShift * 1.3 + 0.12),
      0.9,
    );
    context.fill();
  }
  context.restore();
}
