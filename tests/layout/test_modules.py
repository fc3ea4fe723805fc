"""Several modules, in one step and in three: what the commands write, and what the written modules compute."""

import json
import os
import re
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

from ldslower import LowerError, Options, lower, lower_modules
from ldslower.cli import main
from tests.generator import generate
from tests.harness import Program, Trap
from tests.harness.reader import DATA_LAYOUT
from tests.layout.linking import STRATEGIES, case, lower_and_link, run
from tests.support import without_markers

QUICKLY = ("--verify", "none")
LDS = "ptr addrspace(3)"


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def module(*parts, processor="gfx90a", triple="amdgcn-amd-amdhsa"):
    head = f'target datalayout = "{DATA_LAYOUT}"\ntarget triple = "{triple}"'
    return "\n".join([head, *parts, f'attributes #0 = {{ noinline "target-cpu"="{processor}" }}\n'])


def variable(name, words=16, linkage="internal", pin=None, extra=""):
    value = "" if linkage.startswith("external") else " poison"
    address = "" if pin is None else f", !absolute_symbol !{{i32 {pin}, i32 {pin + 1}}}"
    return f"@{name} = {linkage} addrspace(3) global [{words} x i32]{value}{extra}, align 4{address}"


def function(name, uses, value, linkage="hidden", extra=""):
    """Stores `value` in a variable, and returns the variable's address."""
    return f"""define {linkage} {LDS} @{name}() #0 {extra} {{
  store volatile i32 {value}, {LDS} @{uses}
  ret {LDS} @{uses}
}}"""


def forwarder(name, callee, linkage="hidden"):
    return f"define {linkage} {LDS} @{name}() #0 {{\n  %p = call {LDS} @{callee}()\n  ret {LDS} %p\n}}"


def declared(*names, attributes=""):
    return "\n".join(f"declare hidden {LDS} @{name}() {attributes}" for name in names)


def kernel(name, *steps, linkage="", first=""):
    """Each step calls a function, as "@f()", or stores 100 in a variable. At the end it reads all of them back."""
    lines = [first]
    for index, step in enumerate(steps):
        if "(" in step:
            lines.append(f"%p{index} = call {LDS} {step}")
        else:
            lines += [f"%p{index} = getelementptr i8, {LDS} {step}, i32 0", f"store volatile i32 100, {LDS} %p{index}"]
    for index in range(len(steps)):
        lines += [
            f"%v{index} = load volatile i32, {LDS} %p{index}",
            f"%o{index} = getelementptr i32, ptr addrspace(1) %out, i32 {index}",
            f"store i32 %v{index}, ptr addrspace(1) %o{index}",
        ]
    body = "\n  ".join([*lines, "ret void"])
    return f"define {linkage} amdgpu_kernel void @{name}(ptr addrspace(1) %out) #0 {{\n  {body}\n}}"


def values(texts, name="k", lowered=True, **launch):
    (output,) = Program(list(texts), lowered=lowered).run(name, [bytes(64)], **launch)
    return [value for (value,) in struct.iter_unpack("i", output) if value]


def files(*texts):
    return {f"{name}.ll": text for name, text in zip("abcdefgh", texts, strict=False)}


def save(texts, folder="."):
    Path(folder).mkdir(exist_ok=True)
    for name, text in texts.items():
        Path(folder, name).write_text(text)
    return [str(Path(folder, name)) for name in texts]


def ldslower(*arguments, status=0):
    done = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def refusal(*arguments):
    return ldslower(*arguments, status=1)


def lowered(texts, **options):
    """Also has the checker judge the result, and lowers it once more."""
    options = Options(**{"verify": "none"} | options)
    result = lower_modules(texts, options)
    ldslower("check", *save(result.texts, "checked"))
    assert lower_modules(result.texts, options).texts == result.texts
    return result


def linked_values(texts, *names, **options):
    """What kernels compute after lowering, which must be the same after lld's optimisation."""
    result, linked = lowered(texts, **options), lower_and_link(texts, Path("link"), **options)
    found = [values(linked.texts, name, dynamic_lds=64) for name in names or ["k"]]
    assert found == [values(result.texts.values(), name, dynamic_lds=64) for name in names or ["k"]]
    return found if names else found[0], result


