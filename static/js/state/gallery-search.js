/** Searching the gallery by problem, keyword, preset and algorithm. Every function is pure. */

/** @import { Json, ProblemDescription } from "../api/types.js" */
/** @typedef {{label: string, config: Json}} Variant A setup that a card starts in place of its showcase. */
/** @typedef {{problem: ProblemDescription, variant: Variant | null, words: string[]}} SearchEntry */

/** Returns the words of `text`, without case, accents or the American "-ize". @param {string} text */
const splitWords = (text) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/iz(?=[aei])/g, "is")
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Also joins compounds, so that "cmaes" finds "CMA-ES". @param {string[]} texts */
function listIndexWords(...texts) {
  const text = texts.join(" ");
  return [...new Set(splitWords(`${text} ${text.replace(/[-/_]/g, "")}`))];
}

/**
 * Returns the entries of `problems`, most relevant first: names, descriptions, presets, algorithms, and presets' descriptions.
 * @param {ProblemDescription[]} problems @returns {SearchEntry[]}
 */
export function buildSearchIndex(problems) {
  /** @type {SearchEntry[][]} */
  const [names, descriptions, presets, algorithms, presetDescriptions] = [[], [], [], [], []];
  for (const problem of problems) {
    const nameWords = listIndexWords(problem.title, problem.kind, problem.keywords);
    /** @type {(variant: Variant | null, ...texts: string[]) => SearchEntry} */
    const createEntry = (variant, ...texts) => ({
      problem,
      variant,
      words: [...nameWords, ...listIndexWords(...texts)],
    });
    names.push(createEntry(null));
    descriptions.push(createEntry(null, problem.group, problem.description));
    for (const { title, description, config } of problem.presets) {
      const variant = { label: `Preset: ${title}`, config };
      presets.push(createEntry(variant, title));
      presetDescriptions.push(createEntry(variant, title, description));
    }
    for (const [kind, title] of Object.entries(problem.algorithms)) {
      const config = { ...problem.showcase, algorithm: { kind } };
      algorithms.push(createEntry({ label: `Algorithm: ${title}`, config }, title, kind));
    }
  }
  return [...names, ...descriptions, ...presets, ...algorithms, ...presetDescriptions];
}

/**
 * Returns the fewest insertions, deletions, substitutions and transpositions that make `term` a prefix of `word`.
 * @param {string} term @param {string} word
 */
function computePrefixDistance(term, word) {
  const rows = [Array.from({ length: word.length + 1 }, (_, column) => column)];
  for (let row = 1; row <= term.length; row++) {
    const distances = [row];
    for (let column = 1; column <= word.length; column++) {
      const isTransposed =
        row > 1 && term[row - 1] === word[column - 2] && term[row - 2] === word[column - 1];
      distances[column] = Math.min(
        distances[column - 1] + 1,
        rows[row - 1][column] + 1,
        rows[row - 1][column - 1] + Number(term[row - 1] !== word[column - 1]),
        isTransposed ? rows[row - 2][column - 2] + 1 : Infinity,
      );
    }
    rows.push(distances);
  }
  return Math.min(...rows[term.length]);
}

/**
 * Returns the words of `vocabulary` that begin with `term` or, if there are none, with its nearest correction.
 * @param {string[]} vocabulary @param {string} term
 */
function findMatchingWords(vocabulary, term) {
  const exactWords = vocabulary.filter((word) => word.startsWith(term));
  if (exactWords.length) return new Set(exactWords);
  const distances = vocabulary.map((word) => computePrefixDistance(term, word));
  const maxDistance = Math.min(Math.floor(term.length / 4), 2, ...distances);
  return new Set(vocabulary.filter((_, index) => distances[index] <= maxDistance));
}

/**
 * Returns, for each problem, its first entry in `index` that matches every word of `query`.
 * @param {SearchEntry[]} index @param {string} query
 */
export function searchIndex(index, query) {
  const vocabulary = [...new Set(index.flatMap(({ words }) => words))];
  const wordSets = splitWords(query).map((term) => findMatchingWords(vocabulary, term));
  const matches = index.filter(({ words }) => wordSets.every((set) => words.some((word) => set.has(word))));
  return matches.filter((entry) => entry === matches.find(({ problem }) => problem === entry.problem));
}
