"""Turns what lint found into the message of a failed test."""

from ldslower.errors import printable
from ldslower.lint.findings import Diagnosis
from ldslower.lint.text import finding_lines


def failure_of(diagnosis: Diagnosis, is_strict: bool, subject: str) -> str:
    """Empty if the test passes. Warnings fail it only if `is_strict`, and a module that was not linted always does."""
    failing = (finding for finding in diagnosis.findings if is_strict or finding.is_error)
    lines = [*finding_lines(failing), *map(printable, diagnosis.failures)]
    return "\n".join([f"{subject} fails `ldslower lint`:", *lines]) if lines else ""
