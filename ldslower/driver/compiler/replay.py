"""Runs a command's jobs one by one, with ldslower between the optimiser and the code generator."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from ldslower.driver.compiler import link, marks, processes
from ldslower.driver.compiler.build import Build
from ldslower.driver.compiler.jobs import Job, with_flag
from ldslower.errors import LowerError

# The first half has linked these libraries and written these files. The second must not do either again.
_DONE_ALREADY = (
    "-mlink-builtin-bitcode",
    "-mlink-bitcode-file",
    "-dependency-file",
    "-header-include-file",
    "-serialize-diagnostic-file",
    "-opt-record-file",
    "-ftime-trace=",
    "-fembed-offload-object=",
)


class _SourceError(Exception):
    """A compile job has found errors in the source, and has said all there is to say."""


def replay(build: Build, command: Sequence[str], jobs: Sequence[Job], environment: Mapping[str, str]) -> int:
    """Returns the exit status. Messages are held back until it is clear that the jobs will not have to run again."""
    with (build.folder / "messages").open("a+b", buffering=0) as log:
        try:
            # This gives the driver's own warnings, and the files that it writes by itself.
            _run(with_flag(command, "-fdriver-only"), environment, log)
            for job in jobs:
                _run_job(build, _in_colour(job, command), environment, log)
            status = 0
        except _SourceError:
            status = 1
        except LowerError as error:
            # The compiler alone gives its own verdict in its own words, with places in the source.
            status = processes.run(command, has_children=True) if _can_run_again(build, jobs) else None
            if status is None:
                _show(log)
                raise
            if status == 0:
                build.warn(str(error))
            return status
        _show(log)
        return status


def _can_run_again(build: Build, jobs: Sequence[Job]) -> bool:
    return not build.request.has_limits and not any(job.is_compile and job.words[-1] == "-" for job in jobs)


def _show(log: IO[bytes]) -> None:
    log.seek(0)
    shutil.copyfileobj(log, sys.stderr.buffer)
    sys.stderr.flush()


def _in_colour(job: Job, command: Sequence[str]) -> Job:
    """The driver saw no terminal when it listed the jobs."""
    is_chosen = any("color" in word for word in command if word.startswith("-f")) or os.environ.get("NO_COLOR")
    if job.is_compile and sys.stderr.isatty() and os.environ.get("TERM", "dumb") != "dumb" and not is_chosen:
        return Job((*job.words[:2], "-fcolor-diagnostics", *job.words[2:]))
    return job


def _run_job(build: Build, job: Job, environment: Mapping[str, str], log: IO[bytes]) -> None:
    if job.generates_device_code:
        _compile_in_halves(build, job, environment, log)
    elif job.is_compile:
        _compile(job, job.value("-o"), environment, log)
    elif job.is_device_link:
        if link.link(build, job, log) != 0:
            raise LowerError(f"{job.name} failed")
    else:
        _run(job.words, environment, log)


def _run(words: Sequence[str], environment: Mapping[str, str], log: IO[bytes]) -> None:
    if status := processes.run(words, environment, stdin=subprocess.DEVNULL, stderr=log, has_children=True):
        raise LowerError(f"{Path(words[0]).name} ended with status {status}")


def _compile(job: Job, output: str, environment: Mapping[str, str], log: IO[bytes]) -> None:
    status = processes.run(job.words, environment, stderr=log)
    if status == 1:
        # The driver leaves no earlier result where a build tool might take it for this one.
        if output != "-" and Path(output).is_file():
            Path(output).unlink()
        raise _SourceError
    if status != 0:
        raise LowerError(f"{job.name} ended with status {status}")


def _compile_in_halves(build: Build, job: Job, environment: Mapping[str, str], log: IO[bytes]) -> None:
    """Both halves keep the job's own flags, so that the optimiser and the code generator work as they would have."""
    folder, output = build.new_folder(), job.value("-o")
    optimised, generated = folder / "optimised.bc", folder / "generated"
    # The driver ends every compile job with `-x LANGUAGE FILE`.
    flags, source = Job(job.words[:-3]).without(["-o"]), job.words[-3:]
    first = ["-emit-llvm-bc" if word in ("-S", "-emit-obj") else word for word in flags.words]
    _compile(Job((*first, "-emit-llvm-uselists", "-o", str(optimised), *source)), output, environment, log)

    from ldslower.driver.compiler.device import lower_bitcode

    # Without relocatable device code, each HIP file becomes a code object of its own.
    is_final = "-fcuda-is-device" in job.words and "-fgpu-rdc" not in job.words
    lowered = lower_bitcode(build, optimised, job.value("-main-file-name"), job.value("-target-cpu"), is_final)
    second = (*flags.without(_DONE_ALREADY).words, "-disable-llvm-passes", "-o", str(generated))
    _run((*second, "-x", "ir", str(lowered)), environment, log)
    if "-emit-obj" in job.words:
        marks.mark_object(build, generated)
    else:
        marks.mark_assembly(generated)
    _deliver(generated, output)


def _deliver(path: Path, output: str) -> None:
    try:
        if output == "-":
            sys.stdout.buffer.write(path.read_bytes())
            sys.stdout.flush()
        else:
            Path(output).write_bytes(path.read_bytes())
    except OSError as error:
        raise LowerError(f"cannot write {output}: {error.strerror}") from None
