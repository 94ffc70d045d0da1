// A version of a page, and the shares of its words by their origin.

const OWN_ORIGINS = {
  original: { label: "Its own", meaning: "No other page of the study had these words earlier." },
  template: { label: "Template", meaning: "The site repeats these words on many of its pages." },
};

const originNamed = (name) => OWN_ORIGINS[name] ?? CATEGORIES[name];

/** Pieces with their `text`, and either the name of their `origin` or also a `passage`. */
function piecesIn(page, capture) {
  const isRepeat = page.captures.find(({ version }) => version === capture.version) !== capture;
  const pieces = page.versions[capture.version].map(([origin, change, words, text]) => {
    const passage = page.taken[origin];
    return { origin: passage?.category ?? origin, passage, change, words, text };
  });
  if (!isRepeat) return pieces;
  const present = pieces.filter(({ change }) => change !== "removed");
  return present.map((piece) => ({ ...piece, change: "kept" }));
}

const isUndirected = ({ passage }) => passage?.direction === "unknown";
/** A Chinese character counts as a part of a word. */
const wordsIn = (pieces) => Math.round(sum(pieces, (piece) => piece.words));
const contentOf = (pieces) => pieces.filter(({ origin }) => originNamed(origin));

/** The classes that give a piece, or its share of a bar, its colour. */
const shadeOf = (piece) => `shade ${piece.origin}${isUndirected(piece) ? " undirected" : ""}`;

/** Rounded, but never to none or all unless it is. */
function shareOf(part, whole) {
  const percent = Math.round((100 * part) / whole);
  if (part > 0 && percent === 0) return "under 1%";
  return part < whole && percent === 100 ? "over 99%" : `${percent}%`;
}

function sharesOf(pieces) {
  const order = [...Object.keys(OWN_ORIGINS), ...Object.keys(CATEGORIES)];
  const place = ([piece]) => order.indexOf(piece.origin) + isUndirected(piece) / 2;
  const groups = [...groupBy(contentOf(pieces), shadeOf).values()];
  return groups
    .sort((a, b) => place(a) - place(b))
    .map((own) => {
      const { label, meaning } = originNamed(own[0].origin);
      const name = isUndirected(own[0]) ? `${label}, direction unknown` : label;
      return { shade: shadeOf(own[0]), name, meaning, words: wordsIn(own) };
    });
}

function drawBar(shares) {
  const part = ({ shade, name, words }) =>
    make("i", { class: shade, title: name, style: { flexGrow: words } });
  return make("span", { class: "bar", "aria-hidden": true }, shares.map(part));
}

function drawLegend(shares) {
  const entry = ({ shade, name, meaning, words }) =>
    make(
      "li",
      { title: meaning },
      make("i", { class: shade }),
      `${name} `,
      make("b", {}, shareOf(words, wordsIn(shares))),
      ` ${count(words, "word")}`,
    );
  return make("ul", { id: "legend" }, shares.map(entry));
}

/** The answer to: how much of this page is its own? */
function summaryOf(pieces) {
  const content = contentOf(pieces);
  const share = (some) => shareOf(wordsIn(some), wordsIn(content));
  if (!content.length) return "This capture has no words outside its menus.";
  const shared = content.filter(({ passage }) => passage);
  const [taken, undirected] = [false, true].map((is) =>
    shared.filter((p) => isUndirected(p) === is),
  );
  const pages = (some) => new Set(some.map(({ passage }) => passage.parent_url)).size;
  const own = share(content.filter(({ origin }) => origin === "original"));
  return [
    `Of its ${count(wordsIn(content), "word")}, `,
    make("b", {}, `${own} are its own.`),
    taken.length > 0 && ` It took ${share(taken)} from ${count(pages(taken), "other page")}.`,
    undirected.length > 0 &&
      ` It shares ${share(undirected)} with ${count(pages(undirected), "page")}, and nothing shows which took them.`,
  ];
}
