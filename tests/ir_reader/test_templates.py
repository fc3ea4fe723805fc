"""An instruction that copies its parts from an earlier one must get those that it would have got alone."""

from dataclasses import fields

import pytest

from ldslower.ir import instructions
from ldslower.ir.body import Body
from ldslower.ir.lexer import Tokens
from ldslower.ir.module import Module
from ldslower.ir.parts import Parts
from ldslower.ir.values import Value

HEAD = "%a = type { i8 }\n%b = type { i64 }\n%struct.a = type { i8 }\n%struct.b = type { i64 }\n"
COPIED = [
    "store i32 %{name}, ptr addrspace(3) @{name}, align 4, !tbaa !{number}, !dbg !1{number}",
    "%r = load i32, ptr getelementptr inbounds (i8, ptr @{name}, i32 4)",
    "%r = add nsw i32 %00{number}, %{name}",
    "%r = phi i32 [ %{name}, %{number} ], [ 0, %{name} ]",
    "%r = call i32 @{name}(ptr noundef align 8 %{name}, metadata i32 %{number}) nounwind #0",
    "%r = getelementptr %struct.a, ptr %{name}, i32 1",
]
PARSED = [
    "%r = load %{name}, ptr %p",
    "%r = load %struct.{name}, ptr %p",
    'call void asm "v_nop %{name}", ""()',
    'call void @f() [ "tag"(i32 %{name}) ]',
    'fence syncscope("@{name}") acquire',
    "call void @f(metadata !{number})",
    "%r = add i32 1, ; %{name}\n 2",
    "%r = unheard_of i32 %{name}",
]


def described(found):
    if isinstance(found, Parts | Value):
        return [described(getattr(found, field.name)) for field in fields(found)]
    if isinstance(found, Tokens):
        return found.items, found.spans
    return list(map(described, found)) if isinstance(found, tuple) else found


def pair_of(line):
    first, second = line.format(name="a", number=1), line.format(name="b", number=23)
    return Body(Module(f"{HEAD}define void @k() {{\n{first}\n{second}\nret void\n}}").functions["k"]).instructions[:2]


@pytest.mark.parametrize("line", COPIED + PARSED)
def test_the_parts_do_not_depend_on_what_was_read_before(line):
    assert [described(one.parts) for one in pair_of(line)][1] == described(pair_of(line)[1].parts)


@pytest.mark.parametrize("line", COPIED)
def test_an_instruction_that_differs_only_in_names_is_not_parsed_again(line, monkeypatch):
    first, second = pair_of(line)
    assert first.parts.understood
    monkeypatch.setattr(instructions, "_parse", None)
    assert second.parts.understood
