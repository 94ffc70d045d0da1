// The query language: a query's rows and its chart. Its address is #query?text=QUERY.

function resultTable(columns) {
  const kind = ({ is_number: isNumber, cells }) =>
    isNumber ? "number" : cells.some((cell) => cell.length > 60) ? "long" : null;
  const kinds = columns.map(kind);
  const heading = ({ name }, i) => make("th", { class: kinds[i] }, name);
  const row = (_, at) =>
    make(
      "tr",
      {},
      columns.map(({ name, cells }, i) => {
        const text = printable(cells[at]);
        return make("td", { class: kinds[i] }, /url$/.test(name) ? withPageLinks(text) : text);
      }),
    );
  const head = make("thead", {}, make("tr", {}, columns.map(heading)));
  const table = make("table", {}, head, make("tbody", {}, columns[0].cells.map(row)));
  return make("div", { class: "scroll", tabindex: 0 }, table);
}

function drawAnswer(text, { columns, total, note, chart }) {
  const shown = columns[0].cells.length;
  const size = `${shown < total ? `The first ${number(shown)} of ` : ""}${count(total, "row")}.`;
  const click = async () => save(await (await request("query.csv", { text })).blob(), "query.csv");
  fill(
    "query-answer",
    chart && make("img", { src: chart, alt: "The rows as a chart" }),
    make("p", { class: "status" }, `${size} ${note}`, make("button", { click }, "Download CSV")),
    total > 0 && resultTable(columns),
  );
}

async function runQuery() {
  const hash = location.hash;
  const text = new URLSearchParams(hash.slice("#query".length)).get("text");
  if (!text) return;
  byId("query-text").value = text;
  byId("query").ariaBusy = true;
  const answer = await ask("query", { text }).catch((error) => error);
  if (hash !== location.hash) return;
  if (answer instanceof Error) fill("query-answer", make("pre", { role: "alert" }, answer.message));
  else drawAnswer(text, answer);
  byId("query-answer").hidden = byId("query").ariaBusy = false;
}

function startQueries() {
  const run = () => {
    location.hash = `#query?${new URLSearchParams({ text: byId("query-text").value })}`;
  };
  byId("query-run").addEventListener("click", run);
  byId("query-text").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    run();
  });
}
