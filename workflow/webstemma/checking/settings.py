"""The settings of the checking stage."""

from webstemma.core.settings import Section


class CheckingKeys(Section):
    true_pairs: str | None = None
    """A table of known copies, with the columns `child_url` and `parent_url`. The study is then
    told its recall and precision. See docs/checking.md."""
    true_groups: str | None = None
    """The same for known groups of versions, with the columns `url` and `group`."""
