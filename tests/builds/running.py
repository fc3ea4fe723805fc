"""Runs builds through `ldslower cc`, and reads the device code out of what they make."""

import os
import re
import struct
import subprocess
import sys
from pathlib import Path

from tests.tools import ROOT, tool

EXAMPLE = ROOT / "examples/hip"
PLAIN = {"mirror_and_smooth": 3072, "total": 1024}
LOWERED = {"mirror_and_smooth": 1024, "total": 1024}

_AMDGPU_ELF = re.compile(rb"\x7fELF\x02\x01\x01.{9}[\x01\x03]\x00\xe0\x00", re.DOTALL)
_FIELD = re.compile(r"^  [ -] \.(\w+): +(\S+)$", re.MULTILINE)


def environment(**more):
    """The `ldslower` on its path is the one under test."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)} | more


def attempt(*command, **settings):
    settings = {"env": environment(), "stdin": None if "input" in settings else subprocess.DEVNULL} | settings
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **settings)


def succeed(*command, **settings):
    done = attempt(*command, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def clang(version=22):
    tool(f"ld.lld-{version}")
    tool(f"llc-{version}")
    tool(f"clang-offload-bundler-{version}")
    return tool(f"clang++-{version}")


def wrap_toolchain(first, edit):
    """Makes `bin/clang` and its lld, which run the shell command `first`, and give their messages to `sed edit`."""
    tools, folder = Path(clang()).resolve().parent, Path("bin").absolute()
    folder.mkdir()
    for program in tools.iterdir():
        wrapper = folder / program.name
        if program.name in ("clang", "lld"):
            filters = f"grep . | sed -e '{edit}' -e 's|{tools}/|{folder}/|'"
            wrapper.write_text(f'#!/bin/bash\n{first}\n{program} "$@" 2>&1 | {filters} >&2\nexit ${{PIPESTATUS[0]}}\n')
            wrapper.chmod(0o755)
        else:
            wrapper.symlink_to(program)


def code_objects(binary):
    """Saves each AMDGPU ELF file that lies inside `binary`, and returns their paths."""
    data, paths = Path(binary).read_bytes(), []
    for index, found in enumerate(_AMDGPU_ELF.finditer(data)):
        offset, size, count = struct.unpack_from("<40xQ10xHH", data, found.start())
        paths.append(Path(f"{binary}.{index}.hsaco"))
        paths[-1].write_bytes(data[found.start() :][: offset + size * count])
    return paths


def kernels(binary):
    """By processor and kernel, the metadata that the runtime would read."""
    found = {}
    for path in code_objects(binary):
        notes = succeed(tool("llvm-readelf-22"), "--notes", path).stdout
        processor = re.search(r"amdhsa\.target: .*(gfx\w+)", notes)[1]
        for entry in re.split(r"^(?=  - \.)", notes, flags=re.MULTILINE)[1:]:
            fields = dict(_FIELD.findall(entry))
            found.setdefault(processor, {})[fields["name"]] = fields
    return found


def frames(binary):
    return {
        processor: {name: int(fields["group_segment_fixed_size"]) for name, fields in found.items()}
        for processor, found in kernels(binary).items()
    }
