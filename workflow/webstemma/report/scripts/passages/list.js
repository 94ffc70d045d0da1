// The list of results, and what is said above it.

function snippet(passage, patterns) {
  const found = firstMatch(patterns, sidesOf(passage));
  if (!found) return null;
  const { text, start, end } = found;
  const before =
    start > 40 ? text.slice(start - 40, start).replace(/^\S*\s?/, "…") : text.slice(0, start);
  return [before, make("mark", {}, text.slice(start, end)), text.slice(end, end + 160)];
}

const quoted = (words) => words && make("span", { class: "quote", dir: "auto" }, words);

function pairRow({ lead, passages, words, categories, directed }, patterns) {
  const { parent, child } = lead;
  const side = (sign, capture) =>
    make("span", { class: "end" }, make("i", {}, sign), shortUrl(capture.url), capture.when);
  const size = `${count(words, "word")} in ${count(passages, "passage")}`;
  return [
    make(
      "strong",
      { dir: "auto" },
      printable(child.title || parent.title || readableUrl(child.url)),
    ),
    side(directed ? "from" : "on", parent),
    side(directed ? "to" : "and", child),
    quoted(snippet(lead, patterns)),
    make("span", { class: "facts" }, tagsOf(categories), size),
  ];
}

function familyRow({ lead, categories }, patterns) {
  const { opening, origin, pages, owners, words, first_pages: first } = lead.family;
  const size = [count(words, "word"), count(pages, "page"), count(owners, "owner")].join(" · ");
  return [
    quoted(snippet(lead, patterns) ?? opening),
    make(
      "span",
      { class: "end" },
      make("i", {}, first > 1 ? "on" : "first"),
      shortUrl(origin.url),
      origin.when,
    ),
    make("span", { class: "facts" }, tagsOf(categories), size),
  ];
}

const tagsOf = (categories) =>
  Object.keys(CATEGORIES)
    .filter((name) => categories.includes(name))
    .map(categoryTag);

function whyEmpty(source, state, { unfiltered, holders }) {
  if (unfiltered) {
    const href = address(new URLSearchParams(), { q: state.get("q") });
    const all = make("a", { href }, `Show all ${count(unfiltered, "passage")}`);
    return ["No passage here passes these filters. ", all];
  }
  if (source.isWhole) {
    return holders?.count ? "No two pages share a passage with these words." : "No page matches.";
  }
  return [
    "No passage here matches. The report holds text that two pages share, and only some whole ",
    "pages. To search every page of the study, run ",
    serveCommand(),
  ];
}

function drawSummary(state, { total, sizes, list, notes }) {
  fill("total", `${count(total.passages, "passage")}, ${count(total.words, "word")}`);
  fill("caveats", notes.filter(Boolean).join(" "));
  const tab = (name, ...nouns) => {
    const href = listAddress(state, { list: name });
    const label = count(sizes[name], ...nouns);
    return make("a", { href, id: `list-${name}`, "aria-current": name === list }, label);
  };
  fill(
    "lists",
    tab("pairs", "pair of pages", "pairs of pages"),
    tab("families", "family", "families"),
  );
  byId("sort").value = state.get("sort") ?? "";
  byId("download").disabled = !total.passages;
}

function drawPager(state, { page, last }) {
  const turn = (id, label, to) => {
    const href = listAddress(state, { page: to > 1 ? to : null });
    return make("a", { id, href: to >= 1 && to <= last ? href : null }, label);
  };
  const place = make("span", {}, `Page ${number(page)} of ${number(last)}`);
  fill(
    "pager",
    turn("page-before", "Previous", page - 1),
    place,
    turn("page-after", "Next", page + 1),
  );
  byId("pager").hidden = last === 1;
}

const isSamePair = (a, b) => isSameCapture(a.parent, b.parent) && isSameCapture(a.child, b.child);
const isSameFamily = (a, b) => a.family.family === b.family.family;

function drawList(source, state, results, open) {
  const [draw, isSame] =
    results.list === "families" ? [familyRow, isSameFamily] : [pairRow, isSamePair];
  const current = open && results.rows.find(({ lead }) => isSame(lead, open));
  const rows = results.rows.map((result, i) => {
    const attributes = {
      id: `result-${i}`,
      href: passageAddress(state, result.lead, { copies: null }),
      "aria-current": result === current,
      tabindex: result === (current ?? results.rows[0]) ? 0 : -1,
    };
    return make("li", {}, make("a", attributes, draw(result, results.patterns)));
  });
  fill(
    "results",
    rows.length ? rows : make("li", { class: "note" }, whyEmpty(source, state, results)),
  );
  drawSummary(state, results);
  drawPager(state, results);
}
