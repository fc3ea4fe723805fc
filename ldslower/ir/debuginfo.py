"""Debug information: where the source has an instruction or a variable, and the DWARF locations of LDS variables.

What is read here is for people. No decision may rest on it, so that `-g` never changes a layout.
"""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ldslower.caching import cached_property
from ldslower.ir.body import Body
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function, Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import Tokens, pattern, unquote
from ldslower.ir.metadata import Node
from ldslower.ir.module import Module
from ldslower.ir.names import demangled, plain, valid_text
from ldslower.ir.values import poison

_NEWLINE = pattern(r"\n")
_LOOSE_PUNCTUATION = pattern(r'(?P<kept>"[^"]*")| \( | ?[,)]')
_TYPED_ADDRESS = "DIOpArg ( 0 , ptr addrspace ( 3 ) )"
"""How AMD's LLVM starts a variable's location. Its operations have types, and do not mix with DWARF's."""


@dataclass(frozen=True, slots=True)
class Position:
    """A place in the source or, where debug information gives none, a line of the IR."""

    file: str
    """The path as the compiler was given it. For a line of the IR, the name of the module."""
    line: int
    column: int = 0
    """0 if it is not known."""
    in_source: bool = True
    inlined_at: tuple["Position", ...] = ()
    """The calls through which the code was inlined, from the nearest to the one in the function that now holds it."""

    def __str__(self) -> str:
        if not self.file:
            return f"line {self.line}"
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")


@dataclass(frozen=True, slots=True)
class Declaration:
    """The source name and position of a variable, an alloca or a function. Without debug information, the IR's."""

    name: str
    position: Position


class Locator:
    """Finds the positions in one module. It reads nothing until it is asked, and each node only once."""

    def __init__(self, module: Module, name: str = "") -> None:
        """`name` stands for the file in positions that are lines of the IR."""
        self._module = module
        self._name = name
        self._nodes: dict[str, tuple[str, dict[str, str]]] = {}

    def position(self, instruction: Instruction) -> Position:
        """Where the instruction was written. That can be in a callee which has since been inlined."""
        node = instruction.attachment("dbg")
        spelling, chain = node.spelling if node else "", {}
        while spelling and spelling not in chain:
            location = self._fields(spelling, "DILocation")
            chain[spelling] = self._position(location)
            spelling = location.get("inlinedAt", "")
        # Code that the optimiser merged from several lines has line 0. The call that it came from is the next best.
        known = [position for position in chain.values() if position]
        return replace(known[0], inlined_at=tuple(known[1:])) if known else self._in_ir(instruction.start)

    def variable(self, variable: Variable) -> Declaration:
        # The struct of an earlier lowering carries the descriptions of its members.
        node = None if plain(variable.name).startswith("llvm.amdgcn.") else variable.attachment("dbg")
        expression = self._fields(node.spelling, "DIGlobalVariableExpression") if node else {}
        described = self._fields(expression.get("var", ""), "DIGlobalVariable")
        return self._declaration(described, plain(variable.name), variable.start)

    def member(self, struct: Variable, name: str, address: int) -> Declaration | None:
        """The variable `name`, which an earlier lowering put into a struct and described with `located_at`."""
        for node in (attachment.node for attachment in struct.tail.attachments if attachment.kind == "dbg"):
            expression = self._fields(node.spelling, "DIGlobalVariableExpression")
            described = self._fields(expression.get("var", ""), "DIGlobalVariable")
            declared = self._declaration(described, plain(name), struct.start)
            starts = (f"( {_adding(address, is_typed)} " for is_typed in (False, True))
            is_there = not address or any(start in expression.get("expr", "") for start in starts)
            # Variables that share bytes have one address. A symbol holds its source name, mangled or not.
            if is_there and declared.position.in_source and _is_symbol_of(name, declared.name):
                return declared
        return None

    def function(self, function: Function) -> Declaration:
        node = function.attachment("dbg")
        described = self._fields(node.spelling, "DISubprogram") if node else {}
        return self._declaration(described, plain(function.name), function.start)

    def alloca(self, body: Body, alloca: Instruction) -> Declaration:
        assert alloca.name is not None
        described = next(filter(None, map(self._variable_in_memory, body.records_of({alloca.name}))), {})
        return self._declaration(described, plain(f"%{alloca.name}"), alloca.start)

    def parameter(self, body: Body, position: int) -> str:
        """What the source calls a kernel's parameter; empty if that is not known."""
        own = body.function.attachment("dbg")
        for record in body.records if own else ():
            described = self._variable_of(Tokens(self._module.text, record.operands_start, record.end).items)
            if own and (described.get("scope"), described.get("arg")) == (own.spelling, str(position + 1)):
                return valid_text(unquote(described.get("name", "")))
        return ""

    def _variable_in_memory(self, record: Instruction) -> dict[str, str]:
        """The variable whose address a debug record gives. A plain `dbg_value` describes a pointer to it instead."""
        items = Tokens(self._module.text, record.operands_start, record.end).items
        is_value = self._module.text.endswith("value", record.start, record.operands_start)
        if is_value and "DW_OP_deref" not in items and "DIOpDeref" not in items:
            return {}
        return self._variable_of(items)

    def _variable_of(self, items: Sequence[str]) -> dict[str, str]:
        nodes = (item for item in items if item.startswith("!") and item[1:].isdigit())
        return next(filter(None, (self._fields(node, "DILocalVariable") for node in nodes)), {})

    def _declaration(self, described: dict[str, str], name_in_ir: str, offset: int) -> Declaration:
        name = valid_text(unquote(described.get("name", "")))
        return Declaration(name or name_in_ir, self._position(described) or self._in_ir(offset))

    def _position(self, fields: dict[str, str]) -> Position | None:
        line, column = (_number(fields.get(label, "")) for label in ("line", "column"))
        file = self._file(fields) if line else ""
        return Position(file, line, column) if file else None

    def _file(self, fields: dict[str, str]) -> str:
        """The file that a node names, or else the nearest scope around it."""
        seen = set()
        while "file" not in fields and (scope := fields.get("scope")) and scope not in seen:
            seen.add(scope)
            fields = self._fields(scope)
        file = self._fields(fields.get("file", ""), "DIFile")
        name, folder = (valid_text(unquote(file.get(label, ""))) for label in ("filename", "directory"))
        # clang moves what an absolute path shares with its working directory from the name into the directory.
        return posixpath.join(folder, name) if name and file.get("directory") not in self._working_folders else name

    @cached_property
    def _working_folders(self) -> set[str | None]:
        """Where the compiler ran, for each unit, as the IR spells it."""
        units = (unit for unit in self._module.metadata.named("llvm.dbg.cu") if isinstance(unit, Node))
        return {self._fields(self._fields(unit.spelling).get("file", "")).get("directory") for unit in units}

    def _fields(self, spelling: str, kind: str | None = None) -> dict[str, str]:
        """The fields of a node; none if it is missing or of another kind."""
        if not spelling.startswith(("!", "distinct")):
            return {}
        if spelling not in self._nodes:
            self._nodes[spelling] = self._module.metadata.specialised(Node(spelling))
        found, fields = self._nodes[spelling]
        return fields if kind in (None, found) else {}

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in _NEWLINE.finditer(self._module.text)]

    def _in_ir(self, offset: int) -> Position:
        return Position(self._name, bisect_left(self._line_ends, offset) + 1, in_source=False)


