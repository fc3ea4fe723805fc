"""Third-party inputs, read in place: whatever llc compiles, it compiles no worse after lowering."""

import csv

import pytest

from ldslower import LowerError, Options, lower
from ldslower.toolchain.llvm import Llvm
from tests.support import faults_in
from tests.tools import ROOT, shared, tool

INDEX = ROOT.parent / "shared" / "llvm-tests" / "index.tsv"
LLVM_TESTS = list(csv.DictReader(INDEX.read_text().splitlines(), delimiter="\t")) if INDEX.exists() else []
FRONT_ENDS = ["iree39-attention", "iree39-matmul", "iree39-softmax", "triton36-softmax", "triton39-noinline"]
NEWER_THAN_LLVM_22 = ["iree314-attention", "iree314-matmul", "triton39-matmul-gfx1200", "triton39-softmax"]


def assert_no_worse(text, triple, processor):
    llvm = Llvm(triple, processor, llc=tool("llc-22"))
    options = Options(no_lds_in="*", mtriple=triple, mcpu=processor, verify="none")
    result = lower(text, options)
    assert faults_in(result.text, processor=processor) == []
    assert lower(result.text, options).text == result.text
    if result.text == text:
        return
    before, after = llvm.compile(text), llvm.compile(result.text)
    assert after.traps <= before.traps
    for plan in result.plan.kernels:
        old, new = before.kernels.get(plan.name), after.kernels.get(plan.name)
        if old and new:
            assert new.lds == plan.size or not plan.is_exact
            assert (new.scratch or 0) <= (old.scratch or 0)
            # llc alone gives no bytes to a variable that is reached only through another global's initializer.
            is_underestimated = old.lds < plan.lower_bound
            assert (new.occupancy or 0) >= (old.occupancy or 0) or is_underestimated


@pytest.mark.parametrize("row", LLVM_TESTS, ids=lambda row: row["file"])
def test_llvms_regression_inputs(row):
    text = shared(f"llvm-tests/{row['file']}").read_text()
    if row["llc-22"] == "ok":
        assert_no_worse(text, row["mtriple"], row["mcpu"])
        return
    try:
        result = lower(text, Options(mtriple=row["mtriple"], mcpu=row["mcpu"], verify="none", no_lds_in="*"))
    except LowerError as error:
        assert "@" in str(error)
        assert "fault in ldslower" not in str(error)
    else:
        assert faults_in(result.text, processor=row["mcpu"]) == []


@pytest.mark.parametrize("name", FRONT_ENDS)
def test_front_ends(name):
    assert_no_worse(shared(f"workloads/generated/{name}.ll").read_text(), "amdgcn-amd-amdhsa", "gfx942")


@pytest.mark.parametrize("name", NEWER_THAN_LLVM_22)
def test_newer_ir_lowers_without_verification(name):
    text = shared(f"workloads/generated/{name}.ll").read_text()
    assert faults_in(lower(text, Options(verify="none")).text) == []


def test_ir_that_llvm_cannot_read_names_the_ways_out():
    with pytest.raises(LowerError, match=r"--llc.*--verify none"):
        lower(shared("workloads/generated/iree314-attention.ll").read_text())
