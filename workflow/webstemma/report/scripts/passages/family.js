// A text's origin, its spread over time, and every copy. A copy is one row, and all of it one link.

const TREE_ROWS = 200;
const TREE_DEPTH = 8;
const LABELLED_BARS = 8;

function drawSpread(snapshots, pages) {
  const bar = (name, i) => {
    const isLabelled = snapshots.length <= LABELLED_BARS || i === 0 || i === snapshots.length - 1;
    const style = { height: `${(34 * pages[i]) / pages.at(-1)}px` };
    return make(
      "li",
      { title: `${count(pages[i], "page")} by ${name}` },
      make("b", {}, isLabelled && number(pages[i])),
      make("i", { style }),
      make("span", {}, isLabelled && name),
    );
  };
  const bars = make("ol", {}, snapshots.map(bar));
  return make("div", { id: "spread" }, bars, make("p", {}, "Pages that it had reached"));
}

const originLabel = ({ first_pages: first }) =>
  first > 1 ? `one of the ${number(first)} earliest` : "earliest capture";

function drawCopy(state, { capture, passage, lines, place }, open) {
  const link = !passage ? "indirect" : passage.directed ? "arrow" : "undirected";
  const guides = lines.map((goesOn, i) => {
    const own = i === lines.length - 1 ? ` branch ${link}` : "";
    return make("span", { class: `guide${goesOn ? " through" : ""}${own}` });
  });
  const facts = passage
    ? [
        passage.directed ? passage.direction : "direction unknown",
        ` · ${percentOf(passage.similarity)}% `,
        categoryTag(passage.category),
      ]
    : [place ? "has it within another passage" : originLabel(open.family)];
  const parts = [
    guides,
    make("time", {}, capture.when),
    make(
      "span",
      { class: "about" },
      shortUrl(capture.url),
      make("span", { class: "facts" }, facts),
    ),
  ];
  const isOrigin = !place && open.family.first_pages === 1;
  if (!passage) {
    const href = address(state, { ...NOTHING_OPEN, view: capture.url, at: capture.snapshot });
    const page = { class: isOrigin ? "copy page origin" : "copy page", href, tabindex: -1 };
    return make("li", {}, make("a", page, parts));
  }
  const attributes = {
    class: "copy",
    id: `copy-${place}`,
    href: passageAddress(state, passage),
    "aria-current": passage === open,
    tabindex: passage === open ? 0 : -1,
  };
  return make("li", {}, make("a", attributes, parts));
}

function familyNotes(snapshots, open, results) {
  const { first_pages: first, origin, passages, held } = open.family;
  const holder = results?.way === "phrase" && results.holders.rows[0];
  const later =
    holder &&
    snapshots.indexOf(origin.snapshot) < snapshots.indexOf(holder.snapshot) &&
    `The earliest capture has most of this text, but not the words that you searched for. Those first appear in ${holder.snapshot}.`;
  const doubt = `${number(first)} pages had it in ${origin.when}, and any may be the origin.`;
  const absent = passages > held.length && [
    `The tree and the chart lack ${count(passages - held.length, "copy", "copies")}. For all, run `,
    serveCommand(),
  ];
  const notes = [later, first > 1 && doubt, absent].filter(Boolean);
  return notes.map((note) => make("p", { class: "note" }, note));
}

function drawFamily({ snapshots }, state, open, results) {
  const { family } = open;
  const rows = treeRows(familyTree(family), TREE_DEPTH);
  const reach = Math.max(TREE_ROWS, rows.findIndex((row) => row.passage === open) + 1);
  const shown = state.has("copies") ? rows : rows.slice(0, reach);
  const all = { id: "all-copies", href: passageAddress(state, open, { copies: "all" }) };
  const more =
    shown.length < rows.length && make("a", all, `Show ${number(rows.length - shown.length)} more`);
  const size = ["word", "page", "site", "owner"].map((noun) => count(family[`${noun}s`], noun));
  const heading = make(
    "div",
    {},
    make("h3", { class: "eyebrow" }, `Family ${family.family}: one text and its copies`),
    quoted(family.opening),
    make("p", { class: "facts" }, size.join(" · ")),
  );
  fill("family-heading", heading, drawSpread(family.stops, spreadOver(family.stops, rows)));
  fill(
    "copies",
    shown.map((row) => drawCopy(state, row, open)),
    more && make("li", { class: "note" }, more),
  );
  fill("family-notes", familyNotes(snapshots, open, results));
}
