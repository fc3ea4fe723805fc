"""The bounds on the search for reuse. Each holds for one kernel by itself, and is named where it changes a result."""

import pytest

from ldslower import LowerError, Options, lower
from ldslower.overlay import tracer
from ldslower.overlay.selection import TraceSelection
from tests.support import BARRIER, kernel_plan, lds, module


def store(name):
    return f"store i32 0, ptr addrspace(3) @{name}\n"


def function(name, body):
    return f"define internal void @{name}() #0 {{\n{body}ret void\n}}\n"


def kernel(body, name="k"):
    return f"define amdgpu_kernel void @{name}() #0 {{\n{body}ret void\n}}\n"


def in_turn(sizes, separator=BARRIER, rest=""):
    """A kernel that uses buffers of these sizes one after another."""
    names = [f"v{index}" for index in range(len(sizes))]
    return module("".join(map(lds, names, sizes)) + kernel(separator.join(map(store, names))) + rest)


def planned(text, **options):
    return kernel_plan(lower(text, Options(verify="none", **options)))


@pytest.mark.parametrize("separator", [BARRIER, ""], ids=["with barriers", "needing barriers"])
def test_a_layout_is_the_same_beside_many_unrelated_kernels(separator):
    others = "".join(kernel("", f"empty{index}") for index in range(2000))
    alone, beside = (planned(in_turn([4096] * 24, separator, rest)) for rest in ("", others))
    assert alone.size == beside.size <= alone.shape.budget(4096)
    assert [one.address for one in alone.placements] == [one.address for one in beside.placements]
    assert alone.inserted_barriers == beside.inserted_barriers


def test_a_kernel_that_cannot_gain_a_granule_is_not_traced(monkeypatch):
    monkeypatch.delattr(TraceSelection, "trace")
    plan = planned(in_turn([600, 400]))
    assert plan.size >= 1000
    assert "granule" in plan.why_apart("v0", "v1")


@pytest.mark.parametrize("options", [{"max_lds": 800}, {"strategy": "table"}], ids=["limit", "tightest"])
def test_less_than_a_granule_is_saved_where_bytes_count(options):
    assert planned(in_turn([600, 400]), **options).size == 600


def test_dynamic_lds_counts_towards_the_granule():
    text = in_turn([608, 400]).replace("@k()", "@k(ptr addrspace(3) %dynamic)")
    assert planned(text, dynamic_lds=16).size == 1008
    assert planned(text, dynamic_lds=400).size == 608


def test_a_variable_past_the_largest_names_the_bound():
    plan = planned(in_turn([64] * 256 + [16]))
    assert plan.size == 80
    assert "only the 256 largest" in plan.why_apart("v0", "v256")


def test_too_many_variables_for_new_barriers_name_the_bound():
    assert "more variables than the 32 for which" in planned(in_turn([1024] * 33, "")).why_apart("v0", "v1")
    with pytest.raises(LowerError, match=r"no barrier lies between .* more variables than the 64 for which"):
        planned(in_turn([1024] * 65, ""))


@pytest.mark.parametrize(("depth", "size"), [(23, 1024), (24, 2048)])
def test_a_call_that_is_too_deep_names_the_bound(depth, size):
    chain = "".join(function(f"f{level}", f"call void @f{level + 1}()\n") for level in range(1, depth))
    code = chain + function(f"f{depth}", store("b")) + kernel(store("a") + BARRIER + "call void @f1()\n")
    plan = planned(module(lds("a", 1024) + lds("b", 1024) + code))
    assert plan.size == size
    assert ("only 24 deep" in plan.why_apart("a", "b")) == (size == 2048)


def test_a_call_past_the_last_step_names_the_bound(monkeypatch):
    code = function("both", store("a") + BARRIER + store("b")) + kernel(BARRIER * 2 + "call void @both()\n")
    text = module(lds("a", 1024) + lds("b", 1024) + code)
    assert planned(text).size == 1024
    monkeypatch.setattr(tracer, "MOST_STEPS", 4)
    assert "reuse follows at most" in planned(text).why_apart("a", "b")
