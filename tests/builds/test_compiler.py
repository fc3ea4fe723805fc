"""`ldslower cc` is transparent, never does nothing in silence, and takes the layout options."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.builds.running import (
    EXAMPLE,
    LOWERED,
    PLAIN,
    attempt,
    clang,
    code_objects,
    environment,
    frames,
    kernels,
    succeed,
    wrap_toolchain,
)
from tests.tools import ROOT, tool

FILTERS, STATISTICS = EXAMPLE / "filters/kernels.hip", EXAMPLE / "statistics/kernels.hip"
SOURCES = ROOT / "tests/sources"
HIP = "-O2", "-fPIC", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a", f"-I{EXAMPLE}"
LINK = "--hip-link", "-no-hip-rt", "-shared", "-O2", "--offload-arch=gfx90a"
DEVICE = "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2"
CC = "ldslower", "cc", "--"
SMALL = {"gfx90a": {"mirror_and_smooth": 1024}}
MISSED = "did not pass through ldslower"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """No test may leave a temporary file behind."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    yield
    assert list(tmp_path.glob("temporary/*")) == []


def outcome(*command):
    """All that a caller can see of a command, with the files that it writes into `out`."""
    Path("out").mkdir(exist_ok=True)
    done = attempt(*command)
    files = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    for name in files:
        Path("out", name).unlink()
    return done.returncode, done.stdout, done.stderr, files


def instructions(binary):
    return [succeed(tool("llvm-objdump-22"), "-d", path).stdout.split("\n", 2)[2] for path in code_objects(binary)]


# Transparency


@pytest.mark.parametrize(
    "arguments",
    [
        ["--version"],
        ["-print-resource-dir"],
        ["--no-such-flag"],
        [*HIP, "-c", "absent.hip"],
        [*HIP, "-E", FILTERS],
        [*HIP, "-M", FILTERS],
        [*HIP, "--offload-host-only", "-c", FILTERS, "-o", "out/host.o"],
        ["-x", "c++", "-c", os.devnull, "-o", "out/host.o"],
        ["-x", "c++", "-shared", os.devnull, "-o", "out/host.so"],
        ["-x", "c++", os.devnull, "-o", "out/without-main", "-nostdlib", "-Wl,--require-defined=main"],
        [*HIP, "-Wall", "-Werror", "-c", SOURCES / "warnings.hip", "-o", "out/a.o", "-MD"],
    ],
    ids=lambda arguments: " ".join(Path(word).name for word in arguments if word not in HIP),
)
def test_all_is_as_without_the_prefix(arguments):
    assert outcome(*CC, clang(), *arguments) == outcome(clang(), *arguments)


def test_warnings_and_dependency_files_are_the_compilers():
    command = (
        clang(),
        *HIP,
        "-Wall",
        "-lunused",
        "-c",
        SOURCES / "warnings.hip",
        "-o",
        "out/a.o",
        "-MD",
        "-MJ",
        "out/db",
    )
    (*ours, our_files), (*theirs, their_files) = outcome(*CC, *command), outcome(*command)
    assert ours == theirs and "unused variable" in ours[2] and "-lunused" in ours[2]
    assert our_files.keys() == their_files.keys() and our_files["a.d"] == their_files["a.d"]


def test_a_warning_of_the_backend_has_its_place_in_the_source():
    command = clang(), *DEVICE, "-x", "cl", SOURCES / "two-tiles.cl", "-o", "a.out"
    plain = succeed(*command).stderr
    assert succeed(*CC, *command).stderr == plain and re.search(r"two-tiles.cl:1:\d+: warning", plain)
    assert frames("a.out") == {"gfx90a": {"two_tiles": 1024}}


def test_an_error_of_the_backend_has_its_place_in_the_source():
    command = clang(), *HIP, "-c", SOURCES / "too-large.hip", "-o", "out/a.o"
    ours = outcome(*CC, *command)
    assert ours == outcome(*command) and re.search(r"too-large.hip:\d+.*local memory", ours[2])


def test_an_undefined_device_function_is_the_linkers_error():
    done = attempt(*CC, clang(), *HIP, "-fgpu-rdc", "-no-hip-rt", "-shared", FILTERS, "-o", "a.so")
    assert done.returncode == 1 and done.stderr.count("error: undefined") == 1 and "ldslower:" not in done.stderr


def test_the_other_sources_are_compiled_after_an_error():
    Path("wrong.cl").write_text("kernel void k() { absent; }")
    done = attempt(*CC, clang(), *DEVICE, "-w", "-c", "-x", "cl", "wrong.cl", SOURCES / "two-tiles.cl", "wrong.cl")
    assert (done.returncode, done.stderr.count("undeclared identifier")) == (1, 2)
    assert frames("two-tiles.o") == {"gfx90a": {"two_tiles": 1024}} and not Path("wrong.o").exists()


