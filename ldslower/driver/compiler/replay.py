"""Runs a command's jobs one by one, with ldslower between the optimiser and the code generator."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import IO

from ldslower.driver.compiler import link, processes
from ldslower.driver.compiler.build import Build, remove_output
from ldslower.driver.compiler.generators import Clang
from ldslower.driver.compiler.jobs import Job, with_flag, without_jobs
from ldslower.errors import LowerError

_REMARKS_FILE = "-opt-record-file"


class _SourceError(Exception):
    """A compile job has found errors in the source, and has said all there is to say."""


def replay(build: Build, command: Sequence[str], jobs: Sequence[Job], environment: Mapping[str, str]) -> int:
    """Returns the exit status. Messages are held back until it is clear that the jobs will not have to run again."""
    sources = [job.words[-1] for job in jobs if job.is_compile]
    if "-" in sources:
        _store_standard_input(build)
    with build.new_log() as log:
        try:
            build.check_version()
            if any(job.value("-working-directory") for job in jobs):
                raise LowerError("ldslower cannot follow -working-directory; change to that folder instead")
            _run_driver(build, command, environment, log)
            status = _run_jobs(build, [_in_colour(job, command) for job in jobs], environment, log)
        except LowerError as error:
            if build.request.has_limits or not all(map(_rewind, sources)):
                processes.show(log)
                raise
            return build.conclude_without_us(processes.run(command, has_children=True), error)
        processes.show(log)
        return status


def _store_standard_input(build: Build) -> None:
    """Puts a file in its place, so that a job can be run again."""
    with build.new_log() as stored:
        if sys.stdin is not None:
            shutil.copyfileobj(sys.stdin.buffer, stored)
        stored.seek(0)
        os.dup2(stored.fileno(), 0)


def _rewind(source: str) -> bool:
    """Returns whether a job would read the same source again. From a named pipe it would read nothing."""
    if source == "-":
        os.lseek(0, 0, os.SEEK_SET)
        return True
    return not Path(source).is_fifo() and not Path(source).is_socket()


def _run_driver(build: Build, command: Sequence[str], environment: Mapping[str, str], log: IO[bytes]) -> None:
    """This gives the driver's own warnings, and the files that it writes by itself."""
    with build.new_log() as own:
        _run(with_flag(command, "-fdriver-only"), environment, own)
        own.seek(0)
        # Under `-v` it lists the jobs twice, once as `-###` does.
        log.write(os.fsencode(without_jobs(os.fsdecode(own.read()))))


def _run_jobs(build: Build, jobs: Sequence[Job], environment: Mapping[str, str], log: IO[bytes]) -> int:
    unmade: set[str] = set()
    for job in jobs:
        if unmade and not _goes_on_without(job, unmade):
            unmade.add(job.output)
            continue
        try:
            _run_job(build, job, environment, log)
        except _SourceError:
            unmade.add(job.output)
    return 1 if unmade else 0


def _goes_on_without(job: Job, unmade: Set[str]) -> bool:
    """After an error the driver still compiles the other sources, unless they are for both host and device."""
    inputs = {job.words[-1], *(word.removeprefix("-fembed-offload-object=") for word in job.words if "=" in word)}
    return job.is_compile and "-aux-triple" not in job.words and not inputs & unmade


def _in_colour(job: Job, command: Sequence[str]) -> Job:
    """The driver saw no terminal when it listed the jobs."""
    is_chosen = any("color" in word for word in command if word.startswith("-f")) or os.environ.get("NO_COLOR")
    if job.is_compile and os.isatty(2) and os.environ.get("TERM", "dumb") != "dumb" and not is_chosen:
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
        remove_output(output)
        raise _SourceError
    if status != 0:
        raise LowerError(f"{job.name} ended with status {status}")


def _compile_in_halves(build: Build, job: Job, environment: Mapping[str, str], log: IO[bytes]) -> None:
    """Both halves keep the job's own flags, so that the optimiser and the code generator work as they would have."""
    start = log.seek(0, os.SEEK_END)
    output, optimised = job.value("-o"), build.new_folder() / "optimised.bc"
    # The driver ends every compile job with `-x LANGUAGE FILE`.
    flags, source = Job(job.words[:-3]).without(["-o"]), job.words[-3:]
    first = Job(tuple("-emit-llvm-bc" if word in ("-S", "-emit-obj") else word for word in flags.words))
    _compile(first.plus("-emit-llvm-uselists", "-o", str(optimised), *source), output, environment, log)

    from ldslower.driver.compiler.device import Optimised, lower_and_generate

    # Without relocatable device code, each HIP file becomes a code object of its own.
    is_whole = "-fcuda-is-device" in job.words and "-fgpu-rdc" not in job.words
    module = Optimised(optimised, job.value("-main-file-name"), job.value("-target-cpu"), is_whole)
    later_remarks = optimised.with_name("remarks")
    second = flags.plus(_REMARKS_FILE, str(later_remarks)) if job.value(_REMARKS_FILE) else flags
    warns_as_plain = lower_and_generate(build, module, Clang(second), output, log)
    if warns_as_plain and _rewind(source[-1]):
        # The backend's warnings have their places in the source only when it runs together with the front end.
        log.truncate(start)
        _compile(flags.plus("-o", str(optimised.with_name("unused")), *source), output, environment, log)
    # `-fsave-optimization-record` wants the remarks of both halves. Only in YAML can one list follow another.
    if later_remarks.exists() and job.value("-opt-record-format") in ("", "yaml"):
        with Path(job.value(_REMARKS_FILE)).open("ab") as stream:
            stream.write(later_remarks.read_bytes())
