"""The command as users meet it: forms of input and output, bad input, and LLVM's verdict."""

import os
import subprocess
import sys

import pytest

import ldslower
from ldslower import LowerError, Options, lower
from ldslower.driver import steps
from ldslower.ir import limits
from tests.support import calls, function, kernel, kernel_plan, lds, module, run, touch
from tests.tools import ROOT, tool

GOOD = module(
    "; a comment\n" + lds("a", 24) + lds("b", 8) + function("f", touch("b")) + kernel("k", touch("a") + calls("f"))
)
BARE = lds("a", 24) + kernel("k", touch("a")).replace("#0", "")


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "dossier été"
    folder.mkdir()
    (folder / "in.ll").write_text(GOOD)
    return folder / "in.ll"


def test_it_is_quiet_and_writes_what_the_api_returns(source):
    done = run(source, "-o", source.with_name("out.ll"))
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert source.with_name("out.ll").read_text() == lower(GOOD).text


def test_streams_and_the_line_for_each_kernel():
    done = run("-", "-o", "-", "-v", stdin=GOOD.encode())
    assert done.stdout.decode().splitlines() == lower(GOOD).text.splitlines()
    assert done.stderr.startswith(b"@k: ")


def test_bitcode_goes_out_and_comes_in(source):
    bitcode = source.with_name("out.bc")
    assert run(source, "-o", bitcode).returncode == 0
    assert bitcode.read_bytes().startswith(b"BC\xc0\xde")
    assert run(bitcode, "-S", "-o", source.with_name("text.bc")).returncode == 0
    assert "absolute_symbol" in source.with_name("text.bc").read_text()


def test_bytes_that_are_not_utf8_survive(source):
    source.write_bytes(GOOD.encode() + b'@name = addrspace(4) constant [3 x i8] c"\xe9t\xe9" ; \xff\n')
    assert b'c"\xe9t\xe9" ; \xff' in run(source, "-o", "-").stdout
    assert run(source, "-o", source.with_name("out.bc")).returncode == 0
    assert rb'c"\E9t\E9"' in run(source.with_name("out.bc"), "-o", "-").stdout


def test_an_older_llc_reads_the_output_in_both_forms(source):
    for name in ("out.ll", "out.bc"):
        assert run(source, "--llc", tool("llc-19"), "--strategy", "table", "-o", source.with_name(name)).returncode == 0
        subprocess.run([tool("llc-19"), source.with_name(name), "-o", os.devnull], check=True)


def test_a_file_saved_on_windows_gives_the_same_module():
    saved = b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode()
    output = run("-", "-o", "-", stdin=saved).stdout
    assert output.decode().split() == lower(GOOD).text.split()
    assert output.count(b"\n") == output.count(b"\r\n")
    assert b"UTF-16" in run("-", "-o", "-", stdin=GOOD.encode("utf-16")).stderr


def test_hand_typed_layout_and_odd_names():
    text = """@"a b\\22"=internal addrspace( 3 )global[3 x i32]undef ; é @x "
      define amdgpu_kernel void @"k;{"(){store volatile i32 1,
        ptr addrspace(3)@"a\\20b\\22" ret void} ; end"""
    result = lower(text, Options(mcpu="gfx900"))
    assert kernel_plan(result, '"k;{"').size == 12
    assert '; é @x "' in result.text
    assert "; end\n" in result.text


def test_the_processor_comes_from_the_function_then_the_option_then_the_default():
    assert kernel_plan(lower(GOOD, Options(mcpu="gfx950"))).limit == 65536
    assert b"budget 20480" in run("-", "-mcpu=gfx950", "--max-lds=20480", "-v", "-o", "-", stdin=BARE.encode()).stderr
    result = lower(BARE)
    assert "gfx942 is assumed" in result.notes[0]
    assert 'target triple = "amdgcn-amd-amdhsa"' in result.text
    newer = lower('target triple = "amdgpu9.50-amd-amdhsa"\n' + BARE, Options(verify="none"))
    assert (kernel_plan(newer).limit, newer.notes) == (163840, ())


