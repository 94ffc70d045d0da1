// The server's page shows one of its sections at a time: the one that the address names.

function startSections() {
  const arrivals = { explorer() {}, query: runQuery, labels: startLabelling() };
  function show() {
    const asked = location.hash.slice(1).split("?")[0];
    const current = Object.hasOwn(arrivals, asked) ? asked : "explorer";
    for (const name of Object.keys(arrivals)) {
      byId(name).hidden = name !== current;
      byId(`to-${name}`).ariaCurrent = name === current;
    }
    arrivals[current]();
  }
  startQueries();
  addEventListener("hashchange", show);
  show();
}
