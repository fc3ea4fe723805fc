"""The checker on faults planted in sound modules, and on real lowerings. Single cases are in tests/ir/check."""

import random
import re
import subprocess
from itertools import combinations

import pytest

from ldslower import Options, lower, lower_modules
from ldslower.amdgpu.target import Machine
from ldslower.check.audit import audit
from ldslower.check.rules import Fault, FrameContents, Lookup, Region, judge
from ldslower.errors import LowerError
from ldslower.ir import body
from ldslower.ir.module import Module
from tests.generator import generate
from tests.support import without_markers
from tests.tools import shared, tool

LDS = "ptr addrspace(3)"
KERNEL_ID = "declare i32 @llvm.amdgcn.lds.kernel.id()\n"


def faults_of(*texts):
    modules = {f"{name}.ll": Module(text) for name, text in zip("abc", texts, strict=False)}
    return audit(modules, Machine())


def kinds(*texts):
    return [fault.kind for fault in faults_of(*texts)]


def only_fault(*texts):
    [fault] = faults_of(*texts)
    return str(fault)


def changed(text, old, new):
    assert old in text
    return text.replace(old, new)


def run(program, text, *arguments):
    command = [tool(program), "-S", "-mtriple=amdgcn-amd-amdhsa", *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def linked(folder, *texts):
    paths = [folder / f"{number}.ll" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(run("opt-22", text))
    return subprocess.run([tool("llvm-link-22"), "-S", *paths], capture_output=True, text=True, check=True).stdout


def variable(name, address=None, type="[4 x i32]", linkage="internal", align=4):
    initializer = "" if linkage.startswith("external") else " poison"
    pin = "" if address is None else f", !absolute_symbol !{{i32 {address}, i32 {address + 1}}}"
    return f"@{name} = {linkage} addrspace(3) global {type}{initializer}, align {align}{pin}\n"


def touch(name):
    return f"store volatile i32 1, {LDS} @{name}"


def call(name):
    return f"call void @{name}()"


def function(name, *lines, before="", after=""):
    return f"define {before} void @{name}() {after} {{\n" + "".join(f"  {line}\n" for line in lines) + "  ret void\n}\n"


def kernel(name, frame, *lines, after=""):
    return function(name, *lines, before="amdgpu_kernel", after=f'"amdgpu-lds-size"="{frame}" {after}')


def record(name, address, size, kind="variable", align=4, stride=0, scope=""):
    return f'!{{!"{name}", !"{scope}", !"{kind}", i32 {address}, i32 {size}, i32 {align}, i32 {stride}}}'


def frame(*records, identity=None):
    attachment = "" if identity is None else f"!llvm.amdgcn.lds.kernel.id !{{i32 {identity}}} "
    return f"{attachment}!ldslower.frame !{{{', '.join(records)}}}"


def table(rows, *columns, name="ldslower.table.0"):
    row_type = f"[{len(columns)} x i32]"
    cells = ", ".join(f"{row_type} [{', '.join(f'i32 {cell}' for cell in row)}]" for row in rows)
    return (
        f"@{name} = internal addrspace(4) externally_initialized constant [{len(rows)} x {row_type}] [{cells}], "
        f"!ldslower.table !{{{', '.join(columns)}}}\n{KERNEL_ID}"
    )


def look_up(column, width, name="ldslower.table.0"):
    return (
        "%id = call i32 @llvm.amdgcn.lds.kernel.id()",
        f"%cell = getelementptr [{width} x i32], ptr addrspace(4) @{name}, i32 %id, i32 {column}",
        "%address = load i32, ptr addrspace(4) %cell",
        f"%pointer = inttoptr i32 %address to {LDS}",
        f"store volatile i32 1, {LDS} %pointer",
    )


# The rules


def no_path():
    return ()


def test_the_sweep_finds_the_overlaps_that_comparing_all_pairs_finds():
    for seed in range(1500):
        dice = random.Random(seed)
        regions = tuple(
            Region(f"v{n}", dice.randrange(24), dice.randrange(9), 1, no_path, dice.choice(["", "s", "s", "t"]), shares)
            for n, shares in enumerate(dice.random() < 0.8 for _ in range(dice.randrange(7)))
        )
        later = {
            second.name
            for first, second in combinations(sorted(regions, key=lambda region: region.address), 2)
            if second.size
            and second.address < first.address + first.size
            and not (first.may_share and second.may_share and first.holder and first.holder == second.holder)
        }
        found = {
            fault.message.split("overlaps @")[1].split()[0] for fault in judge(FrameContents("k", 32, 32, regions))
        }
        assert found == later, seed


def test_a_sound_layout_never_asks_for_a_call_path():
    def path():
        raise AssertionError

    static, dynamic = Region("a", 0, 8, 4, path), Region("d", 8, 0, 8, path)
    barrier = Region("b", 0x802010, 16, 4, path)
    assert judge(FrameContents("k", 8, 8, (static,), (barrier,), (dynamic,), (Lookup("a", 0, 0, path),), 0)) == []


def test_a_fault_is_one_line():
    assert str(Fault("record", "k", "@a\nb")) == "kernel @k: record: @a\\nb"


def test_a_newer_format_is_refused():
    with pytest.raises(LowerError, match="newer ldslower"):
        faults_of("!ldslower.version = !{!0}\n!0 = !{i32 999}\n")


# Tables

OWN = "llvm.amdgcn.kernel.k.lds"


TABLED = (
    variable(OWN, 0, "[32 x i8]")
    + variable("llvm.amdgcn.kernel.j.lds", 0, "[8 x i8]")
    + table([(16, 0), ("poison", 4)], record("x", 0, 16), record("y", 0, 4, scope="m"))
    + function("use_x", *look_up(0, 2), after="noinline")
    + function("use_y", *look_up(1, 2))
    + kernel(
        "k",
        32,
        touch(OWN),
        call("use_x"),
        call("use_y"),
        after=frame(record("y", 0, 4, scope="m"), record("x", 16, 16), identity=0),
    )
    + kernel(
        "j", 8, touch("llvm.amdgcn.kernel.j.lds"), call("use_y"), after=frame(record("y", 4, 4, scope="m"), identity=1)
    )
)
TABLE_FAULTS = {
    "wrong": ("[i32 16,", "[i32 12,", "@k: cell: the cell of @x (via @k -> @use_x) for id 0 holds 12, but it should"),
    "poison": ("[i32 16,", "[i32 poison,", "id 0 is empty"),
    "no row": ("id !{i32 1}", "id !{i32 2}", "@j: cell: the cell of @y (via @j -> @use_y) for id 2 is empty"),
    "another's row": ("id !{i32 1}", "id !{i32 0}", "for id 0 holds 0, but it should hold 4"),
    "no id": (
        "!llvm.amdgcn.lds.kernel.id !{i32 1}",
        "",
        "@j: kernel-id:",
    ),
    "another scope": (record("y", 4, 4, scope="m"), record("y", 4, 4, scope="n"), "not hold"),
    "too small": (record("x", 16, 16), record("x", 16, 12), "but the kernel holds 12 aligned to 4"),
    "less aligned": (record("x", 16, 16), record("x", 16, 16, align=2), "but the kernel holds 16 aligned to 2"),
}


def test_a_kernel_needs_cells_only_in_the_columns_that_it_reads():
    assert kinds(TABLED) == []
    assert kinds(run("opt-22", changed(TABLED, " internal addrspace(3)", " addrspace(3)"), "-O2")) == []


@pytest.mark.parametrize("name", TABLE_FAULTS)
def test_a_planted_table_fault_is_named(name):
    old, new, expected = TABLE_FAULTS[name]
    text = changed(TABLED, old, new)
    assert expected in only_fault(text)
    assert expected.split(" (via")[0] in only_fault(
        run("opt-22", text.replace("internal addrspace(3)", "addrspace(3)"), "-O2")
    )


def test_a_table_without_records_is_a_fault():
    assert set(kinds(changed(TABLED, "!ldslower.table ", "!other "))) == {"record"}


# Attributes


def reading(intrinsic, leaf="", site="", top=""):
    return (
        f"declare i32 @llvm.amdgcn.{intrinsic}()\n"
        + function("leaf", f"%v = call i32 @llvm.amdgcn.{intrinsic}()", after=leaf)
        + function("idle", after="#0")
        + kernel("k", 0, f"call void @leaf() {site}", "call void @idle() #0", after=top)
        + f'attributes #0 = {{ "amdgpu-no-{intrinsic.replace(".", "-")}" }}\n'
    )


@pytest.mark.parametrize("intrinsic", ["lds.kernel.id", "workitem.id.y", "workgroup.id.z", "dispatch.ptr", "queue.ptr"])
@pytest.mark.parametrize(("place", "who"), [("leaf", "@leaf"), ("site", "a call in @k"), ("top", "@k")])
def test_an_untrue_attribute_is_named(intrinsic, place, who):
    assert kinds(reading(intrinsic)) == []
    line = only_fault(reading(intrinsic, **{place: "#0"}))
    assert line.startswith(f'kernel @k: attribute: {who} has "amdgpu-no-{intrinsic.replace(".", "-")}" but reaches')


def test_a_kernel_always_has_its_x_id_but_a_callee_does_not():
    assert kinds(reading("workitem.id.x", top="#0")) == []
    assert kinds(reading("workitem.id.x", site='"amdgpu-no-workitem-id-x"')) == ["attribute"]


# Several modules

CALLER = "declare void @library()\n" + variable("own", 0) + kernel("k", 32, touch("own"), call("library"))


def library(address, before=""):
    return variable("own", address) + function("library", touch("own"), before=before)


@pytest.mark.parametrize(("address", "expected"), [(16, []), (0, ["overlap"]), (32, ["frame"]), (None, ["address"])])
def test_modules_are_judged_together_as_they_are_once_linked(tmp_path, address, expected):
    assert kinds(CALLER) == kinds(library(address)) == []
    assert kinds(CALLER, library(address)) == kinds(library(address), CALLER) == expected
    assert kinds(linked(tmp_path, CALLER, library(address))) == expected


def test_symbols_resolve_as_a_linker_would():
    assert kinds(CALLER, library(0, "internal")) == []
    assert kinds(CALLER, library(0, "weak"), library(16)) == []
    assert kinds(CALLER, library(16, "weak"), library(0)) == ["overlap"]
    assert kinds(CALLER, library(16, "linkonce_odr"), library(0, "linkonce_odr")) == []
    assert re.search(r"@library.* b\.ll.* c\.ll", only_fault(CALLER, library(16), library(16)))


def test_a_copy_that_may_be_inlined_counts():
    copy = variable("spare", 0) + function("library", touch("spare"), before="available_externally")
    assert kinds(changed(CALLER, "declare void @library()\n", copy), library(16)) == ["overlap"]


@pytest.mark.parametrize(("address", "expected"), [(0, []), (16, ["address"]), (None, ["address"])])
def test_copies_of_one_variable_agree(address, expected):
    first = changed(CALLER, variable("own", 0), variable("own", 0, linkage="external hidden"))
    second = variable("own", address, linkage="external hidden") + function("library", touch("own"))
    assert kinds(first, second) == expected


def test_a_packed_variable_is_not_also_used_by_its_symbol():
    first = "declare void @library()\n" + variable(OWN, 0)
    first += kernel("k", 32, touch(OWN), call("library"), after=frame(record("x", 0, 16)))
    second = variable("x", 16, linkage="external hidden") + function("library", touch("x"))
    assert re.search("address: .*copy at 0", only_fault(first, second))


def test_an_attribute_on_a_declaration_is_judged_by_the_definition():
    first = 'declare void @leaf() "amdgpu-no-lds-kernel-id"\n'
    assert '@leaf of a.ll has "amdgpu-no-lds-kernel-id"' in only_fault(first, reading("lds.kernel.id"))


@pytest.mark.parametrize(("identity", "expected"), [(None, "kernel-id"), (0, "cell")])
def test_a_kernel_cannot_read_the_table_of_a_module_lowered_apart(tmp_path, identity, expected):
    caller = "declare void @use_x()\n" + kernel("far", 32, call("use_x"), after=frame(identity=identity))
    assert kinds(caller, TABLED) == kinds(linked(tmp_path, caller, TABLED)) == [expected]


# LLVM's own lowering

BY_TABLE = "-passes=amdgpu-lower-module-lds", "-amdgpu-lower-module-lds-strategy=table"


def unlowered(tag, *more):
    return (
        variable(f"{tag}x")
        + variable(f"{tag}y")
        + variable(f"{tag}d", None, "[0 x i32]", "external")
        + function(f"{tag}f", touch(f"{tag}x"), after="noinline")
        + function(f"{tag}g", touch(f"{tag}y"), touch(f"{tag}d"), after="noinline")
        + function(f"{tag}1", call(f"{tag}f"), call(f"{tag}g"), *more, before="amdgpu_kernel")
        + function(f"{tag}2", call(f"{tag}g"), before="amdgpu_kernel")
    )


@pytest.mark.parametrize("opt", ["opt-22", "opt-19"])
def test_llvms_tables(tmp_path, opt):
    first, second = run(opt, unlowered("a"), *BY_TABLE), run(opt, unlowered("b"), *BY_TABLE)
    assert kinds(first) == kinds(run(opt, first, "-O2")) == kinds(linked(tmp_path, first, second)) == []
    own, other = "@llvm.amdgcn.kernel.a2.lds to", "@llvm.amdgcn.kernel.a1.lds to"
    assert "kernel @a2: cell" in only_fault(changed(first, own, other))
    assert "kernel @a2: cell" in only_fault(changed(first, "a2.dynlds to", "a1.dynlds to"))
    assert "both hold 0" in only_fault(changed(first, "a1.lds, i32 0, i32 1) to", "a1.lds, i32 0, i32 0) to"))
    caller = run(opt, unlowered("c", call("af")) + "declare void @af()\n", *BY_TABLE)
    assert kinds(caller, first) == kinds(linked(tmp_path, caller, first)) == ["cell"]


# What LLVM 22 leaves without an address, or lays out unsoundly.
UNSOUND = {
    "alias-of-lds-variable": "address",
    "indirect-calls-disjoint-targets": "limit",
    "lds-address-in-global-initializer": "address",
    "lds-offset-in-global-initializer": "address",
    "named-barrier-ids-distinct": "barrier",
    "phases-could-share-lds": "limit",
    "zero-initialized-variable": "address",
    "lds-initializer": "address",
    "lds-limit-diagnostics": "limit",
    "lds-mixed-absolute-dynlds": "frame",
    "lds-no-realign-allocated-variables": "frame",
    "lds-run-twice-absolute-md": "frame",
    "lds-zero-initializer": "address",
    "lower-module-lds-inactive": "address",
    "lower-module-lds": "address",
    "promote-alloca-to-lds-constantexpr-use": "address",
}


@pytest.mark.parametrize("folder", ["cases", "workloads/generated", "llvm-tests"])
def test_llvms_output_passes_where_it_is_sound(folder):
    found, expected = {}, {}
    for path in sorted(shared(folder).glob("*.ll")):
        try:
            text = run("opt-22", path.read_text(), "-passes=amdgpu-lower-exec-sync,amdgpu-lower-module-lds")
        except subprocess.CalledProcessError:
            continue
        machine = Machine(processor="gfx950") if "gfx950" in path.name else Machine()
        found[path.stem] = {fault.kind for fault in audit({path.name: Module(text)}, machine)}
        expected[path.stem] = {UNSOUND[path.stem]} if path.stem in UNSOUND else set()
    assert found
    assert found == expected


# Our own lowering


@pytest.mark.parametrize("strategy", ["auto", "table", "module"])
@pytest.mark.parametrize("seed", range(4))
def test_our_output_passes_also_once_optimised_or_linked(tmp_path, seed, strategy):
    program, options = generate(random.Random(seed)), Options(strategy=strategy, verify="none")
    text = lower(program.text, options).text
    assert faults_of(text) == faults_of(run("opt-22", text, "-O2")) == []
    parts = lower_modules(dict(zip("abc", program.split(random.Random(seed), 3), strict=True)), options).texts
    assert faults_of(*parts.values()) == faults_of(linked(tmp_path, *parts.values())) == []


@pytest.mark.parametrize("strategy", ["auto", "table", "module"])
def test_our_modules_lowered_apart_are_reported_only_when_one_calls_the_other(tmp_path, strategy):
    texts = unlowered("a"), unlowered("b"), unlowered("c", call("af")) + "declare void @af()\n"
    options = Options(strategy=strategy, verify="none", no_lds_in="af")
    first, second, caller = (without_markers(lower(text, options).text) for text in texts)
    assert faults_of(first, second) == faults_of(linked(tmp_path, first, second)) == []
    for faults in faults_of(caller, first), faults_of(linked(tmp_path, caller, first)):
        assert {fault.kernel for fault in faults} == {"c1"}


def test_a_table_of_llvms_that_we_completed_passes():
    grown = run("opt-22", unlowered("a"), *BY_TABLE) + function("late", call("af"), call("ag"), before="amdgpu_kernel")
    assert kinds(grown) == ["kernel-id"]
    completed = lower(grown, Options(verify="none")).text
    assert faults_of(completed) == faults_of(run("opt-22", completed, "-O2")) == []
    stranger = kernel("far", 32, call("af"), after=frame(identity=0))
    assert kinds(completed + stranger) == ["cell"]


# Scale


def test_a_deep_chain_needs_no_recursion_and_no_bodies(monkeypatch):
    monkeypatch.delattr(body.Body, "_split")
    chain = "".join(function(f"f{n}", call(f"f{n + 1}")) for n in range(3000)) + function("f3000", touch("lost"))
    faults = faults_of(variable("lost") + chain + "".join(kernel(f"k{n}", 0, call(f"f{n}")) for n in range(50)))
    assert len(faults) == 50
    assert str(faults[0]).endswith("2991 more -> @f2996 -> @f2997 -> @f2998 -> @f2999 -> @f3000) has no address")
