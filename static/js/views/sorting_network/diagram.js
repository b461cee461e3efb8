/** Draws a network's wires and comparators, and animates an input through it. */

import { clamp, lerp, smoothstep } from "../../lib/geometry.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";

/** @import { Box } from "../../lib/geometry.js" */
/** @import { View } from "../../lib/view.js" */

const LAYER_GAP = 0.6; // In columns.

export class Diagram {
  /**
   * Groups comparators that share no wire into layers, adding columns only where they would overlap.
   * @param {number[][]} pairs In execution order. @param {number} wires
   */
  constructor(pairs, wires) {
    this.wires = wires;
    const depths = Array(wires).fill(0);
    /** The occupied wire spans, by layer and column. @type {number[][][][]} */
    const layers = [];
    const positions = pairs.map(([low, high]) => {
      const layer = Math.max(depths[low], depths[high]);
      depths[low] = depths[high] = layer + 1;
      layers[layer] ??= [];
      const columns = layers[layer];
      const freeColumn = columns.findIndex((spans) => spans.every(([from, to]) => to < low || high < from));
      const column = freeColumn < 0 ? columns.push([]) - 1 : freeColumn;
      columns[column].push([low, high]);
      return [layer, column];
    });
    const starts = [1];
    for (const columns of layers) starts.push(starts[starts.length - 1] + columns.length + LAYER_GAP);
    this.columns = starts[layers.length];
    /** `at` runs from 0 at the inputs to 1 at the outputs. */
    this.comparators = pairs.map(([low, high], index) => {
      const [layer, column] = positions[index];
      return { low, high, at: (starts[layer] + column + 0.3) / this.columns };
    });
  }

  /** @param {Box} box @param {number} wire */
  getWireY(box, wire) {
    return box.y + ((wire + 0.5) * box.height) / this.wires;
  }

  /** @param {View} view @param {Box} box */
  drawWires({ context, colors }, box) {
    context.beginPath();
    for (let wire = 0; wire < this.wires; wire++) {
      context.moveTo(box.x, this.getWireY(box, wire));
      context.lineTo(box.x + box.width, this.getWireY(box, wire));
    }
    const lineWidth = Math.min(1.2, box.height / this.wires / 6);
    Object.assign(context, { strokeStyle: colors.line, lineWidth }).stroke();
  }

  /** @param {View} view @param {Box} box @param {(index: number) => string} getColor */
  drawComparators({ context, em }, box, getColor) {
    const radius = Math.min(box.height / this.wires / 4.2, box.width / this.columns / 2.8, em * 0.36);
    context.lineWidth = Math.max(0.8, radius * 0.62);
    this.comparators.forEach(({ low, high, at: position }, index) => {
      const [x, ends] = [box.x + position * box.width, [this.getWireY(box, low), this.getWireY(box, high)]];
      context.strokeStyle = context.fillStyle = getColor(index);
      context.beginPath();
      for (const y of ends) context.lineTo(x, y);
      context.stroke();
      if (radius < 1.2) return;
      context.beginPath();
      for (const y of ends) context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    });
  }
}

/** The wire values recorded by the server, drawn up to the animation's progress. */
export class Flow {
  /** @param {Diagram} diagram @param {number[][]} states The wires' values initially and after each comparator. */
  constructor(diagram, states) {
    this.diagram = diagram;
    this.input = states[0];
    const output = states[states.length - 1];
    this.binary = Math.max(...this.input) <= 1;
    /** For each wire, the positions at which its value changes and each new value's source wire. */
    this.segments = this.input.map((value, wire) => [{ at: 0, value, from: wire }]);
    this.swaps = diagram.comparators.map(({ low, high, at: position }, index) => {
      const after = states[index + 1];
      if (after[low] === states[index][low]) return false;
      this.segments[low].push({ at: position, value: after[low], from: high });
      this.segments[high].push({ at: position, value: after[high], from: low });
      return true;
    });
    const sorted = output.toSorted((a, b) => a - b);
    this.misplaced = output.map((value, wire) => value !== sorted[wire]);
  }

  /** Normalises `value` to a colour intensity, lowest for the smallest value. @param {number} value */
  normalizeValue(value) {
    return this.binary ? value : (value - 1) / (this.input.length - 1);
  }

  /** @param {View} view @param {Box} box @param {number} progress From 0 to 1. */
  drawTrails({ context, colors }, box, progress) {
    const thickness = Math.min(box.height / this.diagram.wires / 2.6, 9);
    this.segments.forEach((segments, wire) => {
      segments.forEach(({ at: position, value }, segmentIndex) => {
        const length = Math.min(segments[segmentIndex + 1]?.at ?? 1, progress) - position;
        if (length <= 0) return;
        context.fillStyle = applyAlpha(
          colors.population,
          (this.binary ? 0.62 : 0.8) * this.normalizeValue(value),
        );
        const y = this.diagram.getWireY(box, wire) - thickness / 2;
        context.fillRect(box.x + position * box.width, y, length * box.width, thickness);
      });
    });
  }

  /** Draws the input at the left and the current values at `progress`. @param {View} view @param {Box} box @param {number} progress */
  drawValues(view, box, progress) {
    const { diagram } = this;
    const radius = Math.min((box.height / diagram.wires) * 0.5, view.em * 0.95);
    this.segments.forEach((segments, wire) => {
      const y = diagram.getWireY(box, wire);
      this.#drawValue(view, this.input[wire], box.x - radius, y, radius, false);
      const {
        at: position,
        value,
        from,
      } = segments.findLast((segment) => segment.at <= progress) ?? segments[0];
      const swapProgress =
        progress >= 1 ? 1 : smoothstep(clamp((progress - position) * diagram.columns, 0, 1));
      const x = box.x + progress * box.width + radius * (2 * progress - 1);
      const isMisplaced = progress >= 1 && this.misplaced[wire];
      this.#drawValue(
        view,
        value,
        x,
        lerp(diagram.getWireY(box, from), y, swapProgress),
        radius,
        isMisplaced,
      );
    });
  }

  /** @param {View} view @param {number} value @param {number} x @param {number} y @param {number} radius @param {boolean} isMisplaced */
  #drawValue(view, value, x, y, radius, isMisplaced) {
    const { context, colors, em } = view;
    const intensity = this.normalizeValue(value);
    context.beginPath();
    context.arc(x, y, radius * 0.94, 0, 2 * Math.PI);
    context.fillStyle = isMisplaced
      ? colors.bad
      : mixColors(colors.surface, colors.population, 0.14 + 0.86 * intensity);
    context.fill();
    if (radius < 5.5) return;
    const color = isMisplaced || intensity > 0.55 ? colors.surface : colors.ink;
    const size = (radius / em) * (value > 9 ? 1.1 : 1.4);
    view.drawText(String(value), x, y + radius * 0.08, { size, weight: 700, align: "center", color });
  }
}
