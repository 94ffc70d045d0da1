// Why a passage has its category and its direction. docs/provenance.md has the rules in full.

const REASONS = {
  copied_site: "Many pages of the two sites are alike under the same paths.",
  redirected: "The old URL redirects to the new one.",
  new_address: "The old URL is gone, and a new one has the same page.",
  other_edition: "The URLs differ in a release, a language or a layout.",
  index_page: "One of the pages lists others.",
  copied_folder: "Many pages of the two folders are alike under the same names.",
  twin_domain: "Two domains with one name have the page under the same path.",
  same_name: "One owner has both pages, under the same name or title.",
  same_text: "Two pages of one site are nearly equal.",
  own_terms: "One owner adapted its own legal page.",
  own_translation: "One owner has the text in two languages.",
  text_moved: "The site moved this text from one page to the other.",
  standard_page: "The page is a licence or a generated reference.",
  licence: "The text has the words of a licence.",
  credited_terms: "A legal page took a large part of another, and credits it.",
  similar_terms: "Two legal pages share much of their text, perhaps from a common model.",
  stock_clauses: "Two legal pages share only some clauses.",
  notice: "The text is worded as a notice.",
  not_prose: "The text is mostly markup, figures or links.",
  series: "The site makes a series of pages from one form.",
  widespread: "Many owners have this text beside their content.",
  repeated: "The site repeats this text on many pages.",
  formulaic: "Both pages share text with many others of their site.",
  credited: "The page credits a source, or links to the other.",
  distinctive: "The pages share too much for it to be stock wording.",
  no_evidence: "No rule holds.",
  labelled: "A label of yours decided this.",
};

/** The columns of `page_pairs`. */
const SIGNS = {
  same_owner: "one owner",
  same_site: "one site",
  twin_domains: "twin domains",
  copied_site: "a copied site or folder",
  linked: "a link between them",
  child_is_new: "the second URL is new",
  parent_gone: "the first URL is gone",
  site_crawled: "the first site was crawled again",
  redirected: "a redirect",
  text_moved: "the first page lost the text",
  same_path: "the same path",
  same_name: "the same name",
  same_title: "the same title",
  other_edition: "another edition",
  other_release: "another release",
  series: "one series",
  listing: "a listing",
  article: "two articles",
  legal: "a legal page",
  standard_page: "a licence or generated page",
};

function lagOf({ days }) {
  if (days === null) return null;
  if (days === 0) return "Both were published on the same day.";
  const order = days > 0 ? "after" : "before";
  return `The second was published ${count(Math.abs(days), "day")} ${order} the first.`;
}

function creditOf({ credit, credited_url: url }) {
  if (credit === "parent") return "The second credits the first.";
  if (credit === "outside") return `The second credits ${printable(url ?? "another source")}.`;
  return credit === "none" && "The second credits no source.";
}

function datesOf({ child, since, directed }) {
  if (since.time < 0) return null; // a reference without a date
  if (since.time > child.time) return null;
  if (since.time === child.time) return `Both pages first show the text in ${child.when}.`;
  const dates = `The first page shows the text from ${since.when}, and the second from ${child.when}`;
  return directed ? `${dates}.` : `${dates}, but may have had it before or from elsewhere.`;
}

function pairFacts({ signs, parent_share: parent, child_share: child }) {
  const named = signs.split(" ").map((sign) => SIGNS[sign] ?? sign);
  const shares = `They share about ${shareOf(parent, 1)} of the first and ${shareOf(child, 1)} of the second.`;
  return signs ? `${shares} Signs: ${named.join("; ")}.` : shares;
}

function drawEvidence(passage) {
  const { category, direction, reason } = passage;
  const tag = (text) => make("span", { class: "tag" }, text);
  const entry = (term, ...text) => [make("dt", {}, term), make("dd", {}, text)];
  const verdict = (text) => make("b", {}, `${text} `);
  fill(
    "evidence",
    entry(
      categoryTag(category),
      verdict(CATEGORIES[category].meaning),
      reason && [REASONS[reason], " Reason: ", make("code", {}, reason)],
    ),
    entry(
      tag(passage.directed ? DIRECTIONS[direction].label : "No direction"),
      verdict(DIRECTIONS[direction].meaning),
      [datesOf(passage), lagOf(passage), creditOf(passage)].filter(Boolean).join(" "),
    ),
    passage.signs !== null && entry(tag("The pages"), pairFacts(passage)),
  );
}
