"""Follows the value of a read through the rest of a run, to find the work-items that use it.

LLVM hoists a load out of `if (id == 0)` where that cannot trap, so every work-item reads and one keeps the result. The
run itself computes only what addresses depend on. So this walks its visits of blocks again, on demand, with a set of
work-items for each value. Sets are the bits of an integer.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ldslower.amdgpu.assembly import inputs_of, statements_of
from ldslower.analysis.instructions import intrinsic_of, is_pure
from ldslower.ir import types
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.simulate.events import Access, Region, Visit
from ldslower.simulate.lanes import NOT_COMPUTED, UNKNOWN, Mask, Numbers
from ldslower.simulate.trace import Trace

_MOST_STEPS = 20_000
_MOST_STEPS_IN_A_TRACE = 100_000
_FEWEST_STEPS = 200
_MOVES = frozenset(
    {"phi", "bitcast", "freeze", "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue"}
)


def _set_of(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


class Uses:
    """Answers for the reads of one trace. `doubts` are bits of `lanes`: a use that depends on them does not count."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._steps = 0

    def users(self, read: Access, items: Numbers, doubts: int = 0) -> Mask:
        """For each of `items`, may it use the value? The search ends at the first that does, so others may too.

        Whatever is stored, passed to a function or another lane, returned or branched on counts as used.
        """
        if read.kind != "read" or read.site[0].name is None:
            return np.ones(len(items), np.bool_)
        return self._search(_Walk(self._trace, read, items, doubts), items)

    def consumers(self, read: Access, items: Numbers, doubts: int) -> Mask:
        """As `users`, but the value must steer a branch or reach global memory, if need be by way of LDS."""
        if read.site[0].name is None:
            return np.zeros(len(items), np.bool_)
        return self._search(_WalkThroughLds(self._trace, read, items, doubts), items)

    def may_have_effect(self, read: Access, items: Numbers) -> bool:
        """False only if the value, on all its ways through LDS, ends in nothing but bytes that are not read again."""
        walk = _WalkToAnyEffect(self._trace, read, items, 0)
        return any(users for _, _, users in self._bounded(walk)) or not walk.is_finished

    def _search(self, walk: "_Walk", items: Numbers) -> Mask:
        found = next((users for _, _, users in self._bounded(walk) if users), 0) or walk.undecided
        return np.array([found >> item & 1 for item in items.tolist()], np.bool_)

    def first_use(self, read: Access) -> tuple[Visit, Instruction] | None:
        """The first instruction that needs the result in its register."""
        walk = _WalkOverMoves(self._trace, read, read.items, 0)
        return next(((visit, user) for visit, user, users in self._bounded(walk) if users), None)

    def _bounded(self, walk: "_Walk") -> Iterator[tuple[Visit, Instruction, int]]:
        most = _MOST_STEPS if self._steps < _MOST_STEPS_IN_A_TRACE else _FEWEST_STEPS
        for _, step in zip(range(most), walk.steps(), strict=False):
            self._steps += 1
            yield step


