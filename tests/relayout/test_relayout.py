"""Forced, random remaps keep the results of generated programs and of random indices. Planted faults are caught."""

import json
import math
import re
from array import array
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from ldslower import Options, lower
from ldslower.analysis.bounds import Ranges
from ldslower.analysis.module import Analyses
from ldslower.ir import types
from ldslower.ir.module import Module
from ldslower.ir.values import local
from ldslower.relayout import formulas, sight
from ldslower.toolchain.assembly import Compiled, Figures
from ldslower.toolchain.llvm import Llvm, RejectedError
from tests.builds import running as builds
from tests.emulator import CodeObject
from tests.harness import Fault, Program
from tests.properties import WrongResultError, check_remapped_seed
from tests.remapping import with_random_remaps
from tests.tools import ROOT


def test_generated_programs_keep_their_results():
    seen = set().union(*map(check_remapped_seed, range(30)))
    assert {"padding", "swizzle", "copied callee", "merged pointer", "split vector", "shared bytes", "slice"} <= seen


def test_generated_programs_keep_their_results_as_machine_code():
    seen = set().union(*(check_remapped_seed(seed, as_machine_code=True) for seed in range(4)))
    assert {"padding", "swizzle"} <= seen


def wrong_remap(monkeypatch):
    """A swizzle with an OR is not one-to-one."""
    real = formulas._exclusive_or
    monkeypatch.setattr(formulas, "_exclusive_or", lambda *arguments: real(*arguments)._replace(opcode="or"))


def missed_access(monkeypatch):
    real = sight.Sight._view

    def without_the_last(*arguments):
        view = real(*arguments)
        del view.accesses[-1:]
        return view

    monkeypatch.setattr(sight.Sight, "_view", without_the_last)


@pytest.mark.parametrize("plant", [wrong_remap, missed_access])
def test_a_planted_fault_is_caught(plant, monkeypatch):
    plant(monkeypatch)
    with pytest.raises((Fault, WrongResultError)):
        list(map(check_remapped_seed, range(30)))


def test_the_example_transposes_without_conflicts(tmp_path):
    flags = "-x hip --offload-arch=gfx90a -nogpuinc -nogpulib -O2 --offload-device-only --no-gpu-bundle-output -c"
    compiler = [builds.clang(), *flags.split(), ROOT / "examples/transpose.hip", "-o", tmp_path / "transpose.hsaco"]
    builds.succeed("ldslower", "cc", "--relayout", "--", *compiler)
    matrix = np.arange(32 * 64, dtype=np.float32).reshape(32, 64)
    arguments = [np.zeros((64, 32), np.float32), matrix, 64, 32]
    run = CodeObject(tmp_path / "transpose.hsaco").run_in_all_orders("transpose", arguments, (256,), (2, 1))
    assert np.array_equal(run.buffers[0], matrix.T)
    assert run.bank_cycles == run.ideal_bank_cycles > 0


def reject(figures):
    raise RejectedError("out of registers")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda figures: replace(figures, occupancy=1), "has occupancy 1 instead of 2"),
        (lambda figures: replace(figures, scratch=8), "8 bytes of scratch"),
        (lambda figures: replace(figures, code_size=999), "has 999 bytes of code"),
        (lambda figures: replace(figures, scratch=None), "has no figures"),
        (reject, "its trial fails: .*out of registers"),
    ],
)
def test_a_remap_that_llc_makes_worse_code_of_is_dropped(spoil, reason, monkeypatch):
    def compile(self, text):
        figures = Figures(lds=8192, scratch=0, occupancy=2, code_size=100)
        return Compiled("", {"k": spoil(figures) if "%lds.at" in text else figures}, frozenset())

    monkeypatch.setattr(Llvm, "compile", compile)
    monkeypatch.setattr(Llvm, "verify", lambda self, text: None)
    text = (ROOT / "tests/ir/relayout/commands.ll").read_text()
    result = lower(text, Options(relayout=True))
    assert result.text == lower(text).text
    (decision,) = result.plan.kernels[0].relayout.variables
    assert not decision.done
    assert re.search(reason, decision.reason)


WORDS, ITEMS, READS = 1024, 16, 12
OPERATIONS = {
    "add": int.__add__,
    "sub": int.__sub__,
    "mul": int.__mul__,
    "and": int.__and__,
    "or": int.__or__,
    "xor": int.__xor__,
    "shl": int.__lshift__,
    "ashr": int.__rshift__,
    "lshr": int.__rshift__,
    "udiv": int.__floordiv__,
    "urem": int.__mod__,
}


