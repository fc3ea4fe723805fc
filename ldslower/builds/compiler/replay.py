"""Runs a command's jobs one by one, with ldslower between the optimiser and the code generator."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence, Set
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import IO

from ldslower.builds.compiler import link, linker_inputs, marks, processes
from ldslower.builds.compiler.build import Build, remove_output
from ldslower.builds.compiler.generators import Clang
from ldslower.builds.compiler.jobs import Job, with_flag, without_jobs
from ldslower.builds.compiler.settings import unknown
from ldslower.errors import LowerError

_REMARKS_FILE = "-opt-record-file"
# The driver does this work while it runs the jobs, or writes it where we could not mend it.
_OF_THE_DRIVER = ("-fproc-stat-report", "-gen-cdb-fragment-path", "-gen-reproducer=always", "-gen-reproducer=error")


class _SourceError(Exception):
    """A compile job has found errors in the source, and has said all there is to say."""


def replay(build: Build, command: Sequence[str], jobs: Sequence[Job], environment: Mapping[str, str]) -> int:
    """Returns the exit status. Messages are held back until it is clear that the jobs will not have to run again."""
    sources = [job.words[-1] for job in jobs if job.is_compile]
    try:
        _check(build, command, jobs)
    except LowerError as error:
        if build.request.must_lower:
            raise
        return build.conclude_without_us(processes.run(command, has_children=True), error)
    if "-" in sources:
        _store_standard_input(build)
    with build.new_log() as log:
        try:
            _run_driver(build, command, environment, log)
            status = _run_jobs(build, [_in_colour(job, command) for job in jobs], environment, log)
        except LowerError as error:
            if build.request.must_lower or not all(map(_rewind, sources)):
                processes.show(log)
                raise
            return build.conclude_without_us(processes.run(command, has_children=True), error)
        processes.show(log)
        return status


def _check(build: Build, command: Sequence[str], jobs: Sequence[Job]) -> None:
    """Refuses, before anything has run, a command that might not give the same result in halves."""
    build.check_version()
    if any(job.value("-working-directory") for job in jobs):
        raise LowerError("ldslower cannot follow -working-directory; change to that folder instead")
    words = linker_inputs.expanded(command)
    if word := next((word for word in words if word.startswith(_OF_THE_DRIVER)), None):
        raise unknown((word,))
    if (path := _database(command)) and (path == "-" or (Path(path).exists() and not Path(path).is_file())):
        raise unknown(("-MJ", path))
    for job in jobs:
        if job.generates_device_code:
            Clang.of(job)


def _database(command: Sequence[str]) -> str:
    """The file in which the driver records the command, if any."""
    words = [*linker_inputs.expanded(command), ""]
    return next((word[3:] or later for word, later in reversed(list(pairwise(words))) if word.startswith("-MJ")), "")


def _store_standard_input(build: Build) -> None:
    """Replaces standard input with a copy in a file, so that a job can read it a second time."""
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
    """Runs the driver without its jobs, to get its own warnings and the files that it writes by itself."""
    with build.new_log() as own:
        _run(with_flag(command, "-fdriver-only"), environment, own)
        own.seek(0)
        # Under `-v` it lists the jobs twice, once as `-###` does.
        log.write(os.fsencode(without_jobs(os.fsdecode(own.read()))))
    if (path := _database(command)) and Path(path).is_file():
        _replace_in(path, ', "-fdriver-only"', "")


def _replace_in(path: str, old: str, new: str) -> None:
    Path(path).write_bytes(Path(path).read_bytes().replace(os.fsencode(old), os.fsencode(new)))


def _run_jobs(build: Build, jobs: Sequence[Job], environment: Mapping[str, str], log: IO[bytes]) -> int:
    unmade: set[str] = set()
    for job in jobs:
        if unmade and not _goes_on_without(job, unmade):
            unmade.add(job.output)
            continue
        try:
            _run_job(build, job, jobs, environment, log)
        except _SourceError:
            unmade.add(job.output)
    return 1 if unmade else 0


def _goes_on_without(job: Job, unmade: Set[str]) -> bool:
    """After an error the driver still compiles the other sources, unless they are for both host and device."""
    inputs = {job.words[-1], *(word.removeprefix("-fembed-offload-object=") for word in job.words if "=" in word)}
    return job.is_compile and "-aux-triple" not in job.words and not inputs & unmade


def _in_colour(job: Job, command: Sequence[str]) -> Job:
    """Turns colours on for a terminal. The driver left them off, since it listed the jobs into a pipe."""
    is_chosen = any("color" in word for word in command if word.startswith("-f")) or os.environ.get("NO_COLOR")
    if job.is_compile and os.isatty(2) and os.environ.get("TERM", "dumb") != "dumb" and not is_chosen:
        return Job((*job.words[:2], "-fcolor-diagnostics", *job.words[2:]))
    return job


def _run_job(build: Build, job: Job, jobs: Sequence[Job], environment: Mapping[str, str], log: IO[bytes]) -> None:
    if job.generates_device_code:
        _compile_in_halves(build, job, _is_linked_alone(job, jobs), environment, log)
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


def _compile(
    job: Job, output: str, environment: Mapping[str, str], log: IO[bytes], meanwhile: Callable[[], object] | None = None
) -> None:
    status = processes.run(job.words, environment, stderr=log, meanwhile=meanwhile)
    if status == 1:
        # The driver leaves no earlier result where a build tool might take it for this one.
        remove_output(output)
        raise _SourceError
    if status != 0:
        raise LowerError(f"{job.name} ended with status {status}")


def _is_linked_alone(job: Job, jobs: Sequence[Job]) -> bool:
    """Does this command make a code object of a HIP file and nothing else, as it does without `-fgpu-rdc`?"""
    if "-fcuda-is-device" not in job.words or "-fgpu-rdc" in job.words:
        return False
    made = job.output
    for later in jobs:
        if later.words[1:2] == ("-cc1as",) and later.words[-1] == made:
            made = later.output
        elif later.is_device_link and made in later.words:
            return link.takes_only(later, made)
    return False


def _compile_in_halves(build: Build, job: Job, is_whole: bool, environment: Mapping[str, str], log: IO[bytes]) -> None:
    """The first half has all the job's flags, so that the optimiser works as it would have."""
    start = log.seek(0, os.SEEK_END)
    output, optimised = job.value("-o"), build.new_folder() / "optimised.bc"
    # The driver ends every compile job with `-x LANGUAGE FILE`.
    flags, source = Job(job.words[:-3]).without(["-o"]), job.words[-3:]
    first = flags.with_locations() if build.request.lint else flags
    first = first.plus("-emit-llvm-bc", "-emit-llvm-uselists", "-o", str(optimised), *source)
    first = Job(tuple(word for word in first.words if word not in ("-S", "-emit-obj")))
    # The planner takes some tenths of a second to load, which this process would otherwise spend waiting.
    _compile(first, output, environment, log, lambda: import_module("ldslower.builds.compiler.device"))

    from ldslower.builds.compiler.device import Optimised, lay_out

    module = Optimised(optimised, job.value("-main-file-name"), job.value("-target-cpu"), is_whole)
    second, later_remarks = Clang.of(job), optimised.with_name("remarks")
    if job.value(_REMARKS_FILE):
        second = second.plus(_REMARKS_FILE, str(later_remarks))
    laid = lay_out(build, module, second)
    # The backend's messages have their places in the source only when it runs together with the front end.
    if laid.is_as_given and (second.has_extras or laid.messages) and _rewind(source[-1]):
        log.truncate(start)
        _compile(job, output, environment, log)
        marks.mark(build, output)
    else:
        laid.deliver(output, log)
        if not second.has_extras and laid.warns_as_plain and _rewind(source[-1]):
            log.truncate(start)
            _compile(flags.plus("-o", str(optimised.with_name("unused")), *source), output, environment, log)
        link.append_remarks(later_remarks, job.value(_REMARKS_FILE))
        if Path(usage := job.value("-stack-usage-file")).is_file():
            _replace_in(usage, f"{second.input_name(laid.bitcode)}:", f"{source[-1]}:")
    laid.report()
