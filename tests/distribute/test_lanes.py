"""Sweeps over scatters and gathers, on the host and through llc. Single cases are in tests/ir/distribute/."""

import re
import struct
from random import Random

import pytest

from ldslower.amdgpu.target import Machine
from tests.distribute.sharing import compile_with, share
from tests.harness import Program

WAVES = {64: Machine(processor="gfx942"), 32: Machine(processor="gfx1100")}
BYTES = 4096
DATA = Random(2).randbytes(BYTES)
GLOBAL = "ptr addrspace(1)"


def fixed(items):
    return f'"amdgpu-flat-work-group-size"="{items},{items}" "uniform-work-group-size"="true"'


def vector(type, numbers):
    return "<" + ", ".join(f"{type} {number}" for number in numbers) + ">"


def kernel(body, attributes="", noalias=""):
    """Declares whatever the body calls."""
    declarations = {}
    for result, name, arguments in re.findall(r"call (?:fast )?([^@\n]+) (@[\w.]+)\((.*)\)", body):
        kinds = re.findall(r"(?:^|, )(<\d+ x [^>]+>|ptr(?: addrspace\(\d\))?|\w+)", re.sub(r"<\D[^>]*>", "", arguments))
        declarations[name] = f"declare {result} {name}({', '.join(kinds)})\n"
    return f"""target datalayout = "p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [1024 x i32] poison
{"".join(declarations.values())}
define amdgpu_kernel void @k({GLOBAL} {noalias} %out, {GLOBAL} %in, i32 %n) #0 {{
{body}
  ret void
}}
attributes #0 = {{ nounwind {attributes} }}
"""


def splat(name, width, scalar="%n"):
    return f"""%{name}.one = insertelement <{width} x i32> poison, i32 {scalar}, i32 0
%{name} = shufflevector <{width} x i32> %{name}.one, <{width} x i32> poison, <{width} x i32> zeroinitializer
"""


def addresses(name, base, offsets, width):
    offsets = offsets if isinstance(offsets, str) else vector("i32", offsets)
    return f"%{name} = getelementptr i32, {GLOBAL} {base}, <{width} x i32> {offsets}\n"


def scatter(width, values, pointers, mask, is_old=False):
    listed = f"{pointers}, i32 4" if is_old else f"align 4 {pointers}"
    arguments = f"<{width} x i32> {values}, <{width} x {GLOBAL}> {listed}, <{width} x i1> {mask}"
    return f"call void @llvm.masked.scatter.v{width}i32.v{width}p1({arguments})\n"


def gather(width, pointers, mask, otherwise="zeroinitializer", is_old=False):
    listed = f"{pointers}, i32 4" if is_old else f"align 4 {pointers}"
    arguments = f"<{width} x {GLOBAL}> {listed}, <{width} x i1> {mask}, <{width} x i32> {otherwise}"
    return f"call <{width} x i32> @llvm.masked.gather.v{width}i32.v{width}p1({arguments})\n"


def chain(width, source="%in", is_old=False):
    """Gathers through loaded indices, computes, and scatters below a run-time bound."""
    type = f"<{width} x i32>"
    return f"""{splat("bound", width)}%loaded = load {type}, {GLOBAL} %in, align 4
%indices = and {type} %loaded, {vector("i32", [63] * width)}
%mask = icmp slt {type} {vector("i32", range(width))}, %bound
{addresses("from", source, "%indices", width)}
%got = {gather(width, "%from", vector("i1", [int(lane % 5 > 0) for lane in range(width)]), "%loaded", is_old)}
%larger = call {type} @llvm.smax.v{width}i32({type} %got, {type} %bound)
%sum = add {type} %larger, {vector("i32", [lane * lane for lane in range(width)])}
%offsets = add {type} %bound, {vector("i32", range(3 * width, 0, -3))}
{addresses("to", "%out", "%offsets", width)}{scatter(width, "%sum", "%to", "%mask", is_old)}"""


def agrees(before, after, items, wave, number=50):
    """One work-item of the original gives what a wave in lockstep does."""
    arguments = [DATA[::-1], DATA, number]
    expected = Program(before).run("k", arguments)
    return Program(after).run_in_all_orders("k", arguments, (items,), wave=wave) == expected


@pytest.mark.parametrize(("wave", "width", "items"), [(64, 64, 128), (32, 32, 64), (64, 16, 80), (32, 7, 32)])
@pytest.mark.parametrize("is_old", [False, True])
def test_no_vector_is_left_between_a_gather_and_a_scatter(wave, width, items, is_old):
    before = kernel(chain(width, is_old=is_old), fixed(items))
    after, decisions = share(before, machine=WAVES[wave])
    assert [(decision.done, "one access" in decision.reason) for decision in decisions] == [(True, True)] * 2
    assert f"<{width} x" not in after[after.index("define") :].partition("\n}")[0]
    assert agrees(before, after, items, wave)


