// The filtered list as CSV, with the columns of the passages table.

const CSV_TEXT = 1000; // characters; a spreadsheet's cell cannot hold every passage

const column = (name) => [name, (passage) => passage[name]];
const onBothSides = (name) =>
  SIDES.map((side) => [`${side}_${name}`, (passage) => passage[side][name]]);

function opening(passage) {
  const [text = ""] = sidesOf(passage);
  const start = text.slice(0, CSV_TEXT).replace(/[\ud800-\udbff]$/, "");
  return start.replaceAll("\n", " ") + (text.length > CSV_TEXT ? "…" : "");
}

const csvColumns = () => [
  ["old", ({ parent }) => parent.snapshot],
  column("new"),
  ...["url", "site"].flatMap(onBothSides),
  ...["parent_owner", "child_owner", "category", "direction", "words", "similarity"].map(column),
  ...["kind", "reason", "credit", "credited_url"].map(column),
  ...["parent_start", "parent_end", "child_start", "child_end"].map(column),
  ["family", ({ family }) => family.family],
  ["origin_url", ({ family }) => family.origin.url],
  ["first_snapshot", ({ family }) => family.origin.snapshot],
  ["text", opening],
];

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function csvCell(value) {
  if (typeof value !== "string") return value;
  const text = printable(value).replace(/^(?=\s*[=+\-@])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

function download(passages) {
  const columns = csvColumns();
  const { mark } = byId("download").dataset;
  if (mark) columns.push(["data", () => mark]);
  const line = (cells) => `${cells.join(",")}\n`;
  const lines = passages.map((passage) => line(columns.map(([, of]) => csvCell(of(passage)))));
  const file = new Blob([line(columns.map(([name]) => name)), ...lines], { type: "text/csv" });
  save(file, "passages.csv");
}
