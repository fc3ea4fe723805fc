"""Lints each kernel as Triton compiles it, or takes it from its cache. Only `Listener.start` imports Triton."""

import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from ldslower.errors import LowerError, printable
from ldslower.formats.triton import SUFFIX
from ldslower.lint import extent
from ldslower.lint.diagnosing import lint_file
from ldslower.lint.findings import Diagnosis
from ldslower.lint.selection import Selection
from ldslower.lint.text import finding_lines
from ldslower.options import Options


class Listener:
    """Hands on the diagnosis of each kernel for an AMD GPU, until `stop` or the end of a `with` block."""

    def __init__(self, receive: Callable[[Diagnosis], None], selection: Selection) -> None:
        self._receive = receive
        self._selection = selection
        self._diagnoses: dict[str, Diagnosis] = {}
        self._knobs: Any = None
        self._previous: Callable[..., None] | None = None
        self._is_active = False

    def start(self) -> Self:
        """Triton has room for one listener, so this one calls the one that was there."""
        try:
            from triton import knobs
        except ImportError as error:
            raise LowerError(f"linting kernels as they compile needs Triton 3.4 or later ({error})") from None
        self._knobs, self._previous, self._is_active = knobs.compilation, knobs.compilation.listener, True
        self._knobs.listener = self
        return self

    def stop(self) -> None:
        # A later listener may still call this one.
        self._is_active = False
        if self._knobs.listener is self:
            self._knobs.listener = self._previous

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __call__(self, *, metadata: Mapping[str, Any], metadata_group: Mapping[str, str], **others: Any) -> None:
        if self._previous:
            self._previous(metadata=metadata, metadata_group=metadata_group, **others)
        if self._is_active and metadata["target"].backend == "hip":
            if metadata["hash"] not in self._diagnoses:
                self._diagnoses[metadata["hash"]] = self._diagnose(metadata["name"], metadata_group.values())
            diagnosis = self._diagnoses[metadata["hash"]]
            if _is_autotuning():
                fitting = tuple(finding for finding in diagnosis.findings if finding.rule != "lds-limit")
                diagnosis = replace(diagnosis, findings=fitting)
            self._receive(diagnosis)

    def _diagnose(self, kernel: str, paths: Iterable[str]) -> Diagnosis:
        module = next((path for path in paths if path.endswith(SUFFIX)), None)
        if module is None:
            return Diagnosis(failures=(f"{kernel}: Triton kept no {SUFFIX} file; unset TRITON_STORE_BINARY_ONLY",))
        return lint_file(module, Options(), self._selection)


def _is_autotuning() -> bool:
    """An autotuner passes over the configurations that need too much LDS, so to try one is no fault."""
    callers = ((frame.f_globals.get("__name__"), frame.f_code.co_name) for frame, _ in traceback.walk_stack(None))
    return ("triton.runtime.autotuner", "_bench") in callers


def lint_triton(*, fail: bool = False, select: str | Iterable[str] = (), ignore: str | Iterable[str] = ()) -> Listener:
    """From now on, lints each kernel that Triton compiles for an AMD GPU, and prints the findings to standard error.

    With `fail`, a kernel that has an error raises `LowerError` where it is compiled. `select` and `ignore` take what
    the options of `ldslower lint` take. To end it, call `stop()` on the result, or use that in a `with` statement.
    """
    shown: set[object] = set()

    def receive(diagnosis: Diagnosis) -> None:
        if fail and (diagnosis.has_errors or diagnosis.failures):
            lines = [*finding_lines(diagnosis.findings), *diagnosis.failures]
            raise LowerError("\n".join(["the kernel fails `ldslower lint`:", *lines]))
        # An autotuner compiles one kernel many times over.
        findings = [finding for finding in diagnosis.findings if finding.fault not in shown]
        gaps = [gap for gap in extent.gaps_in(diagnosis.kernels) if gap not in shown]
        shown.update([*(finding.fault for finding in findings), *gaps])
        notes = [*extent.summarised(gaps, verbose=True), *(f"not linted: {text}" for text in diagnosis.failures)]
        lines = [*finding_lines(findings), *(f"ldslower: note: {printable(note)}" for note in notes)]
        sys.stderr.write("".join(f"{line}\n" for line in lines))

    return Listener(receive, Selection.of(select, ignore)).start()
