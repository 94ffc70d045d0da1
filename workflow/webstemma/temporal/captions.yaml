temporal:
  title: The archive through time
  tables:
    history:
      title: What changed each year
      caption: >-
        From all captures, by the year of the capture. A page changes when its text, structure,
        links or images do, and is gone when it answers 404 or 410, or with a page that says as much. One
        that only sends the browser on is redirected, not gone. Blocks are sections of text.
      headings:
        first_seen: Pages first seen
        changed: Changes of pages
        gone: Pages gone
        redirected: Pages redirected
        new_blocks: New block texts
        percent_blocks_kept: "% of blocks kept in a change"
