"""Decides what a compiler command needs, and sees it through."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ldslower.driver.compiler import marks, processes, replay, stand_in
from ldslower.driver.compiler.build import Build, Request, tell
from ldslower.driver.compiler.jobs import LINKERS, Job, list_jobs

_MAKES_NO_CODE = frozenset(["-E", "-M", "-MM", "-###", "-fsyntax-only", "--version", "--help", "-dumpversion"])
_ASKS_FOR_DEVICE = re.compile(r"--offload-arch=gfx|-foffload=amdgcn")
_LAUNCHER = re.compile(rb"^CMAKE_\w+_(COMPILER|LINKER)_LAUNCHER:\w+=.*ldslower", re.MULTILINE)


def run(command: Sequence[str], request: Request) -> NoReturn:
    """Ends with the compiler's exit status. A command that generates no device code replaces this process."""
    # The word after `-Xlinker` and its like is for another program.
    if any(word in _MAKES_NO_CODE and not last.startswith("-X") for last, word in zip(command, command[1:])):  # noqa: B905, RUF007
        processes.become(command)
    with processes.stoppable(), tempfile.TemporaryDirectory(prefix="ldslower-") as folder:
        status = _run_in(Path(folder).absolute(), command, request)
    if status is None:
        processes.become(command)
    processes.leave(status)


def _run_in(folder: Path, command: Sequence[str], request: Request) -> int | None:
    """Returns None, having run nothing, if the compiler can do all the work by itself."""
    crashes = {"CLANG_CRASH_DIAGNOSTICS_DIR": tempfile.gettempdir()}
    environment = crashes | os.environ | {"TMPDIR": str(folder)}
    jobs = list_jobs(command, environment)
    if not jobs:
        return _run_unlisted(command)
    build = _describe(jobs, folder, request)
    if any(job.is_compile and job.value("-triple").startswith("spirv64-amd") for job in jobs):
        build.warn("SPIR-V becomes machine code only when the program runs")
    if not any(job.generates_device_code or job.is_device_link or job.is_linker_wrapper for job in jobs):
        if any(job.is_for_device for job in jobs):
            _note_later_link(build)
        elif not jobs[-1].is_compile:
            _warn_of_finished_code(build, jobs)
        return None
    environment |= stand_in.install(build)
    if any(job.generates_device_code for job in jobs):
        status = replay.replay(build, command, jobs, environment)
    else:
        status = processes.run(command, environment, has_children=True)
    if status == 0 and not build.has_warned and marks.has_unmarked_code(build.output):
        _warn_of_finished_code(build, jobs)
        if not build.has_warned:
            build.warn(_why_unseen(jobs))
    return status


def _run_unlisted(command: Sequence[str]) -> int | None:
    if not any(map(_ASKS_FOR_DEVICE.match, command)):
        return None
    if (status := processes.run(command, has_children=True)) == 0 and Job(tuple(command)).value("-o"):
        tell(
            "warning", f"device code did not pass through ldslower: {command[0]} lists no jobs for -###, as clang does"
        )
    return status


def _describe(jobs: Sequence[Job], folder: Path, request: Request) -> Build:
    last = jobs[-1]
    output = next((word.removeprefix("-output=") for word in last.words if word.startswith("-output=")), "")
    first = next((job for job in jobs if job.is_compile or job.is_linker_wrapper or job.is_device_link), last)
    tools = Path(shutil.which(first.words[0]) or first.words[0]).resolve().parent
    linkers = {name: shutil.which(name, path=str(tools)) or name for name in LINKERS}
    for job in jobs:
        for word in (job.words[0], *(word for word in job.words if word.startswith("--linker-path="))):
            if (path := Path(word.removeprefix("--linker-path="))).name in LINKERS:
                linkers[path.name] = str(path)
    return Build(request, folder, last.value("-o") or output or "the output", tools, linkers)


def _warn_of_finished_code(build: Build, jobs: Sequence[Job]) -> None:
    """Shared libraries are left out, since their code does not get into the output."""
    made = {job.value("-o") for job in jobs}
    inputs = dict.fromkeys(word for word in jobs[-1].words[1:] if word.endswith((".o", ".a")) and word not in made)
    for path in filter(marks.has_unmarked_code, inputs):
        build.warn(f"{path} was compiled without `ldslower cc`, and holds finished machine code")


def _why_unseen(jobs: Sequence[Job]) -> str:
    if any(job.is_linker_wrapper and any(word.startswith("--opt-level=") for word in job.words) for job in jobs):
        return "this clang's linker wrapper generates the code by itself; use a newer clang or the old offload driver"
    return "it came as assembly or machine code, or the compiler used a linker that ldslower could not stand in for"


def _note_later_link(build: Build) -> None:
    """CMake's compiler launcher does not apply to links, so that ldslower would never hear of this code again."""
    caches = (folder / "CMakeCache.txt" for folder in (Path.cwd(), *Path.cwd().parents))
    cache = next((path for path in caches if os.access(path, os.R_OK)), None)
    message = f"the device code in {build.output} stays bitcode, and is laid out only if its link has the prefix too"
    if cache and set(_LAUNCHER.findall(cache.read_bytes())) == {b"COMPILER"}:
        tell("warning", f"{message}; set CMake's linker launcher as well as its compiler launcher")
    elif build.request.verbose:
        tell("note", message)
