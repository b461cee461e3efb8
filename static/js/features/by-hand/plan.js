/** Converts typed text to a plan, by the fields that each operator declares. The server checks the bounds. */

import { ParseError } from "../../lib/parse.js";
import {
  inferFractionScale,
  normalizeDecimalCommas,
  parseNumbers,
  parseTokens,
  requireInteger,
  splitEntries,
} from "./fields.js";

/** @import { Json, ManualOperator, ManualPlanField } from "../../api/types.js" */
/** @import { Token } from "../../lib/tree.js" */
/** @import { Sheet } from "./sheet.js" */

const listFormat = new Intl.ListFormat("en-GB");
const ROW_NAMES = { selection: "parent", crossover: "pair", mutation: "change" };

/** Returns whether each entry for `operator` is one number, so that spaces may separate entries. @param {ManualOperator} operator */
const isScalar = ({ fields: [field, ...others] }) =>
  !others.length && !field.per_gene && (field.width ?? 1) === 1;

/** Returns whether entries need a child number, because none of `fields` identifies the child. @param {ManualOperator} operator */
const needsChildNumber = ({ fields }) => fields.every(({ axis }) => axis === "offspring");

/** Returns the prompt for `operator`, or "" if it has no fields. @param {keyof typeof ROW_NAMES} stage @param {ManualOperator} operator */
export function formatHint(stage, operator) {
  if (!operator.fields.length) return "";
  const labels = operator.fields.flatMap(({ label, content, axis }) => {
    if (content === "site") return label.split(", ");
    const perChild = stage === "crossover" && axis === "parent" ? " for each child" : "";
    return `${label}${content === "fraction" ? ", in %" : ""}${perChild}`;
  });
  if (stage === "mutation" && needsChildNumber(operator)) labels.unshift("child");
  return `Each ${ROW_NAMES[stage]}: ${listFormat.format(labels)}`;
}

/** Splits the crossover field's `text` into one entry per pair. @param {ManualOperator} operator @param {string} text */
export const splitPairEntries = (operator, text) =>
  isScalar(operator) && operator.fields[0].axis === "pair"
    ? text.split(/[\s,;]+/).filter(Boolean)
    : splitEntries(text);

/**
 * Returns one row for each of `fields` from `tokens`, and throws unless it uses them all.
 * @param {keyof Sheet} input @param {ManualPlanField[]} fields @param {Token[]} tokens @param {number} geneCount @param {string} hint
 */
function parseRows(input, fields, tokens, geneCount, hint) {
  const remaining = [...tokens];
  const rows = fields.map(({ width, per_gene, content, row_order, width_setting }) => {
    if (content === "nodes") return remaining.splice(0);
    const size = width_setting ? remaining.length : per_gene ? geneCount : (width ?? 1);
    const row = parseNumbers(input, remaining.splice(0, size).join(" "));
    if (row.length < size) throw new ParseError(`“${tokens.join(" ")}” has too few numbers. ${hint}`, input);
    if (row_order === "increasing") row.sort((a, b) => a - b);
    return per_gene || width !== null ? row : row[0];
  });
  if (remaining.length)
    throw new ParseError(
      `“${tokens.join(" ")}” has too many numbers: commas separate entries. ${hint}`,
      input,
    );
  return rows;
}

/**
 * Calls `parse` on `text`, and converts the plan's percentages to fractions. One scale holds for the whole text.
 * @param {keyof Sheet} input @param {ManualOperator} operator @param {string} text @param {(text: string) => Json} parse
 * @returns {Json}
 */
export function parsePlan(input, { fields }, text, parse) {
  const names = fields.filter(({ content }) => content === "fraction").map(({ name }) => name);
  if (!names.length) return parse(text);
  const plan = parse(normalizeDecimalCommas(input, text));
  const values = names.flatMap((name) => plan[name].flat()).filter((value) => value !== null);
  const scale = inferFractionScale(input, text, values);
  /** @type {(value: any) => unknown} */
  const toFraction = (value) => (Array.isArray(value) ? value.map(toFraction) : value && value / scale);
  return { ...plan, ...Object.fromEntries(names.map((name) => [name, toFraction(plan[name])])) };
}

