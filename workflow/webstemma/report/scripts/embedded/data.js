// The embedded data, as objects that point to each other.

function decompress(id) {
  const letters = atob(byId(id).textContent);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, i) => {
    const row = {};
    for (const name of names) row[name] = columns[name][i];
    return row;
  });
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

/** Passages and the study's totals have these in common, so the same filters apply to both. */
function withKind(row, sameOwner, sameSite) {
  row.between = sameSite ? "pages" : sameOwner ? "sites" : "owners";
  row.directed = row.direction !== "unknown";
  return row;
}

async function loadStudy() {
  const index = await decompress("explorer-index");
  const captures = rowsOf(index.captures);
  const families = new Map();
  for (const row of rowsOf(index.families)) {
    families.set(row.family, { ...row, origin: captures[row.origin], held: [] });
  }
  const pairs = new Map();
  const passages = rowsOf(index.passages).map((passage, id) => {
    const key = passage.parent * captures.length + passage.child;
    if (!pairs.has(key)) pairs.set(key, { held: [] });
    const [parent, child] = [captures[passage.parent], captures[passage.child]];
    const [pair, family] = [pairs.get(key), families.get(passage.family)];
    Object.assign(passage, { id, parent, child, pair, family, new: child.snapshot });
    pair.held.push(passage);
    family.held.push(passage);
    const sameOwner = passage.parent_owner === passage.child_owner;
    return withKind(passage, sameOwner, parent.site === child.site);
  });
  const totals = rowsOf(index.totals).map((row) => withKind(row, row.same_owner, row.same_site));
  return { ...index, captures, passages, totals, shards: new Map() };
}

/** Gives passages their `text`, if the report holds it, and families their origin's `wording`. */
function loadTexts(study, passages) {
  const readable = passages.filter(({ id }) => id < study.with_text);
  const wanted = new Set(readable.map(({ id }) => Math.floor(id / study.shard)));
  const load = async (shard) => {
    const texts = await decompress(`explorer-text-${shard}`);
    texts.forEach((text, i) => {
      const passage = Object.assign(study.passages[shard * study.shard + i], { text });
      if ("origin" in text) passage.family.wording = text.origin ?? sidesOf(passage).at(-1);
    });
  };
  for (const shard of wanted) if (!study.shards.has(shard)) study.shards.set(shard, load(shard));
  return Promise.all([...wanted].map((shard) => study.shards.get(shard)));
}

/** The child's words, and the parent's if they differ. */
function sidesOf({ text }) {
  if (!text) return [];
  const side = (n) => text.runs.map((run) => (Array.isArray(run) ? run[n] : run)).join("");
  return (text.sides ??= text.runs.some(Array.isArray) ? [side(2), side(1)] : [side(2)]);
}
