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

function pairRow({ lead, passages, words }, patterns) {
  const { parent, child } = lead;
  const directed = passages.every((passage) => passage.directed);
  const side = (sign, capture) =>
    make("span", { class: "end" }, make("i", {}, sign), shortUrl(capture.url), capture.when);
  const size = `${count(words, "word")} in ${count(passages.length, "passage")}`;
  return [
    make(
      "strong",
      { dir: "auto" },
      printable(child.title || parent.title || readableUrl(child.url)),
    ),
    side(directed ? "from" : "on", parent),
    side(directed ? "to" : "and", child),
    quoted(snippet(lead, patterns)),
    make("span", { class: "facts" }, tagsOf(passages), size),
  ];
}

function familyRow({ lead, passages }, patterns) {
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
    make("span", { class: "facts" }, tagsOf(passages), size),
  ];
}

const tagsOf = (passages) =>
  Object.keys(CATEGORIES)
    .filter((name) => passages.some(({ category }) => category === name))
    .map(categoryTag);

function whyEmpty(study, state, { found }) {
  const query = state.get("q")?.trim();
  if (found.passages.length) {
    const href = address(new URLSearchParams(), { q: query ?? null });
    const all = make("a", { href }, `Show all ${count(found.passages.length, "passage")}`);
    return ["No passage here passes these filters. ", all];
  }
  return [
    "No passage here matches. The explorer holds only text that two pages share",
    study.with_text < sum(study.totals, (row) => row.passages) && ", and not all of that",
    ". To search every page of the study, run ",
    command(isUrl(query) ? "trace DIR" : "trace DIR --text", query),
  ];
}

function drawSummary(state, results) {
  const { kept, groups, list, found, leftOut: absent } = results;
  const words = sum(kept, (passage) => passage.words);
  fill("total", `${count(kept.length, "passage")}, ${count(words, "word")}`);
  const more = `${absent.exact ? "" : "up to "}${count(absent.passages, "more such passage")}`;
  const notes = [found.note, absent.passages > 0 && `The study has ${more}, not in this report.`];
  fill("caveats", notes.filter(Boolean).join(" "));
  const tab = (name, ...nouns) => {
    const href = listAddress(state, { list: name });
    const label = count(groups[name].size, ...nouns);
    return make("a", { href, id: `list-${name}`, "aria-current": name === list }, label);
  };
  fill(
    "lists",
    tab("pairs", "pair of pages", "pairs of pages"),
    tab("families", "family", "families"),
  );
  byId("sort").value = state.get("sort") ?? "";
  byId("download").disabled = !kept.length;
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

function drawList(study, state, results, open) {
  const shown = pageOf(results, state);
  const [draw, group] = results.list === "families" ? [familyRow, "family"] : [pairRow, "pair"];
  const current = shown.rows.find(({ lead }) => lead[group] === open?.[group]);
  const rows = shown.rows.map((result, i) => {
    const attributes = {
      id: `result-${i}`,
      href: passageAddress(state, result.lead, { copies: null }),
      "aria-current": result === current,
      tabindex: result === (current ?? shown.rows[0]) ? 0 : -1,
    };
    return make("li", {}, make("a", attributes, draw(result, results.found.patterns)));
  });
  fill(
    "results",
    rows.length ? rows : make("li", { class: "note" }, whyEmpty(study, state, results)),
  );
  drawSummary(state, results);
  drawPager(state, shown);
}
