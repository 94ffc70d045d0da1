// A family as a tree: its origin, and under each page the passages that match it.

/** The order does not depend on that in which a source of data lists the passages. */
const byTime = ({ capture: a, passage: p }, { capture: b, passage: q }) =>
  a.time - b.time || (a.url > b.url) - (a.url < b.url) || p?.child_start - q?.child_start || 0;

function descendsFrom(node, ancestor) {
  while (node && node !== ancestor) node = node.above;
  return Boolean(node);
}

/** A node has a `capture`, and the `passage` in which that has the text, if the family has one. */
function familyTree(family) {
  const node = (capture, passage) => ({ capture, passage, below: [] });
  const hang = (low, high) => (low.above = high).below.push(low);
  const root = node(family.origin);
  const copies = family.held.map((passage) => node(passage.child, passage)).sort(byTime);
  const byPage = groupBy([root, ...copies], ({ capture }) => capture.page);
  for (const copy of copies) {
    const { parent, since } = copy.passage;
    const known = byPage.get(parent.page) ?? [];
    let source = known.find((one) => one.capture.time <= parent.time && !descendsFrom(one, copy));
    if (source && !source.passage && source !== root && since.time < source.capture.time) {
      source.capture = since;
    }
    if (!source) {
      // It has the text inside a longer or shorter passage, which is of another family. The
      // capture that was copied need not be its first with the text.
      hang((source = node(since)), root);
      byPage.set(parent.page, [...known, source]);
    }
    hang(copy, source);
  }
  return root;
}

/** The nodes from top to bottom. `lines` says at which depths a line runs on past a node. */
function treeRows(root, deepest) {
  const rows = [];
  const waiting = [[root, []]];
  while (waiting.length) {
    const [node, lines] = waiting.pop();
    rows.push({ ...node, lines, place: rows.length });
    const latestFirst = [...node.below].sort(byTime).reverse();
    latestFirst.forEach((low, i) => waiting.push([low, [...lines, i > 0].slice(-deepest)]));
  }
  return rows;
}

/** How many pages had had the text by each stop of the timeline. */
function spreadOver(stops, rows) {
  const pages = groupBy(rows, ({ capture }) => capture.page).values();
  const firsts = [...pages].map((own) => Math.min(...own.map(({ capture }) => capture.stop)));
  return stops.map((_, stop) => firsts.filter((first) => first <= stop).length);
}
