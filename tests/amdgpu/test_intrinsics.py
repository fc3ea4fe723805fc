"""The table of intrinsics, held against LLVM's own definitions."""

import json
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import pytest

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.intrinsics import UNKNOWN, intrinsic_named, stem_of
from tests.tools import tool


class Definition(NamedTuple):
    properties: frozenset[str]
    operands: tuple[str, ...]


def definitions_of(version):
    tablegen = Path(tool(f"llvm-tblgen-{version}")).resolve()
    include = tablegen.parent.parent / "include"
    source = include / "llvm" / "IR" / "Intrinsics.td"
    if not source.exists():
        tool(f"llvm-{version}-dev")
    done = subprocess.run([tablegen, "--dump-json", "-I", include, source], capture_output=True, check=True)
    records = json.loads(done.stdout)
    found = {}
    for name in records["!instanceof"]["Intrinsic"]:
        record = records[name]
        found[record["LLVMName"] or "llvm." + name.removeprefix("int_").replace("_", ".")] = Definition(
            frozenset(one["def"] for one in record["IntrProperties"]),
            tuple(one["def"] for one in record["ParamTypes"]),
        )
    return found


@pytest.fixture(scope="module")
def defined():
    return definitions_of(19) | definitions_of(22)


@pytest.fixture(scope="module")
def known(defined):
    return [(name, intrinsic_named(name), one) for name, one in defined.items() if stem_of(name)]


def assert_only_exceptions(names, exceptions):
    """Each name is excused, and each excuse is needed."""
    patterns = [f"llvm.{pattern}" for listed in exceptions.values() for pattern in listed.split()]
    assert [name for name in names if not any(fnmatchcase(name, pattern) for pattern in patterns)] == []
    assert [pattern for pattern in patterns if not any(fnmatchcase(name, pattern) for name in names)] == []


def test_every_row_is_an_intrinsic(defined):
    rows = {row.removesuffix(".*") for row in intrinsics._TABLE if row.startswith("llvm.")}
    assert rows - set(map(stem_of, defined)) == set()


def test_no_intrinsic_passes_for_an_overload_of_another(known):
    assert [
        name for name, _, _ in known if stem_of(name) != name and f"{stem_of(name)}.*" not in intrinsics._TABLE
    ] == []


def test_rows_without_memory(known):
    harmless = {"IntrNoMem", "IntrInaccessibleMemOnly"}
    assert_only_exceptions(
        [name for name, row, one in known if row.memory == "none" and not one.properties & harmless],
        {
            "LLVM gives markers an effect so that they stay in place": "lifetime.* invariant.*",
            "it changes only the cache": "prefetch",
            "they read registers": "stacksave read_register readcyclecounter readsteadycounter",
        },
    )


def test_rows_that_only_read(known):
    assert_only_exceptions(
        [
            name
            for name, row, one in known
            if row.memory == "reads" and not one.properties & {"IntrNoMem", "IntrReadMem"}
        ],
        {"without a result, only an effect keeps this prefetch alive": "amdgcn.image.sample.*nortn"},
    )


def test_pure_rows_depend_on_neither_memory_nor_other_lanes(known):
    for name, row, one in known:
        if row.result != "anything":
            assert (row.memory, row.polls, row.synchronisation) == ("none", False, "none"), name
            assert one.properties & {"IntrNoMem", "IntrHasSideEffects"} == {"IntrNoMem"}, name
        if row.result in ("operands", "work-item"):
            assert "IntrConvergent" not in one.properties, name


def test_rows_that_do_not_poll(known):
    """LLVM has no word for polling. Whatever may read the program's memory, or has other effects, needs a reason."""

    def may_observe(one):
        is_blind = one.properties & {"IntrNoMem", "IntrWriteMem", "IntrInaccessibleMemOnly"}
        return not is_blind or "IntrHasSideEffects" in one.properties

    assert_only_exceptions(
        [name for name, row, one in known if not row.polls and may_observe(one)],
        {
            "they are plain loads, unless their volatile operand is set": "memcpy* memmove masked.* "
            "amdgcn.ds.read.tr* amdgcn.ds.load.tr*",
            "they touch only the work-item's own stack and registers": "stack* va_* read_register",
            "they are markers": "lifetime.* invariant.* fake.use",
            "they give no result": "*prefetch* debugtrap amdgcn.s.barrier amdgcn.s.barrier.signal "
            "amdgcn.s.barrier.wait amdgcn.s.wait* amdgcn.wave.barrier amdgcn.sched.* amdgcn.iglp.opt amdgcn.s.nop "
            "amdgcn.s.sleep* amdgcn.s.setprio amdgcn.s.dcache.* amdgcn.buffer.wbinvl1* amdgcn.s.sendmsg "
            "amdgcn.s.ttracedata* amdgcn.s.??cperflevel",
        },
    )


def test_atomic_rows_poll(known):
    assert [name for name, row, _ in known if "atomic" in name and not row.polls] == []


def test_rows_that_do_not_synchronise(known):
    suspect = {"IntrConvergent", "IntrHasSideEffects"}
    assert_only_exceptions(
        [name for name, row, one in known if row.synchronisation == "none" and suspect <= one.properties],
        {"they bind only the compiler's scheduler": "amdgcn.wave.barrier amdgcn.sched.* amdgcn.iglp.opt"},
    )


def test_operand_positions(known):
    for name, row, one in known:
        if row.volatile_operand is not None:
            assert one.operands[row.volatile_operand] == "llvm_i1_ty", name
        if row.callee_operand is not None:
            assert one.operands[row.callee_operand] == "llvm_anyptr_ty", name


@pytest.mark.parametrize(
    "pattern",
    ["*.gws.*", "*monitor*", "*named.barrier*", "*.barrier.arrive*", "*.barrier.*var", "*.ordered.*", "*halt", "*.rtn"]
    + [f"*.s.barrier.{step}" for step in ("init", "join", "leave")]
    + ["*.s.cluster.barrier", "*.s.wakeup.barrier", "*.endpgm", "*.kill", "*.tensor.load.*"],
)
def test_what_waits_in_other_ways_is_unknown(defined, pattern):
    names = [name for name in defined if name.startswith("llvm.amdgcn.") and fnmatchcase(name, pattern)]
    assert {intrinsic_named(name) for name in names} == {UNKNOWN}


@pytest.mark.parametrize("name", ["llvm.made.up", "llvm.amdgcn.s.barrier.new", "llvm.fabs.slowly.f32", '"llvm.a b"'])
def test_a_made_up_name_is_unknown(name):
    assert intrinsic_named(name) is UNKNOWN


@pytest.mark.parametrize(
    ("stem", "suffix"),
    [
        ("llvm.memcpy", "p3.p1.i32"),
        ("llvm.memcpy.inline", "p3.p0.i64"),
        ("llvm.fma", "v2bf16"),
        ("llvm.masked.gather", "v4f32.v4p3"),
        ("llvm.amdgcn.raw.ptr.buffer.load.format", "sl_v4f32i32s"),
        ("llvm.amdgcn.call.whole.wave", "isVoid.p0"),
        ("llvm.amdgcn.readfirstlane", "a2i32"),
    ],
)
def test_overloads_resolve(stem, suffix):
    assert stem_of(f"{stem}.{suffix}") == stem