def wrapped(number, bits):
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Indices:
    """Random integer code, with each value's number for each work-item. A flag is set only where it is true."""

    def __init__(self, random):
        self.random, self.lines = random, []
        self.values = [("%t", 32, list(range(ITEMS))), ("%three", 32, [3] * ITEMS)]

    def emit(self, text, bits, numbers):
        self.values.append((f"%v{len(self.values)}", bits, [wrapped(number, bits) for number in numbers]))
        self.lines.append(f"{self.values[-1][0]} = {text}")
        return self.values[-1]

    def cast(self, value, bits):
        name, old, numbers = value
        opcode = "bitcast" if bits == old else "trunc" if bits < old else self.random.choice(("sext", "zext"))
        numbers = [number % (1 << old) for number in numbers] if opcode == "zext" else numbers
        return self.emit(f"{opcode} i{old} {name} to i{bits}", bits, numbers)

    def step(self):
        random = self.random
        name, bits, left = self.cast(random.choice(self.values[:2] + self.values[-4:]), random.choice((8, 32, 32, 64)))
        opcode = random.choice([*OPERATIONS, "add", "add", "shl", "mul"])
        if opcode in ("add", "sub", "or", "xor") and random.random() < 0.6:
            other, _, right = self.cast(random.choice(self.values), bits)
        else:
            is_signed = opcode in ("add", "mul", "and")
            other = random.choice((1, 2, 3, 4, 5, 7, *((8, 12, 31, 32, 127, -1, -4, -33) * is_signed)))
            right = [other] * ITEMS
        left = [number % (1 << bits) for number in left] if opcode in ("lshr", "udiv", "urem") else left
        numbers = list(map(OPERATIONS[opcode], left, right))
        cannot_wrap = opcode in ("add", "sub", "mul", "shl") and all(one == wrapped(one, bits) for one in numbers)
        is_disjoint = opcode == "or" and not any(map(int.__and__, left, right))
        flag = (" nsw" * cannot_wrap + " disjoint" * is_disjoint) * (random.random() < 0.5)
        return self.emit(f"{opcode}{flag} i{bits} {name}, {other}", bits, numbers)

    def read(self, row):
        """Copies two adjacent words of the tile to a row of the output, and returns the first one's indices."""
        while max((value := self.step())[2]) - min(value[2]) > WORDS - 2 or max(map(abs, value[2])) > 1 << 24:
            pass
        name, bits, numbers = value
        shift = self.random.randint(-min(numbers), WORDS - 2 - max(numbers))
        flag = "inbounds" * (0 <= shift < WORDS and self.random.random() < 0.5)
        self.lines += [
            f"%base{row} = getelementptr {flag} i32, ptr addrspace(3) @tile, i32 {shift}",
            f"%from{row} = getelementptr {flag} i32, ptr addrspace(3) %base{row}, i{bits} {name}",
            f"%pair{row} = load <2 x i32>, ptr addrspace(3) %from{row}, align 4",
            f"%to{row} = getelementptr [{ITEMS} x <2 x i32>], ptr addrspace(1) %out, i32 {row}, i32 %t",
            f"store <2 x i32> %pair{row}, ptr addrspace(1) %to{row}, align 4",
        ]
        return [number + shift for number in numbers]


def kernel_with(lines):
    """Word i of the tile holds i."""
    return f"""target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [{WORDS} x i32] poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %three) "amdgpu-flat-work-group-size"="1,{ITEMS}" {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %fill
fill:
  %i = phi i32 [ %t, %0 ], [ %next, %fill ]
  %cell = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 %i, ptr addrspace(3) %cell
  %next = add i32 %i, {ITEMS}
  %goes_on = icmp ult i32 %next, {WORDS}
  br i1 %goes_on, label %fill, label %read
read:
  call void @llvm.amdgcn.s.barrier()
  {(chr(10) + "  ").join(lines)}
  ret void
}}
"""


def check_indices(seed):
    random, options = Random(seed), Options(mcpu="gfx942", verify="none")
    indices = Indices(random)
    expected = [word for row in range(READS) for first in indices.read(row) for word in (first, first + 1)]
    text, remaps = with_random_remaps(random, kernel_with(indices.lines), options)
    (found,) = Program(lower(text, options).text).run("k", [bytes(8 * ITEMS * READS), 3], group=(ITEMS, 1, 1))
    assert remaps
    assert list(array("i", found)) == expected, (seed, remaps)


