"""With and without `ldslower cc`, a build gives the same code for all that does not depart, and the same side files."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from ldslower.builds.compiler import link, settings, use_lists
from ldslower.builds.compiler.generators import Clang
from ldslower.builds.compiler.jobs import Job, list_jobs
from ldslower.errors import LowerError
from tests.builds.running import attempt, clang, code_objects, environment, frames, kernels, succeed, wrap_toolchain
from tests.emulator import CodeObject
from tests.tools import ROOT, tool

SOURCES = ROOT / "tests/sources/builds"
CC = "ldslower", "cc", "--"
MISSED = "did not pass through ldslower"
TARGET = "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-w"
HIP = "--offload-arch=gfx90a", "-nogpulib", "-nogpuinc", "--offload-device-only", "--no-gpu-bundle-output"
LANGUAGES = {
    "hip": (*HIP, "-fuse-cuid=none", SOURCES / "mixed.hip"),
    "hip library": (*HIP[:3], "-fPIC", "-shared", "-no-hip-rt", SOURCES / "mixed.hip"),
    "opencl": (*TARGET, SOURCES / "mixed.cl"),
    "openmp": (*HIP[:2], "-fopenmp", "-nostdlib", "-shared", "-fPIC", SOURCES / "mixed.cpp"),
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def both(*command):
    """Runs the command in the folders `plain` and `ours`, and returns what the prefix adds to its messages."""
    printed = {}
    for folder, prefix in (("plain", ()), ("ours", CC)):
        Path(folder).mkdir(exist_ok=True)
        printed[folder] = succeed(*prefix, *command, cwd=folder).stderr
    return "".join(line for line in printed["ours"].splitlines(keepends=True) if line not in printed["plain"])


def functions(binary):
    """Each function's instructions, without the distances to other functions."""
    found = {}
    for path in code_objects(binary):
        pieces = re.split(r"^\w+ <(.+)>:$", succeed(tool("llvm-objdump-22"), "-d", path).stdout, flags=re.MULTILINE)
        for name, code in zip(pieces[1::2], pieces[2::2], strict=True):
            lines = "\n".join(re.findall(r"^\t(.*?) *//", code, re.MULTILINE))
            lines = re.sub(r"(s_getpc_b64.*\n(?:s_sext.*\n)?s_add.*), \S+\n(s_add.*), \S+", r"\1\n\2", lines)
            found[name] = re.sub(r"(\ns_nop 0|\ns_code_end|\nv_illegal)+$", "", lines)
    return found


def staying(found):
    return {name: one for name, one in found.items() if "two_tiles" not in name}


