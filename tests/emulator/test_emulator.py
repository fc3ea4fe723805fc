"""The emulator is a judge, so each of its verdicts is shown to be possible, on hand-written instructions."""

import re

import numpy as np
import pytest

from tests import emulate
from tests.emulator import Hang, MissingWait, OutOfBounds, Race, Trap, Unsupported, compile_modules
from tests.emulator.banks import bank_cycles
from tests.tools import ROOT

SEQUENCES = ROOT / "tests" / "modules" / "hand-written-machine-code.ll"
LANES = np.arange(64)


def kernels(prefix):
    return re.findall(rf"void @({prefix}\w+)", SEQUENCES.read_text())


@pytest.fixture(scope="module")
def code():
    return compile_modules([SEQUENCES.read_text()], "gfx942")


def run(code, kernel, items=64, **options):
    return code.run(kernel, [np.zeros(64, np.int32)], (items,), fuel=5000, **options)


@pytest.mark.parametrize("kernel", kernels("early_"))
def test_a_result_is_not_there_before_its_wait(code, kernel):
    with pytest.raises(MissingWait):
        run(code, kernel)


@pytest.mark.parametrize("kernel", kernels("right_"))
def test_no_more_waits_are_needed_than_on_the_hardware(code, kernel):
    assert run(code, kernel).executed.count("s_endpgm") == 1


@pytest.mark.parametrize(
    ("kernel", "fault", "instruction"),
    [
        ("past_the_frame", OutOfBounds, "ds_read_b32"),
        ("past_the_buffer", OutOfBounds, "global_load_dword"),
        ("unknown_instruction", Unsupported, "v_lerp_u8"),
        ("traps", Trap, "s_trap"),
        ("spins", Hang, "s_branch"),
    ],
)
def test_a_fault_names_its_instruction(code, kernel, fault, instruction):
    with pytest.raises(fault, match=instruction):
        run(code, kernel)


def test_dynamic_lds_extends_the_frame(code):
    assert run(code, "past_the_frame", dynamic_lds=1).counts["LDS accesses"] == 1


def test_another_processor_is_refused():
    with pytest.raises(Unsupported, match="gfx1100"):
        compile_modules(["define amdgpu_kernel void @k() { ret void }"], "gfx1100")


def test_the_order_of_the_waves_decides_a_race(code):
    forwards, backwards = (run(code, "last_wave_wins", 128, order=order) for order in ("forwards", "backwards"))
    assert (forwards.buffers[0][0] // 64, backwards.buffers[0][0] // 64) == (1, 0)
    assert [what for what, _ in forwards.races] == ["race: write after write"]
    assert run(code, "last_wave_wins", 64).races == []


@pytest.mark.parametrize("kernel", ["last_wave_wins", "leaks_unwritten_lds"])
def test_results_must_not_depend_on_order_or_garbage(code, kernel):
    with pytest.raises(Race):
        code.run_in_all_orders(kernel, [bytes(4)], (128,))


def test_a_run_counts_bank_cycles(code):
    counted = run(code, "reads_a_column")
    assert (counted.bank_cycles, counted.ideal_bank_cycles) == (64, 2)


@pytest.mark.parametrize(
    ("stride", "size", "cycles", "ideal"),
    [
        (4, 4, 2, 2),
        (0, 4, 2, 2),
        (1, 1, 2, 2),
        (8, 4, 4, 2),
        (132, 4, 2, 2),
        (8, 8, 4, 4),
        (16, 16, 8, 8),
        (128, 16, 64, 8),
    ],
)
@pytest.mark.parametrize("is_read", [True, False])
def test_bank_cycles_of_a_stride(stride, size, cycles, ideal, is_read):
    assert bank_cycles(LANES, stride * LANES, size, is_read) == (cycles, ideal)


def test_wide_reads_and_writes_group_their_lanes_differently():
    lanes, addresses = np.array([0, 20]), np.array([0, 128])
    assert bank_cycles(lanes, addresses, 16, is_read=True) == (2, 1)
    assert bank_cycles(lanes, addresses, 16, is_read=False) == (2, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--kernel right_flat --expect 1", r"gives \[0, "),
        ("--kernel absent --expect 0", "no kernel @absent"),
        ("--kernel early_flat --expect 0", "MissingWait"),
    ],
)
def test_the_command_says_what_is_wrong(options, message):
    with pytest.raises(SystemExit, match=message):
        emulate.main([str(SEQUENCES), *options.split()])


def test_the_command_compares_with_the_original(tmp_path):
    changed = tmp_path / "changed.ll"
    changed.write_text(SEQUENCES.read_text().replace("global_store_dword v1, v1, $0", "global_store_dword v1, v0, $0"))
    with pytest.raises(SystemExit, match="leaves 63, not 0, at 0 of buffer 0"):
        emulate.main([str(changed), "--before", str(SEQUENCES), "--kernel", "right_older_load"])
