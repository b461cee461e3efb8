import { readColors, watchTheme } from "../../lib/theme.js";
import { createButton, createElement } from "../../ui/dom.js";
import { downloadBlob } from "../../ui/download.js";

/** @import { Experiment } from "../../api/types.js" */
/** @import { PlottedVariant } from "../../state/experiments.js" */
/** @import { FigureStyle } from "./svg-builder.js" */

/**
 * @typedef {{experiment: Experiment, variants: PlottedVariant[], topic: string, sample: string}} FigureData
 *   `topic` begins the title, and `sample` reads like "30 runs each".
 * @typedef {{logX: boolean, logY: boolean}} Scales For evaluations, and for values.
 * @typedef {(data: FigureData, style: FigureStyle, scales: Scales) => SVGElement} FigureRenderer
 */

// These fonts are metric-compatible and every system has one, so an exported figure has the same layout everywhere.
const EXPORT_STYLE = { width: 720, em: 15, font: "Arial, Helvetica, 'Liberation Sans', sans-serif" };
const PNG_SCALE = 3;

/** A responsive SVG figure that follows the theme, with SVG and PNG export. */
export class ExperimentFigure extends HTMLElement {
  #renderFigure;
  #name;
  #container = createElement("div");
  /** @type {[FigureData, Scales] | null} */
  #renderArguments = null;
  #width = 0;
  #disconnectController = new AbortController();

  /** @param {string} name The exported file's name, without an extension. @param {FigureRenderer} renderFigure */
  constructor(name, renderFigure) {
    super();
    this.#name = name;
    this.#renderFigure = renderFigure;
    this.className = "card";
    this.dataset.figure = name;
    const createDownloadButton = (/** @type {string} */ format, /** @type {() => unknown} */ onClick) =>
      createButton(format, onClick, {
        className: "link",
        symbol: "download",
        title: `Save this figure as ${format}`,
      });
    const downloadButtons = [
      createDownloadButton("SVG", () => downloadBlob(this.#createSvgBlob(), `${name}.svg`)),
      createDownloadButton("PNG", () => this.#savePng()),
    ];
    this.append(this.#container, createElement("footer", {}, ...downloadButtons));
  }

  connectedCallback() {
    this.#disconnectController = new AbortController();
    const resizeObserver = new ResizeObserver(() => {
      if (this.#container.clientWidth !== this.#width) requestAnimationFrame(() => this.#drawFigure());
    });
    resizeObserver.observe(this.#container);
    this.#disconnectController.signal.onabort = () => resizeObserver.disconnect();
    watchTheme(() => this.#drawFigure(), this.#disconnectController.signal);
  }

  disconnectedCallback() {
    this.#disconnectController.abort();
  }

  /** @param {FigureData} data @param {Scales} scales */
  showData(data, scales) {
    this.#renderArguments = [data, scales];
    setTimeout(() => this.#drawFigure()); // One task per figure keeps the main thread responsive.
  }

  #drawFigure() {
    this.#width = this.#container.clientWidth;
    if (!this.#renderArguments || !this.#width) return;
    const { fontSize, fontFamily } = getComputedStyle(this);
    const style = {
      width: this.#width,
      em: Number.parseFloat(fontSize),
      font: fontFamily,
      colors: readColors(),
    };
    this.#container.replaceChildren(
      this.#renderFigure(this.#renderArguments[0], style, this.#renderArguments[1]),
    );
  }

  /** Renders the figure in the light theme at the fixed size of `EXPORT_STYLE`. */
  #createSvgBlob() {
    const [data, scales] = /** @type {[FigureData, Scales]} */ (this.#renderArguments);
    const svg = this.#renderFigure(data, { ...EXPORT_STYLE, colors: readColors("light") }, scales);
    return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  }

  async #savePng() {
    const image = createElement("img", { src: URL.createObjectURL(this.#createSvgBlob()) });
    await image.decode();
    const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
    const canvas = createElement("canvas", { width, height });
    canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
    URL.revokeObjectURL(image.src);
    canvas.toBlob((blob) => blob && downloadBlob(blob, `${this.#name}.png`));
  }
}

customElements.define("evo-figure-sheet", ExperimentFigure);