@pytest.mark.parametrize(("wave", "items"), [(64, 1), (64, 40), (64, 64), (64, 70), (32, 5), (32, 45)])
def test_short_waves_take_turns(wave, items):
    before = kernel(chain(wave), noalias="noalias")
    after, decisions = share(before, machine=WAVES[wave])
    assert [decision.done for decision in decisions] == [True, True]
    assert f"<{wave} x" not in after[after.index("define") :].partition("\n}")[0]
    assert agrees(before, after, items, wave)


@pytest.mark.parametrize(
    ("attributes", "items", "is_done"), [(fixed(64), 64, True), ("", 9, False), (fixed(9), 9, False)]
)
def test_a_gather_is_not_moved_past_stores_to_its_memory(attributes, items, is_done):
    before = kernel(chain(64, source="%out"), attributes)
    after, decisions = share(before)
    assert [decision.done for decision in decisions] == [is_done, True]
    # The lanes of the host are not in lockstep, so those that each gather everything need the wave's barrier.
    assert agrees(before, after, items, 64)


@pytest.mark.parametrize(
    ("attributes", "machine"),
    [
        ('"amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="false"', Machine()),
        (fixed(64), Machine(is_guess=True)),
    ],
)
def test_full_waves_are_not_assumed_on_a_ragged_grid_or_a_guessed_processor(attributes, machine):
    before = kernel(chain(64), attributes, "noalias")
    after, _ = share(before, machine=machine)
    assert agrees(before, after, 20, 64)
    assert agrees(before, after, 64, 32)


ALL = vector("i1", [1] * 8)
STEPS = vector("i32", range(8))


ITEM = "%id = call i32 @llvm.amdgcn.workitem.id.x()\n%few = icmp ult i32 %id, 3\n"
TO = addresses("to", "%out", range(8), 8)


SIZES = {"i8": 1, "half": 2, "float": 4, "i64": 8}


