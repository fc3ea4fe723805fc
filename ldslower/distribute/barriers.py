"""Puts a barrier on each side of a shared copy, unless one is there already."""

from collections.abc import Collection

from ldslower.distribute.hazards import barrier_at
from ldslower.flow.uniformity import is_pure, reads_constant_memory
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.instructions import Instruction

_QUIET_CALLS = ("llvm.dbg.", "llvm.assume", "llvm.amdgcn.workitem.id.", "llvm.amdgcn.mbcnt.")
_WIDE_SCOPES = ("workgroup", "cluster", "agent", "")


def is_quiet(instruction: Instruction) -> bool:
    """Does it neither write memory, nor read any that can be written?"""
    return (
        instruction.opcode in ("alloca", "phi")
        or is_pure(instruction)
        or reads_constant_memory(instruction)
        or (instruction.callee or "").startswith(_QUIET_CALLS)
    )


class Barriers:
    def __init__(self, owner: FunctionEditor, shared: Collection[Instruction]) -> None:
        """`shared` are the copies that get barriers. They must be given theirs in the order of the text."""
        self._owner = owner
        self._body = owner.body
        self._shared = shared
        self._fenced: set[Instruction] = set()

    def before(self, call: Instruction) -> None:
        neighbour = self._neighbour(call, -1)
        if neighbour not in self._shared and not self._reuse(neighbour):
            self._owner.before(call).barrier()

    def after(self, call: Instruction) -> None:
        if not self._reuse(self._neighbour(call, 1)):
            self._owner.before(call).barrier()

    def _beside(self, instruction: Instruction, step: int) -> Instruction | None:
        index, instructions = instruction.index + step, self._body.instructions
        inside = 0 <= index < len(instructions) and instructions[index].block == instruction.block
        return instructions[index] if inside else None

    def _neighbour(self, call: Instruction, step: int) -> Instruction | None:
        found = self._beside(call, step)
        while found is not None and (found.opcode == "fence" or is_quiet(found)):
            found = self._beside(found, step)
        return found

    def _reuse(self, neighbour: Instruction | None) -> bool:
        """A barrier alone orders no memory, so one that lacks its fences gets them."""
        barrier = barrier_at(self._body, neighbour.index) if neighbour else None
        if barrier is None:
            return False
        first, last = barrier
        if first not in self._fenced:
            self._fenced.add(first)
            if not self._has_fence(first, -1, "release"):
                self._owner.before(first).fence("release")
            if not self._has_fence(last, 1, "acquire"):
                self._owner.before(self._body.instructions[last.index + 1]).fence("acquire")
        return True

    def _has_fence(self, barrier: Instruction, step: int, ordering: str) -> bool:
        fence = self._beside(barrier, step)
        while fence is not None and fence.opcode == "fence":
            # An annotation may narrow a fence to one address space.
            is_wide = fence.parts.scope in _WIDE_SCOPES and fence.attachment("mmra") is None
            if is_wide and fence.parts.ordering in (ordering, "acq_rel", "seq_cst"):
                return True
            fence = self._beside(fence, step)
        return False
