"""The user's choice of rules for each kernel."""

from collections.abc import Iterable
from dataclasses import dataclass

from ldslower.errors import LowerError
from ldslower.lint.rules import NAMES

_Choices = tuple[tuple[str | None, frozenset[str]], ...]


@dataclass(frozen=True)
class Selection:
    """Each choice is a pattern for kernels, or None for all, with its rules."""

    selected: _Choices = ()
    ignored: _Choices = ()
    uncapped: frozenset[tuple[str | None, str]] = frozenset()
    """The kernels and rules for which a baseline needs all findings, and not only the first few. None is any kernel."""

    @classmethod
    def of(cls, select: str | Iterable[str], ignore: str | Iterable[str]) -> "Selection":
        """Each argument is written `[KERNEL=]RULE[,RULE...]`, where `all` stands for every rule. Case is ignored."""
        return cls(_choices(select), _choices(ignore))

    @property
    def patterns(self) -> list[str]:
        return [pattern for pattern, _ in (*self.selected, *self.ignored) if pattern is not None]

    def rules_for(self, kernel: str) -> list[str]:
        """A kernel for which nothing is selected gets all rules. What is ignored is then taken away."""
        # This imports the reader of IR, which `--help` should not wait for.
        from ldslower.amdgpu.patterns import matches

        selected, ignored = (
            {rule for pattern, rules in choices if pattern is None or matches(pattern, kernel) for rule in rules}
            for choices in (self.selected, self.ignored)
        )
        return [rule for rule in NAMES if (rule in selected or not selected) and rule not in ignored]


def _choices(arguments: str | Iterable[str]) -> _Choices:
    choices = []
    for argument in [arguments] if isinstance(arguments, str) else arguments:
        pattern, _, listed = argument.rpartition("=")
        names = listed.lower().replace(",", " ").split() or [listed]
        rules = frozenset(rule for name in names for rule in (NAMES if name == "all" else [name]))
        if unknown := sorted(rules.difference(NAMES)):
            raise LowerError(f"there is no rule {unknown[0]!r}; the rules are {', '.join(NAMES)}")
        choices.append((pattern or None, rules))
    return tuple(choices)
