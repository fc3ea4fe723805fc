"""Removes and moves instructions without disturbing the numbering or the debug information."""

from collections.abc import Callable, Container, Mapping

from ldslower.ir import types
from ldslower.ir.attributes import AttributeList
from ldslower.ir.builder import Builder, FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.entities import KERNEL_CONVENTIONS, LINKAGE_WORDS, LINKAGES, Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import Tokens, quote
from ldslower.ir.parser import skip_attribute
from ldslower.ir.splice import Edit, Rank, splice, whole_lines
from ldslower.ir.values import Value, local, poison, symbol

_ABOUT_INLINING = ("alwaysinline", "inlinehint", "noinline")


def _mentions(user: Instruction, name: str) -> list[Value]:
    return [inner for value in user.inputs for inner in value.walk() if inner.kind == "local" and inner.name == name]


def _take_out(owner: FunctionEditor, instruction: Instruction, keep_number: bool) -> None:
    editor, span = owner.editor, (instruction.start, instruction.end)
    if keep_number and instruction.name is not None and instruction.name.isdigit():
        # LLVM 17 allows no gaps among numbered values.
        editor.discard(span, f"%{instruction.name} = bitcast i8 0 to i8")
    elif owner.inserts_before(instruction):
        editor.discard(span, owner.before(instruction).lines.pop())
    else:
        editor.splice(whole_lines(editor.module.text, *span), "")


def supersede(owner: FunctionEditor, instruction: Instruction) -> None:
    """Removes an instruction that the code inserted before it replaces. That code must define its result, if any."""
    _take_out(owner, instruction, keep_number=False)


def erase(owner: FunctionEditor, instruction: Instruction) -> None:
    """Removes an instruction whose result only debug information still mentions."""
    _take_out(owner, instruction, keep_number=True)
    if (name := instruction.name) is not None:
        for user in owner.body.records_of({name}):
            for mention in _mentions(user, name):
                owner.editor.replace(mention, poison(mention.type))


def hoist_allocas(
    owner: FunctionEditor, split: Instruction, is_marker: Callable[[Instruction], bool], staying: Container[str] = ()
) -> None:
    """Keeps allocas static when the entry block is split before `split`, by moving the later ones to its top.

    Call it before any instruction is removed. `is_marker` recognises lifetime markers, which must name the alloca.
    """
    editor, body, hoisted = owner.editor, owner.body, []
    for alloca in body.entry.instructions[split.index :]:
        if alloca.opcode != "alloca" or alloca.name is None or any(size.kind == "local" for size in alloca.operands):
            continue
        if alloca.name in staying:
            continue
        name = owner.fresh_name("alloca") if alloca.name.isdigit() else alloca.name
        hoisted.append(f"%{name} = alloca{editor.module.text[alloca.operands_start : alloca.end]}")
        if name == alloca.name:
            supersede(owner, alloca)
            continue
        # A numbered value cannot move, so it becomes a copy of the new alloca. Markers and debug records get that one.
        moved = local(name, types.pointer(alloca.parts.space))
        editor.redefine(alloca, moved)
        for user in [*body.users(alloca.name), *body.records_of({alloca.name})]:
            if user.opcode == "#dbg" or is_marker(user):
                for mention in _mentions(user, alloca.name):
                    editor.replace(mention, moved)
    owner.at_entry().lines[:0] = hoisted


def locate(builder: Builder, instruction: Instruction) -> None:
    """Gives all that `builder` has emitted the source location of `instruction`."""
    if node := instruction.attachment("dbg"):
        builder.lines = [line if line.endswith(":") else f"{line}, !dbg {node.spelling}" for line in builder.lines]


def make_convergent(editor: Editor, listed: AttributeList) -> None:
    if "convergent" not in editor.module.groups.resolve(listed):
        editor.insert(listed.end, " convergent", Rank.PROPERTY)


def _drop_kernel_convention(editor: Editor, tokens: Tokens, stop: int) -> None:
    for index, token in enumerate(tokens.items[:stop]):
        count = 2 if token == "cc" else 1
        if "".join(tokens.items[index : index + count]) in KERNEL_CONVENTIONS:
            editor.splice(tokens.span(index, index + count), "")


def split_off_body(editor: Editor, kernel: Function, name: str) -> None:
    """Moves a kernel's body into the internal function `name`. The kernel then does nothing but call that."""
    assert kernel.body_start is not None
    header = kernel.header
    # One subprogram cannot describe two functions, and it belongs with the instructions.
    undescribed = [Edit(*found.span, "") for found in header.attachments if found.kind == "dbg"]
    head = "".join(splice(editor.module.text, kernel.start, kernel.body_start, undescribed))
    call = f"call void @{name}({', '.join(map(str, kernel.parameters))})"
    call += "" if "noinline" in kernel.attributes else " alwaysinline"
    editor.define(kernel.name, f"{head}{{\n  {call}\n  ret void\n}}")
    editor.make_internal(kernel, name)
    _drop_kernel_convention(editor, header.tokens, header.name_token)
    # The callers' groups may have any shape.
    editor.change_attributes(header.attributes, frozenset({"amdgpu-flat-work-group-size", "amdgpu-lds-size"}))
    for found in header.attachments:
        if found.kind != "dbg":
            editor.splice(found.span, "")


