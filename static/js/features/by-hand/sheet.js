/** Converts a typed sheet, whose indices count from 1, to a request to `/api/operators/apply`. */

import { formatCount } from "../../lib/format.js";
import { ParseError } from "../../lib/parse.js";
import { parseNumbers, parseTokens, requireInteger } from "./fields.js";
import { parseCrossover, parseMutation, parsePlan, parseSelection } from "./plan.js";

/** @import { Json, ManualOperator } from "../../api/types.js" */
/** @typedef {Record<"problem" | "formula" | "population" | "selection" | "choices" | "crossover" | "cuts" | "kept" | "mutation" | "changes" | "survival", string>} Sheet */
/** @typedef {Record<"selection" | "crossover" | "mutation", ManualOperator>} ChosenOperators */

const MAX_GENES = 40;
const FOUR_CITIES = {
  kind: "tsp",
  points: [
    [0, 0],
    [0, 10],
    [19, 9],
    [28, 0],
  ],
  matrix: [
    [0, 10, 20, 30],
    [10, 0, 20, 30],
    [20, 20, 0, 10],
    [30, 30, 10, 0],
  ],
};

/** @type {Record<string, {title: string, genome: string, make: (length: number, formula: string) => Json}>} */
export const PROBLEMS = {
  formula: {
    title: "A formula of x",
    genome: "bits",
    make: (bits, expression) => ({
      kind: "function",
      expression,
      bounds: [[0, 2 ** bits - 1]],
      goal: "max",
      encoding: "binary",
      bits,
    }),
  },
  ones: { title: "Count the ones", genome: "bits", make: (length) => ({ kind: "onemax", length }) },
  equation: { title: "a + 2b + 3c + 4d = 30", genome: "integers", make: () => ({ kind: "diophantine" }) },
  tour: {
    title: "Cities on a ring",
    genome: "tour",
    make: (cities) => {
      const angles = Array.from({ length: cities }, (_, city) => (2 * Math.PI * city) / cities);
      return { kind: "tsp", points: angles.map((angle) => [10 * Math.sin(angle), 10 * Math.cos(angle)]) };
    },
  },
  four_cities: { title: "Four cities", genome: "tour", make: () => FOUR_CITIES },
  trees: {
    title: "Trees that fit a formula",
    genome: "tree",
    make: (_, target) => ({ kind: "regression", target, weighted: false, parsimony: 0 }),
  },
};

/** Parses the genomes of `sheet` and the number of a tour's first city. @param {Sheet} sheet */
function parsePopulation(sheet) {
  const { genome } = PROBLEMS[sheet.problem];
  const lines = sheet.population.split(/[\n;]/).filter((line) => line.trim());
  if (genome === "tree") {
    if (lines.length) return { genomes: lines.map(parseTokens), firstLabel: 0 };
    throw new ParseError("Type a tree on each line in prefix order, as in + x 1.", "population");
  }
  const rows = lines.map((line) => parseNumbers("population", line, true));
  const length = rows[0]?.length;
  if (!(length >= (genome === "tour" ? 3 : 2) && length <= MAX_GENES)) {
    throw new ParseError(
      `Type an individual on each line, with ${genome === "tour" ? 3 : 2} to ${MAX_GENES} genes.`,
      "population",
    );
  }
  const firstLabel = genome === "tour" && !rows[0].includes(0) ? 1 : 0;
  const [low, high] =
    genome === "tour" ? [firstLabel, length - 1 + firstLabel] : genome === "bits" ? [0, 1] : [1, 30];
  rows.forEach((genes, row) => {
    if (genes.length !== length)
      throw new ParseError(
        `#${row + 1} has ${formatCount(genes.length, "gene")}, and #1 has ${length}.`,
        "population",
      );
    for (const gene of genes) requireInteger("population", `Each gene of #${row + 1}`, gene, low, high);
    if (genome === "tour" && new Set(genes).size < length)
      throw new ParseError(`Tour #${row + 1} contains a duplicate city.`, "population");
  });
  return { genomes: rows.map((genes) => genes.map((gene) => gene - firstLabel)), firstLabel };
}

/** Returns the numbers of the children that `text` keeps, or undefined for all. @param {string} text @param {number} pairCount */
function parseKeptChildren(text, pairCount) {
  const sides = parseNumbers("kept", text);
  if (!sides.length) return undefined;
  if (sides.length !== pairCount)
    throw new ParseError(
      `Expected 1 or 2 for each of the ${formatCount(pairCount, "pair")}, or an empty field, got “${text}”.`,
      "kept",
    );
  return sides.map((side, pair) => 2 * pair + requireInteger("kept", "The child kept", side, 1, 2));
}

/** Converts `sheet` to a request body. Throws `ParseError` on invalid input. @param {Sheet} sheet @param {ChosenOperators} operators */
export function parseSheet(sheet, operators) {
  const { genomes, firstLabel } = parsePopulation(sheet);
  const length = genomes[0].length;
  const { selection, plan, parentCount } = parseSelection(operators.selection, sheet.choices);
  if (!parentCount || parentCount % 2)
    throw new ParseError(`The number of selected parents must be even, got ${parentCount}.`, "choices");
  const born = parseKeptChildren(sheet.kept, parentCount / 2);
  const exercise = {
    problem: PROBLEMS[sheet.problem].make(length, sheet.formula),
    genomes,
    selection,
    crossover: operators.crossover.settings,
    mutation: operators.mutation.settings,
    survival: sheet.survival ? { kind: sheet.survival } : null,
    first_index: 1,
    plan: {
      ...plan,
      ...parsePlan("cuts", operators.crossover, sheet.cuts, (text) =>
        parseCrossover(operators.crossover, text, parentCount / 2, length),
      ),
      ...parsePlan("changes", operators.mutation, sheet.changes, (text) =>
        parseMutation(operators.mutation, text, born?.length ?? parentCount, length),
      ),
      born,
    },
  };
  return { exercise, firstLabel };
}
