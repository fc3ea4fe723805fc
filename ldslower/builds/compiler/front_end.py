"""Runs a command's compile jobs only as far as IR with line tables, and writes none of the command's files."""

import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ldslower.builds.compiler import linker_inputs, processes
from ldslower.builds.compiler.jobs import Job, list_jobs
from ldslower.builds.compiler.settings import Names
from ldslower.builds.host.launches import HostCode, read_host
from ldslower.errors import LowerError
from ldslower.toolchain import storage

# The driver writes these files itself, or cuts the compile into steps that pass on files in the user's folder.
_OF_THE_DRIVER = Names("""
    -MJ: -MJ* -gen-cdb-fragment-path: -save-temps --save-temps -save-temps=* --save-temps=* -no-integrated-cpp
""")
# These name a further output, an input that an earlier job would have made or another action, or they hide true paths.
_LEFT_OUT = Names("""
    -o: -dependency-file: -MT: -MP -MV -sys-header-deps -module-file-deps -header-include-file: -dependency-dot:
    -serialize-diagnostic-file: -diagnostic-log-file: -opt-record-file: -opt-record-format: -opt-record-passes:
    -split-dwarf-file: -split-dwarf-output: -stack-usage-file: -ftime-trace* -stats-file=* -coverage-notes-file=*
    -coverage-data-file=* -fthin-link-bitcode=* -fcuda-include-gpubinary: -fembed-offload-object=* -flto -flto=*
    -flto-unit -fwhole-program-vtables -fvirtual-function-elimination -fsplit-lto-unit -funified-lto -ffat-lto-objects
    -S -emit-obj -emit-llvm -emit-llvm-bc -emit-llvm-uselists -fcolor-diagnostics -debug-info-kind=line-directives-only
    -fdebug-prefix-map=* -fdebug-compilation-dir=* -fdebug-compilation-dir:
""")
# A short loop over the sizes of a group, or over kernels, is unrolled so that each trip is a launch site.
_UNROLLING = "-unroll-threshold=4000 -unroll-full-max-count=12 -unroll-runtime=false -unroll-allow-partial=false"
_FOLDING = ("-O2", "-funroll-loops", *(word for option in _UNROLLING.split() for word in ("-mllvm", option)))
_HEADERS = "headers"
_HOST_MODULE_OF_OPENMP = "-fopenmp-host-ir-file-path"


@dataclass(frozen=True)
class Source:
    """One source file, with the jobs that compile it. Files that they name are relative to the working folder."""

    devices: tuple[Job, ...]
    """One for each processor."""
    host: Job | None
    folder: Path
    """For temporary files."""

    @property
    def path(self) -> str:
        # The driver ends every compile job with `-x LANGUAGE FILE`.
        return (self.host or self.devices[0]).words[-1]

    @property
    def is_hip(self) -> bool:
        return self.host is not None and self.host.words[-2].startswith("hip")

    def device_module(self, job: Job) -> str:
        """The optimised module of one of `devices`."""
        if self.host and (needed := job.value(_HOST_MODULE_OF_OPENMP)):
            _run(_stripped(self.host, "-emit-llvm-bc", "-disable-llvm-passes", "-o", needed), self.folder)
        return _emitted(job, self.folder, "-header-include-file", str(self.folder / _HEADERS))

    def may_mention(self, names: Collection[str]) -> bool:
        """Is one of these words in the source, or in a header of its own?"""
        listed = self.folder / _HEADERS
        if names and self.host and self.is_hip and not listed.exists():
            _run(_stripped(self.host, "-Eonly", "-header-include-file", str(listed)), self.folder)
        paths = {self.path, *(os.fsdecode(listed.read_bytes()).splitlines() if listed.exists() else ())}
        return mentions(paths, names) or (bool(names) and not all(Path(path).is_file() for path in paths))

    def host_code(self, dump: Path | None = None) -> HostCode:
        """`dump` holds the host module as the front end made it, if the build has left one."""
        if self.host is None or not self.is_hip:
            return HostCode()
        text = storage.read_module(str(dump)) if dump else _emitted(self.host, self.folder, "-disable-llvm-passes")
        return read_host(text, self._optimised)

    def _optimised(self, text: str) -> str:
        """The compiler itself does this, since no other LLVM is sure to read its IR."""
        assert self.host is not None
        given = Path(tempfile.mkdtemp(dir=self.folder), "host.ll")
        storage.write_all({str(given): text})
        flags = "-cc1", "-triple", self.host.value("-triple"), *_FOLDING
        return _emitted(Job((self.host.words[0], *flags, "-x", "ir", str(given))), self.folder)


def sources_of(command: Sequence[str], folder: Path) -> list[Source] | None:
    """The sources that have device code or are HIP. None if the compiler refuses the command, or is not a clang."""
    jobs = list_jobs(without_files(command), os.environ | {"TMPDIR": str(folder)}).jobs
    sources = []
    for path in dict.fromkeys(job.words[-1] for job in jobs if job.is_compile and not _reads(job, folder)):
        own = [job for job in jobs if job.is_compile and job.words[-1] == path]
        host = next((job for job in own if not job.is_for_device and "-fcuda-is-device" not in job.words), None)
        source = Source(tuple(job for job in own if job.is_for_device), host, folder)
        sources += [source] if source.devices or source.is_hip else []
    return sources if jobs else None


def mentions(paths: Collection[str], names: Collection[str]) -> bool:
    """Is one of these words in one of those files that are there?"""
    pattern = re.compile(rb"\b(?:%b)\b" % b"|".join(re.escape(os.fsencode(name)) for name in names))
    return bool(names) and any(Path(path).is_file() and pattern.search(Path(path).read_bytes()) for path in paths)


def may_have_lds(text: str) -> bool:
    """False is certain for what clang prints. Its data layout spells the address space in another way."""
    return "addrspace(3)" in text


def without_files(command: Sequence[str]) -> list[str]:
    return _without(linker_inputs.expanded(command), _OF_THE_DRIVER)


def _has_lines(job: Job) -> bool:
    return any(word.startswith("-debug-info-kind=") and word not in _LEFT_OUT for word in job.words)


def _reads(job: Job, folder: Path) -> bool:
    """Is its input what another job makes?"""
    return job.words[-1].startswith(str(folder))


def _without(words: Sequence[str], names: Names) -> list[str]:
    kept, remaining = [], iter(words)
    for word in remaining:
        if word in names.with_value:
            next(remaining, None)
        elif word not in names:
            kept.append(word)
    return kept


def _stripped(job: Job, *flags: str) -> Job:
    return Job((*_without(job.words[:-3], _LEFT_OUT), "-w", *flags, *job.words[-3:]))


def _emitted(job: Job, folder: Path, *flags: str) -> str:
    output = Path(tempfile.mkdtemp(dir=folder), "module.ll")
    lines = () if _has_lines(job) else ("-debug-info-kind=line-tables-only", "-dwarf-version=5")
    here = f"-fdebug-compilation-dir={Path.cwd()}"
    _run(_stripped(job, *lines, here, *flags, "-emit-llvm", "-o", str(output)), folder)
    text = storage.read_module(str(output))
    output.unlink()
    return text


def _run(job: Job, folder: Path) -> None:
    with tempfile.TemporaryFile(dir=folder) as log:
        if status := processes.run(job.words, stdin=subprocess.DEVNULL, stdout=log, stderr=log):
            log.seek(0)
            raise LowerError(first_error(os.fsdecode(log.read())) or f"{job.name} ended with status {status}")


def first_error(printed: str) -> str:
    return next((line for line in printed.splitlines() if "error: " in line), "")
