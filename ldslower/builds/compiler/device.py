"""Takes one optimised device module through ldslower, and has the toolchain generate its code.

The toolchain's code generator also stands where the main command has llc. So the figures that decide whether a kernel
got worse are those of the real build, with its flags, and the run that verifies a module also makes its machine code.
"""

import itertools
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import IO

from ldslower.amdgpu.backend import OptionsWithLlvm
from ldslower.amdgpu.target import DEFAULT_TRIPLE, Machine, features_of, processor_named
from ldslower.builds.compiler import marks, use_lists
from ldslower.builds.compiler.build import Build, remove_output, tell
from ldslower.builds.compiler.generators import Generator
from ldslower.builds.compiler.keeping import KeptIfAlike
from ldslower.driver import pipeline
from ldslower.driver.lowering import Written
from ldslower.errors import LowerError
from ldslower.ir.module import Module
from ldslower.layout.plan.model import Plan
from ldslower.options import Options
from ldslower.toolchain import storage
from ldslower.toolchain.assembly import Compiled
from ldslower.toolchain.llvm import Llvm, RejectedError
from ldslower.toolchain.remarks import read_remarks

_TRAP_WARNING = "local memory global used by non-kernel function"
# For a module that was linked into an empty source, clang gives a remark no place, and adds a note that says so.
_UNPLACED_REMARK = re.compile(r"remark: (?:\x1b\[[\d;]*m)*(?=Function Name: |    \w)")
_UNPLACED_NOTE = re.compile(r"^.*could not determine the original source location.*\n", re.MULTILINE)
# They describe the code object as a whole, and no layout depends on them.
_TARGET_ID = ("xnack", "sramecc")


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
    original: Path
    bitcode: dict[str, Path]
    """By a module's text. The input keeps its own bitcode."""
    generated: dict[str, _Generated] = field(default_factory=dict)

    @property
    def description(self) -> str:
        return "the compiler's code generator"

    def compile(self, text: str) -> Compiled:
        return self.generate(text).compiled

    def generate(self, text: str) -> _Generated:
        if text not in self.generated:
            generated = self._measure(self.generator, text)
            if _TRAP_WARNING in generated.messages and self.generator.naming_functions != self.generator:
                named = self._measure(self.generator.naming_functions, text)
                compiled = replace(generated.compiled, traps=named.compiled.traps)
                generated = _Generated(generated.path, compiled, named.messages)
            self.generated[text] = generated
        return self.generated[text]

    def _measure(self, generator: Generator, text: str) -> _Generated:
        output = self.build.new_folder() / "generated"
        status, printed = self.build.capture(generator.measuring(self.as_bitcode(text), output))
        placed = _UNPLACED_NOTE.sub("", _UNPLACED_REMARK.sub("remark: <unknown>:0:0: ", os.fsdecode(printed)))
        compiled, messages = read_remarks(placed, self.processor)
        if status != 0:
            raise RejectedError(messages.strip() or f"it ended with status {status}")
        return _Generated(output, compiled, messages)

    def as_bitcode(self, text: str) -> Path:
        if text not in self.bitcode:
            path = self.build.new_folder() / "lowered.bc"
            try:
                path.write_bytes(self.assemble(use_lists.with_orders(text, self._orders)))
            except RejectedError:
                # A value can be named as often as before and yet have other uses, since a phi's blocks are not uses.
                path.write_bytes(self.assemble(text))
            self.bitcode[text] = path
        return self.bitcode[text]

    @cached_property
    def _orders(self) -> use_lists.Orders:
        path = self.build.new_folder() / "ordered.ll"
        self.build.run_tool("llvm-dis", "-preserve-ll-uselistorder", self.original, "-o", path)
        return use_lists.orders_in(storage.read_module(str(path)))


