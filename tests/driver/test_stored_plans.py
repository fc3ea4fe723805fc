"""A stored plan names instructions by position, so `apply` must know that it has the text the plan was made for."""

import dataclasses
import json
import typing

import msgspec
import pytest

from ldslower.formats import files
from tests.support import invoke, succeed
from tests.tools import ROOT

NEEDS_A_BARRIER = ROOT / "tests" / "modules" / "needs-a-barrier.ll"


def shape_of(annotation):
    """A type, with each class replaced by its fields."""
    if dataclasses.is_dataclass(annotation) or isinstance(annotation, msgspec.StructMeta):
        return {name: shape_of(hint) for name, hint in typing.get_type_hints(annotation).items()}
    return [shape_of(argument) for argument in typing.get_args(annotation)] or getattr(
        annotation, "__name__", str(annotation)
    )


@pytest.mark.parametrize("stored", [files.SUMMARY, files.PLAN], ids=lambda stored: stored.kind)
def test_the_fields_change_only_with_the_version(stored):
    listed = json.loads((ROOT / "tests" / "formats" / str(stored.version) / "fields.json").read_text())
    assert shape_of(stored.schema) == listed[stored.kind]


def applied(tmp_path, change, version):
    """Applies a plan for the module after `change` has had its content."""
    succeed("summarize", NEEDS_A_BARRIER, "--distribute", "-o", tmp_path / "summary.json")
    succeed("plan", tmp_path / "summary.json", "--out-dir", tmp_path)
    path = tmp_path / "needs-a-barrier.ll.plan.json"
    content = json.loads(path.read_text())["plan"]
    assert content["module"]["kernels"][0]["barriers"]
    change(content["module"])
    path.write_bytes(dataclasses.replace(files.PLAN, version=version).encode(content))
    return invoke("apply", NEEDS_A_BARRIER, "--plan", path, "-o", tmp_path / "out.ll", "--verify=none")


def test_a_plan_for_another_prepared_text_is_refused(tmp_path):
    done = applied(tmp_path, lambda plan: plan.update(prepared_digest="0" * 64), 2)
    assert done.exit_code == 1
    assert "differently" in done.stderr and "ldslower summarize" in done.stderr
    assert not (tmp_path / "out.ll").exists()


def test_a_plan_without_that_digest_is_applied_if_its_barriers_are_confirmed(tmp_path):
    assert applied(tmp_path, lambda plan: plan.pop("prepared_digest"), 1).exit_code == 0


@pytest.mark.parametrize("position", [0, 1, 10_000])
def test_and_is_refused_if_they_have_moved(tmp_path, position):
    def change(plan):
        del plan["prepared_digest"]
        plan["kernels"][0]["barriers"] = [position]

    done = applied(tmp_path, change, 1)
    assert done.exit_code == 1
    assert "cannot be confirmed" in done.stderr and "run `ldslower summarize`" in done.stderr
