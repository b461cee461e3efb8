import { formatCount, formatNumber } from "../../lib/format.js";
import { clamp, lerp, smoothstep } from "../../lib/geometry.js";
import { Surface } from "../../lib/surface.js";
import { applyAlpha, mixColors } from "../../lib/theme.js";

/** @import { Point } from "../../lib/geometry.js" */
/** @import { Island, Migration } from "../../api/types.js" */

const TAU = 2 * Math.PI;
const MIGRATION_ANIMATION_SECONDS = 1.1;
const MAX_VISIBLE_MIGRANTS = 5;

/** Draws the islands on an ellipse, with their individuals and animated migrations. */
export class IslandMap extends Surface {
  /** @type {Island[]} */
  #islands = [];
  /** @type {Migration | undefined} */
  #migration;
  #generation = 0;
  #sign = 1;
  #animationStart = -Infinity;

  /** @param {Island[]} islands @param {Migration | undefined} migration @param {number} generation @param {number} sign */
  showIslands(islands, migration, generation, sign) {
    const now = performance.now() / 1000;
    const isNewMigration =
      this.#migration?.generation !== migration?.generation && generation > this.#generation;
    // A fast run migrates in every frame, so an animation in progress is not restarted.
    if (isNewMigration && now > this.#animationStart + MIGRATION_ANIMATION_SECONDS)
      this.#animationStart = now;
    [this.#islands, this.#migration, this.#generation, this.#sign] = [islands, migration, generation, sign];
    this.requestRedraw();
  }

  get isReady() {
    return this.#islands.length > 0;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { colors, em, width, height } = this;
    context.fillStyle = mixColors(colors.surface, colors.population, 0.13);
    context.fillRect(0, 0, width, height);
    const { centers, radius } = this.#computeLayout();
    const showsMean = radius > 2.4 * em;
    this.drawText("Best", em, 1.2 * em, { weight: 700 });
    const captionX = em + this.measureTextWidth("Best ", { weight: 700 });
    this.drawText(showsMean ? "and mean of each island" : "of each island", captionX, 1.2 * em, {
      color: colors.muted,
    });
    const migrationText = this.#migration
      ? `${formatCount(this.#migration.migrants, "migrant")} each in generation ${formatNumber(this.#migration.generation)}`
      : "No migration so far";
    const color = this.#migration ? colors.change : colors.muted;
    this.drawText(migrationText, em, height - 1.1 * em, { color, weight: 600 });

    const scores = this.#islands.flatMap(({ values }) =>
      values.flatMap((v) => (v === null ? [] : this.#sign * v)),
    );
    const [minScore, maxScore] = [Math.min(...scores), Math.max(...scores)];
    const normalizeValue = (/** @type {number | null} */ value) =>
      value === null ? 0 : maxScore > minScore ? (this.#sign * value - minScore) / (maxScore - minScore) : 1;
    this.#migration?.destinations.forEach((to, from) => {
      this.#drawMigrationArrow(context, centers[from], centers[to], radius);
    });
    this.#islands.forEach((island, index) => {
      this.#drawIslandShape(context, centers[index], radius, index);
      this.#drawIndividuals(context, island, centers[index], radius, normalizeValue);
      const isLeader = normalizeValue(island.best) === 1;
      this.#drawStatistics(island, centers[index], radius, isLeader, showsMean);
    });
    this.#drawMigrants(context, centers, radius);
  }