def files_in(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*")}


def compile_modules(lto):
    for name, flags in (("library.o", ["-DLIBRARY"]), ("main.o", [])):
        succeed(clang(), *TARGET, "-O2", lto, *flags, "-c", SOURCES / "two-modules.cl", "-o", name)
    return clang(), *TARGET, "-O2", lto


@pytest.mark.parametrize(
    ("version", "language", "flags"),
    [
        (22, "hip", "-O0"),
        (22, "hip", "-O3 -ffp-contract=off -mllvm -amdgpu-early-inline-all=true -ffunction-sections"),
        (22, "hip", "-O2 -ffast-math -g -fshort-wchar -Wall -Werror -pedantic"),
        (22, "hip", "-Os -funsafe-math-optimizations -ffp-contract=fast-honor-pragmas -ffinite-math-only"),
        (22, "hip", "-O2 -ffp-contract=fast -save-temps"),
        (22, "hip library", "-O2 -fgpu-rdc"),
        (22, "hip library", "-O3 -fgpu-rdc -foffload-lto=thin -ffast-math"),
        (22, "hip library", "-O2 --offload-new-driver"),
        (22, "opencl", ""),
        (22, "opencl", "-c -cl-std=CL2.0 -cl-fast-relaxed-math"),
        (22, "opencl", "-O3 -cl-unsafe-math-optimizations -cl-mad-enable -cl-denorms-are-zero -mcode-object-version=5"),
        (22, "opencl", "-O2 -flto -mcpu=gfx1100 -mwavefrontsize64 -mcumode"),
        (22, "opencl", "-O2 -flto=thin -Wl,--gc-sections"),
        (22, "openmp", "-O2 -ffast-math"),
        (19, "hip", "-O2 -ffast-math"),
        (19, "hip", "-O3 -funsafe-math-optimizations -ffp-contract=fast-honor-pragmas -ffinite-math-only"),
        (19, "opencl", "-cl-finite-math-only -cl-no-signed-zeros"),
        (19, "opencl", "-O2 -flto"),
    ],
    ids=str,
)
def test_all_that_does_not_depart_is_as_in_the_plain_build(version, language, flags):
    assert both(clang(version), *LANGUAGES[language], *flags.split(), "-o", "out") == ""
    assert files_in("ours") == files_in("plain")
    (ours,), (plain,) = kernels("ours/out").values(), kernels("plain/out").values()
    (name,) = ours.keys() - staying(ours).keys()
    assert (ours[name]["group_segment_fixed_size"], plain[name]["group_segment_fixed_size"]) == ("1024", "2048")
    assert staying(ours) == staying(plain) != {}
    ours, plain = staying(functions("ours/out")), staying(functions("plain/out"))
    assert ours.keys() == plain.keys() != set()
    # OpenCL's exported twin of a kernel with LDS traps in either build, and nothing calls it.
    assert [
        name for name in ours if ours[name] != plain[name] and not ("s_trap" in ours[name] and "s_trap" in plain[name])
    ] == []


@pytest.mark.parametrize(
    ("flags", "source", "instruction"),
    [
        ([*HIP, "-O2", "-ffp-contract=fast"], "fused.hip", "v_fma_f32"),
        (TARGET, "default-level.cl", "global_load_dword"),
        ([*TARGET, "-cl-opt-disable"], "default-level.cl", "buffer_store_dword"),
    ],
    ids=["fusion", "OpenCL's default level", "OpenCL without optimisation"],
)
def test_what_clang_derives_from_the_language_holds(flags, source, instruction):
    assert both(clang(), *flags, "-c", SOURCES / source, "-o", "out") == ""
    assert functions("ours/out") == functions("plain/out") and instruction in str(functions("ours/out"))


@pytest.mark.parametrize("mode", ["-c", "-flto"])
def test_the_commands_features_hold_for_a_kernel_that_states_none(mode):
    command = *CC, clang(), *TARGET, "-O2", mode, SOURCES / "no-features.ll", "-o"
    assert succeed(*command, "split", "-mtgsplit").stderr == succeed(*command, "whole").stderr == ""
    assert frames("split")["gfx90a"]["k"] == 0 < frames("whole")["gfx90a"]["k"]


def test_the_commands_features_do_not_override_a_kernels_own():
    text = (SOURCES / "no-features.ll").read_text().replace("#0 = {", '#0 = { "target-features"="+tgsplit"')
    Path("split.ll").write_text(text)
    assert succeed(*CC, clang(), *TARGET, "-O2", "-mno-tgsplit", "-c", "split.ll", "-o", "out").stderr == ""
    assert frames("out") == {"gfx90a": {"k": 0}}


def test_a_compile_is_not_the_whole_program_if_its_link_gets_more():
    source = SOURCES / "calls-back.hip"
    succeed(clang(), *HIP, "-O2", "-fgpu-rdc", "-DLIBRARY", "-c", source, "-o", "library.bc")
    succeed(clang(), *TARGET, "-O2", "-c", "library.bc", "-o", "library.o")
    succeed(*CC, clang(), *HIP, "-O2", "-c", source, "-Xoffload-linker", "library.o", "-o", "out")
    assert frames("out") == {"gfx90a": {"k": 256}} and "s_trap" not in str(functions("out"))
    run = CodeObject(Path("out")).run_in_all_orders("k", [np.zeros(64, np.int32)], group=(64,))
    assert run.buffers[0].tolist() == [100 + (lane + 1) % 64 for lane in range(64)]


# Side files


def remarks_in(folder):
    """The pass, name and function of each remark that is not about the kernel that departs."""
    text = "".join(path.read_text() for path in Path(folder).glob("*.yaml"))
    found = re.findall(r"^Pass: +(\S+)\nName: +(\S+)\n(?:DebugLoc:[^}]*}\n)?Function: +(\S+)", text, re.MULTILINE)
    return sorted(one for one in found if "two_tiles" not in one[2] or one[0] == "inline")


def test_the_side_files_of_a_compile():
    flags = "-c", "-MD", "-MJ", "entry", "-fstack-usage", "-fsave-optimization-record", "-frecord-command-line"
    assert both(clang(), *LANGUAGES["opencl"], *flags, "-o", "a.o") == ""
    assert files_in("ours") == files_in("plain") and frames("ours/a.o")["gfx90a"]["two_tiles"] == 1024
    for name in ("a.d", "entry", "a.su"):
        ours, plain = (Path(folder, name).read_text().replace(f"/{folder}", "") for folder in ("ours", "plain"))
        assert staying(dict.fromkeys(ours.splitlines())) == staying(dict.fromkeys(plain.splitlines())) != {}
    assert "-c" in json.loads(Path("ours/entry").read_text().rstrip(",\n"))["arguments"]
    assert remarks_in("ours") == remarks_in("plain") != []
    recorded = (re.search(rb"[^\0]*-frecord[^\0]*", Path(one, "a.o").read_bytes())[0] for one in ("ours", "plain"))
    assert len(set(recorded)) == 1


@pytest.mark.parametrize("lto", ["-flto=full", "-flto=thin"])
def test_a_links_remarks_are_those_of_both_the_optimiser_and_the_code_generator(lto):
    assert both(*compile_modules(lto), "-fsave-optimization-record", "../main.o", "../library.o", "-o", "out") == ""
    assert files_in("ours") == files_in("plain") and frames("ours/out") == {"gfx90a": {"two_tiles": 1024}}
    # Only a plain link with ThinLTO generates `next`, which nothing calls any more.
    ours, plain = ([one for one in remarks_in(folder) if one[2] != "next"] for folder in ("ours", "plain"))
    assert ours == plain and "inline" in {one[0] for one in ours}
    assert any("asm-printer" in path.read_text() for path in Path("ours").glob("*.yaml"))


@pytest.mark.parametrize("mode", ["-flto", "-c -ffast-math"])
def test_split_debug_information_is_that_of_the_delivered_code(mode):
    flags = "-O2", "-g", "-gsplit-dwarf", *mode.split(), SOURCES / "slow-to-compile.cl", "-o", "out"
    assert succeed(*CC, clang(), *TARGET, *flags).stderr == ""
    (split,) = [path for path in Path().rglob("*.dwo") if path.stat().st_size]
    ours, theirs = re.findall(r"DWO_id = (\w+)", succeed(tool("llvm-dwarfdump-22"), "out", split).stdout)
    assert ours == theirs and frames("out") == {"gfx90a": {"stir": 1024}}


# Links


def test_a_link_in_which_nothing_departs_keeps_its_partitions_and_their_files():
    flags = "-flto", "-g", "-gsplit-dwarf", "-Wl,--lto-partitions=2", SOURCES / "default-level.cl", "-o", "out"
    assert both(clang(), *TARGET, *flags) == ""
    assert files_in("ours") == files_in("plain") and len(list(Path("ours").rglob("*.dwo"))) > 1
    assert functions("ours/out") == functions("plain/out")


def test_a_library_may_come_first():
    inputs = "-Wl,--start-lib", "library.o", "-Wl,--end-lib", "main.o"
    assert succeed(*CC, *compile_modules("-flto"), *inputs, "-o", "out").stderr == ""
    assert frames("out") == {"gfx90a": {"two_tiles": 1024}}


def test_a_member_that_only_dead_code_names_is_linked():
    succeed(clang(), *TARGET, "-c", SOURCES / "default-level.cl", "-o", "member.o")
    succeed(tool("llvm-ar-22"), "rc", "libmember.a", "member.o")
    Path("dead.c").write_text("extern char sum_rows; void *dead(void) { return &sum_rows; }")
    flags = "-O2", "-flto", "-x", "c", "../dead.c", "-L..", "-lmember", "-o", "out"
    assert "libmember.a" in both(clang(), *LANGUAGES["opencl"], *flags)
    assert frames("ours/out")["gfx90a"].keys() == frames("plain/out")["gfx90a"].keys() > {"sum_rows"}


# Built plainly, and never in silence


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-c -mllvm -global-isel", "-global-isel"),
        ("-c -fproc-stat-report=statistics", "-fproc-stat-report"),
        ("-c -fsave-optimization-record=bitstream", "bitstream"),
        ("-flto -Wl,--wrap=absent", "--wrap"),
        ("-flto -Wl,--lto-emit-llvm", "makes bitcode"),
    ],
)
def test_a_setting_that_is_not_known_to_survive_gives_the_plain_build(flags, cause):
    command = clang(), *TARGET, SOURCES / "default-level.cl", *flags.split(), "-o", "out"
    succeed(*command)
    names, plain = files_in("."), Path("out").read_bytes()
    for name in names:
        Path(name).unlink()
    (line,) = succeed(*CC, *command).stderr.splitlines()
    assert MISSED in line and cause in line
    assert (files_in("."), Path("out").read_bytes()) == (names, plain)


