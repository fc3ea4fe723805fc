"""`ldslower report`, `--report`, `--compare` and `--min-occupancy`, and the page in a browser."""

import dataclasses
import html
import json
import os
import re
import subprocess
import sys
from collections import Counter

import pytest
from click.testing import CliRunner

from ldslower.cli import main
from ldslower.driver import steps
from ldslower.formats import report as model
from ldslower.ir.labels import abbreviated, labels_of
from ldslower.ir.lexer import quote
from ldslower.toolchain.assembly import Figures
from ldslower.toolchain.llvm import Llvm
from tests.tools import ROOT, tool

EXAMPLE = ROOT / "examples" / "phases.ll"
MODULES = ROOT / "tests" / "modules" / "reports"
BANKS = ROOT / "tests" / "modules" / "columns-and-rows.ll"
HEAD = 'target triple = "amdgcn-amd-amdhsa"\n'
TAIL = 'attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" }\n'
AWKWARD = [
    "</script><script>document.title='changed'</script>",
    '<img src=x onerror="document.title=1"><!--',
    "[bold]red[/bold] [/] :smile: $data \\",
    "\x1b[31mred\nline\u2028\u202e",
    "__proto__",
    "größe",
]


def kernel(name, *sizes, prefix=None):
    """A kernel whose arrays are all in use at once, for the tests that vary its names, its sizes or their number."""
    names = [quote(f"{prefix or name}{'.v' * (prefix is None or index)}{index or ''}") for index in range(len(sizes))]
    arrays = [
        f"@{one} = internal addrspace(3) global [{size} x i8] poison\n" for one, size in zip(names, sizes, strict=True)
    ]
    stores = [f"  store volatile ptr addrspace(3) @{one}, ptr addrspace(1) %out\n" for one in names]
    header = f"define amdgpu_kernel void @{quote(name)}(ptr addrspace(1) %out) #0 {{\n"
    return "".join([*arrays, header, *stores, "  ret void\n}\n"])


@pytest.fixture
def module(tmp_path):
    def write(*parts, name="in.ll"):
        path = tmp_path / name
        path.write_text("".join([HEAD, *parts, TAIL]), encoding="utf-8")
        return path

    return write


def run(*arguments, status=0, **extra):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **extra)
    assert result.exit_code == status, result.output
    return result


def report(*arguments, **extra):
    return json.loads(run("report", "--format", "json", *arguments, **extra).stdout)


def named(listed):
    return {one["name"]: one for one in listed}


def test_the_example_is_explained():
    document = report(EXAMPLE)
    assert (document["format"], document["version"]) == ("ldslower-report", 1)
    blur = named(document["kernels"])["blur"]
    assert (blur["size"], blur["limit"], blur["occupancy"]) == (21504, 65536, 3)
    assert blur["size"] <= blur["budget"] < 65536 // 3
    assert blur["next_step"] == {"occupancy": 4, "bytes_to_free": 21504 - 16384}
    variables = named(blur["variables"])
    assert variables["levels"]["path"] == ["blur", "contrast"]
    assert "columns" in variables["rows"]["shares_with"]
    assert max(variables["rows"]["phases"]) < min(variables["columns"]["phases"])
    assert variables["weights"]["phases"] == list(range(blur["phases"]))
    assert "still needed" in variables["weights"]["kept_apart"][0]["reason"]
    assert variables["%curve"]["addressing"] == "slice"
    assert named(document["kernels"])["sharpen"]["next_step"] is None


@pytest.mark.parametrize("size", [8193, 13000, 21846, 40000])
def test_the_next_step_is_exact(module, size):
    first = report(module(kernel("k", size)))["kernels"][0]
    step = first["next_step"]
    enough = size - step["bytes_to_free"]
    assert report(module(kernel("k", enough)))["kernels"][0]["attained"]["occupancy"] == step["occupancy"]
    assert report(module(kernel("k", enough + 1)))["kernels"][0]["attained"]["occupancy"] < step["occupancy"]


