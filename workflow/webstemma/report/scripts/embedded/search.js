// The report's passages and pages that match what was typed.

const keyOf = (capture) => (capture.key ??= urlKey(capture.url));
const inName = (pattern, capture) =>
  pattern.test(keyOf(capture)) || pattern.test(capture.title ?? "");
const inNames = (pattern, { parent, child }) => inName(pattern, parent) || inName(pattern, child);
const inText = (pattern, passage) => sidesOf(passage).some((side) => pattern.test(side));
const inOrigin = (pattern, { family }) => pattern.test(family.wording ?? "");

// A way of matching has a `score` for a passage, which is 0 for no match, the `patterns` to
// highlight, and a function that lists the `captures` that match.

/** An origin has most of its family's text but not every sentence, so those that do come first. */
function byPhrase(study, { phrase: words, isCut }) {
  const phrase = inARow(words);
  const score = (passage) =>
    2 * inText(phrase, passage) + inOrigin(phrase, passage) || inNames(phrase, passage) / 2;
  const captures = (passages) => [
    ...capturesInPassages(phrase, passages),
    ...capturesInPages(study, (_, text) => phrase.test(text)),
  ];
  const note = isCut && `These have its first ${MOST_WORDS} words.`;
  return { way: "phrase", score, captures, patterns: [phrase], note };
}

function byParts(words) {
  const patterns = partPatterns(words);
  const score = (passage) => patterns.filter((part) => inText(part, passage)).length;
  const note = `No passage has all of this. These have ${PART_WORDS} or more of its words in a row.`;
  return { way: "similar", score, captures: () => [], patterns, note };
}

/** The very page comes first, then URLs and titles, then the words in a row, then the rest. */
function byTerms(study, terms) {
  const patterns = terms.map(termPattern);
  const phrase = terms.length > 1 && inARow(terms.flatMap(wordsOf));
  const score = (passage) => {
    const rest = patterns.filter((pattern) => !inNames(pattern, passage));
    if (!rest.length) {
      return [passage.parent, passage.child].some((one) => terms.includes(keyOf(one))) ? 4 : 3;
    }
    if (!rest.every((pattern) => inText(pattern, passage))) return 0;
    return phrase && inText(phrase, passage) ? 2 : 1;
  };
  const hasAll = (capture, text) => patterns.every((one) => inName(one, capture) || one.test(text));
  const captures = () => capturesInPages(study, hasAll);
  return { way: "terms", score, captures, patterns: phrase ? [phrase, ...patterns] : patterns };
}

/** From the strictest to the loosest. */
function* waysToMatch(study, query) {
  const { text, phrase, terms, isUrl, isQuoted } = query;
  // A few names in a script without spaces count as many words, but are no sentence.
  const areFew = terms.length < SENTENCE_WORDS;
  if (phrase.length) yield byPhrase(study, query);
  if (terms.length && areFew) yield byTerms(study, terms);
  if (phrase.length > PART_WORDS && !isQuoted) yield byParts(phrase);
  if (terms.length && !areFew) yield byTerms(study, terms);
  if (isUrl && text.includes("?")) {
    const note = "No page has this query string. These match the rest of the URL.";
    yield { ...byTerms(study, termsOf(text.split("?")[0])), note };
  }
}

/** The `passages` that match, their `scores` by id, their pages, and the way that found them. */
async function search(study, query) {
  if (!query.text) return { passages: study.passages, scores: [], patterns: [] };
  await loadAll(study);
  for (const way of waysToMatch(study, query)) {
    const scores = study.passages.map(way.score);
    const passages = study.passages.filter(({ id }) => scores[id]);
    const holders = holdersAmong(study, way.captures(passages));
    if (passages.length || holders.count) return { ...way, passages, scores, holders };
  }
  return { passages: [], scores: [], patterns: [] };
}
