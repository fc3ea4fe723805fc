"""How a reason mentions an instruction, and how such mentions are found again.

Reasons are made during every lowering, stored in summaries, and seldom read. So they count instructions, which costs
nothing and is the same with and without debug information. A report or an error turns the count into a position.
"""

import re
from collections.abc import Callable

from ldslower.ir.lexer import STRING, pattern

# A name in a sentence does not end in a full stop.
_MENTION = pattern(rf"(?:instruction (?P<index>\d{{1,12}}) of )?@(?P<name>[-\w$.]*[\w$]|{STRING})")


def site(function: str, index: int) -> str:
    """`index` counts from 0, and leaves out debug records."""
    return f"instruction {index} of @{function}"


def mentions_site(text: str) -> bool:
    return any(found["index"] for found in _MENTION.finditer(text))


def reworded(text: str, name_of: Callable[[str], str], position_of: Callable[[str, int], object | None]) -> str:
    """Replaces each `@name` in a reason, and each site for which there is a position."""

    def replacement(found: re.Match[str]) -> str:
        name, index = found["name"], found["index"]
        if index is None:
            return name_of(name)
        return str(position_of(name, int(index)) or f"instruction {index} of {name_of(name)}")

    return _MENTION.sub(replacement, text)
