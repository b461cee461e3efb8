import { formatCount, formatNumber } from "../lib/format.js";
import { clamp, lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { View } from "../lib/view.js";
import { developPhenotype } from "./biomorphs/develop.js";
import { drawPhenotype } from "./biomorphs/paint.js";

/** @import { Box } from "../lib/geometry.js" */
/** @import { Surface } from "../lib/surface.js" */
/** @import { Phenotype } from "./biomorphs/develop.js" */

/** @typedef {{sapling: number[]}} ScenePicture */
/**
 * @typedef {object} FramePicture
 * @property {number[][]} candidates
 * @property {number[]} ratings All 0 until the user has rated.
 * @property {number[]} [origins] Each individual's parent, as an index into the previous generation.
 * @property {number[][]} [parents] The parents' genes.
 * @property {number[][]} [line] The latest favourite's lineage: the founder, its most recent ancestors and itself.
 */

const GROWTH_SECONDS = 1.3;
const POSTER_INDIVIDUAL_COUNT = 6;

/** Shows the candidates beside the lineage of selected ancestors. @extends {View<ScenePicture, FramePicture>} */
export default class BiomorphsView extends View {
  /** @type {Phenotype[]} */
  #phenotypes = [];
  /** @type {Phenotype[]} */
  #lineage = [];

  /** @param {Surface} surface @param {number[]} genes */
  static drawIndividual(surface, genes) {
    drawPhenotype(surface, developPhenotype(genes), {
      x: 0,
      y: 0,
      width: surface.width,
      height: surface.height,
    });
  }

  onFrameChange() {
    const { candidates = [], line = [] } = this.frame?.picture ?? {};
    this.#phenotypes = candidates
      .slice(0, this.poster ? POSTER_INDIVIDUAL_COUNT : undefined)
      .map(developPhenotype);
    this.#lineage = line.map(developPhenotype);
  }

  get individualBoxes() {
    return this.frame ? layOutGrid(this.#areas.offspring, this.#phenotypes.length, this.em * 0.4) : [];
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { frame, previousFrame, individualBoxes: tileBoxes } = this;
    if (!frame)
      return drawPhenotype(
        this,
        developPhenotype(this.scene.picture.sapling),
        this.box,
        this.getTransitionProgress(GROWTH_SECONDS),
      );
    const { candidates, origins, parents, ratings } = frame.picture;
    const progress = this.getTransitionProgress(GROWTH_SECONDS);
    const isNextGeneration = origins && parents && previousFrame?.generation === frame.generation - 1;
    const previousBoxes = layOutGrid(
      this.#areas.offspring,
      previousFrame?.picture.candidates.length ?? 0,
      this.em * 0.4,
    );
    if (!this.poster && !frame.alone) {
      for (const [index, tileBox] of tileBoxes.entries())
        this.#drawTile(context, tileBox, ratings[index] > 0);
      this.#drawLineage(context, isNextGeneration ? smoothstep(clamp(progress * 2, 0, 1)) : 1);
    }
    for (const [index, tileBox] of tileBoxes.entries()) {
      if (!isNextGeneration || progress === 1) {
        drawPhenotype(this, this.#phenotypes[index], tileBox, previousFrame ? 1 : progress);
        continue;
      }
      // A child is animated from its parent's position and genes to its own.
      const [moveProgress, morphProgress] = [
        smoothstep(clamp(progress / 0.4, 0, 1)),
        smoothstep(clamp((progress - 0.35) / 0.65, 0, 1)),
      ];
      const genes = parents[index].map((gene, geneIndex) =>
        lerp(gene, candidates[index][geneIndex], morphProgress),
      );
      drawPhenotype(
        this,
        developPhenotype(genes),
        lerpBox(previousBoxes[origins[index]] ?? tileBox, tileBox, moveProgress),
      );
    }
    if (this.poster || progress < 1) return;
    for (const [index, { x, y, height }] of tileBoxes.entries()) {
      if (parents?.[index].every((gene, geneIndex) => gene === candidates[index][geneIndex]))
        this.drawText("unchanged", x + this.em * 0.4, y + height - this.em * 0.8, {
          size: 0.8,
          color: this.colors.muted,
          halo: true,
        });
    }
  }

  getSummary() {
    if (!this.frame) return "A sapling: the plain tree that distances are counted from.";
    return `Generation ${this.frame.generation}: ${formatCount(this.frame.population, "creature")} to choose from.`;
  }

  /** The layout boxes. The lineage is beside the offspring in a wide view, otherwise below them. */
  get #areas() {
    const { box, em } = this;
    if (this.poster || this.frame?.alone) return { offspring: box, line: box, upright: false };
    const isVertical = box.width > box.height * 1.7;
    const side = isVertical ? box.width * 0.19 : clamp(box.height * 0.2, 5 * em, 8 * em);
    const line = isVertical
      ? { ...box, x: box.x + box.width - side, width: side }
      : { ...box, y: box.y + box.height - side, height: side };
    const offspringArea = isVertical
      ? { ...box, width: box.width - side - em }
      : { ...box, height: box.height - side - em / 2 };
    return { offspring: offspringArea, line, upright: isVertical };
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} tileBox @param {boolean} isSelected */
  #drawTile(context, { x, y, width, height }, isSelected) {
    context.beginPath();
    context.roundRect(x, y, width, height, this.em * 0.6);
    context.fillStyle = applyAlpha(this.colors.faint, 0.5);
    context.fill();
    Object.assign(context, { strokeStyle: this.colors.best, lineWidth: this.em / 5 });
    if (isSelected) context.stroke();
  }

  /** Draws the founder and as many recent ancestors as fit. @param {CanvasRenderingContext2D} context @param {number} fadeProgress */
  #drawLineage(context, fadeProgress) {
    const { em, colors } = this;
    const { line: area, upright: isVertical } = this.#areas;
    const generation = this.frame?.generation ?? 0;
    const style = { size: 0.9, weight: 600, color: colors.muted };
    this.drawText("Chosen ancestors", area.x, area.y + em / 2, style);
    const availableBox = { ...area, y: area.y + 1.3 * em, height: area.height - 1.3 * em };
    const side = isVertical ? availableBox.width / 2 : availableBox.height - em;
    const columns = Math.max(2, Math.floor(availableBox.width / side + 0.01));
    const rows = isVertical ? Math.max(1, Math.round(availableBox.height / (side + em))) : 1;
    const [width, height] = [availableBox.width / columns, availableBox.height / rows];
    const skippedCount = Math.max(0, this.#lineage.length - columns * rows);
    const visibleIndices = [...this.#lineage.keys()].filter((index) => !index || index > skippedCount);
    if (!generation)
      this.drawText("None yet", availableBox.x, availableBox.y + em, { size: 0.9, color: colors.muted });
    visibleIndices.forEach((index, slot) => {
      const latest = index === this.#lineage.length - 1;
      const [x, y] = [
        availableBox.x + (slot % columns) * width,
        availableBox.y + Math.floor(slot / columns) * height,
      ];
      const birthGeneration = index ? generation - this.#lineage.length + index : 0;
      const gap = !index && generation > visibleIndices.length ? " …" : "";
      context.globalAlpha = latest ? fadeProgress : 1;
      drawPhenotype(this, this.#lineage[index], { x, y, width, height: height - em });
      const label = { size: 0.85, weight: 700, color: latest ? colors.best : colors.muted };
      this.drawText(`Gen. ${formatNumber(birthGeneration)}${gap}`, x + width / 2, y + height - em / 2, {
        ...label,
        align: "center",
      });
    });
    context.globalAlpha = 1;
  }
}

/** Lays out `tileCount` tiles in `area`, with the column count that maximises tile size. @param {Box} area @param {number} tileCount @param {number} gap */
function layOutGrid(area, tileCount, gap) {
  const computeTileSize = (/** @type {number} */ columns) => ({
    columns,
    width: (area.width + gap) / columns - gap,
    height: (area.height + gap) / Math.ceil(tileCount / columns) - gap,
  });
  const scoreTileSize = (/** @type {ReturnType<typeof computeTileSize>} */ size) =>
    Math.min(size.width, size.height * 1.1) * (tileCount % size.columns ? 0.85 : 1);
  const [best] = Array.from({ length: tileCount }, (_, index) => computeTileSize(index + 1)).sort(
    (a, b) => scoreTileSize(b) - scoreTileSize(a),
  );
  return Array.from({ length: tileCount }, (_, index) => ({
    x: area.x + (index % best.columns) * (best.width + gap),
    y: area.y + Math.floor(index / best.columns) * (best.height + gap),
    width: best.width,
    height: best.height,
  }));
}

/** @param {Box} from @param {Box} to @param {number} fraction */
const lerpBox = (from, to, fraction) => ({
  x: lerp(from.x, to.x, fraction),
  y: lerp(from.y, to.y, fraction),
  width: lerp(from.width, to.width, fraction),
  height: lerp(from.height, to.height, fraction),
});
