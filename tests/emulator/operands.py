"""Makes the functions that read and write an operand. A type is spelled as in the opcodes: "u32", "f64", "i24"."""

import re

import numpy as np

from .bits import LOW_32, LOW_64
from .faults import Unsupported
from .memory import PRIVATE_APERTURE, SHARED_APERTURE
from .syntax import EXEC, registers

FIELDS = {f"BYTE_{index}": (8 * index, 8) for index in range(4)} | {"WORD_0": (0, 16), "WORD_1": (16, 16)}
"""The first bit and the width of each part of a register that SDWA can select."""

_APERTURES = {"src_shared_base": SHARED_APERTURE << 32, "src_private_base": PRIVATE_APERTURE << 32}

# From the bits of a register to values. Integers narrower than 32 bits are extended.
VALUES = dict.fromkeys(("b32", "u32", "b64", "u64"), lambda bits: bits) | {
    "i32": lambda bits: bits.view(np.int32),
    "i64": lambda bits: bits.view(np.int64),
    "f32": lambda bits: bits.view(np.float32),
    "f64": lambda bits: bits.view(np.float64),
    "f16": lambda bits: bits.astype(np.uint16).view(np.float16),
    "b16": lambda bits: bits & 0xFFFF,
    "u16": lambda bits: bits & 0xFFFF,
    "i16": lambda bits: bits.astype(np.int16).astype(np.int32),
    "u24": lambda bits: bits & 0xFFFFFF,
    "i24": lambda bits: (bits << 8).view(np.int32) >> 8,
}


def width_of(kind):
    return int(kind[1:])


def bits_of(values, kind):
    """The inverse of `VALUES`."""
    width = width_of(kind)
    if kind[0] == "f":
        values = values.astype(f"f{width // 8}").view(f"u{width // 8}")
    if width == 16:
        return values.astype(np.uint32) & 0xFFFF
    return values.astype(np.uint64 if width == 64 else np.uint32)


def constant(operand, kind):
    operand, width = operand.removeprefix("lit(").removesuffix(")"), width_of(kind)
    if operand in _APERTURES:
        return _APERTURES[operand] & (1 << width) - 1
    if "." in operand:
        return int.from_bytes(np.array(float(operand), f"<f{4 if width == 24 else width // 8}").tobytes(), "little")
    if not re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", operand):
        raise Unsupported(f"the operand {operand} is not emulated")
    value = int(operand, 0)
    if kind == "f64" and operand.startswith("0x") and value <= LOW_32:
        return value << 32  # A literal holds the upper half of a double.
    return value & (LOW_64 if width == 64 else LOW_32)


def scalar_reader(operand, kind="b32"):
    """Reads an unsigned int. A register is as wide as it is written, whatever `kind` is."""
    if operand == "src_scc":
        return lambda wave: wave.scc
    source = registers(operand)
    if not source:
        value = constant(operand, kind)
        return lambda wave: value
    first = source.first
    if source.count == 1:
        return lambda wave: wave.scalars[first]
    return lambda wave: wave.scalars[first] | wave.scalars[first + 1] << 32


def scalar_writer(operand):
    target = registers(operand)
    first, is_wide = target.first, target.count == 2

    def write(wave, value):
        wave.scalars[first] = value & LOW_32
        if is_wide:
            wave.scalars[first + 1] = value >> 32 & LOW_32
        if first >= EXEC:
            wave.set_exec(wave.scalars[EXEC] | wave.scalars[EXEC + 1] << 32)

    return write


def bits_reader(operand, kind="b32"):
    """Reads the bits of every lane. The array may be the register itself, so it must not be changed."""
    source, is_wide = registers(operand), width_of(kind) == 64
    if source and source.is_vector:
        first = source.first
        if is_wide:
            return lambda wave: wave.vectors[first] | wave.vectors[first + 1].astype(np.uint64) << 32
        return lambda wave: wave.vectors[first]
    read, dtype = scalar_reader(operand, kind), np.uint64 if is_wide else np.uint32
    if source or operand == "src_scc":
        return lambda wave: np.full(64, read(wave), dtype)
    bits = np.full(64, constant(operand, kind), dtype)
    return lambda wave: bits


def vector_reader(operand, kind, field=None, from_lanes=None):
    """Reads values, after DPP's choice of lanes, SDWA's choice of a field, and the operand's own modifiers."""
    extends, negates = operand.startswith("sext("), bool(re.match(r"neg\(|-[|vsa]", operand))
    if extends or negates:
        operand = re.sub(r"^-|^\w+\((.*)\)$", r"\1", operand)
    is_absolute = operand.startswith("|")
    read, values = bits_reader(operand.strip("|"), kind), VALUES[kind]
    if not (negates or is_absolute or field in FIELDS or from_lanes is not None):
        return lambda wave: values(read(wave))
    sign = 1 << width_of(kind) - 1

    def read_modified(wave):
        bits = read(wave)
        if from_lanes is not None:
            bits = np.where((from_lanes >= 0) & wave.active[from_lanes], bits[from_lanes], 0)
        if field in FIELDS:
            start, width = FIELDS[field]
            bits = bits << 32 - start - width
            bits = ((bits.view(np.int32) if extends else bits) >> 32 - width).view(np.uint32)
        if is_absolute:
            bits = bits & sign - 1
        return values(bits ^ sign if negates else bits)

    return read_modified


def vector_writer(operand):
    """Writes bits to the lanes for which `enabled` is true."""
    target = registers(operand)
    first = target.first
    if target.count == 1:
        return lambda wave, bits, enabled: np.copyto(wave.vectors[first], bits, where=enabled)

    def write_pair(wave, bits, enabled):
        np.copyto(wave.vectors[first], bits.astype(np.uint32), where=enabled)
        np.copyto(wave.vectors[first + 1], (bits >> 32).astype(np.uint32), where=enabled)

    return write_pair


def stored_bytes(wave, source, lanes, size, skip=0):
    """A row for each lane, of the bytes that a store takes from the registers `source`."""
    words = wave.vectors[source.first : source.first + source.count, lanes]
    return np.ascontiguousarray(words.T).view(np.uint8)[:, skip : skip + size]


def write_loaded(wave, target, lanes, data, is_signed=False, half=None):
    """`half` is 0 or 1 for a D16 load. With SRAM ECC such a load clears the other half, so llc may not rely on it."""
    data, size = np.ascontiguousarray(data), data.shape[1]
    if size >= 4:
        wave.vectors[target.first : target.first + size // 4, lanes] = data.view(np.uint32).T
        return
    bits = data.view(f"{'i' if is_signed else 'u'}{size}")[:, 0].astype(np.uint32)
    wave.vectors[target.first, lanes] = bits if half is None else (bits & 0xFFFF) << 16 * half