  /** Returns equidistant centres on an ellipse, and the largest radius that keeps the islands separated. */
  #computeLayout() {
    const { em, width, height } = this;
    const islandCount = this.#islands.length;
    for (let radius = Math.min(5 * em, width / 3, height / 4); ; radius *= 0.96) {
      const [radiusX, radiusY] = [width / 2 - radius * 1.08 - em / 2, height / 2 - radius * 1.08 - 2.2 * em];
      const centers = spacePointsOnEllipse(islandCount, radiusX, radiusY).map(({ x, y }) => ({
        x: width / 2 + x,
        y: height / 2 + y,
      }));
      const areSeparated = centers.every((a, i) =>
        centers.slice(0, i).every((b) => Math.hypot(a.x - b.x, a.y - b.y) > 2.75 * radius),
      );
      if (areSeparated || radius < 4) return { centers, radius };
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Point} centre @param {number} radius @param {number} index */
  #drawIslandShape(context, { x, y }, radius, index) {
    const { surface, good } = this.colors;
    context.beginPath();
    for (let angle = 0; angle < TAU; angle += TAU / 72) {
      const radiusFactor =
        1 + 0.05 * Math.sin(3 * angle + 2.4 * index) + 0.035 * Math.sin(5 * angle + 4.1 * index ** 2);
      context.lineTo(
        x + radius * radiusFactor * Math.cos(angle),
        y + radius * radiusFactor * Math.sin(angle),
      );
    }
    context.closePath();
    Object.assign(context, {
      strokeStyle: applyAlpha(good, 0.16),
      lineWidth: radius * 0.24,
      lineJoin: "round",
    });
    context.stroke();
    Object.assign(context, { strokeStyle: applyAlpha(good, 0.7), lineWidth: this.em / 10 });
    context.fillStyle = mixColors(surface, good, 0.06);
    context.fill();
    context.stroke();
  }

  /**
   * Draws the individuals of `island` on a circle, from best to worst. Size and opacity increase with fitness.
   * @param {CanvasRenderingContext2D} context @param {Island} island @param {Point} centre @param {number} radius
   * @param {(value: number | null) => number} normalizeValue From 0 for the worst of all islands to 1 for the best.
   */
  #drawIndividuals(context, { values }, { x, y }, radius, normalizeValue) {
    const { colors } = this;
    const maxRadius = radius * Math.min(0.13, 2.2 / values.length);
    values.forEach((value, rank) => {
      const [angle, fraction] = [TAU * (rank / values.length - 0.25), normalizeValue(value)];
      context.fillStyle =
        fraction === 1 ? colors.best : applyAlpha(colors.population, lerp(0.35, 1, fraction));
      const position = { x: x + 0.76 * radius * Math.cos(angle), y: y + 0.76 * radius * Math.sin(angle) };
      drawDot(context, position, maxRadius * lerp(0.5, 1, fraction));
    });
  }

  /** @param {Island} island @param {Point} centre @param {number} radius @param {boolean} isLeader @param {boolean} showsMean */
  #drawStatistics({ best, mean }, { x, y }, radius, isLeader, showsMean) {
    const { colors, em } = this;
    const [bestText, meanText] = [formatNumber(best, 3), formatNumber(mean, 3)];
    const fitFontSize = (/** @type {string} */ text, /** @type {number} */ fraction) =>
      Math.min((fraction * radius) / em, (1.1 * radius) / this.measureTextWidth(text, { weight: 700 }));
    const color = isLeader ? colors.best : colors.ink;
    const size = fitFontSize(bestText, showsMean ? 0.48 : 0.7);
    this.drawText(bestText, x, y - (showsMean ? 0.13 * radius : 0), {
      size,
      weight: 700,
      color,
      align: "center",
    });
    if (showsMean) {
      this.drawText(meanText, x, y + 0.27 * radius, {
        size: fitFontSize(meanText, 0.3),
        color: colors.muted,
        align: "center",
      });
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Point} from @param {Point} to @param {number} radius */
  #drawMigrationArrow(context, from, to, radius) {
    const { em, colors } = this;
    const isActive = this.#getAnimationProgress() < 1 || this.#migration?.generation === this.#generation;
    const [start, end] = [getPointAlong(from, to, 1.2 * radius), getPointAlong(to, from, 1.2 * radius)];
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    const arrowheadLength = Math.min(em / 2, radius / 4);
    context.beginPath();
    context.moveTo(start.x, start.y);
    context.lineTo(end.x, end.y);
    for (const side of [-0.6, 0.6]) {
      context.moveTo(
        end.x - arrowheadLength * Math.cos(angle + side),
        end.y - arrowheadLength * Math.sin(angle + side),
      );
      context.lineTo(end.x, end.y);
    }
    const strokeStyle = isActive ? colors.change : mixColors(colors.line, colors.muted, 0.4);
    Object.assign(context, { strokeStyle, lineWidth: em / (isActive ? 6 : 9), lineCap: "round" });
    context.stroke();
  }

  /** @param {CanvasRenderingContext2D} context @param {Point[]} centers @param {number} radius */
  #drawMigrants(context, centers, radius) {
    const progress = this.#getAnimationProgress();
    if (!this.#migration || progress === 1) return;
    const migrantCount = Math.min(this.#migration.migrants, MAX_VISIBLE_MIGRANTS);
    Object.assign(context, { fillStyle: this.colors.change, strokeStyle: this.colors.surface });
    this.#migration.destinations.forEach((to, from) => {
      const start = getPointAlong(centers[from], centers[to], 0.76 * radius);
      const end = getPointAlong(centers[to], centers[from], 0.76 * radius);
      for (let migrantIndex = 0; migrantIndex < migrantCount; migrantIndex++) {
        const fraction = smoothstep(clamp(progress * (0.8 + 0.2 * migrantCount) - 0.2 * migrantIndex, 0, 1));
        drawDot(
          context,
          { x: lerp(start.x, end.x, fraction), y: lerp(start.y, end.y, fraction) },
          0.17 * radius,
        );
        context.stroke();
      }
    });
    this.requestRedraw();
  }

  /** Returns the migration animation's progress, from 0 to 1. */
  #getAnimationProgress() {
    return this.reducedMotion
      ? 1
      : clamp((this.now - this.#animationStart) / MIGRATION_ANIMATION_SECONDS, 0, 1);
  }
}

/** Returns `pointCount` points at equal arc lengths along an ellipse, clockwise. @param {number} pointCount @param {number} radiusX @param {number} radiusY */
function spacePointsOnEllipse(pointCount, radiusX, radiusY) {
  const STEPS = 360;
  const startFraction = radiusX > radiusY ? 0.5 : 0.75; // Starting on the long axis suits few islands.
  const path = Array.from({ length: STEPS + 1 }, (_, step) => {
    const angle = TAU * (startFraction + step / STEPS);
    return { x: radiusX * Math.cos(angle), y: radiusY * Math.sin(angle) };
  });
  let length = 0;
  const cumulativeLengths = path.map(({ x, y }, step) => {
    const previous = path[Math.max(step - 1, 0)];
    length += Math.hypot(x - previous.x, y - previous.y);
    return length;
  });
  return Array.from(
    { length: pointCount },
    (_, i) => path[cumulativeLengths.findIndex((arcLength) => arcLength >= (length * i) / pointCount)],
  );
}

/** @param {Point} from @param {Point} to @param {number} distance */
function getPointAlong(from, to, distance) {
  const fraction = distance / Math.hypot(to.x - from.x, to.y - from.y);
  return { x: lerp(from.x, to.x, fraction), y: lerp(from.y, to.y, fraction) };
}

/** @param {CanvasRenderingContext2D} context @param {Point} centre @param {number} radius */
function drawDot(context, { x, y }, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  context.fill();
}
