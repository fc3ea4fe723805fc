"""Where the launch is a guess, an access out of bounds counts against the guess."""

import pytest

import ldslower


def findings(length, index, **options):
    text = f"""
    @row = internal addrspace(3) global [{length} x i32] poison
    define amdgpu_kernel void @kernel() {{
      %x = call i32 @llvm.amdgcn.workitem.id.x()
      %index = {index}
      %address = getelementptr i32, ptr addrspace(3) @row, i32 %index
      store i32 %x, ptr addrspace(3) %address
      ret void
    }}
    declare i32 @llvm.amdgcn.workitem.id.x()
    """
    return [finding.rule for finding in ldslower.diagnose(text, ldslower.Options(**options), ignore="bank-conflict")]


@pytest.mark.parametrize(("length", "index"), [(16, "add i32 %x, 0"), (10, "sub i32 9, %x"), (256, "add i32 %x, 1")])
def test_a_shape_that_avoids_it_is_taken(length, index):
    assert findings(length, index) == []
    assert findings(length, index, assume_launch=["kernel=4", "kernel=256"]) == ["out-of-bounds"]


@pytest.mark.parametrize("index", ["sub i32 %x, 1", "mul i32 %x, 256"])
def test_it_is_a_finding_if_no_shape_avoids_it(index):
    assert findings(256, index) == ["out-of-bounds"]
