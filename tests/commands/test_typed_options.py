"""An option as people type it means what the clean one means, or gets an error that names the cause."""

import json
from pathlib import Path

import pytest

from ldslower import LowerError, Options, lower
from tests.support import invoke, kernel, lds, touch

TEXT = lds("a", 5000) + kernel("k", touch("a")).replace(" #0", "")


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.ll").write_text(TEXT)


SIZES = {
    65536: ["64K", "64k", "64KB", "64kB", "64KiB", " 64 KiB ", "0x10000", "65,536", "65_536", "65536B", "65536 bytes"],
    1536: ["1.5K", "+1536", 1536],
    1 << 20: ["1M", "1MiB"],
}


@pytest.mark.parametrize("size", SIZES)
def test_sizes(size):
    for typed in SIZES[size]:
        assert Options(max_lds=typed) == Options(max_lds=size), typed
        assert Options(dynamic_lds=[typed, f"k = {typed}"]).dynamic_sizes == ((None, size), ("k", size))
        assert Options(dynamic_lds={"operator=": typed}).dynamic_sizes == (("operator=", size),)


@pytest.mark.parametrize("typed", ["-1", -1, "", "K", "1,5K", "1,500K", "1.000", "0.1K", "4X", "64,00", 1.5, True])
def test_a_size_that_is_wrong_or_ambiguous_is_refused(typed):
    for name in ("max_lds", "dynamic_lds"):
        with pytest.raises(LowerError, match="whole number of bytes"):
            Options(**{name: typed})


def test_launches():
    for typed in ("k=16X8", "k = 16 x 8", "k=16,8", "k=(16, 8, 1)", "k=16*8", "k=16\N{MULTIPLICATION SIGN}8"):
        assert Options(launch=typed).launches == (("k", (16, 8, 1)),), typed


def test_words_and_features():
    typed = Options(
        mcpu=" GFX90A:XNACK-", mtriple="AMDGCN-AMD-AMDHSA", strategy="Table", verify="IR", min_occupancy="2"
    )
    assert typed == Options(
        mcpu="gfx90a:xnack-", mtriple="amdgcn-amd-amdhsa", strategy="table", verify="ir", min_occupancy=2
    )
    for features in ("CuMode, -xnack", "cumode xnack-,", ["+cumode", "-xnack"]):
        assert Options(mattr=features).mattr == "+cumode,-xnack"
    with pytest.raises(LowerError, match="a feature is written"):
        Options(mattr="+-xnack")
    assert lower(TEXT, Options(mcpu="gfx90a:xnack")).plan.kernels[0].llc_output.lds == 5000


def test_a_command_gives_the_clean_result():
    clean = "--mcpu gfx1100 --mattr +wavefrontsize64,+cumode --max-lds 8192 --launch k=8x8 --format json"
    typed = "--mcpu GFX1100 --mattr wavefrontsize64 --mattr cumode --max-lds 8K --launch k=8X8 --format JSON"
    expected, found, plain = (
        json.loads(invoke("report", "k.ll", *words.split()).stdout)
        for words in (clean, typed, clean.replace("+wavefrontsize64,", ""))
    )
    assert found == expected != plain


def test_the_steps_take_typed_options():
    assert invoke("summarize", "k.ll", "-o", "k.json", "--mcpu=GFX90A", "--max-lds=4K").exit_code == 0
    assert "4096" in invoke("plan", "k.json", "--out-dir=plans", "--max-lds=4K", "--strategy=TABLE").stderr


@pytest.mark.parametrize(
    ("option", "status", "cause"),
    [
        ("--max-lds=lots", 2, "whole number of bytes"),
        ("--jobs=all", 2, "whole number"),
        ("--mcpu=90A", 1, "did you mean gfx90a?"),
        ("--mcpu=gfx90a,gfx942", 1, "give one name"),
    ],
)
def test_a_wrong_option_is_explained(option, status, cause):
    done = invoke("k.ll", "-o", "out.ll", option)
    assert done.exit_code == status and cause in done.stderr
