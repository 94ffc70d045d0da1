"""Number the citations as they appear, and write the references as text and as BibTeX."""

import re
from typing import Any

from webstemma.core.output.exhibits import references
from webstemma.core.output.wording import listing


class Bibliography:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def cite(self, text: str) -> str:
        """Replace each `[@key]` with the number of its reference."""

        def number(found: re.Match[str]) -> str:
            if found[1] not in references():
                return found[0]
            return f"[{self._numbers.setdefault(found[1], len(self._numbers) + 1)}]"

        return re.sub(r"\[@(\w+)\]", number, text)

    def lines(self) -> list[str]:
        """List the cited references.

        Their numbers are part of the text, so that copying keeps them.
        """
        return [f"[{number}] {_text(references()[key])}" for key, number in self._numbers.items()]

    def bibtex(self) -> str:
        return "\n".join(_bibtex(key, references()[key]) for key in self._numbers)


def _text(entry: dict[str, Any]) -> str:
    forms = dict.fromkeys(("journal", "booktitle", "series", "note"), "{}")
    forms |= {"volume": "vol. {}", "number": "no. {}", "publisher": "{}", "year": "{}"}
    forms["pages"] = "pp. {}" if "–" in str(entry.get("pages")) else "article {}"
    where = ", ".join(form.format(entry[key]) for key, form in forms.items() if key in entry)
    link = f" https://doi.org/{entry['doi']}" if "doi" in entry else ""
    return f"{listing(entry['author'])}. {entry['title']}. {where}.{link}"


def _bibtex(key: str, entry: dict[str, Any]) -> str:
    fields = {name: str(value) for name, value in entry.items() if name not in ("short", "type")}
    fields |= {"author": " and ".join(entry["author"]), "title": f"{{{entry['title']}}}"}
    # BibTeX abbreviates a name to its first byte, unless the letter is in braces.
    fields["author"] = re.sub(r"[^ -~]", r"{\\relax \g<0>}", fields["author"])
    lines = (f"  {name} = {{{value.replace('–', '--')}}},\n" for name, value in fields.items())
    return f"@{entry['type']}{{{key},\n{''.join(lines)}}}\n"
