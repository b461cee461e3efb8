import { formatCompact, formatCount } from "../lib/format.js";
import { clamp, computeTicks, lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha, mixColors } from "../lib/theme.js";
import { fillBox, fillCircle, layOutTiles, splitLeftRight, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @import { Box, Point } from "../lib/geometry.js" */
/** @typedef {{weights: number[], values: number[], names: string[] | null, capacity: number}} ScenePicture */
/** @typedef {{packed: number[], shares: number[], bags: number[][]}} FramePicture */

const CENTERED = /** @type {const} */ ({ align: "center" });

/** Returns the axis maximum for `values`. @param {number[]} values */
const computeAxisMax = (values) => Math.max(...values) * 1.1 || 1;

/** Returns the minimum tick step for `values`. @param {number[]} values */
const getMinTickStep = (values) => (values.every(Number.isInteger) ? 1 : 0);

/** Rounds `value` to the precision of `otherValues`. @param {number[]} otherValues @param {number} value */
const roundToPrecisionOf = (otherValues, value) =>
  getMinTickStep(otherValues) ? Math.max(1, Math.round(value)) : Math.max(0, Number(value.toPrecision(3)));

/**
 * Shows the best knapsack with its items stacked by weight, each item's frequency and other solutions.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class KnapsackView extends View {
  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    {
      id: "place",
      type: "mode",
      label: "Edit items",
      hint: "Drag an item, or click to add one.",
      edits: true,
    },
    { id: "remove", type: "mode", label: "Remove items", hint: "Click an item.", edits: true },
  ];
  /** The item plot's bounds, and the maximum `weight` and `value` of its axes. */
  #itemPlot = { x: 0, y: 0, width: 1, height: 1, weight: 1, value: 1 };
  /** @type {number | null} */
  #draggedItem = null;

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, poster } = this;
    const { weights, values } = this.scene.picture;
    const [bag, rest] = splitLeftRight(
      box,
      Math.min(box.width * 0.36, box.height * 0.66),
      em * (poster ? 1 : 3.2),
    );
    const isWide = rest.width > em * 28;
    const [itemsBox, othersBox] = splitLeftRight(rest, rest.width * (isWide ? 0.64 : 1), em * 1.2);
    const plot = poster
      ? itemsBox
      : splitTopBottom(splitTopBottom(itemsBox, em * 1.6)[1], itemsBox.height - em * 3.7)[0];
    this.#itemPlot = { ...plot, weight: computeAxisMax(weights), value: computeAxisMax(values) };
    if (!poster) this.#drawAxes(context, isWide);
    this.#drawItems(context);
    this.#drawBest(context, bag);
    if (isWide) this.#drawOtherSolutions(context, othersBox);
  }

  /** @param {Point} point */
  onPointerDown(point) {
    const { x, y, width, height } = this.#itemPlot;
    if (point.x < x || point.x > x + width || point.y < y || point.y > y + height) return;
    const { weights } = this.scene.picture;
    const distances = weights.map((_, item) =>
      Math.hypot(this.#getItemPoint(item).x - point.x, this.#getItemPoint(item).y - point.y),
    );
    const nearest = Math.min(...distances) < this.em ? distances.indexOf(Math.min(...distances)) : null;
    if (this.activeTools.has("place")) this.#draggedItem = nearest ?? weights.length;
    else if (this.activeTools.has("remove") && nearest !== null) this.#replaceItem(nearest);
  }

  /** @param {Point} point */
  onPointerUp(point) {
    if (this.#draggedItem === null) return;
    const { x, y, width, height, weight, value } = this.#itemPlot;
    const { weights, values } = this.scene.picture;
    this.#replaceItem(this.#draggedItem, [
      roundToPrecisionOf(weights, ((point.x - x) / width) * weight),
      roundToPrecisionOf(values, (1 - (point.y - y) / height) * value),
    ]);
    this.#draggedItem = null;
  }

  getSummary() {
    if (!this.frame) return `An empty bag and ${formatCount(this.scene.picture.weights.length, "item")}.`;
    const { packed, bags } = this.frame.picture;
    return `The best bag holds ${formatCount(packed.length, "item")} of weight ${bags[0][0]}, worth ${bags[0][1]}.`;
  }

  /** @param {number} item @param {number[][]} replacement */
  #replaceItem(item, ...replacement) {
    const { weights, values, capacity } = this.scene.picture;
    const items = weights.map((weight, index) => [weight, values[index]]);
    items.splice(item, 1, ...replacement);
    const names = this.scene.picture.names?.slice() ?? null;
    names?.splice(item, 1, ...replacement.map(() => names[item] ?? ""));
    this.submitEdit({ ...this.editedProblem, items, names, capacity });
    // The next edit may come before the reply, and must see this one.
    const columns = {
      weights: items.map(([weight]) => weight),
      values: items.map(([, value]) => value),
      names,
    };
    this.scene = { ...this.scene, picture: { ...this.scene.picture, ...columns } };
    this.frame = null;
  }

  /** @param {number} item @returns {Point} */
  #getItemPoint(item) {
    if (item === this.#draggedItem && this.pointer) return this.pointer;
    const { weights, values } = this.scene.picture;
    const { x, y, width, height, weight, value } = this.#itemPlot;
    return { x: x + (weights[item] / weight) * width, y: y + (1 - values[item] / value) * height };
  }

  /** @param {CanvasRenderingContext2D} context @param {boolean} isWide */
  #drawAxes(context, isWide) {
    const { em, colors } = this;
    const { x, y, width, height, weight, value } = this.#itemPlot;
    const { weights, values } = this.scene.picture;
    const style = { size: 0.8, color: colors.muted };
    for (const tick of computeTicks(0, value, 5, getMinTickStep(values))) {
      const tickY = this.snapToPixel(y + (1 - tick / value) * height);
      fillBox(context, { x, y: tickY, width, height: 1 }, tick ? colors.faint : colors.line);
      this.drawText(formatCompact(tick), x - em * 0.4, tickY, { ...style, align: "right" });
    }
    for (const tick of computeTicks(0, weight, width / em / 3.5, getMinTickStep(weights))) {
      this.drawText(formatCompact(tick), x + (tick / weight) * width, y + height + em * 0.8, {
        ...style,
        ...CENTERED,
      });
    }
    this.drawText("Weight", x + width / 2, y + height + em * 1.9, { ...style, ...CENTERED });
    this.drawText("Value", x - em * 1.8, y - em * 1.2, style);
    if (!isWide) return;
    this.drawText(`Ring: in ${this.frame?.alone ? "its" : "the best"} bag`, x + em * 1.6, y - em * 1.2, {
      ...style,
      color: colors.best,
    });
    this.drawText("Fill: share of bags", x + width, y - em * 1.2, {
      ...style,
      color: colors.population,
      align: "right",
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawItems(context) {
    const { colors } = this;
    const { weights } = this.scene.picture;
    const { packed = [], shares = [] } = this.frame?.picture ?? {};
    const radius = clamp(
      Math.sqrt((this.#itemPlot.width * this.#itemPlot.height) / weights.length) / 6,
      1.5,
      this.em * 0.7,
    );
    const inBag = new Set(packed);
    for (let item = 0; item < weights.length || item === this.#draggedItem; item++) {
      const { x, y } = this.#getItemPoint(item);
      if (inBag.has(item)) {
        fillCircle(context, x, y, radius * 1.4, colors.best);
        fillCircle(context, x, y, radius * 1.1, colors.surface);
      }
      fillCircle(context, x, y, radius, colors.line);
      fillCircle(context, x, y, radius * Math.sqrt(shares[item] ?? 0), colors.population);
    }
  }

  /** Draws an empty knapsack in `box` and returns its inner bounds. @param {CanvasRenderingContext2D} context @param {Box} box @param {string} color */
  #drawBag(context, box, color) {
    const { x, y, width, height } = box;
    const [borderWidth, top] = [Math.max(1.5, width * 0.025), y + height * 0.1];
    const body = { x: x + width * 0.1, y: top, width: width * 0.8, height: height * 0.9 };
    fillBox(context, { x, y: y + height * 0.58, width, height: height * 0.34 }, color, width * 0.06);
    context.beginPath();
    context.ellipse(x + width / 2, top, width * 0.16, height * 0.1 - borderWidth, 0, Math.PI, 0);
    Object.assign(context, { strokeStyle: color, lineWidth: borderWidth * 1.4 });
    context.stroke();
    fillBox(context, body, color, width * 0.1);
    const insetBox = (/** @type {number} */ margin) => ({
      x: body.x + margin,
      y: top + margin,
      width: body.width - 2 * margin,
      height: body.height - 2 * margin,
    });
    fillBox(context, insetBox(borderWidth), this.colors.surface, width * 0.1 - borderWidth);
    return insetBox(borderWidth * 2.2);
  }

  /** Lays out the `packed` items in `innerBox`, highest value-to-weight ratio at the bottom. @param {number[]} packed @param {Box} innerBox */
  #layOutItems(packed, innerBox) {
    const { weights, values, capacity } = this.scene.picture;
    const load = packed.reduce((sum, item) => sum + weights[item], 0);
    let y = innerBox.y + innerBox.height;
    const order = [...packed].sort((a, b) => weights[a] / values[a] - weights[b] / values[b]);
    return new Map(
      order.map((item) => {
        const height = (weights[item] / (Math.max(capacity, load) || 1)) * innerBox.height;
        y -= height;
        return [item, { ...innerBox, y, height }];
      }),
    );
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} box */
  #drawBest(context, box) {
    const { em, colors } = this;
    const { weights, values, capacity } = this.scene.picture;
    const [weight, value] = this.frame?.picture.bags[0] ?? [0, 0];
    const [bag, label] = splitTopBottom(box, box.height - (this.poster ? 0 : em * 2.6));
    const innerBox = this.#drawBag(context, bag, weight > capacity ? colors.bad : colors.muted);
    const currentBoxes = this.#layOutItems(this.frame?.picture.packed ?? [], innerBox);
    const previousBoxes = this.previousFrame
      ? this.#layOutItems(this.previousFrame.picture.packed, innerBox)
      : currentBoxes;
    const progress = this.frameInterval < 0.15 ? 1 : smoothstep(this.getTransitionProgress(0.5));
    const maxValueDensity = Math.max(
      ...values.map((itemValue, item) => (weights[item] ? itemValue / weights[item] : 0)),
    );
    for (const item of new Set([...previousBoxes.keys(), ...currentBoxes.keys()])) {
      const unpackedBox = { ...this.#getItemPoint(item), width: 0, height: 0 };
      const [from, to] = [previousBoxes.get(item) ?? unpackedBox, currentBoxes.get(item) ?? unpackedBox];
      const [x, y, width, height] = /** @type {const} */ (["x", "y", "width", "height"]).map((key) =>
        lerp(from[key], to[key], progress),
      );
      const relativeDensity = Math.min(values[item] / weights[item] / maxValueDensity, 1) || 0;
      const color = mixColors(colors.surface, colors.best, 0.25 + 0.5 * relativeDensity);
      fillBox(context, { x, y, width, height: height > 4 ? height - 1.5 : height }, color, em / 3);
      if (this.poster || height < em * 0.85 || width < em * 6) continue;
      const worth = `worth ${formatCompact(values[item])}`;
      const namedText = `${this.scene.picture.names?.[item] ?? ""} ${worth}`.trim();
      const fitsName = this.measureTextWidth(namedText, { size: 0.75 }) < width;
      this.drawText(fitsName ? namedText : worth, x + width / 2, y + height / 2, {
        size: 0.75,
        ...CENTERED,
      });
    }
    if (this.poster) return;
    const middle = label.x + label.width / 2;
    this.drawText(`Worth ${formatCompact(value)}`, middle, label.y + em * 0.95, {
      weight: 700,
      color: colors.best,
      ...CENTERED,
    });
    const color = weight > capacity ? colors.bad : colors.muted;
    const load = `${weight > capacity ? "Too heavy:" : "Weight"} ${formatCompact(weight)} of ${formatCompact(capacity)}`;
    this.drawText(load, middle, label.y + em * 2.2, { size: 0.85, color, ...CENTERED });
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} box */
  #drawOtherSolutions(context, box) {
    const { em, colors } = this;
    const { capacity } = this.scene.picture;
    const bags = this.frame?.picture.bags.slice(1) ?? Array(12).fill([0, 0]);
    const [caption, area] = splitTopBottom(box, em * 1.4);
    const style = { size: 0.8, color: colors.muted, ...CENTERED };
    this.drawText("Other bags, better to worst", caption.x + caption.width / 2, caption.y + em * 0.4, style);
    layOutTiles(area, bags.length, 0.68, em * 0.5).forEach((tile, rank) => {
      const [weight, value] = bags[rank];
      const isOverweight = weight > capacity;
      const [bag, label] = splitTopBottom(tile, tile.height - em * 1.1);
      const innerBox = this.#drawBag(context, bag, isOverweight ? colors.bad : colors.line);
      const [, load] = splitTopBottom(
        innerBox,
        innerBox.height * Math.max(0, 1 - (weight && weight / capacity)),
      );
      fillBox(context, load, applyAlpha(isOverweight ? colors.bad : colors.population, 0.6), em / 6);
      const labelText = isOverweight ? `${formatCompact(weight - capacity)} over` : formatCompact(value);
      this.drawText(labelText, label.x + label.width / 2, label.y + em * 0.65, {
        ...style,
        color: isOverweight ? colors.bad : colors.ink,
      });
    });
  }
}