def wrap_function(editor: Editor, function: Function, name: str, added: Mapping[str, str]) -> None:
    """Moves a function's body into the internal function `name`. A `noinline` wrapper keeps the old name, and calls it.

    Only the wrapper has the string attributes `added`. The function must not be variadic.
    """
    assert function.body_start is not None
    header, source = function.header, editor.module.text
    present = [
        item for listed in header.attributes.items for item in editor.module.groups.members(listed.key) or [listed]
    ]
    kept = [one.spelling for one in present if one.key not in (*_ABOUT_INLINING, *added) and one.key[0] != "#"]
    attributes = " ".join([*kept, "noinline", *(f"{quote(key)}={quote(value)}" for key, value in added.items())])
    # One subprogram cannot describe two functions, and it belongs with the instructions.
    edits = [Edit(*found.span, "") for found in header.attachments]
    edits += (Edit(*found.span, "") for found in header.attributes.items)
    edits.append(Edit(header.attributes.end, header.attributes.end, f" {attributes}"))
    head = "".join(splice(source, function.start, function.body_start, edits)).rstrip()
    # A call must repeat the convention and the attributes that decide how each argument is passed.
    tokens = header.tokens
    words = range(1, header.name_token)
    result = " ".join(tokens.items[index] for index in words if tokens.items[index] not in LINKAGE_WORDS)
    call = f"call {result} @{name}({', '.join(map(_as_argument, function.parameters))})"
    returned = f"%lds.result = {call}\n  ret {header.result} %lds.result"
    body = f"{call}\n  ret void" if header.result == types.VOID else returned
    editor.define(function.name, f"{head} {{\n  {body}\n}}")
    editor.make_internal(function, name)
    editor.change_attributes(header.attributes, frozenset(added))


def _as_argument(parameter: Value) -> str:
    assert parameter.tokens is not None
    assert parameter.type_tokens is not None
    tokens = parameter.tokens
    tokens.index = parameter.type_tokens[1]
    for _ in parameter.attributes:
        skip_attribute(tokens)
    start, end = tokens.span(parameter.type_tokens[0], tokens.index)
    return f"{tokens.text[start:end]} {parameter.spelling}"


def replace_by_declaration(editor: Editor, function: Function) -> None:
    """The name, the parameters and the attributes stay in place, so that other edits to them still apply."""
    header = function.header
    words = [word for word in header.tokens.items[1 : header.name_token] if word not in LINKAGES]
    editor.splice((function.start, header.tokens.spans[header.name_token][0]), f"declare {' '.join(words)} ")
    editor.splice((header.attributes.end, function.end), "")


def call_as_function(editor: Editor, call: Instruction, name: str) -> None:
    """Turns the call of a kernel into one of an ordinary function."""
    assert call.parts.callee is not None
    _drop_kernel_convention(editor, call.parts.tokens, call.parts.type_tokens[0])
    editor.replace(call.parts.callee, symbol(name, types.FLAT))


def drop_attribute(editor: Editor, value: Value, key: str) -> None:
    """Takes an attribute, with what it has in parentheses, from a parameter or an argument."""
    if key in value.attributes:
        assert value.tokens is not None
        assert value.type_tokens is not None
        tokens = value.tokens
        first = tokens.index = tokens.items.index(key, value.type_tokens[1])
        skip_attribute(tokens)
        editor.splice(tokens.span(first, tokens.index), "")


def add_parameters(editor: Editor, function: Function, added: list[Value]) -> None:
    """Appends parameters. The function must have at least one already, and must not be variadic."""
    if added:
        tokens = function.header.tokens
        tokens.index = function.header.name_token + 1
        tokens.skip_group()
        editor.insert(tokens.spans[tokens.index - 1][0], "".join(f", {value}" for value in added), Rank.PROPERTY)


def redirect_call(editor: Editor, call: Instruction, callee: Value, added: list[Value]) -> None:
    """Gives a call that has arguments another callee, and further arguments."""
    assert call.parts.callee is not None
    editor.replace(call.parts.callee, callee)
    if added:
        # The call may spell out the types of all parameters.
        editor.retype(call, call.parts.type)
        editor.insert(call.operands[-1].span[1], "".join(f", {value}" for value in added), Rank.PROPERTY)
