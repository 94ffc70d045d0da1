// The data that the report embeds. Texts are decompressed when they are first needed.

function decompress(id) {
  const letters = atob(byId(id).textContent);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function loadStudy() {
  const index = await decompress("explorer-index");
  learnSpellings(index.spellings);
  learnChinese(index.chinese_forms);
  return {
    ...index,
    passages: linkedPassages(index),
    pages: index.pages.map((urls, id) => ({ urls, id })),
    totals: rowsOf(index.totals).map((row) => withKind(row, row.same_owner, row.same_site)),
    shards: new Map(),
  };
}

/** Calls `receive` with each record of the shards that hold these items, and with its id. */
function loadShards(study, kind, items, receive) {
  const size = study.shard_sizes[kind];
  const load = async (shard) => {
    const records = await decompress(`explorer-${kind}-${shard}`);
    records.forEach((record, i) => receive(record, shard * size + i));
  };
  const loaded = (shard) => {
    if (!study.shards.has(kind + shard)) study.shards.set(kind + shard, load(shard));
    return study.shards.get(kind + shard);
  };
  return Promise.all([...new Set(items.map(({ id }) => Math.floor(id / size)))].map(loaded));
}

/** Gives passages their `text`, if the report holds it, and families their origin's wording. */
function loadTexts(study, passages) {
  const readable = passages.filter(({ id }) => id < study.with_text);
  return loadShards(study, "text", readable, (text, id) => {
    const passage = Object.assign(study.passages[id], { text });
    if (!("origin" in text)) return;
    const wording = text.origin ?? sidesOf(passage).at(-1);
    Object.assign(passage.family, { wording, older: text.older.origin });
  });
}

/** Gives pages their `record`, and the `texts` of its versions. */
function loadPages(study, pages) {
  const textOf = (pieces) =>
    pieces.map(([, change, , text]) => (change === "removed" ? "" : text)).join("");
  return loadShards(study, "page", pages, (record, id) =>
    Object.assign(study.pages[id], { record, texts: record.versions.map(textOf) }),
  );
}

const loadAll = (study) =>
  Promise.all([loadTexts(study, study.passages), loadPages(study, study.pages)]);
