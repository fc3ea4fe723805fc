"""The advice of `bank-conflict` is pasted into the source, and the cycles are counted again."""

import re
import subprocess

import numpy as np
import pytest

import ldslower
from ldslower import Options
from ldslower.driver.reporting import describe
from tests.emulator import compile_modules
from tests.tools import ROOT, shared, tool

SOURCES = ROOT / "tests" / "lint" / "advice"
PLAIN = {"TYPE": "float", "COLUMN": "column", "ELEMENT": "i"}
EDITS = {
    "LENGTH": r"from \d+ elements to (\d+)",
    "COLUMN": r"`\[row\]\[(.*?)\]`",
    "ELEMENT": r"element i (?:is at|to) `(.*?)`",
}


def compiled(macros, source="tiles.cl", processor="gfx942"):
    flags = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={processor}"]
    if source.endswith(".hip"):
        flags = ["-x", "hip", "--cuda-device-only", f"--offload-arch={processor}", "-nogpuinc"]
    flags += [f"-D{name}={value}" for name, value in (PLAIN | macros).items()]
    command = [tool("clang-22"), *flags, "-nogpulib", "-w", "-O2", "-gline-tables-only", "-S", "-emit-llvm", "-o", "-"]
    return subprocess.run([*command, SOURCES / source], capture_output=True, text=True, check=True).stdout


def conflicts(text, **options):
    return [one.message for one in ldslower.diagnose(text, Options(**options)) if one.rule == "bank-conflict"]


def followed(message, macros):
    edits = {name: found[1] for name, pattern in EDITS.items() if (found := re.search(pattern, message))}
    assert len(edits) == 1, message
    return macros | edits


def banks(text):
    return describe({"module": text}, Options(verify="none"))[0].kernels[0].banks


@pytest.mark.parametrize(
    ("macros", "group", "edit"),
    [
        ({"TRANSPOSE": 1, "SIDE": 32, "LENGTH": 32}, (32, 32), {"LENGTH": "33"}),
        ({"TRANSPOSE": 1, "SIDE": 32, "LENGTH": 32, "TYPE": "double"}, (32, 32), {"LENGTH": "33"}),
        ({"TRANSPOSE": 1, "SIDE": 16, "LENGTH": 16}, (16, 16), {}),
        ({"TRANSPOSE": 1, "SIDE": 16, "LENGTH": 16, "TYPE": "float4"}, (16, 16), {}),
        ({"ROWS": 1, "LENGTH": 17}, (16, 16), {"LENGTH": "16"}),
        ({"FULL": 1, "LENGTH": 128}, (128,), {"LENGTH": 128}),
        ({"FLAT": 1, "SIZE": 2048}, (256,), {}),
        ({"FLAT": 1, "SIZE": 16384}, (256,), {}),
        ({"PLANES": 1, "LENGTH": 8}, (256,), {"LENGTH": "12"}),
    ],
    ids=["floats", "doubles", "small", "vectors", "padded-in-vain", "no-room", "flat", "flat-without-room", "planes"],
)
def test_advice_keeps_the_results_and_saves_what_it_says(macros, group, edit):
    text = compiled(macros)
    (message,) = conflicts(text)
    advised = followed(message, macros)
    assert edit.items() <= advised.items()
    mended = compiled(advised)
    values = np.arange(4096, dtype=np.int32)
    before, after = (compile_modules([one], "gfx942").run("k", [values], group) for one in (text, mended))
    assert after.contents == before.contents
    promised = int(re.search(r"saves (\d+)%", message)[1]) / 100
    assert 1 - after.bank_cycles / before.bank_cycles >= promised - 0.01
    assert conflicts(mended) == []


def test_wide_accesses_are_split_where_nothing_else_serves():
    macros = {"WIDE": 1, "TYPE": "short", "LENGTH": 72}
    (message,) = conflicts(compiled(macros))
    assert banks(compiled(followed(message, macros))).cycles < banks(compiled(macros)).cycles / 2


def test_advice_never_splits_what_a_direct_load_fills():
    (message,) = conflicts(compiled({}, "direct-load.hip", "gfx950"))
    assert "pad" not in message and "direct load" in message
    found = banks(compiled(followed(message, {}), "direct-load.hip", "gfx950"))
    assert found.cycles == found.ideal_cycles > 0


def test_advice_for_triton_keeps_wide_accesses_aligned():
    def found(name, size):
        text = shared(f"faults/banks/triton-banks-{name}.ll").read_text()
        return conflicts(text, launch={"*": 256}, dynamic_lds=size)

    (plain,), (misaligned,) = found("plain", 16384), found("as-advised", 17400)
    assert "32 bytes after every 128" in plain and "SwizzledSharedLayout(8, 1, 8," in plain
    assert "aligned to only 8" in misaligned and "24 bytes after every 136" in misaligned
    assert found("right", 16384) == []


@pytest.mark.parametrize(("processor", "is_assumed"), [("gfx942", False), ("gfx90a", True)])
def test_a_finding_says_when_the_model_is_assumed(processor, is_assumed):
    (message,) = conflicts(compiled({"TRANSPOSE": 1, "SIDE": 32, "LENGTH": 32}, processor=processor))
    assert ("assumed" in message) == is_assumed


def test_the_accesses_of_an_unrolled_loop_are_added_up():
    found = banks(compiled({"FULL": 1, "LENGTH": 128}))
    assert (found.worst.kind, found.worst.cycles) == ("write", found.cycles * 8 // 9)
