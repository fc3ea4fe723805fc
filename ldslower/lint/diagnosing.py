"""Lints texts and files: the API's `diagnose`, and the work of the command `lint`."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ldslower.amdgpu.backend import explaining
from ldslower.errors import LowerError, naming
from ldslower.formats import triton
from ldslower.lint.examine import Examiner, check_patterns
from ldslower.lint.findings import Diagnosis, Finding
from ldslower.lint.selection import Selection
from ldslower.lint.triton_names import with_names
from ldslower.options import Options
from ldslower.toolchain import files, storage


def diagnose(
    text: str | bytes,
    options: Options | None = None,
    *,
    name: str = "<module>",
    select: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
) -> list[Finding]:
    """What `ldslower lint` finds in one module, lowered or not.

    `name` is the file of the findings that have no debug information. `select` and `ignore` take what the options of
    `ldslower lint` take. Bad input raises `LowerError`.
    """
    options, selection = options or Options(), Selection.of(select, ignore)
    text = text if isinstance(text, str) else files.decode(text, options.llc)
    return list(lint_text(text, name, options, selection).findings)


def lint_text(
    text: str, name: str, options: Options, selection: Selection, entry: triton.Entry | None = None
) -> Diagnosis:
    """`entry` is what Triton wrote beside the module, if it comes from there."""
    diagnosis, kernels = _of_text(text, name, options, selection, entry)
    check_patterns(kernels, options, selection)
    return diagnosis


def lint(paths: Sequence[str], options: Options, selection: Selection, jobs: int) -> Diagnosis:
    """Lints each file by itself, up to `jobs` at a time. A folder stands for the Triton kernels in it.

    A bad file that the user named raises `LowerError`. One that was found in a folder does not keep the others out.
    """
    modules = list(dict.fromkeys(module for path in paths for module in _modules_at(path)))
    work = partial(_of_file, options, selection, frozenset(paths), may_fork=True)
    if len(modules) == 1 or files.STANDARD_STREAM in modules:
        results = list(map(work, modules))
    else:
        from ldslower.toolchain.parallel import run_all

        # The largest start first, so that none of them is left for the end.
        order = sorted(modules, key=_weight, reverse=True)
        by_module = dict(zip(order, run_all(work, order, jobs, "Linting"), strict=True))
        results = [by_module[module] for module in modules]
    diagnosis = sum((diagnosis for diagnosis, _ in results), Diagnosis())
    unused = {files.display_name(module) for module in triton.passed_over(modules).difference(paths)}
    findings = (
        _as_tried(one) if one.rule == "lds-limit" and one.module in unused else one for one in diagnosis.findings
    )
    diagnosis = replace(diagnosis, findings=tuple(findings))
    if not diagnosis.failures:
        check_patterns([kernel for _, kernels in results for kernel in kernels], options, selection)
    return diagnosis


def _weight(path: str) -> float:
    """A file that is not there goes first, so that its error does not wait for the others."""
    try:
        return Path(path).stat().st_size
    except (OSError, ValueError):
        return math.inf


def _as_tried(finding: Finding) -> Finding:
    remark = " (another configuration fits, so an autotuner may have passed this one over)"
    return replace(finding, is_error=False, message=finding.message + remark)


def lint_file(path: str, options: Options, selection: Selection) -> Diagnosis:
    """For one module of many. Patterns need not match in it, and a bad file gives a failure instead of raising."""
    return _of_file(options, selection, frozenset(), path)[0]


def _modules_at(path: str) -> list[str]:
    if path.lower().endswith((".hip", ".cu", ".cl", ".cpp", ".cc", ".c")):
        raise LowerError(
            f"{path} is source code, which lint must compile with your flags; run `ldslower lint -p BUILD_DIR {path}` "
            "with the folder that has compile_commands.json, or put `ldslower cc --lint --` before its compiler"
        )
    if path == files.STANDARD_STREAM or not os.path.isdir(path):  # noqa: PTH112
        return [path]
    if modules := triton.modules_under(path):
        return modules
    raise LowerError(
        f"{path} has no {triton.SUFFIX} file for an AMD GPU, as Triton's cache would; "
        "name other modules one by one, or give a build folder with -p"
    )


def _of_file(
    options: Options, selection: Selection, named: frozenset[str], path: str, may_fork: bool = False
) -> tuple[Diagnosis, list[str]]:
    name = files.display_name(path)
    try:
        with naming(name):
            text = storage.read_module(path, options.llc)
            return _of_text(text, name, options, selection, triton.entry_of(path), may_fork)
    except LowerError as error:
        if path in named:
            raise
        return Diagnosis(failures=(str(error),)), []


def _of_text(
    text: str, name: str, options: Options, selection: Selection, entry: triton.Entry | None, may_fork: bool = False
) -> tuple[Diagnosis, list[str]]:
    """Also gives the names of all kernels, with LDS or without."""
    options = entry.options(options) if entry else options
    with explaining(text, options):
        examiner = Examiner(text, name, options)
        diagnosis = examiner.examine(selection, may_fork=may_fork)
    return with_names(diagnosis, entry.names()) if entry else diagnosis, examiner.kernels