@dataclass(frozen=True)
class Laid:
    """A module that has been laid out, and whose machine code is yet to be delivered."""

    toolchain: _Toolchain
    given: str
    lowered: str
    report: Callable[[], None]

    @property
    def is_as_given(self) -> bool:
        return self.lowered == self.given

    @property
    def bitcode(self) -> Path:
        return self.toolchain.as_bitcode(self.lowered)

    @property
    def messages(self) -> str:
        return "" if self.toolchain.generator.is_quiet else self.toolchain.generate(self.lowered).messages

    @property
    def warns_as_plain(self) -> bool:
        """Does the code generator have messages, and the same ones as without ldslower?"""
        with suppress(RejectedError):
            return bool(self.messages) and self.toolchain.generate(self.given).messages == self.messages
        return False

    def deliver(self, output: str, log: IO[bytes]) -> None:
        """Writes the machine code to `output`, and the code generator's messages to `log`."""
        build, generator = self.toolchain.build, self.toolchain.generator
        if generator.has_extras:
            build.run(generator.exactly(self.bitcode, output), log)
            marks.mark(build, output)
        else:
            path = self.toolchain.generate(self.lowered).path
            log.write(os.fsencode(self.messages))
            marks.mark(build, str(path))
            _deliver(path, output)


def lay_out(build: Build, module: Optimised, generator: Generator) -> Laid:
    llc = build.tool("llc")
    text = storage.read_module(str(module.path), llc)
    toolchain = _Toolchain(
        triple=DEFAULT_TRIPLE,
        processor=module.processor,
        llc=llc,
        is_full_lto=generator.is_full_lto,
        build=build,
        generator=generator,
        original=module.path,
        bitcode={text: module.path},
    )
    options = replace(_options(build, module, toolchain), mattr=_features(text, generator.features))
    compiled = None
    try:
        outcome = pipeline.run_in_process({module.label: text}, options, KeptIfAlike)
        lowered = outcome.modules[module.label].text
        _check_kernels(outcome.planned.plan, compiled := toolchain.compile(lowered))
    finally:
        _keep(build, module, text, options, compiled)
    written = Written(outcome, {module.label: lowered}, text)
    return Laid(toolchain, text, lowered, lambda: _report(build, written, module, options))


def _features(text: str, given: str) -> str:
    """Turns the command's features into those of `--mattr`.

    clang and lld apply theirs only to a function that states none, where `--mattr` adds to every function's own.
    """
    features = ",".join(one for one in given.split(",") if one and one[1:] not in _TARGET_ID)
    kernels = [one for one in Module(text).functions.values() if one.is_kernel] if features else []
    stating = [one for one in kernels if "target-features" in one.attributes]
    if len(stating) == len(kernels):
        return ""
    for kernel in stating:
        if features_of(Machine(features=features), kernel.attributes) != features_of(Machine(), kernel.attributes):
            raise LowerError(f"the features {features} hold for some kernels, but not for @{kernel.name}")
    return features


def _check_kernels(plan: Plan, compiled: Compiled) -> None:
    """Both clang and lld can end well without having generated the module that they were given."""
    # LLVM gives an anonymous kernel a name of its own.
    missing = [one.name for one in plan.kernels if one.name not in compiled.kernels and not one.name.isdigit()]
    if missing or len(compiled.kernels) < len(plan.kernels):
        raise LowerError(f"the compiler's code generator left out {f'kernel @{missing[0]}' if missing else 'a kernel'}")


def _options(build: Build, module: Optimised, toolchain: _Toolchain) -> Options:
    given = build.request.options
    options = OptionsWithLlvm(**{one.name: getattr(given, one.name) for one in fields(given)}, llvm=toolchain)
    return replace(
        options,
        llc=toolchain.llc,
        mcpu=module.processor or None,
        whole_program=given.whole_program or module.is_whole_program,
        found_launches=build.launches,
        ignore_unmatched=True,
    )


def _keep(build: Build, module: Optimised, text: str, options: Options, compiled: Compiled | None) -> None:
    """Lint comes when the whole command has run, and the host code is known."""
    if not build.request.lint:
        return
    from ldslower.builds.compiler.linting import Kept

    limit = processor_named(module.processor).limit if module.processor else 0
    figures = compiled.kernels.items() if compiled and limit else ()
    spare = {kernel: limit - found.lds for kernel, found in figures if found.lds is not None}
    Kept(module.name, module.label, text, module.processor, options.mattr, spare).save(build.new_folder())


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
    stem = f"{build.report_stem(module.name)}.{module.processor or 'amdgcn'}"
    for count in itertools.count(1):
        name = stem if count == 1 else f"{stem}.{count}"
        # One command can make several modules for one processor, in several processes.
        with suppress(FileExistsError):
            (build.folder / name).touch(exist_ok=False)
            break
    return name
