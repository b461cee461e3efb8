import { clamp } from "./geometry.js";
import { readColors, watchTheme } from "./theme.js";

/**
 * @typedef {object} TextStyle
 * @property {number} [size] In ems.
 * @property {number} [weight]
 * @property {boolean} [mono]
 * @property {string} [color]
 * @property {CanvasTextAlign} [align]
 * @property {CanvasTextBaseline} [baseline]
 * @property {boolean} [halo] Outlines the text in the background colour, for contrast over a drawing.
 */

const reducedMotionQuery = matchMedia("(prefers-reduced-motion: reduce)");

/** A canvas that fills its host, tracks the device pixel ratio and the theme, and redraws on request. */
export class Surface {
  canvas = document.createElement("canvas");
  context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  colors = readColors();
  /** The size in CSS pixels, the unit of all drawing. */
  width = 0;
  height = 0;
  /** Device pixels per CSS pixel. */
  pixelRatio = 1;
  /** The base font size in pixels. It scales with the canvas and in full screen. */
  em = 14;
  /** The page clock, in seconds, at the start of the current render. */
  now = 0;

  #abortController = new AbortController();
  #animationFrameId = 0;
  #fonts = { sans: "", mono: "" };

  /** @param {HTMLElement} host A positioned element whose size does not depend on the canvas. */
  constructor(host) {
    this.host = host;
    Object.assign(this.canvas.style, { position: "absolute", top: "0", left: "0" });
    host.append(this.canvas);
    const observer = new ResizeObserver(() => this.#resizeCanvas());
    observer.observe(host);
    this.signal.addEventListener("abort", () => observer.disconnect());
    watchTheme(() => {
      this.colors = readColors();
      this.#resizeCanvas();
    }, this.signal);
  }

  /** Aborted by `destroy`. Pass it to any listener outside the canvas. */
  get signal() {
    return this.#abortController.signal;
  }

  get reducedMotion() {
    return reducedMotionQuery.matches;
  }

  /** Renders the content on a cleared canvas. @param {CanvasRenderingContext2D} _context */
  render(_context) {}

  /** Called after a size or theme change, to invalidate caches. */
  onAppearanceChange() {}

  /** Schedules one redraw. Call it from `render` to animate. */
  requestRedraw() {
    if (this.signal.aborted) return;
    this.#animationFrameId ||= requestAnimationFrame(() => {
      this.#animationFrameId = 0;
      this.#renderFrame();
    });
  }

  /** Returns the `context.font` value for `style`. @param {TextStyle} style */
  getFont({ size = 1, weight = 500, mono = false } = {}) {
    return `${weight} ${size * this.em}px ${mono ? this.#fonts.mono : this.#fonts.sans}`;
  }

  /**
   * Draws one line of `text`; by default in the text colour, left-aligned at `x` and centred on `y`.
   * @param {string} text @param {number} x @param {number} y @param {TextStyle} style
   */
  drawText(text, x, y, style = {}) {
    const { context } = this;
    context.font = this.getFont(style);
    context.textAlign = style.align ?? "left";
    context.textBaseline = style.baseline ?? "middle";
    if (style.halo) {
      context.save();
      Object.assign(context, { strokeStyle: this.colors.surface, lineWidth: this.em / 3, lineJoin: "round" });
      context.strokeText(text, x, y);
      context.restore();
    }
    context.fillStyle = style.color ?? this.colors.ink;
    context.fillText(text, x, y);
  }

  /** @param {string} drawText @param {TextStyle} style */
  measureTextWidth(drawText, style = {}) {
    this.context.font = this.getFont(style);
    return this.context.measureText(drawText).width;
  }

  /** Returns `text`, shortened with an ellipsis if it exceeds `maxWidth`. @param {string} text @param {number} maxWidth @param {TextStyle} style */
  truncateText(text, maxWidth, style = {}) {
    let visibleText = text;
    while (visibleText.length > 1 && this.measureTextWidth(visibleText, style) > maxWidth + 1)
      visibleText = `${visibleText.slice(0, -2)}…`;
    return visibleText;
  }

  /** Rounds `coordinate` to the nearest device pixel, for sharp edges. @param {number} coordinate */
  snapToPixel(coordinate) {
    return Math.round(coordinate * this.pixelRatio) / this.pixelRatio;
  }

  /** Returns the position of `event` in canvas coordinates. @param {MouseEvent} event */
  getEventPoint(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  destroy() {
    this.#abortController.abort();
    cancelAnimationFrame(this.#animationFrameId);
    this.canvas.remove();
  }

  #resizeCanvas() {
    const style = getComputedStyle(this.canvas);
    this.#fonts = { sans: style.getPropertyValue("--sans"), mono: style.getPropertyValue("--mono") };
    this.width = this.host.clientWidth;
    this.height = this.host.clientHeight;
    this.pixelRatio = devicePixelRatio;
    this.canvas.width = Math.round(this.width * this.pixelRatio);
    this.canvas.height = Math.round(this.height * this.pixelRatio);
    // Scaling to a fractional host size would blur the canvas.
    this.canvas.style.width = `${this.canvas.width / this.pixelRatio}px`;
    this.canvas.style.height = `${this.canvas.height / this.pixelRatio}px`;
    const baseFontSize = Number.parseFloat(style.fontSize);
    this.em = clamp(Math.min(this.width / 56, this.height / 26), baseFontSize * 0.8, baseFontSize * 1.5);
    this.onAppearanceChange();
    // Resizing clears a canvas, so waiting for the next animation frame would flicker.
    this.#renderFrame();
  }

  #renderFrame() {
    if (!this.width || !this.height) return;
    if (this.pixelRatio !== devicePixelRatio) {
      this.#resizeCanvas();
      return;
    }
    this.now = performance.now() / 1000;
    // Assigning the width clears the canvas and resets its context. Safari 16.4 has no `context.reset()`.
    this.canvas.width = Math.round(this.width * this.pixelRatio);
    this.context.scale(this.pixelRatio, this.pixelRatio);
    if (this.isReady) this.render(this.context);
  }

  /** Whether the data needed to render is available. */
  get isReady() {
    return true;
  }
}