def test_a_plain_build_cannot_stand_in_for_one_that_clears_lds():
    command = clang(), *LANGUAGES["opencl"], "-c", "-mllvm", "-global-isel", "-o", "a.o"
    done = attempt("ldslower", "cc", "--zero-init", "--", *command)
    assert done.returncode == 1 and "-global-isel" in done.stderr and not Path("a.o").exists()


def test_a_backend_compile_of_distributed_thinlto_keeps_its_kernels():
    succeed(clang(), *TARGET, "-O2", "-flto=thin", "-c", SOURCES / "default-level.cl", "-o", "a.o")
    succeed(tool("ld.lld-22"), "-shared", "--thinlto-index-only", "a.o")
    flags = "-O2", "-x", "ir", "a.o", "-fthinlto-index=a.o.thinlto.bc", "-c", "-o", "native.o"
    assert MISSED in succeed(*CC, clang(), *TARGET, *flags).stderr
    assert frames("native.o") == {"gfx90a": {"sum_rows": 0}}


def test_code_that_is_compiled_when_the_program_runs_is_named():
    flags = *LANGUAGES["openmp"][:-1], "-O2", "-fopenmp-target-jit", SOURCES / "jit.cpp", "-o", "a.so"
    (line,) = succeed(*CC, clang(), *flags).stderr.splitlines()
    assert MISSED in line and "-fopenmp-target-jit" in line