def test_random_indices_find_their_words():
    for seed in range(60):
        check_indices(seed)


class Copies:
    """Random copies, fills and unaligned numbers, each under a guard, within the slots that a work-item owns."""

    def __init__(self, random):
        self.random, self.slot, self.lines = random, random.choice((24, 32, 44, 64)), []

    def operand(self, name, size):
        """A pointer to so many bytes, and an alignment that is true of it."""
        offset = self.random.randrange(0, self.slot - size + 1, self.random.choice((1, 4, 4, 8)))
        self.lines.append(f"%p{len(self.lines)} = getelementptr i8, ptr addrspace(3) %{name}, i32 {offset}")
        align = math.gcd(self.slot, offset, self.random.choice((1, 4, 16, 16)))
        return f"%p{len(self.lines) - 1}", align

    def step(self, number):
        random, lds = self.random, "ptr addrspace(3)"
        self.lines += [
            f"%goes{number} = icmp ne i32 %t, {number}",
            f"br i1 %goes{number}, label %step{number}, label %after{number}",
            f"step{number}:",
        ]
        kind, size = random.choice(("memcpy", "memmove", "memset", "double")), random.choice((2, 3, 8, 12, 16, 20, 24))
        first, second = random.sample("ab", 2) if kind == "memcpy" else random.choices("ab", k=2)
        (to, to_align), (start, align) = (self.operand(one, 8 if kind == "double" else size) for one in (first, second))
        if kind == "double":
            self.lines.append(f"%number{number} = load double, {lds} {start}, align {align}")
            self.lines.append(f"store double %number{number}, {lds} {to}, align {to_align}")
        else:
            byte = random.choice(("i8 0", "i8 -3", "i8 %byte"))
            source = byte if kind == "memset" else f"{lds} align {align} {start}"
            name = f"llvm.{kind}.p3{'' if kind == 'memset' else '.p3'}.i32"
            self.lines.append(f"call void @{name}({lds} align {to_align} {to}, {source}, i32 {size}, i1 false)")
        self.lines += [f"br label %after{number}", f"after{number}:"]

    def kernel(self):
        slot, ends = f"[{self.slot} x i8]", []
        for number, name in enumerate("ab"):
            self.lines += [
                f"%{name} = getelementptr {slot}, ptr addrspace(3) @{name}, i32 %t",
                f"%own{name} = getelementptr [2 x {slot}], ptr addrspace(1) %data, i32 %t, i32 {number}",
            ]
            sides = f"ptr addrspace(3) align 4 %{name}", f"ptr addrspace(1) align 4 %own{name}"
            self.lines.append(f"call void @llvm.memcpy.p3.p1.i32({sides[0]}, {sides[1]}, i32 {self.slot}, i1 false)")
            ends.append(f"call void @llvm.memcpy.p1.p3.i32({sides[1]}, {sides[0]}, i32 {self.slot}, i1 false)")
        for number in range(8):
            self.step(number)
        return f"""target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [{ITEMS} x {slot}] poison, align 16
@b = internal addrspace(3) global [{ITEMS} x {slot}] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,{ITEMS}" {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %byte = trunc i32 %t to i8
  {(chr(10) + "  ").join(self.lines + ends)}
  ret void
}}
"""


def check_copies(seed):
    random = Random(seed)
    copies = Copies(random)
    text, data = copies.kernel(), random.randbytes(2 * ITEMS * copies.slot)
    relaid, remaps = with_random_remaps(random, text, Options(mcpu="gfx942"))
    assert len(remaps) == 2
    before, after = (Program(one).run("k", [data], group=(ITEMS, 1, 1)) for one in (text, relaid))
    assert after == before, (seed, remaps)


def test_split_copies_move_the_same_bytes():
    for seed in range(12):
        check_copies(seed)


