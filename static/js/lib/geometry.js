/** Interpolation and geometry functions shared by the views. */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {number} from @param {number} to @param {number} fraction */
export const lerp = (from, to, fraction) => from + (to - from) * fraction;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, value) => total + value, 0);

/** @param {Point} a @param {Point} b */
export const computeDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {Box} box @param {Point} point */
export const containsPoint = (box, { x, y }) =>
  x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;

/** Applies ease-in-out to `progress`, from 0 to 1. @param {number} progress */
export const smoothstep = (progress) => progress * progress * (3 - 2 * progress);

/**
 * Returns the largest box of aspect ratio `width`:`height`, centred in `box`; `scale` is pixels per unit.
 * @param {Box} box @param {number} width @param {number} height
 * @returns {Box & {scale: number}}
 */
export function fitBox(box, width, height) {
  const scale = Math.min(box.width / width, box.height / height);
  return {
    x: box.x + (box.width - width * scale) / 2,
    y: box.y + (box.height - height * scale) / 2,
    width: width * scale,
    height: height * scale,
    scale,
  };
}

/**
 * Returns up to about `maxCount` ticks from `low` to `high`, spaced by 1, 2 or 5 times a power of ten.
 * @param {number} low @param {number} high @param {number} maxCount
 */
export function computeTicks(low, high, maxCount, minStep = 0) {
  if (!(high > low)) return [low];
  const rawStep = Math.max((high - low) / Math.max(1, maxCount), minStep);
  const power = 10 ** Math.floor(Math.log10(rawStep));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rawStep) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(14)));
}
