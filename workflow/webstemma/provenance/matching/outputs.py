"""What the steps of the search for passages pass to each other, in the order of the steps."""

from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.provenance.schemas import MATCHES, WORDING_MATCHES


class WrittenWords(Outputs):
    words = Files()
    """The words of some pages as the aligner needs them, page after page."""
    places = Rows()
    """Where in those files each page lies."""


class AddedSeeds(WrittenWords):
    """The pages that added text since their last version, with their words and their seeds."""

    pages = Rows()
    """The pages that changed, numbered as `id` in the order of their dates."""
    seeds = Rows()
    """The seeds of the text that they added, addressed by their hash."""


class SeedOverlap(Outputs):
    filters = Rows()
    """For each shard, a Bloom filter of its added seeds."""
    pairs = Rows()
    """The pairs of changed pages that share an added seed."""


class SourceSeeds(Outputs):
    seeds = Rows()
    """The seeds of earlier snapshots that pass the filters, addressed by their hash."""
    citations = Rows()
    """The sites that are credited by the changed pages which share seeds."""


class CandidatePages(Outputs):
    pages = Rows()
    """All possible sources and children, numbered as `id`. A page's sources come before it."""
    borrowed = Rows()
    """How many words each page has taken from each other site in earlier snapshots."""


class Hits(Outputs):
    hits = Rows()
    """Each seed that a child shares with a page before it, addressed by the `child`."""


class Windows(Outputs):
    windows = Rows()
    """The stretches of two pages that are worth aligning."""
    stock_phrases = Rows()
    """The children's phrases that unrelated pages have too, which makes them weak evidence."""
    contested = Rows()
    """The `id` of each source that competes with one on another site."""
    pages = Rows()
    """The `id` of each page that has a window."""


class WindowWords(WrittenWords):
    """The `words` are those of the other pages that have a window."""

    citations = Rows()
    """The sites that the contested sources credit."""


class Matches(Outputs):
    tables = (MATCHES, WORDING_MATCHES)
