"""Decides what a compiler command needs, and sees it through."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from ldslower import stopping
from ldslower.driver.compiler import missed, processes, replay, stand_in
from ldslower.driver.compiler.build import Build, Request, tell
from ldslower.driver.compiler.jobs import LINKERS, Job, Listing, list_jobs

_MAKES_NO_CODE = frozenset(["-E", "-M", "-MM", "-###", "-fsyntax-only", "--version", "--help", "-dumpversion"])
_ASKS_FOR_DEVICE = re.compile(r"--offload-arch=gfx|-foffload=amdgcn")


def run(command: Sequence[str], request: Request) -> NoReturn:
    """Ends with the compiler's exit status. A command that neither links nor generates device code replaces us."""
    # The word after `-Xlinker` and its like is for another program.
    if any(word in _MAKES_NO_CODE and not last.startswith("-X") for last, word in pairwise(command)):
        processes.become(command)
    with tempfile.TemporaryDirectory(prefix="ldslower-") as folder:
        status = _run_in(Path(folder).absolute(), command, request)
    if status is None:
        processes.become(command)
    stopping.leave(status)


def _run_in(folder: Path, command: Sequence[str], request: Request) -> int | None:
    """Returns None, having run nothing, if the compiler can do all the work by itself."""
    crashes = {"CLANG_CRASH_DIAGNOSTICS_DIR": tempfile.gettempdir()}
    environment = crashes | os.environ | {"TMPDIR": str(folder)}
    listing = list_jobs(command, environment)
    if not (jobs := listing.jobs):
        return _run_unlisted(command)
    build = _describe(listing, folder, request)
    if any(job.is_compile and job.value("-triple").startswith("spirv64-amd") for job in jobs):
        build.warn("SPIR-V becomes machine code only when the program runs")
    if any(job.generates_device_code for job in jobs):
        status = replay.replay(build, command, jobs, environment | stand_in.install(build))
    elif any(job.is_device_link or job.is_linker_wrapper for job in jobs):
        status = processes.run(command, environment | stand_in.install(build), has_children=True)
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


def _run_unlisted(command: Sequence[str]) -> int | None:
    if not any(map(_ASKS_FOR_DEVICE.match, command)):
        return None
    if (status := processes.run(command, has_children=True)) == 0 and Job(tuple(command)).value("-o"):
        cause = f"{command[0]} lists no jobs for -###, as clang does"
        tell("warning", f"device code did not pass through ldslower: {cause}")
    return status


def _describe(listing: Listing, folder: Path, request: Request) -> Build:
    jobs, last = listing.jobs, listing.jobs[-1]
    bundle = next((word.removeprefix("-output=") for word in last.words if word.startswith("-output=")), "")
    first = next((job for job in jobs if job.is_compile or job.is_linker_wrapper or job.is_device_link), None)
    tools = Path(shutil.which(first.words[0]) or first.words[0]).resolve().parent if first else listing.folder
    linkers = {name: shutil.which(name, path=str(tools)) or name for name in LINKERS}
    for job in jobs:
        for word in (job.words[0], *(word for word in job.words if word.startswith("--linker-path="))):
            if (path := Path(word.removeprefix("--linker-path="))).name in LINKERS:
                linkers[path.name] = str(path)
    return Build(request, folder, last.value("-o") or bundle or "the output", tools, linkers, listing.version)
