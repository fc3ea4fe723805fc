"""A fixture's file, and the instructions in its comments."""

import re
from dataclasses import dataclass
from pathlib import Path

from ldslower.errors import LowerError

_DIRECTIVE = re.compile(r"\s*;[;\s]*(RUN|LDSLOWER|(?:RE)?DEFINE|REQUIRES|UNSUPPORTED|XFAIL):(.*)")
_END = re.compile(r"\s*;[;\s]*END\.\s*$")


class MissingToolError(Exception):
    """The test cannot be judged on this machine."""

    def __init__(self, tool: str) -> None:
        super().__init__(f"{tool} is not installed")


@dataclass(frozen=True)
class Directive:
    """A comment such as `; RUN: TEXT`, without the backslash if it ends in one."""

    keyword: str
    line: int
    text: str
    is_continued: bool


@dataclass(frozen=True)
class Fixture:
    """A module's path and its directives. The IR is not kept, since pytest holds all tests in memory at once."""

    path: Path
    comments: tuple[Directive, ...]

    @staticmethod
    def read(path: Path) -> "Fixture":
        comments = []
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as lines:
            for number, line in enumerate(lines, 1):
                if _END.match(line):
                    break
                if found := _DIRECTIVE.match(line):
                    text = found[2].rstrip()
                    comments.append(Directive(found[1], number, text.removesuffix("\\"), text.endswith("\\")))
        return Fixture(path, tuple(comments))

    def directives(self, keyword: str) -> list[Directive]:
        return [one for one in self.comments if one.keyword == keyword]

    def joined(self, keyword: str) -> dict[int, str]:
        """The text of the directives by their first lines. As in lit, a final backslash joins one to the next.

        The space after the next one's colon stays, and so keeps their words apart.
        """
        texts: dict[int, str] = {}
        first = None
        for one in self.directives(keyword):
            first = first or one.line
            texts[first] = texts.get(first, "") + one.text
            if not one.is_continued:
                first = None
        if first is not None:
            raise LowerError(f"{self.path.name}:{first}: this {keyword} line ends in a backslash, but no other follows")
        return {line: text.strip() for line, text in texts.items()}
