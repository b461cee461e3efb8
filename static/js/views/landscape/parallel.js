import { formatNumber } from "../../lib/format.js";
import { applyAlpha } from "../../lib/theme.js";
import { createPalette, decodeLevels, drawColorBar, getLevelColor } from "./colormap.js";
import { drawLeftAxis, formatSubscript, interpolatePositions } from "./marks.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { LevelGrid } from "./colormap.js" */
/** @import { LandscapeView } from "./view.js" */

/**
 * A parallel coordinates plot for three or more variables: an axis per variable and a polyline per individual.
 * Each axis is coloured by the objective value as that variable alone varies from the best point.
 */
export class ParallelFigure {
  margins = [1.3, 3.8, 1.5, 2.4];

  /** @param {LandscapeView} view */
  constructor(view) {
    this.view = view;
    this.palette = createPalette(view.colors);
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} plot */
  render(context, plot) {
    const { view } = this;
    const { colors, em, frame } = view;
    const { variables, optimum } = view.scene.picture;
    const step = plot.width / variables.length;
    const width = Math.min(step * 0.5, em * 3);
    const getAxisX = (/** @type {number} */ axis) => plot.x + (axis + 0.5) * step;
    const toCanvasY = (/** @type {number} */ fraction) => plot.y + (1 - fraction) * plot.height;
    const slices = frame?.picture.slices;
    const image = slices && this.#createSliceImage(slices);
    context.fillStyle = colors.faint;
    variables.forEach((_, axis) => {
      const left = getAxisX(axis) - width / 2;
      if (image) context.drawImage(image, 3 * axis + 1, 0, 1, image.height, left, plot.y, width, plot.height);
      else context.fillRect(left, plot.y, width, plot.height);
    });
    if (!view.poster) this.#drawLabels(plot, getAxisX, step);
    if (optimum !== undefined) {
      Object.assign(context, { strokeStyle: colors.ink, lineWidth: 1 });
      context.setLineDash([em / 3, em / 3]);
      context.stroke(new Path2D(`M${plot.x} ${toCanvasY(view.normalizeValue(optimum, 0))}h${plot.width}`));
      context.setLineDash([]);
    }
    if (!frame) return;
    /** @param {number[]} position @param {string} color @param {number} thickness */
    const drawIndividualLine = (position, color, thickness) => {
      Object.assign(context, {
        strokeStyle: color,
        lineWidth: thickness,
        lineJoin: "round",
        lineCap: "round",
      });
      context.beginPath();
      position.forEach((fraction, axis) => {
        context.lineTo(getAxisX(axis) - width / 2, toCanvasY(fraction));
        context.lineTo(getAxisX(axis) + width / 2, toCanvasY(fraction));
      });
      context.stroke();
    };
    for (const position of interpolatePositions(view).places)
      drawIndividualLine(position, applyAlpha(colors.population, 0.45), em / 11);
    drawIndividualLine(view.bestPosition, colors.surface, em / 2.8);
    drawIndividualLine(view.bestPosition, colors.best, em / 5);
  }

  /** Creates an image of `slices` with three pixel columns per axis, so that scaling does not blend adjacent axes. @param {LevelGrid} slices */
  #createSliceImage(slices) {
    const levels = decodeLevels(slices);
    const image = new ImageData((3 * levels.length) / slices.columns, slices.columns);
    levels.forEach((level, index) => {
      if (Number.isNaN(level)) return;
      const [axis, row] = [Math.floor(index / slices.columns), slices.columns - 1 - (index % slices.columns)];
      const color = [...getLevelColor(this.palette, level), 255];
      image.data.set([...color, ...color, ...color], 4 * (row * image.width + 3 * axis));
    });
    const canvas = new OffscreenCanvas(image.width, image.height);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
  }

  /** @param {Box} plot @param {(axis: number) => number} getAxisX @param {number} step */
  #drawLabels(plot, getAxisX, step) {
    const { view } = this;
    const { colors, em, frame, box } = view;
    const { variables, bounds, dimensions, optimum } = view.scene.picture;
    const smallStyle = { size: 0.85, color: colors.muted };
    const hasUniformBounds = bounds.every((pair) => String(pair) === String(bounds[0]));
    if (hasUniformBounds) drawLeftAxis(view, plot, bounds[0], "");
    const stride = Math.ceil((em * 1.9) / step);
    variables.forEach((name, axis) => {
      if (axis % stride) return;
      const centeredStyle = { ...smallStyle, align: /** @type {const} */ ("center") };
      view.drawText(formatSubscript(name), getAxisX(axis), plot.y + plot.height + em * 0.9, {
        ...centeredStyle,
        color: colors.ink,
      });
      if (hasUniformBounds) return;
      view.drawText(formatNumber(bounds[axis][1]), getAxisX(axis), plot.y + em * 0.6, {
        ...centeredStyle,
        halo: true,
      });
      view.drawText(formatNumber(bounds[axis][0]), getAxisX(axis), plot.y + plot.height - em * 0.6, {
        ...centeredStyle,
        halo: true,
      });
    });
    const notes = [
      variables.length < dimensions && `First ${variables.length} of ${formatNumber(dimensions)} variables`,
      "Each line is an individual",
      `colour: the value if ${view.frame?.alone ? "it" : "the best"} changed only that variable`,
      optimum !== undefined && "dashed: the optimum",
    ].filter(Boolean);
    while (notes.length > 1 && view.measureTextWidth(notes.join(" · "), smallStyle) > plot.width + em * 6)
      notes.pop();
    view.drawText(notes.join(" · "), box.x, plot.y - em * 1.1, smallStyle);
    if (frame?.picture.slices) drawColorBar(view, plot, frame.picture.slices);
  }
}
