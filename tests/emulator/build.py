"""Compiles and links IR, as a build would."""

import re
import subprocess
import tempfile
from pathlib import Path

from tests.tools import tool

from .code import CodeObject


class BuildError(Exception):
    """llc or the linker refused a module."""


def processor_of(texts, default="gfx942"):
    named = re.search(r'"target-cpu"="(\w+)"', "".join(texts))
    return named[1] if named else default


def compile_modules(texts, processor, llc="llc-22", flags=()):
    """Each text is compiled alone. `processor` must be the one that its functions name, if they name one."""
    with tempfile.TemporaryDirectory() as folder:
        objects = [Path(folder, f"{index}.o") for index in range(len(texts))]
        for text, path in zip(texts, objects, strict=True):
            target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={processor}"]
            _run(llc, *target, *flags, "-filetype=obj", "-o", path, text=text)
        linked = Path(folder, "linked.hsaco")
        _run("ld.lld-22", "-shared", *objects, "-o", linked)
        return CodeObject(linked)


def _run(name, *arguments, text=None):
    done = subprocess.run([tool(name), *arguments], input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BuildError(f"{name} fails: {done.stderr[:1000]}")
