"""Valid modules of kinds that the generator does not make."""

import re

import pytest

from tests.harness import Program
from tests.support import lowered, module

LDS = "ptr addrspace(3)"
PRIVATE = "ptr addrspace(5)"
PARAMETERS = "ptr addrspace(1) %out, i32 %i"


def kernel(body, name="k", attributes=""):
    return f"define amdgpu_kernel void @{name}({PARAMETERS}) {attributes} #0 {{\n{body}\n  ret void\n}}\n"


def routine(body, prefix="", first="", attributes=""):
    return f"define {prefix} void @f({first}{PARAMETERS}) {attributes} #0 {{\n{body}\n  ret void\n}}\n"


def call(first=""):
    return f"call void @f({first}{PARAMETERS})\n"


def output(text, name="k"):
    return Program(text).run(name, [b"\xff" * 4, 1], group=(64, 1, 1))[0]


ZEROED = "@z = internal addrspace(3) global [300 x i32] zeroinitializer\n"
READ_ZERO = f"%zero = load i32, {LDS} @z\n store i32 %zero, ptr addrspace(1) %out\n"


@pytest.mark.parametrize("strategy", ["auto", "table", "module", "kernel"])
@pytest.mark.parametrize("prefix", ["", "internal"])
@pytest.mark.parametrize("earlier", ["", kernel(call(), "old"), kernel(READ_ZERO, "old")], ids=["none", "call", "own"])
def test_a_kernel_added_later_clears_a_zeroed_variable(strategy, prefix, earlier):
    text = module(ZEROED + routine(READ_ZERO, prefix) + earlier, items=64)
    first = lowered(text, zero_init=True, strategy=strategy, verify="none").text
    second = lowered(first + kernel(call()), strategy=strategy, verify="ir").text
    assert output(second) == bytes(4)
    assert len(re.findall(r"call void @ldslower\.clear", second)) == 1 + bool(earlier)


def test_a_common_variable_is_cleared():
    text = module(ZEROED.replace("internal", "common") + routine(READ_ZERO) + kernel(call()), items=64)
    assert output(lowered(text, zero_init=True).text) == bytes(4)
