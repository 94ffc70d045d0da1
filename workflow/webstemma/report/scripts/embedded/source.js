// The report as a source of data. `served/source.js` answers the same questions from the server.

const isAt = (url) => {
  const key = urlKey(url);
  return (other) => urlKey(other) === key;
};

function heldPage(study, url) {
  const exact = study.pages.find(({ urls }) => urls.includes(url));
  return exact ?? study.pages.find(({ urls }) => urls.some(isAt(url)));
}

/** The page that a typed URL names, if the report knows of it. */
function namedPage(study, { text, isUrl }) {
  if (!isUrl) return null;
  return heldPage(study, text)?.urls.find(isAt(text)) ?? study.captures.url.find(isAt(text));
}

async function embeddedSource() {
  const study = await loadStudy();
  const [searched, listed] = [lastAnswer(), lastAnswer()];

  async function allResults(state) {
    const query = readQuery(state);
    const found = await searched(query.text, () => search(study, query));
    return listed(listAddress(state), () => ({
      ...findResults(study, state, found),
      named: namedPage(study, query),
    }));
  }

  return {
    snapshots: study.snapshots,
    isWhole: false,
    prepareSearch: () => loadAll(study),

    async results(state) {
      const results = await allResults(state);
      return { ...results, ...pageOf(results.rows, state) };
    },

    async everyPassage(state) {
      const { kept } = await allResults(state);
      await loadTexts(study, kept);
      return kept;
    },

    async passage(key) {
      const passage = passageAt(study.passages, key);
      await loadTexts(study, passage?.pair.held ?? []);
      return passage;
    },

    async page(url) {
      const page = heldPage(study, url);
      if (page) await loadPages(study, [page]);
      return page?.record;
    },
  };
}
