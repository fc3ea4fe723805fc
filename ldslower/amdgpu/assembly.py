"""Reads inline assembly, as far as it concerns LDS. What is not recognised is `unknown`, and may do anything."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ldslower.amdgpu.counters import Counter, counts_waited_by

Kind = Literal["read", "write", "fill", "memory", "wait", "barrier", "move", "add", "compute", "unknown"]
"""
read, write  A `ds_` instruction that is not atomic.
fill         A load from memory into LDS, at the address in `m0`.
memory       Any other access to global memory.
move, add    The scalar operations with which code sets `m0`.
compute      It changes no more than its first two operands.
"""

OPERAND = re.compile(r"\$\{?(\d+)(?::\w+)?\}?")
_COMMENT = re.compile(r"(?:;|//)[^\n]*|/\*.*?\*/", re.DOTALL)
_MODIFIER = re.compile(r"\b(offset[01]?):\s*([^\s,]+(?:\s*[-+*]\s*[^\s,]+)*)")
_COUNT = re.compile(r"\b(vmcnt|lgkmcnt)(?:_sat)?\s*\(([^)]*)\)")
_WAIT = re.compile(r"\b(s_waitcnt|s_wait_\w+cnt)\b(.*)")
_DS = re.compile(
    r"ds_(?:(read|load)|write|store)(2|_2addr)?(st64|_stride64)?(?:_tr\d+)?_[biu](\d+)(?:_tr_b\d+|_d16\w*)?"
)
_FILL = re.compile(r"(?:buffer|global)_load_(?:lds_)?(?:[us]?(byte|short)|dword(?:x(\d))?)")
_KINDS: dict[Kind, re.Pattern[str]] = {
    "wait": re.compile(r"s_waitcnt|s_wait_(?:\w+cnt)"),
    "barrier": re.compile(r"s_barrier"),
    "move": re.compile(r"s_mov_b32|v_mov_b32|v_readfirstlane_b32"),
    "add": re.compile(r"s_add_[iu]32"),
    "memory": re.compile(r"(?:t?buffer|global|scratch)_(?:load|store|atomic)_(?!.*(?:lds|async))\w+"),
    "compute": re.compile(
        r"v_\w+|ds_(?:b?permute|swizzle)_b32|s_(?:nop|setprio|clause|delay_alu|waitcnt_(?:vscnt|depctr)|wait_alu|(?:buffer_)?load_\w+)"
        r"|s_(?:movk?|sub|mul|and|or|xor|not|lshl|lshr|ashr|bfe|min|max|cmp|cselect|addc?)_\w+"
    ),
}


@dataclass(frozen=True)
class Statement:
    """One instruction."""

    kind: Kind
    mnemonic: str
    operands: tuple[str, ...]
    """Without modifiers. An operand of the call is spelled `$0`, whatever its form in the text."""
    text: str
    """All that follows the mnemonic."""
    size: int = 0
    """The bytes that a lane moves at one address."""
    offsets: tuple[tuple[str, int], ...] = ()
    """For each address, the expression of its offset and the bytes in which that counts."""

    @property
    def address(self) -> str:
        """The operand that holds the LDS address."""
        return "m0" if self.kind == "fill" else self.operands[self.kind == "read"]

    @property
    def touches_lds(self) -> bool:
        return self.kind in ("read", "write", "fill")


@lru_cache(maxsize=1 << 10)
def statements_of(code: str) -> tuple[Statement, ...]:
    found = tuple(_statement(*[*line.split(maxsplit=1), ""][:2]) for line in lines_of(code) if line)
    changes_lanes = any(
        "exec" in "".join(one.operands[:1]) or re.search("cmpx|saveexec", one.mnemonic) for one in found
    )
    if changes_lanes and any(one.touches_lds for one in found):
        return (Statement("unknown", "", (), code),)
    return found


def lines_of(code: str) -> list[str]:
    """Without comments."""
    return [OPERAND.sub(r"$\1", line).strip() for line in _COMMENT.sub(" ", code).splitlines()]


def _statement(mnemonic: str, text: str) -> Statement:
    operands = tuple(part.split()[0] for part in text.split(",") if part.strip())
    modifiers = dict(_MODIFIER.findall(text))
    offsets: tuple[tuple[str, int], ...] = ((modifiers.get("offset", "0"), 1),)
    if (found := _DS.fullmatch(mnemonic)) and len(operands) >= 2 and "gds" not in text.split():
        size = int(found[4]) // 8
        if found[2]:
            offsets = tuple(
                (modifiers.get(name, "0"), size * (64 if found[3] else 1)) for name in ("offset0", "offset1")
            )
        return Statement("read" if found[1] else "write", mnemonic, operands, text, size, offsets)
    has_lds = "lds" in text.replace(",", " ").split()
    if (found := _FILL.fullmatch(mnemonic)) and (has_lds or "_lds_" in mnemonic):
        size = {"byte": 1, "short": 2}.get(found[1]) or 4 * int(found[2] or 1)
        return Statement("fill", mnemonic, operands, text, size, offsets)
    if mnemonic in ("s_barrier_signal", "s_barrier_wait") and operands in (("-1",), ("0xffff",)):
        # The waves meet at the second half of the group's split barrier.
        return Statement("barrier" if mnemonic.endswith("wait") else "compute", mnemonic, (), text)
    kind: Kind = next(
        (known for known, names in _KINDS.items() if names.fullmatch(mnemonic) and not has_lds), "unknown"
    )
    return Statement(kind, mnemonic, operands, text)


@lru_cache(maxsize=1 << 10)
def inputs_of(attributes: tuple[str, ...]) -> list[tuple[str, ...]]:
    """For each argument of the call, its names in the code. One that is tied to an output has that name too."""
    constraints = [one for one in attributes if one not in ("sideeffect", "alignstack", "inteldialect", "unwind", "")]
    return [
        (f"${number}", *([f"${one}"] if one.isdecimal() else [one.strip("{}")] if one.startswith("{") else []))
        for number, one in enumerate(constraints)
        if not one.startswith(("=", "~")) or one.startswith("=*")
    ]


def number_in(text: str, constants: Mapping[str, int]) -> int | None:
    """A sum of products of numbers and constant operands; None for anything else."""

    def factor(word: str) -> int:
        return constants[word] if word in constants else int(word, 0)

    try:
        return sum(math.prod(factor(word.strip()) for word in term.split("*")) for term in text.split("+"))
    except ValueError:
        return None


def waits_in(code: str, constants: Mapping[str, int], generation: int) -> list[tuple[Counter, int | None]]:
    """Each counter that the code waits on, with what it leaves unfinished; None for a count that cannot be read.

    A wait is found after a label too, and among instructions that are not known.
    """
    waits: list[tuple[Counter, int | None]] = []
    for mnemonic, text in (found.groups() for found in map(_WAIT.search, lines_of(code)) if found):
        if "cnt" in text:
            waits += [(counter, number_in(count, constants)) for counter, count in _COUNT.findall(text)]
        elif (immediate := number_in(text, constants)) is not None:
            waits += counts_waited_by(mnemonic, immediate, generation).items()
        else:
            waits += [(counter, None) for counter in counts_waited_by(mnemonic, 0, generation)]
    return waits
