"""Finds the LLVM programs and the shared inputs that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
HIP_LINK_FLAGS = [
    "--plugin-opt=-force-import-all",
    "--plugin-opt=-avail-extern-to-local",
    "--plugin-opt=-avail-extern-gv-in-addrspace-to-local=3",
    "--plugin-opt=-amdgpu-internalize-symbols",
]


def tool(name):
    """The path of a program. Without it a user's test is skipped, and a CI run fails."""
    path = shutil.which(name)
    if path is None:
        if os.environ.get("LDSLOWER_REQUIRE_TOOLS"):
            pytest.fail(f"{name} is not installed")
        pytest.skip(f"{name} is not installed")
    return path


def shared(relative):
    """A path in the folder of third-party inputs beside the checkout, or a skip."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent")
    return path
