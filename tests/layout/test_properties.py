"""Generated programs keep their results under every strategy, and planted faults are caught."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ldslower import LowerError, Options
from ldslower.driver import steps
from ldslower.layout.plan import planner, promotion
from ldslower.layout.plan.tables import Tables
from ldslower.layout.rewrite import apply, homes
from ldslower.overlay import conflicts
from tests import properties
from tests.generator import generate
from tests.harness import Fault, Program
from tests.properties import PIPELINES, STRATEGIES, check_program, check_seed, features_of, random_options


@settings(max_examples=100, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=True))
def test_every_strategy_keeps_the_results_also_after_opt(random):
    program = generate(random)
    expected = program.results(Program(program.text, lowered=False))
    optimised = random.choice(STRATEGIES[:3])
    for strategy in STRATEGIES:
        pipeline = random.choice(list(PIPELINES)) if strategy == optimised else None
        check_program(program, random_options(random, program, strategy), expected, pipeline)


def test_the_start_of_the_long_run_exercises_everything():
    seen = set().union(*(features_of(check_seed(seed)) for seed in range(200)))
    assert {"field", "fixed", "table", "pinned", "dynamic", "slice", "callee slice", "shared bytes"} <= seen


def wrap(monkeypatch, owner, name, change):
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **keywords: change(real(*arguments, **keywords)))


def overlap(monkeypatch):
    wrap(monkeypatch, planner, "settle", lambda found: found._replace(addresses=dict.fromkeys(found.addresses, 0)))


def short_frame(monkeypatch):
    wrap(monkeypatch, planner, "settle", lambda found: found._replace(size=found.size // 32 * 16))


def wrong_cell(monkeypatch):
    wrap(monkeypatch, Tables, "rows", lambda rows: tuple(tuple(cell and 0 for cell in row) for row in rows))


def no_conflicts(monkeypatch):
    wrap(monkeypatch, conflicts, "_opponents", lambda opponents: [0] * len(opponents))


def allocas_in_one_place(monkeypatch):
    wrap(monkeypatch, promotion._Held, "live_with", lambda busy: 0)


def shared_slice(monkeypatch):
    wrap(monkeypatch, apply.workitems.GroupEmitter, "index", lambda index: apply.values.constant(0))


def wrong_offset(monkeypatch):
    real = homes.Homes.constant
    monkeypatch.setattr(homes.Homes, "constant", lambda self, place: real(self, replace(place, start=0)))


IN_THE_PLANNER = [overlap, short_frame, wrong_cell, no_conflicts, allocas_in_one_place]


def run_some():
    for seed in range(60):
        check_program(generate(Random(seed)), Options(strategy="table", verify="none", no_lds_in="*"))


@pytest.mark.parametrize("plant", IN_THE_PLANNER)
def test_the_plan_check_catches_a_fault_in_the_planner(plant, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(LowerError, match="own check"):
        run_some()


@pytest.mark.parametrize("plant", [*IN_THE_PLANNER, shared_slice, wrong_offset])
def test_execution_alone_catches_a_fault(plant, monkeypatch):
    plant(monkeypatch)
    monkeypatch.setattr(steps, "plan_faults", lambda planned: [])
    monkeypatch.setattr(properties, "check_stability", lambda *arguments: None)
    with pytest.raises((Fault, properties.WrongResultError)):
        run_some()
