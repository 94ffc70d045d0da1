// The server as a source of data. `embedded/source.js` answers the same questions from the report.

/** A refusal's text becomes the error's message. */
async function request(path, query, options = {}) {
  const token = new URLSearchParams(location.search).get("token");
  const headers = { Authorization: `token ${token}`, "Content-Type": "application/json" };
  const address = `api/${path}?${new URLSearchParams(query)}`;
  const response = await fetch(address, { headers, ...options }).catch(() => {
    throw new Error("The server does not answer. Is webstemma serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const ask = async (...question) => (await request(...question)).json();

/** The state, with its search as the server wants it. */
function withSearch(state, { text, phrase, terms, isUrl }) {
  const question = new URLSearchParams(address(state, { passage: null }).split("?")[1]);
  if (phrase.length) question.set("phrase", text);
  if (isUrl) question.set("address", text);
  for (const term of terms) question.append("term", term);
  return question;
}

function patternsFor(way, { phrase, terms }) {
  if (way === "terms") return terms.map(termPattern);
  return way ? [inARow(phrase), ...partPatterns(phrase)] : [];
}

async function servedSource() {
  const { snapshots, spellings } = await ask("overview");
  learnSpellings(spellings);
  const [listed, opened, viewed] = [lastAnswer(), lastAnswer(), lastAnswer()];

  async function results(state) {
    const query = readQuery(state);
    const answer = await ask("results", withSearch(state, query));
    learnChinese(answer.chinese_forms);
    const leads = linkedPassages(answer.leads);
    const row = ({ wording, ...own }, i) => ({ ...own, lead: { ...leads[i], wording } });
    const counts = Object.entries(answer.counts).map(([key, pairs]) => [key, new Map(pairs)]);
    return {
      ...answer,
      rows: answer.rows.map(row),
      counts: Object.fromEntries(counts),
      patterns: patternsFor(answer.way, query),
    };
  }

  async function passage(key) {
    const [snapshot, start, ...url] = key.split(":");
    const name = { new: snapshot, child_start: start, child_url: url.join(":") };
    const answer = await ask("passage", name);
    const passages = answer ? linkedPassages(answer) : [];
    answer?.texts.forEach((text, i) => Object.assign(passages[i], { text }));
    return passageAt(passages, key);
  }

  return {
    snapshots,
    isWhole: true,
    prepareSearch() {},
    results: (state) =>
      listed(listAddress(state, { page: state.get("page") }), () => results(state)),

    async everyPassage(state) {
      const answer = await ask("download", withSearch(state, readQuery(state)));
      const passages = linkedPassages(answer);
      return passages.map((one, i) => ({ ...one, wording: answer.wordings[i] }));
    },

    passage: (key) => opened(key, () => passage(key)),
    page: (url) => viewed(url, () => ask("page", { url })),
  };
}
