// Every URL in the report leads to the view of its page.

const URL_IN_TEXT = /(https?:\/\/\S*[^\s.,;:!?)”])/;

const pageLink = (url, snapshot, ...content) =>
  make("a", { href: pageAddress(url, snapshot) }, content);

/** A URL that was shortened to fit its place names no page, so it is searched for. */
function withPageLinks(text) {
  const link = (url) => {
    const [start, rest] = url.split("…");
    if (rest === undefined) return pageLink(url, null, url);
    return make("a", { href: address(new URLSearchParams(), { q: start }) }, url);
  };
  return text.split(URL_IN_TEXT).map((part, i) => (i % 2 ? link(part) : part));
}

/** The methods cite works and settings by their URLs, which are no pages of the study. */
function linkReportUrls() {
  for (const section of document.querySelectorAll("main > section:not(#explorer, #methods)")) {
    for (const node of textNodesIn(section, "a, code, svg")) {
      if (URL_IN_TEXT.test(node.data)) node.replaceWith(...withPageLinks(node.data));
    }
  }
}
