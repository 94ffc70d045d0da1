// The keyboard. A list is one stop for Tab, and the arrow keys move within it.

function moveWithin(list, event) {
  const links = [...list.querySelectorAll("a[href]")];
  const at = links.indexOf(event.target);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  (to < 0 && list.id === "results" ? byId("search") : links[to])?.focus();
}

const SHORTCUTS = { n: "edit-after", p: "edit-before", j: "passage-after", k: "passage-before" };

function addKeys() {
  for (const list of [byId("results"), byId("copies")]) {
    list.addEventListener("keydown", (event) => moveWithin(list, event));
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isTyping = event.target.matches("input, select");
    const isInside = byId("app").contains(event.target);
    if (event.key === "/" && !isTyping) {
      byId("search").select();
      byId("search").focus();
    } else if (event.key === "ArrowDown" && event.target.id === "search") {
      byId("result-0")?.focus();
    } else if (isInside && !isTyping && event.key === "Escape") {
      if (byId("back").offsetParent) byId("back").click();
      else byId("results").querySelector("[tabindex='0']")?.focus();
    } else if (isInside && !isTyping && Object.hasOwn(SHORTCUTS, event.key)) {
      byId(SHORTCUTS[event.key]).click();
    } else return;
    event.preventDefault();
  });
}