def test_a_report_goes_on_where_llc_refuses():
    document = report(MODULES / "llc-refuses.ll")
    (found,) = document["kernels"]
    assert (found["llc_output"], found["attained"]["counts_registers"], found["size"]) == (None, False, 64)
    assert "cannot compile" in document["modules"][0]["llc_output_error"]


@pytest.mark.parametrize(
    "command", [["report"], ["--compare", "-o", os.devnull, "--report"]], ids=["alone", "lowering"]
)
def test_nothing_is_done_twice(monkeypatch, tmp_path, command):
    counts = Counter()

    def count(owner, name):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: counts.update([name]) or original(*given))

    for owner, name in ((steps, "summarize"), (steps, "make_plan"), (steps, "apply_plan"), (Llvm, "compile")):
        count(owner, name)
    run(*command, *["-o"] * (command == ["report"]), tmp_path / "r.json", EXAMPLE)
    assert counts == {"summarize": 1, "make_plan": 1, "apply_plan": 1, "compile": 2}


def test_a_kernel_says_whether_it_departs():
    assert "allocas" in report(EXAMPLE)["kernels"][0]["departure"]
    plain = report(MODULES / "nothing-to-gain.ll")["kernels"][0]
    assert (plain["departure"], plain["llc_input"], plain["llc_output"]["lds"]) == (None, None, 192)


def test_an_undeclared_launch_gets_a_second_figure():
    path = MODULES / "undeclared-launch.ll"
    bounded, launched = (report(path, *launch)["kernels"][0] for launch in ([], ["--launch", "k=64"]))
    assert not bounded["is_launch_known"] and launched["is_launch_known"]
    assert (bounded["attained"]["occupancy"], bounded["attained_if_smaller"]["occupancy"]) == (8, 3)
    assert (launched["attained"]["occupancy"], launched["attained_if_smaller"]) == (1, None)


def test_bank_conflicts_are_counted_and_drawn(tmp_path):
    columns, rows = (one["banks"] for one in report(BANKS)["kernels"])
    assert (rows["cycles"], rows["coverage"], rows["worst"]) == (rows["ideal_cycles"], 1, None)
    worst = columns["worst"]
    assert (worst["variable"], worst["kind"], worst["ways"]) == ("tile", "read", 32)
    assert (columns["cycles"], columns["ideal_cycles"]) == (2 * 32 + 2, 2 + 2)
    assert "load" in BANKS.read_text().splitlines()[int(worst["position"].rpartition(":")[2]) - 1]
    run("report", BANKS, "-o", tmp_path / "r.html")
    cells = in_browser(
        tmp_path / "r.html",
        "set('sort', 'banks', 'change'); return all('.word.clash').map((cell) => cell.getBoundingClientRect());",
    )
    assert (len({cell["left"] for cell in cells}), len({cell["top"] for cell in cells})) == (64, 1)


def test_text_is_plain_when_piped_and_says_why_not():
    text = run("report", EXAMPLE, "--no-overlay", "--no-promote", env={"FORCE_COLOR": "1", "COLUMNS": "20"}).stdout
    assert "\x1b" not in text
    assert re.search(r"^blur +37888 +1 +LDS +free 5120 for 2 ", text, re.MULTILINE)
    for phrase in ("by blur -> contrast", "Not overlaid: reuse is turned off", "Not promoted"):
        assert phrase in text


def test_text_says_once_what_holds_for_all_and_explains_no_absent_arrow():
    text = run("report", MODULES / "nothing-to-gain.ll").stdout
    assert text.count("could not save") == 1 and "llc's figures\n" in text


def test_advice_tells_which_bytes_are_promoted_allocas():
    text = " ".join(run("report", EXAMPLE, "--verify", "none").stdout.split())
    assert re.search(r"5120 bytes[^.]* 4\. [^.]*allocas[^.]* 4096", text)


def test_distribution_is_explained():
    path = MODULES / "two-copies.ll"
    assert [one["done"] for one in report(path, "--distribute")["modules"][0]["distribution"]] == [True, False]
    assert re.search("Not distributed: .*volatile", run("report", path, "--distribute").stdout)


