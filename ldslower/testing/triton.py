"""`ldslower_triton`: fails the test during which Triton compiled a faulty kernel."""

from collections.abc import Generator

import pytest

from ldslower.builds.triton import Listener
from ldslower.errors import LowerError
from ldslower.lint.findings import Diagnosis
from ldslower.lint.selection import Selection
from ldslower.lint.verdicts import with_proofs_required
from ldslower.testing import summary
from ldslower.testing.choices import choices_of_project, lint_level
from ldslower.testing.linting import failure_of


class CompiledKernels:
    """The hooks that are active with that ini option."""

    def __init__(self, config: pytest.Config) -> None:
        self._is_strict = lint_level(config) == "all"
        self._pending = Diagnosis()
        try:
            choices = choices_of_project(config)
            self._requires_proof = choices.requires_proof
            listener = Listener(self._receive, Selection.of(choices.select, choices.ignore)).start()
        except LowerError as error:
            raise pytest.UsageError(f"ldslower_triton: {error}") from None
        config.add_cleanup(listener.stop)

    def _receive(self, diagnosis: Diagnosis) -> None:
        """Raising here would be no use, since the test or an autotuner might catch it."""
        self._pending += diagnosis

    def _take(self) -> Diagnosis:
        taken, self._pending = self._pending, Diagnosis()
        return with_proofs_required(taken) if self._requires_proof else taken

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """A kernel that is compiled on import belongs to no test, so it fails its file."""
        report = yield
        diagnosis = self._take()
        summary.attach_gaps(report, diagnosis)
        if (failure := failure_of(diagnosis, self._is_strict, "a Triton kernel")) and not report.failed:
            report.outcome, report.longrepr = "failed", failure
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """What the test's fixtures compiled counts too."""
        return (yield from self._judging(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        return (yield from self._judging(item))

    def _judging(self, item: pytest.Item) -> Generator[None, None, None]:
        try:
            yield
        except pytest.skip.Exception:
            # A test may compile a kernel and then skip, for lack of a GPU.
            self._judge(item)
            raise
        except (Exception, pytest.fail.Exception):
            # The fault may be why the test failed.
            if failure := self._failure(item):
                item.add_report_section("call", "ldslower", failure)
            raise
        self._judge(item)

    def _judge(self, item: pytest.Item) -> None:
        if failure := self._failure(item):
            raise pytest.fail.Exception(failure, pytrace=False) from None

    def _failure(self, item: pytest.Item) -> str:
        diagnosis = self._take()
        summary.record_gaps(item, diagnosis)
        return failure_of(diagnosis, self._is_strict, "a Triton kernel")
