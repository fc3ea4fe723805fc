"""Random kernels against a plain run of each work-item, and the arithmetic of spans against all their values."""

import itertools
import operator
import random
from collections import defaultdict

import numpy as np
import pytest

from ldslower.simulate.proof import spans
from tests.simulate.proving import cause_of

ITEMS, WAVE, RARE, LATE = 64, 32, 77, 37


def signed(bits, width):
    return bits - (bits >> width - 1 << width)


def truncated(left, right):
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


OPERATIONS = {
    **{name: lambda a, b, w, name=name: getattr(operator, name)(a, b) for name in ("add", "sub", "mul", "xor")},
    "and": lambda a, b, w: a & b,
    "or": lambda a, b, w: a | b,
    "shl": lambda a, b, w: a << b,
    "lshr": lambda a, b, w: a >> b,
    "ashr": lambda a, b, w: signed(a, w) >> b,
    "udiv": lambda a, b, w: a // b,
    "urem": lambda a, b, w: a % b,
    "sdiv": lambda a, b, w: truncated(signed(a, w), signed(b, w)),
    "srem": lambda a, b, w: signed(a, w) - signed(b, w) * truncated(signed(a, w), signed(b, w)),
    "llvm.umin": lambda a, b, w: min(a, b),
    "llvm.umax": lambda a, b, w: max(a, b),
    "llvm.smin": lambda a, b, w: min(signed(a, w), signed(b, w)),
    "llvm.smax": lambda a, b, w: max(signed(a, w), signed(b, w)),
}
PREDICATES = ["eq", "ne", *(sign + relation for sign in "us" for relation in ("lt", "le", "gt", "ge"))]


def compared(predicate, left, right, width):
    if predicate[0] == "s":
        left, right = signed(left, width), signed(right, width)
    return getattr(operator, predicate[-2:])(left, right)


def values_of(span, width):
    low, high, step = (int(one[0]) for one in span)
    assert low > high or (high - low) % max(step, 1) == 0
    return {value % (1 << width) for value in range(low, high + 1, max(step, 1))}


def random_span(chance):
    low, step = chance.randint(-40, 40), chance.choice([0, 0, 1, 1, 2, 3, 4, 6, 8, 32])
    return spans.between(low, low + step * chance.choice([0, 1, 2, 5, 9, 40]), step)


def test_spans_hold_every_result():
    chance, width = random.Random(1), 5
    assert OPERATIONS.keys() == spans.BINARY.keys()
    for _ in range(500):
        left, right = random_span(chance), random_span(chance)
        lefts, rights = values_of(left, width), values_of(right, width)
        for name, compute in OPERATIONS.items():
            if ("sh" in name and max(rights) >= width) or (name[1:] in ("div", "rem") and 0 in rights):
                continue
            found = values_of(spans.reduced(spans.BINARY[name](left, right, width), width), width)
            assert {compute(a, b, width) % (1 << width) for a in lefts for b in rights} <= found, (name, left, right)
        for predicate in PREDICATES:
            wanted = {a for a in lefts if any(compared(predicate, a, b, width) for b in rights)}
            assert wanted <= values_of(spans.satisfying(predicate, left, right, width), width)
        for both in (spans.joined(left, right), spans.widened(left, right, width)):
            assert lefts | rights <= values_of(both, width)
        assert rights <= lefts or not np.all(spans.holds(left, right, width))


