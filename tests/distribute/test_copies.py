"""Sweeps over copies, memsets and clears, on the host and through llc. Single cases are in tests/ir/distribute/."""

import itertools
import re
import struct
import subprocess
from collections import Counter
from random import Random

import pytest

import ldslower
from ldslower.amdgpu.target import Machine, shape_for
from ldslower.distribute import distribute
from ldslower.distribute.clear import emit_clear
from ldslower.ir.body import Body
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.module import Module
from ldslower.ir.types import I8
from ldslower.ir.values import symbol
from tests import harness
from tests.distribute.sharing import compile_with, share
from tests.harness import Program
from tests.tools import tool

HEAD = """target datalayout = "p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3), ptr addrspace(1), i64, i1)
declare void @llvm.memcpy.p1.p3.i64(ptr addrspace(1), ptr addrspace(3), i64, i1)
declare void @llvm.memset.p3.i32(ptr addrspace(3), i8, i32, i1)
declare i32 @llvm.amdgcn.workitem.id.x()
"""
WHOLE = '"uniform-work-group-size"="true"'
DENIALS = " ".join(f'"amdgpu-no-{unit}-id-{axis}"' for unit in ("workitem", "workgroup") for axis in "yz")
DENIALS += ' "amdgpu-no-workgroup-id-x" "amdgpu-no-dispatch-ptr"'
TILE = 7168
DATA = Random(1).randbytes(2 * TILE)


def kernel(body, attributes="", sizes=None, extra="", variable=f"internal addrspace(3) global [{TILE} x i8] poison"):
    required = " !reqd_work_group_size !{{i32 {}, i32 {}, i32 {}}}".format(*sizes) if sizes else ""
    return f"""{HEAD}
@tile = {variable}
{extra}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n) #0{required} {{
  {body}
  ret void
}}
attributes #0 = {{ nounwind {attributes} }}
"""


def copy_in(size=TILE, target="@tile", source="%in"):
    pointers = f"ptr addrspace(3) {target}, ptr addrspace(1) {source}"
    return f"call void @llvm.memcpy.p3.p1.i64({pointers}, i64 {size}, i1 false)\n"


def copy_out():
    return f"call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %out, ptr addrspace(3) @tile, i64 {TILE}, i1 false)\n"


def launch_in_larger_groups(monkeypatch, launched):
    """Makes the group that is run the last one of a ragged grid, with one whole group before it on each axis."""
    supply = harness.program.supply_inputs

    def supply_ragged(runtime, function, group, group_id):
        supply(runtime, function, group, (1, 1, 1))
        grid = [whole + last for whole, last in zip(launched, group, strict=True)]
        harness.program.place_buffer(runtime, 0, struct.pack("<2H3H2x3I40x", 0, 3, *launched, *grid))

    monkeypatch.setattr(harness.program, "supply_inputs", supply_ragged)


