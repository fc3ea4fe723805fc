"""What one run of `ldslower cc` knows, and shares with the process that stands in for lld."""

import os
import pickle
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from ldslower.builds.compiler import processes
from ldslower.builds.compiler.jobs import LINKERS, Job
from ldslower.errors import LowerError, printable
from ldslower.options import Options
from ldslower.report.forms import Form

if TYPE_CHECKING:
    from ldslower.simulate.launch import Launch

_SAVED = "build.pickle"
_WARNED = "warned"
# In earlier versions the backend ignores the addresses that a module gives its LDS variables.
_OLDEST_LLVM = 17


@dataclass(frozen=True)
class Request:
    """The options before the `--`."""

    options: Options
    report_dir: str | None = None
    report_form: Form = "json"
    verbose: bool = False
    lint: bool = False
    lint_ignore: tuple[str, ...] = ()
    lint_errors: bool = False

    @property
    def needs_launches_first(self) -> bool:
        """Must the host code be read before the device code is laid out? Lint alone can wait until the end."""
        return bool(self.options.launches) or self.options.relayout or self.report_dir is not None

    @property
    def must_lower(self) -> bool:
        """Must the build fail, and not go on without ldslower, where a module cannot be lowered?"""
        options = self.options
        return options.zero_init or options.min_occupancy is not None or options.max_lds is not None


@dataclass(frozen=True)
class Build:
    """One compiler command on its way through."""

    request: Request
    folder: Path
    """Private, and removed at the end. All temporary files lie in it, the compiler's too."""
    outputs: tuple[str, ...]
    """The files that the command makes. There are several if it compiles several sources and does not link."""
    tools: Path
    """The folder of the toolchain's programs."""
    linkers: Mapping[str, str]
    """By the name under which the compiler looks for lld, the program that it would have found."""
    version: int | None
    """clang's major version, if it printed one."""
    launches: tuple[tuple[str, tuple["Launch", ...]], ...] = ()
    """Each kernel's symbol, with the launches that the host code makes."""

    @property
    def output(self) -> str:
        """The last of the outputs, after which reports are named."""
        return self.outputs[-1]

    def report_stem(self, name: str) -> str:
        """A rebuild replaces its own report, but not that of a file of the same name in another folder."""
        import hashlib

        return f"{name[:48]}-{hashlib.sha256(os.fsencode(Path(self.output).absolute())).hexdigest()[:8]}"

    def save(self) -> None:
        (self.folder / _SAVED).write_bytes(pickle.dumps(self))

    @staticmethod
    def load(folder: Path) -> "Build":
        build: Build = pickle.loads((folder / _SAVED).read_bytes())
        return build

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def tool(self, name: str) -> str:
        """Only the compiler's own LLVM is sure to read and write its bitcode."""
        llc = self.request.options.llc
        folders = [self.tools, *([Path(shutil.which(llc) or llc).resolve().parent] if llc else [])]
        for folder in reversed(folders):
            if found := shutil.which(name, path=str(folder)):
                return found
        raise LowerError(f"there is no {name} in {self.tools}; install the compiler's LLVM tools, or give --llc")

    def check_version(self) -> None:
        if self.version is not None and self.version < _OLDEST_LLVM:
            raise LowerError(f"the compiler is clang {self.version}, and ldslower needs {_OLDEST_LLVM} or later")

    def new_log(self) -> IO[bytes]:
        """A file to which this process and its children can write in turn."""
        return (self.new_folder() / "messages").open("a+b", buffering=0)

    def capture(self, job: Job) -> tuple[int, bytes]:
        """Returns the exit status, and all that the job printed."""
        with self.new_log() as log:
            status = processes.run(self._command(job), stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            log.seek(0)
            return status, log.read()

    def run(self, job: Job, log: IO[bytes]) -> None:
        if status := processes.run(self._command(job), stdin=subprocess.DEVNULL, stderr=log):
            raise LowerError(f"{job.name} ended with status {status}")

    def run_tool(self, name: str, *arguments: str | Path) -> None:
        status, printed = self.capture(Job((self.tool(name), *map(str, arguments))))
        if status != 0:
            raise LowerError(f"{name} failed: {os.fsdecode(printed).strip()}")

    def _command(self, job: Job) -> list[str]:
        """A link's arguments go into a file, since there may be more of them than a command line holds."""
        if job.name not in LINKERS:
            return list(job.words)
        start, path = 3 if job.words[1] == "-flavor" else 1, self.new_folder() / "arguments"
        quoted = ('"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"' for word in job.words[start:])
        path.write_bytes(os.fsencode("\n".join(quoted)))
        return [*job.words[:start], f"@{path}"]

    def conclude_without_us(self, status: int, cause: LowerError) -> int:
        """Reports why ldslower gave up. `status` is that of the plain command, which has been run in its place."""
        if status == 0:
            self.warn(str(cause))
        elif self.request.verbose:
            tell("note", f"the compiler ran without ldslower: {cause}")
        return status

    def warn(self, reason: str) -> None:
        """Says that device code gets into the output as the compiler alone would make it."""
        (self.folder / _WARNED).touch()
        tell("warning", f"device code in {', '.join(self.outputs)} did not pass through ldslower: {reason}")

    @property
    def has_warned(self) -> bool:
        return (self.folder / _WARNED).exists()


@contextmanager
def file_errors() -> Iterator[None]:
    """Turns an `OSError`, such as that of a full disk, into a message for the user."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        place = error.filename or f"a temporary file in {os.environ.get('TMPDIR', 'the system folder')}"
        raise LowerError(f"cannot write {place}: {error.strerror}") from None


def remove_output(path: str) -> None:
    """Removes only a regular file: not /dev/null, nor the name of an open descriptor such as /dev/stdout."""
    from ldslower.toolchain.storage import descriptor_of

    if path != "-" and Path(path).is_file() and descriptor_of(path) is None:
        Path(path).unlink()


def tell(kind: str, message: str) -> None:
    click.echo(f"ldslower: {kind}: {printable(message)}", err=True)
