import { createElement } from "./dom.js";

const REVOKE_DELAY_MS = 60_000;

/** Downloads `content` as `filename`. @param {Blob} content @param {string} filename */
export function downloadBlob(content, filename) {
  const href = URL.createObjectURL(content);
  createElement("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_DELAY_MS);
}

/**
 * Encodes `rows` as CSV. A cell that a spreadsheet would parse as a formula is prefixed with an apostrophe,
 * and the byte order mark makes Excel decode the file as UTF-8.
 * @param {string[][]} rows
 */
export function createCsvBlob(rows) {
  const escapeCell = (/** @type {string} */ text) =>
    `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  return new Blob(["\ufeff", ...rows.map((row) => `${row.map(escapeCell).join(",")}\r\n`)], {
    type: "text/csv",
  });
}
