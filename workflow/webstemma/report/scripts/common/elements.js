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
  byId(id).replaceChildren(...children.flat().filter(Boolean));
}

/** Scrolls only the box. `scrollIntoView` would move the whole page. */
function scrollWithin(box, target, margin = box.clientHeight / 3) {
  box.scrollTop += target.getBoundingClientRect().top - box.getBoundingClientRect().top - margin;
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

/** A command to copy, with its last argument quoted for a shell. */
function command(start, argument) {
  return make("code", {}, `webstemma ${start} '${printable(argument).replaceAll("'", "'\\''")}'`);
}