def placement(result, name, kernel="k"):
    (plan,) = (one for one in result.plan.kernels if one.name == kernel)
    return next(one for one in plan.placements if one.name == name)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def age(folder):
    for path in Path(folder).iterdir():
        os.utime(path, (1, 1))


def rewritten(folder):
    return sorted(path.name for path in Path(folder).iterdir() if path.stat().st_mtime != 1)


CALLER = module(variable("mine"), declared("f"), kernel("k", "@mine", "@f()"))
LIBRARY = module(variable("scratch", 64), function("f", "scratch", 7))
PAIR = files(CALLER, LIBRARY)


# One step: files


def test_each_module_is_written_under_its_own_name_and_in_its_own_form():
    save(PAIR, "source")
    run("opt-22", "--thinlto-bc", "source/b.ll", "-o", "b.bc")
    ldslower("source/a.ll", "b.bc", "--out-dir", "out/nested")
    written = contents("out/nested")
    assert sorted(written) == ["a.ll", "b.bc"]
    assert written["b.bc"].startswith(b"BC")
    assert values([written["a.ll"].decode(), run("opt-22", "-S", "out/nested/b.bc").stdout]) == [100, 7]


def test_a_thinlto_summary_in_the_text_does_not_go_stale():
    save(PAIR)
    run("opt-22", "--thinlto-bc", "b.ll", "-o", "b.bc")
    text = run("llvm-dis-22", "b.bc", "-o", "-").stdout
    assert "\n^0 = " in text
    assert not re.search(r"^\^\d", lowered(files(CALLER, text)).texts["b.ll"], re.MULTILINE)


def test_one_input_given_twice_is_an_error():
    assert "one/a.ll is given twice" in refusal(*save({"a.ll": CALLER}, "one"), "./one/a.ll", "--out-dir", "out")


def test_neither_jobs_nor_the_order_of_inputs_nor_the_hash_seed_changes_a_byte():
    paths = save(files(*generate(Random(5)).split(Random(5), 4)))
    ldslower(*paths, "--out-dir", "serial", "-j", 1, *QUICKLY)
    for seed in "12":
        command = [sys.executable, "-m", "ldslower", *reversed(paths), "--out-dir", seed, "-j", "2", *QUICKLY]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
        assert contents(seed) == contents("serial")


