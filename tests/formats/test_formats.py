"""Files that a release wrote still open. tests/formats has a folder for each version; its files never change."""

import json

import pytest

from ldslower import Options, lower
from tests.harness import Program
from tests.support import faults_in, succeed
from tests.tools import ROOT

SAMPLES = ROOT / "tests" / "formats"


def for_each(pattern):
    """Runs a test on each version's sample. A pattern without a match is an error, and not an empty loop."""
    samples = sorted(SAMPLES.glob(f"*/{pattern}"))
    assert samples, pattern
    return pytest.mark.parametrize("sample", samples, ids=lambda path: f"{path.parent.name}/{path.name}")


def results(path):
    program = Program(path.read_text())
    return [program.run(kernel, [bytes(256), 1], group=(64, 1, 1), dynamic_lds=256) for kernel in ("first", "second")]


@for_each("lowered.ll")
def test_a_lowered_module_is_sound_and_complete(sample):
    text = sample.read_text()
    assert faults_in(text) == []
    result = lower(text, Options(strategy="table", dynamic_lds=256))
    assert result.text == text
    assert {"tile", "spare", "%own"} <= {placement.name for placement in result.plan.kernels[0].placements}
    assert results(sample) == results(sample.with_name("module.ll"))


@for_each("module.ll.lds.json")
def test_a_summary_can_be_planned(sample, tmp_path):
    module = sample.with_name("module.ll")
    succeed("plan", sample, "--previous", sample.parent, "--out-dir", tmp_path)
    succeed("apply", module, "--plan", tmp_path, "-o", tmp_path / "out.ll")
    assert results(tmp_path / "out.ll") == results(module)


@for_each("padded.ll.lds.json")
def test_a_summary_without_the_alignments_of_types_can_be_planned(sample, tmp_path):
    succeed("plan", sample, "--out-dir", tmp_path)
    succeed("apply", sample.with_name("padded.ll"), "--plan", tmp_path, "-o", tmp_path / "out.ll", "--verify=none")
    text = (tmp_path / "out.ll").read_text()
    assert "absolute_symbol" in text and faults_in(text) == []


@for_each("module.ll.plan.json")
def test_a_plan_can_be_applied(sample, tmp_path):
    module = sample.with_name("module.ll")
    succeed("apply", module, "--plan", sample.parent, "-o", tmp_path / "out.ll")
    assert results(tmp_path / "out.ll") == results(module)


def test_the_versions_that_are_written_today_have_samples(tmp_path):
    succeed("summarize", SAMPLES / "1" / "module.ll", "-o", tmp_path / "module.ll.lds.json")
    succeed("plan", tmp_path / "module.ll.lds.json", "--out-dir", tmp_path)
    for name in ("module.ll.lds.json", "module.ll.plan.json"):
        version = json.loads((tmp_path / name).read_text())["version"]
        assert json.loads((SAMPLES / str(version) / name).read_text())["version"] == version


def fields(value, path=""):
    if isinstance(value, list):
        return set().union(*(fields(item, path) for item in value))
    if isinstance(value, dict):
        return {path}.union(*(fields(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


@for_each("report*.json")
def test_a_report_has_every_field_that_it_had(sample):
    options = ["--format=json", "--compare", "--strategy=table", "--dynamic-lds=256"]
    then, now = json.loads(sample.read_text()), json.loads(succeed("report", sample.with_name("module.ll"), *options))
    assert now["version"] == then["version"]
    assert ".kernels.variables.address" in fields(then)
    assert fields(then) <= fields(now)
