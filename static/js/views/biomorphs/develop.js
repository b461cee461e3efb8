/** The genotype-to-phenotype mapping. app/problems/biomorphs.py lists the genes in the same order. */

/**
 * Every gene ranges from -9 to 9. Non-integer values interpolate between two phenotypes.
 * @typedef {object} Phenotype
 * @property {number[][]} levels For each branching depth, its line segments as x, y, x, y, …
 * @property {number[]} tips The endpoints at the last depth, as x, y, …
 * @property {number} hue The trunk's position on the colour wheel, in turns.
 * @property {number} hueShift The hue offset from the trunk to the tips.
 * @property {number} thickness The line width factor; 1 is the default.
 * @property {number} blossom The size of the dots at the tips, from 0 (none) to 1.
 * @property {import("../../lib/geometry.js").Box} bounds
 */

/** The number of copies around the centre, indexed by the symmetry gene. */
const RAYS = [1, 2, 2, 3, 3, 4, 4, 5, 5, 6];
const MAX_TIPS = 1600;

/** @param {number[]} genes @returns {Phenotype} */
export function developPhenotype(genes) {
  const [x1, x2, x3, y0, y1, y2, y3, y4] = genes;
  const [branchings, curl, segments, spacing, taper, symmetry, hue, hueShift, thickness, blossom] =
    genes.slice(8);
  // Dawkins's eight directions, clockwise from straight up. The left ones mirror the right.
  const xOffsets = [0, x1, x2, x3, 0, -x3, -x2, -x1];
  const yOffsets = [y0, y1, y2, y3, y4, y3, y2, y1];
  const rays = RAYS[Math.max(0, Math.round(symmetry))];
  const segmentCount = 1 + Math.max(0, Math.ceil(Math.round(segments) / 3));
  const depth = Math.min(6 + branchings / 3.6, 1 + Math.log2(MAX_TIPS / (rays * segmentCount)));
  /** @type {number[][]} */
  const levels = Array.from({ length: Math.ceil(depth) }, () => []);

  /** @type {(x: number, y: number, level: number, direction: number, bend: number, size: number) => void} */
  const growBranch = (x, y, level, direction, bend, size) => {
    const [dx, dy] = rotatePoint(xOffsets[direction], -yOffsets[direction], bend);
    const [endX, endY] = [x + dx * (depth - level) * size, y + dy * (depth - level) * size];
    levels[level].push(x, y, endX, endY);
    if (level + 1 === levels.length) return;
    for (const side of [1, -1])
      growBranch(endX, endY, level + 1, (direction + 8 + side) % 8, bend + (side * curl) / 30, size);
  };

  // Segments are stacked vertically, each scaled relative to the previous one.
  const gap = depth * (7.5 + spacing * 0.65);
  for (
    let segment = 0, y = 0, size = 1;
    segment < segmentCount;
    segment++, y -= gap * size, size *= 0.88 + taper / 36
  ) {
    if (segment) levels[0].push(0, 0, 0, y);
    growBranch(0, y, 0, 0, 0, size);
  }
  const symmetricLevels = levels.map((lines) => applyRadialSymmetry(lines, rays));
  return {
    levels: symmetricLevels,
    tips: symmetricLevels[symmetricLevels.length - 1].filter((_, index) => index % 4 > 1),
    hue: (hue + 9) / 19,
    hueShift: hueShift / 20,
    thickness: 1.06 ** thickness,
    blossom: Math.max(0, blossom) / 9,
    bounds: computeBounds(symmetricLevels),
  };
}

/** @param {number} x @param {number} y @param {number} angle */
function rotatePoint(x, y, angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** @param {number[]} points @param {number} rays */
function applyRadialSymmetry(points, rays) {
  const rotatedPoints = [];
  for (let ray = 0; ray < rays; ray++) {
    for (let index = 0; index < points.length; index += 2)
      rotatedPoints.push(...rotatePoint(points[index], points[index + 1], (2 * Math.PI * ray) / rays));
  }
  return rotatedPoints;
}

/** @param {number[][]} levels */
function computeBounds(levels) {
  let [left, right, top, bottom] = [0, 0, 0, 0];
  for (const points of levels) {
    for (let index = 0; index < points.length; index += 2) {
      [left, right] = [Math.min(left, points[index]), Math.max(right, points[index])];
      [top, bottom] = [Math.min(top, points[index + 1]), Math.max(bottom, points[index + 1])];
    }
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}
