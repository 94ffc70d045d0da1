intake:
  title: What the archives held
  tables:
    intake:
      title: What became of each record
      caption: >-
        A record is one entry of an archive file, such as a response, a request or a note. Each ends
        in exactly one outcome, and only those kept as a page (“document”) are studied. A damaged
        stretch counts as one record, however many it held.
    intake_files:
      title: Files that were passed over or not read in full
      caption: >-
        Files that hold no documents, and those with records that are damaged, too large or without text. The
        captures table has the offset of each such record.
      headings:
        source: File
        meaning: Why
    intake_damage:
      title: Archives that are damaged or cut off
      caption: >-
        How much of each file could not be read. A file that is cut off ends in the middle of a
        record, and what once followed is missing as well, in an amount that nobody can tell.
      headings:
        source: File
        file_bytes: Bytes
        percent_unread: "% unread"
    coverage:
      title: How far the crawls cover the same web
      caption: >-
        An old page is alive if the new crawl got a page or a redirect from its URL, gone after a 404
        or 410, failing after another error, and not crawled if nothing was asked. The overlap is
        enough to tell which pages are new if half of the old pages were crawled again, half of the new pages
        are on sites of the old crawl, and a tenth of them were crawled before. Otherwise a page that
        seems new may only have been missed. Two tables of dated documents need no overlap.
      headings:
        old: Old snapshot
        new: New snapshot
        new_sites: Sites of the new
        old_sites: Sites of the old
        old_pages: Pages of the old
        new_pages: Pages of the new
        percent_crawled_again: "% of old crawled again"
        percent_on_known_sites: "% of new on old sites"
        percent_crawled_before: "% of new crawled before"
        enough: Comparable
        dated: Dated documents
