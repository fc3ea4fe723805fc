"""Lowered programs keep their results as machine code, and the emulator catches faults that are planted in ldslower."""

from collections import Counter

import numpy as np
import pytest

import ldslower
from benchmarks import execution
from ldslower.driver import steps
from ldslower.layout.rewrite import apply
from ldslower.overlay import conflicts
from tests.emulator import MissingWait, Race, compile_modules, processor_of
from tests.properties import check_machine_seed
from tests.tools import ROOT, shared

FIXTURES = ROOT / "tests" / "ir"


def run_lowered(fixture, kernel, arguments, items):
    text = (FIXTURES / fixture).read_text()
    processor = processor_of([text])
    lowered = ldslower.lower(text, ldslower.Options(mcpu=processor, verify="none")).text
    return compile_modules([lowered], processor).run_in_all_orders(kernel, arguments, (items,), dynamic_lds=512)


def test_generated_programs_keep_their_results():
    seen = Counter(feature for seed in range(30) for feature in check_machine_seed(seed))
    assert {"table", "dynamic", "slice", "callee slice", "shared bytes", "direct loads", "flat to lds"} <= seen.keys()
    assert seen["right with llc alone"] >= 12


def test_a_lost_wait_is_caught(monkeypatch):
    launch = "direct-loads/own-waits-that-fall-short.ll", "filled_again", [*[np.arange(128, dtype=np.int32)] * 2, 0], 64
    assert run_lowered(*launch).counts["direct loads"] == 2
    monkeypatch.setattr(apply, "needed_waits", lambda *arguments: {})
    with pytest.raises(MissingWait):
        run_lowered(*launch)


def test_a_wrong_reuse_of_bytes_is_caught(monkeypatch):
    launch = "reuse/results.ll", "no_barrier", [np.zeros(128, np.int32)], 128
    assert run_lowered(*launch).races == []
    monkeypatch.setattr(conflicts, "_opponents", lambda meetings, count: [0] * count)
    monkeypatch.setattr(steps, "plan_faults", lambda planned: [])
    with pytest.raises(Race):
        run_lowered(*launch)


@pytest.mark.parametrize(("subtraction", "status", "verdict"), [(" fsub ", 0, "| right |"), (" fadd ", 1, "| WRONG")])
def test_the_benchmark_judges_a_real_kernel(subtraction, status, verdict, capsys, monkeypatch):
    real = execution.lowered
    monkeypatch.setattr(execution, "lowered", lambda *arguments: real(*arguments).replace(" fsub ", subtraction))
    assert execution.main([str(shared("workloads/generated")), "--only", "iree39-softmax"]) == status
    assert verdict in capsys.readouterr().out
