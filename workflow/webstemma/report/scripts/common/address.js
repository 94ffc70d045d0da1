// All that the explorer shows follows from the page's address: #explorer?KEY=VALUE&...

const ANCHOR = "#explorer";

const isOurs = (hash) => hash.split("?")[0] === ANCHOR;

function currentState() {
  return new URLSearchParams(isOurs(location.hash) ? location.hash.slice(ANCHOR.length) : "");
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

/** A new list starts at its top, with nothing open. */
const listAddress = (state, changes) =>
  address(state, { page: null, passage: null, copies: null, ...changes });

/** By its place in the archive, so that the address outlives a new run of the study. */
const passageKey = ({ child, child_start }) => `${child.snapshot}:${child_start}:${child.url}`;

const passageAddress = (state, passage, changes) =>
  address(state, { passage: passageKey(passage), ...changes });

function passageAt(study, key) {
  return study.passages.find((one) => key.endsWith(one.child.url) && passageKey(one) === key);
}
