// Finding one's place in the two texts: the words that were searched for, and the next edit.

/** Scrolls to the open passage, or to what the search found in it. */
function startReading(open, patterns) {
  const passage = byId("texts").querySelector("[aria-current=true]");
  const cells = patterns.length ? [...passage.querySelectorAll(".row > p")] : [];
  const texts = cells.map((cell) => cell.textContent);
  const found = firstMatch(patterns, texts);
  const row = found ? [...cells[found.which].parentNode.children] : [];
  const ranges = row.flatMap((cell) => {
    const own = firstMatch(patterns, [cell.textContent]);
    return own && cell.offsetParent ? [rangeIn(textNodesIn(cell), own.start, own.end)] : [];
  });
  CSS.highlights?.set("found", new Highlight(...ranges));
  if (ranges.length) scrollWithin(byId("texts"), ranges[0]);
  else scrollWithin(byId("texts"), passage, 0);

  const edits = editsOn("child").length;
  fill("edit-place", edits ? count(edits, "edit") : open.text && "No edits");
  byId("edit-before").hidden = byId("edit-after").hidden = !edits;
}

/** Every edit has a mark on both sides, which is empty where that side has no words. */
const editsOn = (side) => [...byId("texts").querySelectorAll(`.${side} .edit`)];

/** From the current edit if that is in view, and else from where the reader has scrolled to. */
function stepEdit(step) {
  const [parents, edits] = SIDES.map(editsOn);
  if (!edits.length) return;
  const box = byId("texts").getBoundingClientRect();
  const place = (edit) => edit.getBoundingClientRect();
  const current = edits.findIndex((edit) => edit.classList.contains("current"));
  const inView =
    current >= 0 &&
    place(edits[current]).bottom > box.top &&
    place(edits[current]).top < box.bottom;
  const ahead = () =>
    Math.max(
      0,
      edits.findIndex((edit) => place(edit).top >= box.top),
    );
  const next =
    ((inView ? current + step : ahead() + Math.min(step, 0)) + edits.length) % edits.length;
  for (const marks of [parents, edits]) {
    marks[current]?.classList.remove("current");
    marks[next].classList.add("current");
  }
  scrollWithin(byId("texts"), edits[next]);
  if (place(edits[next]).top > 0.8 * innerHeight) byId("toolbar").scrollIntoView();
  fill("edit-place", `Edit ${number(next + 1)} of ${number(edits.length)}`);
}
