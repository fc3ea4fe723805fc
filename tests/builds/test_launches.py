"""Launches that are read from host code, and the two ways in that use them: `lint -p` and `cc --lint`."""

import json
import re
from pathlib import Path

import pytest

from ldslower.builds.compiler.front_end import sources_of
from ldslower.builds.database import lint_project
from ldslower.builds.host.launches import launches_by_file
from ldslower.errors import LowerError
from ldslower.lint.selection import Selection
from ldslower.options import Options
from ldslower.simulate.launch import Argument
from tests.builds.running import EXAMPLE, attempt, clang, succeed
from tests.tools import ROOT

SOURCES = ROOT / "tests/sources"
HIP = ["-x", "hip", "--offload-arch=gfx90a", "-nogpuinc", "-nogpulib", "-O2", "-cuid=fixed"]
COUNT = Argument(1)
HEADER = f'#include "{EXAMPLE / "without_rocm.h"}"\n'
REVERSE = """__global__ void reverse(float *data, int count) {
  __shared__ float row[256];
  row[work_item()] = data[work_item()];
  data[work_item()] = row[count > 64 ? work_item() ^ 64 : work_item() ^ 1];
}
"""
"""It races in a group of several waves, and only if `count` is above 64."""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# Reading host code


@pytest.fixture(scope="module", params=[(22, "-O2"), (22, "-O0"), (19, "-O2")], ids=str)
def read(request, tmp_path_factory):
    version, level = request.param
    command = [clang(version), *HIP, level, "-c", str(SOURCES / "launches.hip")]
    (source,) = sources_of(command, tmp_path_factory.mktemp("host"))
    return launches_by_file([source.host_code()])[0]


def groups(launches):
    return {launch.group and launch.group[0] for launch in launches}


def test_a_site_gives_the_group_the_grid_the_bytes_and_the_arguments(read):
    (launch,) = read["literal"]
    assert (launch.group, launch.grid, launch.dynamic_bytes) == ((16, 8, 2), (2, 3, 4), 512)
    assert dict(launch.arguments) == {COUNT: 0xFFFFFFFF}
    assert "literal<<<" in (SOURCES / "launches.hip").read_text().splitlines()[launch.site.line - 1]


def test_macros_templates_pointers_and_short_loops_are_followed(read):
    expected = {"macro": {32}, "passed": {96}, "direct": {48}, "looped": {64, 128, 256}, "inner": {8}}
    expected |= {"_Z8instanceILi32EEvPf": {32}, "_Z8instanceILi512EEvPf": {512}}
    assert {kernel: groups(read[kernel]) for kernel in expected} == expected


def test_each_call_of_a_wrapper_keeps_its_own_values(read):
    def facts(kernel):
        return {(one.group[0], one.dynamic_bytes, dict(one.arguments)[COUNT]) for one in read[kernel]}

    assert facts("wrapped") == {(64, 256, 64), (128, 512, 128)}
    assert facts("chosen") == {(64, 0, 10), (256, 0, 1000)}


def test_arguments_are_numbered_as_the_kernel_has_them(read):
    assert dict(read["mixed"][0].arguments) == {Argument(2): 1, Argument(3): 9, Argument(4): 0}


def test_what_is_not_a_constant_is_an_unknown_launch(read):
    assert [groups(read[kernel]) for kernel in ("variable", "escaping", "tabled")] == 3 * [{64, None}]
    assert groups(read["changeable"]) == {None}
    assert "idle" not in read
    assert read["large"][0].dynamic_bytes is None
    assert groups(read["nested"]) <= {16, None}


def test_a_guard_limits_an_argument_or_puts_it_in_doubt(read):
    def extremes(launch):
        return launch.within_limits(COUNT, 3), launch.within_limits(COUNT, 4096)

    assert {one.group[0]: extremes(one) for one in read["bounded"]} == {64: (3, 64), 256: (65, 4096)}
    assert extremes(read["between"][0]) == (8, 99)
    assert [bool(read[kernel][0].doubted) for kernel in ("bounded", "between", "tested")] == [False, False, True]


# lint -p