def test_a_callee_s_alloca_has_its_call_path():
    path = MODULES / "alloca-in-callee.ll"
    assert named(report(path, "--always-lower")["kernels"][0]["variables"])["%a"]["path"] == ["k", "f"]


def test_a_fixed_address_is_given_as_the_reason():
    # With small arrays @sharpen and @blur both have room for @levels at one address.
    small = EXAMPLE.read_text().replace("x <16 x float>] poison", "x i8] poison")
    levels = named(report("-", "--no-promote", "--always-lower", input=small)["kernels"][0]["variables"])["levels"]
    assert levels["addressing"] == "fixed"
    assert any("fixed address" in apart["reason"] and "rows" in apart["others"] for apart in levels["kept_apart"])


def test_our_lowered_module_gives_the_same_places(tmp_path):
    run(EXAMPLE, "-o", tmp_path / "out.ll", "--verify", "none")
    before, after = (report(path)["kernels"][0] for path in (EXAMPLE, tmp_path / "out.ll"))
    assert before["size"] == after["size"]
    assert len(before["variables"]) > 3
    for name, old in named(before["variables"]).items():
        new = named(after["variables"])[name]
        assert (new["address"], new["size"], new["addressing"]) == (old["address"], old["size"], "earlier")
        assert sorted(new["shares_with"]) == sorted(old["shares_with"])


def test_llvm_s_lowered_module_shows_its_structs(tmp_path):
    subprocess.run([tool("opt-22"), "-passes=amdgpu-lower-module-lds", EXAMPLE, "-o", tmp_path / "o.bc"], check=True)
    blur = report(tmp_path / "o.bc", "--no-promote")["kernels"][0]
    assert blur["size"] == sum(one["size"] for one in blur["variables"] if one["addressing"] == "pinned") == 37888


def test_a_kernel_over_its_limit_is_shown_before_the_error():
    path = MODULES / "over-the-limit.ll"
    result = run("report", path, status=1)
    assert "4464 bytes over" in result.stdout and "second" in result.stdout
    assert "@big is 4464 bytes over" in result.stderr and "small" not in result.stderr
    document = report(path, "--compare", status=1)
    big, small = document["kernels"]
    assert (big["over_limit"], big["occupancy"], big["next_step"]["bytes_to_free"]) == (4464, 0, 4464)
    assert (small["over_limit"], small["occupancy"]) == (0, 8)
    assert "exceeds limit" in document["modules"][0]["llc_input_error"]


def test_dynamic_lds_counts_once_it_is_known():
    path = MODULES / "dynamic.ll"
    assert report(path)["kernels"][0]["dynamic_size"] is None
    assert "budget" not in run("report", path, "--verify", "none").stdout
    assert report(path, "--dynamic-lds", 30000)["kernels"][0]["occupancy"] == 2
    assert report(path, "--dynamic-lds", 2048, "--max-lds", 3000, status=1)["kernels"][0]["over_limit"] == 72


def test_the_example_gains_over_llc_alone():
    blur = report(EXAMPLE, "--compare")["kernels"][0]
    before, after = blur["llc_input"], blur["llc_output"]
    assert (before["lds"], before["occupancy"], after["lds"], after["occupancy"]) == (37888, 1, 21504, 3)
    assert before["scratch"] > after["scratch"] == 0
    assert all(side[figure] > 0 for side in (before, after) for figure in ("vgprs", "sgprs", "code_size"))


def test_compare_survives_an_input_that_llc_refuses(tmp_path):
    large = EXAMPLE.read_text().replace("[256 x <16 x float>]", "[512 x <16 x float>]")
    run("-", "-o", tmp_path / "out.ll", "--report", tmp_path / "r.txt", "--compare", input=large)
    text = (tmp_path / "r.txt").read_text()
    assert re.search("llc.*input.*<stdin>", text) and "exceeds limit" in text
    assert re.search(r"\? -> \d+", text)


