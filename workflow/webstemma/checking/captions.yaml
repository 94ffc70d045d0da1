labels:
  title: How often the categories are right
  needs: a labelled sheet from `webstemma sample`, under `labels` in the config
  labels:
    category: {site_copy: site copy}
    label: {site_copy: site copy}
  tables:
    label_precision:
      title: The precision of each category, before any correction
      caption: >-
        Of the words that the rules put in a category, the share that the labels agree with. Only
        labels of passages that were drawn at random count. The last row weighs each category by its
        words, and needs labels in all of them. Intervals are Clopper and Pearson's (95% unless the
        config says otherwise), and hold for this corpus. Unrelated passages were no match at all.
      headings: {percent: "Precision, %", percent_of_passages: "By passages, %", low: Interval from, high: Interval to}
    label_matches:
      title: What each label did
      caption: >-
        The passages that a label covers, and those whose category it changed. A label finds its
        passage by id or, if the passage has shifted since, by text. Unmatched labels come first.

truth:
  title: How many known copies are found
  needs: a table of known answers, under `true_pairs` or `true_groups` in the config
  tables:
    accuracy:
      title: Recall and precision against the known answers
      caption: >-
        All counts are of pairs of documents. Recall is the share of the true pairs that were found,
        and precision the share of the found pairs that are true. Only pairs whose child, or both of
        whose members in a group, the known answers name are judged. The top source is a child's
        parent with the highest share; in the other rows a pair counts either way round. The wrong
        way are right pairs that were given the opposite direction.
      headings: {found_in: Found as, recall: "Recall, %", precision: "Precision, %", f1: F1}
      labels:
        found_in:
          top_pair: Top source
          document_pairs: Document pairs
          passages: Passages
          document_groups: Document groups
    truth_left_out:
      title: Named documents that the study could not find
      caption: Their rows count neither for recall nor for precision.

variants:
  title: How much the settings matter
  needs: other settings to try, under `variants` in the config
  labels:
    share: {site_copy: site copy, original: not found elsewhere in the crawl}
  figures:
    sensitivity_of_shares:
      title: The main shares under each variant of the settings
      caption: >-
        The diamond and the dotted line are the study's own share. A grey bar is the range of a
        share when any one site is left out.
  tables:
    sensitivity:
      title: The shares under each variant of the settings
      caption: >-
        Each share is of the words added in the headline's period, but for the last, which is the
        genealogy's share of new pages. The change is from the study's own share, in percentage
        points. Lowest and highest are the share when any one site is left out.
      headings: {percent: "%", change: "Change, points", lowest: "Lowest, %", highest: "Highest, %"}
