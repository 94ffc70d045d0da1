// Two pages side by side: each passage that they share, with its edits marked.

const SIDES = ["parent", "child"];

/** Where a capture is in the archives. */
function drawRecord(capture, ...more) {
  const replay = { href: capture.replay, target: "_blank", rel: "noopener noreferrer" };
  const place = `${capture.source.split("/").at(-1)} at offset ${capture.offset}`;
  const published = capture.is_dated && `published ${capture.when}`;
  return make(
    "p",
    { class: "record", title: capture.source },
    [...more, published, capture.date, printable(place)].filter(Boolean).join(" · "),
    capture.replay && [" · ", make("a", replay, "Replay")],
  );
}

function drawCapture(state, passage, side, role) {
  const capture = passage[side];
  const href = address(state, { ...NOTHING_OPEN, view: capture.url, at: capture.snapshot });
  const isOlder = side === "parent" && passage.since.time < capture.time;
  return make(
    "header",
    { class: side },
    make(
      "p",
      { class: "role" },
      make("b", {}, `${role}, ${capture.when}`),
      isOlder && ` · had the text by ${passage.since.when}`,
      ` · owner ${printable(passage[`${side}_owner`])}`,
    ),
    capture.title && make("h4", { dir: "auto" }, printable(capture.title)),
    make("a", { class: "url", title: "See the whole page", href }, printable(capture.url)),
    drawRecord(capture),
  );
}

function drawRow({ pieces, goesOn, isTranslation }, before, after) {
  const context = (text) => text && make("span", { class: "context" }, text);
  const cell = (side, i) => {
    const words = pieces.map(([isEdited, ...sides]) =>
      isEdited ? make("mark", { class: "edit" }, sides[i]) : sides[i],
    );
    return make(
      "p",
      { class: side, dir: "auto" },
      context(before?.[i]),
      words,
      context(after?.[i]),
    );
  };
  const differs =
    isTranslation ||
    pieces.some(([isEdited]) => isEdited) ||
    [before, after].some((sides) => sides && sides[0] !== sides[1]);
  const classes = ["row", goesOn && "goes-on", !differs && "same"];
  return make("div", { class: classes.filter(Boolean).join(" ") }, SIDES.map(cell));
}

/** A translation has no words in common with its source, so each of its runs is a row. */
function passageRows(runs, kind) {
  const bySentence = (run) => ({
    pieces: [[false, ...(Array.isArray(run) ? run.slice(1) : [run, run])]],
    isTranslation: true,
  });
  return kind === "translation" ? runs.map(bySentence) : alignedRows(runs);
}

function drawText(passage) {
  if (!passage.text) {
    const advice = ["This text did not fit the report. To read it, run "];
    return make("p", { class: "note" }, advice, serveCommand());
  }
  const { before, runs, after } = passage.text;
  const rows = passageRows(runs, passage.kind);
  // Earlier paragraphs get a row of their own, so that the passage starts level.
  const [above, beside] = [/^.*\n/s, /[^\n]*$/].map((part) =>
    before.map((text) => text.match(part)?.[0] ?? ""),
  );
  return [
    above.some(Boolean) && drawRow({ pieces: [] }, above),
    rows.map((row, i) => drawRow(row, i === 0 && beside, i === rows.length - 1 && after)),
  ];
}

/** The credited address is shown as text, since an archived page chose it. */
function creditNote({ credit, credited_url: url }) {
  if (!credit || credit === "none") return "";
  const whom = credit === "parent" ? "the other page" : "a third source";
  const where = credit === "outside" && url ? `: ${printable(readableUrl(url))}` : "";
  return make("span", { class: "credit" }, ` · credits ${whom}${where}`);
}

function drawPassage(state, passage, place, open) {
  const { words, similarity, kind, category, direction, directed } = passage;
  const link = {
    href: passageAddress(state, passage),
    tabindex: -1,
    title: "Show its origin and copies",
  };
  const heading = make(
    "p",
    { class: "heading" },
    make("a", link, `Passage ${place + 1}`),
    `${count(words, "word")} · ${percentOf(similarity)}% similar · `,
    make("span", { title: KINDS[kind].meaning }, kind),
    passage.child_language && ` (${passage.parent_language} and ${passage.child_language})`,
    " · ",
    make(
      "span",
      { title: DIRECTIONS[direction].meaning },
      directed ? direction : "direction unknown",
    ),
    creditNote(passage),
    passage.reason && ` · rule: ${passage.reason.replaceAll("_", " ")}`,
    categoryTag(category),
  );
  const attributes = {
    class: directed ? "passage directed" : "passage",
    "aria-current": passage === open,
  };
  return make("div", attributes, heading, drawText(passage));
}

function drawComparison(state, open) {
  const passages = [...open.pair.held].sort((a, b) => a.child_start - b.child_start);
  const roles = open.directed ? ["Source", "Copy"] : ["One page", "The other"];
  fill(
    "captures",
    SIDES.map((side, i) => drawCapture(state, open, side, roles[i])),
  );
  drawEvidence(open);
  fill(
    "texts",
    make(
      "div",
      {},
      passages.map((one, place) => drawPassage(state, one, place, open)),
    ),
  );

  const place = passages.indexOf(open);
  fill("passage-place", `Passage ${place + 1} of ${number(passages.length)}`);
  setStepper("passage", place, passages, (passage) => passageAddress(state, passage));
}