def project(files, *flags, named=(), jobs=1, **options):
    """Writes the files, and a database for those that are no headers. Its commands run in `build`."""
    Path("build").mkdir(exist_ok=True)
    for name, text in files.items():
        Path(name).write_text(HEADER + text)
    entries = [
        {"directory": str(Path("build").absolute()), "file": f"../{name}"}
        | {"command": " ".join([clang(), *HIP, *flags, "-c", f"../{name}", "-o", f"{name}.o"])}
        for name in files
        if name.endswith(".hip")
    ]
    Path("build/compile_commands.json").write_text(json.dumps(entries))
    return lint_project("build", named, Options(**options), Selection(), jobs)


def launching(code):
    return f"void host(float *data, int count, int other) {{ {code} }}\n"


@pytest.mark.parametrize("named", [[], ["kernel.hip"]], ids=["all", "one"])
def test_a_site_in_another_file_is_found_and_nothing_is_built(named):
    caller = "__global__ void reverse(float *, int);\n" + launching("reverse<<<1, 128>>>(data, 100);")
    flags = "-MD", "-MF", "made.d", "-MJ", "made.json", "-save-temps", "-fsave-optimization-record", "-Werror"
    (finding,) = project({"kernel.hip": REVERSE, "main.hip": caller}, *flags, named=named, jobs=2).findings
    assert (finding.rule, finding.is_error, finding.file) == ("race", True, "kernel.hip")
    assert [(note.file, note.line) for note in finding.notes if note.is_launch] == [("main.hip", 3)]
    assert [path.name for path in Path("build").iterdir()] == ["compile_commands.json"]


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_named_file_with_a_site_of_its_own_is_also_judged_at_those_of_others(is_broken):
    caller = "__global__ void reverse(float *, int);\nvoid more(float *data) { reverse<<<1, 128>>>(data, 100); }"
    files = {"a.hip": REVERSE + launching("reverse<<<1, 64>>>(data, 1);"), "b.hip": caller + "?" * is_broken}
    diagnosis = project(files | {"unrelated.hip": "?"}, named=["a.hip"])
    assert (diagnosis.has_errors, ["b.hip" in one for one in diagnosis.failures]) == (not is_broken, [True] * is_broken)


def test_a_named_file_is_judged_at_a_site_that_another_file_gets_from_a_header():
    Path("more.h").write_text(
        "__global__ void reverse(float *, int);\n"
        "template <int N> void more(float *data) { reverse<<<1, N>>>(data, 100); }"
    )
    files = {"a.hip": REVERSE + launching("reverse<<<1, 64>>>(data, 1);")}
    files["b.hip"] = '#include "more.h"\n' + launching("more<128>(data);")
    assert project(files, named=["a.hip"]).has_errors


def test_a_launch_in_hips_header_is_noted_at_the_users_call():
    Path("hip/amd_detail").mkdir(parents=True)
    template = "template <class Kernel> void run(Kernel kernel, float *data) { kernel<<<1, 128>>>(data, 100); }"
    Path("hip/amd_detail/launch.h").write_text(template)
    (finding,) = project(
        {"a.hip": '#include "hip/amd_detail/launch.h"\n' + REVERSE + launching("run(reverse, data);")}
    ).findings
    assert [note.file for note in finding.notes if note.is_launch] == ["a.hip"]


@pytest.mark.parametrize(
    ("file", "command", "is_failure"),
    [
        ("a.hip", "clang -cc1 -triple amdgcn-amd-amdhsa -x hip a.hip", False),
        ("b.cu", "/nowhere/nvcc -x cu -c b.cu", False),
        ("b.cu", "/nowhere/clang++ --cuda-gpu-arch=sm_80 -c b.cu", False),
        ("b.c", "/nowhere/clang -c b.c", False),
        ("b.cpp", "env ./hipcc -c b.cpp", True),
    ],
    ids=["a job that Bear saw", "nvcc", "CUDA", "host only", "hipcc"],
)
def test_only_an_entry_for_amd_gpus_can_fail(file, command, is_failure):
    Path("a.hip").write_text(HEADER + REVERSE)
    Path("flags.txt").write_text(" ".join(HIP))
    entries = [
        {"directory": ".", "file": "a.hip", "arguments": ["env", clang(), "@flags.txt", "@a.o.modmap", "-c", "a.hip"]},
        {"directory": ".", "file": file, "command": command},
    ]
    Path("compile_commands.json").write_text(json.dumps(entries))
    diagnosis = lint_project(".", [], Options(), Selection(), 1)
    assert (len(diagnosis.kernels), bool(diagnosis.failures)) == (1, is_failure)


