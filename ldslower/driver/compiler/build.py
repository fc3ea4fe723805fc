"""What one run of `ldslower cc` knows, and shares with the process that stands in for lld."""

import pickle
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import click

from ldslower.driver.compiler import processes
from ldslower.errors import LowerError, printable
from ldslower.options import Options
from ldslower.report.forms import Form

_SAVED = "build.pickle"
_WARNED = "warned"


@dataclass(frozen=True)
class Request:
    """The options before the `--`."""

    options: Options
    report_dir: str | None = None
    report_form: Form = "json"
    verbose: bool = False
    lint: bool = False

    @property
    def has_limits(self) -> bool:
        """Must the build fail, and not go on without ldslower, where a module cannot be lowered?"""
        return self.options.min_occupancy is not None or self.options.max_lds is not None


@dataclass(frozen=True)
class Build:
    """One compiler command on its way through."""

    request: Request
    folder: Path
    """Private, and removed at the end. All temporary files lie in it, the compiler's too."""
    output: str
    """The file that the command makes, which names reports and warnings."""
    tools: Path
    """The folder of the toolchain's programs."""
    linkers: Mapping[str, str]
    """By the name under which the compiler looks for lld, the program that it would have found."""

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

    def run_tool(self, name: str, *arguments: str | Path) -> None:
        with tempfile.TemporaryFile(dir=self.folder) as log:
            command = [self.tool(name), *map(str, arguments)]
            if processes.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) != 0:
                log.seek(0)
                raise LowerError(f"{name} failed: {log.readline().decode(errors='replace').strip()}")

    def warn(self, reason: str) -> None:
        """Says that device code gets into the output as the compiler alone would make it."""
        (self.folder / _WARNED).touch()
        tell("warning", f"device code in {self.output} did not pass through ldslower: {reason}")

    @property
    def has_warned(self) -> bool:
        return (self.folder / _WARNED).exists()


def tell(kind: str, message: str) -> None:
    click.echo(f"ldslower: {kind}: {printable(message)}", err=True)
