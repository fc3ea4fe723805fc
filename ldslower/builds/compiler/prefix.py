"""Decides what a compiler command needs, and sees it through."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from ldslower.builds.compiler import missed, processes, replay, stand_in
from ldslower.builds.compiler.build import Build, Request, file_errors, tell
from ldslower.builds.compiler.jobs import LINKERS, Job, Listing, list_jobs
from ldslower.toolchain import stopping

_MAKES_NO_CODE = frozenset(["-E", "-M", "-MM", "-###", "-fsyntax-only", "--version", "--help", "-dumpversion"])
_ASKS_FOR_DEVICE = re.compile(r"--offload-arch=gfx|-foffload=amdgcn")
_CRASH_FOLDER = "CLANG_CRASH_DIAGNOSTICS_DIR"


def run(command: Sequence[str], request: Request) -> NoReturn:
    """Ends with the compiler's exit status. With no link and no device code, this process becomes the compiler."""
    # The word after `-Xlinker` and its like is for another program.
    if any(word in _MAKES_NO_CODE and not last.startswith("-X") for last, word in pairwise(command)):
        processes.become(command)
    with file_errors(), _private_folder() as folder:
        status = _run_in(folder, command, request)
    if status is None:
        processes.become(command)
    stopping.leave(status)


@contextmanager
def _private_folder() -> Iterator[Path]:
    """A temporary folder. It is kept if clang crashes, because clang leaves the script that reproduces that there."""
    folder = None
    try:
        with stopping.uninterrupted():
            folder = Path(tempfile.mkdtemp(prefix="ldslower-")).absolute()
        yield folder
    finally:
        with stopping.uninterrupted():
            if folder is not None and not any(folder.glob("*.sh")):
                shutil.rmtree(folder, ignore_errors=True)


def _run_in(folder: Path, command: Sequence[str], request: Request) -> int | None:
    """Returns None, having run nothing, if the compiler can do all the work by itself."""
    environment = os.environ | {"TMPDIR": str(folder)}
    # Where this variable is set, clang puts its ordinary temporary files there too, and only its driver removes them.
    listing = list_jobs(command, {name: value for name, value in environment.items() if name != _CRASH_FOLDER})
    if not (jobs := listing.jobs):
        return _run_unlisted(command)
    build = _describe(listing, folder, request)
    if any(job.is_compile and job.value("-triple").startswith("spirv64-amd") for job in jobs):
        build.warn("SPIR-V becomes machine code only when the program runs")
    if any(job.is_linker_wrapper and "--embed-bitcode" in job.words for job in jobs) and not request.must_lower:
        build.warn("with -fopenmp-target-jit it becomes machine code only when the program runs")
        return None
    if any(job.generates_device_code or job.is_device_link or job.is_linker_wrapper for job in jobs):
        run_jobs = _run_with_host_code if request.lint or request.needs_launches_first else _run_jobs
        status = run_jobs(build, command, jobs, environment)
    elif any(job.is_for_device for job in jobs):
        missed.tell_of_later_link(build)
        return None
    elif jobs[-1].is_compile:
        return None
    else:
        status = processes.run(command, has_children=True)
    if status == 0:
        missed.warn_of_finished_code(build, jobs)
    return status


def _run_jobs(build: Build, command: Sequence[str], jobs: Sequence[Job], environment: dict[str, str]) -> int:
    if any(job.generates_device_code for job in jobs):
        return replay.replay(build, command, jobs, environment | stand_in.install(build))
    return processes.run(command, environment | stand_in.install(build), has_children=True)


def _run_with_host_code(build: Build, command: Sequence[str], jobs: Sequence[Job], environment: dict[str, str]) -> int:
    from ldslower.builds.compiler import launch_sites, linting

    sources = launch_sites.Sources(build, command)
    if build.request.needs_launches_first:
        status = _run_jobs(sources.advised(), command, jobs, environment)
    else:
        status = _run_jobs(build, command, sources.with_dump(jobs), environment)
    if status != 0:
        return status
    status = linting.lint(build, sources) if build.request.lint else 0
    sources.tell_of_failures()
    return status


def _run_unlisted(command: Sequence[str]) -> int | None:
    if not any(map(_ASKS_FOR_DEVICE.match, command)):
        return None
    if (status := processes.run(command, has_children=True)) == 0 and Job(tuple(command)).value("-o"):
        cause = f"{command[0]} lists no jobs for -###, as clang does"
        tell("warning", f"device code did not pass through ldslower: {cause}")
    return status


def _describe(listing: Listing, folder: Path, request: Request) -> Build:
    jobs = listing.jobs
    first = next((job for job in jobs if job.is_compile or job.is_linker_wrapper or job.is_device_link), None)
    tools = Path(shutil.which(first.words[0]) or first.words[0]).resolve().parent if first else listing.folder
    linkers = {name: shutil.which(name, path=str(tools)) or name for name in LINKERS}
    for job in jobs:
        for word in (job.words[0], *(word for word in job.words if word.startswith("--linker-path="))):
            if (path := Path(word.removeprefix("--linker-path="))).name in LINKERS:
                linkers[path.name] = str(path)
    read = {word.removeprefix("-input=") for job in jobs for word in job.without(["-o"]).words}
    finals = [job.output for job in jobs[:-1] if job.output not in read and not job.output.startswith(str(folder))]
    outputs = (*filter(None, finals), jobs[-1].output or "the output")
    return Build(request, folder, outputs, tools, linkers, listing.version)
