"""The instructions that start with `s_`: control flow, scalar loads and scalar arithmetic."""

import operator
import struct

from .bits import LOW_64, signed
from .faults import Trap
from .operands import scalar_reader, scalar_writer
from .state import Stop
from .syntax import VCC, registers
from .waits import Queue

_WITHOUT_EFFECT = ("nop", "setreg_imm32_b32", "setprio", "dcache_wb", "dcache_inv", "icache_inv")
_CONDITIONS = {
    "branch": lambda wave: True,
    "cbranch_scc0": lambda wave: not wave.scc,
    "cbranch_scc1": lambda wave: wave.scc,
    "cbranch_vccz": lambda wave: not (wave.scalars[VCC] or wave.scalars[VCC + 1]),
    "cbranch_vccnz": lambda wave: wave.scalars[VCC] or wave.scalars[VCC + 1],
    "cbranch_execz": lambda wave: not wave.exec,
    "cbranch_execnz": lambda wave: wave.exec,
}
_LOGIC = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "andn2": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
}
_SUMS = {
    "add": lambda a, b, carry: a + b,
    "sub": lambda a, b, carry: a - b,
    "addc": lambda a, b, carry: a + b + carry,
    "subb": lambda a, b, carry: a - b - carry,
} | {f"lshl{shift}_add": lambda a, b, carry, shift=shift: (a << shift) + b for shift in (1, 2, 3, 4)}


def decode(instruction):
    name = instruction.opcode.removeprefix("s_")
    if name in _WITHOUT_EFFECT:
        return lambda wave: None
    if name in _CONDITIONS:
        return _branch(instruction, _CONDITIONS[name])
    if name.startswith("load_"):
        return _load(instruction)
    if name in ("getpc_b64", "setpc_b64", "swappc_b64"):
        return _jump(instruction, name)
    if name == "waitcnt":
        return _wait(instruction)
    control = {"sleep": lambda wave: Stop.YIELD, "barrier": lambda wave: Stop.BARRIER, "endpgm": _end, "trap": _trap}
    return control.get(name) or _arithmetic(name, instruction.operands)


def _trap(wave):
    raise Trap("the kernel traps")


def _end(wave):
    """The hardware keeps a wave until its memory operations have finished."""
    wave.loads.wait("vmcnt", 0)
    return Stop.END


def _wait(instruction):
    counts = [(counter, int(count)) for counter, count in instruction.modifiers.items()]

    def execute(wave):
        for counter, count in counts:
            wave.loads.wait(counter, count)

    return execute


def _branch(instruction, is_taken):
    target = instruction.next_address + 4 * signed(instruction.words[0], 16)

    def execute(wave):
        if is_taken(wave):
            wave.next_address = target

    return execute


def _jump(instruction, name):
    save = name != "setpc_b64" and scalar_writer(instruction.operands[0])
    target = name != "getpc_b64" and scalar_reader(instruction.operands[-1])

    def execute(wave):
        if target:
            wave.next_address = target(wave)
        if save:
            save(wave, instruction.next_address)

    return execute


def _load(instruction):
    instruction.allow("offset", "glc")
    target, base, offset = instruction.operands
    target, base, offset = registers(target), scalar_reader(base), scalar_reader(offset, "b64")
    immediate = instruction.number("offset")

    def execute(wave):
        address = (base(wave) + offset(wave) + immediate) & LOW_64 & ~3
        data = wave.group.memory.get(address, 4 * target.count)
        wave.loads.issue([Queue.SCALAR_MEMORY], target.numbers)
        wave.scalars[target.first : target.first + target.count] = struct.unpack(f"<{target.count}I", data)

    return execute