class Kernel:
    """A random kernel, as IR and as the Python source of one work-item."""

    def __init__(self, seed):
        self.chance, self.numbers = random.Random(seed), itertools.count()
        self.ir, self.python, self.block, self.depth = [], [], "entry", 1
        self.statements(["t", "n", "d"], 5)

    def emit(self, ir, python=None):
        self.ir.append(ir)
        self.python += ["    " * self.depth + python] if python else []

    def label(self, name):
        self.emit(f"{name}:")
        self.block = name

    def compute(self, name, left, right):
        result = f"v{next(self.numbers)}"
        self.emit(
            f"%{result} = {name} i32 {spelled(left)}, {spelled(right)}",
            f"{result} = OPERATIONS['{name}']({left}, {right}, 32) % 2**32",
        )
        return result

    def test(self, predicate, left, right):
        result = f"v{next(self.numbers)}"
        self.emit(
            f"%{result} = icmp {predicate} i32 {spelled(left)}, {spelled(right)}",
            f"{result} = compared('{predicate}', {left}, {right}, 32)",
        )
        return result

    def index(self, names):
        choice = self.chance.choice
        own = choice(["t"] * 6 + [0, 1, names[-1]])
        own = self.compute(choice(["xor", "add"]), own, choice([1, 32, 64])) if self.chance.random() < 0.3 else own
        if self.chance.random() < 0.6:
            return own
        part = self.compute(*choice([("and", choice(names[1:]), 1), ("urem", choice(names), 3), ("add", names[-1], 1)]))
        return self.compute("add", own, self.compute("mul", part, choice([64, 64, 128, 96])))

    def condition(self, names):
        choice = self.chance.choice
        name = choice([*names, names[-1], "n"])
        name = self.compute("and", name, choice([1, 3])) if self.chance.random() < 0.2 else name
        return self.test(choice([*PREDICATES, "eq", "eq"]), name, choice([0, 1, 32, RARE, LATE, "n"]))

    def statements(self, names, most):
        names = list(names)
        for _ in range(self.chance.randint(1, most)):
            kinds = (
                ["write", "read", "barrier"] * 3 + ["return"] + ["branch", "branch", "loop", "loop"] * (self.depth < 3)
            )
            getattr(self, f"add_{self.chance.choice(kinds)}")(names)

    def add_write(self, names, is_write=True):
        index, at = self.index(names), f"%at{next(self.numbers)}"
        self.emit(f"{at} = getelementptr i32, ptr addrspace(3) @lds, i32 {spelled(index)}")
        access = "store i32 %t," if is_write else "load i32,"
        self.emit(f"{access} ptr addrspace(3) {at}", f"touch(passed, {index} % 2**30, {is_write})")

    def add_read(self, names):
        self.add_write(names, is_write=False)

    def add_barrier(self, names):
        self.emit("fence release\ncall void @llvm.amdgcn.s.barrier()\nfence acquire", "passed += 1")

    def add_return(self, names):
        condition, on = self.condition(names), f"b{next(self.numbers)}"
        self.emit(f"br i1 %{condition}, label %end, label %{on}", f"if {condition}: return")
        self.label(on)

    def add_branch(self, names):
        condition, name, incoming = self.condition(names), f"b{next(self.numbers)}", []
        self.emit(f"br i1 %{condition}, label %{name}.0, label %{name}.1")
        for side, opening in enumerate([f"if {condition}:", "else:"]):
            self.emit("", opening)
            self.label(f"{name}.{side}")
            self.depth += 1
            if self.chance.random() < 0.7:
                self.statements(names, 2)
            value = self.chance.choice([0, 1, *names])
            self.emit(f"br label %{name}.join", f"{name} = {value}")
            incoming.append(f"[{spelled(value)}, %{self.block}]")
            self.depth -= 1
        self.label(f"{name}.join")
        self.emit(f"%{name} = phi i32 {', '.join(incoming)}")
        names.append(name)

    def add_loop(self, names):
        choice, name = self.chance.choice, f"b{next(self.numbers)}"
        start, step = choice([(0, 1), (0, 1), (1, 2), ("t", 64), ("t", 32), ("t", 96)])
        end = choice(["n", "n", "d", 3, 40] if self.depth == 1 else [2, 3, "d"])
        self.emit(f"br label %{name}.head", f"{name}_next = {start}")
        before = self.block
        self.label(f"{name}.head")
        self.emit(f"%{name} = phi i32 [{spelled(start)}, %{before}], [%{name}_next, %{name}.latch]", "while True:")
        self.depth += 1
        self.emit("", f"{name} = {name}_next")
        self.statements([*names, name], 4)
        self.emit(f"br label %{name}.latch")
        self.label(f"{name}.latch")
        self.emit(f"%{name}_next = add i32 %{name}, {step}", f"{name}_next = {name} + {step}")
        more = self.test("ult", f"{name}_next", end)
        self.emit(f"br i1 %{more}, label %{name}.head, label %{name}.done", f"if not {more}: break")
        self.depth -= 1
        self.label(f"{name}.done")
        names.append(name)

    @property
    def text(self):
        body = "\n".join(self.ir)
        return f"""target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @k(i32 %n, ptr addrspace(1) %data) {{
entry:
%t = call i32 @llvm.amdgcn.workitem.id.x()
%own = getelementptr i32, ptr addrspace(1) %data, i32 %t
%d = load i32, ptr addrspace(1) %own
{body}
br label %end
end:
ret void
}}"""

    def has_race(self):
        """For some of the arguments and data that its conditions single out."""
        scope = {"OPERATIONS": OPERATIONS, "compared": compared}
        exec("\n".join(["def run(t, n, d, touch, passed=0):", *self.python]), scope)
        chance = random.Random(0)
        for argument, choices in itertools.product(
            [0, 1, 2, 32, LATE, RARE], [[0, 1, 2, 3], [0, 1, 1, 32, LATE, RARE]]
        ):
            touched = defaultdict(set)
            for item in range(ITEMS):

                def touch(passed, word, is_write, wave=item // WAVE, touched=touched):
                    touched[passed, word].add((wave, is_write))

                scope["run"](item, argument, chance.choice(choices), touch)
            if any(
                len({wave for wave, _ in some}) > 1 and any(write for _, write in some) for some in touched.values()
            ):
                return True
        return False


def spelled(value):
    return f"%{value}" if isinstance(value, str) else str(value)


def verdicts(seeds):
    """For each seed, is its kernel proved, and does it race?"""
    for seed in seeds:
        kernel = Kernel(seed)
        yield seed, cause_of(kernel.text, (ITEMS, 1, 1), "gfx1100") is None, kernel.has_race()


@pytest.mark.parametrize("first", [0, 60])
def test_no_generated_kernel_with_a_race_is_proved(first):
    found = list(verdicts(range(first, first + 60)))
    assert [seed for seed, is_proved, races in found if is_proved and races] == []
    assert sum(is_proved for _, is_proved, _ in found) >= 10 <= sum(races for _, _, races in found)
