// The keyboard. A list is one stop for Tab, and the arrow keys move within it.

function moveWithin(list, event) {
  const links = [...list.querySelectorAll("a[href]")];
  const at = links.indexOf(event.target);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  (to < 0 && list.id === "results" ? byId("search") : links[to])?.focus();
}

const LIST_KEYS = { n: "edit-after", p: "edit-before", j: "passage-after", k: "passage-before" };
const PAGE_KEYS = {
  ...LIST_KEYS,
  j: "stretch-after",
  k: "stretch-before",
  "]": "snapshot-after",
  "[": "snapshot-before",
  c: "changes",
};

function addKeys() {
  for (const list of [byId("results"), byId("copies")]) {
    list.addEventListener("keydown", (event) => moveWithin(list, event));
  }
  document.addEventListener("keydown", (event) => {
    // Many keyboards type a bracket with AltGr or Option, so those are let through.
    const isChord = event.ctrlKey !== event.altKey && !"[]".includes(event.key);
    if (isChord || event.metaKey || byId("explorer").hidden) return;
    const isViewing = byId("app").classList.contains("viewing");
    const shortcuts = isViewing ? PAGE_KEYS : LIST_KEYS;
    const isTyping = event.target.matches("[type=search], select");
    const isInside = byId("app").contains(event.target);
    if (event.key === "/" && !isTyping) {
      byId("search").select();
      byId("search").focus();
    } else if (event.key === "ArrowDown" && event.target.id === "search") {
      byId("result-0")?.focus();
    } else if (isInside && !isTyping && event.key === "Escape") {
      if (byId("back").offsetParent) byId("back").click();
      else if (isViewing) byId("leave").click();
      else byId("results").querySelector("[tabindex='0']")?.focus();
    } else if (isInside && !isTyping && Object.hasOwn(shortcuts, event.key)) {
      const control = byId(shortcuts[event.key]);
      if (!control.hidden) control.click();
    } else return;
    event.preventDefault();
  });
}
