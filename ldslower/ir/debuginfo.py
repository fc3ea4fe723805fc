"""Keeps the DWARF locations of LDS variables.

The backend defines no symbol for an LDS global, so the linker resolves a location's symbol to 0. The whole address
must therefore stand in the expression.
"""

from ldslower.ir.body import Body
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Variable
from ldslower.ir.metadata import Node


def located_at(editor: Editor, variable: Variable, address: int) -> list[Node]:
    """The variable's `!dbg` attachments, rewritten to describe it at an absolute address."""
    nodes = [attachment.node for attachment in variable.tail.attachments if attachment.kind == "dbg"]
    return [moved for node in nodes if (moved := _moved(editor, node, address))]


def _moved(editor: Editor, node: Node, address: int) -> Node | None:
    if address == 0:
        return node
    metadata = editor.module.metadata
    items = metadata.tokens(node).items
    if items[0] != "!DIGlobalVariableExpression" or "var" not in items or "expr" not in items:
        return None
    described, expression = items[items.index("var") + 2], items[items.index("expr") + 2 :]
    if expression[0] != "!DIExpression":
        expression = metadata.tokens(Node(expression[0])).items
    if expression[0] != "!DIExpression" or not described[1:].isdigit():
        return None
    operations = [item for item in expression[2 : expression.index(")")] if item != ","]
    listed = ", ".join(["DW_OP_plus_uconst", str(address), *operations])
    return editor.spelled_node(f"!DIGlobalVariableExpression(var: {described}, expr: !DIExpression({listed}))")


def strip_debug_information(editor: Editor, body: Body) -> None:
    """For the copy of a function, since one subprogram cannot describe two."""
    described = [found for found in body.function.header.attachments if found.kind == "dbg"]
    for attachment in described:
        editor.splice(attachment.span, "")
    for instruction in body.instructions if described else ():
        editor.detach(instruction, frozenset({"dbg", "DIAssignID"}))
    for record in body.records:
        editor.splice((record.start, record.end), "")
