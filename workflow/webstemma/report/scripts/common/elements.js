// The one way that elements are made. Archived text only ever becomes text nodes and plain values.

const byId = (id) => document.getElementById(id);

function make(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function fill(id, ...children) {
  byId(id).replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Scrolls only the box. `scrollIntoView` would move the whole page. */
function scrollWithin(box, target, margin = box.clientHeight / 3) {
  box.scrollTop += target.getBoundingClientRect().top - box.getBoundingClientRect().top - margin;
}

/** Points the two links of a stepper at the items before and after a place, which may be -1. */
function setStepper(name, place, items, addressOf) {
  const neighbours = { before: Math.max(place, 0) - 1, after: (place + 1) % items.length };
  for (const [way, at] of Object.entries(neighbours)) {
    const link = byId(`${name}-${way}`);
    link.hidden = items.length <= (place < 0 ? 0 : 1);
    if (!link.hidden) link.href = addressOf(items.at(at));
  }
}

/** The element's text nodes, except those within what the selector `skipped` matches. */
function textNodesIn(element, skipped) {
  const [walker, nodes] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return skipped ? nodes.filter((node) => !node.parentNode.closest(skipped)) : nodes;
}

/** The characters from `start` to `end` of the joined texts of some nodes. */
function rangeIn(nodes, start, end) {
  const range = new Range();
  for (let [i, at] = [0, 0]; at < end; at += nodes[i++].length) {
    if (at <= start) range.setStart(nodes[i], Math.min(start - at, nodes[i].length));
    range.setEnd(nodes[i], Math.min(end - at, nodes[i].length));
  }
  return range;
}

function save(file, name) {
  make("a", { href: URL.createObjectURL(file), download: name }).click();
}

function categoryTag(category) {
  const { label, meaning } = CATEGORIES[category];
  return make("span", { class: `tag ${category}`, title: meaning }, label);
}

/** A long path loses its start, since its end names the page. */
function shortUrl(url) {
  const [, host, path] = printable(readableUrl(url)).match(/^([^/]*)(.*)$/s);
  const tail = make("span", {}, make("bdi", { dir: "ltr" }, path));
  return make("span", { class: "short-url", title: printable(url) }, make("b", {}, host), tail);
}

const serveCommand = () => make("code", {}, "webstemma serve DIR");
