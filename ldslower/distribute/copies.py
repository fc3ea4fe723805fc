"""Shares copies out over the work-group.

Every work-item would move the same bytes. Between two barriers it makes no difference who moves which, and the
barriers only pick one of the orders that the work-items could have run in anyway.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.launch import Launch
from ldslower.amdgpu.teams import ALONE, whole_group
from ldslower.analysis.convergence import Convergence
from ldslower.analysis.facts import WIDEST, Facts, alignment_of
from ldslower.decisions import Decision, Reason, because
from ldslower.distribute.alignment import SuperAlignment
from ldslower.distribute.barriers import Barriers
from ldslower.distribute.calls import Copy, Dimension
from ldslower.distribute.transfer import RowCopy, Side, compute, convert, emit_transfer
from ldslower.ir import types
from ldslower.ir.builder import Builder, FunctionEditor
from ldslower.ir.entities import Function
from ldslower.ir.structured import only_if
from ldslower.ir.values import Value, constant

FEWEST_BYTES = 128
"""Below this, a few wide moves in every work-item cost less than two barriers."""

_MOST_NARROW_BYTES = 1 << 30


@dataclass(frozen=True)
class CopyPlan:
    """How one copy is carried out, in pieces of `piece` bytes."""

    copy: Copy
    launch: Launch | None
    """None if each work-item copies everything."""
    rows: tuple[Dimension, ...]
    run: Value
    """How many contiguous elements a row has."""
    aligns: tuple[int, ...]
    """For each of the copy's pointers, the alignment of every row."""
    piece: int


def plan_copy(convergence: Convergence, function: Function, copy: Copy) -> tuple[CopyPlan | None, Decision]:
    facts = convergence.analyses.facts(function)
    size = _bytes(facts, copy)
    name = copy.call.callee if copy.is_marker else intrinsics.stem_of(copy.call.callee)
    subject = f"{name} of {'a run-time size' if size is None else f'{size} bytes'}"
    obstacle = _not_worth_it(copy, size) or _obstacle(convergence, function, copy)
    if obstacle and not copy.is_marker:
        return None, Decision(function.name, subject, False, obstacle)
    plan = _shape(facts, copy, None if obstacle else convergence.launch(function, "group"))
    if obstacle:
        return plan, Decision(
            function.name, subject, False, because("{}, so each work-item copies all of it", obstacle)
        )
    how = (
        because("the group shares it in pieces of {} bits", 8 * plan.piece)
        if copy.dimensions
        else because("one work-item copies it")
    )
    return plan, Decision(function.name, subject, True, how)


def _bytes(facts: Facts, copy: Copy) -> int | None:
    factors = [copy.element_bytes, *(dimension.size for dimension in copy.dimensions)]
    numbers = [number % (1 << value.type.bits) for value in factors if (number := facts.constant(value)) is not None]
    return math.prod(numbers) if len(numbers) == len(factors) else None


def _not_worth_it(copy: Copy, size: int | None) -> Reason | None:
    if copy.is_marker:
        return None
    if copy.is_volatile:
        return because("it is volatile")
    if size is not None and size < FEWEST_BYTES:
        return because("it is too small to gain: below {} bytes the barriers cost more", FEWEST_BYTES)
    for pointer in copy.pointers:
        if pointer.type.space not in types.PLAIN_SPACES:
            return because("the width of an access may matter in address space {}", pointer.type.space)
    return None


def _obstacle(convergence: Convergence, function: Function, copy: Copy) -> Reason | None:
    if obstacle := convergence.obstacle(function, copy.call, "group", copy.pointers):
        return obstacle
    launch = convergence.launch(function, "group")
    if launch.most_items == 1:
        return because("the group has only one work-item")
    if not launch.knows_group_size:
        return because("outside amdhsa the size of the group is known only from !reqd_work_group_size")
    hazard = convergence.obstacle_to_barrier(function, copy.call)
    return hazard and because("a new barrier is not safe after {}", hazard)


def _folded(facts: Facts, value: Value, unsigned: bool = False) -> Value:
    number = facts.constant(value)
    return value if number is None else constant(number % (1 << value.type.bits) if unsigned else number, types.I64)


