"""`REQUIRES`, `UNSUPPORTED` and `XFAIL`, which hold boolean expressions over features, as in LLVM's lit."""

import platform
import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ldslower.errors import LowerError
from ldslower.testing.fixture import Fixture

_ALWAYS = ("true", "shell", "amdgpu-registered-target", f"system-{platform.system().lower()}")
_FEATURE = re.compile(r"(?:[-+=.\w]|\{\{.+?\}\})++")
_TOKEN = re.compile(rf"{_FEATURE.pattern}|&&|\|\||\S")
_PATTERN = re.compile(r"\{\{(.+?)\}\}")


@dataclass(frozen=True)
class Conditions:
    """Why a fixture is skipped on this machine, and why it is expected to fail. Each is empty if it is not."""

    skip: str
    expected_failure: str


def conditions_of(fixture: Fixture, features: Collection[str]) -> Conditions:
    known = {*_ALWAYS, *features}

    def having(keyword: str, value: bool) -> list[str]:
        return [f"{keyword}: {text}" for text, holds in _evaluated(fixture, keyword, known) if holds == value]

    unmet = [f"{reason}, which ldslower_features does not provide" for reason in having("REQUIRES", False)]
    return Conditions("; ".join(unmet + having("UNSUPPORTED", True)), "; ".join(having("XFAIL", True)))


def _evaluated(fixture: Fixture, keyword: str, features: Collection[str]) -> Iterator[tuple[str, bool]]:
    for line, listed in fixture.joined(keyword).items():
        for text in filter(None, map(str.strip, listed.split(","))):
            try:
                holds = (keyword, text) == ("XFAIL", "*") or _Expression(text, features).value()
            except (ValueError, re.error, RecursionError):
                raise LowerError(f"{fixture.path.name}:{line}: {text!r} is not an expression of features") from None
            yield text, holds


class _Expression:
    """Evaluates a condition. Both sides of `&&` and `||` are always read, so that a typo fails on every machine."""

    def __init__(self, text: str, features: Collection[str]) -> None:
        self._tokens = deque(_TOKEN.findall(text))
        self._features = features

    def value(self) -> bool:
        holds = self._alternatives()
        if self._tokens:
            raise ValueError
        return holds

    def _takes(self, token: str) -> bool:
        return bool(self._tokens) and self._tokens[0] == token and bool(self._tokens.popleft())

    def _alternatives(self) -> bool:
        holds = self._conjunction()
        while self._takes("||"):
            holds |= self._conjunction()
        return holds

    def _conjunction(self) -> bool:
        holds = self._term()
        while self._takes("&&"):
            holds &= self._term()
        return holds

    def _term(self) -> bool:
        if self._takes("!"):
            return not self._term()
        if self._takes("("):
            holds = self._alternatives()
            if not self._takes(")"):
                raise ValueError
            return holds
        if not self._tokens or not _FEATURE.fullmatch(self._tokens[0]):
            raise ValueError
        pieces = _PATTERN.split(self._tokens.popleft())
        wanted = re.compile("".join(f"(?:{one})" if at % 2 else re.escape(one) for at, one in enumerate(pieces)))
        return any(map(wanted.fullmatch, self._features))
