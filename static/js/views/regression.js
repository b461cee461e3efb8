import { formatCount } from "../lib/format.js";
import { splitLeftRight, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";
import { BestTreePanel } from "./regression/best-tree.js";
import { drawErrors } from "./regression/errors.js";
import { showFormulaDialog } from "./regression/formula-dialog.js";
import { FrontChart } from "./regression/front-chart.js";
import { drawInputs } from "./regression/inputs.js";
import { Plot } from "./regression/plot.js";
import { drawPredictions } from "./regression/predictions.js";
import { drawSizes } from "./regression/sizes.js";

/** @import { Box, Point } from "../lib/geometry.js" */
/** @import { Token } from "../lib/tree.js" */
/** @import { Tool } from "../lib/view.js" */

/**
 * For one input, y values at equal steps across `span`. For several, the prediction for each of the scene's points.
 * @typedef {(number | null)[]} Curve
 */

/**
 * @typedef {object} ScenePicture
 * @property {string[]} inputs
 * @property {number[]} x Empty if there are several inputs.
 * @property {number[]} y A sample of the points, with `displayed_training_count` training points first.
 * @property {number} displayed_training_count
 * @property {number} count
 * @property {number} training_count
 * @property {number[]} span
 * @property {Curve | null} truth
 */

/**
 * @typedef {object} Formula
 * @property {Token[]} tree
 * @property {number} nodes
 * @property {{node: number, weight: number}[]} terms Empty if terms are not weighted.
 * @property {number} constant
 * @property {string} formula
 * @property {string} expression
 * @property {string} latex
 * @property {Record<string, string>} inputs Those in `expression`.
 * @property {number | null} error
 * @property {number | null} held_out_error
 * @property {Curve} curve
 * @property {boolean} [recommended] For a member of the front: whether parsimony favours it.
 */

/**
 * @typedef {object} PopulationPicture
 * @property {Curve[]} curves The curves of a population sample.
 * @property {number[]} usage The fraction of trees that hold each input.
 * @property {Formula[]} front Smallest first. Empty if the view shows the trees' sizes instead.
 * @property {number[][] | null} sizes Rows of [generation, mean tree size, best tree's size], and then the
 * best tree's training and held-out errors if points are held out.
 */

/** @typedef {Formula & PopulationPicture} FramePicture The best individual, and the population. */

const MAX_LINE_LENGTH = 400; // More characters than any canvas shows.

/** @type {Tool[]} */
const CURVE_TOOLS = [
  {
    id: "draw",
    type: "mode",
    label: "Draw points",
    hint: "Drag to sketch a curve. Click to add or remove a point.",
    edits: true,
  },
  { id: "clear", type: "action", label: "Clear", edits: true },
  { id: "population", type: "toggle", label: "Population", on: true },
];
/** @type {Tool[]} */
const COMMON_TOOLS = [
  { id: "target", type: "action", label: "Typed target", edits: true },
  { id: "formulas", type: "action", label: "Formulas", hint: "List the formulas, and copy one." },
];

/** @extends {View<ScenePicture, FramePicture>} */
export default class RegressionView extends View {
  plot = new Plot(this);
  bestTreePanel = new BestTreePanel(this);
  frontChart = new FrontChart(this);
  tools = [...CURVE_TOOLS, ...COMMON_TOOLS];
  /** Whether the plot fills the view for sketching. Reset by the next frame. */
  #isDrawing = false;
  /** After a pick, the view shows the front's best formula of at most this many nodes. @type {number | null} */
  #maxShownSize = null;

  /** The picked member of the front, or else the recommended one, or else the best. */
  get shownFormula() {
    return this.#selectFormula(this.frame?.picture);
  }

  get previousFormula() {
    return this.#selectFormula(this.previousFrame?.picture);
  }

  get hasHeldOutPoints() {
    return this.scene.picture.training_count < this.scene.picture.count;
  }

  get #hasCurves() {
    return this.scene.picture.inputs.length === 1;
  }

  /** Shows `formula`. The recommended member and the last one are followed as they change. @param {Formula} formula */
  pickFormula(formula) {
    const isLast = formula.nodes >= (this.frame?.picture.front.at(-1)?.nodes ?? 0);
    this.#maxShownSize = formula.recommended ? null : isLast ? Infinity : formula.nodes;
    this.requestRedraw();
  }

  /** @param {FramePicture | undefined} picture @returns {Formula | undefined} */
  #selectFormula(picture) {
    if (!picture || this.frame?.alone) return picture;
    const maxSize = this.#maxShownSize;
    const isShown = (/** @type {Formula} */ { nodes, recommended }) =>
      maxSize === null ? recommended : nodes <= maxSize;
    return picture.front.findLast(isShown) ?? picture;
  }

  onSceneChange() {
    this.tools = [...(this.#hasCurves ? CURVE_TOOLS : []), ...COMMON_TOOLS];
    if (!this.#hasCurves) this.activeTools.delete("draw");
    this.#maxShownSize = null;
    this.plot.resetAxes();
  }

  onFrameChange() {
    this.#isDrawing = false;
  }

  /** @param {string} id */
  onToolUse(id) {
    if (id === "formulas") return showFormulaDialog(this);
    if (id === "clear") {
      this.plot.draft = [];
      this.activeTools.add("draw");
      this.submitIncompleteEdit("Draw some points, or press Undo.");
    } else if (id === "target") {
      this.activeTools.delete("draw");
      this.submitEdit({ ...this.editedProblem, x: null, inputs: null, y: null });
    } else if (id === "draw") this.plot.resetAxes();
    if (id !== "population") this.#isDrawing = this.activeTools.has("draw");
  }

  /** @param {Point} point */
  onPointerDown(point) {
    const member = this.frontChart.findMember(point);
    if (member) this.pickFormula(member);
    else if (this.activeTools.has("draw")) this.plot.startStroke(point);
  }

  /** @param {Point} point */
  onPointerMove(point) {
    this.plot.extendStroke(point);
  }

  onPointerUp() {
    const points = this.plot.finishStroke();
    if (!points) return;
    const columns = { x: points.map(({ x }) => x), inputs: null, y: points.map(({ y }) => y) };
    this.submitEdit({ ...this.editedProblem, ...columns });
  }

  getSummary() {
    return super.getSummary() + (this.shownFormula ? ` y = ${this.shownFormula.formula}` : "");
  }

  render() {
    const { box, em } = this;
    /** @param {number} from @param {number} to @param {number} top @param {number} bottom @returns {Box} */
    const getPanelBox = (from, to, top, bottom) => ({
      x: box.x + from * box.width,
      y: top,
      width: (to - from) * box.width,
      height: bottom - top,
    });
    const bottomY = box.y + box.height;
    this.frontChart.hide();
    if (this.poster) {
      this.#drawPlot(getPanelBox(0, this.frame ? 0.55 : 1, box.y, bottomY));
      this.bestTreePanel.drawTree(getPanelBox(0.57, 1, box.y, bottomY));
      return;
    }
    const top = box.y + this.#drawFormula() + em * 0.6;
    if (!this.frame || this.#isDrawing) return this.#drawPlot(getPanelBox(0, 1, top, bottomY));
    if (this.frame.picture.front.length && !this.frame.alone)
      return this.#drawWithFront(getPanelBox(0, 1, top, bottomY + em * 0.4));
    const stripY = bottomY - em * 3.2;
    if (box.height > box.width * 1.2) {
      const [middle, footerY] = [top + (stripY - top) * 0.4, stripY - em * 4.6];
      this.#drawPlot(getPanelBox(0, 1, top, middle));
      this.bestTreePanel.drawTree(getPanelBox(0, 1, middle + em * 0.3, footerY - em * 0.3));
      if (!this.frame.alone) drawSizes(this, getPanelBox(0, 1, footerY, stripY - em * 0.5));
      this.bestTreePanel.drawArray(getPanelBox(0, 1, stripY, bottomY + em * 0.6));
      return;
    }
    const chartY = stripY - Math.max(em * 4.6, (stripY - top) * 0.27);
    const showSizeChart = chartY - top > em * 8 && !this.frame.alone;
    this.#drawPlot(getPanelBox(0, 0.47, top, showSizeChart ? chartY - em * 0.3 : stripY - em * 0.3));
    if (showSizeChart) drawSizes(this, getPanelBox(0, 0.47, chartY, stripY - em * 0.5));
    this.bestTreePanel.drawTree(getPanelBox(0.5, 1, top, stripY - em * 0.5));
    this.bestTreePanel.drawArray(getPanelBox(0, 1, stripY, bottomY + em * 0.6));
  }

  /** @param {Box} box */
  #drawPlot(box) {
    if (this.#hasCurves) this.plot.render(box);
    else drawPredictions(this, box);
  }

  /** Draws the plot beside the tree, above a row of charts. @param {Box} box */
  #drawWithFront(box) {
    const { em } = this;
    const isPortrait = box.height > box.width * 1.1;
    const [upper, lower] = splitTopBottom(box, box.height * 0.6, em * 0.5);
    const [plotBox, treeBox] = isPortrait
      ? splitTopBottom(upper, upper.height / 2, em * 0.3)
      : splitLeftRight(upper, box.width * 0.4, em);
    this.#drawPlot(plotBox);
    this.bestTreePanel.drawTree(treeBox);
    let row = lower;
    if (!this.#hasCurves && (isPortrait || box.width > em * 36)) {
      const [inputsBox, rest] = isPortrait
        ? splitTopBottom(lower, lower.height * 0.45, em * 0.5)
        : splitLeftRight(lower, box.width * 0.24, em * 1.2);
      drawInputs(this, inputsBox);
      row = rest;
    }
    const [historyBox, frontBox] = splitLeftRight(row, row.width / 2, em * 1.2);
    (this.hasHeldOutPoints ? drawErrors : drawSizes)(this, historyBox);
    this.frontChart.render(frontBox);
  }

  /** Draws the formula on one or two lines and returns the height used. */
  #drawFormula() {
    const { box, em, colors, frame, scene, shownFormula } = this;
    const { count, inputs } = scene.picture;
    // Viewers are not sent a table, so its `y` is missing rather than null.
    const dataLabel =
      scene.problem.y !== null
        ? formatCount(count, "point") + (inputs.length > 1 ? ` of ${inputs.length} inputs` : "")
        : `Points from ${scene.problem.target}`;
    const terms = (shownFormula ? `y = ${shownFormula.formula}` : dataLabel).split(/(?= [+−] )/);
    const fitsWidth = (/** @type {string} */ text, /** @type {number} */ size) =>
      this.measureTextWidth(text, { size, weight: 650 }) <= box.width;
    const size = [1.6, 1.4, 1.2, 1.05].find((candidateSize) => fitsWidth(terms.join(""), candidateSize));
    const lines = size ? [terms.join("")] : [""];
    for (const term of size ? [] : terms) {
      if (lines.length === 1 && lines[0] && !fitsWidth(lines[0] + term, 0.95)) lines.push("");
      lines[lines.length - 1] += term;
    }
    lines.forEach((line, row) => {
      const visibleText = this.truncateText(line.slice(0, MAX_LINE_LENGTH), box.width, {
        size: size ?? 0.95,
        weight: 650,
      });
      const y = box.y + em * (lines.length > 1 ? 0.1 + 1.15 * row : 0.6);
      const color = frame ? colors.best : colors.muted;
      this.drawText(visibleText, box.x + box.width / 2, y, {
        size: size ?? 0.95,
        weight: 650,
        align: "center",
        color,
      });
    });
    return em * 1.6;
  }
}
