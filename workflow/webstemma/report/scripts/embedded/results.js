// The passages that match, gathered into pairs of pages or into families, and put in order.

const PAGE_ROWS = 50;
const NEARNESS = ["owners", "sites", "pages"];

/** Reuse between owners is lowest. */
const tierOf = ({ category, between }) =>
  (category === "reuse" ? 0 : NEARNESS.length) + NEARNESS.indexOf(between);

const byWords = (a, b) => b.words - a.words;
const bySpread = ({ lead: { family: a } }, { lead: { family: b } }) =>
  b.owners - a.owners || b.pages - a.pages;
const byOrigin = (a, b) => a.lead.family.origin.time - b.lead.family.origin.time;
const byAge = (a, b) => a.lead.child.time - b.lead.child.time;

/** Each order is a list of comparisons, of which the first that tells two results apart decides. */
function orderOf(sort, list, isSentence) {
  const [byScore, byTier] = [(a, b) => b.score - a.score, (a, b) => a.tier - b.tier];
  if (sort === "words") return [byWords];
  if (sort === "spread") return [bySpread, byWords];
  if (sort === "oldest") return [list === "families" ? byOrigin : byAge, byWords];
  if (list === "pairs") return [byScore, byTier, byWords];
  return [byScore, isSentence ? byOrigin : byTier, bySpread, byWords];
}

/** Its `lead` is the passage that it opens on. */
function resultOf(passages, scores) {
  const score = ({ id }) => scores[id] ?? 0;
  const ahead = (a, b) =>
    (score(b) - score(a) || tierOf(a) - tierOf(b) || b.directed - a.directed || byWords(a, b)) <= 0;
  const lead = passages.reduce((best, other) => (ahead(best, other) ? best : other));
  const words = sum(passages, (passage) => passage.words);
  return {
    lead,
    words,
    passages: passages.length,
    categories: passages.map(({ category }) => category),
    directed: passages.every(({ directed }) => directed),
    score: score(lead),
    tier: tierOf(lead),
  };
}

function findResults(study, state, found) {
  const { kept, counts } = applyFilters(found.passages, state);
  const groups = {
    pairs: groupBy(kept, (passage) => passage.pair),
    families: groupBy(kept, (passage) => passage.family),
  };
  const isSentence = Boolean(found.way) && found.way !== "terms";
  const usual = isSentence ? "families" : "pairs";
  const list = Object.hasOwn(groups, state.get("list")) ? state.get("list") : usual;
  const order = orderOf(state.get("sort"), list, isSentence);
  const rows = [...groups[list].values()].map((passages) => resultOf(passages, found.scores));
  rows.sort((a, b) => order.reduce((sign, compare) => sign || compare(a, b), 0));
  return {
    kept,
    counts,
    list,
    rows,
    sizes: { pairs: groups.pairs.size, families: groups.families.size },
    total: { passages: kept.length, words: sum(kept, ({ words }) => words) },
    unfiltered: found.passages.length,
    way: found.way,
    patterns: found.patterns,
    holders: found.holders,
    notes: [found.note, leftOutNote(study, state)],
  };
}

function pageOf(rows, state) {
  const last = Math.max(1, Math.ceil(rows.length / PAGE_ROWS));
  const page = Math.min(last, Math.max(1, parseInt(state.get("page")) || 1));
  return { page, last, rows: rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS) };
}
