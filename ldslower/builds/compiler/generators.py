"""The second half of a job: the compiler's or the linker's own code generator, run on a module of our choice."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from ldslower.builds.compiler import settings
from ldslower.builds.compiler.jobs import Job
from ldslower.builds.compiler.settings import Names, Setting

_REMARKS = "kernel-resource-usage"

_COMPILER_EXTRAS = Names("-Rpass-analysis* -opt-record-* -split-dwarf-* -stack-usage-file")
_SILENCERS = Names("-w -Wno-everything")
_MAY_FUSE_ALL = Names("-ffp-contract=fast -ffast-math -cl-fast-relaxed-math -cl-unsafe-math-optimizations")
_LINKER_EXTRA = re.compile(r"-+(plugin-opt=-*|mllvm=-*)?(Map=|save-temps|opt-remarks|pass-remarks|dwo_dir=)")
_LINKER_FEATURES = re.compile(r"-+(?:plugin-opt=-+|mllvm=-+)?mattr=(.*)")


class Generator(Protocol):
    """Spells the commands that make machine code of a bitcode file."""

    @property
    def has_extras(self) -> bool:
        """Did the user ask for messages or files that a measuring run does not give?"""

    @property
    def is_quiet(self) -> bool:
        """Did the user turn off the warnings that a measuring run prints all the same?"""

    @property
    def is_full_lto(self) -> bool:
        """Does LLVM's own LDS pass run before the code generator, and then again within it?"""

    @property
    def features(self) -> str:
        """The target features of each function that states none of its own."""

    @property
    def naming_functions(self) -> "Generator":
        """One whose warnings say which function they are about. Its code may differ."""

    def measuring(self, bitcode: Path, output: Path) -> Job:
        """Generates the code, and prints each kernel's figures as remarks. It writes no other file."""

    def exactly(self, bitcode: Path, output: str) -> Job:
        """Generates the code with the user's own flags and no others."""


@dataclass(frozen=True)
class Clang:
    """A compile job, without its front end."""

    program: str
    settings: tuple[Setting, ...]
    language: str = "ir"
    """If it is not IR, the module is linked into an empty source of this language."""
    is_full_lto: bool = False

    @staticmethod
    def of(job: Job) -> "Clang":
        """Refuses a job with a setting that might be lost."""
        # The driver ends every compile job with `-x LANGUAGE FILE`.
        language = job.words[-2]
        carried = [one for one in settings.of_compile(job.words[2:-3], language) if one[0] != "-o"]
        is_opencl = language.startswith("cl")
        if is_opencl and ("-cl-opt-disable",) not in carried:
            # This is OpenCL's default level. For IR it is -O0, and a later flag overrides it.
            carried.insert(0, ("-O2",))
        if language == "ir" or not any(one[0] in _MAY_FUSE_ALL for one in carried):
            return Clang(job.words[0], tuple(carried))
        # clang tells its code generator to fuse all multiplications and additions only when it has read a source.
        return Clang(job.words[0], tuple(carried), language if is_opencl else "c")

    @property
    def has_extras(self) -> bool:
        return any(one[0] in _COMPILER_EXTRAS for one in self.settings)

    @property
    def is_quiet(self) -> bool:
        return any(one[0] in _SILENCERS for one in self.settings)

    @property
    def features(self) -> str:
        return ",".join(one[1] for one in self.settings if one[0] == "-target-feature")

    @property
    def naming_functions(self) -> "Clang":
        return replace(self, language="ir")

    def input_name(self, bitcode: Path) -> str:
        """What LLVM takes for the name of the source."""
        return str(bitcode) if self.language == "ir" else os.devnull

    def plus(self, *setting: str) -> "Clang":
        return replace(self, settings=(*self.settings, setting))

    def measuring(self, bitcode: Path, output: Path) -> Job:
        kept = [one for one in self.settings if one[0] not in _COMPILER_EXTRAS]
        if self.is_quiet:
            # A warning is the only sign that the backend has turned a use of LDS into a trap.
            kept = [one for one in kept if one[0] not in _SILENCERS and not one[0].startswith("-Werror")]
        kept += [(f"-Rpass-analysis={_REMARKS}",), ("-fmessage-length=0",), ("-fdiagnostics-format", "clang")]
        return replace(self, settings=tuple(kept)).exactly(bitcode, str(output))

    def exactly(self, bitcode: Path, output: str) -> Job:
        words = [self.program, "-cc1", *_words(self.settings), "-disable-llvm-passes", "-o", output]
        if self.language == "ir":
            return Job((*words, "-x", "ir", str(bitcode)))
        # The empty source must add nothing to the module, and draw no warning.
        job = Job(tuple(words)).without(["-debug-info-kind=", "-record-command-line"])
        silent = "-Qn", "-mcode-object-version=none", "-Wno-empty-translation-unit"
        return job.plus(*silent, "-mlink-bitcode-file", str(bitcode), "-x", self.language, os.devnull)


@dataclass(frozen=True)
class Lld:
    """A link without its output. One module takes the place of `replaced`, its inputs of bitcode."""

    program: str
    settings: tuple[Setting, ...]
    replaced: Collection[str]
    is_full_lto: bool
    is_quiet: bool = False

    @property
    def has_extras(self) -> bool:
        return any(_LINKER_EXTRA.match(one[-1]) for one in self.settings)

    @property
    def features(self) -> str:
        return ",".join(found[1] for one in self.settings if (found := _LINKER_FEATURES.fullmatch(one[-1])))

    @property
    def naming_functions(self) -> "Lld":
        return self

    def measuring(self, bitcode: Path, output: Path) -> Job:
        bare = replace(self, settings=tuple(one for one in self.settings if not _LINKER_EXTRA.match(one[-1])))
        return bare.exactly(bitcode, str(output)).plus(f"-plugin-opt=-pass-remarks-analysis={_REMARKS}")

    def exactly(self, bitcode: Path, output: str) -> Job:
        first = next(at for at, one in enumerate(self.settings) if one[0] in self.replaced)
        later = (one for one in self.settings[first:] if one[0] not in self.replaced)
        # The first half has chosen among the libraries' members. Left in one, the module itself would not be linked.
        placed = (*self.settings[:first], (str(bitcode),), *later)
        words = _words(one for one in placed if one[0].lstrip("-") not in ("start-lib", "end-lib"))
        # Of the optimiser's pipeline only this pass is left to run. Each run of it can change the machine code.
        passes = "--lto-newpm-passes=" + ("amdgpu-lower-module-lds" if self.is_full_lto else "verify")
        # The remarks of several partitions would come mixed, and the code that is delivered must be what was measured.
        return Job((self.program, *words, passes, "--lto-partitions=1", "-o", output))


def _words(listed: Iterable[Setting]) -> list[str]:
    return [word for setting in listed for word in setting]
