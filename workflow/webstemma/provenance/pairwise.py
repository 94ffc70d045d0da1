"""Find the passages that two texts share, without a study."""

import polars as pl
from pydantic import ValidationError

from webstemma.archive.layout.running_text import RunningText
from webstemma.core.text.tokens import split_words
from webstemma.provenance.aligner.boxes import SIDES, boxes, in_characters
from webstemma.provenance.aligner.claims import align_windows
from webstemma.provenance.aligner.words import word_rows
from webstemma.provenance.settings import PassageSettings, TranslationSettings

_DEFAULT = PassageSettings()


def align(
    parent_text: str,
    child_text: str,
    *,
    min_words: int = _DEFAULT.min_words,
    min_similarity: float = _DEFAULT.min_similarity,
    translations: bool | str = False,
) -> pl.DataFrame:
    """Return the passages of the child that are copied or rewritten from the parent, in its order.

    A row has `parent_start`, `parent_end`, `child_start` and `child_end`, so that the passage is
    `child_text[child_start:child_end]`; its `similarity`, which is 1 for a verbatim copy; and its
    `kind`, which is `verbatim`, `edited`, `rewritten` or `summary`. Line numbers, running heads and
    words that are broken at a line's end do not count as differences.

    With `translations`, which is True or names a model, the `kind` may also be `translation`, and
    rows have a `parent_language` and a `child_language`. The first such call fetches the model.

    A text that is no string raises TypeError, and a setting out of its range ValueError.
    """
    for name, text in (("parent_text", parent_text), ("child_text", child_text)):
        if not isinstance(text, str):
            hint = "decode it" if isinstance(text, bytes | bytearray) else "pass the text itself"
            raise TypeError(f"{name} must be a string, not {type(text).__name__}: {hint}")
    try:
        settings = PassageSettings(min_words=min_words, min_similarity=min_similarity)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{fault['loc'][0]}={fault['input']!r}: {fault['msg']}") from None
    parent, child = RunningText(parent_text), RunningText(child_text)
    found = align_as_written(parent.text, child.text, settings, translations)
    rows = [
        (*parent.original_span(a, b), *child.original_span(c, d), *rest)
        for a, b, c, d, *rest in found.rows()
    ]
    return pl.DataFrame(rows, found.schema, orient="row")


def align_as_written(
    parent_text: str, child_text: str, settings: PassageSettings, translations: bool | str = False
) -> pl.DataFrame:
    """Align texts whose line numbers, running heads and broken words are already dealt with."""
    # A lone surrogate cannot be encoded. One "?" takes its place, so that no offset moves.
    parent, child = (
        word_rows(split_words(pl.Series([text.encode(errors="replace").decode()])))
        for text in (parent_text, child_text)
    )
    whole = boxes(1, child_end=len(child), parent_end=len(parent))
    found = in_characters(
        child, parent, align_windows(child, parent, whole, whole, settings, summaries=True)
    )
    found = found.select(*SIDES, "similarity", "kind")
    if not translations:
        return found
    from webstemma.provenance.translations.model import prepared

    # This says what to install, so it comes before any import that needs the extra.
    model = prepared(TranslationSettings().model if translations is True else str(translations))
    from webstemma.provenance.translations.two_texts import with_translations

    return with_translations(found, parent_text, child_text, model, settings.min_words)