@pytest.mark.parametrize("name", ["two-tiles.cl", "constructor.cl"])
def test_standard_input_is_there_for_a_job_that_runs_again(name):
    command = clang(), *DEVICE, f"-I{SOURCES}", "-cl-std=CL2.0", "-c", "-x", "cl", "-", "-o", "a.o"
    plain, ours = (succeed(*prefix, *command, input=(SOURCES / name).read_text()).stderr for prefix in ((), CC))
    assert ours.startswith(plain) and re.search(f"<stdin>:1:|{MISSED}", ours)
    assert "two_tiles" in frames("a.o")["gfx90a"]


def test_the_linkers_dependency_file_names_the_users_inputs():
    succeed(clang(), *DEVICE, "-flto", "-c", "-x", "cl", SOURCES / "two-tiles.cl", "-o", "a.o")
    succeed(*CC, clang(), *DEVICE, "-flto", "a.o", "-Wl,--dependency-file=a.d", "-o", "a.out")
    assert Path("a.d").read_text().split() == ["a.out:", "\\", "a.o", "a.o:"]
    assert frames("a.out") == {"gfx90a": {"two_tiles": 1024}}


def test_an_output_that_is_a_link_is_replaced_and_its_target_left_alone():
    Path("cached.o").write_text("kept")
    Path("a.o").symlink_to("cached.o")
    printed = succeed(*CC, clang(), *DEVICE, "-v", "-c", "-x", "cl", SOURCES / "two-tiles.cl", "-o", "a.o").stderr
    assert Path("cached.o").read_text() == "kept" and frames("a.o") == {"gfx90a": {"two_tiles": 1024}}
    assert printed.count("-triple") == 1


def test_clangs_folder_for_crashes_gets_no_temporary_files():
    settings = environment(CLANG_CRASH_DIAGNOSTICS_DIR=str(Path("temporary").absolute()))
    succeed(*CC, clang(), *HIP, "-c", FILTERS, "-o", "a.o", env=settings)
    assert list(Path("temporary").iterdir()) == []


def test_the_files_that_reproduce_a_crash_stay():
    Path("crash.cl").write_text("#pragma clang __debug parser_crash")
    settings = environment(TMPDIR=str(Path.cwd()), LLVM_DISABLE_SYMBOLIZATION="1")
    done = attempt(*CC, clang(), *DEVICE, "-flto", "-x", "cl", "crash.cl", env=settings)
    assert Path(re.search(r"diagnostic msg: (.*\.sh)", done.stderr)[1]).is_file()


def test_a_full_disk_is_one_error():
    # No file can grow past this limit, as none can on a full disk.
    command = "sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *CC, clang(), *HIP, "-c", FILTERS, "-o", os.devnull
    done = attempt(*command, env=environment(PYTHONDONTWRITEBYTECODE="1"))
    assert done.returncode == 1 and re.fullmatch(r"ldslower: error: cannot write .*\n", done.stderr)


def test_a_missing_compiler_is_one_error():
    done = attempt(*CC, "no-such-compiler", "-c", FILTERS)
    assert done.returncode == 1 and done.stderr.startswith("ldslower: error: cannot run no-such-compiler")


@pytest.mark.parametrize("flags", [["-O0"], ["-O3", "-g"], ["-foffload-lto"], ["--offload-new-driver"]], ids=" ".join)
def test_a_kernel_that_gains_nothing_is_that_of_the_plain_build(flags):
    command = clang(), *HIP, *flags, "-fuse-cuid=none", "-c", STATISTICS, "-o"
    assert succeed(*CC, *command, "ours.o").stderr == succeed(*command, "plain.o").stderr
    assert kernels("ours.o") == kernels("plain.o") != {}
    if "-O0" not in flags:
        assert instructions("ours.o") == instructions("plain.o")


@pytest.mark.parametrize("lto", ["-flto=full", "-flto=thin"])
@pytest.mark.parametrize("beside", [[], ["-x", "cl", SOURCES / "two-tiles.cl"]], ids=["alone", "beside a gain"])
def test_a_link_runs_llvms_own_pass_as_often_as_the_plain_one(lto, beside):
    command = clang(), *DEVICE, "-w", lto, ROOT / "tests/ir/never-worse/one-index-in-several-fields.ll", *beside, "-o"
    succeed(*command, "plain")
    assert MISSED not in succeed(*CC, *command, "ours").stderr
    printed = (succeed(tool("llvm-objdump-22"), "--disassemble-symbols=k", name).stdout for name in ("ours", "plain"))
    ours, plain = (re.findall(r"^\t(.*?) *//", text.split("s_endpgm")[0], re.MULTILINE) for text in printed)
    assert ours == plain != []