def _arithmetic(name, operands):
    stem, _, kind = name.rpartition("_")
    if stem == "sext_i32":
        write, read = scalar_writer(operands[0]), scalar_reader(operands[1])
        return lambda wave: write(wave, signed(read(wave), int(kind[1:])))
    if stem.startswith("pack_"):
        return _pack(stem, operands)
    if kind[1:] not in ("32", "64"):
        return None
    if stem in ("movk", "addk", "mulk") or stem.startswith("cmpk"):
        immediate = int(operands[1], 0) & 0xFFFF
        immediate = str(signed(immediate, 16) if kind[0] == "i" else immediate)
        operands = (operands[0], operands[0], immediate) if stem in ("addk", "mulk") else (operands[0], immediate)
        stem = stem.replace("k", "")
    if stem.startswith("bitset"):
        operands = (operands[0], *operands)
    if stem.startswith(("cmp_", "bitcmp")):
        return _comparison(stem, int(kind[1:]), *(_reader(operand, kind) for operand in operands))
    sources = [_reader(operand, kind) for operand in operands[1:]]
    if stem.endswith("_saveexec"):
        return _save_exec(_LOGIC[stem.removesuffix("_saveexec")], scalar_writer(operands[0]), *sources)
    compute = _operation(stem, int(kind[1:]), kind[0] == "i")
    return compute and _assignment(compute, scalar_writer(operands[0]), sources)


def _reader(operand, kind):
    read, width = scalar_reader(operand, kind), int(kind[1:])
    return (lambda wave: signed(read(wave), width)) if kind[0] == "i" else read


def _pack(stem, operands):
    write, low, high = scalar_writer(operands[0]), scalar_reader(operands[1]), scalar_reader(operands[2])
    low_shift, high_shift = (16 * (half == "h") for half in stem.split("_")[1])
    return lambda wave: write(wave, low(wave) >> low_shift & 0xFFFF | high(wave) >> high_shift << 16)


def _comparison(stem, width, left, right):
    tests = {f"cmp_{name}": getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")}
    tests["cmp_lg"] = operator.ne
    tests |= {"bitcmp0": lambda a, b: not a >> b % width & 1, "bitcmp1": lambda a, b: a >> b % width & 1}
    holds = tests[stem]

    def execute(wave):
        wave.scc = int(holds(left(wave), right(wave)))

    return execute


def _save_exec(combine, write, read):
    def execute(wave):
        mask = combine(read(wave), wave.exec) & LOW_64
        write(wave, wave.exec)
        wave.set_exec(mask)
        wave.scc = int(mask != 0)

    return execute


def _assignment(compute, write, sources):
    def execute(wave):
        result, wave.scc = compute(wave.scc, *[read(wave) for read in sources])
        write(wave, result)

    return execute


def _operation(stem, width, is_signed):
    """A function from SCC and the sources to the result and the new SCC."""
    ones = (1 << width) - 1

    def field(value, control):
        count = control >> 16 & 127
        bits = value >> control % width & (1 << count) - 1
        return signed(bits, count) if is_signed and count else bits

    keep_scc = {
        "mov": lambda a: a,
        "mul": operator.mul,
        "mul_hi": lambda a, b: a * b >> 32,
        "brev": lambda a: int(f"{a:0{width}b}"[::-1], 2),
        "ff1_i32": lambda a: (a & -a).bit_length() - 1,
        "flbit_i32": lambda a: -1 if a in (0, -1) else width - max(a, ~a).bit_length(),
        "bfm": lambda a, b: (1 << a % width) - 1 << b % width,
        "bitset0": lambda a, b: a & ~(1 << b % width),
        "bitset1": lambda a, b: a | 1 << b % width,
    }
    keep_scc["flbit"] = keep_scc["flbit_i32"]
    test_for_zero = _LOGIC | {
        "not": operator.invert,
        "lshl": lambda a, b: a << b % width,
        "lshr": lambda a, b: a >> b % width,
        "ashr": lambda a, b: a >> b % width,
        "bfe": field,
        "bcnt0_i32": lambda a: width - a.bit_count(),
        "bcnt1_i32": int.bit_count,
        "abs": abs,
        "absdiff": lambda a, b: abs(signed(a - b)),
    }

    def with_zero_test(scc, *sources):
        result = test_for_zero[stem](*sources) & ones
        return result, int(result != 0)

    def with_overflow(scc, a, b):
        result = _SUMS[stem](a, b, scc)
        return result, int(result != (signed(result, width) if is_signed else result & ones))

    if stem in keep_scc:
        return lambda scc, *sources: (keep_scc[stem](*sources), scc)
    if stem in test_for_zero:
        return with_zero_test
    if stem in _SUMS:
        return with_overflow
    return {
        "cselect": lambda scc, a, b: (a if scc else b, scc),
        "min": lambda scc, a, b: (min(a, b), int(a < b)),
        "max": lambda scc, a, b: (max(a, b), int(a > b)),
    }.get(stem)