def test_a_site_goes_to_no_kernel_if_two_programs_have_one_of_that_name():
    caller = "__global__ void reverse(float *, int);\n" + launching("reverse<<<1, 128>>>(data, 100);")
    diagnosis = project({"one.hip": REVERSE, "two.hip": REVERSE, "main.hip": caller})
    assert [kernel.is_guess for kernel in diagnosis.kernels] == [True, True]


def test_another_programs_template_of_the_same_name_does_not_get_the_launch():
    template = "template <int> " + REVERSE
    files = {
        "alone.hip": template + launching("reverse<1><<<1, 64>>>(data, 100);"),
        "kernel.hip": template + "template __global__ void reverse<1>(float *, int);",
        "main.hip": "template <int> __global__ void reverse(float *, int);"
        + launching("reverse<1><<<1, 128>>>(data, 100);"),
    }
    assert [(one.module, one.launch[0]) for one in project(files).kernels] == [("alone.hip", 64), ("kernel.hip", 128)]


@pytest.mark.parametrize(
    ("code", "errors"),
    [
        ("reverse<<<1, 64>>>(data, 1); reverse<<<1, 128>>>(data, 100); reverse<<<1, 256>>>(data, 99);", [True]),
        ("if (count <= 64) reverse<<<1, 128>>>(data, count);", []),
        ("if (count * other <= 64) reverse<<<1, 128>>>(data, count);", [False]),
    ],
    ids=["several", "limited", "doubted"],
)
def test_each_launch_is_judged_with_the_arguments_that_it_can_have(code, errors):
    kernel = REVERSE.replace("data[work_item()] = row[", "if (count > 64) data[work_item()] = row[")
    findings = project({"a.hip": kernel + launching(code)}).findings
    assert [finding.is_error for finding in findings] == errors


def test_a_header_is_reported_once_and_a_broken_file_is_named():
    user = '#include "kernel.h"\n' + launching("reverse<<<1, 128>>>(data, 100);")
    diagnosis = project({"kernel.h": f"static {REVERSE}", "a.hip": user, "broken.hip": "int x = y;", "b.hip": user})
    assert [finding.file for finding in diagnosis.findings] == ["kernel.h"]
    (failure,) = diagnosis.failures
    assert re.match("broken.hip .*undeclared identifier", failure)


def test_a_command_that_the_compiler_refuses_is_a_failure():
    (failure,) = project({"a.hip": REVERSE}, "--no-such-flag").failures
    assert "--no-such-flag" in failure


@pytest.mark.parametrize(("added", "rules"), [(61440, []), (61444, ["lds-limit"])])
def test_static_and_dynamic_bytes_together_must_fit(added, rules):
    kernel = """__global__ void both(float *data) {
      __shared__ float fixed[1024]; extern __shared__ float more[];
      fixed[work_item()] = more[work_item()] = data[work_item()];
      synchronise();
      data[work_item()] = fixed[work_item() ^ 1] + more[work_item() ^ 2];
    }"""
    findings = project({"a.hip": kernel + launching(f"both<<<1, 64, {added}>>>(data);")}).findings
    assert [finding.rule for finding in findings if finding.is_error] == rules


def test_assumed_shapes_stand_in_only_where_no_group_is_read():
    files = {"a.hip": REVERSE + launching("reverse<<<1, 32>>>(data, 1); reverse<<<1, count>>>(data, 1);")}
    kernels = project(files, assume_launch={"rev*": [64, (8, 2)]}).kernels
    assert {(one.launch, one.is_guess) for one in kernels} == {
        ((32, 1, 1), False),
        ((64, 1, 1), False),
        ((8, 2, 1), False),
    }
    with pytest.raises(LowerError, match=r"a\.hip:7.* launches it with 32"):
        project(files, launch=["reverse=64"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "CMAKE_EXPORT_COMPILE_COMMANDS"), ("{", "not a compilation database"), ("[]", "device code")],
)
def test_a_database_that_gives_nothing_to_lint_is_an_error(content, cause):
    if content:
        Path("compile_commands.json").write_text(content)
    with pytest.raises(LowerError, match=cause):
        lint_project(".", [], Options(), Selection(), 1)