def _merged(facts: Facts, dimensions: Sequence[Dimension]) -> list[Dimension]:
    """Drops dimensions of size one, and joins those that follow on from each other on both sides."""
    merged: list[Dimension] = []
    for given in dimensions:
        strides = _folded(facts, given.target_stride), _folded(facts, given.source_stride)
        size = _folded(facts, given.size, unsigned=True)
        if size.integer == 1:
            continue
        if merged and size.integer and (rows := merged[-1].size.integer):
            outer = merged[-1].target_stride.integer, merged[-1].source_stride.integer
            if outer == tuple(stride.integer * size.integer if stride.integer else "" for stride in strides):
                merged.pop()
                size = constant(rows * size.integer, types.I64)
        merged.append(Dimension(size, *strides))
    return merged


def _shape(facts: Facts, copy: Copy, launch: Launch | None) -> CopyPlan:
    rows, run = _merged(facts, copy.dimensions), constant(1, types.I64)
    if rows and rows[-1].target_stride.integer == rows[-1].source_stride.integer == 1:
        run = rows.pop().size
    element = facts.alignment(copy.element_bytes)
    strides = [row.target_stride for row in rows], [row.source_stride for row in rows]
    aligns = [
        min([facts.alignment(pointer, raised=True), *(alignment_of(element * facts.alignment(step)) for step in steps)])
        for pointer, steps in zip(copy.pointers, strides, strict=False)
    ]
    piece = WIDEST
    if launch is not None and not copy.is_marker:
        # Under HSA, a wide access to global memory needs no alignment, so only the other spaces limit the piece.
        for pointer, align in zip(copy.pointers, aligns, strict=True):
            spaces = {origin.space for origin in facts.origins(pointer)}
            if not launch.is_hsa or not spaces <= {types.GLOBAL, types.CONSTANT}:
                piece = min(piece, align)
    return CopyPlan(copy, launch, tuple(rows), run, tuple(min(align, piece) for align in aligns), piece)


def rewrite_copies(owner: FunctionEditor, facts: Facts, plans: Sequence[CopyPlan], alignment: SuperAlignment) -> None:
    barriers = Barriers(owner, {plan.copy.call for plan in plans if plan.launch})
    for plan in plans:
        call = plan.copy.call
        for pointer, align in zip(plan.copy.pointers, plan.aligns, strict=True):
            alignment.rely_on(facts, pointer, align)
        builder = owner.before(call)
        if plan.launch is None:
            emit_transfer(builder, _transfer(builder, facts, plan), ALONE)
            continue
        barriers.before(call)
        team = whole_group(builder, plan.launch)
        if plan.copy.dimensions:
            emit_transfer(builder, _transfer(builder, facts, plan), team)
        else:
            with only_if(builder, builder.compare("eq", team.index, 0)):
                emit_transfer(builder, _transfer(builder, facts, plan), ALONE)
        barriers.after(call)


def _transfer(builder: Builder, facts: Facts, plan: CopyPlan) -> RowCopy:
    copy, size = plan.copy, _bytes(facts, plan.copy)
    # What is written to LDS, or read from it in one run, is small. Counting in 32 bits is much cheaper.
    is_small = facts.is_lds(copy.target) or (not plan.rows and any(map(facts.is_lds, copy.pointers)))
    counter = types.I32 if is_small or (size is not None and size < _MOST_NARROW_BYTES) else types.I64

    def count(value: Value) -> Value:
        if copy.is_marker and value.integer is None:
            value = builder.call(intrinsics.SIGNED_MAXIMUM, types.I64, value, constant(0, types.I64))
        return convert(builder, value, counter)

    element = _folded(facts, copy.element_bytes)
    strides = [row.target_stride for row in plan.rows], [row.source_stride for row in plan.rows]
    sides = [
        Side(pointer, align, tuple(compute(builder, "mul", step, element) for step in steps))
        for pointer, align, steps in zip(copy.pointers, plan.aligns, strides, strict=False)
    ]
    return RowCopy(
        target=sides[0],
        source=sides[1] if len(sides) == 2 else copy.source,
        sizes=tuple(count(row.size) for row in plan.rows),
        row_bytes=compute(builder, "mul", count(plan.run), count(element)),
        grain=alignment_of(facts.alignment(plan.run) * facts.alignment(element)),
        piece=plan.piece,
    )