class _Walk:
    """One walk, from one read."""

    def __init__(self, trace: Trace, read: Access, items: Numbers, doubts: int) -> None:
        self._trace, self._read, self._doubts = trace, read, doubts
        self._body = read.visit.body
        self._asked = self._set(items)
        self._holders: dict[str, int] = {}
        """For each local value, the work-items in which it comes from the read."""
        self._watched: dict[str, set[Instruction]] = defaultdict(set)
        """By block, the instructions that take or define such a value."""
        self._computing = 0
        self._has_ended = False

    @property
    def is_finished(self) -> bool:
        """Has it seen the kernel's end?"""
        return self._has_ended and self._trace.is_complete

    @property
    def undecided(self) -> int:
        """If it is not finished, the work-items that have computed with the value count as its users."""
        return 0 if self.is_finished else self._computing

    def _set(self, items: Numbers) -> int:
        mask = np.zeros(self._trace.group.count, np.bool_)
        mask[items] = True
        return _set_of(mask)

    def steps(self) -> Iterator[tuple[Visit, Instruction, int]]:
        """Each instruction that is looked at, with the work-items that use the value there."""
        source = self._read.site[0]
        visit: Visit | None = self._read.visit
        self._watched[source.block].add(source)
        self._define(source, self._asked, self._asked)
        after = source.index
        while visit is not None:
            if watched := self._watched_in(visit):
                yield from self._through(visit, [one for one in watched if one.index > after], after < 0)
            visit, after = visit.following, -1
        self._has_ended = True

    def _watched_in(self, visit: Visit) -> set[Instruction]:
        return self._watched[visit.block]

    def _through(
        self, visit: Visit, watched: list[Instruction], is_entered: bool
    ) -> Iterator[tuple[Visit, Instruction, int]]:
        running = _set_of(visit.mask)
        phis = [(phi, self._merged(visit, phi)) for phi in watched if phi.opcode == "phi" and is_entered]
        for phi, holders in phis:
            watched += self._define(phi, holders, running)
        pending, done = sorted({one.index for one in watched if one.opcode != "phi"}), -1
        while pending:
            if (index := heapq.heappop(pending)) <= done:
                continue
            instruction, done = self._body.instructions[index], index
            holders, users = self._step(visit, instruction, self._taken(visit, instruction) & running)
            for user in self._define(instruction, holders, running):
                if user.opcode != "phi":
                    heapq.heappush(pending, user.index)
            yield visit, instruction, 0 if visit.control & self._doubts else users

    def _define(self, instruction: Instruction, holders: int, running: int) -> list[Instruction]:
        """Returns the instructions of its block that must be watched from now on."""
        name = instruction.name
        if name is None or (not holders and name not in self._holders):
            return []
        users = [] if name in self._holders else self._body.users(name)
        self._holders[name] = self._holders.get(name, 0) & ~running | holders
        for user in users:
            self._watched[user.block].add(user)
        return [user for user in users if user.block == instruction.block]

    def _held(self, instruction: Instruction) -> list[int]:
        return [self._holders.get(value.name, 0) if value.kind == "local" else 0 for value in instruction.operands]

    def _merged(self, visit: Visit, phi: Instruction) -> int:
        held, found = dict(zip((label.name for label in phi.parts.labels), self._held(phi), strict=False)), 0
        for source, mask in () if visit.joined & self._doubts else visit.arrivals:
            if holders := held.get(source):
                found |= holders & _set_of(mask)
        return found

    def _taken(self, visit: Visit, instruction: Instruction) -> int:
        """The work-items in which the value is an operand that counts."""
        held, found = self._held(instruction), 0
        if instruction.opcode == "select" and len(held) == 3:
            condition = visit.conditions.get(instruction, NOT_COMPUTED)
            if condition.depends & self._doubts:
                return held[0]
            if not condition.depends & UNKNOWN and not condition.elements:
                chosen = -bool(condition.bits) if isinstance(condition.bits, int) else _set_of(condition.bits != 0)
                return held[0] | held[1] & chosen | held[2] & ~chosen
        elif (condition := visit.conditions.get(instruction, NOT_COMPUTED)) is not NOT_COMPUTED:
            # The `and` or `or` of two tests, of which one may decide alone.
            is_open = condition.bits == (instruction.opcode == "and")
            chosen = -is_open if isinstance(is_open, bool) else _set_of(is_open)
            return 0 if condition.depends & self._doubts else (held[0] | held[1]) & chosen
        for holders in held:
            found |= holders
        return found

    def _step(self, visit: Visit, instruction: Instruction, taken: int) -> tuple[int, int]:
        """The work-items in which its result comes from the read, and those that use the value in it."""
        if not taken or not is_pure(instruction):
            return 0, 0 if instruction.callee == "llvm.assume" else taken
        if instruction.opcode not in _MOVES and instruction.opcode != "select":
            self._computing |= taken
        return taken, 0


