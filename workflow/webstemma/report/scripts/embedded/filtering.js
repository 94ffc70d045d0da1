// The report's passages that pass the filters, and how many each value of a menu would leave.

/** For a passage: the keys of the filters that it fails. */
function failures(state) {
  const active = activeFilters(state).map((key) => [key, new Set(state.getAll(key))]);
  return (passage) =>
    active
      .filter(([key, wanted]) => !FILTERS[key].of(passage).some((value) => wanted.has(value)))
      .map(([key]) => key);
}

/** Each menu's counts are taken under all filters but its own. */
function applyFilters(passages, state) {
  const [failed, kept] = [failures(state), []];
  const counts = Object.fromEntries(MENUS.map((key) => [key, new Map()]));
  for (const passage of passages) {
    const keys = failed(passage);
    if (keys.length > 1) continue;
    if (!keys.length) kept.push(passage);
    for (const key of keys.length ? keys : MENUS) {
      for (const value of FILTERS[key].of(passage)) {
        counts[key]?.set(value, (counts[key].get(value) ?? 0) + 1);
      }
    }
  }
  return { kept, counts };
}

/** Says how many of the passages that the report left out may pass the filters. */
function leftOutNote(study, state) {
  const known = new URLSearchParams([...state].filter(([key]) => FILTERS[key]?.totalled));
  const failed = failures(known);
  const passing = (rows) => rows.filter((row) => !failed(row).length);
  const passages =
    sum(passing(study.totals), (row) => row.passages) - passing(study.passages).length;
  const exact = !state.has("q") && activeFilters(state).length === activeFilters(known).length;
  const more = `${exact ? "" : "up to "}${count(passages, "more such passage")}`;
  return passages > 0 && `The study has ${more}, not in this report.`;
}
