// Draws what the address says, and turns what the reader does into a new address.

const TYPING_MS = 150;

function drawDetail(source, state, open, before, results) {
  const asked = state.has("passage");
  byId("app").classList.toggle("reading", asked);
  byId("detail").hidden = !open && !asked;
  byId("missing").hidden = Boolean(open);
  byId("family").hidden = byId("comparison").hidden = !open;
  byId("back").href = address(state, { passage: null, copies: null });
  if (!open) return;
  const top = () => byId("comparison").getBoundingClientRect().top;
  const stood = top();
  drawFamily(source, state, open, results);
  drawComparison(state, open);
  startReading(open, results?.patterns ?? []);
  if (open.family.family !== before?.family.family) {
    scrollWithin(byId("copies"), byId("copies").querySelector("[aria-current=true]"), 130);
    // The next passage has another family above it, which must not push the text away.
    if (before && isSamePair(open, before)) scrollBy(0, top() - stood);
  }
}

/** All that an address shows. A page's own URL, typed as the search, opens the view of it. */
async function load(source, state) {
  const results = state.has("view") && !state.has("q") ? null : await source.results(state);
  const url = state.get("view") ?? (state.has("list") ? null : results.named);
  const lead = !url && results.rows[0]?.lead;
  const key = state.get("passage") ?? (lead && passageKey(lead));
  const [page, open] = await Promise.all([
    url && source.page(url).catch((error) => error),
    key && source.passage(key),
  ]);
  return { results, url, page, open: open || undefined };
}

function startExplorer(source) {
  let shown = {};
  let [timer, typedAddress] = [];

  function show(state, { results, url, page, open }) {
    const focused = document.activeElement.id;
    const wasInText = byId("page-text").contains(document.activeElement);
    const list = address(state, { passage: null, copies: null });
    byId("app").classList.toggle("viewing", Boolean(url));
    if (url) {
      if (url !== shown.url) byId("page-text").scrollTop = 0;
      drawPage(state, url, page, results?.patterns ?? []);
    } else {
      drawFilters(source, state, results.counts);
      drawHolders(source, state, results);
      drawList(source, state, results, open);
    }
    drawDetail(source, state, open, shown.open, results);
    if (!url && list !== shown.list) {
      const current = byId("results").querySelector("[aria-current=true]");
      scrollWithin(byId("results"), current ?? byId("results").firstChild);
    }
    if (focused || wasInText) byId(focused || "page-text")?.focus({ preventScroll: true });
    shown = { open, list, url };
  }

  async function draw() {
    const state = currentState();
    const wanted = address(state);
    byId("app").ariaBusy = true;
    const loaded = await load(source, state).catch((error) => error);
    if (wanted !== address(currentState())) return; // the reader has gone on
    byId("trouble").hidden = !(loaded instanceof Error);
    if (loaded instanceof Error) fill("trouble", loaded.message);
    else show(state, loaded);
    document.querySelector(`nav a[href^="${ANCHOR}"]`).href = wanted;
    byId("app").ariaBusy = false;
  }

  function go(hash, replace = false) {
    if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
    return draw();
  }

  const narrow = (changes) => go(listAddress(currentState(), changes));

  /** One spell of typing is one step for Back. */
  function searchTyped() {
    clearTimeout(timer);
    const goesOn = location.hash === typedAddress;
    const drawn = go(listAddress(currentState(), { q: byId("search").value, list: null }), goesOn);
    typedAddress = location.hash;
    return drawn;
  }

  function focusOn(id, scrolledTo = id) {
    byId(id).focus({ preventScroll: true });
    if (scrolledTo) byId(scrolledTo).scrollIntoView();
  }

  async function follow(link) {
    const [inList, inPager] = [link.closest("#results"), link.closest("#pager")];
    const urlBefore = shown.url;
    await go(link.hash);
    byId("search").value = currentState().get("q") ?? "";
    const isReading = currentState().has("passage");
    if (shown.url !== urlBefore) focusOn("app");
    else if (shown.url) focusOn("page-text", isReading && "page-body");
    else if (inList && isReading) focusOn("texts", "detail");
    else if (inPager || link.id === "back")
      byId("results").querySelector("[tabindex='0']")?.focus();
    else if (!byId("app").contains(document.activeElement)) focusOn("app", !isReading && "app");
  }

  /** By a link from elsewhere, a reload, or Back. */
  async function arrive() {
    clearTimeout(timer);
    typedAddress = null;
    byId("search").value = currentState().get("q") ?? "";
    await draw();
    const { top, bottom } = byId("app").getBoundingClientRect();
    const isOutOfView = top > innerHeight / 2 || bottom < innerHeight / 2;
    if (location.hash.startsWith(`${ANCHOR}?`) && isOutOfView) focusOn("app");
  }

  addMenus(narrow);
  addKeys();
  const on = (id, event, listener) => byId(id).addEventListener(event, listener);
  on("search", "focus", () => source.prepareSearch());
  on("search", "input", () => {
    clearTimeout(timer);
    byId("app").ariaBusy = true;
    timer = setTimeout(searchTyped, source.isWhole ? 2 * TYPING_MS : TYPING_MS);
  });
  on("search", "keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    await searchTyped();
    if (shown.url) focusOn("page-text", "app");
    else (byId("result-0") ?? byId("holders").querySelector("a"))?.click();
  });
  on("sort", "change", (event) => narrow({ sort: event.target.value }));
  on("changes", "change", ({ target }) =>
    go(address(currentState(), { changes: target.checked ? null : "off" })),
  );
  on("download", "click", async () => download(await source.everyPassage(currentState())));
  on("edit-before", "click", () => stepEdit(-1));
  on("edit-after", "click", () => stepEdit(1));
  on("app", "click", (event) => {
    const link = event.target.closest(`a[href^="${ANCHOR}"]`);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(link);
  });
  // A link to another part of the report leaves the explorer as it is.
  addEventListener("hashchange", () => (isOurs(location.hash) || !location.hash) && arrive());
  return arrive();
}

// The files of the script are joined, and this waits until all of them have run.
addEventListener("DOMContentLoaded", () => {
  const isServed = !byId("explorer-index");
  if (isServed) startSections();
  else linkReportUrls();
  (isServed ? servedSource() : embeddedSource()).then(startExplorer, (error) => {
    const cause = isServed ? "" : "The file is cut off, or the browser old. ";
    fill("total", `The explorer could not load. ${cause}${error}`);
  });
});