def test_a_module_without_a_departing_kernel_is_generated_once_and_from_its_own_bitcode():
    wrap_toolchain('echo "${@: -1}" >>inputs', "")
    succeed(*CC, "bin/clang", *HIP, "-c", STATISTICS, "-o", "a.o")
    assert re.findall(r"\w+\.bc$", Path("inputs").read_text(), re.MULTILINE) == ["optimised.bc"]


def test_lifetime_markers_go_even_where_they_gain_nothing():
    command = clang(), *HIP, "--offload-device-only", "-x", "hip", "-c", ROOT / "examples/markers.hip", "-o", "a.o"
    assert succeed("ldslower", "cc", "--no-overlay", "--", *command).stderr == ""
    assert frames("a.o") == {"gfx90a": {"permute_twice": 2048}}


def test_the_users_own_remarks_tell_of_the_lowered_kernel():
    asked = "-Rpass-analysis=kernel-resource-usage", "-fsave-optimization-record", "--offload-device-only"
    printed = succeed(*CC, clang(), *HIP, *asked, "-c", FILTERS, "-o", "a.o").stderr
    assert re.findall(r"LDS Size \S+ (\d+)", printed) == ["1024"]
    (record,) = Path().glob("*.yaml")
    assert {"inline", "kernel-resource-usage"} <= set(re.findall(r"^Pass: +(\S+)", record.read_text(), re.MULTILINE))


def test_assembly_goes_to_standard_output_and_source_comes_from_standard_input():
    command = *CC, clang(), *HIP, "--offload-device-only", "-S", "-o", "-", "-x", "hip", "-"
    source = FILTERS.read_text().replace("../", "")
    assert ".amdhsa_group_segment_fixed_size 1024" in succeed(*command, input=source).stdout


@pytest.mark.parametrize("flags", ["-save-temps -fcolor-diagnostics", "-g -gsplit-dwarf -w"])
def test_flags_that_change_the_jobs(flags):
    assert succeed(*CC, clang(), *HIP, *flags.split(), "-c", FILTERS, "-o", "a.o").stderr == ""
    assert frames("a.o") == SMALL


# Ways in


@pytest.mark.parametrize("flags", [[], ["-fgpu-rdc", "--offload-new-driver", "-fuse-ld=lld"]], ids=" ".join)
def test_one_command_with_a_response_file_compiles_and_links_two_files_of_one_name(flags):
    Path("all flags").write_text(" ".join(f'"{word}"' for word in (*HIP, *flags, FILTERS, STATISTICS)))
    assert succeed(*CC, clang(), "@all flags", "-no-hip-rt", "-shared", "-o", 'a "$x".so').stderr == ""
    assert frames('a "$x".so') == {"gfx90a": LOWERED}


@pytest.mark.parametrize(("version", "flags"), [(22, ["-c"]), (22, ["-flto"]), (19, [])], ids=str)
def test_offline_opencl(version, flags):
    command = clang(version), *DEVICE, "-w", *flags, "-x", "cl", SOURCES / "two-tiles.cl", "-o", "a.out"
    assert succeed(*CC, *command).stderr == ""
    assert frames("a.out") == {"gfx90a": {"two_tiles": 1024}}


@pytest.mark.parametrize("archiving", ["rc", "rcT"])
def test_a_device_link_finds_bitcode_in_a_library(archiving):
    Path("libraries").mkdir()
    succeed(clang(), *DEVICE, "-flto=thin", "-c", "-x", "cl", SOURCES / "two-tiles.cl", "-o", "a.o")
    succeed(tool("llvm-ar-22"), archiving, "libraries/libtiles.a", "a.o")
    flags = "-flto=thin", "-Llibraries", "-ltiles", "-Wl,-u,two_tiles,--thinlto-cache-dir=cache"
    for _ in range(2):
        assert MISSED not in succeed(*CC, clang(), *DEVICE, *flags, "-o", "a.out").stderr
        assert frames("a.out") == {"gfx90a": {"two_tiles": 1024}}


def test_openmp():
    flags = "-O2", "-fopenmp", "--offload-arch=gfx90a", "-nogpulib", "-nostdlib", "-shared", "-fPIC"
    assert succeed(*CC, clang(), *flags, SOURCES / "two-tiles.cpp", "-o", "a.so").stderr == ""
    assert list(frames("a.so")["gfx90a"].values()) == [1024]


# Never in silence


