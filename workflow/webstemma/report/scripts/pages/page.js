// The view of one page: its snapshots, and its whole text coloured by origin.

const changedWords = (pieces, change) => wordsIn(pieces.filter((piece) => piece.change === change));

function changesIn(page, capture, pieces) {
  if (capture === page.captures[0]) return "first capture";
  const [added, removed] = ["added", "removed"].map((change) => changedWords(pieces, change));
  return added || removed ? `+${number(added)} −${number(removed)} words` : "unchanged";
}

const snapshotAddress = (state, { snapshot }) => address(state, { at: snapshot, passage: null });

function drawSnapshots(state, page, current) {
  const step = (capture, i) => {
    const pieces = piecesIn(page, capture);
    const attributes = {
      id: `snapshot-${i}`,
      href: snapshotAddress(state, capture),
      "aria-current": capture === current,
    };
    const changes = make("span", { class: "facts" }, changesIn(page, capture, pieces));
    return make(
      "a",
      attributes,
      make("b", {}, capture.snapshot),
      changes,
      drawBar(sharesOf(pieces)),
    );
  };
  fill("snapshots", page.captures.map(step));
  const place = page.captures.indexOf(current);
  setStepper("snapshot", place, page.captures, (capture) => snapshotAddress(state, capture));
}

function drawPiece(state, piece, openKey) {
  const { origin, passage, change, text } = piece;
  if (change === "removed") return make("del", {}, text);
  const words = change === "added" ? make("ins", {}, text) : text;
  if (!passage) {
    const title = origin === "menu" ? "A menu, which is not counted" : null;
    return make("span", { class: origin === "menu" ? "menu" : shadeOf(piece), title }, words);
  }
  const attributes = {
    class: shadeOf(piece),
    href: address(state, { passage: keyOfRow(passage) }),
    title: printable(`${originNamed(origin).label}: ${passage.parent_url} in ${passage.old}`),
    draggable: false,
    "aria-current": keyOfRow(passage) === openKey,
  };
  return make("a", attributes, words);
}

function drawPageText(state, page, capture, pieces) {
  const marksChanges = state.get("changes") !== "off";
  const shown = marksChanges ? pieces : pieces.filter(({ change }) => change !== "removed");
  const openKey = state.get("passage");
  fill(
    "page-text",
    shown.map((piece) => drawPiece(state, piece, openKey)),
  );
  byId("page-text").classList.toggle("marked", marksChanges);
  byId("changes").checked = marksChanges;
  const previous = page.captures[page.captures.indexOf(capture) - 1];
  byId("changes").parentNode.hidden = !previous;
  fill("changes-since", `Mark changes since ${previous?.snapshot}`);

  const keys = [...new Set(pieces.filter((p) => p.passage).map((p) => keyOfRow(p.passage)))];
  const place = keys.indexOf(openKey);
  const label =
    place < 0 ? count(keys.length, "passage") : `${place + 1} of ${number(keys.length)}`;
  fill("stretch-place", label);
  setStepper("stretch", place, keys, (passage) => address(state, { passage }));
}

/** Scrolls to the open passage or else to what the search found, unless that is in view. */
function findPlaceInPage(patterns) {
  const box = byId("page-text");
  const nodes = textNodesIn(box, "del");
  const found = firstMatch(patterns, [nodes.map((node) => node.data).join("")]);
  const range = found && rangeIn(nodes, found.start, found.end);
  CSS.highlights?.set("found-in-page", new Highlight(...(range ? [range] : [])));
  const target = box.querySelector("[aria-current=true]") ?? range;
  const [{ top, bottom }, own] = [box.getBoundingClientRect(), target?.getBoundingClientRect()];
  if (own && (own.bottom < top || own.top > bottom - 60)) scrollWithin(box, target, 60);
}

function drawAbsentPage(url, problem) {
  const passages = make("a", { href: address(new URLSearchParams(), { url }) }, "its passages");
  const advice = problem ?? [
    "This report does not hold this page. Only some of the study's pages fit it. It may hold ",
    passages,
    ". To see any page of the study, run ",
    serveCommand(),
  ];
  fill(
    "page-heading",
    make("p", { class: "url" }, printable(url)),
    make("p", { class: "notice" }, advice),
  );
}

/** `page` is the page's record, or else undefined or an error that says why there is none. */
function drawPage(state, url, page, patterns) {
  const isAbsent = !page || page instanceof Error;
  for (const id of ["snapshots", "page-body", "page-relatives"]) byId(id).hidden = isAbsent;
  const isOfSearch = !state.has("view");
  const left = { view: null, at: null, passage: null, changes: null };
  byId("leave").href = address(state, isOfSearch ? { ...left, list: "pairs" } : left);
  fill("leave", isOfSearch ? "Passages of all pages under this URL ›" : "‹ Back to the passages");
  if (isAbsent) return drawAbsentPage(url, page?.message);

  const asked = page.captures.find(({ snapshot }) => snapshot === state.get("at"));
  const capture = asked ?? page.captures.at(-1);
  const pieces = piecesIn(page, capture);
  const shares = sharesOf(pieces);
  fill(
    "page-heading",
    capture.title && make("h3", { dir: "auto" }, printable(capture.title)),
    make("p", { class: "url" }, printable(capture.url)),
    drawRecord(capture, capture.owner && `owner ${printable(capture.owner)}`),
    make("p", { id: "page-summary" }, summaryOf(pieces)),
    drawBar(shares),
    drawLegend(shares),
  );
  drawSnapshots(state, page, capture);
  drawPageText(state, page, capture, pieces);
  drawTookAndGave(state, page, pieces);
  findPlaceInPage(patterns);
}
