"""Runs the `RUN` lines of a fixture, in one bash as LLVM's lit does."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from ldslower.errors import LowerError
from ldslower.testing.fixture import Fixture, MissingToolError
from ldslower.toolchain import stopping

_COMMANDS = Path(__file__).with_name("commands.sh")
_PREFIXES = re.compile(r"-(?:check|comment)-prefix(?:es)?[=\s]+['\"]?([\w,-]+)")
_MOST_OUTPUT = 20_000


def run(fixture: Fixture, commands: Mapping[int, str], scratch: Path, folder: Path, preludes: Sequence[Path]) -> None:
    """Raises `LowerError` for the first line that fails, or `MissingToolError` if it lacks a program."""
    bash = shutil.which("bash")
    if bash is None:
        raise MissingToolError("bash")
    state = scratch / ".ldslower"
    state.mkdir()
    (state / "run.sh").write_bytes(os.fsencode(_script(commands, preludes, state)))
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with stopping.child([bash, str(state / "run.sh")], has_children=False, cwd=folder, **streams) as done:
        _, complaint = done.communicate()
    if (state / "missing").exists():
        raise MissingToolError(_text(state / "missing").splitlines()[0])
    if done.returncode == 0:
        return
    started = [line for line in commands if (state / f"{line}.txt").exists()]
    if not started:
        raise LowerError(f"ldslower_prelude fails:\n{complaint.decode(errors='replace')}")
    line = started[-1]
    output = _text(state / f"{line}.txt")
    shown = output[:_MOST_OUTPUT] + f"\n... the rest is in {state}/{line}.txt" * (len(output) > _MOST_OUTPUT)
    raise LowerError(f"{fixture.path.name}:{line}: exit status {done.returncode} from\n{commands[line]}\n{shown}")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _script(commands: Mapping[int, str], preludes: Sequence[Path], state: Path) -> str:
    directive = _directive_pattern(" ".join(commands.values()))
    settings = {"LDSLOWER_PYTHON": sys.executable, "LDSLOWER_STATE": str(state), "LDSLOWER_DIRECTIVE": directive}
    lines = [f"{name}={shlex.quote(value)}" for name, value in settings.items()]
    lines += [f". {shlex.quote(str(_COMMANDS))}", *_file_check_functions(os.environ.get("PATH", ""))]
    lines += [f". {shlex.quote(str(prelude))} || exit" for prelude in preludes]
    for line, command in commands.items():
        lines.append(f'eval {shlex.quote(command)} > "$LDSLOWER_STATE/{line}.txt" 2>&1 || exit')
    return "\n".join(lines) + "\n"


def _directive_pattern(commands: str) -> str:
    """For sed: a comment that is meant for FileCheck or for us, up to the end of its line.

    The prefixes in use are removed wherever they stand. One that the shell computes is known only by its capitals, and
    then only at the start of a line, since llc's own comments must stay.
    """
    named = {prefix for listed in _PREFIXES.findall(commands) for prefix in listed.split(",") if prefix}
    prefixes = "|".join(sorted({"CHECK", "COM", "RUN", *named}))
    return rf"(;[;[:space:]]*({prefixes})(-[A-Z0-9-]+)?|^;+ *[A-Z][A-Z0-9-]*)([{{]LITERAL[}}])?:.*"


@cache
def _file_check_functions(search_path: str) -> list[str]:
    """`FileCheck` is LLVM's, under that name or else with the highest version after it, or else `stand_in`."""
    found = {
        program.name: program
        for folder in reversed(search_path.split(os.pathsep))
        for program in Path(folder).glob("FileCheck*")
        if re.fullmatch(r"FileCheck(-\d+)?", program.name) and os.access(program, os.X_OK)
    }
    bodies = {name: f"ldslower_check_without_directives {shlex.quote(str(path))}" for name, path in found.items()}
    if "FileCheck" not in bodies:
        bodies["FileCheck"] = max(found, key=lambda name: int(name.partition("-")[2]), default="ldslower_stand_in")
    return [f'{name}() {{ {body} "$@"; }}' for name, body in bodies.items()]