def test_several_modules_are_compared_without_verification(module, tmp_path):
    paths = module(kernel("b", 2048), name="b.ll"), module(kernel("a", 1024), name="a.ll")
    run(*paths, "--out-dir", tmp_path / "out", "-j1", "--verify", "none", "--report", tmp_path / "r.json", "--compare")
    kernels = json.loads((tmp_path / "r.json").read_text())["kernels"]
    found = [(one["module"], one["llc_input"]["lds"], one["llc_output"]["lds"]) for one in kernels]
    assert found == [("a.ll", 1024, 1024), ("b.ll", 2048, 2048)]


@pytest.mark.parametrize("suffix", [".txt", ".json", ".HTML"])
def test_a_lowering_saves_the_same_report(tmp_path, suffix):
    run(EXAMPLE, "-o", tmp_path / "out.ll", "--report", tmp_path / f"a{suffix}")
    run("report", EXAMPLE, "-o", tmp_path / f"b{suffix}")
    assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


def test_bad_report_names_leave_nothing_behind(tmp_path):
    assert ".html" in run(tmp_path / "absent.ll", "-o", tmp_path / "o.ll", "--report", "r.pdf", status=2).stderr
    run("report", tmp_path / "absent.ll", "-o", tmp_path / "r.pdf", status=2)
    run(EXAMPLE, "-o", tmp_path / "same.txt", "--report", tmp_path / "same.txt", status=2)
    run(EXAMPLE, "-o", tmp_path / "o.ll", "--verify", "none", "--report", tmp_path / "absent" / "r.txt", status=1)
    assert not list(tmp_path.iterdir())


def test_bad_input_gets_one_error_with_its_name(module, tmp_path):
    for path in (module("define amdgpu_kernel void @k( {\n"), tmp_path / "absent.ll"):
        result = run("report", path, status=1)
        assert result.stderr.startswith(f"ldslower: error: {path}: ") and not result.stdout


def test_min_occupancy_names_the_kernels_below_it(tmp_path):
    lowering = EXAMPLE, "-o", tmp_path / "out.ll", "--verify", "none", "--min-occupancy"
    for result in (run(*lowering, 4, status=1), shown := run("report", EXAMPLE, "--min-occupancy", 4, status=1)):
        assert "@blur has 3" in result.stderr and "sharpen" not in result.stderr
    assert "weights" in shown.stdout and not list(tmp_path.iterdir())
    run(*lowering, 3)


def test_min_occupancy_counts_registers_where_llc_ran(tmp_path):
    path = MODULES / "many-registers.ll"
    run("report", path, "--verify", "none", "--min-occupancy", 4)
    assert "its registers" in run(path, "-o", tmp_path / "out.ll", "--min-occupancy", 4, status=1).stderr
    assert "its registers" in run("report", path, "--min-occupancy", 4, status=1).stderr


def test_names_are_demangled_and_long_ones_stay_apart(module):
    long = "_Z4scanI{}N7library6detail40a_configuration_with_a_rather_long_name_EEvPT_S4_S4_"
    path = module(kernel("_Z4tilePf", 8, prefix="_ZZ4tilePfE6buffer"), kernel("_Zbroken", 8))
    tile, broken = report(path)["kernels"]
    assert (tile["demangled"], tile["variables"][0]["demangled"]) == ("tile(float*)", "tile(float*)::buffer")
    assert broken["demangled"] == "_Zbroken"
    text = run("report", module(*(kernel(long.format(letter), 8, prefix=letter) for letter in "fd"))).stdout
    assert "scan<double, a_configuration_with_a_rather_long_name_> " in text


def test_labels_keep_what_tells_instances_apart():
    parameters, config = "(char const*, char const*, float*, long, long)", f"library::config<{'x' * 50}, "
    short = [f"void library::detail::attend<64, {columns}, false>{parameters}" for columns in (4, 8)]
    nested = [f"void sort<{config}{flag}>, int, {key}>{parameters}" for flag, key in ("1a", "2a", "2b")]
    overloads = [f"{'y' * 30}(float*, library::{kind}, long)" for kind in ("first", "second")]
    assert list(labels_of([*short, *nested, *overloads]).values()) == [
        "library::detail::attend<64, 4, false>",
        "library::detail::attend<64, 8, false>",
        "sort<config<..., 1>, ..., a>",
        "sort<config<..., 2>, ..., a>",
        "sort<config<..., 2>, ..., b>",
        f"{'y' * 30}(..., first, ...)",
        f"{'y' * 30}(..., second, ...)",
    ]
    alike = [f"void scan<{space}::{'z' * 60}>{parameters}" for space in "ab"]
    assert len(set(labels_of(alike).values())) == 2


