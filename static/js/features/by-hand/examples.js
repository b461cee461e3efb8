/** The worked examples, as form values. */

/** @import { Sheet } from "./sheet.js" */

/** @type {Sheet} */
const DEFAULT_SHEET = {
  problem: "tour",
  formula: "50(sin x + 1)",
  population: "",
  selection: "picked",
  choices: "1 2",
  crossover: "one_point",
  cuts: "",
  kept: "",
  mutation: "swap",
  changes: "",
  survival: "",
};

/** @param {string} title @param {string} stage The initial stage. @param {Partial<Sheet>} overrides */
const createExample = (title, stage, overrides) => ({
  title,
  stage,
  sheet: { ...DEFAULT_SHEET, ...overrides },
});

export const EXAMPLES = [
  createExample("sin(x)", "fitness", {
    problem: "formula",
    population: "1001\n0011\n1010\n0101",
    selection: "roulette",
    choices: "20 65, 90 40",
    cuts: "2, 3",
    mutation: "bit_flip",
  }),
  createExample("Equation", "fitness", {
    problem: "equation",
    population: "1 28 15 3\n14 9 2 4\n13 5 7 3\n23 8 16 19\n9 13 5 2",
    selection: "roulette",
    choices: "55 4, 85 20, 45 95, 30 80, 90 62",
    cuts: "1, 2, 3, 1, 2",
    kept: "1, 1, 1, 1, 2",
    mutation: "reset",
  }),
  createExample("Four cities", "fitness", {
    problem: "four_cities",
    population: "1234\n1324\n2431\n4123",
    selection: "roulette",
    choices: "10 60, 35 85",
    crossover: "cut_and_fill:cut",
    cuts: "2, 1",
  }),
  createExample("Broken tours", "crossover", { population: "12345\n54321", cuts: "3" }),
  createExample("Order crossover", "crossover", {
    population: "123456789\n937826514",
    crossover: "order",
    cuts: "3 7",
  }),
  createExample("Fill after the last gene", "crossover", {
    population: "173456289\n943826517",
    crossover: "cut_and_fill:last_gene",
    cuts: "4",
  }),
  createExample("Fill from the cut", "crossover", {
    population: "03214\n10324",
    crossover: "cut_and_fill:cut",
    cuts: "2",
  }),
  createExample("Fill from the start", "crossover", {
    population: "03214\n10324",
    crossover: "cut_and_fill:beginning",
    cuts: "2",
  }),
  createExample("Subtrees", "pairing", {
    problem: "trees",
    formula: "2x^3 + 2x^2",
    population: "- * + x 1 x + x 3\n* + x x - 2 3",
    crossover: "subtree",
    cuts: "2 5",
    mutation: "subtree",
  }),
];
