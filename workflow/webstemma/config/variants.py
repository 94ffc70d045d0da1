"""A variant: the study again, with some of its settings changed."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ByteSize, Field, model_serializer

from webstemma.archive.sources import LARGEST_PAGE
from webstemma.core.settings import Section
from webstemma.corpus.settings import Categories, Filters, Paths, Placeholders
from webstemma.genealogy.settings import Method
from webstemma.provenance.settings import PassageSettings


class Variant(Section):
    """The keys that bear on the sensitivity table. Only those that are given count."""

    description: str = ""
    genealogy: Method = Method()
    passages: PassageSettings = PassageSettings()
    categories: Categories = Categories()
    owners: str | None = None
    labels: Paths = ()
    filters: Filters = Filters()
    placeholders: Placeholders = Placeholders()
    largest_page: ByteSize = Field(ByteSize(LARGEST_PAGE), ge=1000)

    @property
    def changed(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in sorted(self.model_fields_set - {"description"})}

    @model_serializer
    def _without_defaults(self) -> dict[str, Any]:
        """Serialize only the given keys.

        For the others the study's settings hold, not the defaults.
        """
        return {"description": self.description, **self.changed}


def laid_over(study: Mapping[str, Any], name: str, given: Any) -> Any:
    """Complete a variant as it was typed, by filling each of its sections with the study's
    values."""
    if isinstance(given, Variant):
        return given
    if not isinstance(given, dict) or not given.keys() - {"description"}:
        raise ValueError(
            f"variants.{name}: give the settings that it changes, as in "
            f"{name}: {{passages: {{min_words: 50}}}}"
        )
    merged = {"description": "; ".join(_spelled(given))}
    for key, value in given.items():
        if key in study and key not in Variant.model_fields:
            known = ", ".join(list(Variant.model_fields)[1:])
            raise ValueError(f"variants.{name}: a variant cannot change '{key}', only {known}")
        both = isinstance(value, dict) and isinstance(study.get(key), dict)
        merged[key] = study[key] | value if both else value
    return merged


def _spelled(given: Mapping[str, Any], path: str = "") -> Iterator[str]:
    """Describe each setting of a variant as `section.key: value`."""
    for key, value in given.items():
        if isinstance(value, dict):
            yield from _spelled(value, f"{path}{key}.")
        else:
            values = value if isinstance(value, list) else [value] * (value is not None)
            yield f"{path}{key}: {', '.join(map(str, values)) or 'none'}"
