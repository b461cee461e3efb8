import { drawDiagram } from "../../lib/diagram.js";
import { formatNumber } from "../../lib/format.js";
import { View } from "../../lib/view.js";
import { CurveFigure } from "./curve.js";
import { MapFigure } from "./map.js";
import { formatSubscript } from "./marks.js";
import { ParallelFigure } from "./parallel.js";
import { computeTableWidth, drawTable } from "./table.js";

/** @import { Viewport } from "../../lib/diagram.js" */
/** @import { Box } from "../../lib/geometry.js" */
/** @import { LevelGrid } from "./colormap.js" */

/**
 * @typedef {object} ScenePicture
 * @property {number} dimensions
 * @property {string[]} variables Only the first few variables; likewise the bounds.
 * @property {number[][]} bounds
 * @property {string} caption
 * @property {(number | null)[]} [curve] Present for one variable.
 * @property {LevelGrid} [map] Present for two variables.
 * @property {number} [optimum] The optimal value of every variable, if known.
 * @property {number[][]} [peaks] The local optima, if the aim is to find them all.
 */

/**
 * @typedef {object} FramePicture
 * @property {number[][]} places Best first, with each variable normalised to [0, 1] within its bounds.
 * @property {(number | null)[]} values
 * @property {number[]} best The best-so-far point.
 * @property {{genes: string[] | null, x: number[], value: number | null}[]} rows
 * @property {boolean[]} [found] Whether the population holds each of the scene's `peaks`.
 * @property {LevelGrid | null} slices Non-null for more than two variables.
 */

/**
 * Shows the population on a curve, a map or parallel axes, beside a table of its genes.
 * @extends {View<ScenePicture, FramePicture>}
 */
export class LandscapeView extends View {
  /** The figure's bounds in the last render, excluding labels. @type {Box} */
  plot = { x: 0, y: 0, width: 1, height: 1 };
  /** For each individual, the nearest position in the previous frame, to interpolate from. @type {number[][]} */
  origins = [];
  /** @type {CurveFigure | MapFigure | ParallelFigure | null} */
  #figure = null;
  /** The close-up's last viewport. @type {Viewport | null} */
  #viewport = null;

  onSceneChange() {
    const Figure = [CurveFigure, MapFigure][this.scene.picture.dimensions - 1] ?? ParallelFigure;
    this.#figure = new Figure(this);
    this.#viewport = null;
  }

  onAppearanceChange() {
    if (this.isReady) this.onSceneChange();
  }

  onFrameChange() {
    const positions = this.frame?.picture.places ?? [];
    const previousPositions = this.previousFrame?.picture.places ?? positions;
    this.origins = positions.map((position) => {
      const squaredDistances = previousPositions.map((previousPosition) =>
        previousPosition.reduce((sum, fraction, i) => sum + (fraction - position[i]) ** 2, 0),
      );
      return previousPositions[squaredDistances.indexOf(Math.min(...squaredDistances))];
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, hasTable } = this;
    const { caption, dimensions } = this.landscape;
    if (this.poster) {
      this.plot = dimensions === 2 ? { x: 0, y: 0, width: this.width, height: this.height } : box;
      this.#figure?.render(context, this.plot);
      return;
    }
    const hasCloseUp = this.diagram.length > 0 && box.width > em * 30;
    const closeUpWidth = hasCloseUp ? Math.min(box.width * 0.38, em * 24) : 0;
    const tableWidth = hasTable && box.width > em * 42 ? computeTableWidth(this) + em * 1.5 : 0;
    const tableHeight = hasTable && !tableWidth ? em * 4.2 : 0;
    const width = box.width - tableWidth - closeUpWidth;
    this.drawText(this.truncateText(caption, width, { size: 1.1, weight: 650 }), box.x, box.y + em * 0.3, {
      size: 1.1,
      weight: 650,
    });
    const figure = { x: box.x, y: box.y + em * 1.6, width, height: box.height - em * 1.2 - tableHeight };
    const [top, right, bottom, left] = (this.#figure?.margins ?? []).map((ems) => ems * em);
    this.plot = {
      x: figure.x + left,
      y: figure.y + top,
      width: figure.width - left - right,
      height: figure.height - top - bottom,
    };
    this.#figure?.render(context, this.plot);
    if (tableWidth) drawTable(this, { ...box, x: box.x + width + em * 1.5, width: tableWidth - em * 1.5 });
    if (tableHeight) drawTable(this, { ...box, y: figure.y + figure.height + em * 0.4, height: tableHeight });
    if (hasCloseUp)
      this.#drawCloseUp({ ...box, x: box.x + width + em * 1.8, width: closeUpWidth - em * 1.8 });
  }

  /** The landscape to draw. A view of one that changes overrides this. */
  get landscape() {
    return this.scene.picture;
  }

  get hasTable() {
    return this.scene.picture.dimensions <= 2 && !this.diagram.length;
  }

  /** The algorithm's vectors or distribution, if it has any. */
  get diagram() {
    return (!this.frame?.alone && this.frame?.add_ons.diagram) || [];
  }

  /** Draws `diagram` magnified, since it soon becomes smaller than a pixel of the landscape. @param {Box} box */
  #drawCloseUp(box) {
    const { em, colors } = this;
    const names = this.scene.picture.variables.slice(0, 2).map(formatSubscript);
    this.drawText(`Close-up of ${names.join(" and ")}`, box.x, box.y + em * 0.3, {
      size: 0.85,
      color: colors.muted,
    });
    const area = { ...box, y: box.y + em * 1.2, height: box.height - em * 0.8 };
    this.#viewport = drawDiagram(this, area, this.diagram, names, { previous: this.#viewport });
  }

  getSummary() {
    const { frame } = this;
    const { caption, variables } = this.landscape;
    if (!frame) return `The landscape of ${caption}.`;
    const coordinates = frame.picture.best
      .slice(0, 4)
      .map((value, i) => `${variables[i]} = ${formatNumber(value)}`);
    return `Generation ${frame.generation} on ${caption}: the best is ${frame.best.text}, at ${coordinates.join(", ")}.`;
  }

  /** The best-so-far position, normalised like `places`. */
  get bestPosition() {
    return (this.frame?.picture.best ?? []).map((value, variable) => this.normalizeValue(value, variable));
  }

  /** Normalises `value` to [0, 1] within the bounds of `variable`. @param {number} value @param {number} variable */
  normalizeValue(value, variable) {
    const [low, high] = this.scene.picture.bounds[variable];
    return (value - low) / (high - low);
  }
}
