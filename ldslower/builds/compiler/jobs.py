"""The jobs that a clang command stands for, as `clang -###` prints them."""

import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ldslower.toolchain import stopping

LINKERS = ("lld", "ld.lld")

_RECORDS = ("-record-command-line", "-dwarf-debug-flags")
_WORD = re.compile(r' "((?:[^"\\]|\\.)*)"', re.DOTALL)
_JOB = re.compile(rf"^(?:{_WORD.pattern})+$", re.DOTALL | re.MULTILINE)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ERROR = re.compile(r"^\S+: .{0,16}error: ", re.MULTILINE)
_VERSION = re.compile(r"\bclang version (\d+)")
_FOLDER = re.compile(r"^InstalledDir: (.*)", re.MULTILINE)
_PROCESSOR = re.compile(r"--?plugin-opt=mcpu=(gfx.*)")


@dataclass(frozen=True)
class Job:
    """One program, followed by its arguments."""

    words: tuple[str, ...]

    @property
    def name(self) -> str:
        return Path(self.words[0]).name

    def value(self, flag: str) -> str:
        """The word after the last `flag`, or nothing."""
        return next((self.words[at] for at in range(len(self.words) - 1, 0, -1) if self.words[at - 1] == flag), "")

    def without(self, flags: Collection[str]) -> "Job":
        """Drops each of `flags` with its value, which is the next word unless the flag ends in `=`."""
        joined = tuple(flag for flag in flags if flag.endswith("="))
        pairs = zip(("", *self.words), self.words, strict=False)
        return Job(
            tuple(
                word for last, word in pairs if last not in flags and word not in flags and not word.startswith(joined)
            )
        )

    def plus(self, *words: str) -> "Job":
        return Job((*self.words, *words))

    def with_locations(self) -> "Job":
        """Has a compile to an object keep source lines in its IR, without writing any into the object.

        clang does that for the sake of remarks, so this asks for those of a pass with no name.
        """
        if "-emit-obj" not in self.words or any(
            word.startswith(("-Rpass", "-debug-info-kind=")) for word in self.words
        ):
            return self
        return Job((*self.words[:2], "-Rpass=^$", *self.words[2:]))

    @property
    def output(self) -> str:
        bundles = (word.removeprefix("-output=") for word in self.words if word.startswith("-output="))
        return self.value("-o") or next(bundles, "")

    @property
    def is_compile(self) -> bool:
        return self.words[1:2] == ("-cc1",)

    @property
    def is_for_device(self) -> bool:
        return self.is_compile and self.value("-triple").startswith(("amdgcn", "amdgpu"))

    @property
    def generates_device_code(self) -> bool:
        # Of several actions the last counts, and `-Xclang` can add one.
        actions = [word for word in self.words if word in ("-S", "-E", "-fsyntax-only") or word.startswith("-emit-")]
        actions = [action for action in actions if action != "-emit-llvm-uselists"]
        return self.is_for_device and actions[-1:] in (["-S"], ["-emit-obj"])

    @property
    def linked_processor(self) -> str:
        return next((found[1] for word in reversed(self.words) if (found := _PROCESSOR.fullmatch(word))), "")

    @property
    def is_device_link(self) -> bool:
        return not self.is_compile and (bool(self.linked_processor) or self.value("-m") == "elf64_amdgpu")

    @property
    def is_linker_wrapper(self) -> bool:
        """The new offload driver leaves device links to this program, which starts clang and lld by itself."""
        return self.name.startswith("clang-linker-wrapper")


@dataclass(frozen=True)
class Listing:
    """What the compiler says that it would do. There are no jobs if it refuses the command, or is not a clang."""

    jobs: tuple[Job, ...] = ()
    version: int | None = None
    folder: Path = Path()
    """Where the compiler is installed."""


def list_jobs(command: Sequence[str], environment: Mapping[str, str]) -> Listing:
    # In a file on a full disk, the list could end early.
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "close_fds": False}
    with stopping.child(with_flag(command, "-###"), has_children=True, env=environment, **streams) as process:
        printed, status = os.fsdecode(process.communicate()[1]), process.returncode
    if status != 0 or _ERROR.search(without_jobs(printed)):
        return Listing()
    lines = (_WORD.findall(line[0]) for line in _JOB.finditer(printed))
    jobs = tuple(_as_if_run([_ESCAPE.sub(r"\1", word) for word in words]) for words in lines)
    version, folder = _VERSION.search(printed), _FOLDER.search(printed)
    return Listing(jobs, int(version[1]) if version else None, Path(folder[1] if folder else ""))


def _as_if_run(words: Sequence[str]) -> Job:
    """The command line that a job records in its output must not have our `-###`."""
    pairs = zip(("", *words), words, strict=False)
    return Job(tuple(word.replace(" -###", "") if last in _RECORDS else word for last, word in pairs))


def without_jobs(printed: str) -> str:
    return re.sub(rf"{_JOB.pattern}\n", "", printed, flags=_JOB.flags)


def with_flag(command: Sequence[str], flag: str) -> list[str]:
    """The flag goes last, as the command may start with a launcher, but before a `--`, which only files follow."""
    end = command.index("--") if "--" in command else len(command)
    return [*command[:end], flag, *command[end:]]
