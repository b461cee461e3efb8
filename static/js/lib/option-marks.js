const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/**
 * Returns the mark that precedes each of a poll's `labels`: its number from 1, or a letter if a label starts with a number.
 * @param {string[]} labels
 */
export function getOptionMarks(labels) {
  const hasNumericLabel = labels.some((label) => /^\P{L}*\p{N}/u.test(label));
  return labels.map((_, index) =>
    hasNumericLabel
      ? LETTERS[index % LETTERS.length].repeat(1 + Math.floor(index / LETTERS.length))
      : String(index + 1),
  );
}
