// The records that both sources of data give, as objects that point to each other.

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, i) => {
    const row = {};
    for (const name of names) row[name] = columns[name][i];
    return row;
  });
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

/** Passages and the study's totals have these in common, so the same filters apply to both. */
function withKind(row, sameOwner, sameSite) {
  row.between = sameSite ? "pages" : sameOwner ? "sites" : "owners";
  row.directed = row.direction !== "unknown";
  return row;
}

/** Each passage points to its captures, its `pair` and its `family`, which list all those `held`. */
function linkedPassages(tables) {
  const captures = rowsOf(tables.captures);
  const families = new Map();
  for (const row of rowsOf(tables.families)) {
    families.set(row.family, {
      ...row,
      origin: captures[row.origin],
      stops: tables.stops,
      held: [],
    });
  }
  const pairs = new Map();
  return rowsOf(tables.passages).map((passage, id) => {
    const key = passage.parent * captures.length + passage.child;
    if (!pairs.has(key)) pairs.set(key, { held: [] });
    const [parent, child, since] = [passage.parent, passage.child, passage.since].map(
      (row) => captures[row],
    );
    const [pair, family] = [pairs.get(key), families.get(passage.family)];
    Object.assign(passage, { id, parent, child, since, pair, family, new: child.snapshot });
    pair.held.push(passage);
    family.held.push(passage);
    const sameOwner = passage.parent_owner === passage.child_owner;
    return withKind(passage, sameOwner, parent.site === child.site);
  });
}

const isSameCapture = (a, b) => a.url === b.url && a.snapshot === b.snapshot;

/** The child's words, and the parent's if they differ. The server may give only a `wording`. */
function sidesOf({ text, wording }) {
  if (!text) return wording ? [wording] : [];
  const side = (n) => text.runs.map((run) => (Array.isArray(run) ? run[n] : run)).join("");
  return (text.sides ??= text.runs.some(Array.isArray) ? [side(2), side(1)] : [side(2)]);
}

/** Keeps the last answer, so that opening a passage neither searches nor sorts again. */
function lastAnswer() {
  let last = {};
  return (key, compute) => (last.key === key ? last : (last = { key, answer: compute() })).answer;
}
