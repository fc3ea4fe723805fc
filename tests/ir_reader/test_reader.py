"""Fuzzes the IR reader against llvmlite: valid modules, respelled in every way that LLVM allows, and broken ones.

LDSLOWER_READER_ROUNDS=50 multiplies the number of variants, for a long run.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise
from random import Random

import pytest

from ldslower import Options, lower
from ldslower.errors import LowerError
from ldslower.ir.body import Body
from ldslower.ir.editor import Editor
from ldslower.ir.instructions import CALLS
from ldslower.ir.lexer import unquote
from ldslower.ir.module import Module
from ldslower.ir.types import DATA_LAYOUT
from tests.generator import generate
from tests.tools import ROOT, shared

ROUNDS = int(os.environ.get("LDSLOWER_READER_ROUNDS", "1"))

SAMPLE = r"""
source_filename = "a; b { @c.hip"
target triple = "amdgcn-amd-amdhsa"
module asm "; } @text"
%pair = type { i32, <{ i8, [3 x <2 x half>] }> }
%"a b" = type { %pair, ptr addrspace(3) }
$group = comdat any
@tile = internal unnamed_addr addrspace(3) global [4 x %"a b"] poison, align 16, !absolute_symbol !0
@"two words" = linkonce_odr hidden addrspace(3) global i32 undef, comdat($group), align 4
@text = private addrspace(4) constant [8 x i8] c"@tile;{\22", section "define"
@offsets = addrspace(4) constant { i32, ptr } { i32 ptrtoint (ptr addrspace(3) @tile to i32), ptr @leaf }
@numbers = addrspace(1) global { float, double, half, i64 } { float -1.5e+00, double 0x7FF0000000000000, half 0xH3C00,
  i64 u0x10 }
@far = external addrspace(1) global i32 #1
@other = alias i32, getelementptr inbounds (i8, ptr addrspace(3) @tile, i32 4)
declare !note !1 noundef i32 @outside(ptr nocapture, ...) #0
declare i32 @personality(...)
define internal fastcc { i32, float } @leaf({ i32, float } %in, float nofpclass(nan sub) %x) unnamed_addr #0 {
define:
  %sum = fadd fast float %x, 1.0
  %out = insertvalue { i32, float } %in, float %sum, 1
  %first = extractvalue { i32, float } %out, 0
  switch i32 %first, label %add [ i32 -1, label %"c d" i32 2, label %add ]
"c d":
  br label %add, !note !{}