# cc --lint


def cc(*options, flags=(), output="a.o", version=22):
    command = clang(version), *HIP, *flags, "-c", SOURCES / "same_file.hip", "-o", output
    return attempt("ldslower", "cc", *options, "--", *command)


@pytest.mark.parametrize(
    ("flags", "version"), [([], 22), (["-g"], 22), (["--offload-new-driver"], 22), ([], 19)], ids=str
)
def test_lint_reads_the_host_code_gives_lines_and_leaves_the_object_alone(flags, version):
    done = cc("--lint", "--assume-launch", "*=8x8", flags=flags, version=version)
    assert done.returncode == 0
    assert re.findall(r"same_file\.hip:(\d+):\d+: (error|warning|note: launched)", done.stderr) == [
        ("14", "error"),
        ("19", "note: launched"),
    ]
    linted = Path("a.o").read_bytes()
    assert cc(flags=flags, version=version).stderr == ""
    assert Path("a.o").read_bytes() == linted


@pytest.mark.parametrize("flags", [[], ["-mllvm", "-enable-ipra"]], ids=["laid out", "built plainly"])
def test_lint_errors_fails_the_compile_and_leaves_no_object(flags):
    done = cc("--lint-errors", "--report-dir", "reports", flags=flags)
    assert (done.returncode, Path("a.o").exists()) == (1, False)
    (saved,) = Path("reports").glob("*.lint.json")
    assert [finding["kernel"] for finding in json.loads(saved.read_text())["findings"]] == ["racy"]


def test_a_clean_rebuild_replaces_the_findings_and_reports_have_the_launch():
    cc("--lint", "--report-dir", "reports")
    done = cc("--lint-errors", "--lint-ignore", "racy=race", "--report-dir", "reports")
    assert (done.returncode, done.stderr, Path("a.o").exists()) == (0, "", True)
    report, saved = (
        json.loads(path.read_text()) for path in sorted(Path("reports").iterdir(), key=lambda path: "lint" in path.name)
    )
    assert saved["findings"] == []
    assert {kernel["name"]: kernel["banks"]["group"][0] for kernel in report["kernels"]} == {"correct": 16, "racy": 256}


def test_a_guessed_launch_does_not_look_like_a_clean_result():
    Path("a.hip").write_text(HEADER + REVERSE.replace("  data[work_item()] =", "  synchronise(); data[work_item()] ="))
    done = succeed("ldslower", "cc", "--lint", "--report-dir", "reports", "--", clang(), *HIP, "-c", "a.hip")
    assert "guess" in done.stderr and "guess" in succeed("ldslower", "report", "--each", "reports").stdout


def test_a_promise_that_the_host_code_contradicts_fails_the_build():
    done = cc("--launch", "racy=16x16")
    assert (done.returncode, Path("a.o").exists()) == (1, False)
    assert re.search(r"same_file\.hip:19.* launches it with 256", done.stderr)


def test_an_assumed_launch_leaves_the_ids_to_the_hardware():
    Path("ids.hip").write_text(
        HEADER + "__global__ __launch_bounds__(256) void ids(int *out) { out[__builtin_amdgcn_workitem_id_y()] = 1; }"
    )
    command = clang(), *HIP, "--offload-device-only", "-S", "ids.hip", "-o", "-"
    assumed = succeed("ldslower", "cc", "--lint", "--assume-launch", "ids=256", "--", *command).stdout
    assert "workitem_id 1" in assumed
    assert "reqd_workgroup_size" not in assumed


def test_lint_says_how_to_give_it_a_source():
    done = attempt("ldslower", "lint", SOURCES / "same_file.hip")
    assert done.returncode == 1
    assert "lint -p BUILD_DIR" in done.stderr
