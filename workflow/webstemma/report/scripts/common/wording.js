// Numbers, URLs and the study's terms as the reader sees them.

const CATEGORIES = {
  reuse: { label: "Reuse", meaning: "Someone used this text in another work." },
  unclear: { label: "Unclear", meaning: "Nothing shows whether this is reuse or stock wording." },
  site_copy: { label: "Site copy", meaning: "A site or folder was published again wholesale." },
  moved: { label: "Moved", meaning: "The same page at a new URL." },
  version: { label: "Version", meaning: "Another version of a work, by the same owner." },
  listing: { label: "Listing", meaning: "An index or archive that shows its own site's pages." },
  boilerplate: { label: "Boilerplate", meaning: "A licence, a notice or generated text." },
};

const DIRECTIONS = {
  dated: { label: "Dated", meaning: "The dates show which page had the text first." },
  credited: { label: "Credited", meaning: "The copy links to its source, or names it." },
  declared: { label: "Declared", meaning: "The study names this undated document as a source." },
  unknown: { label: "Unknown", meaning: "Nothing shows which page took the text from the other." },
};

const CREDITS = {
  parent: { label: "The other page" },
  outside: { label: "A third source" },
  none: { label: "Nobody" },
};

const KINDS = {
  verbatim: { label: "Verbatim", meaning: "The same words in the same order." },
  edited: { label: "Edited", meaning: "At least 70% of the words are unchanged." },
  rewritten: { label: "Rewritten", meaning: "Many words are changed or in another order." },
  summary: { label: "Summary", meaning: "At most half as long as the text that it retells." },
  translation: { label: "Translation", meaning: "The same sentences in another language." },
};

const CONTROLS = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** Control characters would let an archived page reorder a line, or drive a terminal. */
const printable = (text) => text.replace(CONTROLS, "\ufffd");

const NUMBERS = new Intl.NumberFormat("en");
const number = (value) => NUMBERS.format(value);
const count = (value, noun, plural = `${noun}s`) =>
  `${number(value)} ${value === 1 ? noun : plural}`;

/** Rounded down, so that only equal texts have 100. */
const percentOf = (share) => Math.floor(100 * share + 1e-9);

function readableUrl(url) {
  const bare = url.replace(/^(https?:\/\/)?(www\.)?/i, "");
  try {
    return decodeURI(bare);
  } catch {
    return bare; // a stray % is just a character
  }
}
