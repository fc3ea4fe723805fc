"""Files that a release wrote still open. tests/formats has a folder for each version; its files never change."""

import json

import pytest

from ldslower import Options, lower
from tests.harness import Program
from tests.support import faults_in, run
from tests.tools import ROOT

VERSIONS = sorted((ROOT / "tests" / "formats").glob("[0-9]*"))
pytestmark = pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)


def results(path):
    program = Program(path.read_text())
    return [program.run(kernel, [bytes(256), 1], group=(64, 1, 1), dynamic_lds=256) for kernel in ("first", "second")]


def test_a_lowered_module_is_sound_and_complete(stored):
    text = (stored / "lowered.ll").read_text()
    assert faults_in(text) == []
    result = lower(text, Options(strategy="table", dynamic_lds=256))
    assert result.text == text
    assert {"tile", "spare", "%own"} <= {placement.name for placement in result.plan.kernels[0].placements}
    assert results(stored / "lowered.ll") == results(stored / "module.ll")


def test_a_summary_can_be_planned(stored, tmp_path):
    assert run("plan", stored / "module.ll.lds.json", "--previous", stored, "--out-dir", tmp_path).returncode == 0
    assert run("apply", stored / "module.ll", "--plan", tmp_path, "-o", tmp_path / "out.ll").returncode == 0
    assert results(tmp_path / "out.ll") == results(stored / "module.ll")
    for module in stored.glob("padded.ll"):
        assert run("plan", f"{module}.lds.json", "--out-dir", tmp_path).returncode == 0
        assert run("apply", module, "--plan", tmp_path, "-o", tmp_path / "out.ll", "--verify=none").returncode == 0
        assert faults_in((tmp_path / "out.ll").read_text()) == []


def test_a_plan_can_be_applied(stored, tmp_path):
    assert run("apply", stored / "module.ll", "--plan", stored, "-o", tmp_path / "out.ll").returncode == 0
    assert results(tmp_path / "out.ll") == results(stored / "module.ll")


def fields(value, path=""):
    if isinstance(value, list):
        return set().union(*(fields(item, path) for item in value))
    if isinstance(value, dict):
        return {path}.union(*(fields(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


def test_a_report_has_every_field_that_it_had(stored):
    done = run("report", stored / "module.ll", "--format=json", "--compare", "--strategy=table", "--dynamic-lds=256")
    for sample in stored.glob("report*.json"):
        assert fields(json.loads(sample.read_text())) <= fields(json.loads(done.stdout))
