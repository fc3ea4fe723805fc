"""Emits the loops in which a team moves rows of bytes, neighbouring members taking neighbouring pieces."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ldslower.amdgpu.teams import Team
from ldslower.analysis.facts import alignment_of, fold, signed
from ldslower.ir import types
from ldslower.ir.builder import Builder
from ldslower.ir.structured import counting, only_if, resized
from ldslower.ir.types import Type
from ldslower.ir.values import Value, constant
from ldslower.ir.vectors import filled, several


@dataclass(frozen=True)
class Side:
    """The source or the destination of a transfer."""

    pointer: Value
    align: int
    """The alignment of the start of every row."""
    strides: tuple[Value, ...] = ()
    """In bytes, as i64, outermost first."""


@dataclass(frozen=True)
class RowCopy:
    """Rows of contiguous bytes, to be moved in pieces of `piece` bytes."""

    target: Side
    source: Side | Value
    """Where the bytes come from, or the one byte to fill with."""
    sizes: tuple[Value, ...]
    """How many rows there are in each dimension. Pieces are counted in the type of these and of `row_bytes`."""
    row_bytes: Value
    grain: int
    """A power of two that divides `row_bytes`."""
    piece: int


def compute(builder: Builder, opcode: str, left: Value, right: Value | int) -> Value:
    """Emits an integer operation, unless its result is a constant or one of its operands."""
    right = constant(right, left.type) if isinstance(right, int) else right
    if left.integer is not None and right.integer is not None:
        folded = fold(opcode, left.integer, right.integer, left.type.bits)
        if folded is not None:
            return constant(folded, left.type)
    if right.integer == {"add": 0, "sub": 0, "mul": 1, "udiv": 1}.get(opcode, ""):
        return left
    if left.integer == {"add": 0, "mul": 1}.get(opcode, ""):
        return right
    if (opcode == "urem" and right.integer == 1) or (opcode == "mul" and 0 in (left.integer, right.integer)):
        return constant(0, left.type)
    return builder.binary(opcode, left, right)


def convert(builder: Builder, value: Value, type: Type) -> Value:
    """Resizes a number that is not negative."""
    return resized(builder, value, type) if value.integer is None else constant(value.integer, type)


def emit_transfer(builder: Builder, transfer: RowCopy, team: Team) -> None:
    """Whole pieces first, then what is left of each row."""
    row_bytes, piece = transfer.row_bytes, transfer.piece
    team = Team(convert(builder, team.index, row_bytes.type), convert(builder, team.count, row_bytes.type))
    _move(builder, transfer, team, constant(0, row_bytes.type), compute(builder, "udiv", row_bytes, piece), piece)
    if transfer.grain >= piece:
        return
    rest = compute(builder, "urem", row_bytes, piece)
    start = compute(builder, "sub", row_bytes, rest)
    if rest.integer is None:
        _move(builder, transfer, team, start, compute(builder, "udiv", rest, transfer.grain), transfer.grain)
    elif rest.integer:
        _move(builder, transfer, team, start, constant(1, row_bytes.type), rest.integer)


@contextmanager
def _own_pieces(builder: Builder, team: Team, total: Value) -> Iterator[Value]:
    if total.integer is None or total.integer > (team.count.integer or 1):
        with counting(builder, team.index, total, team.count) as number:
            yield number
    elif total.integer == team.count.integer:
        yield team.index
    else:
        with only_if(builder, builder.compare("ult", team.index, total)):
            yield team.index


def _move(builder: Builder, transfer: RowCopy, team: Team, start: Value, per_row: Value, size: int) -> None:
    """Moves `per_row` pieces of `size` bytes, from `start` in every row. `start` is a multiple of a whole piece."""
    total = per_row
    for rows in transfer.sizes:
        total = compute(builder, "mul", total, rows)
    if total.integer == 0:
        return
    unit = min(alignment_of(size), 4)
    type = several(size // unit, types.integer(8 * unit))
    align = transfer.piece if per_row.integer == 1 else alignment_of(size)
    with _own_pieces(builder, team, total) as number:
        # The divisions are inside the loop, where no size is zero.
        digits = []
        for radix in (per_row, *reversed(transfer.sizes))[:-1]:
            digits.append(compute(builder, "urem", number, radix))
            number = compute(builder, "udiv", number, radix)
        column, *row = *digits, number
        offset = compute(builder, "add", start, compute(builder, "mul", column, size))
        source, target = transfer.source, transfer.target
        if isinstance(source, Side):
            value = builder.load(type, _address(builder, source, row, offset), min(source.align, align))
        else:
            value = filled(builder, source, type)
        builder.store(value, _address(builder, target, row, offset), min(target.align, align))


def _address(builder: Builder, side: Side, row: list[Value], offset: Value) -> Value:
    """`row` counts from the innermost dimension."""
    type = types.I32 if side.pointer.type.bits == 32 else types.I64
    offset = convert(builder, offset, type)
    for position, stride in zip(row, reversed(side.strides), strict=True):
        stride = (
            resized(builder, stride, type)
            if stride.integer is None
            else constant(signed(stride.integer, type.bits), type)
        )
        offset = compute(builder, "add", offset, compute(builder, "mul", convert(builder, position, type), stride))
    return side.pointer if offset.integer == 0 else builder.index(types.I8, side.pointer, offset)
