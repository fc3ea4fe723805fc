"""A kernel that llc makes worse is planned again. llc is chaotic, so these tests tell it when to be worse."""

import re
from dataclasses import dataclass, field, replace

import pytest

from ldslower import Options, lower
from ldslower.amdgpu.backend import OptionsWithLlvm
from ldslower.toolchain.llvm import Llvm
from tests.tools import ROOT

PHASES = (ROOT / "examples" / "phases.ll").read_text()
NO_GAIN = (ROOT / "tests" / "ir" / "never-worse" / "no-gain-no-change.ll").read_text()
BOTH_FIGURES = r"\b400\b.*scratch.*\b32\b"


@dataclass(frozen=True, kw_only=True)
class Spilling(Llvm):
    """The real code generator, except that @blur spills in each module that holds `mark`."""

    mark: str
    compiled: list[str] = field(default_factory=list)

    def compile(self, text):
        self.compiled.append(text)
        found = super().compile(text)
        if self.mark not in text:
            return found
        return replace(found, kernels={**found.kernels, "blur": replace(found.kernels["blur"], scratch=400)})


def lower_with(mark, text=PHASES, **options):
    llvm = Spilling(triple="amdgcn-amd-amdhsa", processor="gfx942", mark=mark)
    return lower(text, OptionsWithLlvm(llvm=llvm, **options)), llvm.compiled


def test_a_kernel_that_gains_has_both_figures_and_no_note():
    result, compiled = lower_with("no such text")
    blur = result.plan.kernels[0]
    assert blur.departure
    assert (blur.llc_input.occupancy, blur.llc_output.occupancy) == (1, 3)
    assert min(blur.llc_output.vgprs, blur.llc_output.sgprs, blur.llc_output.code_size) > 0
    assert (result.notes, len(compiled)) == ((), 2)


def test_promotion_goes_first_and_reuse_stays():
    result, _ = lower_with('!"slice"')
    blur = result.plan.kernels[0]
    assert not any(placement.addressing == "slice" for placement in blur.placements)
    assert any(placement.shares_with for placement in blur.placements)
    assert not blur.llc_output.is_worse_than(blur.llc_input)
    (note,) = result.notes
    assert re.search(f"allocas.*{BOTH_FIGURES}", note)


def test_reuse_goes_next_and_a_second_run_keeps_that():
    result, compiled = lower_with('!"shared"')
    blur = result.plan.kernels[0]
    assert {placement.shares_with for placement in blur.placements} == {()}
    assert "worse code" in blur.why_apart("rows", "columns")
    assert blur.llc_output.scratch == blur.llc_input.scratch
    assert compiled.count(PHASES) == 1
    assert lower(result.text, Options(verify="none")).text == result.text


def test_the_last_resort_is_the_input_with_llcs_own_figures():
    result, compiled = lower_with("ldslower.version")
    assert (result.plan.is_left_to_llvm, compiled.count(PHASES)) == (True, 1)
    assert re.sub(r"target datalayout.*\n", "", result.text).startswith(PHASES)
    assert [kernel.name for kernel in result.plan.kernels] == ["blur", "sharpen"]
    for kernel in result.plan.kernels:
        assert (kernel.llc_output, kernel.size) == (kernel.llc_input, kernel.llc_input.lds)
        assert (kernel.departure, kernel.placements) == ("", ())
    (note,) = result.notes
    assert re.search(f"LLVM.*{BOTH_FIGURES}", note)


def test_a_module_that_is_left_has_its_launch_and_no_markers():
    marker = "call void @ldslower.lifetime.start(ptr addrspace(3) @rows)"
    text = PHASES.replace("  ret void", f"  {marker}\n  ret void", 1)
    text += "declare void @ldslower.lifetime.start(ptr addrspace(3))\n"
    result, _ = lower_with("ldslower.version", text, launch={"blur": 256})
    assert result.plan.is_left_to_llvm
    assert "@ldslower." not in result.text
    assert "reqd_work_group_size" in result.text


def test_under_a_strategy_a_kernel_that_stays_worse_keeps_its_best_plan_and_gets_a_note():
    result, _ = lower_with("ldslower.version", always_lower=True)
    assert result.plan.kernels[0].llc_output.occupancy == 3
    (note,) = result.notes
    assert re.search(f"worse.*{BOTH_FIGURES}", note)


@pytest.mark.parametrize(("compare", "count"), [(False, 1), (True, 2)])
def test_the_input_is_not_compiled_if_no_kernel_departs(compare, count):
    result, compiled = lower_with("no such text", NO_GAIN, compare=compare)
    (kernel,) = result.plan.kernels
    assert (kernel.departure, len(compiled)) == ("", count)
    assert kernel.llc_input == (kernel.llc_output if compare else None)


def test_the_input_is_measured_with_the_launch():
    text = NO_GAIN.replace('"64,64"', '"1,1024"')
    _, compiled = lower_with("no such text", text, compare=True, launch={"k": 64})
    assert ['"amdgpu-flat-work-group-size"="64,64"' in one for one in compiled] == [True, True]


@pytest.mark.parametrize("verify", ["ir", "none"])
def test_nothing_is_measured_without_code(verify):
    result, compiled = lower_with('!"shared"', verify=verify)
    assert (result.plan.kernels[0].llc_output, compiled) == (None, [])
