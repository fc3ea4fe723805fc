"""Puts a barrier on each side of a shared copy, unless one is there already."""

from collections.abc import Collection

from ldslower.analysis.barriers import fence_order, whole_barrier_at
from ldslower.analysis.instructions import is_quiet
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.instructions import Instruction

_COPIED_SPACES = frozenset({"local", "global"})


class Barriers:
    """Writes the barriers around the shared copies of one function."""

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
        """Is the neighbour a barrier that the copy can use? If it lacks the fences that order memory, it gets them."""
        barrier = whole_barrier_at(self._body, neighbour.index) if neighbour else None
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
            if fence_order(fence, _COPIED_SPACES) in (ordering, "fence"):
                return True
            fence = self._beside(fence, step)
        return False
