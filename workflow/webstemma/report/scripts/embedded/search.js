// What was typed, as passages that match. Case, accents and punctuation do not count.

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTERS = String.raw`\p{L}\p{N}\p{M}`;
const WORD = new RegExp(`${UNSPACED}|(?:(?!${UNSPACED})[${LETTERS}])+`, "gu");
const URL_START = /^(https?:\/\/|[^\s/]+\.[^\s/]+\/)/i;

const SENTENCE_WORDS = 5; // so many are first looked for in a row
const PART_WORDS = 6; // so many in a row are a part of a sentence
const MOST_WORDS = 60;
const MOST_TERMS = 10;

/** The same for the spellings of one URL. */
function urlKey(url) {
  const [path, ...query] = readableUrl(url.replace(/#.*/s, "")).toLowerCase().split("?");
  const fields = query.join("?").replaceAll("+", " ").split("&").sort().join("&");
  return path.replace(/\/(index\.\w+)?$/, "") + (fields && `?${fields}`);
}

const ACCENTS = String.raw`\u0300-\u036f\u00ad`; // and the soft hyphen
const unaccented = (text) => text.normalize("NFD").replace(new RegExp(`[${ACCENTS}]`, "g"), "");

/** The Latin and Greek letters with accents, by their plain letter. */
const ACCENTED = groupBy(
  [...Array(0x2000).keys()]
    .map((code) => String.fromCharCode(code))
    .filter((letter) => /(?=\p{L})[\p{sc=Latin}\p{sc=Greek}]/u.test(letter)),
  (letter) => unaccented(letter).toLowerCase(),
);

/** The Simplified and Traditional forms of the report's Chinese characters, by each of them. */
const CHINESE = new Map();

function literal(text) {
  const one = (letter) => {
    const forms = CHINESE.get(letter) ?? ACCENTED.get(unaccented(letter).toLowerCase());
    return forms ? `[${forms.join("")}]` : letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  };
  return [...text.normalize()].map(one).join(`[${ACCENTS}]*`);
}

const inARow = (words) => new RegExp(words.map(literal).join("[^\\p{L}\\p{N}]*"), "iu");

/** A term keeps its signs, as in C#, and matches where a word starts. */
function termPattern(term) {
  const own = literal(term);
  const isSpaced = new RegExp(`^(?!${UNSPACED})[${LETTERS}]`, "u").test(term);
  // Looking behind only after a match is many times quicker than at every character.
  return new RegExp(isSpaced ? `${own}(?<![${LETTERS}]${own})` : own, "iu");
}

function termsOf(query) {
  const bare = (term) => term.replace(/^[("'“‘,;]+|[)"'”’,;:.!?*]+$/g, "");
  const parts = (term) => (URL_START.test(term) ? urlKey(term) : term.split(/[,;]/).map(bare));
  return query.split(/\s+/).flatMap(parts).filter(Boolean);
}

const keyOf = (capture) => (capture.key ??= urlKey(capture.url));
const inPage = (pattern, capture) =>
  pattern.test(keyOf(capture)) || pattern.test(capture.title ?? "");
const inPages = (pattern, { parent, child }) => inPage(pattern, parent) || inPage(pattern, child);
const inText = (pattern, passage) => sidesOf(passage).some((side) => pattern.test(side));
const inOrigin = (pattern, { family }) => pattern.test(family.wording ?? "");

// A way of matching has a `score`, which is 0 for no match, and the `patterns` to highlight.

/** An origin has most of its family's text but not every sentence, so those that do come first. */
function byPhrase(words) {
  const phrase = inARow(words);
  const score = (passage) =>
    inText(phrase, passage) ? 2 + inOrigin(phrase, passage) : Number(inPages(phrase, passage));
  return { score, patterns: [phrase], isSentence: true };
}

function byOriginsWording(words) {
  const phrase = inARow(words);
  const note = "Only the earliest capture has these very words. These are its copies.";
  const score = (passage) => Number(inOrigin(phrase, passage));
  return { score, patterns: [], note, isSentence: true };
}

function byParts(words) {
  const starts = [...words.keys()].filter((i) => i % 3 === 0 && i + PART_WORDS < words.length);
  const parts = [...starts.map((i) => words.slice(i, i + PART_WORDS)), words.slice(-PART_WORDS)];
  const patterns = parts.map(inARow);
  const score = (passage) => patterns.filter((part) => inText(part, passage)).length;
  const note = `No passage has all of this. These have ${PART_WORDS} or more of its words in a row.`;
  return { score, patterns, note, isSentence: true };
}

/** The very page comes first, then URLs and titles, then the words in a row, then the rest. */
function byTerms(query, words) {
  const terms = termsOf(query);
  const patterns = terms.map(termPattern);
  const phrase = terms.length > 1 && words.length > 1 && inARow(words);
  const score = (passage) => {
    const rest = patterns.filter((pattern) => !inPages(pattern, passage));
    if (!rest.length) {
      return [passage.parent, passage.child].some((one) => terms.includes(keyOf(one))) ? 4 : 3;
    }
    if (!rest.every((pattern) => inText(pattern, passage))) return 0;
    return phrase && inText(phrase, passage) ? 2 : 1;
  };
  return { score, patterns: phrase ? [phrase, ...patterns] : patterns };
}

const isUrl = (query) => URL_START.test(query) && !/\s/.test(query);

/** From the strictest to the loosest. */
function* waysToMatch(query) {
  const every = query.replaceAll("\u00ad", "").match(WORD) ?? [];
  const words = every.slice(0, MOST_WORDS);
  const isQuoted = /^["“].*["”]$/s.test(query) && words.length > 0;
  if (isQuoted || (words.length >= SENTENCE_WORDS && !isUrl(query))) {
    const note = every.length > MOST_WORDS && `These have its first ${MOST_WORDS} words.`;
    yield { ...byPhrase(words), note };
    yield byOriginsWording(words);
    if (isQuoted) return;
    if (words.length > PART_WORDS) yield byParts(words);
  }
  const terms = termsOf(query).length;
  if (terms > 0 && terms <= MOST_TERMS) yield byTerms(query, words);
  if (isUrl(query) && query.includes("?")) {
    const note = "No page has this query string. These match the rest of the URL.";
    yield { ...byTerms(query.split("?")[0], []), note };
  }
}

/** The `passages` that match, their `scores` by id, and the way in which they were found. */
async function search(study, query) {
  if (!query) return { passages: study.passages, scores: [], patterns: [] };
  await loadTexts(study, study.passages);
  for (const forms of CHINESE.size ? [] : (study.chinese_forms ?? [])) {
    for (const form of forms) CHINESE.set(form, [...forms]);
  }
  for (const way of waysToMatch(query)) {
    const scores = study.passages.map(way.score);
    const passages = study.passages.filter(({ id }) => scores[id]);
    if (passages.length) return { ...way, passages, scores };
  }
  return { passages: [], scores: [], patterns: [] };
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
