"""Lowered programs keep their results as machine code, and the emulator catches faults that are planted in ldslower."""

from collections import Counter

import numpy as np
import pytest

import ldslower
from benchmarks import execution
from ldslower.driver import steps
from ldslower.lowering import apply
from ldslower.overlay.conflicts import Conflicts
from tests.emulator import MissingWait, Race, compile_modules, processor_of
from tests.properties import check_machine_seed
from tests.tools import ROOT, shared

FIXTURES = ROOT / "tests" / "ir"


def run_lowered(fixture, kernel, arguments, items):
    text = (FIXTURES / fixture).read_text()
    processor = processor_of([text])
    lowered = ldslower.lower(text, ldslower.Options(mcpu=processor, verify="none")).text
    return compile_modules([lowered], processor).run_in_all_orders(kernel, arguments, (items,))


def test_generated_programs_keep_their_results():
    seen = Counter(feature for seed in range(30) for feature in check_machine_seed(seed))
    assert {"table", "dynamic", "slice", "callee slice", "shared bytes", "direct loads", "flat to lds"} <= seen.keys()
    assert seen["right with llc alone"] >= 12


def forget_the_scopes_of_direct_loads(monkeypatch):
    """Reads keep their alias scopes, and the loads get none."""
    real = apply.keep_waits

    def without_scopes(module):
        lines = real(module).splitlines()
        return "\n".join(line.partition(", !")[0] if "load.lds(" in line else line for line in lines)

    monkeypatch.setattr(apply, "keep_waits", without_scopes)


@pytest.mark.parametrize(
    ("fixture", "buffers"), [("copy-into-lds-loses-its-wait.ll", 2), ("double-buffer-loses-its-waits.ll", 3)]
)
def test_a_lost_wait_is_caught(fixture, buffers, monkeypatch):
    launch = f"direct-loads/{fixture}", "k", [*[np.arange(128, dtype=np.int32)] * buffers, 3], 64
    assert run_lowered(*launch).counts["direct loads"] == 2
    forget_the_scopes_of_direct_loads(monkeypatch)
    with pytest.raises(MissingWait, match=r"before vmcnt covers the direct load.*ds_read"):
        run_lowered(*launch)


def test_a_wrong_reuse_of_bytes_is_caught(monkeypatch):
    launch = "reuse/results.ll", "no_barrier", [np.zeros(128, np.int32)], 128
    assert run_lowered(*launch).races == []
    monkeypatch.setattr(Conflicts, "reasons", lambda *arguments, **keywords: {})
    monkeypatch.setattr(steps, "plan_faults", lambda planned: [])
    with pytest.raises(Race):
        run_lowered(*launch)


@pytest.mark.parametrize(("subtraction", "status", "verdict"), [(" fsub ", 0, "| right |"), (" fadd ", 1, "| WRONG")])
def test_the_benchmark_judges_a_real_kernel(subtraction, status, verdict, capsys, monkeypatch):
    real = execution.lowered
    monkeypatch.setattr(execution, "lowered", lambda *arguments: real(*arguments).replace(" fsub ", subtraction))
    assert execution.main([str(shared("workloads/generated")), "--only", "iree39-softmax"]) == status
    assert verdict in capsys.readouterr().out