@pytest.mark.parametrize("type", ["i32", "double", "<2 x i16>", "<3 x float>", "<4 x i32>", "<2 x i64>"])
@pytest.mark.parametrize("step", ["i8", "i32"])
def test_false_claims_of_alignment_change_no_result(type, step):
    """The reads are direct, through a select, and in a callee whose parameter makes the claim as well."""
    lds, slot = "ptr addrspace(3)", "[3 x <4 x i32>], ptr addrspace(1) %out, i32 %t"
    lines = [
        "%index = mul i32 %t, 37",
        "%odd = add i32 %index, %three",
        f"%direct = getelementptr {step}, {lds} @tile, i32 %odd",
        "%is_first = icmp eq i32 %t, 0",
        f"%merged = select i1 %is_first, {lds} @tile, {lds} %direct",
        f"%value0 = load {type}, {lds} %direct, align 16",
        f"%value1 = load {type}, {lds} %merged, align 16",
        f"%value2 = call {type} @read({lds} %direct)",
        *(f"%to{number} = getelementptr {slot}, i32 {number}" for number in range(3)),
        *(f"store {type} %value{number}, ptr addrspace(1) %to{number}, align 1" for number in range(3)),
    ]
    callee = (
        f"define internal {type} @read({lds} align 16 %p) {{\n%v = load {type}, {lds} %p, align 16\nret {type} %v\n}}"
    )
    text = kernel_with(lines) + callee
    honest = text.replace("align 16 %p", "%p").replace("align 16", "align 1")
    arguments = [bytes(48 * ITEMS), 3]
    expected = Program(honest).run("k", arguments, group=(ITEMS, 1, 1))
    for seed in range(2):
        relaid, remaps = with_random_remaps(Random(seed), text, Options(mcpu="gfx942"))
        assert remaps
        assert Program(relaid).run("k", arguments, group=(ITEMS, 1, 1)) == expected, remaps


def test_no_formula_is_computed_before_the_terminator_that_defines_its_index():
    text = (ROOT / "tests/modules/index-from-callbr.ll").read_text()
    relaid, remaps = with_random_remaps(Random(0), text, Options(mcpu="gfx942"))
    assert remaps
    lower(relaid, Options(mcpu="gfx942", verify="ir"))


def counter_bounds(start, step, predicate, tested, limit, goes_on_if):
    targets = "label %loop, label %end" if goes_on_if else "label %end, label %loop"
    module = Module(f"""define void @f() {{
  br label %loop
loop:
  %i = phi i8 [ {start}, %0 ], [ %next, %loop ]
  %next = add i8 %i, {step}
  %test = icmp {predicate} i8 %{tested}, {limit}
  br i1 %test, {targets}
end:
  ret void
}}""")
    return Ranges(Analyses(module).facts(module.functions["f"]), None).of(local("i", types.I8))


def counted(start, step, predicate, tested, limit, goes_on_if):
    tests = {"eq": int.__eq__, "ne": int.__ne__, "lt": int.__lt__, "le": int.__le__, "gt": int.__gt__, "ge": int.__ge__}
    read = (lambda number: number % 256) if predicate[0] == "u" else int
    seen, now = set(), start
    while now not in seen:
        seen.add(now)
        following = wrapped(now + step, 8)
        if tests[predicate[-2:]](read(following if tested == "next" else now), read(limit)) == goes_on_if:
            now = following
    return seen


def test_a_counter_stays_within_its_bounds():
    random, bounded = Random(0), 0
    predicates = ["eq", "ne", *(sign + order for sign in "us" for order in ("lt", "le", "gt", "ge"))]
    for _ in range(1500):
        start, limit = random.choices((-128, -3, 0, 1, 4, 12, 32, 33, 120, 126, 127), k=2)
        loop = start, random.choice((-1, 1, 3, 4, 100)), random.choice(predicates), random.choice(("i", "next"))
        loop += limit, random.random() < 0.5
        bounds = counter_bounds(*loop)
        assert all(bounds.low <= one <= bounds.high and not one & ~bounds.ones for one in counted(*loop)), loop
        bounded += bounds.low >= 0
    assert bounded > 100


def test_cc_searches_and_advises_at_the_launches_of_the_host_code(tmp_path):
    """Only the second launch has a conflict, and both have far fewer work-items than the kernel allows."""
    flags = "-x hip --offload-arch=gfx942 -nogpuinc -nogpulib -O2 -c"
    compiler = [builds.clang(), *flags.split(), ROOT / "tests/sources/two-launches.hip", "-o", tmp_path / "k.o"]
    builds.succeed("ldslower", "cc", "--relayout", "--report-dir", tmp_path / "reports", "--", *compiler)
    (path,) = (tmp_path / "reports").iterdir()
    (kernel,) = json.loads(path.read_text())["kernels"]
    assert kernel["relayout"]["cycles_after"] < kernel["relayout"]["cycles_before"] / 10
    assert kernel["if_bounded"]["work_items"] == 32
