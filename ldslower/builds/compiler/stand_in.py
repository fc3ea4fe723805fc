"""Stands in for lld. clang finds it through `COMPILER_PATH`, which also reaches the new offload driver's links."""

import gc
import os
import sys
from pathlib import Path

from ldslower.builds.compiler import link, linker_inputs, processes
from ldslower.builds.compiler.build import Build, file_errors, tell
from ldslower.builds.compiler.jobs import LINKERS, Job
from ldslower.errors import LowerError
from ldslower.toolchain import stopping

# Paths reach the script through the environment, so that the shell never reads one as code.
_SCRIPT = '#!/bin/sh\nexec "$LDSLOWER_PYTHON" -P -m ldslower.builds.compiler.stand_in "$0" "$@"\n'


def install(build: Build) -> dict[str, str]:
    """Returns the variables that make the compiler use it."""
    folder = build.folder / "bin"
    folder.mkdir()
    build.save()
    for name in LINKERS:
        (folder / name).write_text(_SCRIPT)
        (folder / name).chmod(0o700)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("COMPILER_PATH")]))
    return {"COMPILER_PATH": path, "LDSLOWER_PYTHON": sys.executable}


def main(script: Path, arguments: list[str]) -> int:
    build = Build.load(script.parent.parent)
    job = Job((build.linkers[script.name], *arguments))
    try:
        if not Job(tuple(linker_inputs.expanded(job.words))).is_device_link:
            processes.become(job.words)
        with file_errors():
            return link.link(build, job)
    except LowerError as error:
        tell("error", str(error))
        return 1


if __name__ == "__main__":
    gc.disable()
    with stopping.stoppable():
        stopping.leave(main(Path(sys.argv[1]), sys.argv[2:]))
