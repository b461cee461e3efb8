/** Draws the server's diagrams of vectors and distributions, in the plane of two genes. */

import { formatNumber } from "./format.js";
import { clamp, computeDistance, lerp } from "./geometry.js";
import { applyAlpha } from "./theme.js";

/** @import { DiagramLayer } from "../api/types.js" */
/** @import { Box, Point } from "./geometry.js" */
/** @import { Surface } from "./surface.js" */
/** @typedef {{center: number[], spans: number[]}} Viewport The visible range of each gene. */

const MAX_ASPECT_RATIO = 30; // Above this, genes have such different units that each axis gets its own scale.
const VIEWPORT_PADDING = 1.3;
const MIN_FILL_FRACTION = 0.4;
const LEGEND_ROW_HEIGHT = 1.25;

/**
 * Returns a viewport that contains `layers` and has the width-to-height `ratio`.
 * It is `previous` if that still fits them, so that the picture does not jump in every generation.
 * @param {DiagramLayer[]} layers @param {number} ratio @param {boolean} isFlat There is one gene, and y is a row number.
 * @param {Viewport | null} [previous] @returns {Viewport}
 */
export function fitViewport(layers, ratio, isFlat, previous = null) {
  const points = layers.flatMap((layer) => layer.points);
  const ranges = [0, 1].map((axis) => {
    const coordinates = points.map((point) => point[axis]);
    return [Math.min(...coordinates), Math.max(...coordinates)];
  });
  const center = ranges.map(([low, high]) => (low + high) / 2);
  const [width, height] = ranges.map(([low, high]) => (high - low) * VIEWPORT_PADDING);
  const span = Math.max(width, isFlat ? 0 : height * ratio) || Math.abs(center[0]) * 1e-15 || 1;
  const isSkewed = width && height && Math.max(width / height, height / width) > MAX_ASPECT_RATIO;
  const spans = isFlat ? [span, height + 1] : isSkewed ? [width, height] : [span, span / ratio];
  const isStillValid = ranges.every(
    (range, axis) =>
      previous &&
      spans[axis] > previous.spans[axis] * MIN_FILL_FRACTION &&
      range.every((end) => Math.abs(end - previous.center[axis]) < previous.spans[axis] * 0.48),
  );
  return previous && isStillValid ? previous : { center, spans };
}

/**
 * Draws `layer`, with its lines and arrows grown to the fraction `progress`.
 * @param {Surface} surface @param {DiagramLayer} layer @param {(point: number[]) => Point} toCanvasPoint
 */
export function drawLayer(surface, { shape, color, points }, toCanvasPoint, progress = 1) {
  const { context, colors, em } = surface;
  const canvasPoints = points.map(toCanvasPoint);
  const isSparse = points.length <= 10;
  const path = new Path2D();
  for (const [index, { x, y }] of canvasPoints.entries()) {
    if (shape === "outline") path.lineTo(x, y);
    else if (shape === "dots" || shape === "rings") {
      const radius = em * (isSparse ? 0.34 : 0.22) * (shape === "rings" ? 1.6 : 1);
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    } else if (index % 2) {
      const start = canvasPoints[index - 1];
      const end = { x: lerp(start.x, x, progress), y: lerp(start.y, y, progress) };
      addArrow(path, start, end, shape === "arrows" ? em * (isSparse ? 0.65 : 0.45) : 0);
    }
  }
  const lineWidth = shape === "lines" ? em / 14 : shape === "arrows" && !isSparse ? em / 9 : em / 6;
  context.save();
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  if (shape !== "lines") {
    context.strokeStyle = applyAlpha(colors.surface, 0.8);
    context.lineWidth = shape === "dots" ? em / 6 : lineWidth + em / 7;
    context.stroke(path);
  }
  context.fillStyle = applyAlpha(colors[color], shape === "dots" ? 1 : 0.12);
  if (shape === "dots" || shape === "outline") context.fill(path);
  if (shape !== "dots") Object.assign(context, { strokeStyle: colors[color], lineWidth }).stroke(path);
  context.restore();
}