def test_long_names_fit_the_text_and_the_page(module, tmp_path):
    path = module(kernel("k" * 300, 64, 64), kernel(f"_Z300{'f' * 300}I{'Pi' * 100}EvPT_", 64, 64, prefix="v" * 300))
    assert max(map(len, run("report", path).stdout.splitlines())) <= 120
    run("report", path, "-o", tmp_path / "r.html")
    excess = in_browser(
        tmp_path / "r.html",
        """return [1200, 800].flatMap((width) => [0, 1].map((index) => {
          document.body.style.width = `${width}px`;
          all('.row')[index].click();
          return all('main')[0].scrollWidth - all('main')[0].clientWidth;
        }));""",
    )
    assert excess == [0] * 4


def test_abbreviation_knows_operators_and_comparisons():
    arguments = "x" * 80
    assert abbreviated(f"a<(1 > 2), {arguments}>::operator<<(b<c>)::v") == "a<...>::operator<<(...)::v"
    assert abbreviated(f"<{arguments}") == f"<{arguments}"


@pytest.fixture
def awkward(module):
    return module(*(kernel(f"k{name}", 64, prefix=name) for name in AWKWARD), kernel("\udcff", 8))


def test_awkward_names_stay_text(awkward):
    kernels = report(awkward)["kernels"]
    assert [one["variables"][0]["name"] for one in kernels] == [*AWKWARD, "\\xff.v"]
    text = run("report", awkward).stdout
    assert "\x1b" not in text and "\u202e" not in text and "\\x1b[31mred\\nline" in text
    assert text.count(AWKWARD[2]) >= 3


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_its_width(awkward):
    ours, theirs = os.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    command = [sys.executable, "-m", "ldslower", "report", awkward]
    with subprocess.Popen(command, stdout=theirs, env=environment | {"TERM": "xterm", "COLUMNS": "90"}) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as stream:
            text = b"".join(iter(lambda: read_until_closed(stream), b"")).decode()
    assert process.returncode == 0 and "" in text.splitlines()
    assert "\x1b[1m" in text and "\x1b[31mred" not in text and AWKWARD[2] in text
    assert max(map(len, re.sub(r"\x1b\[[\d;]*m", "", text).splitlines())) <= 90


def read_until_closed(stream):
    try:
        return stream.read(1 << 16)
    except OSError:
        return b""


def test_the_bytes_do_not_depend_on_the_hash_seed():
    command = [sys.executable, "-m", "ldslower", "report", EXAMPLE, "--format", "html"]
    assert len({subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}) == 1


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ldslower", "report", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.search(r"\| +(llvmlite|networkx|rich|pycxxfilt)\b", imported)


def test_the_manual_has_every_field():
    manual = (ROOT / "docs" / "reports.md").read_text(encoding="utf-8")
    classes = [Figures, *filter(dataclasses.is_dataclass, vars(model).values())]
    assert not [field.name for one in classes for field in dataclasses.fields(one) if f"`{field.name}`" not in manual]


HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((found) => found.textContent);
const set = (id, value, event) => {
  document.getElementById(id).value = value;
  document.getElementById(id).dispatchEvent(new Event(event));
};
"""


def in_browser(page, script):
    """Opens the page with `script` added as a function's body, and gives what that returns."""
    probe = f"""<script>{{ {HELPERS}
    const answer = document.body.appendChild(document.createElement("output"));
    try {{ answer.textContent = JSON.stringify((() => {{ {script} }})()); }}
    catch (error) {{ answer.textContent = JSON.stringify(error.stack); }} }}</script>"""
    page.write_text(page.read_text(encoding="utf-8") + probe, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=1200,800 --enable-logging=stderr --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [tool("chromium"), *flags.split(), f"--user-data-dir={page.parent / 'profile'}", page.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    # Errors of scripts and refused requests both go to the console.
    assert ":CONSOLE" not in done.stderr
    return json.loads(html.unescape(re.findall(r"<output>(.*?)</output>", done.stdout, re.DOTALL)[-1]))


@pytest.mark.parametrize("is_lowered", [False, True])
def test_the_page_draws_shared_bytes_side_by_side(tmp_path, is_lowered):
    page, lowered = tmp_path / "r.html", tmp_path / "out.ll"
    run(EXAMPLE, "-o", lowered, "--verify", "none")
    run("report", lowered if is_lowered else EXAMPLE, "-o", page)
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page.read_text())
    boxes = in_browser(
        page, "return Object.fromEntries(all('.box').map((box) => [box.textContent, box.getBoundingClientRect()]));"
    )
    rows, columns, weights = boxes["rows"], boxes["columns"], boxes["weights"]
    assert rows["top"] == columns["top"]
    assert min(rows["right"], columns["right"]) <= max(rows["left"], columns["left"]) + 1
    assert rows["height"] == pytest.approx(16 * weights["height"], rel=0.02)
    assert weights["width"] > rows["width"] + columns["width"]
    assert boxes["%curve"]["height"] == pytest.approx(4 * weights["height"], rel=0.02)


def test_the_page_keeps_names_as_text(awkward, tmp_path):
    run("report", awkward, "-o", tmp_path / "r.html")
    found = in_browser(
        tmp_path / "r.html",
        """const seen = [0, 1, 2, 3, 4, 5].map((index) => {
          all('.row')[index].click();
          return [texts('h2')[0], texts('.box')[0], texts('.variables b')[0], all('img').length];
        });
        return [seen, document.title, document.scripts.length];""",
    )
    assert found == [[[f"k{name}", name, name, 0] for name in AWKWARD], "LDS report", 3]


def test_the_page_searches_and_sorts_thousands_of_kernels(module, tmp_path):
    path = module(*(kernel(f"k{index}", 16 * index, prefix=f"array{index}_") for index in range(1, 2001)))
    run("report", path, "-o", tmp_path / "r.html", "--verify", "none")
    found = in_browser(
        tmp_path / "r.html",
        """const seen = { worst: texts('h2')[0], elements: all('*').length, charts: all('.plot').length };
        set('sort', 'name', 'change');
        const list = document.getElementById('list');
        list.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown' }));
        seen.second = texts('h2')[0];
        list.scrollTop = list.scrollHeight;
        list.dispatchEvent(new Event('scroll'));
        seen.last = texts('.row .name').at(-1);
        set('search', 'ARRAY1234_', 'input');
        seen.found = texts('.row .name');
        set('search', 'nothing like it', 'input');
        return { ...seen, none: texts('#kernel')[0] };""",
    )
    assert found.pop("elements") < 500
    expected = {"worst": "k2000", "charts": 1, "second": "k2", "last": "k2000", "found": ["k1234"]}
    assert found == expected | {"none": "No kernel matches."}


def test_the_page_shows_its_labels_beside_many_phases(tmp_path):
    wait = (
        'fence syncscope("workgroup") release\ncall void @llvm.amdgcn.s.barrier()\nfence syncscope("workgroup") acquire'
    )
    steps = "".join(f"store i32 0, ptr addrspace(3) @{name}\n{wait}\n" for name in "ab" * 40)
    arrays = "".join(f"@{name} = internal addrspace(3) global [12000 x i8] poison\n" for name in "ab")
    source, page = tmp_path / "m.ll", tmp_path / "r.html"
    source.write_text(f"{HEAD}{arrays}define amdgpu_kernel void @k() #0 {{\n{steps}ret void\n}}\n{TAIL}")
    run("report", source, "--verify", "none", "-o", page)
    script = "return [all('.chart')[0], ...all('.mark > span')].map((one) => one.getBoundingClientRect().right);"
    edge, *labels = in_browser(page, script)
    assert report(source, "--verify", "none")["kernels"][0]["phases"] > 50
    assert labels and max(labels) <= edge
