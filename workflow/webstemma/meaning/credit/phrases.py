"""The wording of credit lines, from its resource file."""

import re
from dataclasses import dataclass
from functools import cache

import yaml

from webstemma.core.paths import RESOURCES

_GROUPS = ("hint", "authored", "taken", "crossposted", "republished")
_CHOICE = re.compile(r"\(([^()]*)\)")


@dataclass(frozen=True)
class Phrases:
    groups: dict[str, str]
    """The group of each phrase, which is in lower case."""
    this_text: re.Pattern[str]
    not_the_text: re.Pattern[str]
    picture_sources: re.Pattern[str]
    rights_holder: re.Pattern[str]
    this_passage: re.Pattern[str]
    own_site: re.Pattern[str]
    agencies: dict[str, str]
    """The address of each agency, by its name in brackets."""
    licence_sites: list[str]

    def spellings(self) -> list[str]:
        """List what to search for. The search itself ignores the case of ASCII letters only."""
        capitalised = {phrase.capitalize() for phrase in self.groups if not phrase[0].isascii()}
        return sorted({*self.groups, *capitalised, *self.agencies}, key=lambda s: (-len(s), s))


def _expanded(phrase: str) -> set[str]:
    if not (choice := _CHOICE.search(phrase)):
        return {phrase}
    before, after = phrase[: choice.start()], phrase[choice.end() :]
    return {whole for one in choice[1].split("|") for whole in _expanded(before + one + after)}


@cache
def credit_phrases() -> Phrases:
    listed = yaml.safe_load((RESOURCES / "meaning" / "credit_phrases.yaml").read_bytes())

    def pattern(name: str) -> re.Pattern[str]:
        return re.compile(listed[name].replace(" |", "|"), re.IGNORECASE)

    return Phrases(
        {one: group for group in _GROUPS for phrase in listed[group] for one in _expanded(phrase)},
        pattern("this_text"),
        pattern("not_the_text"),
        pattern("picture_sources"),
        pattern("rights_holder"),
        pattern("this_passage"),
        pattern("own_site"),
        {f"({name})": address for name, address in listed["agencies"].items()},
        listed["licence_sites"],
    )
