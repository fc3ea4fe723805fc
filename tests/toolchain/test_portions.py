"""A large module's kernels are compiled in several portions, with the figures of the whole module."""

from random import Random

import pytest

from benchmarks.resources import instructions
from ldslower import Options, lower
from ldslower.ir.module import Module
from ldslower.toolchain import llvm, portions
from ldslower.toolchain.llvm import Llvm, RejectedError
from tests.generator import generate
from tests.support import calls, function, kernel, lds, module, touch

LLVM = Llvm("amdgcn-amd-amdhsa", "gfx90a")


@pytest.fixture(autouse=True)
def small_portions(monkeypatch):
    monkeypatch.setattr(portions, "LEAST_CHARACTERS", 1)
    monkeypatch.setattr(llvm.cores, "usable", lambda: 2)


def kernels(first, second, names=("j", "k")):
    return kernel(names[0], touch("a") * 40 + first) + kernel(names[1], touch("b") * 50 + second)


def assert_as_whole(text):
    whole, divided = LLVM._compile_whole(text), LLVM._compile_in_portions(text)
    assert (divided.kernels, divided.traps) == (whole.kernels, whole.traps)
    assert instructions(divided.assembly) == instructions(whole.assembly)


def test_an_input_whose_functions_use_no_lds_is_divided():
    assert_as_whole(module(lds("a", 100) + lds("b", 200) + function("f", "") + kernels(calls("f"), touch("a"))))


@pytest.mark.parametrize("seed", range(3))
def test_a_lowered_program_is_divided(seed, monkeypatch):
    text = lower(generate(Random(seed)).text + kernel("extra", "").replace(" #0", ""), Options(whole_program=True)).text
    monkeypatch.setattr(portions, "_length", lambda _: len(text))
    assert_as_whole(text)


@pytest.mark.parametrize(
    "text",
    [
        lds("a", 100) + lds("b", 200) + function("f", touch("a")) + kernels(calls("f"), calls("f")),
        lds("a", 100, at=0) + lds("b", 200) + kernels("", ""),
    ],
    ids=["a function uses LDS", "only some variables have addresses"],
)
def test_a_module_in_which_llvms_pass_weighs_all_kernels_stays_whole(text):
    assert portions.portions_of(Module(module(text)), 2) == []


def test_kernels_without_names_get_their_own_figures():
    text = module((lds("a", 100) + lds("b", 200) + kernels("", "", names="01")).replace("addrspace(3)", "addrspace(1)"))
    assert len(portions.portions_of(Module(text), 2)) == 2
    assert LLVM.compile(text).kernels == LLVM._compile_whole(text).kernels


def test_an_error_has_its_line_in_the_whole_module():
    text = module(lds("a", 100) + lds("b", 200) + kernels("", "  store i32 %missing, ptr null\n"))
    line = text[: text.index("%missing")].count("\n") + 1
    with pytest.raises(RejectedError, match=f"line {line}:"):
        LLVM.compile(text)