add:
  %load = phi { i32, float } [ %out, %define ], [ %out, %define ], [ { i32 1, float 2.0 }, %"c d" ]
  ret { i32, float } %load
}
define amdgpu_kernel void @kernel(ptr addrspace(1) align 4 %0, i32 %1, ptr %callee) "a"="}" section "s" align 256
    !note !1 {
  %3 = alloca [4 x i32], i32 2, align 4, addrspace(5)
  %4 = getelementptr inbounds nuw %"a b", ptr addrspace(3) @tile, i32 %1, i32 0, i32 0
  %5 = atomicrmw volatile add ptr addrspace(3) %4, i32 1 syncscope("workgroup") monotonic, align 4
  %6 = cmpxchg weak ptr addrspace(3) @"two words", i32 0, i32 %5 acq_rel acquire, align 4
  fence syncscope("agent") release
  %7 = tail call i32 (ptr, ...) @outside(ptr addrspacecast (ptr addrspace(3) @other to ptr), i32 %5) #0
  %8 = icmp samesign ult i32 %7, add (i32 ptrtoint (ptr addrspace(3) @tile to i32), i32 8)
  br i1 %8, label %9, label %13
9:
  %10 = select i1 %8, ptr %callee, ptr @leaf
  %11 = call fastcc { i32, float } %10({ i32, float } zeroinitializer, float 0.0) [ "tag"(i32 %1), "other"() ]
  %12 = atomicrmw xor ptr addrspace(3) %4, i32 1 seq_cst
  call void asm sideeffect "; call @leaf() }", "v,~{memory}"(i32 %12)
  br label %13
13:
  %14 = shufflevector <2 x i32> splat (i32 1), <2 x i32> <i32 1, i32 poison>, <2 x i32> zeroinitializer
  %15 = extractelement <2 x i32> %14, i64 0
  %16 = trunc nuw i32 %15 to i8
  %17 = freeze i8 %16
  store atomic volatile i8 %17, ptr addrspace(1) %0 unordered, align 1, !note !1
  ret void
}
define void @unwinds(ptr %list) prefix { i32 } { i32 1 } personality ptr @personality {
  %got = invoke i32 (ptr, ...) @outside(ptr null) to label %fine unwind label %pad
fine:
  %next = va_arg ptr %list, i32
  indirectbr ptr blockaddress(@unwinds, %end), [label %end]
end:
  unreachable
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %caught
}
define void @described(i32 %n) !dbg !5 {
    #dbg_value(i32 %n, !6, !DIExpression(DW_OP_plus_uconst, 4), !7)
  %twice = shl i32 %n, 1, !dbg !7
    #dbg_value(!DIArgList(i32 %twice, ptr addrspace(3) @tile), !6, !DIExpression(DW_OP_LLVM_arg, 0), !7)
  store i32 %twice, ptr addrspace(3) @"two words", !dbg !DILocation(line: 2, column: 3, scope: !5)
    #dbg_value(i32 0, !6, !DIExpression(), !7)
  ret void, !dbg !7
}
attributes #0 = { nounwind memory(argmem: read, inaccessiblemem: write) alignstack=8 "target-cpu"="gfx90a" }
attributes #1 = { "key"="value" }
!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!2}
!0 = !{i32 16, i32 17}
!1 = distinct !{!1, !"define @x = {", ptr @leaf, null}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !4, emissionKind: FullDebug)
!4 = !DIFile(filename: "a;b.c", directory: "/*")
!5 = distinct !DISubprogram(name: "described", file: !4, unit: !3, spFlags: DISPFlagDefinition | DISPFlagOptimized)
!6 = !DILocalVariable(name: "n", scope: !5)
!7 = !DILocation(line: 1, scope: !5)
"""

# LLVM's view

_STRING = r'"[^"]*"'
_NAME = rf"(?:[-\w$.]+|{_STRING})"
_MENTION = re.compile(rf";.*|{_STRING}|@({_NAME})")


def serve():
    """Runs in the child: answers each line of JSON text with what llvmlite reads in it, or with null."""
    from llvmlite import binding

    def mentions(value):
        names = {unquote(name) for name in _MENTION.findall(str(value)) if name and not name.isdigit()}
        return sorted(names - {value.name})

    def blocks(function):
        return [[block.name, [[one.opcode, one.name] for one in block.instructions]] for block in function.blocks]

    for line in sys.stdin:
        try:
            module = binding.parse_assembly(json.loads(line), context=binding.create_context())
        except RuntimeError:
            print("null", flush=True)
            continue
        variables = [[one.name, not one.is_declaration, mentions(one)] for one in module.global_variables]
        functions = [[one.name, blocks(one), mentions(one)] for one in module.functions]
        view = {"variables": sorted(variables), "functions": sorted(functions)}
        print(json.dumps({"view": view, "text": str(module)}), flush=True)
        module.close()


class Oracle:
    """llvmlite in a child process, which is started again whenever LLVM ends it."""

    def __init__(self):
        self._child = None

    def read(self, text):
        if self._child is None:
            command = [sys.executable, "-c", "from tests.ir_reader.test_reader import serve; serve()"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._child = subprocess.Popen(command, cwd=ROOT, text=True, **pipes)
        print(json.dumps(text), file=self._child.stdin, flush=True)
        if answer := self._child.stdout.readline():
            return json.loads(answer)
        self.close()
        return None

    def close(self):
        if self._child is not None:
            self._child.communicate()
            self._child = None


@pytest.fixture(scope="module")
def oracle():
    oracle = Oracle()
    yield oracle
    oracle.close()


# Our view


def plain(name):
    """llvmlite gives numbered values no name."""
    return "" if name is None or name.isdigit() else unquote(name)


def view(module):
    def mentions(entity):
        return sorted({plain(reference.name) for reference in entity.references} - {"", plain(entity.name)})

    def blocks(function):
        found = Body(function).blocks.values() if function.is_definition else ()
        return [[plain(block.name), [[one.opcode, plain(one.name)] for one in block.instructions]] for block in found]

    variables = [one for one in module.variables.values() if not one.is_alias]
    return {
        "variables": sorted([plain(one.name), one.is_definition, mentions(one)] for one in variables),
        "functions": sorted([plain(one.name), blocks(one), mentions(one)] for one in module.functions.values()),
    }


def details(module):
    """Everything else that the reader can tell, in a form that neither layout nor renaming changes."""
    found = [module.triple]
    for variable in module.variables.values():
        tail = variable.tail
        found.append((variable.head.words, variable.head.space, tail.type.size, tail.align, tail.section))
        found.append((variable.address, variable.in_comdat, tail.initializer and len(list(tail.initializer.walk()))))
    for function in module.functions.values():
        found.append((function.header.words, function.attributes, [one.type.size for one in function.parameters]))
        found.append([reference.called for reference in function.references])
        if not function.is_definition:
            continue
        body = Body(function)
        found.append([len(record.operands) for record in body.records])
        for one in body.instructions:
            parts = one.parts
            found.append((one.opcode, parts.understood, parts.flags, parts.type.size, parts.align, one.call_attributes))
            found.append([(value.kind, value.type.size) for value in (*one.inputs, *parts.labels)])
            found.append(
                ([attachment.kind for attachment in parts.attachments], one.name and len(body.users(one.name)))
            )
    return found


def indirect_callers(module):
    bodies = [Body(function) for function in module.functions.values() if function.is_definition]
    return [body.function for body in bodies for one in body.instructions if one.opcode in CALLS and not one.callee]


def numbering(module):
    bodies = [Body(function) for function in module.functions.values() if function.is_definition]
    return [(one.block, one.name) for body in bodies for one in body.instructions]


# Respelling. The tokens are found here, without the lexer that is under test.

_TOKEN = re.compile(rf";[^\r\n]*|({_NAME}:|[%@$#^]{_NAME}|![-\w$.\\]+|{_STRING}|[-+]?\d[-+\w.]*|[-\w$.]+|\S)")
_PUNCTUATION = set(",()[]{}<>=*|")
SPACES = [" ", " ", "  ", "\t", "\n", "\r\n", "\n\n  ", "\r"]
COMMENTS = [
    *(f";{text}\n" for text in ("", ' "', " }", " { (", " @ghost = global i32 0", " call @ghost()", " %x = é", " /*")),
    *("; define void @ghost() {\r\n", "; ) #dbg_value(\n", "; x\r", '/* " } ; @ghost\n*/', "/**/", "/* ( */"),
]
ODD_NAMES = ["a b", "}", "{", ";", "@x", "%y = ", "\\22", "\\\\", "\\0A", "é", "(", "/*", "define ", "7", ":", "call"]
KEYWORD_NAMES = ["define", "declare", "call", "load", "add", "global", "attributes", "target", "c", "x", "-", "$", "."]


def tokens_of(text):
    return [token for token in _TOKEN.findall(text) if token]


def may_touch(left, right):
    if right == "x":
        return left.isdigit() and left != "0"
    return left[-1] in _PUNCTUATION or left[-1] in '":!' or right[0] in _PUNCTUATION or right[0] in '%@!#"'


def laid_out(tokens, dice, gaps, touching):
    pieces = []
    for left, right in zip(tokens, [*tokens[1:], "}"], strict=True):
        pieces += [left, "" if may_touch(left, right) and dice.random() < touching else dice.choice(gaps)]
    return "".join(pieces)


def commented_in_place(text, dice):
    """Keeps LLVM's own layout, for which the reader has fast paths, and disturbs a line here and there."""
    lines = []
    for line in text.split("\n"):
        odds = dice.random()
        if odds < 0.1 and line.count('"') % 2 == 0:
            line = laid_out(tokens_of(line), dice, SPACES, 0.5) if tokens_of(line) else line
        ending = dice.choice(COMMENTS) if odds > 0.8 else " " if odds > 0.7 else "\n"
        lines.append(line + "\n" * (";" in line) + ending)
    return "".join(lines)


