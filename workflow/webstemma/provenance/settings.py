"""The settings of the provenance stage."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from webstemma.core.settings import Section, field_name, listed

PeriodUnit = Literal["day", "month", "year", "decade"]
FieldNames = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda given: () if given is None else listed(given)),
    AfterValidator(lambda names: tuple(dict.fromkeys(map(field_name, names)))),
]


class PassageSettings(Section):
    min_words: int = Field(30, ge=15)
    """The length of the shortest passage."""
    min_similarity: float = Field(0, ge=0, le=1)
    """Keep only passages with this `similarity`: 0.8 for close copies, 1 for verbatim ones."""


class SimilaritySettings(Section):
    pairs_per_document: int = Field(10, ge=1, le=100)
    """The most parents that `document_pairs` lists for a document."""
    min_kinship: float = Field(0.05, gt=0, le=0.6)
    """Documents are related from this `kinship` on, which is about the share of the shorter one's
    word triples that both have. Raise it for tighter groups."""
    largest_loose_group: int = Field(40, ge=1)
    """A group of more different texts than this may be a genre, and needs a kinship of 0.2."""


class TranslationSettings(Section):
    model: str = Field("sentence-transformers/LaBSE", min_length=1)
    """A multilingual BERT encoder: its name on the Hugging Face hub, or a folder."""


def _switched(given: Any) -> Any:
    """Read `true` as the section's defaults, and `false` as no section."""
    if given is None or isinstance(given, dict | TranslationSettings):
        return given
    try:
        return {} if TypeAdapter(bool).validate_python(given) else None
    except ValidationError:
        raise ValueError("give true or false, or a model as in {model: models/LaBSE}") from None


class ProvenanceKeys(Section):
    passages: PassageSettings = PassageSettings()
    """How copied passages are found."""
    document_similarity: SimilaritySettings = SimilaritySettings()
    """How whole documents are paired and grouped. See docs/document-similarity.md."""
    breakdown: FieldNames = ()
    """Columns of your tables of documents, such as `[state, party]`, by which to give the shares
    and flows. See docs/documents.md."""
    publication_period: PeriodUnit | None = None
    """The periods by which the shares of dated documents are given. By default, those of the `pile`
    or else the shortest that suits the dates."""
    translations: Annotated[TranslationSettings | None, BeforeValidator(_switched)] = None
    """`true` also finds translated copies, and downloads a model. See docs/translations.md."""
