"""Let a variant use the study's own results wherever it would make the same."""

from collections.abc import Iterable, Mapping

from webstemma.wiring.calls import Caller
from webstemma.wiring.snakemake_internals import Rule, as_wildcards


class Sharing:
    """Redirects the inputs of a variant's rules, which are the study's own rules read once more.

    A job is shared if its arguments are the study's and all that it reads is shared. So no list of
    what depends on which setting has to be kept.
    """

    def __init__(self, own: Mapping[str, Rule], variant: Mapping[str, Rule], prefix: str) -> None:
        """`prefix` is that of the variant's module."""
        self._prefix = prefix
        self._found: dict[str, str] = {}
        self._twins: list[tuple[Rule, Rule]] = []
        for name, rule in variant.items():
            if (call := rule.parameter("call")) is not None:
                rule.redirect_inputs(self.paths)
            if isinstance(call, Caller):
                self._twins.append((rule, own[name]))

    def paths(self, paths: Iterable[str]) -> list[str]:
        """Return for each path of the variant the study's own, if that will do, or else itself."""
        return [self._found.get(path) or self._decide(path) for path in map(str, paths)]

    def _decide(self, path: str) -> str:
        self._found[path] = path
        for rule, twin in self._twins if self._prefix in path else ():
            if rule.makes(path):
                values = rule.wildcards(path)
                ours, theirs = (
                    own.parameter("call").call(as_wildcards(values), own.inputs(values), ())
                    for own in (rule, twin)
                )
                same = all(ours[key] == theirs[key] for key in ("arguments", "reads"))
                for output in rule.outputs(values):
                    self._found[output] = output.replace(self._prefix, "", 1) if same else output
                break
        return self._found[path]
