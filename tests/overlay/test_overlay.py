"""Reuse of bytes in generated and real kernels. Single cases are in tests/ir/reuse."""

from ldslower import Options, lower
from tests.support import BARRIER, kernel, kernel_plan, lds, lowered, module
from tests.tools import shared


def phase(name):
    write = f"store i32 1, ptr addrspace(3) @{name}\n"
    read = f"%{name} = load i32, ptr addrspace(3) @{name}\n store i32 %{name}, ptr addrspace(1) null\n"
    return write + BARRIER + read


def test_many_phases_take_the_bytes_of_one():
    names = [f"v{index}" for index in range(80)]
    text = module("".join(lds(name, 1024) for name in names) + kernel("k", BARRIER.join(map(phase, names))))
    assert kernel_plan(lowered(text, verify="none")).size == 1024


def test_irees_attention_kernel_shares_its_first_tile():
    text = shared("workloads/generated/iree39-attention.ll").read_text()
    (plan,) = lower(text, Options(mcpu="gfx942", verify="ir")).plan.kernels
    assert (plan.size, plan.occupancy, plan.inserted_barriers) == (17408, 3, ())
