// The filters of the list.

const SIMILARITIES = [
  [100, "100%"],
  [90, "90–99%"],
  [70, "70–89%"],
  [0, "Below 70%"],
];
const MOST_OPTIONS = 500;

const labelsOf = (terms) => Object.entries(terms).map(([value, { label }]) => [value, label]);
const either = (one, other) => (one === other ? [one] : [one, other]);

/** `of` gives a passage's values. Those with `options` have a menu; others come from links. */
const FILTERS = {
  period: {
    label: "Period",
    of: (passage) => [passage.new],
    options: ({ snapshots }) =>
      snapshots.map((name, i) => [name, i ? `${snapshots[i - 1]} to ${name}` : `Up to ${name}`]),
    totalled: true,
  },
  category: {
    label: "Category",
    of: (passage) => [passage.category],
    options: () => labelsOf(CATEGORIES),
    totalled: true,
  },
  between: {
    label: "Between",
    of: (passage) => [passage.between],
    options: () => [
      ["owners", "Different owners"],
      ["sites", "Sites of one owner"],
      ["pages", "Pages of one site"],
    ],
    totalled: true,
  },
  direction: {
    label: "Direction",
    of: (passage) => [passage.direction],
    options: () => labelsOf(DIRECTIONS),
    totalled: true,
  },
  credit: {
    label: "Credit to",
    of: (passage) => [passage.credit],
    options: () => labelsOf(CREDITS),
  },
  owner: {
    label: "Owner",
    of: (passage) => either(passage.parent_owner, passage.child_owner),
    options: (_, counts) =>
      [...counts]
        .sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))
        .slice(0, MOST_OPTIONS)
        .map(([owner]) => [owner, owner]),
  },
  kind: {
    label: "Kind",
    of: (passage) => [passage.kind],
    options: () => labelsOf(KINDS),
  },
  similarity: {
    label: "Similarity",
    of: ({ similarity }) => [`${SIMILARITIES.find(([low]) => percentOf(similarity) >= low)[0]}`],
    options: () => SIMILARITIES.map(([low, label]) => [`${low}`, label]),
  },
  from: { label: "From", of: (passage) => (passage.directed ? [passage.parent_owner] : []) },
  to: { label: "To", of: (passage) => (passage.directed ? [passage.child_owner] : []) },
  site: { label: "Site", of: ({ parent, child }) => either(parent.site, child.site) },
  url: { label: "Page", of: ({ parent, child }) => either(parent.url, child.url) },
  family: { label: "Family", of: ({ family }) => [`${family.family}`] },
};

const MENUS = Object.keys(FILTERS).filter((key) => FILTERS[key].options);

const activeFilters = (state) => Object.keys(FILTERS).filter((key) => state.has(key));
