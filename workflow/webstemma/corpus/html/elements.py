"""What each HTML element means for a page's text, structure and links."""

OTHER, LINK, MEDIA, NAVIGATION, BOX, TABLE, CELL, HEADING, PARAGRAPH = range(9)
"""The kinds of element. Those from NAVIGATION on make up a page's outline."""

KIND, BREAKS, VOID, UNSEEN, HREF, SRC = 0xF, 0x10, 0x20, 0x40, 0x80, 0x100
"""An element's traits: its kind, and whether it parts words, has no end tag, shows no text, or
refers to a URL by one of those attributes."""

(
    FURNITURE,  # menus, sidebars, share boxes and the like
    DOUBTFUL,  # furniture only if it has links, controls or next to no text
    TEASER,  # leads to another page if it has a link, and else into this one
    FOOTER,
    HEADER,
    COMMENTS,
    DIALOG,
    CONSENT,
    DETAIL,  # a line about the content, such as its date or its tags
    CAPTION,
    MAIN,  # may hold all of the content
    LANDMARK,  # <main>
    ARTICLE,  # the body of an article
    NOTE,  # content, though it stands apart: a footnote or a lead
    PANEL,  # a tab or a fold of an accordion
    TITLE,
    CODE,
    FORM,
    CONTROL,
    ITEM,  # of a list or a table
) = (0x200 << bit for bit in range(20))
"""More traits: the roles that an element's tag or names (see `corpus.html.roles`) suggest."""

ENDS_LINE, PREFORMATTED = 1 << 40, 1 << 41
"""Two more: the element is a line break, or the line breaks of its source are shown."""

QUOTATION = 1 << 42

_TRAITS = {
    LINK | HREF: "a",
    LINK | HREF | VOID: "area",
    LINK | SRC | VOID: "frame",
    LINK | SRC | BREAKS: "iframe",
    MEDIA | SRC | VOID | BREAKS: "img embed",
    MEDIA | SRC | VOID: "source",
    MEDIA | SRC | UNSEEN | BREAKS: "video audio",
    NAVIGATION | BREAKS | FURNITURE: "nav aside",
    NAVIGATION | BREAKS | HEADER: "header",
    NAVIGATION | BREAKS | FOOTER: "footer",
    BOX | BREAKS: "div section center fieldset figure details ul ol dl menu dir",
    BOX | BREAKS | MAIN: "article",
    BOX | BREAKS | MAIN | LANDMARK: "main",
    BOX | BREAKS | FORM: "form",
    TABLE | BREAKS: "table",
    CELL | BREAKS: "td th",
    HEADING | BREAKS | TITLE: "h1",
    HEADING | BREAKS: "h2 h3 h4 h5 h6",
    PARAGRAPH | BREAKS: "p address",
    PARAGRAPH | BREAKS | QUOTATION: "blockquote",
    PARAGRAPH | BREAKS | CODE | PREFORMATTED: "pre listing",
    CODE: "code",
    BREAKS | ITEM: "li dt dd tr",
    BREAKS: "caption summary legend option optgroup hgroup marquee text",
    BREAKS | CAPTION: "figcaption",
    BREAKS | CONTROL: "select button textarea label",
    BREAKS | DIALOG: "dialog",
    BREAKS | FURNITURE: "search",
    BREAKS | VOID: "hr",
    BREAKS | VOID | ENDS_LINE: "br",
    BREAKS | VOID | CONTROL: "input",
    VOID: "base basefont bgsound col keygen link meta param track wbr",
    UNSEEN: "head title desc template noscript datalist annotation rp rt rtc",
}
TRAITS = {tag: traits for traits, tags in _TRAITS.items() for tag in tags.split()}