/** @param {ManualOperator} operator @param {string} text @returns {{selection: Json | null, plan: Json, parentCount: number}} */
export function parseSelection(operator, text) {
  const { fields, settings } = operator;
  const plan = parsePlan("choices", operator, text, (normalized) => {
    const inputEntries = isScalar(operator)
      ? parseNumbers("choices", normalized).map((value) => [value])
      : splitEntries(normalized).map((entry) => parseNumbers("choices", entry));
    const rows = inputEntries.map((tokens) =>
      parseRows("choices", fields, tokens, 0, formatHint("selection", operator)),
    );
    return Object.fromEntries(fields.map(({ name }, index) => [name, rows.map((row) => row[index])]));
  });
  const selection = settings && { ...settings };
  for (const { name, width_setting } of fields) {
    if (!selection || !width_setting) continue;
    const rows = /** @type {number[][]} */ (plan[name]);
    selection[width_setting] = rows[0]?.length;
    if (rows.some((row) => row.length !== rows[0].length))
      throw new ParseError(
        `Every parent must have the same number of ${name}. Separate parents with commas.`,
        "choices",
      );
  }
  return { selection, plan, parentCount: plan[fields[0].name].length };
}

/** Parses `text` into a crossover plan. A pair with no entry, or a dash, is not crossed. @param {ManualOperator} operator @param {string} text @param {number} pairCount @param {number} geneCount @returns {Json} */
export function parseCrossover(operator, text, pairCount, geneCount) {
  if (!operator.fields.length) return {};
  const inputEntries = splitPairEntries(operator, text);
  if (inputEntries.length > pairCount)
    throw new ParseError(`Too many entries: expected at most ${pairCount}, one per pair.`, "cuts");
  const hint = formatHint("crossover", operator);
  const crossed = Array.from(
    { length: pairCount },
    (_, pair) => !["", "-"].includes(inputEntries[pair] ?? ""),
  );
  if (!operator.can_skip_pairs && crossed.includes(false))
    throw new ParseError(`This crossover needs an entry for every pair. ${hint}`, "cuts");
  const fields = operator.fields.flatMap((field) => (field.axis === "parent" ? [field, field] : [field]));
  /** @type {Json} */
  const plan = Object.fromEntries(fields.map(({ name }) => [name, []]));
  crossed.forEach((isCrossed, pair) => {
    const tokens = isCrossed && parseNumbers("cuts", inputEntries[pair], fields[0].per_gene);
    const rows = tokens && parseRows("cuts", fields, tokens, geneCount, hint);
    for (const [index, { name }] of fields.entries()) plan[name].push(rows ? rows[index] : null);
  });
  return operator.can_skip_pairs ? { ...plan, crossed } : plan;
}

/** Parses `text` into a mutation plan. Each entry starts with a child number. @param {ManualOperator} operator @param {string} text @param {number} childCount @param {number} geneCount @returns {Json} */
export function parseMutation(operator, text, childCount, geneCount) {
  const { fields } = operator;
  /** @type {Json} */
  const plan = Object.fromEntries(
    fields.map(({ name, axis }) => [name, axis === "offspring" ? Array(childCount).fill(null) : []]),
  );
  for (const tokens of fields.length ? splitEntries(text).map(parseTokens) : []) {
    const child = requireInteger("changes", "A child's number", Number(tokens[0]), 1, childCount);
    const rows = parseRows(
      "changes",
      fields,
      tokens.slice(Number(needsChildNumber(operator))),
      geneCount,
      formatHint("mutation", operator),
    );
    for (const [index, { name, axis }] of fields.entries()) {
      if (axis !== "offspring") plan[name].push(rows[index]);
      else if (plan[name][child - 1] === null) plan[name][child - 1] = rows[index];
      else throw new ParseError(`Child ${child} can mutate only once.`, "changes");
    }
  }
  return plan;
}