/** @param {Path2D} path @param {Point} start @param {Point} end @param {number} maxHeadLength 0 for a plain line. */
function addArrow(path, start, end, maxHeadLength) {
  const angle = Math.atan2(end.y - start.y, end.x - start.x);
  const headLength = Math.min(maxHeadLength, computeDistance(start, end) * 0.6);
  path.moveTo(start.x, start.y);
  path.lineTo(end.x, end.y);
  for (const offset of headLength ? [-0.45, 0.45] : []) {
    path.moveTo(end.x, end.y);
    path.lineTo(end.x - headLength * Math.cos(angle + offset), end.y - headLength * Math.sin(angle + offset));
  }
}

/**
 * Draws `layers` magnified in `box`, with the axes' spans and a legend, and returns the viewport that it used.
 * @param {Surface} surface @param {Box} box @param {DiagramLayer[]} layers @param {string[]} axisNames One or two.
 * @param {{previous?: Viewport | null, getProgress?: (layerIndex: number) => number}} options
 */
export function drawDiagram(surface, box, layers, axisNames, { previous, getProgress = () => 1 } = {}) {
  const { context, colors, em } = surface;
  const legend = layOutLegend(surface, layers, box.width);
  const legendHeight = (Math.max(...legend.map(({ row }) => row)) + 1.2) * LEGEND_ROW_HEIGHT * em;
  const plot = { ...box, height: Math.max(em * 3, box.height - legendHeight) };
  const viewport = fitViewport(layers, plot.width / plot.height, axisNames.length < 2, previous);
  const { center, spans } = viewport;
  const toCanvasPoint = (/** @type {number[]} */ [x, y]) => ({
    x: plot.x + plot.width * (0.5 + (x - center[0]) / spans[0]),
    y: plot.y + plot.height * (0.5 - (y - center[1]) / spans[1]),
  });
  context.beginPath();
  context.roundRect(plot.x, plot.y, plot.width, plot.height, em * 0.4);
  Object.assign(context, { fillStyle: colors.faint }).fill();
  layers.forEach((layer, index) => {
    if (getProgress(index) > 0) drawLayer(surface, layer, toCanvasPoint, getProgress(index));
  });
  const style = { size: 0.8, color: colors.muted, weight: 600, halo: true };
  const [horizontal, vertical] = axisNames.map(
    (name, axis) => `${name}: span ${formatNumber(spans[axis], 2)}`,
  );
  surface.drawText(`↔ ${horizontal}`, plot.x + plot.width - em * 0.4, plot.y + plot.height - em * 0.7, {
    ...style,
    align: "right",
  });
  if (vertical) surface.drawText(`↕ ${vertical}`, plot.x + em * 0.4, plot.y + em * 0.8, style);
  for (const { layer, offset, row } of legend) {
    const [x, y] = [box.x + offset, plot.y + plot.height + (row + 0.8) * LEGEND_ROW_HEIGHT * em];
    const isPoint = layer.shape === "dots" || layer.shape === "rings";
    const points = (isPoint ? [0.55] : [0, 1.1]).map((ems) => [x + ems * em, y]);
    drawLayer(surface, { ...layer, points }, ([left, top]) => ({ x: left, y: top }));
    surface.drawText(layer.label, x + em * 1.5, y, { size: 0.85 });
  }
  return viewport;
}

/** Returns each layer's row and horizontal offset in a legend of `width`. @param {Surface} surface @param {DiagramLayer[]} layers @param {number} width */
function layOutLegend(surface, layers, width) {
  let [offset, row] = [0, 0];
  return layers.map((layer) => {
    const entryWidth = clamp(
      surface.measureTextWidth(layer.label, { size: 0.85 }) + surface.em * 2.3,
      0,
      width,
    );
    if (offset + entryWidth > width) [offset, row] = [0, row + 1];
    offset += entryWidth;
    return { layer, offset: offset - entryWidth, row };
  });
}
