"""Takes one optimised device module through ldslower, and has the toolchain generate its code.

The toolchain's code generator also stands where the main command has llc. So the figures that decide whether a kernel
got worse are those of the real build, with its flags, and the run that verifies a module also makes its machine code.
"""

import hashlib
import itertools
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import IO

import click

from ldslower.amdgpu.target import DEFAULT_TRIPLE
from ldslower.driver import pipeline, storage
from ldslower.driver.compiler import marks
from ldslower.driver.compiler.build import Build, remove_output, tell
from ldslower.driver.compiler.generators import Generator
from ldslower.driver.compiler.keeping import KeptIfAlike
from ldslower.driver.lowering import Written
from ldslower.driver.verify import OptionsWithLlvm
from ldslower.errors import LowerError
from ldslower.ir.assembly import Compiled
from ldslower.ir.llvm import Llvm, RejectedError
from ldslower.ir.remarks import read_remarks
from ldslower.options import Options


@dataclass(frozen=True)
class Optimised:
    """A module as the code generator would have got it."""

    path: Path
    name: str
    """What the user knows it by."""
    processor: str
    is_whole_program: bool

    @property
    def label(self) -> str:
        """Without debug information, messages give lines of the IR, which must not pass for lines of the source."""
        return f"{self.name} (IR)"


@dataclass(frozen=True)
class _Generated:
    path: Path
    compiled: Compiled
    messages: str


@dataclass(frozen=True, kw_only=True)
class _Toolchain(Llvm):
    """Generates code as the build does, and at most once for each text."""

    build: Build
    generator: Generator
    bitcode: dict[str, Path]
    """By a module's text. The input keeps its own bitcode, since text does not hold the order of a value's uses."""
    generated: dict[str, _Generated] = field(default_factory=dict)

    @property
    def description(self) -> str:
        return "the compiler's code generator"

    def compile(self, text: str) -> Compiled:
        return self.generate(text).compiled

    def generate(self, text: str) -> _Generated:
        if text not in self.generated:
            output = self.build.new_folder() / "generated"
            status, printed = self.build.capture(self.generator.measuring(self.as_bitcode(text), output))
            compiled, messages = read_remarks(os.fsdecode(printed), self.processor)
            if status != 0:
                raise RejectedError(messages.strip() or f"it ended with status {status}")
            self.generated[text] = _Generated(output, compiled, messages)
        return self.generated[text]

    def as_bitcode(self, text: str) -> Path:
        if text not in self.bitcode:
            path = self.build.new_folder() / "lowered.bc"
            path.write_bytes(self.assemble(text))
            self.bitcode[text] = path
        return self.bitcode[text]


def lower_and_generate(build: Build, module: Optimised, generator: Generator, output: str, log: IO[bytes]) -> bool:
    """Writes the machine code to `output`, and the code generator's messages to `log`.

    Returns whether there were messages, and the build would have had the same ones without ldslower.
    """
    llc = build.tool("llc")
    text = storage.read_module(str(module.path), llc)
    toolchain = _Toolchain(
        triple=DEFAULT_TRIPLE,
        processor=module.processor,
        llc=llc,
        is_full_lto=generator.is_full_lto,
        build=build,
        generator=generator,
        bitcode={text: module.path},
    )
    options = _options(build.request.options, module, toolchain)
    if build.request.lint:
        _lint(text, module, options, build.request.lint_ignore)
    outcome = pipeline.run_in_process({module.label: text}, options, KeptIfAlike)
    lowered = outcome.modules[module.label].text
    messages = ""
    if generator.has_extras:
        build.run(generator.exactly(toolchain.as_bitcode(lowered), output), log)
        marks.mark(build, output)
    else:
        generated = toolchain.generate(lowered)
        messages = "" if generator.is_quiet else generated.messages
        log.write(os.fsencode(messages))
        marks.mark(build, str(generated.path))
        _deliver(generated.path, output)
    _report(build, Written(outcome, {module.label: lowered}, text), module, options)
    with suppress(RejectedError):
        return bool(messages) and toolchain.generate(text).messages == messages
    return False


def _options(given: Options, module: Optimised, toolchain: _Toolchain) -> Options:
    options = OptionsWithLlvm(**{one.name: getattr(given, one.name) for one in fields(given)}, llvm=toolchain)
    return replace(
        options,
        llc=toolchain.llc,
        mcpu=module.processor or None,
        whole_program=given.whole_program or module.is_whole_program,
        ignore_unmatched=True,
    )


def _lint(text: str, module: Optimised, options: Options, ignore: tuple[str, ...]) -> None:
    # NumPy would start a thread for each core, in each of the build's processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ldslower.driver.linting import diagnose
    from ldslower.lint.findings import lines_of

    try:
        for line in lines_of(diagnose(text, options, name=module.label, ignore=ignore)):
            click.echo(line, err=True)
    except LowerError as error:
        tell("warning", f"{module.name} was not linted: {error}")


def _deliver(path: Path, output: str) -> None:
    try:
        if output == "-":
            sys.stdout.buffer.write(path.read_bytes())
            sys.stdout.flush()
            return
        # As LLVM's programs do, this makes a new file, and leaves other links to the old one alone.
        remove_output(output)
        with os.fdopen(
            os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, path.stat().st_mode & 0o777), "wb"
        ) as stream:
            stream.write(path.read_bytes())
    except OSError as error:
        raise LowerError(f"cannot write {output}: {error.strerror}") from None


def _report(build: Build, written: Written, module: Optimised, options: Options) -> None:
    request, planned = build.request, written.outcome.planned
    if request.verbose:
        for line in (*planned.notes, *(kernel.describe() for kernel in planned.plan.kernels)):
            tell("note", f"{module.name} for {module.processor}: {line}")
    if request.report_dir is not None:
        from ldslower.driver import reporting

        suffix = "txt" if request.report_form == "text" else request.report_form
        path = Path(request.report_dir, f"{_report_name(build, module)}.{suffix}")
        # The code is right without its report, and an error here would have it made again without ldslower.
        try:
            content = reporting.of_lowering(written, [module.label], request.report_form, options)
            storage.write_all({str(path): content}, request.report_dir)
        except LowerError as error:
            tell("warning", f"{module.name} has no report: {error}")


def _report_name(build: Build, module: Optimised) -> str:
    """A rebuild replaces its own report, but not that of a file of the same name in another folder."""
    digest = hashlib.sha256(os.fsencode(Path(build.output).absolute())).hexdigest()
    stem = f"{module.name[:48]}-{digest[:8]}.{module.processor or 'amdgcn'}"
    for count in itertools.count(1):
        name = stem if count == 1 else f"{stem}.{count}"
        # One command can make several modules for one processor, in several processes.
        with suppress(FileExistsError):
            (build.folder / name).touch(exist_ok=False)
            break
    return name
