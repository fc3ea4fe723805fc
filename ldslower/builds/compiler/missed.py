"""Warns of device code that reaches the output without any job that ldslower could take part in."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ldslower.builds.compiler import linker_inputs, marks
from ldslower.builds.compiler.build import Build, tell
from ldslower.builds.compiler.jobs import Job

_FIRST_WRAPPER_WITH_LLD = 20
_COMPILER_LAUNCHER = re.compile(rb"^CMAKE_\w+_COMPILER_LAUNCHER:\w+=.*ldslower\W+cc\b", re.MULTILINE)
_PREFIX = re.compile(rb"ldslower\W+cc\b")


def warn_of_finished_code(build: Build, jobs: Sequence[Job]) -> None:
    """Looks into the output for machine code without our mark, and finds out where that came from."""
    if build.has_warned or not marks.has_unmarked_code(build.output):
        return
    words = linker_inputs.with_libraries_found(linker_inputs.expanded(jobs[-1].words[1:]))
    inputs = dict.fromkeys(word for word in words if word != build.output and not word.endswith(".so"))
    if finished := [path for path in inputs if marks.has_unmarked_code(path)]:
        build.warn(f"it was machine code already in {', '.join(finished)}; compile that with `ldslower cc` too")
    elif any(job.is_linker_wrapper for job in jobs) and (build.version or 0) < _FIRST_WRAPPER_WITH_LLD:
        build.warn("this clang's linker wrapper generates the code by itself; use clang 22, or for HIP the old driver")
    else:
        build.warn("it came as assembly or machine code, or went to a linker that ldslower could not stand in for")


def tell_of_later_link(build: Build) -> None:
    """Device code that stays bitcode is laid out when it is linked, and a link without the prefix would never say."""
    message = f"the device code in {build.output} stays bitcode, and is laid out only if its link has the prefix too"
    if _cmake_links_without_prefix():
        tell("warning", f"{message}; CMake's compiler launcher does not apply to links, so set one for them as well")
    elif build.request.verbose:
        tell("note", message)


def _cmake_links_without_prefix() -> bool:
    here = Path.cwd()
    top = next((folder for folder in (here, *here.parents) if os.access(folder / "CMakeCache.txt", os.R_OK)), None)
    if top is None or not _COMPILER_LAUNCHER.search(_content(top / "CMakeCache.txt")):
        return False
    # Ninja has its link commands in one file, and Make has a file in each target's folder.
    targets = os.fsdecode(_content(top / "CMakeFiles/TargetDirectories.txt")).splitlines()
    rules = [top / "CMakeFiles/rules.ninja", *(Path(target, "link.txt") for target in targets)]
    return not any(_PREFIX.search(_content(path)) for path in rules)


def _content(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""
