"""Makes llc generate the same code from a struct that we wrote as from the same struct written by LLVM's own pass.

LLVM's pass first turns every constant that names an LDS variable into instructions, and only then makes its struct. So
the address of a field stays a constant when the pass made it, but becomes an instruction when we made it.
Straight-line strength reduction, which comes next, derives one address from another only if it can trace that one
back through instructions to values that are not poison. A constant `inbounds` expression stops it, and ours would not.

`select i1 true, FIELD, poison` is the field's address to every analysis, but it stops that trace as the constant does.
The pass after it folds the select away.

Full LTO runs LLVM's pass twice, and the second run turns the first one's constants into instructions as it does ours.
Code that goes straight to that code generator therefore needs no select.
"""

from collections.abc import Mapping

from ldslower.ir import values
from ldslower.ir.search import may_be_in_getelementptr
from ldslower.ir.values import Value
from ldslower.layout.rewrite.functions import Insertions


def index_from_selects(insertions: Insertions, fields: Mapping[str, Value]) -> None:
    """Makes the getelementptrs that start from one of `fields` start from such a select."""
    function = insertions.function
    selects: dict[str, Value] = {}
    for reference in function.references:
        if reference.name not in fields or not may_be_in_getelementptr(function, reference.start):
            continue
        into = insertions.into
        holder = into.body.containing(reference.start)
        if holder is None or holder.opcode != "getelementptr" or not holder.parts.understood:
            continue
        base = holder.operands[0]
        if list(base.globals()) != [reference.name] or not base.span[0] <= reference.start < base.span[1]:
            continue
        if reference.name not in selects:
            field = fields[reference.name]
            selects[reference.name] = into.at_entry().emit(
                field.type, f"select i1 true, {field}, {values.poison(field.type)}", "field"
            )
        insertions.replace(base, into.before(holder).expand(base, selects))
