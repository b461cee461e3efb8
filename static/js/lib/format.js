/** Number formatting. A missing or undefined value is formatted as a dash. */

const LOCALE = "en-US";
const integerFormat = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });
const compactFormat = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumSignificantDigits: 3 });
const dateTimeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * Formats `value`: an integer in full (12,345), otherwise to `digits` significant digits (3.142, 1.2e-7).
 * @param {number | null | undefined} value
 */
export function formatNumber(value, digits = 4) {
  if (value == null || !Number.isFinite(value)) return "–";
  const magnitude = Math.abs(value);
  if (magnitude === 0) return "0";
  if (magnitude >= 1e12 || magnitude < 1e-4) return value.toExponential(digits - 2).replace(/\.?0*e\+?/, "e");
  if (Number.isInteger(value) || magnitude >= 10 ** (digits - 1)) return integerFormat.format(value);
  return String(Number(value.toPrecision(digits)));
}

/** Formats a large `value` in compact notation: 1.25M. @param {number} value */
export function formatCompact(value) {
  return Math.abs(value) < 1e5 || Math.abs(value) >= 1e15 ? formatNumber(value) : compactFormat.format(value);
}

/** Formats `fraction`, from 0 to 1, as a percentage. @param {number | null | undefined} fraction */
export function formatPercent(fraction, decimals = 0) {
  return fraction == null || !Number.isFinite(fraction) ? "–" : `${(fraction * 100).toFixed(decimals)}%`;
}

/** Formats `amount` with `singular` or `plural`: "1 city", "2 cities". @param {number} amount @param {string} singular */
export function formatCount(amount, singular, plural = `${singular}s`) {
  return `${formatNumber(amount)} ${amount === 1 ? singular : plural}`;
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  if (seconds < 1) return `${formatNumber(Math.round(seconds * 1000))} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Formats `bytes` in decimal units: "1.5 MB". @param {number} bytes */
export function formatBytes(bytes) {
  const [size, unit] =
    bytes >= 1e9 ? [bytes / 1e9, "GB"] : bytes >= 1e6 ? [bytes / 1e6, "MB"] : [bytes / 1e3, "kB"];
  return `${formatNumber(size, 3)} ${unit}`;
}

/** Formats `timestamp` in the user's time zone and locale. @param {string} timestamp In ISO 8601. */
export const formatDateTime = (timestamp) => dateTimeFormat.format(new Date(timestamp));
