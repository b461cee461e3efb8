/** The design tokens of css/tokens.css, resolved for canvases. */

const COLOR_TOKENS = /** @type {const} */ ([
  "surface",
  "faint",
  "line",
  "muted",
  "ink",
  "best",
  "population",
  "good",
  "bad",
  "change",
]);
const SERIES_COUNT = 8;

/** @typedef {Record<typeof COLOR_TOKENS[number], string> & {series: string[]}} Colors */

/**
 * Returns the tokens as `rgb(r, g, b)`. The probe element normalises their notation.
 * @param {string} [scheme] "light" or "dark", to override the page's scheme.
 * @returns {Colors}
 */
export function readColors(scheme = "") {
  const probe = document.documentElement.appendChild(document.createElement("i"));
  if (scheme) probe.dataset.theme = scheme;
  const readToken = (/** @type {string} */ name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const namedColors = Object.fromEntries(COLOR_TOKENS.map((name) => [name, readToken(name)]));
  const series = Array.from({ length: SERIES_COUNT }, (_, index) => readToken(`series-${index + 1}`));
  probe.remove();
  return /** @type {Colors} */ ({ ...namedColors, series });
}

/**
 * Calls `callback` on each theme change, from the toggle or the system, until `signal` aborts.
 * @param {() => void} callback
 * @param {AbortSignal} signal
 */
export function watchTheme(callback, signal) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", callback, { signal });
  const observer = new MutationObserver(callback);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme", "data-contrast"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

/** Returns the red, green and blue channels of `color`, from 0 to 255. @param {string} color */
export function parseRgb(color) {
  return (color.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
}

/** Returns `color` with alpha `opacity`. @param {string} color @param {number} opacity */
export function applyAlpha(color, opacity) {
  return `rgba(${parseRgb(color).join(", ")}, ${opacity})`;
}

/** Interpolates linearly between the colours `from` and `to` by `fraction`. @param {string} from @param {string} to @param {number} fraction */
export function mixColors(from, to, fraction) {
  const end = parseRgb(to);
  const mixed = parseRgb(from).map((start, index) => Math.round(start + (end[index] - start) * fraction));
  return `rgb(${mixed.join(", ")})`;
}