def renamed(tokens, dice):
    """New names, each mention spelled in its own way. Some globals become numbered."""
    variables = [token for token, following in pairwise(tokens) if token[0] == "@" and following == "="]
    may_number = "comdat" not in tokens and not any(token[0] == "@" and token[1:].isdigit() for token in tokens)
    numbered = [token for token in variables if may_number and "llvm." not in token and dice.random() < 0.3]
    names = {("@", unquote(token[1:])): str(2 * number) for number, token in enumerate(numbered)}

    def spelled(sigil, old):
        if old.isdigit() or old.startswith("llvm."):
            return old
        key = sigil, unquote(old)
        if key not in names:
            fresh = dice.choice(
                [f'"{dice.choice(ODD_NAMES)}{len(names)}"', dice.choice(KEYWORD_NAMES), f"n{len(names)}"]
            )
            names[key] = f"n{len(names)}" if fresh in names.values() else fresh
        new = names[key]
        if new.isdigit() or new[0] == '"':
            return new
        return dice.choice([new, new, f'"{new}"', f'"\\{ord(new[0]):02x}{new[1:]}"'])

    result, depth = [], 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token[0] in "%@":
            token = token[0] + spelled(token[0], token[1:])
        elif token[-1] == ":" and not depth:
            token = spelled("%", token[:-1]) + ":"
        result.append(token)
    return result


