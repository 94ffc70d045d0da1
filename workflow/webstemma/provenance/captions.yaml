provenance:
  title: Where the words came from
  rank: 1
  terms:
    Added words: those that a page did not have before, which in a collection of dated documents are all its words.
    Taken: reuse from another owner, where dates or a credit show the direction. A text counts once for each owner.
    Issued together: reuse between owners that published it within a day of each other.
    Repeated: a further copy of a text that its owner had already taken, as in the next release of a guide.
    Reuse: distinctive text from another work.
    Unclear: shared text with too little evidence to call it reuse or stock wording.
    Moved: the same page at a new URL.
    Site copy: a site or folder published again under the same paths.
    Version: another edition of a work, by the same owner.
    Listing: an index page that shows its own site's pages.
    Boilerplate: licences, notices, templates and generated text.
    Owner: a registered domain such as example.org, or several that show signs of one publisher.
    Family: a text and all its copies.
  labels:
    share: &origin_labels {site_copy: site copy, original: not found elsewhere in the crawl}
    origin: *origin_labels
  figures:
    origins_over_time:
      title: The origins of the words added in each period
      caption: >-
        Each period is the time between two crawls or, for dated documents, one of publication. The
        upper panel has only the category reuse, and only between owners. A hatched bar is the first
        crawl, or follows a crawl that it overlaps too little. Its words may be older, and it is left
        out of the pooled shares.
    reuse_between_owners:
      title: Reuse between owners
      caption: >-
        The category reuse over all periods, with each text counted once for an owner: the ten largest
        flows whose direction is known, and the ten pairs of owners that share the most text without one.
    spread_over_time:
      title: How the most widely reused texts spread
      caption: >-
        For the ten texts that the most owners reused, each after the number of its family: the
        owners and pages that were known to have had it by each snapshot or period of publication.
  tables:
    origin_shares:
      title: The shares of the added words, and how firm they are
      caption: >-
        Reuse between owners is what was taken, issued together, from an outside source or of unknown
        direction. With what was repeated and what stayed within owners, it makes up the category reuse.
        Lowest and highest are the share when the words added by any one site are left out. The share
        rests on one site if leaving that out moves it by more than half of itself (or of the rest).
        An interval (95% unless the config says otherwise) comes from resampling sites, where enough of
        them carry weight. If a sample was labelled, counts and shares are estimates that allow for the
        errors it showed, and the interval allows for its size. Periods whose crawls overlap too little
        are never pooled.
      headings:
        <<: &share_headings
          of: Out of
          weightiest_site: Site that moves it most
          settles: Rests on that site
          percent: "%"
          lowest: Lowest, %
          highest: Highest, %
          percent_without_it: "% without it"
          low: Interval from
          high: Interval to
        percent_as_classed: "% as classed"
    typical_pages:
      title: The typical page
      caption: >-
        Each page that added words in a period counts once here, whatever its length. The median and
        mean are of the share of a page's added words, by the categories that its passages have.
      headings:
        percent_with_any: "% with any"
        median: Median, %
        mean: Mean, %
        median_with_any: Median of those with any, %
    word_origins:
      title: The added words, within and between owners
      caption: >-
        The same words as in the table of shares, for every category. Where the direction is unknown,
        the text is shared but nothing shows who had it first. Words on a site that is new to the crawl
        may be older than the period.
      headings: {percent: "%"}
    owner_balance:
      title: Who gives text, and who takes it
      caption: >-
        Words of reuse, over all periods, that other owners took from an owner (exported) and that it
        took from them (imported). Words whose direction is unknown count on both sides, and not in the net.
    owner_flows:
      title: Reuse from one owner to another
      caption: >-
        The words that were taken, over all periods. The giver is the best source in the study, and may
        itself have had the text from outside.
      headings: {from_owner: From, to_owner: To}
    owner_overlaps:
      title: Reuse whose direction is unknown
      caption: >-
        Pairs of owners, in alphabetical order, and the words of reuse that they share over all periods
        where nothing shows that one took them from the other.
      headings: {owner_a: One owner, owner_b: The other}
    outside_sources:
      title: The outside sources that are most credited
      caption: >-
        Up to 1,000 sites that pages credit for their text, by a link or an address. Shared words are
        those of passages that are in no flow for that reason. Sites that were not crawled come first,
        and are what to crawl next.
      headings: {source_site: Source, pages: Pages that credit it, sites: Their sites}
    largest_copies:
      title: The largest copies between owners, in any category
      caption: >-
        The words that two owners share, over all periods, in each category but boilerplate. Each text counts
        once for an owner. Where the direction is not known, the two are in alphabetical order.
      headings: {from_owner: From, to_owner: To, example: The page with the longest passage}
    reuse_lags:
      title: How long after its source a text appeared
      caption: >-
        Reuse between owners over all periods, by the time between the two dates of publication. Text of
        the same day was issued together, unless a credit shows that it was taken.
      headings: {percent: "%", taken: Of them taken}
    spread_texts:
      title: The most widely reused texts
      caption: >-
        Up to 100 families, each a text and its copies, with the owners, sites and pages that gave or
        took it as reuse. The explorer shows its owners in any category. The origin is the earliest capture that has the text. If it was not alone
        in that snapshot, any of the pages that had the text may be the true origin.
      headings: {origin_url: First seen at}
    text_spread:
      title: Their spread over time
      caption: >-
        For the first ten of those families, the pages and owners that were known to have had the
        text by each snapshot or period of publication.
      headings: {snapshot: By}