@pytest.mark.parametrize("options", [[], ["--verify", "none"]], ids=str)
def test_a_kernel_that_the_code_generator_leaves_out_is_noticed(options):
    Path("empty.ll").write_text('target triple = "amdgcn-amd-amdhsa"')
    wrap_toolchain('[[ ${@: -2:1} = ir ]] && set -- "${@:1:$#-1}" empty.ll', "")
    command = "--", "bin/clang", *TARGET, "-c", SOURCES / "default-level.cl", "-o", "a.o"
    assert re.search(f"{MISSED}.*@sum_rows", succeed("ldslower", "cc", *options, *command).stderr)
    assert frames("a.o") == {"gfx90a": {"sum_rows": 0}}
    assert attempt("ldslower", "cc", *options, "--max-lds", "4096", *command).returncode == 1


# The lists of settings


ORDINARY = """
    -std=c++17 -DNDEBUG -D__HIP_PLATFORM_AMD__=1 -UX -I. -isystem . -iquote . -include stddef.h -MD -MP -MT a -MF a.d
    -Wall -Wextra -Werror -Wno-unused -pedantic -pipe -pthread -fPIC -fvisibility=hidden -fvisibility-inlines-hidden
    -fno-exceptions -fno-rtti -fno-strict-aliasing -fno-omit-frame-pointer -ffunction-sections -fdata-sections -fwrapv
    -fstack-protector-strong -fstack-clash-protection -fno-plt -fno-math-errno -fno-trapping-math -funroll-loops
    -fno-builtin -fno-inline -fdiagnostics-color=always -ferror-limit=5 -ftemplate-depth=900 -fconstexpr-steps=9
    -ffile-prefix-map=/a=/b -fno-semantic-interposition -fsigned-char -fms-extensions -march=x86-64-v2
    -munsafe-fp-atomics -fgpu-flush-denormals-to-zero -fgpu-approx-transcendentals -fno-gpu-rdc --offload-compress
    -fno-hip-fp32-correctly-rounded-divide-sqrt --gpu-max-threads-per-block=256 -fgpu-default-stream=per-thread
    -fno-offload-uniform-block -fgpu-inline-threshold=500 -mcode-object-version=5 -mprintf-kind=buffered -fopenmp
    -mllvm -amdgpu-early-inline-all=true -mllvm -amdgpu-function-calls=false -mllvm -amdgpu-kernarg-preload-count=16
    -Rpass-analysis=kernel-resource-usage -fno-slp-vectorize -fdenormal-fp-math=preserve-sign -fno-common
"""


