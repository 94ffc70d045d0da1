// The pages that have the words that were searched for, each with the first capture that does.

const LISTED_HOLDERS = 50;

/** `older` lists the parts of a text that its page had before, with the first capture of each. */
function capturesWith(phrase, text, capture, older) {
  if (!phrase.test(text)) return [];
  const characters = (part) => [...part].length; // as the study counts them
  const earlier = [...text.matchAll(new RegExp(phrase, "giu"))].flatMap((found) => {
    const start = characters(text.slice(0, found.index));
    const end = start + characters(found[0]);
    const parts = older.filter(([first, last]) => first <= start && end <= last);
    return parts.map(([, , snapshot, url]) => ({ title: capture.title, snapshot, url }));
  });
  return [capture, ...earlier];
}

/** The captures in which these passages, or their families' origins, have the phrase. */
function capturesInPassages(phrase, passages) {
  const ofSides = (passage) => {
    if (!passage.text) return [];
    const [sides, { older }] = [sidesOf(passage), passage.text];
    const child = { ...passage.child, took: passage.directed };
    return [
      ...capturesWith(phrase, sides.at(-1), passage.parent, older.parent),
      ...capturesWith(phrase, sides[0], child, older.child),
    ];
  };
  const ofOrigin = ({ wording = "", origin, older }) =>
    capturesWith(phrase, wording, origin, older);
  const families = new Set(passages.map(({ family }) => family));
  return [...passages.flatMap(ofSides), ...[...families].flatMap(ofOrigin)];
}

/** The captures of the report's whole pages that pass a test of a capture and its text. */
const capturesInPages = (study, holds) =>
  study.pages.flatMap(({ record, texts }) =>
    record.captures.filter((capture) => holds(capture, texts[capture.version])),
  );

/** A page that is known to have taken the text comes after the others of its time. */
function holdersAmong(study, captures) {
  const areDated = captures.every((capture) => capture.is_dated);
  const timeOf = ({ when: date, snapshot }) =>
    areDated ? Date.parse(date) : study.snapshots.indexOf(snapshot);
  const firstOf = (own) => {
    const first = own.reduce((a, b) => (timeOf(b) < timeOf(a) ? b : a));
    const time = timeOf(first);
    return { ...first, time, took: own.some((one) => one.took && timeOf(one) === time) };
  };
  const pages = [...groupBy(captures, ({ url }) => urlKey(url)).values()].map(firstOf);
  pages.sort((a, b) => a.time - b.time || a.took - b.took || (a.url < b.url ? -1 : 1));
  const tied = pages.slice(1).filter(({ time, took }) => time === pages[0].time && !took).length;
  const doubt = `${count(tied, "other page")} had it then too, and nothing shows which was first.`;
  return { rows: pages.slice(0, LISTED_HOLDERS), count: pages.length, doubts: tied ? [doubt] : [] };
}
