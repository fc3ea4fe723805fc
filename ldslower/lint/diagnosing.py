"""Lints texts and files: the API's `diagnose`, and the work of the command `lint`."""

from collections.abc import Iterable, Sequence
from functools import partial

from ldslower.amdgpu.backend import explaining
from ldslower.errors import naming
from ldslower.lint.examine import Examiner, check_patterns
from ldslower.lint.findings import Diagnosis, Finding
from ldslower.lint.selection import Selection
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


def lint_text(text: str, name: str, options: Options, selection: Selection) -> Diagnosis:
    diagnosis, kernels = _of_text(text, name, options, selection)
    check_patterns(kernels, options, selection)
    return diagnosis


def lint(paths: Sequence[str], options: Options, selection: Selection, jobs: int) -> Diagnosis:
    """Lints each file by itself, up to `jobs` at a time."""
    work = partial(_of_file, options, selection)
    if len(paths) == 1 or files.STANDARD_STREAM in paths:
        results = list(map(work, paths))
    else:
        from ldslower.toolchain.parallel import run_all

        results = run_all(work, paths, jobs, "Linting")
    check_patterns([kernel for _, kernels in results for kernel in kernels], options, selection)
    return sum((diagnosis for diagnosis, _ in results), Diagnosis())


def _of_file(options: Options, selection: Selection, path: str) -> tuple[Diagnosis, list[str]]:
    name = files.display_name(path)
    with naming(name):
        return _of_text(storage.read_module(path, options.llc), name, options, selection)


def _of_text(text: str, name: str, options: Options, selection: Selection) -> tuple[Diagnosis, list[str]]:
    """Also gives the names of all kernels, with LDS or without."""
    with explaining(text, options):
        examiner = Examiner(text, name, options)
        return examiner.examine(selection), examiner.kernels
