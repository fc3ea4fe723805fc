"""AMD's LLVM, and others that are older than ours, can read what ldslower makes of their modules."""

import importlib.metadata
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from ldslower import Options, lower
from ldslower.ir import producers
from ldslower.toolchain.llvm import Llvm
from tests import rocm
from tests.support import kernel, lds, module, run, touch
from tests.tools import ROOT, tool

DESCRIBED = ROOT / "tests/rocm-debug.ll"
PLAIN = module(lds("a", 24) + kernel("k", touch("a")))


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def amd(tmp_path):
    """A folder with the three programs."""
    try:
        rocm.library_path()
    except importlib.metadata.PackageNotFoundError:
        tool("rocm-llvm-python")
    (tmp_path / "amd").mkdir()
    for name in ("llc", "llvm-as", "llvm-dis"):
        (tmp_path / "amd" / name).write_text(
            f'#!/bin/sh\nexec {shlex.join([sys.executable, rocm.__file__, name])} "$@"'
        )
        (tmp_path / "amd" / name).chmod(0o755)
    return tmp_path / "amd"


def through(data, *command):
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def succeed(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def addresses(amd, data):
    """Where the DWARF has each LDS variable. Its location is the symbol, which is 0, and what is added to that."""
    Path("k.o").write_bytes(through(data, amd / "llc", "-mcpu=gfx90a", "-filetype=obj"))
    found = {}
    for entry in through(b"", tool("llvm-dwarfdump-22"), "k.o").decode().split("DW_TAG_"):
        if location := re.search(r"DW_AT_location\s+\(DW_OP_lit0, (.*), DW_OP_lit3, .*form_aspace_address\)", entry):
            added = re.findall(r"DW_OP_(?:constu |lit)(\w+), DW_OP_plus", location[1])
            found[re.search(r'DW_AT_name\s+\("(\w+)"', entry)[1]] = sum(int(number, 0) for number in added)
    return found


@pytest.mark.parametrize("strategy", ["auto", "module"])
def test_amds_debug_information_has_each_variable_at_its_address(amd, strategy):
    tool("llvm-dwarfdump-22")
    Path("in.bc").write_bytes(through(DESCRIBED.read_bytes(), amd / "llvm-as"))
    succeed("in.bc", "-o", "out.bc", "--llc", amd / "llc", "--strategy", strategy)
    planned = lower(DESCRIBED.read_text(), Options(verify="none", strategy=strategy))
    expected = {one.name: one.address for one in planned.plan.kernels[0].placements if one.addressing != "slice"}
    assert len(set(expected.values())) == 3
    assert addresses(amd, Path("out.bc").read_bytes()) == expected
    assert addresses(amd, planned.text.encode()) == expected


def test_a_report_finds_the_source_of_a_member_that_amds_operations_describe():
    succeed(DESCRIBED, "-o", "out.ll", "--verify=none")
    reported = succeed("report", "out.ll", "--verify=none", "--format=json")
    assert b'"line": 1' in reported and b'"line": 2' in reported


def refusal(*arguments):
    done = run(*arguments, "-o", "out.bc")
    assert (done.returncode, Path("out.bc").exists()) == (1, False)
    return done.stderr.decode()


def test_amds_bitcode_goes_back_readable_or_is_refused(amd):
    Path("in.bc").write_bytes(through(PLAIN.encode(), amd / "llvm-as"))
    assert re.search("LLVM 22.0.*--llc", refusal("in.bc"))
    Path("lone").mkdir()
    Path("lone/llc").write_bytes((amd / "llc").read_bytes())
    Path("lone/llc").chmod(0o755)
    Path("newer.ll").write_text(PLAIN + "declare i32 @llvm.umax.i32(i32, i32)")
    assert "llvm-as and llvm-dis beside it" in refusal("newer.ll", "--llc=lone/llc")
    succeed("in.bc", "-o", "out.bc", "--llc", amd / "llc")
    assert b"amdgpu-lds-size" in through(Path("out.bc").read_bytes(), amd / "llvm-dis")


@pytest.mark.parametrize("form", ["-c", "-S", "-c -fno-ident"])
def test_a_module_of_clang_19_goes_back_readable_or_is_refused(form):
    flags = (
        "-x hip --offload-arch=gfx90a --offload-device-only --no-gpu-bundle-output -nogpulib -nogpuinc -O2 -fgpu-rdc"
    )
    source = [*flags.split(), "-emit-llvm", *form.split(), "-DNAME=k", "-DWORDS=64", ROOT / "tests/containers.hip"]
    Path("in").write_bytes(through(b"", tool("clang-19"), *source, "-o", "-"))
    assert re.search("LLVM 19.1.*--llc", refusal("in"))
    succeed("in", "-o", "out.bc", "--llc", tool("llc-19"))
    assert b"amdgpu-lds-size" in through(Path("out.bc").read_bytes(), tool("llvm-dis-19"))
    succeed("in", "-o", "out.ll")
    assert re.search('^source_filename = ".*containers.hip"', Path("out.ll").read_text(), re.MULTILINE)
    Path("rewritten.bc").write_bytes(through(Path("in").read_bytes(), tool("opt-22")))
    succeed("rewritten.bc", "-o", "out.bc")


def test_our_own_version_is_that_of_llvmlite():
    bitcode = Llvm().assemble(PLAIN)
    wrapper = b"\xde\xc0\x17\x0b" + b"".join(one.to_bytes(4, "little") for one in (0, 20, len(bitcode), 0))
    assert producers.version_of(bitcode) == producers.version_of(wrapper + bitcode) == producers.OWN_VERSION
