// What was typed, as patterns. As in the study's index, case, accents and punctuation do not count.

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTERS = String.raw`\p{L}\p{N}\p{M}`;
const WORD = new RegExp(`${UNSPACED}\\p{M}*|(?:(?!${UNSPACED})[${LETTERS}])+`, "gu");
const IS_UNSPACED = new RegExp(`^${UNSPACED}`, "u");
const URL_START = /^(https?:\/\/|[^\s/]+\.[^\s/]+\/)/i;

const SENTENCE_WORDS = 5; // so many are first looked for in a row
const PART_WORDS = 6; // so many in a row are a part of a sentence
const MOST_WORDS = 60;
const MOST_TERMS = 10;

/** `plain` maps a character to the index's spelling, and `written` a spelling to its characters. */
const SPELLINGS = { plain: {}, written: new Map(), ignored: "" };

function learnSpellings(plain) {
  const written = groupBy(Object.keys(plain), (character) => plain[character]);
  const ignored = written.get("").map((one) => `\\u{${one.codePointAt(0).toString(16)}}`);
  Object.assign(SPELLINGS, { plain, written, ignored: ignored.join("") });
}

/** Each string has the Simplified and Traditional forms of one character. */
function learnChinese(groups) {
  for (const forms of groups) for (const form of forms) SPELLINGS.written.set(form, [...forms]);
}

function wordsOf(text) {
  const respelled = [...text.normalize()].map((one) => SPELLINGS.plain[one] ?? one.toLowerCase());
  return respelled.join("").match(WORD) ?? [];
}

/** One character may stand for several letters, as ß does. It is matched at the first of them. */
function wordPattern(word) {
  const letters = [...word];
  const forms = (start, end) =>
    end > letters.length
      ? ""
      : (SPELLINGS.written.get(letters.slice(start, end).join("")) ?? []).join("");
  const one = (letter, i) => {
    const own = `[${letter}${[1, 2, 3].map((size) => forms(i, i + size)).join("")}]`;
    const spans = [
      [i - 1, i + 1],
      [i - 1, i + 2],
      [i - 2, i + 1],
    ].filter(([start]) => start >= 0);
    const covering = spans.map((span) => forms(...span)).join("");
    return covering ? `(?:${own}|(?<=[${covering}]))` : own;
  };
  return letters.map(one).join(`[${SPELLINGS.ignored}]*`) + `[${SPELLINGS.ignored}]*`;
}

/** The words in a row, from where a word starts, and then `ending`. */
function inARow(words, ending = IS_UNSPACED.test(words.at(-1)) ? "" : `(?![${LETTERS}])`) {
  const pieces = words.map((word, i) => {
    const [own, isSpaced] = [wordPattern(word), !IS_UNSPACED.test(word)];
    // Looking behind only after a match is many times quicker than at every character.
    if (!i) return isSpaced ? `${own}(?<!(?!${UNSPACED})[${LETTERS}]${own})` : own;
    return `[^\\p{L}\\p{N}]${isSpaced && !IS_UNSPACED.test(words[i - 1]) ? "+" : "*"}${own}`;
  });
  return new RegExp(pieces.join("") + ending, "iu");
}

/** A term may be the start of a longer word, and keeps a sign as in C#. */
const termPattern = (term) => inARow(wordsOf(term), term.match(/[#+]*$/)[0].replaceAll("+", "\\+"));

/** The same for the spellings of one URL. */
function urlKey(url) {
  const [path, ...query] = readableUrl(url.replace(/#.*/s, "")).toLowerCase().split("?");
  const fields = query.join("?").replaceAll("+", " ").split("&").sort().join("&");
  return path.replace(/\/(index\.\w+)?$/, "") + (fields && `?${fields}`);
}

function termsOf(text) {
  const parts = (term) => (URL_START.test(term) ? urlKey(term) : term.split(/[,;，、；]/));
  const terms = text.split(/\s+/).flatMap(parts);
  return terms
    .filter((term) => wordsOf(term).length)
    .map((term) => term.replace(/[).!?*"”]+$/, ""));
}

/** How to look for it: as a `phrase`, and failing that by its `terms`. Either may be empty. */
function readQuery(state) {
  const text = state.get("q")?.trim() ?? "";
  const [words, terms] = [wordsOf(text), termsOf(text)];
  const isUrl = URL_START.test(text) && !/\s/.test(text);
  const isQuoted = /^["“«「].*["”»」]$/s.test(text);
  const isPhrase = isQuoted || (words.length >= SENTENCE_WORDS && !isUrl);
  return {
    text,
    isUrl,
    isQuoted,
    isCut: words.length > MOST_WORDS,
    phrase: isPhrase ? words.slice(0, MOST_WORDS) : [],
    terms: isQuoted || terms.length > MOST_TERMS ? [] : terms,
  };
}

/** Patterns for the parts of a sentence, which another wording of it may have. */
function partPatterns(words) {
  const starts = [...words.keys()].filter((i) => i % 3 === 0 && i + PART_WORDS < words.length);
  const parts = [...starts.map((i) => words.slice(i, i + PART_WORDS)), words.slice(-PART_WORDS)];
  return parts.map((part) => inARow(part));
}

/** The first match of the first pattern that has one, in any of some texts. */
function firstMatch(patterns, texts) {
  for (const pattern of patterns) {
    for (const [which, text] of texts.entries()) {
      const found = pattern.exec(text);
      if (found) return { which, text, start: found.index, end: found.index + found[0].length };
    }
  }
}
