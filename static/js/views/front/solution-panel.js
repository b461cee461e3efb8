/** One solution, drawn by the problem's own view and copied to the front's canvas, so that exported images include it. */

/** @import { Box } from "../../lib/geometry.js" */
/** @import { View } from "../../lib/view.js" */

export class SolutionPanel {
  #host = document.createElement("div");
  #parent;

  /** @param {View} parent @param {typeof View} ProblemView */
  constructor(parent, ProblemView) {
    this.#parent = parent;
    Object.assign(this.#host.style, { position: "absolute", top: "0", left: "0", visibility: "hidden" });
    parent.host.append(this.#host);
    const CopiedView = class extends ProblemView {
      /** @param {CanvasRenderingContext2D} context */
      render(context) {
        super.render(context);
        parent.requestRedraw();
      }
    };
    this.view = new CopiedView(this.#host, { poster: true });
    parent.signal.addEventListener("abort", () => {
      this.view.destroy();
      this.#host.remove();
    });
  }

  /** Copies the view's latest image into `box`. After a change of size, another render follows. @param {Box} box */
  drawImage(box) {
    const { canvas, pixelRatio, width, height } = this.view;
    const parent = this.#parent;
    Object.assign(this.#host.style, {
      width: `${Math.floor(box.width)}px`,
      height: `${Math.floor(box.height)}px`,
    });
    if (!width || !height) return;
    const [x, y] = [parent.snapToPixel(box.x), parent.snapToPixel(box.y)];
    parent.context.drawImage(canvas, x, y, canvas.width / pixelRatio, canvas.height / pixelRatio);
  }
}
