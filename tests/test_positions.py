"""Source names and lines, from the debug information that clang writes."""

import subprocess

import pytest

from ldslower.ir.body import Body
from ldslower.ir.debuginfo import Locator
from ldslower.ir.module import Module
from tests.tools import ROOT, tool

SOURCE = ROOT / "tests" / "modules" / "source-positions.hip"
FLAGS = ["-x", "hip", "--offload-arch=gfx942", "--offload-device-only", "-nogpuinc", "-nogpulib", "-S", "-emit-llvm"]


def line_of(label):
    return next(at for at, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {label}"))


def compiled(compiler, *flags):
    command = [tool(compiler), *FLAGS, *flags, SOURCE.name, "-o", "-"]
    return Module(subprocess.run(command, cwd=SOURCE.parent, capture_output=True, text=True, check=True).stdout)


def parts(module):
    body = Body(module.functions["smooth"])
    store = next(one for one in body.instructions if one.opcode == "store" and one.pointer.type.space == 3)
    alloca = next(one for one in body.instructions if one.opcode == "alloca")
    return body, store, alloca, next(one for one in module.variables.values() if one.is_lds)


@pytest.mark.parametrize(
    "command", [["clang-22"], ["clang-19"], ["clang-19", "-mllvm", "-write-experimental-debuginfo=false"]], ids=str
)
def test_debug_information_gives_names_and_lines(command):
    module = compiled(*command, "-O2", "-g")
    body, store, alloca, tile = parts(module)
    locator = Locator(module)
    position = locator.position(store)
    assert str(position) == f"{SOURCE.name}:{line_of('store')}:12"
    assert [call.line for call in position.inlined_at] == [line_of("call")]
    declared = [locator.variable(tile), locator.alloca(body, alloca), locator.function(body.function)]
    assert [(one.name, one.position.line) for one in declared] == [
        ("tile", line_of("tile")),
        ("window", line_of("window")),
        ("smooth", line_of("kernel")),
    ]


def test_without_it_the_lines_are_those_of_the_ir():
    module = compiled("clang-22", "-O2")
    body, store, alloca, tile = parts(module)
    locator, lines = Locator(module, "in.ll"), module.text.splitlines()
    position = locator.position(store)
    assert (position.file, position.in_source) == ("in.ll", False)
    assert repr(store) in lines[position.line - 1]
    assert lines[locator.variable(tile).position.line - 1].startswith(f"@{tile.name} =")
    assert locator.alloca(body, alloca).name == f"%{alloca.name}"
