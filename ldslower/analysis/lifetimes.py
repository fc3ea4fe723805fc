"""Which allocas of a function are never live together, by their lifetime markers."""

from collections.abc import Mapping

from ldslower.amdgpu import intrinsics
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.pointers import Web
from ldslower.ir.instructions import Instruction


def disjoint_pairs(flow: ControlFlow, webs: Mapping[str, Web]) -> set[tuple[str, str]]:
    """The pairs of allocas that are never live together, each in both orders.

    Only markers that name the alloca itself count. An alloca that is accessed outside its markers is always live.
    """
    markers: dict[Instruction, tuple[str, bool]] = {}
    marked = set()
    for name, web in webs.items():
        uses = [use for use in web.uses if use.role == "marker"]
        if uses and all(
            use.value.name == name
            and intrinsics.stem_of(use.instruction.callee) in (intrinsics.LIFETIME_START, intrinsics.LIFETIME_END)
            for use in uses
        ):
            marked.add(name)
            markers.update(
                (use.instruction, (name, intrinsics.stem_of(use.instruction.callee) == intrinsics.LIFETIME_START))
                for use in uses
            )
    if len(marked) < 2:
        return set()
    accessed: dict[Instruction, set[str]] = {}
    for name in marked:
        for use in webs[name].uses:
            if use.role not in ("derive", "marker", "compare"):
                accessed.setdefault(use.instruction, set()).add(name)

    entering: dict[str, frozenset[str]] = {flow.entry: frozenset()}
    together: set[tuple[str, str]] = set()
    stray: set[str] = set()
    pending = [flow.entry]
    while pending:
        block = pending.pop()
        live = set(entering[block])
        for instruction in flow.body.blocks[block].instructions:
            stray |= accessed.get(instruction, live) - live
            name, starts = markers.get(instruction, ("", False))
            if starts:
                together.update((name, other) for other in live)
                live.add(name)
            else:
                live.discard(name)
        for successor in flow.successors[block]:
            if successor not in entering or not live <= entering[successor]:
                entering[successor] = entering.get(successor, frozenset()) | live
                pending.append(successor)
    marked -= stray
    return {(a, b) for a in marked for b in marked if a != b and (a, b) not in together and (b, a) not in together}
