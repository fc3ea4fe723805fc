"""The second half of a job: the compiler's or the linker's own code generator, run on a module of our choice."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ldslower.driver.compiler.jobs import Job

_REMARKS = "kernel-resource-usage"

# The first half has linked these libraries and written these files. The second must not do either again.
_DONE_ALREADY = (
    "-mlink-builtin-bitcode",
    "-mlink-bitcode-file",
    "-dependency-file",
    "-header-include-file",
    "-serialize-diagnostic-file",
    "-ftime-trace=",
    "-fembed-offload-object=",
)
_COMPILER_EXTRAS = (
    "-Rpass-analysis=",
    "-opt-record-file",
    "-split-dwarf-file",
    "-split-dwarf-output",
    "-stack-usage-file",
)
_LINKER_EXTRA = re.compile(r"-Map|save-temps|opt-remarks|pass-remarks|emit-asm|obj-path")


class Generator(Protocol):
    """Spells the commands that make machine code of a bitcode file."""

    @property
    def has_extras(self) -> bool:
        """Did the user ask for messages or files that a measuring run does not give as they should be?"""

    @property
    def is_quiet(self) -> bool:
        """Did the user turn off the warnings that a measuring run prints all the same?"""

    @property
    def is_full_lto(self) -> bool:
        """Does LLVM's own LDS pass run before the code generator, and then again within it?"""

    def measuring(self, bitcode: Path, output: Path) -> Job:
        """Generates the code, and prints each kernel's figures as remarks."""

    def exactly(self, bitcode: Path, output: str) -> Job:
        """Generates the code with the user's own flags and no others."""


@dataclass(frozen=True)
class Clang:
    """A compile job, without its input and output."""

    flags: Job
    is_full_lto: bool = False

    @property
    def has_extras(self) -> bool:
        return self.flags.without(_COMPILER_EXTRAS) != self.flags or "-Rpass-analysis" in self.flags.words

    @property
    def is_quiet(self) -> bool:
        return "-w" in self.flags.words

    def measuring(self, bitcode: Path, output: Path) -> Job:
        flags = self.flags.without(_COMPILER_EXTRAS).plus(f"-Rpass-analysis={_REMARKS}", "-fmessage-length=0")
        if self.is_quiet:
            # A warning is the only sign that the backend has turned a use of LDS into a trap.
            flags = Job(tuple(word for word in flags.words if word != "-w" and not word.startswith("-Werror")))
        return Clang(flags).exactly(bitcode, str(output))

    def exactly(self, bitcode: Path, output: str) -> Job:
        return self.flags.without(_DONE_ALREADY).plus("-disable-llvm-passes", "-o", output, "-x", "ir", str(bitcode))


@dataclass(frozen=True)
class Lld:
    """A link without its output. One module takes the place of `replaced`, its inputs of bitcode."""

    flags: Job
    replaced: Collection[str]
    is_full_lto: bool
    is_quiet: bool = False

    @property
    def has_extras(self) -> bool:
        return any(word.startswith("-") and _LINKER_EXTRA.search(word) for word in self.flags.words)

    def measuring(self, bitcode: Path, output: Path) -> Job:
        return self.exactly(bitcode, str(output)).plus(f"-plugin-opt=-pass-remarks-analysis={_REMARKS}")

    def exactly(self, bitcode: Path, output: str) -> Job:
        words = self.flags.words
        first = next(at for at, word in enumerate(words) if word in self.replaced)
        others = (word for word in words[first:] if word not in self.replaced)
        # Of the optimiser's pipeline only this pass is left to run. Each run of it can change the machine code.
        passes = "--lto-newpm-passes=" + ("amdgpu-lower-module-lds" if self.is_full_lto else "verify")
        # The remarks of several partitions would come mixed, and the code that is delivered must be what was measured.
        return Job((*words[:first], str(bitcode), *others, passes, "--lto-partitions=1", "-o", output))
