"""The simulator, against what llc and the emulator make of the same kernels."""

import random
import subprocess
from functools import cache

import numpy as np
import pytest

from ldslower import Options
from ldslower.amdgpu.target import machine_for
from ldslower.analysis.module import Analyses
from ldslower.ir import types
from ldslower.ir.module import Module
from ldslower.ir.values import local
from ldslower.simulate.arithmetic import operation
from ldslower.simulate.interpreter import MOST_WORK
from ldslower.simulate.lanes import Lanes
from ldslower.simulate.simulator import Simulator
from tests.emulator import compile_modules
from tests.tools import ROOT, tool

SOURCE = ROOT / "tests" / "ir" / "lint" / "widths.cl"


@cache
def compiled():
    flags = ["-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-w", "-O2"]
    command = [tool("clang-22"), *flags, "-S", "-emit-llvm", "-o", "-", str(SOURCE)]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return Module(text), compile_modules([text], "gfx942")


def simulation_of(kernel):
    module, _ = compiled()
    simulator = Simulator(Analyses(module), machine_for(module.triple, None, None, ""), Options())
    return simulator.simulate(module.functions[kernel])


@pytest.mark.parametrize(
    "kernel",
    ["merged_to_16_bytes", "pairs_of_8_bytes", "single_words", "merged_bytes", "parted_by_a_store", "divergent_loops"],
)
def test_cycles_are_those_of_the_machine_code(kernel):
    run = compiled()[1].run(kernel, [np.arange(1 << 12, dtype=np.int32)], group=(128,))
    simulation = simulation_of(kernel)
    assert (simulation.cost.cycles, simulation.cost.ideal) == (run.bank_cycles, run.ideal_bank_cycles)
    assert simulation.coverage == 1


def test_each_address_knows_what_it_depends_on():
    reads = [site for site in simulation_of("three_sources").sites if site.worst.kind == "read"]
    in_order = sorted(reads, key=lambda site: site.site[0].index)
    assert [site.depends_on for site in in_order] == ["ids", "samples", "data"]


def test_work_is_bounded_and_code_after_long_loops_is_reached():
    simulation = simulation_of("nearly_endless")
    assert 0 < simulation.trace.work <= MOST_WORK
    assert simulation.coverage == 1


def _signed(number, width):
    return number - (number >> width - 1 << width)


def _quotient(left, right):
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


REFERENCES = {
    "sub": lambda a, b, width: a - b,
    "mul": lambda a, b, width: a * b,
    "udiv": lambda a, b, width: a // b,
    "sdiv": lambda a, b, width: _quotient(_signed(a, width), _signed(b, width)),
    "srem": lambda a, b, width: a - b * _quotient(_signed(a, width), _signed(b, width)),
    "ashr": lambda a, b, width: _signed(a, width) >> b,
    "shl": lambda a, b, width: a << b,
    "llvm.smax": lambda a, b, width: max(_signed(a, width), _signed(b, width)),
    "llvm.usub.sat": lambda a, b, width: max(a - b, 0),
    "llvm.uadd.sat": lambda a, b, width: min(a + b, (1 << width) - 1),
    "llvm.ctlz": lambda a, b, width: width - a.bit_length(),
    "llvm.cttz": lambda a, b, width: (a & -a).bit_length() - 1,
}


@pytest.mark.parametrize("name", REFERENCES)
def test_integers_are_exact_whether_or_not_the_work_items_agree(name):
    generator = random.Random(name)
    for width in (8, 32, 64):
        type = types.integer(width)
        compute = operation(name, [local("a", type), local("b", type)], types.UNKNOWN)
        for _ in range(20):
            left = generator.randrange(1, 1 << width)
            right = generator.randrange(width) if "sh" in name else generator.randrange(1, 1 << width)
            expected = REFERENCES[name](left, right, width) % (1 << width)
            for first in (left, np.full(2, left, np.uint64)):
                for second in (right, np.full(2, right, np.uint64)):
                    assert np.all(compute(Lanes(first), Lanes(second)).bits == expected)
