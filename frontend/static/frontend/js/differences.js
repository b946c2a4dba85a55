/** Finding what differs between two phrases. */

/** @typedef {{text: string, differs: boolean}} Piece */

const graphemes = new Intl.Segmenter(undefined, { granularity: "grapheme" });

/**
 * For each side, which items lie outside a longest common subsequence.
 * @param {string[]} a
 * @param {string[]} b
 * @returns {[boolean[], boolean[]]}
 */
function unmatched(a, b) {
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const [inA, inB] = [a.map(() => true), b.map(() => true)];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) inA[i++] = inB[j++] = false;
    else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  return [inA, inB];
}

/**
 * @param {string[]} items
 * @param {boolean[]} flags
 */
function joinRuns(items, flags) {
  /** @type {Piece[]} */
  const pieces = [];
  items.forEach((text, index) => {
    const last = pieces.at(-1);
    if (last?.differs === flags[index]) last.text += text;
    else pieces.push({ text, differs: flags[index] });
  });
  return pieces;
}

/**
 * Whole words, with the spaces between two that differ.
 * @param {string[]} tokens words at even places, and what parts them at odd ones
 * @param {boolean[]} wordFlags
 */
function byWord(tokens, wordFlags) {
  const flags = tokens.map((_, index) => wordFlags[index >> 1] && wordFlags[(index + 1) >> 1]);
  return joinRuns(tokens, flags);
}

/**
 * Marks letters where the phrases are nearly the same string, and otherwise words.
 * Phrases with nothing in common get no marks, since marking everything says nothing.
 * @param {string} source
 * @param {string} target
 * @returns {[Piece[], Piece[]]}
 */
export function differences(source, target) {
  const tokens = [source, target].map((phrase) => phrase.split(/(\s+)/));
  const words = tokens.map((side) => side.filter((_, index) => index % 2 === 0));
  const wordFlags = unmatched(words[0], words[1]);
  const onlyAddsWords = wordFlags.some((flags) => !flags.includes(true));

  const letters = [source, target].map((phrase) => Array.from(graphemes.segment(phrase), (part) => part.segment));
  const letterFlags = unmatched(letters[0], letters[1]);
  const changedLetters = Math.max(...letterFlags.map((flags) => flags.filter(Boolean).length));
  const changedWords = Math.max(...words.map((side, n) => side.filter((_, i) => wordFlags[n][i]).join("").length));
  const isInside = letterFlags.some((flags, n) => !flags.includes(true) && joinRuns(letters[1 - n], letterFlags[1 - n]).length <= 4);

  if (!onlyAddsWords && (changedLetters <= changedWords / 3 || isInside)) {
    return [joinRuns(letters[0], letterFlags[0]), joinRuns(letters[1], letterFlags[1])];
  }
  if (wordFlags[0].includes(false)) return [byWord(tokens[0], wordFlags[0]), byWord(tokens[1], wordFlags[1])];
  return [[{ text: source, differs: false }], [{ text: target, differs: false }]];
}
