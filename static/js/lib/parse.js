/** Parses and formats the numbers that users type, on every page. The server validates the values. */

/** @import { Json } from "../api/types.js" */

const DECIMAL = String.raw`(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
/** A decimal or a multiple of π, with an optional exponent and divisor: 1e-3, -2pi, 10^6, 1/50. */
const QUANTITY_PATTERN = new RegExp(
  String.raw`^([-+]?)(?=[\d.π])(${DECIMAL})?(?:\^(-?\d+))?(\*?π)?(?:/(${DECIMAL}))?$`,
);
const COMMA_GROUPED_PATTERN = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
const POINT_GROUPED_PATTERN = /^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/;
const SPACE_GROUPED_PATTERN = /^[-+]?[1-9]\d{0,2}([\s'’_]\d{3})+([.,]\d+)?$/;
const MAX_QUOTED_LENGTH = 30;

/** Thrown for unparsable or ambiguous text. Its message is shown to the user. */
export class ParseError extends Error {
  /** @param {string} message @param {string} [field] The id of the field at fault, if it is not the edited one. */
  constructor(message, field) {
    super(message);
    this.field = field;
  }
}

/** @param {string} text */
const quote = (text) =>
  `“${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}”`;

/** Creates the error for `text`, with an unambiguous spelling of each reading. @param {string} text @param {string} first @param {string} second */
export const createAmbiguityError = (text, first, second) =>
  new ParseError(`Does ${quote(text)} mean ${quote(first)} or ${quote(second)}? Write it as one of these.`);

/** Normalises the minus signs and π in `text`. @param {string} text */
const normalizeText = (text) =>
  text
    .trim()
    .replace(/[−–]/g, "-")
    .replace(/(?<![a-z])pi(?![a-z])/gi, "π");

/** Returns `text` with a decimal point and no thousands separators. @param {string} text @param {boolean} isInteger */
function normalizeSeparators(text, isInteger) {
  const ungrouped = text.replace(/[,.]/g, "");
  const hasOneSeparator = text.length - ungrouped.length === 1;
  if (COMMA_GROUPED_PATTERN.test(text)) {
    if (hasOneSeparator && !isInteger) throw createAmbiguityError(text, ungrouped, text.replace(",", "."));
    return text.replaceAll(",", "");
  }
  if (POINT_GROUPED_PATTERN.test(text) && (isInteger || !hasOneSeparator)) {
    if (hasOneSeparator) throw createAmbiguityError(text, ungrouped, String(Number(text)));
    return text.replaceAll(".", "").replace(",", ".");
  }
  return (SPACE_GROUPED_PATTERN.test(text) ? text.replace(/[\s'’_]/g, "") : text).replace(",", ".");
}

/**
 * Parses `text` as one number. A percentage is accepted only if `schema` describes a probability.
 * @param {string} text @param {Json} schema
 */
export function parseNumber(text, schema = {}) {
  const normalized = normalizeText(text).toLowerCase();
  if (!normalized) throw new ParseError("Enter a number.");
  const isPercentage = schema.maximum === 1 && normalized.endsWith("%");
  const digits = normalizeSeparators(
    isPercentage ? normalized.slice(0, -1).trim() : normalized,
    schema.type === "integer",
  );
  const match = digits.replace(/\s*([*/^π])\s*/g, "$1").match(QUANTITY_PATTERN);
  const [, sign, base = "1", exponent = "1", pi, divisor = "1"] = match ?? [];
  const magnitude = (Number(base) ** Number(exponent) * (pi ? Math.PI : 1)) / Number(divisor);
  if (!match || !Number.isFinite(magnitude)) throw new ParseError(`${quote(text.trim())} is not a number.`);
  // Rounding removes the binary error of the division: 0.7 / 100 is not 0.007.
  const value = isPercentage ? Number((magnitude / 100).toPrecision(15)) : magnitude;
  return sign === "-" ? 0 - value : value;
}

/** Parses `text` as a number, or else returns it as a tree's symbol. @param {string} text @returns {any} */
export function parseGene(text) {
  const normalized = text.replace("−", "-");
  const value = Number(normalized.replace(",", "."));
  return Number.isFinite(value) ? value : normalized;
}

/** Splits `text` at every separator except a comma that a digit or sign follows directly. @param {string} text */
const splitWords = (text) => text.split(/(?:[\s;()[\]]|,(?![-+.\dπ])|(?<![\d.π]),)+/).filter(Boolean);

/**
 * Splits `text` into numbers, deciding for the whole of it whether commas are separators or decimal marks.
 * @param {string} text @param {boolean} isInteger Whether the numbers have no decimals.
 */
function splitNumbers(text, isInteger) {
  const spacedGroups = text.match(/(?<![\d.,])[1-9]\d{0,2}( \d{3})* 0\d\d(?!\d)/)?.[0];
  if (spacedGroups)
    throw createAmbiguityError(
      spacedGroups,
      spacedGroups.replaceAll(" ", ""),
      spacedGroups.replaceAll(" ", ", "),
    );
  const words = splitWords(text);
  const separated = words.flatMap((word) => word.split(",")).filter(Boolean);
  const commaWords = words.filter((word) => /\d,\d/.test(word));
  const groupedWord = commaWords.find(
    (word) => COMMA_GROUPED_PATTERN.test(word) && (words.length > 1 || /,0/.test(word)),
  );
  if (groupedWord)
    throw createAmbiguityError(
      groupedWord,
      groupedWord.replaceAll(",", ""),
      groupedWord.replace(",", isInteger ? ", " : "."),
    );
  const canBeDecimal =
    !isInteger && !/[.a-df-z]/i.test(text) && commaWords.every((word) => word.split(",").length === 2);
  if (!commaWords.length || !canBeDecimal) return separated;
  if (words.length === 1 && !/^-?0,|,0\d/.test(words[0])) return separated;
  const decimals = words.map((word) => word.replace(",", "."));
  if (words.length > 1 && !/,(?!\d)/.test(text)) return decimals;
  throw createAmbiguityError(text, decimals.join(", "), separated.join(", "));
}

/** Splits `text` into pairs of numbers. @param {string} text @param {boolean} isInteger */
function splitPairs(text, isInteger) {
  const rows = text
    .split(/[\n;)\]]/)
    .map(splitWords)
    .filter((row) => row.length);
  const words = rows.flat();
  const areWordsPairs = words.every((word) => word.split(",").length === 2);
  const isBracketed = /[([]/.test(text);
  // Two such words are either two pairs, or one pair with decimal commas.
  if (areWordsPairs && words.length === 2 && !isInteger && !isBracketed && !/\.|,\D/.test(words.join(" "))) {
    const replaceCommas = (/** @type {string} */ mark) => words.map((word) => word.replace(",", mark));
    throw createAmbiguityError(text, replaceCommas(".").join(", "), replaceCommas(", ").join("; "));
  }
  const hasDecimalRows = rows.length > 1 && rows.every((row) => row.length === 2);
  if (areWordsPairs && !hasDecimalRows) return words.map((word) => word.split(","));
  const hasOneValuePerRow = rows.length === 2 && words.length === 2;
  const numbers = splitNumbers(text, isInteger);
  const hasIncompleteRow =
    !hasOneValuePerRow &&
    rows.some(
      (row) => (numbers.length > words.length ? row.flatMap((word) => word.split(",")) : row).length % 2,
    );
  if (numbers.length % 2 || hasIncompleteRow)
    throw new ParseError("Enter pairs of numbers, as in “0, 15” or “0, 15; -1, 1”.");
  return numbers.flatMap((first, index) => (index % 2 ? [] : [[first, numbers[index + 1]]]));
}

/**
 * Parses `text` as "1, 2, 3", or as "0, 15; -1, 1" if the items of `schema` are pairs or rows.
 * @param {string} text @param {Json} schema @returns {any[]}
 */
export function parseList(text, { items = {} }) {
  if (items.type === "array" && items.maxItems !== 2) {
    const rows = text.split(/[\n;\]]/).map((row) => parseList(row, items));
    return rows.filter((row) => row.length);
  }
  if (items.anyOf) return splitNumbers(text.trim(), false).map(parseGene);
  // Where commas separate the values, a space before π is a multiplication.
  const normalized = normalizeText(text)
    .replace(/ *([*/^]) */g, "$1")
    .replace(/(\d) +π/g, /,/.test(text) ? "$1π" : "$&");
  if (items.type !== "array")
    return splitNumbers(normalized, items.type === "integer").map((word) => parseNumber(word, items));
  const isInteger = (items.prefixItems?.[0] ?? items.items)?.type === "integer";
  return splitPairs(normalized, isInteger).map((pair) => pair.map((word) => parseNumber(word)));
}

/** @param {unknown[]} list @returns {string} */
export function formatList(list) {
  if (Array.isArray(list[0])) return list.map((row) => formatList([row].flat())).join("; ");
  return list.map((value) => String(value).replace(/^(-?)3\.141592653589793$/, "$1pi")).join(", ");
}

/** Formats `value` for an input. Only a value with more digits than anyone types, such as 1/3, is rounded. @param {number} value */
export function formatNumberInput(value) {
  const isExact = Number.isInteger(value) || Number(value.toPrecision(12)) === value;
  return String(isExact ? value : Number(value.toPrecision(Math.abs(value) < 1 ? 4 : 8)));
}
