import { fitBox } from "../lib/geometry.js";
import { fillCircle, layOutTiles, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @typedef {{maps: number[][][]}} ScenePicture */
/** @typedef {{tour: number[]}} FramePicture */

/** One tour, on the map of each objective. `front.js` shows the population. @extends {View<ScenePicture, FramePicture>} */
export default class TwoMapTourView extends View {
  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { em, colors, scene } = this;
    const { maps } = scene.picture;
    const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
      const coordinates = maps.flat().map((city) => city[axis]);
      return [Math.min(...coordinates), Math.max(...coordinates)];
    });
    layOutTiles(this.box, maps.length, (0.85 * (right - left)) / (top - bottom), em).forEach(
      (tile, objective) => {
        const [heading, body] = splitTopBottom(tile, em * 1.4);
        const { x, y, scale, width } = fitBox(body, right - left, top - bottom);
        const points = maps[objective].map((city) => [
          x + (city[0] - left) * scale,
          y + (top - city[1]) * scale,
        ]);
        const spacing = width / Math.sqrt(points.length);
        this.drawText(`Map ${"AB"[objective]}`, heading.x + heading.width / 2, heading.y + em * 0.4, {
          weight: 650,
          color: colors.muted,
          align: "center",
        });
        context.beginPath();
        for (const city of this.frame?.picture.tour ?? []) context.lineTo(points[city][0], points[city][1]);
        context.closePath();
        Object.assign(context, {
          strokeStyle: colors.best,
          lineWidth: Math.min(3, 0.5 + spacing / 20),
          lineJoin: "round",
        }).stroke();
        for (const point of points)
          fillCircle(context, point[0], point[1], Math.min(4, spacing / 11), colors.ink);
      },
    );
  }
}