class _WalkOverMoves(_Walk):
    """Only moves pass the value on. A wait in assembly that names it as an operand is one."""

    def _step(self, visit: Visit, instruction: Instruction, taken: int) -> tuple[int, int]:
        code = instruction.parts.callee if instruction.opcode in CALLS else None
        if code is None or code.kind != "assembly":
            return (taken, 0) if instruction.opcode in _MOVES else (0, taken)
        statements = statements_of(code.name)
        if any(statement.kind == "unknown" for statement in statements):
            return 0, 0
        inputs = zip(inputs_of(code.attributes), self._held(instruction), strict=False)
        names = {name for listed, holders in inputs if holders for name in listed}
        if any(statement.kind == "read" and statement.operands[0] in names for statement in statements):
            return 0, 0
        is_read = any(names.intersection(statement.operands) for statement in statements if statement.kind != "wait")
        return (0, taken) if is_read else (taken, 0)


class _WalkThroughLds(_Walk):
    """Kernels copy and add up the padding of a tile without harm, so only what leaves the work-item counts as a use."""

    def __init__(self, trace: Trace, read: Access, items: Numbers, doubts: int) -> None:
        super().__init__(trace, read, items, doubts)
        self._stored: dict[Region, set[int]] = defaultdict(set)
        self._accesses: dict[Instruction, list[Access]] = {}

    @property
    def undecided(self) -> int:
        return 0

    def _watched_in(self, visit: Visit) -> set[Instruction]:
        self._accesses = defaultdict(list)
        for event in self._trace.events[visit.start : visit.stop]:
            if isinstance(event, Access):
                self._accesses[event.site[len(event.site) - len(self._read.site)]].append(event)
        return self._watched[visit.block].union(self._accesses)

    def _step(self, visit: Visit, instruction: Instruction, taken: int) -> tuple[int, int]:
        if accesses := self._accesses.get(instruction):
            return self._through_lds(instruction, accesses, taken), 0
        # A mask may drop just the bits that were never written, as for a bit-field.
        if not taken or (instruction.opcode == "and" and instruction.operands[0].type.bits > 1):
            return 0, 0
        intrinsic = intrinsic_of(instruction)
        if is_pure(instruction) or (intrinsic and any(word in (instruction.callee or "") for word in ("mfma", "wmma"))):
            return taken, 0
        pointer = instruction.pointer
        is_global = pointer is not None and pointer.type.space == types.GLOBAL
        is_stored = intrinsic is not None and "buffer.store" in (instruction.callee or "")
        return 0, self._asked if is_global or is_stored or instruction.opcode in ("br", "switch") else 0

    def _through_lds(self, instruction: Instruction, accesses: list[Access], taken: int) -> int:
        found = 0
        for access in accesses:
            stored = self._stored[access.region]
            if not stored and not taken:
                continue
            for item, offset in zip(access.items.tolist(), access.offsets.tolist(), strict=True):
                touched = range(offset, offset + access.size)
                if access.kind == "read":
                    found |= (access.site[0] is instruction and stored.issuperset(touched)) << item
                elif taken >> item & 1 and instruction.opcode == "store":
                    stored.update(touched)
                elif access.kind == "write":
                    stored.difference_update(touched)
        return found


class _WalkToAnyEffect(_WalkThroughLds):
    """Takes all that it cannot follow for a use."""

    def _step(self, visit: Visit, instruction: Instruction, taken: int) -> tuple[int, int]:
        if not (accesses := self._accesses.get(instruction)):
            return _Walk._step(self, visit, instruction, taken)
        is_plain = instruction.opcode == "store" or (instruction.opcode == "load" and not taken)
        is_followed = is_plain and all(one.size == self._read.size for one in accesses)
        return (self._through_lds(instruction, accesses, taken), 0) if is_followed else (0, self._asked)
