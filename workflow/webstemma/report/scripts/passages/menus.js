// The controls of the filters.

function addMenus(choose) {
  const menu = (key) => {
    const change = (event) => choose({ [key]: event.target.value });
    const id = `filter-${key}`;
    const select = make("select", { id, change, autocomplete: "off" });
    return make("div", {}, make("label", { for: id }, FILTERS[key].label), select);
  };
  fill("menus", MENUS.map(menu));
}

function drawMenu(source, key, chosen, counts) {
  const labels = new Map(FILTERS[key].options(source, counts));
  const labelOf = (value) => printable(labels.get(value) ?? value);
  const option = (value) =>
    make("option", { value }, `${labelOf(value)} (${number(counts.get(value) ?? 0)})`);
  // An address may name several values, which no one option stands for.
  const several = chosen.length > 1 && make("option", {}, chosen.map(labelOf).join(" or "));
  const values = [...new Set([...labels.keys(), ...chosen])];
  const select = byId(`filter-${key}`);
  fill(select.id, several, make("option", { value: "" }, "Any"), values.map(option));
  if (!several) select.value = chosen[0] ?? "";
  select.classList.toggle("active", chosen.length > 0);
}

function drawFilters(source, state, counts) {
  for (const key of MENUS) drawMenu(source, key, state.getAll(key), counts[key]);
  const active = activeFilters(state);
  const chip = (key) => {
    const label = printable(`${FILTERS[key].label}: ${state.getAll(key).join(" or ")}`);
    const href = listAddress(state, { [key]: null });
    return make("a", { class: "chip", href, "aria-label": `Remove ${label}` }, label, " ×");
  };
  const isNarrowed = active.length > 0 || state.has("q");
  fill(
    "chips",
    active.filter((key) => !MENUS.includes(key)).map(chip),
    isNarrowed && make("a", { href: ANCHOR }, "Clear all"),
  );
}
