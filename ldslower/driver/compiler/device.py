"""Lowers one optimised device module, from bitcode to bitcode."""

import hashlib
import itertools
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ldslower.driver import pipeline, reporting, storage
from ldslower.driver.compiler.build import Build, tell
from ldslower.driver.lowering import Written
from ldslower.options import Options


def lower_bitcode(build: Build, path: Path, name: str, processor: str, is_final: bool) -> Path:
    """Returns the bitcode from which to generate code. `name` is what the user knows the module by."""
    given = build.request.options
    options = replace(
        given,
        llc=given.llc or build.tool("llc"),
        mcpu=processor or None,
        whole_program=given.whole_program or is_final,
        ignore_unmatched=True,
    )
    text = storage.read_module(str(path), options.llc)
    outcome = pipeline.run_in_process({name: text}, options)
    lowered = path.with_suffix(".lowered.bc")
    lowered.write_bytes(storage.module_bytes(outcome.modules[name].text, lowered.name, False, options.llc))
    _report(build, Written(outcome, {name: outcome.modules[name].text}, text), name, processor, options)
    return lowered


def _report(build: Build, written: Written, name: str, processor: str, options: Options) -> None:
    request, planned = build.request, written.outcome.planned
    if request.verbose:
        for line in (*planned.notes, *(kernel.describe() for kernel in planned.plan.kernels)):
            tell("note", f"{name} for {processor}: {line}")
    if request.report_dir is not None:
        suffix = "txt" if request.report_form == "text" else request.report_form
        path = Path(request.report_dir, f"{_report_name(build, processor)}.{suffix}")
        content = reporting.of_lowering(written, [name], request.report_form, False, options)
        storage.write_all({str(path): content}, request.report_dir)


def _report_name(build: Build, processor: str) -> str:
    """A rebuild replaces its own report, but not that of an output of the same name in another folder."""
    output = Path(build.output).absolute()
    stem = f"{output.name[:64]}-{hashlib.sha256(os.fsencode(output)).hexdigest()[:8]}.{processor or 'amdgcn'}"
    for count in itertools.count(1):
        name = stem if count == 1 else f"{stem}.{count}"
        # One command can make several modules for one processor, in several processes.
        with suppress(FileExistsError):
            (build.folder / name).touch(exist_ok=False)
            break
    return name
