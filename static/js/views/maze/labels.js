/** A maze's start and goal markers and its legend. Sizes are in pixels. */

import { formatCount, formatNumber } from "../../lib/format.js";

/** @import MazeView from "../maze.js" */

/** Draws `letter` in a ring, centred on `cells` if they are adjacent. @param {MazeView} view @param {string} letter @param {number[]} cells @param {string} color */
export function drawMarker(view, letter, cells, color) {
  const { context, em, grid, poster } = view;
  const { x, y, scale } = view.area;
  const [first, last] = [grid.getCenter(cells[0]), grid.getCenter(cells[cells.length - 1])];
  const middle = { x: (first.x + last.x) / 2, y: (first.y + last.y) / 2 };
  const center = cells.includes(grid.findCellAt(middle) ?? -1) ? middle : first;
  const [left, top] = [x + center.x * scale, y + center.y * scale];
  const radius = Math.max(0.44 * scale, (poster ? 0.35 : 0.55) * em);
  context.beginPath();
  context.arc(left, top, radius, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: color, lineWidth: Math.max(1.5, radius / 6) });
  context.stroke();
  if (poster) return;
  const size = Math.min((1.25 * radius) / em, 1.6);
  view.drawText(letter, left, top + size * em * 0.06, {
    size,
    color,
    weight: 800,
    align: "center",
    halo: true,
  });
}

/** @param {NonNullable<MazeView["frame"]>} frame */
export const formatArrivals = ({ picture, population }) =>
  `${formatNumber(picture.arrived)} of ${formatCount(population, "marcher")} at the goal`;

/** Draws as many legend entries as fit. @param {MazeView} view */
export function drawLegend(view) {
  const { colors, em, frame, area, mazeBox: box } = view;
  const { route, obstacle } = view.scene.picture;
  const style = { size: 0.95, weight: 600 };
  /** @type {{text: string, color: string, width: number}[]} */
  const entries = [];
  const addEntry = (/** @type {string} */ text, /** @type {string} */ color) =>
    entries.push({ text, color, width: view.measureTextWidth(text, style) + 1.5 * em });

  if (obstacle)
    addEntry(
      view.measureTextWidth(obstacle, style) < box.width ? obstacle : obstacle.split(":")[0],
      colors.bad,
    );
  if (route && view.activeTools.has("route"))
    addEntry(`┅ Shortest: ${formatCount(route.length, "step")}`, colors.change);
  if (frame) {
    addEntry(`● ${formatArrivals(frame)}`, colors.population);
    addEntry(frame.alone ? "━ Its route" : "━ Best so far", colors.best);
    if (frame.picture.places) addEntry("▨ Places reached", colors.muted);
  }
  const computeTotalWidth = () => entries.reduce((sum, { width }) => sum + width, -1.5 * em);
  while (entries.length > 1 && computeTotalWidth() > box.width) entries.pop();
  let left = box.x + (box.width - computeTotalWidth()) / 2;
  for (const { color, text, width } of entries) {
    view.drawText(text, left, area.y + area.height + 1.3 * em, { ...style, color });
    left += width;
  }
}