breakdown:
  title: By your own columns
  rank: 2
  needs: columns of a table of documents, under `breakdown` in the config
  figures:
    reuse_by_field:
      title: Reuse between owners, by each column
      caption: >-
        On the left, the shares of the 15 groups with the most such words, in the headline's period. On the
        right, the ten largest flows of reuse over all periods.
  tables:
    field_shares:
      title: The headline for each group of documents
      caption: >-
        The words that each group added in the headline's period, and how many of them were reuse of
        each kind. The groups of a column add up to the headline.
      headings: {field: Column, percent_taken: "% taken", original: Not found elsewhere}
    field_flows:
      title: Reuse from one group to another
      caption: >-
        Words of reuse of known direction, over all periods. Within a group, only those between owners
        count. A reference that lacks the column goes by its own name.
      headings: {field: Column, from_value: From, to_value: To}
    field_overlaps:
      title: Reuse between groups whose direction is unknown
      caption: >-
        The same where nothing shows that one took the words from the other. The two groups are in
        alphabetical order.
      headings: {field: Column, value_a: One group, value_b: The other}

lineage:
  title: Shared text, page by page
  extends: genealogy
  labels:
    share:
      children, of new instances: children, of new texts
      inter-site, of children: from another site, of children
  tables:
    reuse_intervals:
      title: New pages with a parent, and how firm that share is
      caption: >-
        The genealogy's shares, which count moves, versions and site copies as children too. Periods
        whose crawls overlap too little are shown apart. Lowest and highest are the share when any one
        site is left out, and an interval is given only where enough sites carry weight.
      headings: *share_headings
    passage_counts:
      title: Passages in new pages
      caption: >-
        The runs of text, of any category, that a page at a new URL shares with a page of the old
        snapshot, templates and mirrors apart. The pages that are no child, or have several sources,
        are what one parent and a threshold miss. Words are those that stayed unchanged.
      headings: {pages: New pages with a passage, not_children: Of them no child}
    site_flows:
      title: Which sites take text from which
      caption: >-
        Only where the direction is known, and mirrors apart. Children are new pages that took enough
        from their one parent. Words are those of any category that stayed unchanged. Reuse words
        are counted as in the flows between owners.
      headings: {parent_site: From, child_site: To}
    most_copied:
      title: The pages that gave text to the most others
      caption: >-
        Up to 1,000 pages, where the direction is known. Words are those of any category that stayed
        unchanged. Reuse words are counted as in the flows between owners.
      headings: {parent_url: Page, sites: On sites}

languages:
  title: What was translated
  needs: "`translations: true` in the config"
  figures:
    flows_between_languages:
      title: Flows between languages
      caption: >-
        Over all snapshots: the ten pairs of languages with the most words, for each kind of
        evidence on the direction. Where there is none, both pages may translate a third.
  tables:
    language_flows:
      title: Translated words by their two languages
      caption: >-
        Languages are given by their ISO 639 codes, and und is one that could not be told. A flow is
        credited if the translation credits its source, declared if that is an undated reference,
        and dated if it only came later, as a second translation of an outside original would too.
        Where the direction is unknown, the row is no flow and its languages are in alphabetical order.
      headings: {from_language: From, to_language: To, words_between_owners: Between owners}
