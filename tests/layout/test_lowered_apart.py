"""A script may lower each module by itself. Whatever it then links is right, or else ldslower or the link fails."""

import subprocess
from functools import cache
from itertools import product

import numpy as np
import pytest

from ldslower import LowerError, Options, lower, lower_modules
from tests.emulator import CodeObject
from tests.tools import HIP_LINK_FLAGS, ROOT, tool

PARTS = ROOT / "tests" / "modules" / "apart"
LINKS = {"full": [], "thin with HIP's flags": HIP_LINK_FLAGS, "thin": []}


def source(role, has_lds):
    return (PARTS / f"{role}-{'with' if has_lds else 'without'}-lds.ll").read_text()


@cache
def lowered(text):
    return lower(text, Options(verify="none")).text


def link(texts, mode, folder):
    for index, text in enumerate(texts):
        summary = ["--thinlto-bc"] * (mode != "full")
        subprocess.run([tool("opt-22"), *summary, "-o", folder / f"{index}.o"], input=text.encode(), check=True)
    command = [tool("ld.lld-22"), "-shared", "--plugin-opt=mcpu=gfx90a", *LINKS[mode], "0.o", "1.o", "-o", "linked"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def assert_right(folder):
    run = CodeObject(folder / "linked").run_in_all_orders("k", [np.zeros(128, np.int32)], (128,))
    assert run.buffers[0].tolist() == [1001 * (127 - item) for item in range(128)]


@pytest.mark.parametrize("mode", LINKS)
@pytest.mark.parametrize(("caller_has_lds", "callee_has_lds"), list(product([True, False], repeat=2)))
@pytest.mark.parametrize("chosen", ["caller", "callee", "caller and callee"])
def test_each_pairing_is_right_or_fails(chosen, caller_has_lds, callee_has_lds, mode, tmp_path):
    caller, callee = source("caller", caller_has_lds), source("callee", callee_has_lds)
    if "caller" in chosen and caller_has_lds:
        with pytest.raises(LowerError, match=r"@mirror.*--out-dir"):
            lowered(caller)
        return
    texts = [lowered(text) if role in chosen else text for role, text in (("caller", caller), ("callee", callee))]
    if mode == "thin" and callee_has_lds and chosen != "caller and callee":
        # LLVM alone gets this link wrong, and one side is not ours to mark. Both sides must then be lowered together.
        texts = list(lower_modules({"a": caller, "b": callee}, Options(verify="none")).texts.values())
        assert link(texts, mode, tmp_path).returncode == 0
        assert_right(tmp_path)
        return
    done = link(texts, mode, tmp_path)
    if "callee" in chosen and callee_has_lds:
        assert done.returncode != 0
        # LLVM refuses a mix of lowered and unlowered variables before it comes to our message.
        assert ("absolute" if caller_has_lds else "one ldslower command") in done.stderr
    else:
        assert done.returncode == 0, done.stderr
        assert_right(tmp_path)


@pytest.mark.parametrize("mode", LINKS)
def test_the_link_holds_a_user_to_no_lds_in(mode, tmp_path):
    caller = lower(source("caller", True), Options(verify="none", no_lds_in=["mirror"])).text
    assert link([caller, lowered(source("callee", False))], mode, tmp_path).returncode == 0
    assert_right(tmp_path)
    assert link([caller, lowered(source("callee", True))], mode, tmp_path).returncode != 0
