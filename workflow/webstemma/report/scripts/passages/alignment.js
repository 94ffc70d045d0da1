// A passage's runs as rows of two cells, so that its sides stay level however long they are.

const DRIFT = 240; // characters by which one cell may outgrow the other within a paragraph
const LINE = 50; // characters that a cell has room for in a line, roughly
const LINE_DRIFT = 2; // lines by which one cell may outgrow the other in verse or in a list
const LONG = 1500; // characters after which a long paragraph is broken at the end of a sentence

const SENTENCE_END = /([.!?] |。)$/;
const WORD_START = /(?<=[^\p{L}\p{N}\p{M}])(?=[\p{L}\p{N}\p{M}])/u;

/** Pieces of [is edited, parent, child], with no end of a shared paragraph inside one. */
function piecesOf(run) {
  if (!Array.isArray(run)) {
    return run.split(/(?<=\n|[.!?] |。)/).map((piece) => [false, piece, piece]);
  }
  const [same, ...sides] = run;
  if (same && sides.some((side) => side.includes("\n") || side.length > LONG)) {
    const [parent, child] = sides.map((side) => side.split(WORD_START));
    if (parent.length === child.length) return parent.map((word, i) => [false, word, child[i]]);
  }
  return [[!same, ...sides]];
}

/** A word's run has the signs after it, but a quotation mark may open the next paragraph. */
function takeOpeningSigns(pieces, side) {
  const last = pieces.findLast((piece) => piece[side]);
  if (!last?.[side].includes("\n")) return "";
  const signs = last[side].slice(last[side].lastIndexOf("\n") + 1);
  last[side] = last[side].slice(0, last[side].length - signs.length);
  return signs;
}

/** About how many lines one side of some pieces takes. */
function heightOf(pieces, side) {
  const lines = pieces
    .map((piece) => piece[side])
    .join("")
    .split("\n");
  return sum(lines, (line) => Math.ceil(line.length / LINE));
}

/** A row has its `pieces`, and `goesOn` if its paragraph does. */
function alignedRows(runs) {
  const rows = [];
  let [pieces, drift, length, closed] = [[], 0, 0, [true, true]];
  for (const piece of runs.flatMap(piecesOf)) {
    const [isEdited, ...sides] = piece;
    const last = pieces.at(-1);
    if (last && !last[0] && !isEdited) sides.forEach((side, i) => (last[i + 1] += side));
    else pieces.push(piece);
    drift += sides[0].length - sides[1].length;
    closed = sides.map((side, i) => (side ? /\n[^\p{L}\p{N}\s]*$/u.test(side) : closed[i]));
    length += sides[1].length;
    const ends = closed.every(Boolean);
    const pauses = length > LONG && sides.every((side) => SENTENCE_END.test(side));
    // Short lines that end at different words drift apart, though the sides are equally long.
    const isUneven = () => Math.abs(heightOf(pieces, 1) - heightOf(pieces, 2)) >= LINE_DRIFT;
    const breaksLine = sides.some((side) => side.includes("\n"));
    if (ends || pauses || Math.abs(drift) > DRIFT || (breaksLine && isUneven())) {
      rows.push({ pieces, goesOn: !ends && !pauses });
      const signs = [1, 2].map((side) => (ends ? takeOpeningSigns(pieces, side) : ""));
      pieces = signs.some(Boolean) ? [[false, ...signs]] : [];
      [drift, length, closed] = [0, 0, [true, true]];
    }
  }
  return pieces.length ? [...rows, { pieces }] : rows;
}