def test_only_a_terminal_gets_a_progress_bar():
    pty = pytest.importorskip("pty")
    command = [sys.executable, "-m", "ldslower", *save(PAIR), "--out-dir", "out", *QUICKLY]
    assert subprocess.run(command, check=True, capture_output=True).stderr == b""
    reader, terminal = pty.openpty()
    subprocess.run(command, check=True, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(reader, 4096):
            shown += chunk
    os.close(reader)
    assert re.search(rb"Reading.*100%.*Writing.*100%", shown, re.DOTALL)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("broken", ["this is not IR", module("define void @g() {\n  ret i32 0\n}")])
def test_one_bad_module_is_named_and_nothing_is_written(jobs, broken):
    paths = save(files(CALLER, LIBRARY, broken))
    assert "c.ll: " in refusal(*paths, "--out-dir", "out", "-j", jobs, "--verify", "ir")
    assert not Path("out").exists()


def test_one_output_that_cannot_be_written_leaves_the_others_as_they_were():
    save({"a.ll": "old"}, "out")
    Path("out/b.ll").mkdir()
    assert "cannot write out/b.ll" in refusal(*save(PAIR), "--out-dir", "out", *QUICKLY)
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.ll", "b.ll"]
    assert Path("out/a.ll").read_text() == "old"


# One step: symbols


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("linkage", ["", "hidden", "weak", "linkonce_odr"])
def test_a_declaration_is_the_variable_that_another_module_defines(linkage, strategy):
    caller = module(variable("state", linkage="external"), declared("f"), kernel("k", "@state", "@f()"))
    library = module(variable("state", linkage=linkage), function("f", "state", 7))
    found, result = linked_values(files(caller, library), strategy=strategy)
    assert (found, result.plan.kernels[0].size) == ([7, 7], 64)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_internals_that_share_a_name_stay_apart(strategy):
    def library(name, value):
        return module(variable("own"), function("helper", "own", value, "internal"), forwarder(name, "helper"))

    caller = module(variable("own"), declared("f", "g"), kernel("k", "@own", "@f()", "@g()"))
    found, _ = linked_values(files(caller, library("f", 1), library("g", 2)), strategy=strategy)
    assert found == [100, 1, 2]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_copies_in_a_comdat_are_one_function_with_one_variable(strategy):
    inline = "$f = comdat any", "$buffer = comdat any", variable("buffer", linkage="linkonce_odr", extra=", comdat")
    inline += (function("f", "buffer", 7, "linkonce_odr", "comdat"),)
    caller = module(*inline, declared("g"), kernel("k", "@buffer", "@g()"))
    found, result = linked_values(files(caller, module(*inline, forwarder("g", "f"))), strategy=strategy)
    assert (found, result.plan.kernels[0].size) == ([7, 7], 64)


@pytest.mark.parametrize("weak_first", [False, True])
def test_a_strong_definition_replaces_a_weak_one(weak_first):
    weak = module(variable("fallback", 1024), function("f", "fallback", 1, "weak hidden"), kernel("k", "@f()"))
    found, result = linked_values(files(weak, LIBRARY) if weak_first else files(LIBRARY, weak))
    assert (found, result.plan.kernels[0].size) == ([7], 256)


def test_either_of_two_weak_definitions_may_win():
    weak = [module(variable("own"), function("f", "own", value, "weak hidden")) for value in (1, 2)]
    caller, first, second = lowered(files(CALLER, *weak)).texts.values()
    assert values([caller, first, second]) == [100, 1]
    assert values([caller, second, first]) == [100, 2]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_an_available_externally_copy_agrees_with_the_definition(strategy):
    copy = function("f", "state", 7, "available_externally hidden").replace("#0", "alwaysinline")
    caller = module(variable("state", linkage="external"), copy, declared("g"), kernel("k", "@f()", "@g()"))
    library = module(variable("state", linkage="hidden"), function("f", "state", 7), function("g", "state", 8))
    assert linked_values(files(caller, library), strategy=strategy)[0] == [8, 8]


def test_a_kernel_that_several_modules_define_works_whichever_copy_wins():
    template = module(
        "$k = comdat any", variable("mine"), declared("f"), kernel("k", "@mine", "@f()", linkage="weak_odr")
    )
    first, second, library = lowered(files(template, template, LIBRARY), strategy="table").texts.values()
    assert values([first, second, library]) == values([second, first, library]) == [100, 7]


def test_aliases_of_a_function_and_of_a_variable_reach_across_modules():
    caller = module(variable("view", 64, "external"), declared("g"), kernel("k", "@view", "@g()"))
    aliases = f"@g = hidden alias {LDS} (), ptr @f", f"@view = hidden alias [64 x i32], {LDS} @scratch"
    library = module(variable("scratch", 64), function("f", "scratch", 7), *aliases)
    assert linked_values(files(caller, library))[0] == [7, 7]


@pytest.mark.parametrize("names", [("state", "view"), ("view", "state")])
def test_a_variable_that_is_read_through_another_modules_alias_keeps_its_bytes(names):
    barrier = """fence syncscope("workgroup") release
      call void @llvm.amdgcn.s.barrier()
      fence syncscope("workgroup") acquire"""
    body = f"""define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {{
      store i32 1, {LDS} @{names[0]}
      {barrier}
      store i32 2, {LDS} @mine
      {barrier}
      %value = load i32, {LDS} @{names[1]}
      store i32 %value, ptr addrspace(1) %out
      ret void
    }}
    declare void @llvm.amdgcn.s.barrier()"""
    caller = module(variable("state", 16, "external"), variable("view", 16, "external"), variable("mine"), body)
    library = module(variable("state", 16, "hidden"), f"@view = hidden alias [16 x i32], {LDS} @state")
    assert values(lowered(files(caller, library)).texts.values()) == [1]


def test_an_alias_of_a_pin_is_refused_where_the_pin_is_unknown():
    library = module(variable("state", pin=64), f"@view = hidden alias [16 x i32], {LDS} @state")
    with pytest.raises(LowerError, match=r"a\.ll uses @view, an alias of @state in b\.ll"):
        lowered(files(module(variable("view", 16, "external"), kernel("k", "@view")), library))


@pytest.mark.parametrize(
    ("first", "second", "complaint"),
    [
        (module(variable("x", 4, "hidden")), module(variable("x", 8, "external")), "@x has 16 bytes"),
        (module(variable("x", 4, "hidden", 0)), module(variable("x", 4, "external", 64)), "@x is at address 0"),
        (module(variable("x", 4, "hidden")), module(variable("x", 4, "")), "@x is defined in both"),
        (LIBRARY, LIBRARY, "@f is defined in both"),
        (CALLER, CALLER, "@k is defined in both"),
        (CALLER, LIBRARY.replace("gfx90a", "gfx1100"), "gfx1100"),
        (CALLER, LIBRARY.replace("amdhsa", "amdpal"), "amdpal"),
        (module(variable("x", 4, "external")), module("@x = addrspace(1) global [4 x i32] poison"), "@x is in LDS"),
    ],
    ids=["size", "address", "variable", "function", "kernel", "processor", "system", "address space"],
)
def test_a_conflict_names_both_files(first, second, complaint):
    message = refusal(*save(files(first, second)), "--out-dir", "out", "-j", 1)
    assert complaint in message and "a.ll" in message and "b.ll" in message
    assert not Path("out").exists()


# One step: ways to address


def two_callers(first=16, second=32):
    return [
        module(variable("mine", words), declared("f"), kernel(name, "@mine", "@f()"))
        for name, words in (("k", first), ("other", second))
    ]


def test_kernels_of_different_modules_agree_on_a_fixed_address():
    found, result = linked_values(files(*two_callers(), LIBRARY), "k", "other")
    assert found == [[100, 7]] * 2
    assert placement(result, "scratch").addressing == "fixed"
    assert placement(result, "scratch").address == placement(result, "scratch", "other").address
    assert result.plan.lookups == 0


def test_kernels_that_disagree_get_different_ids_and_a_table():
    found, result = linked_values(files(*two_callers(16, 512), LIBRARY), "k", "other", strategy="table")
    assert found == [[100, 7]] * 2
    assert placement(result, "scratch").address != placement(result, "scratch", "other").address
    assert {plan.kernel_id for plan in result.plan.kernels} == {0, 1}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_pin_in_a_library_keeps_the_kernels_variables_off_its_bytes(strategy):
    library = module(variable("scratch", pin=32), function("f", "scratch", 7))
    found, result = linked_values(files(CALLER, library), strategy=strategy)
    assert (found, placement(result, "scratch").address) == ([100, 7], 32)
    assert placement(result, "mine").address >= 96


@pytest.mark.parametrize("linkages", [("hidden", "external"), ("external", "hidden"), ("weak_odr", "weak_odr")])
@pytest.mark.parametrize("pins", [(128, None), (None, 128), (128, 128)])
def test_a_pin_that_one_module_states_holds_in_all(linkages, pins):
    first, second = (variable("state", 16, linkage, pin) for linkage, pin in zip(linkages, pins, strict=True))
    caller = module(first, variable("mine"), declared("f"), kernel("k", "@mine", "@state", "@f()"))
    found, result = linked_values(files(caller, module(second, function("f", "state", 7))))
    assert (found, placement(result, "state").address) == ([100, 7, 7], 128)


def test_pins_of_two_modules_that_collide_in_a_kernel_are_an_error():
    caller = CALLER.replace(variable("mine"), variable("mine", pin=0))
    with pytest.raises(LowerError, match=r"(?s)@mine in a\.ll.*@scratch in b\.ll"):
        lowered(files(caller, module(variable("scratch", pin=32), function("f", "scratch", 7))))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_dynamic_lds_starts_after_each_callers_frame_under_any_name(strategy):
    library = module(variable("tail", 0, "external"), function("f", "tail", 7))
    both = module(
        variable("mine"), variable("rest", 0, "external"), declared("f"), kernel("k", "@mine", "@rest", "@f()")
    )
    found, _ = linked_values(files(both, two_callers()[1], library), "k", "other", strategy=strategy)
    assert found == [[100, 7, 7], [100, 7]]


def test_copies_of_an_inline_function_share_one_dynamic_variable():
    inline = variable("tail", 0, "external"), function("f", "tail", 7, "linkonce_odr hidden")
    sizes = {"k": 16, "other": 32, "third": 48}
    texts = files(*(module(*inline, variable("mine", sizes[name]), kernel(name, "@mine", "@f()")) for name in sizes))
    found, result = linked_values(texts, *sizes)
    assert found == [[100, 7]] * 3
    assert [len(plan.placements) for plan in result.plan.kernels] == [2] * 3


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_function_pointer_from_another_module_reaches_lds(strategy):
    first = "%target = load ptr, ptr addrspace(1) @hook"
    caller = module(
        variable("mine"),
        "@hook = external hidden addrspace(1) global ptr",
        kernel("k", "@mine", "%target()", first=first),
    )
    hook = module(declared("f"), "@hook = hidden addrspace(1) externally_initialized global ptr @f")
    assert linked_values(files(caller, hook, LIBRARY), strategy=strategy)[0] == [100, 7]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_an_initializer_holds_the_address_of_another_modules_variable(strategy):
    first = f"%held = load {LDS}, ptr addrspace(1) @where"
    where = f"@where = hidden addrspace(1) externally_initialized global {LDS} @state"
    caller = module(
        variable("state", linkage="external"), where, declared("f"), kernel("k", "%held", "@f()", first=first)
    )
    library = module(variable("state", linkage="hidden"), function("f", "state", 7))
    assert linked_values(files(caller, library), strategy=strategy)[0] == [7, 7]


def test_a_kernel_clears_a_zeroed_variable_of_another_module():
    library = module(
        "@count = internal addrspace(3) global i32 0",
        f"define hidden {LDS} @f() #0 {{\n  atomicrmw add {LDS} @count, i32 5 monotonic\n  ret {LDS} @count\n}}",
    )
    assert linked_values(files(CALLER, library), zero_init=True)[0] == [100, 5]


def test_named_barriers_of_different_modules_get_different_ids():
    def user(name, head, then=""):
        return module(
            f'@{name} = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison',
            f"define {head} #0 {{\n  call void @llvm.amdgcn.s.barrier.join({LDS} @{name})\n  {then}\n  ret void\n}}",
            f"declare void @llvm.amdgcn.s.barrier.join({LDS})",
            "declare hidden void @f()" if then else "",
            processor="gfx1250",
        )

    texts = files(user("outer", "amdgpu_kernel void @k()", "call void @f()"), user("inner", "hidden void @f()"))
    result = lowered(texts)
    assert placement(result, "outer").address != placement(result, "inner").address
    lower_and_link(texts, Path("link"), "gfx1250")


def test_the_alloca_of_a_callee_in_another_module_is_promoted():
    texts = files(*case("callee-with-an-alloca").values())
    result = lowered(texts, whole_program=True)
    assert placement(result, "%array").function == "pick"
    assert "alloca [" not in result.texts["b.ll"]
    assert values(lower_and_link(texts, Path("link")).texts, group=(14, 1, 1)) == [1, 2, 3, 4, 5, 6] * 2


def test_the_frame_holds_when_the_link_inlines_a_callee_with_an_alloca():
    caller, library = case("callee-with-an-alloca").values()
    library = library.replace("hidden", "weak_odr hidden").replace("[24 x", "[80 x").replace("noinline", "")
    assert lower_and_link(files(caller, library, library), Path("link")).frames == {"k": 0}


def test_attributes_are_mended_on_declarations_and_calls_along_the_whole_chain():
    stale = '"amdgpu-no-lds-kernel-id" memory(argmem: readwrite)'
    caller = module(declared("g", attributes=stale), declared("idle", attributes=stale), kernel("k", f"@g() {stale}"))
    middle = module(declared("f", attributes=stale), forwarder("g", "f").replace("#0", f"#0 {stale}"))
    result = lowered(files(caller, middle, LIBRARY), strategy="table")
    printed = [run("opt-22", "-S", input=text).stdout for text in result.texts.values()]
    (group,) = re.findall(r"attributes (#\d+) = .*amdgpu-no-lds-kernel-id", printed[0])
    assert re.findall(rf"(@\w+)\(.*\) {group}\b", printed[0]) == ["@idle"]
    assert "amdgpu-no-lds-kernel-id" not in printed[1] and "argmem" not in printed[1]


def test_a_sanitized_kernel_leaves_the_modules_that_it_may_call_alone():
    texts = files(CALLER.replace("noinline", "sanitize_address"), LIBRARY)
    result = lower_modules(texts, Options(verify="none"))
    assert result.texts == texts
    assert "AddressSanitizer" in result.notes[0]


# One step: the whole program


def test_several_inputs_imply_the_whole_program():
    result = lowered(files(module(variable("mine"), kernel("k", "@mine")), LIBRARY), verify="llc")
    assert run("llc-22", input=result.texts["b.ll"]).stderr == ""
    with pytest.raises(Trap):
        values([module(declared("f"), kernel("late", "@f()")), result.texts["b.ll"]], "late")


@pytest.mark.parametrize("is_whole", [False, True])
def test_one_input_is_the_whole_program_only_on_request(is_whole):
    (path,) = save(case("function-no-kernel-reaches"))
    ldslower(path, "-o", "out.ll", *["--whole-program"] * is_whole)
    assert ("@llvm.trap" in Path("out.ll").read_text()) == is_whole
    assert (run("llc-22", "out.ll").stderr == "") == is_whole


def test_a_global_constructor_that_reaches_lds_is_refused_instead_of_trapping():
    listing = "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @f, ptr null}]"
    with pytest.raises(LowerError, match=r"constructor or destructor @f in a\.ll reaches the LDS variable @scratch"):
        lowered(files(module(declared("f"), listing), LIBRARY))


def test_the_twin_of_an_opencl_kernel_causes_no_warning():
    source = "kernel void k(global int *p) { volatile local int s[8]; s[p[0]] = 1; p[1] = s[p[2]]; }"
    flags = "-x cl --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S -emit-llvm - -o -"
    text = run("clang-22", *flags.split(), input=source).stdout
    assert "warning" in run("llc-22", input=text).stderr
    assert run("llc-22", input=lower(text, Options(whole_program=True)).text).stderr == ""


# Three steps


def summarize(paths, *options):
    for path in paths:
        ldslower("summarize", path, "-o", f"{path}.lds.json", *options)
    return [f"{path}.lds.json" for path in paths]


def plan(texts, *options):
    ldslower("plan", *summarize(save(texts)), "--out-dir", "plans", *options)


def apply(paths):
    Path("three").mkdir(exist_ok=True)
    for path in paths:
        ldslower("apply", path, "--plan", f"plans/{path}.plan.json", "-o", f"three/{path}", *QUICKLY)
    return [Path("three", path).read_text(errors="replace") for path in paths]


def check_three_steps(paths, for_summaries=(), for_plan=(), for_both=()):
    ldslower(*paths, "--out-dir", "one", "-j", 1, *for_summaries, *for_plan, *for_both, *QUICKLY)
    ldslower("plan", *summarize(paths, *for_summaries, *for_both), "--out-dir", "plans", *for_plan, *for_both)
    apply(paths)
    assert contents("three") == contents("one")


@pytest.mark.parametrize("seed", range(18))
def test_three_steps_give_the_bytes_of_one_and_lowering_again_changes_nothing(seed):
    paths = save(files(*generate(Random(seed)).split(Random(seed), seed % 4 + 1)))
    strategy = ["--strategy", STRATEGIES[seed % 3]]
    analyses = [[], ["--no-promote"], ["--no-overlay"], ["--no-super-align"], ["--dynamic-lds", 512]][seed % 5]
    check_three_steps(paths, ["--distribute"] * (seed % 2), strategy, analyses)
    ldslower("check", *(f"one/{path}" for path in paths))
    ldslower(*(f"one/{path}" for path in paths), "--out-dir", "again", "-j", 1, *strategy, *analyses, *QUICKLY)
    assert contents("again") == contents("one")


def test_three_steps_give_the_bytes_of_one_for_bitcode():
    for path in save(PAIR):
        run("opt-22", "--thinlto-bc", path, "-o", path.replace(".ll", ".bc"))
    check_three_steps(["a.bc", "b.bc"])


@pytest.mark.parametrize("target", [[], ["--mcpu", "gfx1100", "--mattr", "+wavefrontsize64"]])
def test_the_plan_carries_the_target_to_apply(target):
    check_three_steps(save({name: text.replace('"target-cpu"="gfx90a"', "") for name, text in PAIR.items()}), target)


def test_plan_reads_only_summaries_and_writes_a_versioned_file_for_each_module():
    summaries = summarize(save(PAIR))
    for name in PAIR:
        Path(name).unlink()
    ldslower("plan", *summaries, "--out-dir", "plans")
    assert sorted(contents("plans")) == ["a.ll.plan.json", "b.ll.plan.json"]
    assert [json.loads(data)["version"] for data in contents("plans").values()] == [3, 3]


def test_apply_finds_the_plan_in_a_folder():
    plan(PAIR)
    assert ldslower("apply", "b.ll", "--plan", "plans", "-o", "-") == apply(["b.ll"])[0]


def test_no_command_rewrites_a_file_that_would_not_change():
    def build():
        ldslower("a.ll", "b.ll", "--out-dir", "one", "-j", 1, *QUICKLY)
        ldslower("plan", *summarize(["a.ll", "b.ll"]), "--out-dir", "plans")
        apply(["a.ll", "b.ll"])

    save(PAIR)
    build()
    Path("a.ll").write_text(CALLER.replace("i32 100", "i32 101"))
    for folder in ("one", "plans", "three", "."):
        age(folder)
    build()
    assert rewritten("one") == rewritten("three") == ["a.ll"]
    assert rewritten("plans") == ["a.ll.plan.json"]
    assert [name for name in rewritten(".") if name.endswith(".json")] == ["a.ll.lds.json"]


def libraries(*sizes):
    names = [f"f{index}" for index in range(len(sizes))]
    caller = module(declared(*names), kernel("k", *(f"@{name}()" for name in names)))
    owners = [module(variable("own", size), function(f"f{one}", "own", one + 1)) for one, size in enumerate(sizes)]
    return files(caller, *owners)


@pytest.mark.parametrize("edited", range(4))
@pytest.mark.parametrize("size", [4, 100, 400])
def test_previous_keeps_the_plans_of_other_libraries_when_a_variable_changes_size(edited, size):
    sizes = [64, 48, 32, 16]
    plan(libraries(*sizes), "--previous", "plans")
    age("plans")
    sizes[edited] = size
    plan(libraries(*sizes), "--previous", "plans")
    assert set(rewritten("plans")) <= {"a.ll.plan.json", f"{'bcde'[edited]}.ll.plan.json"}
    assert values(apply(list(libraries(*sizes)))) == [1, 2, 3, 4]


def test_previous_keeps_addresses_when_a_module_is_added():
    plan(libraries(16, 32))
    age("plans")
    plan(libraries(16, 32, 64), "--previous", "plans")
    assert rewritten("plans") == ["a.ll.plan.json", "d.ll.plan.json"]


def test_previous_keeps_kernel_ids():
    first, second = two_callers(16, 512)
    plan({"b.ll": first, "c.ll": second, "d.ll": LIBRARY}, "--strategy", "table")
    age("plans")
    texts = files(two_callers(16, 1024)[1].replace("@other", "@new"), first, second, LIBRARY)
    plan(texts, "--strategy", "table", "--previous", "plans")
    assert rewritten("plans") == ["a.ll.plan.json", "d.ll.plan.json"]
    assert [values(apply(list(texts)), name) for name in ("new", "k", "other")] == [[100, 7]] * 3


def test_previous_never_makes_a_program_too_large():
    options = "--strategy", "kernel", "--max-lds", 1024
    plan(libraries(128, 64), *options)
    plan(libraries(32, 64, 160), *options, "--previous", "plans")
    assert values(apply(list(libraries(32, 64, 160)))) == [1, 2, 3]


@pytest.mark.parametrize("seed", range(12))
def test_previous_changes_nothing_without_an_edit(seed):
    texts = files(*generate(Random(seed)).split(Random(seed)))
    plan(texts, "--strategy", STRATEGIES[seed % 3])
    age("plans")
    plan(texts, "--strategy", STRATEGIES[seed % 3], "--previous", "plans")
    assert rewritten("plans") == []


def test_a_stale_plan_and_another_modules_plan_are_refused():
    plan(PAIR)
    Path("a.ll").write_text(CALLER.replace("16 x", "32 x"))
    for name in PAIR:
        message = refusal("apply", name, "--plan", "plans/a.ll.plan.json", "-o", "out.ll")
        assert "`ldslower summarize`" in message and "`ldslower plan`" in message
    assert not Path("out.ll").exists()


DAMAGE = {
    "empty": lambda text: "",
    "cut short": lambda text: text[: len(text) // 2],
    "foreign": lambda text: '{"name": "something else"}',
    "newer": lambda text: text.replace('"version":3', '"version":4'),
    "a field missing": lambda text: text.replace('"name"', '"eman"'),
    "a number changed": lambda text: text.replace('"align":', '"align":1'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused_with_what_to_run(damage):
    plan(PAIR)
    for path in (Path("plans/b.ll.plan.json"), Path("b.ll.lds.json")):
        path.write_text(DAMAGE[damage](path.read_text()))
    message = refusal("apply", "b.ll", "--plan", "plans", "-o", "out.ll")
    assert "b.ll.plan.json: " in message and "`ldslower plan`" in message
    command = "plan", "a.ll.lds.json", "b.ll.lds.json", "--out-dir", "new"
    assert re.search("b.ll.lds.json: .*`ldslower summarize`", refusal(*command))
    summarize(["b.ll"])
    assert re.search("b.ll.plan.json: .*--previous", refusal(*command, "--previous", "plans"))
    assert not Path("out.ll").exists() and not Path("new").exists()


def test_a_summary_is_not_a_plan_and_a_module_is_not_a_summary():
    plan(PAIR)
    assert "not a plan file" in refusal("apply", "a.ll", "--plan", "a.ll.lds.json", "-o", "out.ll")
    assert "`ldslower summarize`" in refusal("plan", "a.ll", "--out-dir", "plans")
    assert "named a.ll" in refusal("plan", "a.ll.lds.json", "a.ll.lds.json", "--out-dir", "plans")


# Lowered apart


def lowered_apart(strategy):
    """Each half has a kernel that reaches a function's variable, and the first also calls into the second."""
    first = module(variable("mine", 64), function("e", "mine", 1), declared("f"), kernel("k", "@e()", "@f()"))
    second = module(variable("scratch", 64), function("f", "scratch", 7), kernel("other", "@f()"))
    options = Options(no_lds_in="*", strategy=strategy, verify="none")
    return files(*(without_markers(lower(text, options).text) for text in (first, second)))


def linked_if(is_linked, paths):
    if is_linked:
        run("llvm-link-22", "-S", *paths, "-o", "linked.ll")
    return ["linked.ll"] if is_linked else paths


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("strategy", ["auto", "module", "kernel"])
def test_variables_lowered_apart_to_one_address_are_reported_and_refused(strategy, is_linked):
    texts = lowered_apart(strategy)
    assert values(texts.values()) == [7, 7]
    paths = linked_if(is_linked, save(texts))
    assert "@k" in refusal("check", *paths)
    assert "same bytes in kernel @k" in refusal(*paths, "--out-dir", "out", "-j", 1)


@pytest.mark.parametrize("is_linked", [False, True])
def test_tables_lowered_apart_are_reported_and_then_completed(is_linked):
    paths = linked_if(is_linked, save(lowered_apart("table")))
    assert "@k" in refusal("check", *paths)
    ldslower(*paths, "--out-dir", "out", "-j", 1)
    ldslower("check", *(f"out/{path}" for path in paths))
    texts = [Path("out", path).read_text() for path in paths]
    assert (values(texts), values(texts, "other")) == ([1, 7], [7])


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("strategy", ["auto", "module"])
def test_two_whole_programs_lowered_apart_are_reported_and_refused(strategy, is_linked):
    first = files(
        module(declared("e", "f"), kernel("k", "@e()", "@f()")), module(variable("own", 64), function("e", "own", 1))
    )
    second = {"c.ll": module(declared("f"), kernel("other", "@f()")), "d.ll": LIBRARY}
    options = Options(no_lds_in="*", strategy=strategy, verify="none")
    paths = linked_if(is_linked, save({**lower_modules(first, options).texts, **lower_modules(second, options).texts}))
    refusal("check", *paths)
    assert "same bytes" in refusal(*paths, "--out-dir", "out", "-j", 1)


def test_internals_of_two_programs_stay_apart_though_their_files_share_a_name():
    first = files(module(declared("e", "f"), kernel("k", "@e()", "@f()")), LIBRARY.replace("@f(", "@e("))
    second = files(module(declared("f"), kernel("other", "@f()")), LIBRARY)
    paths = save(lowered(first, no_lds_in="f").texts, "first") + save(lowered(second, no_lds_in="f").texts, "second")
    assert "@k" in refusal("check", *linked_if(True, paths))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_module_can_join_a_program_that_is_lowered_already(strategy):
    caller = module(declared("f", "g"), kernel("k", "@f()", "@g()"))
    earlier = lowered(files(caller, LIBRARY), strategy=strategy, no_lds_in="g").texts
    late = module(variable("own", 64), function("g", "own", 8)).replace("noinline", "")
    assert linked_values(earlier | {"c.ll": late}, strategy=strategy)[0] == [7, 8]
