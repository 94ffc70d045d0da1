"""People leave accents out when they search, so all queries compare words without them."""

import tantivy

ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    .filter(tantivy.Filter.ascii_fold())
    .build()
)


def without_accents(words: list[str]) -> list[str]:
    """Fold Latin letters as Lucene does: é to e, ø to o, ß to ss. Other scripts are unchanged."""
    return words if (text := " ".join(words)).isascii() else ANALYZER.analyze(text)
