// What the labels so far make of the headline, and of each category's precision.

const percentage = (value) => (value == null ? "–" : `${Number(value.toPrecision(3))}%`);
const interval = ({ low, high }) =>
  low == null ? "" : `${percentage(low)} to ${percentage(high)}`;

function drawShare(share) {
  const asClassed = share.percent_as_classed;
  return make(
    "div",
    {},
    make("p", { class: "eyebrow" }, share.share),
    make("p", { class: "figure" }, percentage(share.percent), make("small", {}, interval(share))),
    make(
      "p",
      { class: "note" },
      asClassed == null
        ? "As the rules have it"
        : `${percentage(asClassed)} as the passages are classed`,
      share.interval_covers && `. The interval covers ${share.interval_covers}`,
      ".",
    ),
  );
}

function drawPrecision(rows) {
  const column = (name, cellOf, isNumber = true) => ({
    name,
    is_number: isNumber,
    cells: rows.map(cellOf),
  });
  return resultTable([
    column("Category by the rules", (row) => CATEGORIES[row.category]?.label ?? "All", false),
    column("Labelled", (row) => number(row.labelled)),
    column("Right", (row) => number(row.right)),
    column("Precision", (row) => percentage(row.percent)),
    column("Interval", interval),
  ]);
}

function drawEstimates({ shares, period, precision, confidence }) {
  const scope = `Shares of the words added (${period}), corrected by the labels so far, with ${percentage(100 * confidence)} intervals.`;
  const outdated = "An earlier release ran this study. For corrected shares, run it again.";
  fill(
    "estimates",
    make("p", { class: "note" }, shares ? scope : outdated),
    shares?.map(drawShare),
  );
  fill("precision", drawPrecision(precision));
}

/** Labels may come faster than estimates, so one request waits at a time. */
function estimateKeeper() {
  let [isBusy, isStale] = [false, false];
  return async function refresh() {
    isStale = true;
    if (isBusy) return;
    byId("estimates").ariaBusy = isBusy = true;
    while (isStale) {
      isStale = false;
      await ask("estimates").then(drawEstimates, ({ message }) =>
        fill("estimates", make("p", { class: "notice" }, message)),
      );
    }
    byId("estimates").ariaBusy = isBusy = false;
  };
}