@pytest.mark.parametrize("version", [19, 22])
@pytest.mark.parametrize(
    "flags",
    ["-O0 -ggdb3 -gz", "-Og -g", "-O3 -ffast-math -gline-tables-only", "-O2 -g -fgpu-rdc", "-O3 -foffload-lto=thin"],
)
def test_the_flags_of_ordinary_builds_are_known(version, flags):
    command = clang(version), *LANGUAGES["hip library"], *ORDINARY.split(), *flags.split()
    jobs = list_jobs(list(map(str, command)), environment()).jobs
    compiles = [Clang.of(job) for job in jobs if job.generates_device_code]
    links = [settings.of_link(job.words[1:]) for job in jobs if job.is_device_link]
    assert len(links) == 1 and len(compiles) == ("rdc" not in flags and "lto" not in flags)


def test_a_value_is_not_taken_for_an_option():
    assert settings.of_compile(["-D", "-fthinlto-index=a", "-I", "-DX"], "hip") == [("-I", "-DX")]
    with pytest.raises(LowerError, match="print-after-all"):
        settings.of_link(["--plugin-opt", "-print-after-all"])


@pytest.mark.parametrize("more", [["b.o"], ["-r"], ["-lunknown"], ["-z", "undefs"]], ids=" ".join)
def test_a_link_that_may_get_more_code_does_not_make_a_whole_program(more):
    words = "ld.lld", "--no-undefined", "-shared", "a.o", "-o", "out"
    assert link.takes_only(Job(words), "a.o") and not link.takes_only(Job((*words, *more)), "a.o")


def test_the_order_of_uses_is_kept_only_for_a_value_with_as_many_uses():
    body = "define void @f(i32 %a, i32 %b) {\n  %x = add i32 %a, %a\n  %y = add i32 %b, %b\n  ret void\n"
    first, second = (f"  uselistorder i32 %{name}, {{ 1, 0 }}\n" for name in "ab")
    edited = body.replace("%b, %b", "%b, 1")
    assert use_lists.with_orders(edited + "}", use_lists.orders_in(body + first + second + "}")) == edited + first + "}"
