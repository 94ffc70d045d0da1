// What a page took, apart from what it gave.

const FIRST_RELATIVES = 8;

/** For each source, the words of this version that came from it. */
function sourcesOf(pieces) {
  const taken = pieces.filter(({ passage }) => passage);
  const byPage = groupBy(taken, (piece) => shadeOf(piece) + piece.passage.parent_url);
  const source = (own) => {
    const { passage } = own.reduce((a, b) => (b.words > a.words ? b : a));
    return {
      ...passage,
      url: passage.parent_url,
      snapshot: passage.old,
      directed: passage.direction !== "unknown",
      words: wordsIn(own),
      passages: new Set(own.map((piece) => piece.passage)).size,
    };
  };
  return [...byPage.values()].map(source);
}

function drawRelatives(state, id, heading, empty, relatives) {
  const row = (relative) => {
    const { url, snapshot, category, words, passages } = relative;
    const size = `${count(words, "word")} in ${count(passages, "passage")}`;
    const link = make(
      "a",
      { href: address(state, { passage: keyOfRow(relative) }) },
      make("span", { class: "end" }, shortUrl(url), snapshot),
      make("span", { class: "facts" }, categoryTag(category), size),
    );
    return make("li", {}, link);
  };
  const rows = relatives.sort((a, b) => b.words - a.words).map(row);
  const rest = rows.splice(FIRST_RELATIVES);
  const pages = count(new Set(relatives.map(({ url }) => url)).size, "page");
  return make(
    "div",
    { id, class: "card relatives" },
    make("h4", {}, rows.length ? `${heading} ${pages}` : empty),
    make("ul", {}, rows),
    rest.length > 0 &&
      make("details", {}, make("summary", {}, `${number(rest.length)} more`), make("ul", {}, rest)),
  );
}

function drawTookAndGave(state, page, pieces) {
  const sources = sourcesOf(pieces);
  const takers = page.given.map((row) => ({ ...row, url: row.child_url, snapshot: row.new }));
  const [took, gave] = [sources, takers].map((all) => all.filter(({ directed }) => directed));
  const undirected = [...sources, ...takers].filter(({ directed }) => !directed);
  fill(
    "page-relatives",
    drawRelatives(state, "took", "It took text from", "It took no text that we can show", took),
    drawRelatives(state, "gave", "It gave text to", "It gave no text that we can show", gave),
    undirected.length > 0 &&
      drawRelatives(state, "shares", "Direction unknown: it shares text with", "", undirected),
    make(
      "p",
      { class: "note" },
      "What it took is counted in this capture, and what it gave in all of them. ",
      takers.some(({ directed }) => !directed) &&
        "Where the direction is unknown, words that count as its own may be the other page's. ",
      page.more_given > 0 && [
        `The lists lack ${number(page.more_given)} more. To see all, run `,
        serveCommand(),
      ],
    ),
  );
}
