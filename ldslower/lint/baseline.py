"""`--baseline` and `--update-baseline`: hides the findings that a project knows of, so that only new ones fail it."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from ldslower.errors import LowerError, naming
from ldslower.formats import known_findings
from ldslower.formats.known_findings import Key
from ldslower.formats.lint import Examined
from ldslower.ir.labels import variable_label
from ldslower.ir.names import demangled
from ldslower.lint.findings import Diagnosis, Finding, Note
from ldslower.lint.names import identifier_of, kernel_name
from ldslower.lint.rules import NAMES
from ldslower.lint.selection import Selection
from ldslower.toolchain import storage

_C_COMMENT = re.compile(r"//.*|/\*.*?(?:\*/|$)")
_PYTHON_COMMENT = re.compile("#.*")


class Baseline:
    """One baseline file. It is read at once, so that a bad one does not cost a whole run."""

    def __init__(self, path: str, may_be_new: bool) -> None:
        self._path = path
        self._folder = Path(path).absolute().parent.resolve()
        self._counts = Counter[Key]()
        if os.path.lexists(path):
            with naming(path):
                self._counts = known_findings.decode(storage.read_bytes(path))
        elif not may_be_new:
            raise LowerError(f"there is no baseline {path}; --update-baseline writes it")

    def widened(self, selection: Selection, is_update: bool) -> Selection:
        """Asks for all findings where some are known, since a known one could otherwise take a new one's place."""
        pairs = [(None, rule) for rule in NAMES] if is_update else [(key.kernel, key.rule) for key in self._counts]
        return replace(selection, uncapped=frozenset(pairs))

    def update(self, diagnosis: Diagnosis, selection: Selection, is_whole_project: bool) -> None:
        """Keeps the entries of kernels and rules that this run did not look at, unless those kernels are deleted."""
        judged = {(*self._home(one), rule) for one in diagnosis.kernels for rule in selection.rules_for(one.kernel)}
        kept = {key: count for key, count in self._counts.items() if (key.file, key.kernel, key.rule) not in judged}
        homes = {self._home(one) for one in diagnosis.kernels}
        for file, kernel in {(key.file, key.kernel) for key in kept} - homes:
            if not diagnosis.failures and self._is_deleted(file, kernel, {one for one, _ in homes}, is_whole_project):
                kept = {key: count for key, count in kept.items() if (key.file, key.kernel) != (file, kernel)}
        self._counts = Counter(kept | {key: len(faults) for key, faults in self._faults(diagnosis).items()})
        storage.write_all({self._path: known_findings.encode(self._counts)})

    def applied(self, diagnosis: Diagnosis) -> Diagnosis:
        """Where a kernel has more faults on lines of the same text than are known, the last ones count as new."""
        known = set[Finding]()
        for key, faults in self._faults(diagnosis).items():
            known.update(finding for findings in faults[: self._counts[key]] for finding in findings)
        return replace(
            diagnosis,
            findings=tuple(finding for finding in diagnosis.findings if finding not in known),
            known=tuple(finding for finding in diagnosis.findings if finding in known),
        )

    def _is_deleted(self, file: str, kernel: str, examined: set[str], is_whole_project: bool) -> bool:
        """For a kernel that the run did not meet. Another configuration may still compile it, so its source decides."""
        if not (path := self._folder / file).is_file():
            # Modules may be linted on a machine that has none of their sources.
            return is_whole_project or any((self._folder / other).is_file() for other in examined)
        # A macro may put the name together, so its absence counts only if the run would have met the kernel.
        word = re.compile(rf"\b{re.escape(identifier_of(kernel))}\b".encode(errors="replace"))
        is_source = path.suffix not in (".ll", ".llir", ".bc")
        return is_source and (is_whole_project or file in examined) and not word.search(storage.read_bytes(str(path)))

    def _faults(self, diagnosis: Diagnosis) -> dict[Key, list[list[Finding]]]:
        """For each key the distinct faults in the order of their lines, each with its findings."""
        homes = {(kernel.module, kernel.kernel): self._home(kernel) for kernel in diagnosis.kernels}
        faults: dict[Key, dict[object, list[Finding]]] = defaultdict(lambda: defaultdict(list))
        for finding in sorted(diagnosis.findings, key=lambda finding: (finding.file, finding.line, finding.column)):
            key = Key(*homes[finding.module, finding.kernel], finding.rule, _code(finding))
            # Which of two accesses a run meets first is no part of the fault.
            faults[key][frozenset((one.file, one.line, one.column) for one in finding.parties)].append(finding)
        return {key: list(by_place.values()) for key, by_place in faults.items()}

    def _home(self, kernel: Examined) -> tuple[str, str]:
        file = Path(os.path.relpath(os.path.realpath(kernel.file), self._folder))
        return file.as_posix(), kernel_name(kernel.kernel)


def _code(finding: Finding) -> tuple[str, ...]:
    lines = sorted(set(filter(None, map(_bare, finding.parties))))
    return tuple(lines) or (variable_label(demangled(finding.variable)),)


def _bare(place: Finding | Note) -> str:
    """The line without what a formatter or a remark would change."""
    comment = _PYTHON_COMMENT if place.file.endswith(".py") else _C_COMMENT
    return re.sub(r" ?([^\w ]) ?", r"\1", " ".join(comment.sub(" ", place.source_line).split()))
