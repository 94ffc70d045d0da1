// All that the explorer shows follows from the page's address: #explorer?KEY=VALUE&...

const ANCHOR = "#explorer";

const isOurs = (hash) => hash.split("?")[0] === ANCHOR;

/** The explorer keeps its state while the reader is in another part of the report. */
let lastHash = "";

function currentState() {
  if (isOurs(location.hash) || !location.hash) lastHash = location.hash;
  return new URLSearchParams(lastHash.slice(ANCHOR.length));
}

/** The address of `state` with some keys changed. An empty value removes its key. */
function address(state, changes = {}) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") next.delete(key);
    else next.set(key, value);
  }
  const query = next.toString().replace(/%2F|%3A/g, decodeURIComponent);
  return query ? `${ANCHOR}?${query}` : ANCHOR;
}

const NOTHING_OPEN = { passage: null, copies: null, view: null, at: null, changes: null };

/** A new list starts at its top, with nothing open. */
const listAddress = (state, changes) => address(state, { page: null, ...NOTHING_OPEN, ...changes });

const pageAddress = (url, snapshot) => address(new URLSearchParams(), { view: url, at: snapshot });

/** A passage is named by its place in the archive, so that its address outlives a new run. */
const keyOfRow = (row) => `${row.new}:${row.child_start}:${row.child_url}`;

const passageKey = ({ child, child_start }) =>
  keyOfRow({ new: child.snapshot, child_start, child_url: child.url });

const passageAddress = (state, passage, changes) =>
  address(state, { passage: passageKey(passage), ...changes });

function passageAt(passages, key) {
  return passages.find((one) => key.endsWith(one.child.url) && passageKey(one) === key);
}