@pytest.mark.parametrize("flags", [[], ["--offload-compress"]], ids=" ".join)
def test_a_link_names_what_was_compiled_without_the_prefix(flags):
    succeed(*CC, clang(), *HIP, *flags, "-c", FILTERS, "-o", "ours.o")
    succeed(clang(), *HIP, *flags, "-c", STATISTICS, "-o", "plain.o")
    succeed(tool("llvm-ar-22"), "rc", "libplain.a", "plain.o")
    command = *CC, clang(), "-shared", "ours.o", "-L.", "-lplain", "-o", "a.so"
    assert succeed(*command).stderr == ""
    (line,) = succeed(*command, "-u", "launch_total").stderr.splitlines()
    assert MISSED in line and "libplain.a" in line and "ours.o" not in line


def test_a_module_that_ldslower_refuses_is_built_without_it():
    source = "-cl-std=CL2.0", "-x", "cl", SOURCES / "constructor.cl"
    (line,) = succeed(*CC, clang(), *DEVICE, "-w", "-c", *source, SOURCES / "two-tiles.cl").stderr.splitlines()
    assert f"in constructor.o, two-tiles.o {MISSED}" in line and "constructor" in line.partition(MISSED)[2]
    assert frames("constructor.o")["gfx90a"]["two_tiles"] == 2048


def test_a_compiler_that_is_not_clang_is_named():
    Path("wrapper").write_text(f'#!/bin/sh\ncase "$*" in *"-###"*) exit 1;; esac\nexec {clang()} "$@"\n')
    Path("wrapper").chmod(0o755)
    assert f"{MISSED}: ./wrapper" in succeed(*CC, "./wrapper", *HIP, "-c", FILTERS, "-o", "a.o").stderr


def test_a_clang_that_is_too_old_is_named():
    Path("wrapper").write_text(f'#!/bin/sh\necho "clang version 15.0.6" >&2\nexec {clang()} "$@"\n')
    Path("wrapper").chmod(0o755)
    assert "the compiler is clang 15" in succeed(*CC, "./wrapper", *HIP, "-c", FILTERS, "-o", "a.o").stderr
    assert frames("a.o")["gfx90a"].items() < PLAIN.items()


# Options


def test_layout_options_apply_and_a_pattern_need_not_match():
    options = "--no-overlay", "--launch", "elsewhere=64", "--dynamic-lds", "elsewhere=8"
    assert succeed("ldslower", "cc", *options, "--", clang(), *HIP, "-c", FILTERS, "-o", "a.o").stderr == ""
    assert frames("a.o")["gfx90a"].items() < PLAIN.items()


@pytest.mark.parametrize("flags", [[], ["--offload-new-driver"]], ids=" ".join)
def test_a_limit_fails_the_build(flags):
    done = attempt("ldslower", "cc", "--max-lds", "512", "--", clang(), *HIP, *flags, "-c", FILTERS, "-o", "a.o")
    assert done.returncode == 1 and "ldslower: error:" in done.stderr and "mirror_and_smooth" in done.stderr
    assert not Path("a.o").exists()


def test_a_report_that_cannot_be_written_does_not_cost_the_layout():
    Path("file").touch()
    done = succeed("ldslower", "cc", "--report-dir", "file/reports", "--", clang(), *HIP, "-c", FILTERS, "-o", "a.o")
    assert "has no report: cannot write" in done.stderr and MISSED not in done.stderr
    assert frames("a.o") == SMALL


@pytest.mark.parametrize("flags", [[], ["-foffload-lto"]], ids=" ".join)
def test_a_kernel_that_would_lose_occupancy_is_planned_again(flags):
    # This toolchain says that a frame of 1,024 bytes leaves room for only one wave. The frame is three lines further.
    wrap_toolchain("", "/Occupancy/{N;N;N;/: 1024/s/SIMD]: [0-9]*/SIMD]: 1/}")
    printed = succeed("ldslower", "cc", "-v", "--", "bin/clang", *HIP, *flags, "-c", FILTERS, "-o", "a.o").stderr
    assert MISSED not in printed
    assert frames("a.o")["gfx90a"].items() < PLAIN.items()


# Signals


def programs_in(folder):
    """The running processes that have a path in `folder` on their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path.parent.name] * (os.fsencode(folder) in path.read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_compiler_too(tmp_path, number):
    # The compiler waits at this header for as long as nothing is written to it.
    os.mkfifo("slow.h")
    command = [*CC, clang(), *HIP, "-include", str(tmp_path / "slow.h"), "-c", str(FILTERS), "-o", "a.o"]
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    settings = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, env=environment(), **settings) as process, Path("slow.h").open("wb"):
        assert set(programs_in(tmp_path)) > {str(process.pid)}
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read()) == (-number, b"")
        assert programs_in(tmp_path) == [] and not Path("a.o").exists()
