survey:
  title: How the sites changed
  paper: fagrell1999
  terms:
    Tokens and types: all words of a site, and its distinct words.
    Stem: what the forms of a word share, as in copy, copies and copied.
    Keyness: how far beyond chance two counts of a word differ (the log-likelihood ratio).
    Lexical equality: how much of their vocabulary two sites share.
    Featured sites: the largest ones, or those that the config names. Only they have maps.
  tables:
    survey_redesigns:
      title: The largest changes of a site
      caption: >-
        Each row compares a site with its previous snapshot, on a scale from 0 (no change) to 1: the
        share of its URLs that moved or are gone, how far its words, HTML tags and links to other sites differ,
        and the mean change of measures such as page size. The score is the root mean square of those
        five, lowered for sites of few pages. It ranks changes, and is not a test of significance.
      headings: {urls: URLs, markup: Tags, moved: What changed}
    survey_volume:
      title: "Key data: volume"
      caption: >-
        A link error leads to a URL that
        answered with an error; an uncrawled link leads to one that the snapshot does not have. Images
        are distinct files. Sizes are bytes of HTML.
      headings: {gif_images: GIF images, jpeg_images: JPEG images, png_images: PNG images}
    survey_density:
      title: "Key data: density, vocabulary and structure"
      caption: >-
        Guiraud's index of vocabulary richness is types over the square root of tokens; "as printed"
        uses twice the tokens, as the tables of Fagrell and Sørensen do.
        Theoretical vocabulary is the types expected in 10,000 tokens. Mean distance is the
        clicks from the home page to the pages that can be reached. Coleman-Liau is the school grade
        that the text reads at. A dash means undefined.
      headings: {coleman_liau: Coleman-Liau}
    survey_topics:
      title: The commonest topics
      caption: >-
        Words that share a stem, named after the commonest of them. Stop words, menus and what a site
        repeats on nearly every page are left out.
    survey_distinctive_words:
      title: The words that set a site apart
      caption: >-
        Keyness is the log-likelihood ratio of a stem's count on the site against its count on all the
        other sites of the snapshot.
    survey_trends:
      title: The words that rose and fell
      caption: >-
        Stems whose share of a site's text changed the most since its previous snapshot, by the
        log-likelihood ratio of the two counts.
    survey_outside_sites:
      title: The outside sites that a site links to most
      caption: Every link counts, so a link in a footer counts once for each page.
    survey_equality:
      title: Shared vocabulary (lexical equality)
      caption: >-
        For each pair of the featured sites' snapshots, from 0 to 1. By types, it is the share of their
        distinct words that both have. By tokens, it is the sum of each word's lesser share.
      headings: {site_a: Site, snapshot_a: Snapshot, site_b: Other site, snapshot_b: Its snapshot}
    survey_tag_kinds:
      title: Standard, obsolete and unknown tags
      caption: >-
        By today's HTML standard, with the SVG and MathML that it embeds. Custom elements are valid
        names that a site defines itself. Unknown tags are mostly slips and unescaped text.
    survey_tags:
      title: The tag census
      caption: Every tag name, with how often it occurs and on how many pages and sites.
  figures:
    survey_redesign_signals:
      title: The largest redesigns
      caption: >-
        The site changes with the highest scores, and what changed: the share of old URLs that are
        gone, the shares of words, tags and outside links that differ, and the mean change of the
        measures.
    survey_cybergeo:
      title: Maps of the featured site that changed most
      caption: >-
        A disc is a page, and its area is the page's size. Its ring is its directory depth, and it lies
        within ten degrees of its folder. It is white when new or changed, and darker with each
        snapshot in which its text, menus aside, stays the same. Renamed folders show as a turn of the map.
    survey_equality_map:
      title: The featured sites by their language
      caption: >-
        Sites that use the same words lie close together: distances approximate one minus lexical
        equality, and the directions mean nothing. A trail joins a site's snapshots, and ends at the
        filled mark of its last one.
    survey_equality_clusters:
      title: Lexical equality of the featured sites
      caption: >-
        Between the last snapshots of each two sites, in percent. Sites are ordered by average-linkage
        clustering, whose tree is drawn above.

sectors:
  title: Sites by sector
  needs: a table of sites and sectors, named by `survey.sectors` in the config
  paper: fagrell1999
  tables:
    survey_sectors:
      title: The sites in each sector
      caption: >-
        Surveyed sites that the list leaves out have no sector. Listed sites that no snapshot has are
        counted apart.
    survey_sector_tests:
      title: What depends on sector, and on size
      caption: >-
        Chi-square tests on each site's last snapshot, with each measure, and size in pages, split at
        its median. Cramér's V is the size of the effect, from 0 to 1. Holm's p is corrected for the
        number of tests. Where a cell expects fewer than five sites, p comes from random shuffles. A
        measure that does not vary has no test.
      headings: {cramers_v: Cramér's V, p: p, p_from: p from, p_holm: Holm's p, chi_square: Chi-square}
