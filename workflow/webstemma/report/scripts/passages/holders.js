// The pages that have what was searched for. For a sentence, the first of them is the answer.

const HOLDER_HEADINGS = {
  phrase: "First capture with these words",
  similar: "No page has these very words. First capture with much the same",
};

function holderLink(state, { url, snapshot, when, title }) {
  const href = address(state, { view: url, at: snapshot, passage: null });
  const name = title && make("span", { class: "title", dir: "auto" }, printable(title));
  return make(
    "a",
    { href, class: "holder" },
    make("time", {}, when ?? snapshot),
    shortUrl(url),
    name,
  );
}

function drawHolders(source, state, { holders, way, total }) {
  byId("holders").hidden = !holders?.count;
  if (!holders?.count) return;
  const [heading, { rows, doubts }] = [HOLDER_HEADINGS[way], holders];
  const pages = `${count(holders.count, "page")}${source.isWhole ? "" : " in this report"}`;
  const listed = rows.length < holders.count ? `; the first ${rows.length} are listed` : "";
  const list = make(
    "details",
    { open: !heading && !total.passages ? "" : null },
    make("summary", {}, `${pages} ${holders.count > 1 ? "have" : "has"} them${listed}`),
    make(
      "ul",
      {},
      rows.map((row) => make("li", {}, holderLink(state, row))),
    ),
  );
  const limit = !source.isWhole && [
    "Text that this report lacks may be older. To search every page, run ",
    serveCommand(),
  ];
  fill(
    "holders",
    heading && [
      make("h3", { class: "eyebrow" }, heading),
      make("p", { id: "first-holder" }, holderLink(state, rows[0])),
      doubts.length > 0 && make("p", { class: "doubts" }, printable(doubts.join(" "))),
      limit && make("p", { class: "facts" }, limit),
    ],
    (!heading || holders.count > 1) && list,
  );
}