def variants(text, dice):
    tokens = tokens_of(text)
    yield "one line", laid_out(tokens, dice, [" "], 1)
    yield "a token a line", laid_out(tokens, dice, ["\r\n"], 0)
    for _ in range(ROUNDS):
        yield "spaced", laid_out(tokens, dice, SPACES, 0.5)
        yield "commented", laid_out(tokens, dice, SPACES + COMMENTS, 0.3)
        yield "commented in place", commented_in_place(text, dice)
        yield "renamed", laid_out(renamed(tokens, dice), dice, SPACES, 0.5)


def with_layout(text):
    return text if "target datalayout" in text else f'target datalayout = "{DATA_LAYOUT}"\n{text}'


def check_respellings(oracle, text, seed):
    """Returns how many variants LLVM accepted, and how many there were."""
    text = with_layout(text)
    theirs = oracle.read(text)
    if theirs is None:
        return 0, 0
    if {name for name, *_ in theirs["view"]["functions"]} != set(map(plain, Module(text).functions)):
        # LLVM has replaced outdated intrinsics.
        text = theirs["text"]
    expected, accepted = details(Module(text)), []
    for kind, variant in [("as given", text), *variants(text, Random(seed))]:
        theirs = oracle.read(variant)
        accepted.append(theirs is not None)
        if theirs is not None:
            module = Module(variant)
            assert view(module) == theirs["view"], (kind, seed)
            assert details(module) == expected, (kind, seed)
            assert Editor(module).text() == variant
            assert all(function.may_call_indirectly for function in indirect_callers(module)), (kind, seed)
    return sum(accepted), len(accepted)


@pytest.mark.parametrize("seed", range(25))
def test_the_sample_respelled(oracle, seed):
    accepted, tried = check_respellings(oracle, SAMPLE, seed)
    assert accepted == tried > 0


@pytest.mark.parametrize("seed", range(4))
def test_generated_programs_respelled(oracle, seed):
    accepted, tried = check_respellings(oracle, generate(Random(seed)).text, seed)
    assert accepted == tried > 0


@pytest.mark.parametrize("folder", ["cases", "workloads/generated", "llvm-tests"])
def test_shared_inputs_respelled(oracle, folder):
    paths = [path for path in sorted(shared(folder).glob("*.ll")) if path.stat().st_size < 12_000 * ROUNDS]
    counts = [check_respellings(oracle, path.read_text(), path.name) for path in paths]
    accepted, tried = map(sum, zip(*counts, strict=True))
    assert accepted > 0.95 * tried


def in_other_words(text):
    """What LLVM reads alike although the tokens differ."""
    yield "typed pointers", re.sub(r"\bptr addrspace\((\d)\)", r"i8 addrspace(0\1)*", text)
    yield "bracketed alignments", re.sub(r"(?<!,) align (\d+) (?=[%@a-z])", r" align(\1) ", text)
    yield "hexadecimal", re.sub(r"\b(i32|i64|align) (\d+)\b", lambda found: f"{found[1]} u0x{int(found[2]):X}", text)
    yield "escapes", re.sub(r'(?<= [!"])[a-z](?=[a-z._-]+[" ])', lambda found: f"\\{ord(found[0]):X}", text)
    yield "comments that name pointers", re.sub(r"(?m)^  .*(ptr addrspace\(3\) [%@]\w+)", r"; \1\n\g<0>", text)


