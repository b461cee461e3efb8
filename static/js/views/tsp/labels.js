/** Label placement for city names. */

/** @import { Box } from "../../lib/geometry.js" */
/** @import { Pair } from "./projection.js" */

const LABEL_OFFSETS = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [1, 1],
  [-1, -1],
  [-1, 1],
];
const MAX_VISIBLE_CITIES = 400;

/** @param {Box} a @param {Box} b */
const intersectsBox = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * Places labels for `points` greedily in index order, omitting any that would overlap a city or label at this zoom.
 * @param {Pair[]} points @param {(city: number) => number} measureLabelWidth
 * @param {{area: Box, height: number, radius: number}} room
 * @returns {(Box & {city: number})[]}
 */
export function layOutLabels(points, measureLabelWidth, { area, height, radius }) {
  const getMarkerBox = (/** @type {Pair} */ [x, y]) => ({
    x: x - radius,
    y: y - radius,
    width: 2 * radius,
    height: 2 * radius,
  });
  const visibleCities = [...points.keys()].filter((city) => intersectsBox(getMarkerBox(points[city]), area));
  if (visibleCities.length > MAX_VISIBLE_CITIES) return [];
  const obstacles = visibleCities.map((city) => getMarkerBox(points[city]));
  const isFree = (/** @type {Box} */ box) =>
    box.x >= area.x &&
    box.y >= area.y &&
    box.x + box.width <= area.x + area.width &&
    box.y + box.height <= area.y + area.height &&
    !obstacles.some((obstacle) => intersectsBox(box, obstacle));
  return visibleCities.flatMap((city) => {
    const [x, y] = points[city];
    const width = measureLabelWidth(city) + height / 2;
    const label = LABEL_OFFSETS.map(([dx, dy]) => ({
      city,
      x: x - width / 2 + dx * (width / 2 + radius + 0.1),
      y: y - height / 2 + dy * (height / 2 + radius + 0.1),
      width,
      height,
    })).find(isFree);
    if (label) obstacles.push(label);
    return label ?? [];
  });
}
