// Label a sample by keyboard. Each label is saved to the sheet at once.

const UNRELATED = { label: "Unrelated", meaning: "The two texts are no match at all." };

const post = (path, body) => ask(path, {}, { method: "POST", body: JSON.stringify(body) });

function drawSampled(row) {
  const side = (name, snapshot) =>
    make(
      "header",
      { class: name },
      make(
        "p",
        { class: "role" },
        make("b", {}, snapshot),
        ` · ${row[`percent_of_${name}`]}% of this page`,
      ),
      make("h4", { dir: "auto" }, printable(row[`${name}_title`] ?? "")),
      make("p", { class: "url" }, printable(row[`${name}_url`] ?? "")),
    );
  const isTrue = (cell) => cell?.toLowerCase() === "true";
  const facts = [
    `${row.words} words`,
    row.kind === "translation" ? "a translation" : `${row.percent_similar}% similar`,
    isTrue(row.same_owner) ? "one owner" : "different owners",
    `the first URL is ${isTrue(row.parent_remains) ? "also" : "not"} in ${row.new}`,
  ];
  fill(
    "sampled",
    make("div", { class: "captures" }, side("parent", row.old), side("child", row.new)),
    make("p", { class: "toolbar" }, facts.join(" · ")),
    make(
      "div",
      { class: "texts", tabindex: 0 },
      passageRows(row.runs, row.kind).map((one) => drawRow(one)),
    ),
  );
}

/** Returns the function to call whenever the reader comes to this section. */
function startLabelling() {
  const refreshEstimates = estimateKeeper();
  let [sheet, place, saving] = [null, 0, Promise.resolve()];

  function complain(error) {
    byId("label-trouble").hidden = !error;
    fill("label-trouble", error?.message);
  }

  function draw() {
    const { rows, labels } = sheet;
    byId("no-sample").hidden = Boolean(rows);
    byId("sample").hidden = !rows?.length;
    for (const name of document.querySelectorAll(".sheet-name")) name.textContent = sheet.file;
    if (!rows?.length) return;
    const done = rows.filter(({ label }) => label).length;
    fill("sample-place", `Passage ${place + 1} of ${rows.length}`);
    fill("sample-done", `${number(done)} labelled`);
    Object.assign(byId("sample-progress"), { max: rows.length, value: done });
    const choice = (name, i) => {
      const { label, meaning } = CATEGORIES[name] ?? UNRELATED;
      const attributes = {
        id: `label-${name}`,
        click: () => give(name),
        "aria-pressed": rows[place].label === name,
        "aria-keyshortcuts": i + 1,
      };
      const key = make("kbd", {}, `${i + 1}`);
      return make("button", attributes, key, make("b", {}, label), make("span", {}, meaning));
    };
    fill("choices", labels.map(choice));
    drawSampled(rows[place]);
  }

  function step(by) {
    place = Math.min(sheet.rows.length - 1, Math.max(0, place + by));
    draw();
  }

  /** A label that could not be saved is taken back, so that the page never claims too much. */
  function give(label) {
    const [row, at, before] = [sheet.rows[place], place, sheet.rows[place].label];
    row.label = label;
    step(label ? 1 : 0);
    const takeBack = (error) => {
      [row.label, place] = [before, at];
      complain(error);
      draw();
    };
    saving = saving
      .then(() => post("label", { id: row.id, label }))
      .then(() => void refreshEstimates(), takeBack);
  }

  function open(answer) {
    sheet = answer;
    place = Math.max(0, sheet.rows?.findIndex(({ label }) => !label) ?? 0);
    complain(null);
    draw();
    if (sheet.rows) refreshEstimates();
  }

  const drawSample = () => post("sample", { size: byId("sample-size").valueAsNumber });
  byId("draw-sample").addEventListener("click", () => drawSample().then(open, complain));
  byId("sample-before").addEventListener("click", () => step(-1));
  byId("sample-after").addEventListener("click", () => step(1));
  document.addEventListener("keydown", (event) => {
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (isChord || event.repeat || !byId("sample").offsetParent) return;
    const move = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 }[event.key];
    if (move) step(move);
    else if (event.key === "0") give(null);
    else if (sheet.labels[event.key - 1]) give(sheet.labels[event.key - 1]);
    else return;
    event.preventDefault();
  });
  return () => saving.then(() => ask("sample")).then(open, complain);
}