BAD = {
    "syntax": (GOOD.replace("store volatile i8 1,", "store volatile i8 1", 1), [], "line 6: expected ','"),
    "undefined value": (GOOD.replace("i8 1", "i8 %nothing", 1), [], "line 6: use of undefined value"),
    "verifier": (GOOD.replace("  store", "%x = add i8 %x, 1\n store", 1), [], "line 6: Only PHI"),
    "cut short": (GOOD[: GOOD.index("ret void")], ["--verify=none"], "line 8"),
    "empty": ("", [], "the input is empty"),
    "stray byte": (GOOD.replace("i8 1", "i8 \xe9", 1), [], "line 6: expected value"),
    "stray NUL": (GOOD.replace("poison", "poison \0", 1), [], "NUL byte"),
    "not IR": ("int main() {}", [], "line 1: expected top-level entity"),
    "host": (GOOD.replace("amdgcn-amd-amdhsa", "x86_64-pc-linux-gnu"), [], "x86_64-pc-linux-gnu"),
    "processor": (GOOD.replace("gfx90a", "gfx9000"), [], "unknown processor 'gfx9000'"),
    "processor option": (GOOD, ["--mcpu=zen4"], "unknown processor 'zen4'"),
    "initializer": (GOOD.replace("[8 x i8] poison", "i64 5"), [], "@b has an initializer"),
    "nesting": (GOOD + "@deep = global " + "[1 x " * 201 + "i8" + "]" * 201 + " poison", [], "nested deeper"),
    "no llc": (GOOD, ["--llc", "no-such-llc"], "cannot run no-such-llc"),
    "newer IR": (
        GOOD.replace("ret void", "%x = fadd float -inf, 0.0\n ret void"),
        [],
        "--verify none",
    ),
    "newer format": (GOOD + "!ldslower.version = !{!0}\n!0 = !{i32 99}", [], "newer ldslower"),
    "occupancy": (GOOD.replace("[24 x", "[40000 x"), ["--min-occupancy=2"], "@k has 1"),
    "broken bitcode": ("BC\xc0\xde....", [], "cannot read the bitcode"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_gets_one_error_and_leaves_the_old_output(case, source):
    text, flags, message = BAD[case]
    source.write_bytes(text.encode("latin-1"))
    source.with_name("out.ll").write_text("old")
    done = run(source, *flags, "-o", source.with_name("out.ll"))
    assert done.returncode == 1
    assert message in done.stderr.decode()
    assert done.stderr.count(b"error:") == 1
    assert b"Traceback" not in done.stderr
    assert source.with_name("out.ll").read_text() == "old"
    assert len(list(source.parent.iterdir())) == 2


def test_nesting_at_the_limit_is_lowered():
    deep = "@a = internal addrspace(3) global " + "[1 x " * 200 + "i32" + "]" * 200 + " poison\n"
    assert kernel_plan(lower(module(deep + kernel("k", touch("a"))), Options(verify="ir"))).size == 4


def test_files_that_cannot_be_read_or_written(source):
    with source.with_name("huge.ll").open("wb") as huge:
        huge.truncate(limits.MOST_BYTES + 1)
    for arguments, message in [
        ([source.with_name("absent.ll"), "-o", "-"], "absent.ll: cannot read"),
        ([source.parent, "-o", "-"], "cannot read"),
        ([source.with_name("huge.ll"), "-o", "-"], "1 GiB"),
        ([source, "-o", source.parent / "absent" / "out.ll"], "cannot write"),
    ]:
        done = run(*arguments)
        assert (done.returncode, message in done.stderr.decode()) == (1, True)


@pytest.mark.parametrize("arguments", [["in.ll"], ["a.ll", "b.ll", "-o", "x"], ["in.ll", "-o", "x", "--strategy=best"]])
def test_usage_errors_have_status_2(arguments):
    assert run(*arguments).returncode == 2


def test_version_and_help_load_nothing_heavy():
    assert ldslower.__version__ in run("--version").stdout.decode()
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ldslower", "--help"], capture_output=True, text=True
    )
    assert "summarize" in done.stdout
    assert "click" in done.stderr
    assert not any(name in done.stderr for name in ("llvmlite", "networkx", "rich", "numpy", "ldslower.layout"))


def test_the_steps_for_each_module_of_a_build_import_networkx_only_to_use_it(tmp_path):
    (tmp_path / "m.ll").write_text(module(lds("a", 24) + kernel("k", touch("a"))))
    steps = "summarize m.ll -o m.json", "plan m.json --out-dir .", "apply m.ll --plan . -o out.ll --verify none"
    commands = ([sys.executable, "-X", "importtime", "-m", "ldslower", *step.split()] for step in steps)
    printed = [subprocess.run(one, capture_output=True, text=True, check=True, cwd=tmp_path).stderr for one in commands]
    assert ["networkx" in imported for imported in printed] == [False, True, False]


def test_the_output_does_not_depend_on_the_hash_seed():
    script = """
from random import Random
from ldslower import Options, lower, lower_modules
from tests.generator import generate
for seed in range(25):
    program = generate(Random(seed))
    print(lower(program.text, Options(verify="none", no_lds_in="*")))
    print(lower_modules(dict(zip("abcd", program.split(Random(seed)))), Options(verify="none", strategy="table")))
"""
    outputs = {
        subprocess.run(
            [sys.executable, "-c", script],
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
            cwd=ROOT,
        ).stdout
        for seed in "12"
    }
    assert len(outputs) == 1
    assert b"absolute_symbol" in outputs.pop()


def test_every_name_of_the_api_is_there():
    assert all(hasattr(ldslower, name) for name in ldslower.__all__)
    with pytest.raises(LowerError, match=r"strategy.*auto"):
        Options(strategy="best")


def tampered(monkeypatch, change):
    real = steps.apply_plan
    monkeypatch.setattr(steps, "apply_plan", lambda *arguments: change(real(*arguments)))


def test_a_frame_other_than_the_plans_fails_the_run(monkeypatch):
    tampered(monkeypatch, lambda text: text.replace('"amdgpu-lds-size"="', '"amdgpu-lds-size"="1'))
    with pytest.raises(LowerError, match="but the plan has"):
        lower(GOOD)


def test_a_new_trap_fails_the_run(monkeypatch):
    tampered(monkeypatch, lambda text: text + lds("stray", 4) + function("g", touch("stray"), ""))
    with pytest.raises(LowerError, match="@g into a trap"):
        lower(GOOD)


def test_a_backend_error_fails_the_run(monkeypatch):
    tampered(monkeypatch, lambda text: text.replace("!{i32 0, i32 1}", "!{i32 16, i32 17}"))
    with pytest.raises(LowerError, match="outside of static frame"):
        lower(GOOD)


def test_a_backend_error_is_ours_though_llc_refuses_the_inputs_zero_initializer(monkeypatch):
    tampered(monkeypatch, lambda text: text.replace("!{i32 0, i32 1}", "!{i32 16, i32 17}"))
    zeroed = module(lds("a", 24).replace("poison", "zeroinitializer") + kernel("k", touch("a")))
    with pytest.raises(LowerError, match="a fault in ldslower"):
        lower(zeroed, Options(zero_init=True))


@pytest.mark.parametrize("numbers", [(3, 120, 119, 7), (95, 96, 98, 97), (1000, 5, 6, 7), (0, 1, 2)])
def test_new_metadata_takes_free_numbers_in_whatever_order_the_old_stands(numbers):
    nodes = "".join(f"!{number} = !{{}}\n" for number in numbers)
    assert f"!{max(numbers) + 1} = " in lower(GOOD + "!named = !{}\n" + nodes, Options(verify="ir")).text


@pytest.mark.parametrize("arguments", [["--version"], ["cc", "--", "clang-22", "-c", "host.c"]])
def test_commands_without_device_code_do_not_import_networkx(arguments, tmp_path):
    (tmp_path / "host.c").write_text("int one(void) { return 1; }\n")
    arguments = [tool(word) if word == "clang-22" else word for word in arguments]
    command = [sys.executable, "-X", "importtime", "-m", "ldslower", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stderr
    assert "ldslower.cli" in imported
    assert "networkx" not in imported
    assert "ldslower.ir.body" not in imported
