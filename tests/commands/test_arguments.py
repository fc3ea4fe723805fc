"""Files of arguments, and the names that may be given for outputs and for llc."""

import subprocess
import sys
from pathlib import Path

import pytest

from ldslower import LowerError, Options, lower
from ldslower.toolchain.argument_files import expanded
from tests.support import faults_in, invoke, kernel, lds, module, touch
from tests.tools import tool

GOOD = module(lds("a", 24) + kernel("k", touch("a")))


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.ll").write_text(GOOD)


def words(*arguments):
    return expanded(arguments, lambda before: False)


SPELLINGS = {
    r"a\ b": "a b",
    "'k<1, 2>'=\"6 4\"": "k<1, 2>=6 4",
    r"'a\'b\c'": "a'bc",
    r'''"it's \"so\""''': 'it\'s "so"',
    "#é\\": "#é\\",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_words_are_split_as_llc_splits_them(spelling):
    Path("arguments").write_text(f"\n\t {spelling}", encoding="utf-8")
    assert words("@arguments") == [SPELLINGS[spelling]]
    complaint = subprocess.run([tool("llc-22"), "@arguments"], capture_output=True, encoding="utf-8").stderr
    assert f": {SPELLINGS[spelling]}: error" in complaint


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_nest_and_may_come_from_windows(encoding):
    Path("outer").write_bytes("-o été.ll\r\n@inner @inner\r\n".encode(encoding))
    Path("inner").write_text("--mattr ''")
    assert words("a", "@outer", "b") == ["a", "-o", "été.ll", "--mattr", "", "--mattr", "", "b"]


def test_nothing_is_expanded_after_two_dashes_or_without_a_file():
    Path("ends").write_text("x -- @ends")
    assert words("@absent", "@", "--", "@ends") == ["@absent", "@", "--", "@ends"]
    assert words("@ends", "@ends") == ["x", "--", "@ends", "@ends"]


def test_a_file_may_hold_the_whole_command():
    Path("arguments").write_text("report in.ll\n--format json\n--max-lds 4096\n")
    assert '"limit": 4096' in invoke("@arguments").stdout


def test_a_module_whose_name_starts_with_an_at_sign_is_still_read():
    Path("@x.ll").write_text(GOOD)
    assert "amdgpu-lds-size" in invoke("@x.ll", "--verify=none", "-o", "-").stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"@./arguments", "includes itself: @arguments -> @./arguments"),
        (b"-v\r\n--launch 'k=64\r\n-v", "@arguments: line 2:"),
        (b"@.", "@.: cannot read it"),
        (b"-\0v\0", "file of arguments"),
        (b"@absent", "module @absent"),
    ],
)
def test_a_bad_file_of_arguments_gets_one_error(content, message):
    Path("arguments").write_bytes(content)
    done = invoke("in.ll", "-o", "out.ll", "@arguments")
    assert (done.exit_code, done.stderr.count("error:"), Path("out.ll").exists()) == (1, 1, False)
    assert message in done.stderr


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_a_redirected_file_is_added_to_and_not_replaced(name):
    with Path("log").open("w") as log:
        print("before", file=log, flush=True)
        subprocess.run([sys.executable, "-m", "ldslower", "in.ll", "--verify=none", "-o", name], stdout=log, check=True)
        print("after", file=log)
    assert Path("log").read_text() == f"before\n{lower(GOOD, Options(verify='none')).text}after\n"


@pytest.mark.parametrize("name", ["absent/", "in.ll/", ".", "absent/."])
def test_a_folder_is_no_output(name):
    done = invoke("in.ll", "--verify=none", "-o", name)
    assert (done.exit_code, "folder" in done.stderr) == (1, True)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"in.ll": GOOD}


@pytest.mark.parametrize("program", ["true", "cat", "opt-22", "clang-22", "llvm-mc-22"])
def test_a_program_that_is_not_an_llc_verifies_nothing(program):
    done = invoke("in.ll", "--llc", tool(program), "--verify=none", "-o", "out.ll")
    assert (done.exit_code, "is not an llc" in done.stderr, Path("out.ll").exists()) == (1, True, False)
    with pytest.raises(LowerError, match="is not an llc"):
        lower(GOOD, Options(llc=tool(program), verify="ir"))


NAMESAKES = {"one/x/a.ll": "first", "two/a.ll": "second", "two/b.ll": "third"}


def save_namesakes():
    for path, name in NAMESAKES.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(module(lds("a", 24) + kernel(name, touch("a"))))


def test_inputs_of_one_name_are_told_apart_by_their_folders():
    save_namesakes()
    assert invoke(*NAMESAKES, "--out-dir=out", "--verify=none", "-j1", "--report=r.json").exit_code == 0
    written = {path.name: path.read_text() for path in Path("out").iterdir()}
    assert sorted(written) == ["b.ll", "one+x+a.ll", "two+a.ll"]
    assert "@first(" in written["one+x+a.ll"]
    assert "@second(" in written["two+a.ll"]
    assert faults_in(*written.values()) == []


def test_the_three_steps_take_inputs_of_one_name_too():
    save_namesakes()
    invoke(*NAMESAKES, "--out-dir=out", "--verify=none", "-j1")
    for path in NAMESAKES:
        invoke("summarize", path, "-o", f"{path}.lds.json")
    assert invoke("plan", *(f"{path}.lds.json" for path in NAMESAKES), "--out-dir=plans").exit_code == 0
    applied = {invoke("apply", path, "--plan=plans", "--verify=none", "-o", "-").stdout for path in NAMESAKES}
    assert applied == {path.read_text() for path in Path("out").iterdir()}


@pytest.mark.parametrize("separator", [["--"], []])
def test_the_compilers_own_files_of_arguments_reach_it_unread(separator):
    Path("ours").write_text("--launch k=64")
    Path("theirs").write_text("-O2")
    command = [sys.executable, "-m", "ldslower", "cc", "@ours", *separator, tool("echo"), "-E", "@theirs"]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"@theirs\n"