@pytest.mark.parametrize(
    ("group", "attributes", "is_required"),
    [((256, 1, 1), WHOLE, True), ((5, 3, 7), WHOLE, True), ((4, 6, 2), DENIALS, False), ((1, 1, 1), "", False)],
)
def test_the_group_stores_each_byte_once_in_128_bit_pieces(group, attributes, is_required):
    text, decisions = share(kernel(copy_in() + copy_out(), attributes, group if is_required else None))
    assert [decision.done for decision in decisions] == [True, True]
    assert text.count("call void @llvm.amdgcn.s.barrier()") == 3
    program, stores = Program(text), []
    assert program.run_in_all_orders("k", [bytes(TILE), DATA, 0], group)[0] == DATA[:TILE]
    program.run("k", [bytes(TILE), DATA, 0], group, stores=stores)
    stores.sort()
    items = group[0] * group[1] * group[2]
    assert [(store.address - stores[0].address, store.width, store.work_item) for store in stores] == [
        (16 * piece, 16, piece % items) for piece in range(TILE // 16)
    ]


@pytest.mark.parametrize("sizes", [None, (8, 4, 2)])
def test_a_partial_last_group_moves_everything(monkeypatch, sizes):
    launch_in_larger_groups(monkeypatch, (8, 4, 2))
    program = Program(share(kernel(copy_in() + copy_out(), DENIALS, sizes))[0])
    for group in [(3, 4, 2), (8, 1, 1), (5, 3, 1), (8, 4, 2)]:
        assert program.run_in_all_orders("k", [bytes(TILE), DATA, 0], group)[0] == DATA[:TILE]


@pytest.mark.parametrize(("offset", "bits"), [(0, 128), (8, 64), (4, 32), (2, 16), (1, 8)])
def test_run_time_sizes_and_unaligned_pointers_are_exact(offset, bits):
    body = f"""call void @llvm.memset.p3.i32(ptr addrspace(3) @tile, i8 -86, i32 {TILE}, i1 false)
  %to = getelementptr i8, ptr addrspace(3) @tile, i32 {offset}
  %from = getelementptr i8, ptr addrspace(1) %in, i32 3
  {copy_in("%n", "%to", "%from")}{copy_out()}"""
    text, decisions = share(kernel(body))
    assert f"{bits} bits" in decisions[1].reason
    program = Program(text)
    for size in (0, 1, 15, 16, 17, 1000, TILE - 8):
        expected = (b"\xaa" * offset + DATA[3 : 3 + size]).ljust(TILE, b"\xaa")
        assert program.run_in_all_orders("k", [bytes(TILE), DATA[: 3 + size], size], (3, 2, 1))[0] == expected


@pytest.mark.parametrize("size", [129, 134, 140, 143])
def test_a_memset_of_a_run_time_byte_has_an_exact_tail(size):
    body = f"""{copy_in()}%byte = trunc i64 %n to i8
  call void @llvm.memset.p3.i32(ptr addrspace(3) @tile, i8 %byte, i32 {size}, i1 false)
  {copy_out()}"""
    result = Program(share(kernel(body, WHOLE, (16, 1, 1)))[0]).run_in_all_orders("k", [bytes(TILE), DATA, 201], (16,))
    assert result[0] == bytes([201]) * size + DATA[size:TILE]


def test_the_text_is_untouched_if_no_copy_is_shared():
    text = kernel(copy_in(64))
    assert share(text)[0] is text


def test_nothing_is_parsed_without_work():
    module = Module(kernel("this is no instruction\n" + copy_in()))
    assert distribute(module, Machine(), standard=False) == (module.text, ())
    module = Module(kernel("this is no instruction"))
    assert distribute(module, Machine(), standard=True) == (module.text, ())


def strided(element, dimensions, run_time=(), offsets=(0, 0), prefix="", suffix=""):
    """A kernel that copies into a filled tile, and its expected output. Some numbers are hidden from the compiler."""
    numbers = [element, *itertools.chain(*dimensions)]
    body = copy_in(source="%out") + prefix
    body += f"%to = getelementptr i8, ptr addrspace(3) @tile, i32 {offsets[0]}\n"
    body += f"%from = getelementptr i8, ptr addrspace(1) %in, i32 {offsets[1]}\n"
    body += "".join(f"%v{index} = add i64 %n, {numbers[index]}\n" for index in run_time)
    listed = "".join(f", i64 %v{index}" if index in run_time else f", i64 {n}" for index, n in enumerate(numbers))
    signature = "ptr addrspace(3), ptr addrspace(1)" + ", i64" * len(numbers)
    body += f"call void @ldslower.copy.tile(ptr addrspace(3) %to, ptr addrspace(1) %from{listed})\n{suffix}{copy_out()}"
    expected = bytearray(DATA[TILE:])
    for position in itertools.product(*(range(size) for size, _, _ in dimensions)):
        to, start = (
            offsets[side] + element * sum(at * each[1 + side] for at, each in zip(position, dimensions, strict=True))
            for side in (0, 1)
        )
        expected[to : to + element] = DATA[start : start + element]
    return kernel(body, extra=f"declare void @ldslower.copy.tile({signature})"), bytes(expected)


def marker_stores(text, group):
    """The LDS stores that follow those which fill the tile."""
    stores = []
    Program(text).run("k", [DATA[TILE:], DATA, 0], group, stores=stores)
    return stores[TILE // 16 :]


STRIDED = {
    "56x32 floats": (4, [(56, 32, 64), (32, 1, 1)]),
    "56x31 floats": (4, [(56, 32, 31), (31, 1, 1)]),
    "56x31 packed": (4, [(56, 31, 31), (31, 1, 1)]),
    "halves": (2, [(40, 24, 50), (21, 1, 1)]),
    "run-time sizes": (4, [(9, 32, 40), (31, 1, 1)], (1, 4)),
    "all at run time": (2, [(9, 32, 40), (13, 1, 1)], range(7)),
    "negative at run time": (4, [(-2, 32, 40), (-3, 1, 1)], (1, 4)),
    "rank 0": (40, []),
    "rank 3": (4, [(3, 200, 400), (5, 20, 33), (18, 1, 1)]),
    "transposed": (4, [(20, 1, 30), (30, 20, 1)]),
    "reversed and broadcast": (8, [(4, 20, 0), (20, 1, -1)], (), (0, 160)),
    "unaligned": (4, [(7, 33, 35), (31, 1, 1)], (), (2, 1)),
    "empty": (4, [(0, 32, 32), (31, 1, 1)]),
}


@pytest.mark.parametrize("name", STRIDED)
def test_strided_copies_match_the_reference(name):
    text, expected = strided(*STRIDED[name])
    text, decisions = share(text)
    assert {decision.done for decision in decisions} == {True}
    assert "ldslower.copy" not in text
    assert Program(text).run_in_all_orders("k", [DATA[TILE:], DATA, 0], (8, 3, 1))[0] == expected


def test_rows_are_tiled_by_128_bits_and_rank_0_has_one_copier():
    stores = marker_stores(share(strided(*STRIDED["56x31 floats"])[0])[0], (64,))
    assert Counter(store.width for store in stores) == {16: 56 * 7, 12: 56}
    stores = marker_stores(share(strided(*STRIDED["rank 0"])[0])[0], (64,))
    assert {store.work_item for store in stores} == {0}


def test_a_marker_that_few_reach_is_copied_by_each_of_them():
    prefix = "%id = call i32 @llvm.amdgcn.workitem.id.x()\n"
    prefix += "%few = icmp ult i32 %id, 2\nbr i1 %few, label %a, label %b\na:\n"
    text, expected = strided(*STRIDED["rank 3"], prefix=prefix, suffix="br label %b\nb:\n")
    text, decisions = share(text)
    assert "each work-item copies all of it" in decisions[1].reason
    assert Program(text).run_in_all_orders("k", [DATA[TILE:], DATA, 0], (5,))[0] == expected
    assert {store.work_item for store in marker_stores(text, (5,))} == {0, 1}


def test_markers_are_lowered_without_the_option():
    text, decisions = share(strided(*STRIDED["halves"])[0], standard=False)
    assert len(decisions) == 1
    assert "ldslower.copy" not in text
    assert text.count("call void @llvm.memcpy") == 2


@pytest.mark.parametrize("seed", range(25))
def test_generated_strided_copies(seed):
    random = Random(seed)
    dimensions, extent = [], [1, 1]
    for most in [11, 4, 3][: random.randrange(4)]:
        size = random.randint(1, most)
        strides = [span + random.choice([0, 0, 0, 1, 2]) for span in extent]
        dimensions.insert(0, (size, *strides))
        extent = [size * stride for stride in strides]
    run_time = [index for index in range(1 + 3 * len(dimensions)) if random.random() < 0.25]
    offsets = random.choice([0, 0, 1, 4, 8]), random.randrange(5)
    text, expected = strided(random.choice([1, 2, 3, 4, 8, 12]), dimensions, run_time, offsets)
    group = random.randint(1, 9), random.randint(1, 3), random.randint(1, 2)
    assert Program(share(text)[0]).run_in_all_orders("k", [DATA[TILE:], DATA, 0], group)[0] == expected


@pytest.mark.parametrize(("sizes", "is_hsa"), [(None, True), ((10, 7, 1), True), (None, False)])
def test_the_clear_zeroes_its_regions_and_keeps_the_entry_block_whole(sizes, is_hsa):
    body = f"%own = alloca i32, addrspace(5)\n{copy_out()}"
    module = Module(kernel(body, DENIALS, variable=f"internal addrspace(3) global [{TILE} x i8] poison, align 16"))
    function, editor = module.functions["k"], Editor(module)
    builder = FunctionEditor(editor, Body(function)).at_entry()
    tile = symbol("tile", 3)
    regions = [(tile, 7001, 16), (builder.index(I8, tile, 7002), 100, 2)]
    dropped = emit_clear(builder, regions, shape_for(Machine(), {}, list(sizes or ())), is_hsa)
    editor.change_attributes(function.header.attributes, dropped)
    text = editor.text()
    assert not builder.has_split
    result = Program(text).run("k", [bytes(TILE), DATA, 0], (10, 7, 1))[0]
    assert result[:7001] + result[7002:7102] == bytes(7101)
    assert result[7001] and any(result[7102:])
    assembly = compile_with("llc-22", text, *([] if is_hsa else ["-mtriple=amdgcn-amd-amdpal"]))
    assert "ds_write_b128" in assembly
    assert "s_swappc" not in assembly


MLIR = """
gpu.module @kernels {
  gpu.func @tile(%in: !global, %out: !global) kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %c0 = arith.constant 0 : index
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %tile = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to !shared
    memref.copy %in, %tile : !global to !shared
    gpu.barrier
    memref.copy %tile, %out : !shared to !global
    gpu.return
  }
}
"""


def test_memref_copy_from_mlir_to_assembly():
    source = re.sub("!shared", "memref<56x32xf32, #gpu.address_space<workgroup>>", MLIR)
    source = re.sub("!global", "memref<56x32xf32, #gpu.address_space<global>>", source)
    passes = "convert-gpu-to-rocdl{chipset=gfx942 use-bare-ptr-memref-call-conv=true},reconcile-unrealized-casts"
    command = [tool("mlir-opt-22"), f"--pass-pipeline=builtin.module(gpu.module({passes}))"]
    lowered = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    inner = lowered[lowered.index("gpu.module") : lowered.rindex("}")].replace("gpu.module @kernels", "module")
    command = [tool("mlir-translate-22"), "--mlir-to-llvmir"]
    text = subprocess.run(command, input=inner, capture_output=True, text=True, check=True).stdout
    assert "extractvalue" in text
    assert [decision.subject for decision in share(text)[1]] == [f"llvm.memcpy of {TILE} bytes"] * 2
    text = ldslower.lower(text, ldslower.Options(distribute=True, mcpu="gfx942")).text
    assert Program(text).run_in_all_orders("tile", [DATA[:TILE], bytes(TILE)], (256,), TILE)[1] == DATA[:TILE]
    accesses = Counter(re.findall(r"\t((?:ds_|global_)\w+)", compile_with("llc-22", text)))
    assert set(accesses) == {"global_load_dwordx4", "ds_write_b128", "ds_read_b128", "global_store_dwordx4"}
    assert max(accesses.values()) <= 2
