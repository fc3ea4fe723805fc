"""Summaries of versions 1 and 2 hold each reason as a sentence. They open with the records that we make today."""

import dataclasses
import json

import pytest

from ldslower import Options
from ldslower.decisions import Mention, Reason
from ldslower.driver.steps import Input
from ldslower.formats.files import SUMMARY
from tests.tools import ROOT

MODULE = """
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison
@b = internal addrspace(3) global [64 x i32] poison
declare void @"odd {} name"(ptr addrspace(5))
define amdgpu_kernel void @k(i32 %i) {
  %idle = alloca [512 x i32], addrspace(5)
  %small = alloca [4 x i32], addrspace(5)
  %given = alloca [512 x i32], addrspace(5)
  %p = getelementptr [4 x i32], ptr addrspace(5) %small, i32 0, i32 %i
  store i32 1, ptr addrspace(5) %p
  call void @"odd {} name"(ptr addrspace(5) %given)
  store volatile i32 1, ptr addrspace(3) @a
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) @b, ptr addrspace(3) @a, i32 8, i1 false)
  ret void
}
define amdgpu_kernel void @lone() {
  store i32 1, ptr addrspace(3) inttoptr (i32 64 to ptr addrspace(3))
  ret void
}
"""


def as_sentences(value):
    """A summary as an earlier version stored it."""
    if isinstance(value, Reason):
        return str(value)
    if isinstance(value, tuple):
        return list(map(as_sentences, value))
    if not dataclasses.is_dataclass(value):
        return value
    fields = {field.name: as_sentences(getattr(value, field.name)) for field in dataclasses.fields(value)}
    fields.update(
        (name, fields[name] or "") for name in fields.keys() & {"obstacle", "slice_obstacle", "untraced_because"}
    )
    return {"reason" if name == "why" else name: field for name, field in fields.items()}


def reasons_in(summary):
    kernel, lone = (function for function in summary.functions if function.kernel)
    reasons = [*(alloca.obstacle for alloca in kernel.allocas), *dict(kernel.kernel.trace.always_live).values()]
    reasons += summary.distributed[0].why, lone.slice_obstacle, lone.kernel.untraced_because
    return [(one.kind, str(one), [part for part in one.parts if isinstance(part, Mention)]) for one in reasons]


@pytest.mark.parametrize("version", [1, 2])
def test_sentences_become_records(version):
    summary = Input("m.ll", MODULE, Options(distribute=True)).summarize()
    stored = dataclasses.replace(SUMMARY, version=version).encode(as_sentences(summary))
    reasons = reasons_in(SUMMARY.decode(stored))
    assert reasons == reasons_in(summary)
    assert {kind for kind, _, _ in reasons} == {"never accessed", "in registers", "alone", "other"}
    assert reasons[2][2] == [Mention('"odd {} name"'), Mention("k", 5)]


@pytest.mark.parametrize("version", ["1", "2"])
def test_the_sentences_of_a_release_are_kept(version):
    data = (ROOT / "tests" / "formats" / version / "module.ll.lds.json").read_bytes()
    kernels = (function["kernel"] for function in json.loads(data)["summary"]["functions"])
    sentences = [kernel["untraced_because"] for kernel in kernels if kernel]
    opened = [str(one.kernel.untraced_because or "") for one in SUMMARY.decode(data).functions if one.kernel]
    assert any(sentences) and opened == sentences