def _is_symbol_of(symbol: str, name: str) -> bool:
    return name in re.split(r"\W+", demangled(symbol).rpartition("::")[2])


def _number(spelling: str) -> int:
    return int(spelling) if spelling.isascii() and spelling.isdigit() and len(spelling) <= 20 else 0


def located_at(editor: Editor, variable: Variable, address: int) -> list[Node]:
    """The variable's `!dbg` attachments, rewritten to describe it at an absolute address.

    The backend defines no symbol for an LDS global, so the linker resolves a location's symbol to 0. The whole address
    must therefore stand in the expression.
    """
    nodes = [attachment.node for attachment in variable.tail.attachments if attachment.kind == "dbg"]
    return [moved for node in nodes if (moved := _moved(editor, node, address))]


def _moved(editor: Editor, node: Node, address: int) -> Node | None:
    if address == 0:
        return node
    metadata = editor.module.metadata
    kind, fields = metadata.specialised(node)
    described, expression = fields.get("var", ""), fields.get("expr", "")
    if expression[1:].isdigit():
        expression = " ".join(metadata.tokens(Node(expression)).items)
    found = re.match(r"!DIExpression \((.*)\)", expression)
    if kind != "DIGlobalVariableExpression" or not described[1:].isdigit() or not found:
        return None
    operations = found[1].strip()
    is_typed = operations.startswith("DIOp")
    if is_typed and (not operations.startswith(_TYPED_ADDRESS) or operations.count("DIOpArg") > 1):
        return None
    rest = operations.removeprefix(_TYPED_ADDRESS).lstrip(", ")
    listed = " , ".join(filter(None, (_adding(address, is_typed), rest)))
    listed = _LOOSE_PUNCTUATION.sub(lambda piece: piece["kept"] or piece[0].strip(), listed)
    return editor.spelled_node(f"!DIGlobalVariableExpression(var: {described}, expr: !DIExpression({listed}))")


def _adding(address: int, is_typed: bool) -> str:
    """The operations that give the symbol plus this address, as tokens with spaces between them."""
    if not is_typed:
        return f"DW_OP_plus_uconst , {address}"
    addition = f"DIOpReinterpret ( i32 ) , DIOpConstant ( i32 {address} ) , DIOpAdd ( )"
    return f"{_TYPED_ADDRESS} , {addition} , DIOpReinterpret ( ptr addrspace ( 3 ) )"


def strip_debug_information(editor: Editor, body: Body) -> None:
    """Removes a function's debug information. A copy needs this, since one `DISubprogram` cannot describe two."""
    described = [found for found in body.function.header.attachments if found.kind == "dbg"]
    for attachment in described:
        editor.splice(attachment.span, "")
    for instruction in body.instructions if described else ():
        editor.detach(instruction, frozenset({"dbg", "DIAssignID"}))
    for record in body.records:
        editor.splice((record.start, record.end), "")


def forget_pointers(editor: Editor, body: Body, names: Collection[str], variables: Collection[str] = ()) -> None:
    """Poisons these local values and globals wherever metadata wraps them, in debug records and in calls."""
    if not body.function.may_wrap_values:
        return
    named = (body.containing(found.start) for found in body.function.references if found.name in variables)
    users = (user for name in sorted(names) for user in body.users(name))
    for holder in dict.fromkeys([*body.records_of(set(names)), *users, *filter(None, named)]):
        for value in (inner for wrapped in holder.inputs if wrapped.kind == "metadata" for inner in wrapped.operands):
            if (value.kind == "local" and value.name in names) or any(name in variables for name in value.globals()):
                editor.replace(value, poison(value.type))