@pytest.mark.parametrize("seed", range(36))
def test_generated_chunks_match_the_reference(seed):
    random = Random(seed)
    wave, element, chunk = random.choice([32, 64]), random.choice(list(SIZES)), random.choice([1, 2, 3, 4])
    width, items = random.choice([1, 5, 16, 32, 64]), random.choice([3, wave, wave + 8, 2 * wave])
    size, values = SIZES[element], f"<{width * chunk} x {element}>"
    places = range(0, BYTES // size - chunk, chunk + random.randrange(2))
    sources, targets = [random.choice(places) for _ in range(width)], random.sample(places, width)
    loads, stores = ([int(random.random() < 0.8) for _ in range(width)] for _ in range(2))
    # A masked-off lane touches nothing, so its offset may be anything.
    sources = [offset if bit else 1 << 20 for offset, bit in zip(sources, loads, strict=True)]

    def lanes(offsets, mask):
        return f"<{width} x i32> {vector('i32', offsets)}, <{width} x i1> {vector('i1', mask)}"

    body = f"%got = call {values} @ldslower.gather.x({GLOBAL} %in, {lanes(sources, loads)})\n"
    # The way in which a value is produced decides whether it can be split.
    body += f"%moved = {['bitcast {0} %got to {0}', 'freeze {0} %got'][seed % 3 == 1].format(values)}\n"
    body += f"call void @ldslower.scatter.x({values} %moved, {GLOBAL} %out, {lanes(targets, stores)})\n"
    if seed % 6 == 2:
        body = f"{ITEM}br i1 %few, label %a, label %b\na:\n{body}br label %b\nb:"
    text = kernel(body, random.choice([fixed(items), fixed(items), ""]), random.choice(["", "noalias"]))
    text, decisions = share(text, standard=False, machine=WAVES[wave])
    assert decisions[1].done == (seed % 6 != 2)
    assert not re.search("ldslower.(gather|scatter)", text)
    data = bytes(byte & 0x7B for byte in DATA)  # no NaN, which a move may quieten
    expected = bytearray(b"\xff" * BYTES)
    for source, target, load, store in zip(sources, targets, loads, stores, strict=True):
        if store:
            moved = data[source * size :][: chunk * size] if load else bytes(chunk * size)
            expected[target * size : (target + chunk) * size] = moved
    assert Program(text).run_in_all_orders("k", [b"\xff" * BYTES, data, 0], (items,), wave=wave)[0] == expected


def test_aligned_chunks_in_lds_are_one_wide_store_each():
    body = f"""%values = load <256 x i32>, {GLOBAL} %in, align 16
%twice = add <256 x i32> %values, {vector("i32", range(256))}
call void @ldslower.scatter.x(<256 x i32> %twice, ptr addrspace(3) @tile, \
<64 x i32> {vector("i32", range(504, -8, -8))}, <64 x i1> {vector("i1", [1] * 64)})
%last = load <4 x i32>, ptr addrspace(3) @tile, align 4
store <4 x i32> %last, {GLOBAL} %out"""
    text, _ = share(kernel(body, fixed(64)), standard=False)
    assert re.findall(r"ds_write\w+", compile_with("llc-22", text)) == ["ds_write_b128"]
    result = Program(text).run_in_all_orders("k", [bytes(16), struct.pack("<256i", *range(256)), 0], (64,))[0]
    assert struct.unpack("<4i", result) == (504, 506, 508, 510)


@pytest.mark.parametrize(("llc", "attributes"), [("llc-22", fixed(64)), ("llc-22", ""), ("llc-19", fixed(64))])
def test_a_64_wide_scatter_is_one_store(llc, attributes):
    before = kernel(chain(64, is_old=True), attributes, "noalias")
    assert compile_with(llc, before).count("global_store") == 64
    assert compile_with(llc, share(before)[0]).count("global_store") == 1


OPERATIONS = [
    "add {t} {a}, {b}",
    "mul {t} {a}, {b}",
    "xor {t} {a}, {b}",
    "call {t} @llvm.umin.v{w}i32({t} {a}, {t} {b})",
    "select <{w} x i1> %mask, {t} {a}, {t} {b}",
    "select i1 %odd, {t} {a}, {t} {b}",
    "shufflevector {t} {a}, {t} {b}, {t} {order}",
    "insertelement {t} {a}, i32 %n, i32 0",
    "load {t}, ptr addrspace(1) {base}, align 4",
    "gather",
    "gather",
    "scatter",
    "store {t} {a}, ptr addrspace(1) %out, align 4",
]


@pytest.mark.parametrize("seed", range(60))
def test_generated_programs_agree_with_the_original(seed):
    random = Random(seed)
    wave, width = random.choice([32, 64]), random.choice([2, 7, 16, 32])
    items, type = random.choice([5, wave // 2, wave]), f"<{width} x i32>"
    names = ["%bound", vector("i32", range(width)), vector("i32", random.choices(range(99), k=width))]
    body = f"{splat('bound', width)}%odd = trunc i32 %n to i1\n%mask = icmp slt {type} {names[2]}, %bound\n"
    for step, operation in enumerate([*random.choices(OPERATIONS, k=9), "scatter"]):
        a, b, base = names[-1], random.choice(names), random.choice(["%in", "%out"])
        if operation == "gather":
            body += f"%i{step} = and {type} {a}, {vector('i32', [63] * width)}\n"
            body += addresses(f"p{step}", base, f"%i{step}", width)
            body += f"%v{step} = {gather(width, f'%p{step}', '%mask', b)}"
        elif operation == "scatter":
            body += addresses(f"p{step}", "%out", random.sample(range(64), width), width)
            body += scatter(width, a, f"%p{step}", "%mask")
        else:
            order = vector("i32", random.choices(range(2 * width), k=width))
            line = operation.format(t=type, w=width, a=a, b=b, base=base, order=order)
            # The host's lanes are not in lockstep, so the store that all of them make is fenced off by hand.
            meet = "call void @llvm.amdgcn.wave.barrier()\n"
            body += f"{meet}{line}\n{meet}" if operation.startswith("store") else f"%v{step} = {line}\n"
        names += [] if operation.startswith(("store", "scatter")) else [f"%v{step}"]
    before = kernel(body, random.choice([fixed(items), ""]), random.choice(["", "noalias"]))
    after, _ = share(before, machine=WAVES[wave])
    assert "call void @llvm.masked.scatter" not in after
    assert agrees(before, after, items, wave, number=random.randrange(40, 99))


def test_a_very_long_chain_of_producers():
    body = f"%v0 = load <8 x i32>, {GLOBAL} %in, align 4\n"
    body += "".join(f"%v{step + 1} = add <8 x i32> %v{step}, {STEPS}\n" for step in range(600))
    before = kernel(body + TO + scatter(8, "%v600", "%to", ALL), fixed(64))
    assert agrees(before, share(before)[0], 64, 64)


def test_a_vector_that_stays_whole_is_named_and_costs_no_occupancy():
    body = f"%values = load <64 x i32>, {GLOBAL} %in, align 4\n{addresses('to', '%out', range(0, 192, 3), 64)}"
    after, (decision,) = share(kernel(body + scatter(64, "%values", "%to", vector("i1", [1] * 64))))
    assert "%values stays whole" in decision.reason
    assert "; Occupancy: 10" in compile_with("llc-22", after, "-mcpu=gfx906")
