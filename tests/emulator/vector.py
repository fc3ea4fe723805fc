"""The instructions that start with `v_`. The regular ones come from the table in `arithmetic.py`."""

import re

import numpy as np

from .arithmetic import COMPARISONS, OPERATIONS
from .bits import LOW_32, lanes_of, mask_of
from .faults import Unsupported
from .lanes import DPP_MODIFIERS, dpp_enabled, dpp_sources
from .operands import (
    FIELDS,
    VALUES,
    bits_of,
    bits_reader,
    constant,
    scalar_reader,
    scalar_writer,
    vector_reader,
    vector_writer,
    width_of,
)
from .syntax import registers

_ANY_ENCODING = (*DPP_MODIFIERS, "src0_sel", "src1_sel", "dst_sel", "dst_unused")


def decode(instruction):
    name = re.sub(r"^v_|_(e32|e64|sdwa|dpp)$", "", instruction.opcode)
    if name in OPERATIONS:
        return _regular(instruction, name)
    if name.startswith("pk_"):
        return _packed(instruction, name.removeprefix("pk_"))
    instruction.allow(*_ANY_ENCODING)
    for pattern, decode_one in _IRREGULAR.items():
        if found := re.fullmatch(pattern, name):
            return decode_one(instruction, *found.groups())
    return None


def _sources(instruction, operands, kinds):
    from_lanes = dpp_sources(instruction) if instruction.opcode.endswith("_dpp") else None
    return [
        vector_reader(operand, kind, instruction.modifiers.get(f"src{index}_sel"), from_lanes if index == 0 else None)
        for index, (operand, kind) in enumerate(zip(operands, kinds, strict=False))
    ]


def _result(instruction, kind):
    """The function that writes values to the first operand."""
    write, field = vector_writer(instruction.operands[0]), instruction.modifiers.get("dst_sel")
    if instruction.opcode.endswith("_dpp"):
        enabled = dpp_enabled(instruction, dpp_sources(instruction))
        return lambda wave, values: write(wave, bits_of(values, kind), enabled(wave))
    if field not in FIELDS:
        return lambda wave, values: write(wave, bits_of(values, kind), wave.active)
    (start, width), unused = FIELDS[field], instruction.modifiers["dst_unused"]
    if unused == "UNUSED_SEXT":
        raise Unsupported("UNUSED_SEXT is not emulated")
    old, chosen = bits_reader(instruction.operands[0]), (1 << width) - 1 << start
    kept = LOW_32 ^ chosen if unused == "UNUSED_PRESERVE" else 0
    return lambda wave, values: write(wave, bits_of(values, kind) << start & chosen | old(wave) & kept, wave.active)


def _regular(instruction, name):
    instruction.allow(*_ANY_ENCODING, "clamp", "mul", "div")
    operation, (target, *operands) = OPERATIONS[name], instruction.operands
    sources = _sources(instruction, [*operands, target] if "mac_" in name else operands, operation.sources)
    compute, write = _with_output_modifiers(instruction, operation), _result(instruction, operation.result)
    return lambda wave: write(wave, compute(*[read(wave) for read in sources]))


def _with_output_modifiers(instruction, operation):
    compute, kind, _ = operation
    if not instruction.modifiers.keys() & {"clamp", "mul", "div"}:
        return compute
    if kind[0] != "f":
        limits = np.iinfo(f"{kind[0]}{width_of(kind) // 8}")
        return lambda *sources: np.clip(compute(*[one.astype(np.int64) for one in sources]), limits.min, limits.max)
    scale = (instruction.number("mul") or 1) / (instruction.number("div") or 1)
    if "clamp" in instruction.modifiers:
        return lambda *sources: np.clip(np.nan_to_num(compute(*sources) * scale), 0, 1)
    return lambda *sources: compute(*sources) * scale


def _packed(instruction, name):
    """One operation on both halves of each operand. `op_sel` and `op_sel_hi` say which half feeds which."""
    instruction.allow("op_sel", "op_sel_hi", "neg_lo", "neg_hi")
    if name not in OPERATIONS:
        return None
    kind, write = name[-3:], vector_writer(instruction.operands[0])
    width = width_of(kind)
    sources = [_packed_reader(operand, kind) for operand in instruction.operands[1:]]

    def half(bits, chosen, negates):
        values = VALUES[kind]((bits >> width * chosen).astype(np.uint32))
        return -values if negates else values

    def execute(wave):
        bits = [read(wave) for read in sources]
        if name == "mov_b32":
            halves = map(half, bits, *choices[0])
        else:
            halves = (OPERATIONS[name].compute(*map(half, bits, *choice)) for choice in choices)
        low, high = (bits_of(values, kind).astype(bits[0].dtype) for values in halves)
        write(wave, low | high << width, wave.active)

    choices = [
        (instruction.numbers("op_sel", 0), instruction.numbers("neg_lo", 0)),
        (instruction.numbers("op_sel_hi", 1), instruction.numbers("neg_hi", 0)),
    ]
    return execute