@pytest.mark.parametrize(
    "name",
    [
        "alignment/access-claims-more-than-the-variable",
        "alignment/optimiser-keeps-it",
        "direct-loads/double-buffer-loses-its-waits",
        "direct-loads/second-run-after-null-based-address",
        "direct-loads/slice-beside-a-load",
        "waits/loads-and-atomics",
    ],
)
def test_spelling_does_not_change_the_output(oracle, name):
    def output(text):
        lowered = lower(text, Options(mcpu="gfx942", distribute=True, verify="none")).text
        # Digests are of the text.
        return re.sub(r"\b[0-9a-f]{8,}\b", "", oracle.read(lowered)["text"])

    text, dice = oracle.read(with_layout((ROOT / f"tests/ir/{name}.ll").read_text()))["text"], Random(0)
    tokens, expected = tokens_of(text), output(text)
    gaps = {"one line": [" "], "lines": [" ", "\t", "\r\n", " ; x\n"], "comments": SPACES + COMMENTS}
    layouts = [(kind, laid_out(tokens, dice, own, 1 / len(own))) for kind, own in gaps.items()]
    for kind, variant in [*layouts, *in_other_words(text)]:
        assert output(variant) == expected, kind


def test_values_and_blocks_without_names_get_llvms_numbers(oracle):
    printed = oracle.read(with_layout(SAMPLE))["text"]
    implicit = re.sub(r"(?m)^(?:  %\d+ =|\d+:)", "", printed)
    assert implicit != printed
    assert oracle.read(implicit)["text"] == printed
    assert numbering(Module(implicit)) == numbering(Module(printed))


ONCE_MISREAD = {
    "a type after a body that mentions no global": "define void @f() { ret void }\n%t = type { i32 }",
    "a call on the line of a debug record": SAMPLE.replace(
        "!7)\n  %twice", "!7) call void @unwinds(ptr null, i32 1)\n  %twice"
    ),
    "a comment before a field": SAMPLE.replace(", column: 3", ", ; why\n column: 3"),
    "a comment among classes": SAMPLE.replace("(ptr null)", "(ptr null, float nofpclass(nan ; )\n sub) 0.0)"),
    "a space inside a string constant": '@s = global { [1 x i8] } { [1 x i8] c "a" }',
    "a field named as a keyword": '!named = !{!0}\n!0 = !DIObjCProperty(name: "p", attributes: 1)',
}


@pytest.mark.parametrize("name", ONCE_MISREAD)
def test_text_that_was_once_misread(oracle, name):
    text = with_layout(ONCE_MISREAD[name])
    assert view(Module(text)) == oracle.read(text)["view"]
    read_everything(text)


# Broken text


def read_everything(text):
    module = Module(text)
    assert Editor(module).text() == text
    view(module)
    details(module)
    for name in module.metadata.spans:
        module.metadata.named(name)


def test_text_cut_short_is_read_as_llvm_reads_it_or_refused(oracle):
    text, dice, refused = with_layout(SAMPLE), Random(0), 0
    for end in dice.sample(range(len(text)), min(400 * ROUNDS, len(text))):
        theirs = oracle.read(text[:end])
        if theirs is not None:
            assert view(Module(text[:end])) == theirs["view"], end
        try:
            read_everything(text[:end])
        except LowerError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("seed", range(8))
def test_damaged_text_raises_only_our_error(seed):
    dice, tokens, refused = Random(seed), tokens_of(SAMPLE), 0
    strays = [*tokens, *'"%@!#\\\0é²', "9" * 5000, "%" + "9" * 5000, "#" + "9" * 5000, "i0", "i²", '@""', "/*"]
    for _ in range(100 * ROUNDS):
        damaged = list(tokens)
        for _ in range(dice.randint(1, 2)):
            index = dice.randrange(len(damaged))
            stray = dice.choice(strays[-15:] if dice.random() < 0.3 else strays)
            damaged[index : index + dice.choice([0, 1, 1, 3])] = [stray] * dice.randrange(2)
        try:
            read_everything(" ".join(damaged))
        except LowerError:
            refused += 1
    assert refused > 10


def inside(text):
    return f"define void @f() {{\n{text}\nret void\n}}\n"


