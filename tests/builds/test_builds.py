"""examples/hip builds through Make and CMake with `ldslower cc`, and the final library has the smaller frame."""

import json
import os
import re
import shutil
import site
import sys

import numpy as np
import pytest

from tests.builds.running import EXAMPLE, LOWERED, PLAIN, clang, code_objects, environment, frames, succeed
from tests.emulator import CodeObject
from tests.tools import ROOT, tool

OLD, NEW = "--no-offload-new-driver", "--offload-new-driver"
# Relocatable device code has full LTO unless it asks for thin.
MODES = [f"{driver}{code}" for driver in (OLD, NEW) for code in ("", " -fgpu-rdc", " -fgpu-rdc -foffload-lto=thin")]
LAUNCHERS = [f"-DCMAKE_CXX_{step}_LAUNCHER=ldslower;cc;--" for step in ("COMPILER", "LINKER")]


def make(folder, flags, prefix="ldslower cc --", version=22):
    settings = f"BUILD={folder}", f"CXX={prefix} {clang(version)}", f"HIPFLAGS=--offload-arch=gfx90a {flags}"
    return succeed(tool("make"), "-s", "-C", EXAMPLE, *settings).stderr


def cmake(folder, flags, *settings):
    compiler = f"-DCMAKE_CXX_COMPILER={clang()}"
    succeed(
        tool("cmake"), "-S", EXAMPLE, "-B", folder, compiler, f"-DHIPFLAGS=--offload-arch=gfx90a {flags}", *settings
    )
    done = succeed("cmake", "--build", folder)
    return done.stdout + done.stderr


def check_on_emulator(library):
    (path,) = [path for path in code_objects(library) if b"mirror_and_smooth" in path.read_bytes()]
    values = np.arange(256, dtype=np.int32) ** 2 % 1009
    run = CodeObject(path).run_in_all_orders("mirror_and_smooth", [values], group=(256,))
    smoothed = values[::-1] + np.roll(values[::-1], -1)
    assert (run.lds_size, list(run.races)) == (1024, [])
    assert run.buffers[0].tolist() == (smoothed - smoothed.sum() // 256).tolist()


@pytest.fixture(scope="module")
def cmake_folder(tmp_path_factory):
    """One folder serves all modes, so that CMake probes the compiler once. New flags make it build all again."""
    return tmp_path_factory.mktemp("cmake")


def test_without_the_prefix_the_frame_is_larger(tmp_path):
    make(tmp_path, "", prefix="")
    assert frames(tmp_path / "libfilters.so") == {"gfx90a": PLAIN}


@pytest.mark.parametrize("mode", MODES)
def test_make(tmp_path, mode):
    assert make(tmp_path, mode) == ""
    assert frames(tmp_path / "libfilters.so") == {"gfx90a": LOWERED}
    check_on_emulator(tmp_path / "libfilters.so")


@pytest.mark.parametrize("mode", MODES)
def test_cmake(cmake_folder, mode):
    (cmake_folder / "libfilters.so").unlink(missing_ok=True)
    assert "warning" not in cmake(cmake_folder, mode, *LAUNCHERS)
    assert frames(cmake_folder / "libfilters.so") == {"gfx90a": LOWERED}


@pytest.mark.parametrize("mode", [OLD, f"{NEW} -fgpu-rdc"])
def test_several_processors_get_a_report_each(tmp_path, mode):
    make(tmp_path, f"{mode} --offload-arch=gfx1100", f"ldslower cc --report-dir {tmp_path}/reports --")
    assert frames(tmp_path / "libfilters.so") == {"gfx90a": LOWERED, "gfx1100": LOWERED}
    reports = [json.loads(path.read_text()) for path in (tmp_path / "reports").iterdir()]
    assert len(reports) == (2 if "rdc" in mode else 4)
    assert sorted(kernel["name"] for report in reports for kernel in report["kernels"]) == sorted([*LOWERED] * 2)


def test_ninja_with_response_files_and_two_processors(tmp_path):
    tool("ninja")
    settings = "-GNinja", "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON", *LAUNCHERS
    assert "warning" not in cmake(tmp_path, "-fgpu-rdc --offload-arch=gfx942", *settings)
    assert frames(tmp_path / "libfilters.so") == {"gfx90a": LOWERED, "gfx942": LOWERED}
    assert "no work to do" in succeed("ninja", "-C", tmp_path).stdout


@pytest.mark.parametrize("mode", ["", "-fgpu-rdc"])
def test_clang_19(tmp_path, mode):
    assert make(tmp_path, mode, version=19) == ""
    assert frames(tmp_path / "libfilters.so") == {"gfx90a": LOWERED}


def test_the_linker_wrapper_of_clang_19_is_out_of_reach_and_the_build_says_so(tmp_path):
    assert re.search("did not pass through ldslower.*linker wrapper", make(tmp_path, f"{NEW} -fgpu-rdc", version=19))
    assert frames(tmp_path / "libfilters.so") == {"gfx90a": PLAIN}


def test_cmake_without_the_linker_launcher_is_told(tmp_path):
    assert re.search("ldslower: warning: .*link.*prefix", cmake(tmp_path, "-fgpu-rdc", LAUNCHERS[0]))
    assert frames(tmp_path / "libfilters.so") == {"gfx90a": PLAIN}


def test_the_manuals_cmake_lines_work_from_a_wheel_in_an_awkward_path(tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "mon café")
    pip = sys.executable, "-m", "pip", "--quiet"
    succeed(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    succeed(sys.executable, "-m", "venv", "--without-pip", project / "venv")
    succeed(
        *pip, "--python", project / "venv/bin/python", "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")
    )
    # The dependencies are borrowed. A path in such a file comes after the wheel, and its own .pth files are not read.
    (packages,) = project.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    path = os.pathsep.join([str(project / "venv/bin"), os.environ["PATH"]])
    settings = {"cwd": project, "env": environment(PATH=path, PYTHONPATH="", CXX=clang(), TMPDIR=str(project))}
    assert "mon café" in succeed("python", "-c", "import ldslower; print(ldslower.__file__)", **settings).stdout

    section = (ROOT / "docs/builds.md").read_text(encoding="utf-8").split("## CMake")[1]
    lines = re.search(r"^```bash\n(.*?)^```", section, re.MULTILINE | re.DOTALL)[1]
    tool("cmake")
    for code_objects_made, flags in ((2, ""), (1, "-fgpu-rdc")):
        if flags:
            succeed("cmake", "-B", "build", f"-DHIPFLAGS=--offload-arch=gfx90a {flags}", **settings)
        assert succeed("bash", "-euc", lines, **settings).stderr == ""
        assert len(code_objects(project / "build/libfilters.so")) == code_objects_made
        assert frames(project / "build/libfilters.so") == {"gfx90a": LOWERED}