def _packed_reader(operand, kind):
    """A constant has the type of one half."""
    width = 2 * width_of(kind)
    if registers(operand):
        return bits_reader(operand, f"b{width}")
    bits = np.full(64, constant(operand, kind), f"u{width // 8}")
    return lambda wave: bits


def _compare(instruction, relation, kind):
    holds, write = COMPARISONS.get(relation), scalar_writer(instruction.operands[0])
    left, right = _sources(instruction, instruction.operands[1:], [kind, "u32" if relation == "class" else kind])
    return holds and (lambda wave: write(wave, mask_of(holds(left(wave), right(wave))) & wave.exec))


def _select(instruction):
    if_false, if_true = _sources(instruction, instruction.operands[1:], ["b32", "b32"])
    condition, write = scalar_reader(instruction.operands[3], "b64"), _result(instruction, "b32")
    return lambda wave: write(wave, np.where(lanes_of(condition(wave)), if_true(wave), if_false(wave)))


def _with_carry(instruction, stem, is_reversed):
    _, carry_out, *operands = instruction.operands
    left, right = _sources(instruction, operands, ["u32", "u32"])[:: -1 if is_reversed else 1]
    carry = scalar_reader(operands[2] if len(operands) > 2 else "0", "b64")
    write, write_carry, sign = _result(instruction, "u32"), scalar_writer(carry_out), 1 if stem == "add" else -1

    def execute(wave):
        total = left(wave) + sign * (right(wave).astype(np.int64) + lanes_of(carry(wave)))
        write(wave, total)
        write_carry(wave, mask_of(total >> 32 != 0) & wave.exec)

    return execute


def _wide_multiply_add(instruction, sign):
    left, right, addend = _sources(instruction, instruction.operands[2:], [f"{sign}32", f"{sign}32", f"{sign}64"])
    write, write_carry = _result(instruction, "u64"), scalar_writer(instruction.operands[1])

    def execute(wave):
        before = addend(wave)
        total = left(wave).astype(before.dtype) * right(wave) + before
        write(wave, total)
        write_carry(wave, mask_of(total < before) & wave.exec)

    return execute


def _scale_for_division(instruction, kind):
    """Nothing needs scaling, because `v_div_fixup` computes the whole quotient here."""
    (read,) = _sources(instruction, instruction.operands[2:], [kind])
    write, write_flags = _result(instruction, kind), scalar_writer(instruction.operands[1])

    def execute(wave):
        write(wave, read(wave))
        write_flags(wave, 0)

    return execute


def _read_lane(instruction):
    target, source, *lane = instruction.operands
    write, read = scalar_writer(target), bits_reader(source)
    choose = scalar_reader(lane[0]) if lane else lambda wave: wave.active.argmax()
    return lambda wave: write(wave, int(read(wave)[choose(wave) & 63]))


def _write_lane(instruction):
    target, (read, choose) = registers(instruction.operands[0]), map(scalar_reader, instruction.operands[1:])

    def execute(wave):
        wave.vectors[target.first, choose(wave) & 63] = read(wave)

    return execute


def _swap(instruction):
    pair = np.array([[registers(operand).first] for operand in instruction.operands])

    def execute(wave):
        wave.vectors[pair, wave.lanes] = wave.vectors[pair[::-1], wave.lanes]

    return execute


def _matrix_multiply_add(instruction):
    """Lane 16 * i + j holds elements 4 * i to 4 * i + 3 of row j of A, and of column j of B, C and the result."""
    target, left, right, addend = map(registers, instruction.operands)

    def matrix(wave, source):
        halves = np.ascontiguousarray(wave.vectors[source.first : source.first + 2].T).view(np.float16)
        return halves.reshape(4, 16, 4).transpose(1, 0, 2).reshape(16, 16).astype(np.float64)

    def execute(wave):
        total = (matrix(wave, left) @ matrix(wave, right).T).reshape(4, 4, 16).transpose(1, 0, 2).reshape(4, 64)
        if addend:
            total += wave.vectors[addend.first : addend.first + 4].view(np.float32)
        else:
            total += np.uint32(constant(instruction.operands[3], "f32")).view(np.float32)
        wave.vectors[target.first : target.first + 4] = bits_of(total, "f32")

    return execute


_IRREGULAR = {
    r"nop": lambda instruction: lambda wave: None,
    r"cmp_([a-z]+)_(\w+)": _compare,
    r"cndmask_b32": _select,
    r"(add|sub)[cb]?(rev)?_co_u32": _with_carry,
    r"mad_([ui])64_[ui]32": _wide_multiply_add,
    r"div_scale_(\w+)": _scale_for_division,
    r"read(?:first)?lane_b32": _read_lane,
    r"writelane_b32": _write_lane,
    r"swap_b32": _swap,
    r"mfma_f32_16x16x16_?f16": _matrix_multiply_add,
}
