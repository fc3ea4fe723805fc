"""Writes the waits for direct-to-LDS loads into the IR. `analysis/in_flight.py` says where they are needed, and why."""

from collections.abc import Container, Mapping

from ldslower.amdgpu.counters import MOST_VMCNT, wait_operand
from ldslower.amdgpu.intrinsics import WAIT_FOR_COUNTERS
from ldslower.analysis.facts import Facts
from ldslower.analysis.in_flight import Wait
from ldslower.analysis.instructions import filled_address, has_direct_loads
from ldslower.formats.records import WAITED_FOR
from ldslower.ir import types, values
from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.ir.instructions import Instruction
from ldslower.layout.rewrite.functions import Insertions


def state_waits(insertions: Insertions, facts: Facts, waits: Mapping[Instruction, Wait]) -> None:
    for instruction, wait in waits.items():
        builder = insertions.into.before(instruction)
        builder.call(WAIT_FOR_COUNTERS, types.VOID, values.constant(wait_operand(*wait)))
        if wait.vmcnt == MOST_VMCNT or instruction.opcode == "ret":
            continue
        # The optimiser knows that a call cannot touch what a `noalias` parameter points to, and could hoist the
        # access above the wait. It cannot hoist it above a call that is given the pointer.
        pointers = (value for value in instruction.operands if value.type.space in (types.LDS, types.FLAT))
        roots = (origin.root for pointer in pointers for origin in facts.origins(pointer))
        for name in dict.fromkeys(root.name for root in roots if root.kind == "local"):
            if name in facts.parameters and facts.parameters[name].type.space in (types.LDS, types.FLAT):
                builder.explicit_use(values.local(name, facts.parameters[name].type), may_access=True)


def mark_loads(editor: Editor, bodies: Bodies, removed: Container[str]) -> None:
    """Marks the loads whose waits are stated. A second run sees only structs, and would add more waits than needed."""
    for function in filter(has_direct_loads, editor.module.functions.values()):
        for call in () if function.name in removed else bodies[function].calls:
            if filled_address(call) is not None and call.attachment(WAITED_FOR) is None:
                editor.attach(call, WAITED_FOR, editor.node())
