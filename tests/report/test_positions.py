"""Source names and lines, from the debug information that clang writes, and their use in reasons."""

import json
import re
import subprocess

import pytest

from ldslower import Options, lower
from ldslower.ir.body import Body
from ldslower.ir.debuginfo import Locator
from ldslower.ir.module import Module
from tests.support import run
from tests.tools import ROOT, tool

SOURCE = ROOT / "tests" / "modules" / "source-positions.hip"
CAUSES = SOURCE.with_name("one-cause-each.ll")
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
    return body, store, alloca, next(one for one in module.variables.values() if one.name.endswith("tile"))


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


def reported(*arguments, **settings):
    done = run("report", *arguments, "--format=json", "--verify=none", **settings)
    assert done.returncode == 0, done.stderr
    return {kernel["name"]: kernel for kernel in json.loads(done.stdout)["kernels"]}


def test_a_report_speaks_of_the_source():
    text = compiled("clang-22", "-O2", "-g").text
    kernel = reported("-", stdin=text.encode())["smooth"]
    described = [kernel, *kernel["variables"], *kernel["allocas"]]
    names = {"smooth": "kernel", "tile": "tile", "sums": "sums", "window": "window"}
    expected = {(name, SOURCE.name, line_of(label)) for name, label in names.items()}
    assert {tuple(one["source"].values()) for one in described} == expected
    assert f"'tile' at {SOURCE.name}:" in kernel["variables"][0]["kept_apart"][0]["reason"]
    assert f"window ({SOURCE.name}:{line_of('window')})" in run("report", "-", stdin=text.encode()).stdout.decode()


def test_the_members_of_a_lowered_struct_keep_their_sources():
    lowered = lower(compiled("clang-22", "-O2", "-g").text, Options(verify="none", strategy="kernel")).text
    variables = reported("-", stdin=lowered.encode())["smooth"]["variables"]
    found = {one["demangled"]: one["source"] and one["source"]["line"] for one in variables}
    assert found == {"llvm.amdgcn.kernel.smooth.lds": None} | {
        f"smooth::{name}": line_of(name) for name in ("tile", "sums")
    }


def test_debug_information_changes_no_plan():
    texts = [compiled("clang-22", "-O2", *flags).text for flags in ([], ["-g"])]
    plain, described = (lower(text, Options(verify="none")).plan.kernels[0] for text in texts)
    assert list(plain.kept_apart) and plain.allocas == described.allocas
    assert [(one.name, one.address) for one in plain.placements] == [
        (one.name, one.address) for one in described.placements
    ]
    assert list(plain.kept_apart) == list(described.kept_apart)


@pytest.mark.parametrize("arguments", [[], ["--launch=*=256", "--distribute"]], ids=["as given", "prepared"])
def test_a_reason_gives_one_cause_and_its_lines(arguments):
    kernels, text = reported(CAUSES, *arguments), CAUSES.read_text()
    cases = list(
        re.finditer(r"^; says: ([^\n]*)\ndefine amdgpu_kernel void @(\w+).*?^}", text, re.MULTILINE | re.DOTALL)
    )
    assert len(cases) == len(kernels)
    for case in cases:
        (apart,) = next(one for one in kernels[case[2]]["variables"] if one["name"] == "a")["kept_apart"]
        lines = enumerate(case[0].splitlines(), text.count("\n", 0, case.start()) + 1)
        assert case[1] in apart["reason"]
        named = {number for number, line in lines if line.endswith("; named")}
        assert set(map(int, re.findall(rf"{CAUSES.name}:(\d+)", apart["reason"]))) == named, apart["reason"]


def test_lines_are_those_of_the_input_though_preparing_it_adds_some():
    copy = "  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @c, ptr addrspace(1) %out, i32 4096, i1 false)\n"
    escape = "  store ptr addrspace(3) @a, ptr addrspace(1) %out ; named\n"
    text = CAUSES.read_text().replace(escape, copy + escape) + "@c = internal addrspace(3) global [4096 x i8] poison\n"
    assert lower(text, Options(verify="none", distribute=True, no_lds_in="*")).plan.distributed[0].done
    variables = reported("-", "--distribute", stdin=text.encode())["escape"]["variables"]
    (apart,) = next(one for one in variables if one["name"] == "a")["kept_apart"]
    assert apart["reason"].endswith(f"<stdin>:{text.splitlines(keepends=True).index(escape) + 1}")


@pytest.mark.parametrize("target", ["-o", "--out-dir"])
def test_an_error_names_the_lines_too(tmp_path, target):
    done = run(CAUSES, target, tmp_path / "out", "--max-lds=1500", "--no-lds-in=*")
    place = re.search(rf"the one access at {CAUSES.name}:(\d+)", done.stderr.decode())
    assert done.returncode == 1
    assert "%either ; named" in CAUSES.read_text().splitlines()[int(place[1]) - 1]
