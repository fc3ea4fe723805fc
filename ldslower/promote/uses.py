"""Follows an alloca's address into callees, and judges whether it could be an LDS address instead.

While the pointer is private, every instruction that holds it changes type, and a callee that takes it is copied.
Once it is cast to flat nothing changes type, so nothing may then depend on its being private. A private address is the
same in every lane and a slice's is not, so nothing may depend on that either.
"""

from dataclasses import dataclass

from ldslower.analysis.claims import lasting_claims
from ldslower.analysis.pointers import Pointers, Use, Web
from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.decisions import Mention, Reason, because
from ldslower.ir import types
from ldslower.ir.entities import LOCAL_LINKAGES, Function
from ldslower.ir.search import is_must_tail

_FINAL_LINKAGES = LOCAL_LINKAGES | {"external"}


@dataclass(frozen=True)
class Usage:
    """What a function and its callees do with one pointer. With an obstacle, the other fields mean nothing."""

    obstacle: Reason | None = None
    accesses: int = 0
    enters_flat: bool = False
    """Is it given to a callee as a flat pointer? That callee is not copied."""
    replaceable_callee: str = ""
    """A callee that is given the flat pointer, and that the linker may replace by a body with other alias claims."""
    must_not_be_null: bool = False


class Usages:
    """Judges the allocas and parameters of one module, each once. A use that it does not know is an obstacle."""

    def __init__(self, pointers: Pointers) -> None:
        self._pointers = pointers
        self._known: dict[tuple[Function, str], Usage] = {}
        self._open: set[Function] = set()

    def of(self, function: Function, name: str, is_parameter: bool = False) -> Usage:
        if (function, name) not in self._known:
            self._open.add(function)
            self._known[function, name] = self._judge(function, self._pointers.of_local(function, name), is_parameter)
            self._open.discard(function)
        return self._known[function, name]

    def in_callee(self, use: Use) -> Usage:
        callee = self._pointers.module.functions[use.instruction.callee or ""]
        if callee in self._open or len(self._open) > MOST_CALL_DEPTH:
            trouble = "recursive" if callee in self._open else f"more than {MOST_CALL_DEPTH} calls deep"
            return Usage(because("it is given to @{}, which is {}", callee.name, trouble))
        if obstacle := self._obstacle_in_call(use, callee):
            return Usage(obstacle)
        return self.of(callee, callee.parameters[use.position].name, is_parameter=True)

    def _obstacle_in_call(self, use: Use, callee: Function) -> Reason | None:
        parameter = callee.parameters[use.position]
        if "inreg" in parameter.attributes + use.value.attributes:
            return because("it is passed to @{} as inreg, which needs the same address in every lane", callee.name)
        if "inreg" in callee.header.words + use.instruction.parts.flags and callee.header.result.space is not None:
            return because(
                "it may be returned from @{} as inreg, which needs the same address in every lane", callee.name
            )
        if unknown := lasting_claims(parameter) | lasting_claims(use.value):
            return because("it is passed to @{} as {}", callee.name, min(unknown))
        is_rigid = callee.is_kernel or callee.is_shader or callee.is_variadic or "naked" in callee.attributes
        if not is_rigid and use.value.type.space != types.PRIVATE:
            return None
        body = self._pointers.bodies[callee]
        if is_rigid or any(map(is_must_tail, body.calls)):
            return because("it is given to @{}, whose signature cannot change", callee.name)
        if any(block.instructions[-1].opcode == "indirectbr" for block in body.blocks.values()):
            return because("@{} would have to be copied, and it jumps to the addresses of its own blocks", callee.name)
        return None

    def _judge(self, function: Function, web: Web, is_parameter: bool) -> Usage:
        accesses, enters_flat, replaceable, not_null = 0, False, "", False
        for use in web.uses:
            if obstacle := _obstacle(use, web, is_parameter):
                return Usage(because("{} at {}", obstacle, Mention(function.name, use.instruction.index)))
            is_private = use.value.type.space == types.PRIVATE
            accesses += use.role in ("read", "write", "update")
            not_null |= is_private and use.role == "compare" and _may_meet_null(use, web)
            if use.role != "argument":
                continue
            inner, callee = self.in_callee(use), self._pointers.module.functions[use.instruction.callee or ""]
            if inner.obstacle:
                return inner
            accesses += inner.accesses
            enters_flat |= inner.enters_flat or not is_private
            if not is_private and callee.linkage not in _FINAL_LINKAGES:
                replaceable = callee.name
            replaceable = replaceable or inner.replaceable_callee
            is_nonnull = "nonnull" in use.value.attributes + callee.parameters[use.position].attributes
            not_null |= inner.must_not_be_null or (is_private and is_nonnull)
        return Usage(None, accesses, enters_flat, replaceable, not_null)


def _may_meet_null(use: Use, web: Web) -> bool:
    merges = [other.instruction for other in web.uses if other.instruction.opcode in ("phi", "select")]
    return any(value.is_null for instruction in (use.instruction, *merges) for value in instruction.operands)


def _obstacle(use: Use, web: Web, is_parameter: bool) -> Reason | None:
    instruction, is_private = use.instruction, use.value.type.space == types.PRIVATE
    if use.role in ("escape", "copy") or (use.role == "return" and (is_private or not is_parameter)):
        return use.escape_reason
    # llc promotes in spite of a volatile memcpy or memset, and the copy stays volatile.
    if instruction.is_volatile:
        return because("it has a volatile access")
    if instruction.opcode == "addrspacecast" and not (is_private and instruction.parts.type.space == types.FLAT):
        return because("its address is cast to {}", instruction.parts.type)
    if is_private and instruction.opcode in ("phi", "select", "icmp") and not web.is_closed(instruction):
        article = "an" if instruction.opcode == "icmp" else "a"
        return because("its address meets another pointer in {} {}", article, instruction.opcode)
    if not is_private and use.role == "marker" and is_parameter:
        return because("a lifetime marker names it")
    excluded = instruction.source.metadata.integers(instruction.attachment("noalias.addrspace"))
    for low, high in zip(excluded[::2], excluded[1::2], strict=False):
        if low <= types.LDS < high or high < low:
            return because("an access to it says that it is not to LDS")
    return None
