import { clamp, containsPoint, smoothstep } from "../../lib/geometry.js";
import { Surface } from "../../lib/surface.js";
import { applyAlpha } from "../../lib/theme.js";

/** @import { Box, Point } from "../../lib/geometry.js" */
/** @import { TextStyle } from "../../lib/surface.js" */
/** @import { Sketcher } from "../../lib/sketch.js" */
/** @import { TracePage } from "./trace-page.js" */
/** @typedef {{child?: number, position?: number}} Pick A child index and a gene coordinate, where 2.5 is the centre of gene 2. */
/** @typedef {{first: number, count: number, total: number}} GeneWindow The magnified range of genes. */

/** The canvas of a stage, with its animation clock. */
export class StageCanvas extends Surface {
  /** @type {TracePage} */
  trace = /** @type {any} */ (null);
  stage = "";
  /** Draws phenotype thumbnails, if the problem's view supports them. @type {Sketcher | null} */
  sketcher = null;
  /** The fraction of the width reserved on the right for the problem's view. */
  reservedFraction = 0;
  /** The centre of `geneWindow`, if the user has moved it. @type {number | null} */
  geneWindowCenter = null;
  /** Set by a renderer that cannot fit every gene. @type {GeneWindow | null} */
  geneWindow = null;
  /** @type {(pick: Pick) => void} */
  onPick = () => {};
  onDrawn = () => {};

  /** @type {(board: StageCanvas) => void} */
  #drawStage = () => {};
  #startTime = 0;
  /** @type {{box: Box, pick: (position: Point) => Pick | null}[]} */
  #targets = [];
  #isAnimating = false;

  /** @param {HTMLElement} host */
  constructor(host) {
    super(host);
    this.canvas.addEventListener("click", (event) => {
      const position = this.getEventPoint(event);
      const pick = this.#findTargetAt(position)?.pick(position);
      if (pick) this.onPick(pick);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      this.canvas.style.cursor = this.#findTargetAt(this.getEventPoint(event)) ? "pointer" : "";
    });
  }

  get isReady() {
    return this.trace !== null;
  }

  /** The canvas bounds minus the margin. @returns {Box} */
  get box() {
    const margin = this.em * (this.isNarrow ? 0.5 : 1.2);
    const width = this.width * (1 - this.reservedFraction) - 2 * margin;
    return { x: margin, y: this.em * 0.6, width, height: this.height - this.em * 1.2 };
  }

  get isNarrow() {
    return this.width < 44 * this.em;
  }

  /** Whether the animation has finished. */
  get isIdle() {
    return !this.#isAnimating;
  }

  /** @param {TracePage} trace @param {string} stage @param {(board: StageCanvas) => void} drawStage @param {boolean} animate */
  showStage(trace, stage, drawStage, animate) {
    if (trace.child.index !== this.trace?.child.index || stage !== this.stage) this.geneWindowCenter = null;
    Object.assign(this, { trace, stage });
    this.#drawStage = drawStage;
    this.#startTime = animate ? performance.now() / 1000 : -Infinity;
    this.#isAnimating = true;
    this.requestRedraw();
  }

  render() {
    [this.#targets, this.geneWindow, this.#isAnimating] = [[], null, false];
    this.#drawStage(this);
    if (this.#isAnimating) this.requestRedraw();
    this.onDrawn();
  }

  /** Returns the eased progress from 0 to 1 over `durationSeconds`, starting `delay` seconds into the stage. @param {number} delay @param {number} durationSeconds */
  getProgress(delay, durationSeconds) {
    const progress = this.reducedMotion
      ? 1
      : clamp((this.now - this.#startTime - delay) / durationSeconds, 0, 1);
    this.#isAnimating ||= progress < 1;
    return smoothstep(progress);
  }

  /** Registers `box` as a click target. Later targets take precedence. @param {Box} box @param {(position: Point) => Pick | null} pick */
  addClickTarget(box, pick) {
    this.#targets.push({ box, pick });
  }

  /** @param {number} opacity @param {() => void} drawContent */
  drawWithOpacity(opacity, drawContent) {
    if (opacity <= 0) return;
    this.context.save();
    this.context.globalAlpha *= opacity;
    drawContent();
    this.context.restore();
  }

  /** Draws `box` as a rounded rectangle. @param {Box} box @param {string | null} fill @param {string} [stroke] */
  drawRoundedRect({ x, y, width, height }, fill, stroke, lineWidth = 2) {
    const { context } = this;
    context.beginPath();
    context.roundRect(x, y, width, height, Math.max(0, Math.min(this.em * 0.4, width / 5, height / 3)));
    if (fill) Object.assign(context, { fillStyle: fill }).fill();
    if (stroke) Object.assign(context, { strokeStyle: stroke, lineWidth }).stroke();
  }

  /** Highlights `box`, the subject of the stage's description. @param {Box} box */
  drawHighlight(box) {
    this.drawRoundedRect(box, applyAlpha(this.colors.ink, 0.06));
  }

  /** Draws `text`, scaled down and then truncated to fit `maxWidth`. @param {string} text @param {number} x @param {number} y @param {number} maxWidth @param {TextStyle} style */
  drawFittedText(text, x, y, maxWidth, style = {}) {
    const requestedSize = style.size ?? 1;
    const fittedStyle = {
      ...style,
      size: requestedSize * clamp(maxWidth / this.measureTextWidth(text, style), 0.72, 1),
    };
    this.drawText(this.truncateText(text, maxWidth, fittedStyle), x, y, fittedStyle);
  }

  /** Draws `text` as a column heading. @param {string} text @param {number} x @param {number} maxWidth @param {CanvasTextAlign} align */
  drawHeading(text, x, maxWidth, align = "left", y = this.box.y + this.em * 0.6) {
    this.drawFittedText(text, x, y, maxWidth, { size: 0.9, weight: 600, color: this.colors.muted, align });
  }

  /** @param {Point} from @param {Point} to */
  drawArrow(from, to, color = this.colors.muted, lineWidth = 2) {
    const { context } = this;
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    for (const angleOffset of [-0.6, 0.6]) {
      context.moveTo(to.x, to.y);
      const headLength = this.em * 0.3 + lineWidth;
      context.lineTo(
        to.x - headLength * Math.cos(angle + angleOffset),
        to.y - headLength * Math.sin(angle + angleOffset),
      );
    }
    Object.assign(context, { strokeStyle: color, lineWidth, lineCap: "round" }).stroke();
  }

  /** @param {Point} position */
  #findTargetAt(position) {
    return this.#targets.findLast(({ box }) => containsPoint(box, position));
  }
}
