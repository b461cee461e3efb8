/** Parsing and validation of worksheet fields. */

import { createAmbiguityError, ParseError, parseGene, parseList } from "../../lib/parse.js";

/** @import { Token } from "../../lib/tree.js" */
/** @import { Sheet } from "./sheet.js" */

/** @type {Record<string, string>} */
const SYMBOL_ALIASES = { "×": "*", "∗": "*", "÷": "/", "√": "sqrt" };

/** Splits `text` into comma-separated entries. @param {string} text */
export const splitEntries = (text) =>
  text.trim()
    ? text
        .replace(/[,;\s]+$/, "")
        .split(/[,;\n]/)
        .map((entry) => entry.trim())
    : [];

/** Parses `text`, in which every comma is a separator. @param {keyof Sheet} field @param {string} text @param {boolean} splitDigits Whether 1001 is four numbers. */
export function parseNumbers(field, text, splitDigits = false) {
  const separated =
    splitDigits && /^\s*\d+\s*$/.test(text) ? [...text].join(" ") : text.replace(/[:%]/g, " ");
  try {
    return /** @type {number[]} */ (parseList(separated, { items: { type: "integer" } }));
  } catch (error) {
    throw error instanceof ParseError ? new ParseError(error.message, field) : error;
  }
}

/**
 * Returns `text` with a point for each decimal comma after a zero, as in 0,25. Commas also separate entries,
 * so any other comma between digits is ambiguous unless the text has no other separator.
 * @param {keyof Sheet} field @param {string} text
 */
export function normalizeDecimalCommas(field, text) {
  const normalized = text.trim().replace(/(?<![\d.,])0,(\d+)(?![,.]?\d)/g, "0.$1");
  const word = /[\s;]/.test(normalized) && normalized.match(/(?<![\d.])\d+,\d+(?![\d.])/)?.[0];
  if (!word) return normalized;
  throw new ParseError(
    createAmbiguityError(word, word.replace(",", "."), word.replace(",", ", ")).message,
    field,
  );
}

/**
 * Returns the number that stands for the whole in `values`: 1 if they are written as fractions, or else 100.
 * @param {keyof Sheet} field @param {string} text The source of `values`. @param {number[]} values
 */
export function inferFractionScale(field, text, values) {
  const outlier = values.find((value) => value < 0 || value > 100);
  if (outlier !== undefined)
    throw new ParseError(`Percentages must be from 0 to 100, got ${outlier}.`, field);
  const fraction = values.find((value) => value > 0 && value < 1);
  if (fraction === undefined || text.includes("%")) return 100;
  if (values.every((value) => value <= 1)) return 1;
  const readings = [`${fraction}%`, `${Number((fraction * 100).toPrecision(12))}%`];
  throw new ParseError(createAmbiguityError(String(fraction), readings[0], readings[1]).message, field);
}

/** @param {keyof Sheet} field @param {string} label @param {number} value @param {number} low @param {number} high */
export function requireInteger(field, label, value, low, high) {
  if (Number.isInteger(value) && low <= value && value <= high) return value;
  throw new ParseError(`${label} must be an integer from ${low} to ${high}, got ${value}.`, field);
}

/** Splits `text` into numbers and the names of tree nodes. @param {string} text @returns {Token[]} */
export function parseTokens(text) {
  const words = text
    .toLowerCase()
    .split(/[\s,:%()[\]]+/)
    .filter(Boolean);
  return words.map((word) => SYMBOL_ALIASES[word] ?? parseGene(word));
}