# Each is so long that quadratic work on it would not end in any test run.
LONG = 200_000
AWKWARD = {
    "a long name": "@" + "a" * LONG * 10 + " = global i32 0",
    "a long string": '@s = global [1 x i8] c"' + "{@;" * LONG + '"',
    "quotes": inside('"' * (2 * LONG + 1)),
    "unclosed comments": "/* " * LONG,
    "unclosed comments in a global": "@g = global i32 " + "/* " * LONG,
    "unclosed comments in a body": inside("/* " * LONG),
    "closing brackets": "@g = global i32 " + ")" * LONG,
    "closing brackets in a body": inside("fence " + ")" * LONG + "a:"),
    "opening brackets": inside("{" * LONG),
    "crossed brackets": ")(" * LONG,
    "spaces": "@g" + " " * LONG * 10 + "global",
    "spaces in a body": inside("fence ," + " " * LONG * 10 + "}"),
    "comments": "@g = global i32 0" + ";\n" * LONG + "@",
    "comments after a bracket": inside("call void @f()" + ";)\n" * LONG + "call void @f()"),
    "comments that name values": inside("fence release ; call" + "; %a )" * LONG),
    "unfinished functions": "define void @f() " + "{} " * LONG,
    "flags": inside("%a = add " + "nuw " * LONG),
    "unclosed classes": inside("fence " + "nofpclass( ] " * (LONG // 4)),
    "records on one line": inside("#dbg_value(i32 0, !1, !2, !3) " * (LONG // 10)),
    "a digit that is not ASCII": "@g = global i32 ²",
    "a long number as a group": "attributes #" + "1" * LONG + " = {}",
    "digits": inside("%a = add i32 " + "1" * LONG + ", 1"),
    "a long number as a name": inside("%" + "1" * LONG + " = add i32 1, 1"),
    "doubling types": "%t0 = type {}\n"
    + "".join(f"%t{n + 1} = type {{%t{n}, %t{n}}}\n" for n in range(100))
    + "@g = external global %t100",
    "doubling type aliases": "%t0 = type i8\n"
    + "".join(f"%t{n + 1} = type [1 x {{%t{n}, %t{n}}}]\n" for n in range(60))
    + "@g = external global %t60",
    "chained types": "".join(f"%t{n} = type {{%t{n + 1}}}\n" for n in range(5000)) + "@g = external global %t0",
    "chained words": "@g = global ptr " + "no_cfi " * LONG + "@g",
    "chained metadata": inside("call void @f(" + "metadata " * LONG + "i32 0)"),
}
READABLE = {
    *("a long name", "a long string", "comments after a bracket", "comments that name values", "flags", "digits"),
    *("unclosed classes", "records on one line", "doubling types", "doubling type aliases", "chained metadata"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_text_is_read_or_refused_in_linear_time(name):
    outcome = "refused"
    with suppress(LowerError):
        read_everything(AWKWARD[name])
        outcome = "read"
    assert outcome == ("read" if name in READABLE else "refused")


def nested(kind, depth):
    if kind == "array":
        return "@g = external global " + "[1 x " * depth + "i8" + "]" * depth
    if kind == "struct":
        return "@g = external global " + "{" * depth + "i8" + "}" * depth
    if kind == "aggregate":
        opened = "".join("{" * level + "i8" + "}" * level + " {" for level in range(depth, 0, -1))
        return f"@g = global {opened} i8 0 " + "}" * depth
    if kind == "metadata":
        return "!0 = " + "!{" * depth + "}" * depth
    expression = "getelementptr (i8, ptr " * (depth - 1) + "@f" + ", i32 1)" * (depth - 1)
    return inside(f"store i8 0, ptr {expression}")


@pytest.mark.parametrize("kind", ["array", "struct", "aggregate", "metadata", "expression"])
def test_nesting_is_limited_to_200_levels(kind):
    read_everything(nested(kind, 200))
    with pytest.raises(LowerError, match=r"nested.*200"):
        Module(nested(kind, 201))


def test_a_deep_type_inside_a_deep_constant_is_refused():
    chain = "".join(f"%t{n} = type {{%t{n + 1}}}\n" for n in range(195)) + "%t195 = type {}\n"
    expression = "getelementptr (i8, ptr " * 190 + "getelementptr (%t0, ptr null)" + ")" * 190
    with pytest.raises(LowerError, match="nested deeper"):
        read_everything(f"{chain}@g = global ptr {expression}")
