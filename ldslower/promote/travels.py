"""Follows an alloca's address into callees, and judges whether it could be an LDS address instead.

While the pointer is private, every instruction that holds it changes type, and a callee that takes it is copied.
Once it is cast to flat nothing changes, so nothing may then depend on its being private.
"""

from typing import NamedTuple

from ldslower.flow.pointers import MOST_CALL_DEPTH, Pointers, Use, Web
from ldslower.ir import types
from ldslower.ir.entities import Function

_PASSED_AS_MEMORY = frozenset({"byval", "byref", "sret", "inalloca", "preallocated"})


class Journey(NamedTuple):
    obstacle: str = ""
    accesses: int = 0
    """How many there are, callees included."""
    enters_flat: bool = False
    """Is it given to a callee as a flat pointer? That callee is not rewritten."""
    meets_null: bool = False
    has_notes: bool = False
    """Is it given to intrinsics, such as `llvm.invariant.start`, that make claims about its bytes?"""


class Travels:
    def __init__(self, pointers: Pointers) -> None:
        self._pointers = pointers
        self._journeys: dict[tuple[Function, str], Journey] = {}
        self._open: set[Function] = set()

    def of(self, function: Function, name: str, is_parameter: bool = False) -> Journey:
        if (function, name) not in self._journeys:
            self._open.add(function)
            self._journeys[function, name] = self._judge(
                function, self._pointers.of_local(function, name), is_parameter
            )
            self._open.discard(function)
        return self._journeys[function, name]

    def into_callee(self, use: Use) -> Journey:
        callee = self._pointers.module.functions[use.instruction.callee or ""]
        parameter = callee.parameters[use.position]
        if callee in self._open or len(self._open) > MOST_CALL_DEPTH:
            return Journey(f"it is given to @{callee.name}, which is recursive or called too deep")
        if not _PASSED_AS_MEMORY.isdisjoint(parameter.attributes + use.value.attributes):
            return Journey(f"it is passed to @{callee.name} as byval, byref or sret")
        if callee.may_contain("musttail") or callee.is_variadic:
            return Journey(f"it is given to @{callee.name}, whose signature cannot change")
        if use.value.type.space == types.PRIVATE and callee.attachment("dbg"):
            return Journey(f"@{callee.name} would have to be copied, and it has debug information")
        return self.of(callee, parameter.name, is_parameter=True)

    def _judge(self, function: Function, web: Web, is_parameter: bool) -> Journey:
        accesses, enters_flat, meets_null, has_notes = 0, False, False, False
        for use in web.uses:
            if obstacle := _obstacle(use, web, is_parameter):
                return Journey(f"{obstacle} in @{function.name}" if is_parameter else obstacle)
            accesses += use.role in ("read", "write", "update")
            meets_null |= use.role == "compare" and use.value.type.space == types.PRIVATE and _may_be_null(use, web)
            has_notes |= use.role == "note"
            if use.role == "argument":
                inner = self.into_callee(use)
                if inner.obstacle:
                    return inner
                accesses += inner.accesses
                enters_flat |= inner.enters_flat or use.value.type.space != types.PRIVATE
                meets_null |= inner.meets_null
                has_notes |= inner.has_notes
        return Journey("", accesses, enters_flat, meets_null, has_notes)


def _may_be_null(use: Use, web: Web) -> bool:
    merges = [other.instruction for other in web.uses if other.instruction.opcode in ("phi", "select")]
    return any(value.is_null for instruction in (use.instruction, *merges) for value in instruction.operands)


def _obstacle(use: Use, web: Web, is_parameter: bool) -> str:
    instruction, is_private = use.instruction, use.value.type.space == types.PRIVATE
    if use.role in ("escape", "copy") or (use.role == "return" and (is_private or not is_parameter)):
        return use.escape_reason
    # llc promotes in spite of a volatile memcpy or memset, and the copy stays volatile.
    if instruction.is_volatile:
        return "it has a volatile access"
    if instruction.opcode == "addrspacecast" and not (is_private and instruction.parts.type.space == types.FLAT):
        return f"its address is cast to {instruction.parts.type}"
    if is_private and instruction.opcode in ("phi", "select", "icmp") and not web.is_closed(instruction):
        return (
            f"its address meets another pointer in {'an' if instruction.opcode == 'icmp' else 'a'} {instruction.opcode}"
        )
    if not is_private and use.role == "marker" and is_parameter:
        return "a lifetime marker names it"
    excluded = instruction.source.metadata.integers(instruction.attachment("noalias.addrspace"))
    for low, high in zip(excluded[::2], excluded[1::2], strict=False):
        if low <= types.LDS < high or high < low:
            return "an access to it says that it is not to LDS"
    return ""
