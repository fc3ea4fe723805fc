"""What a getelementptr adds to its base, without parsing each of thousands that differ only in their names."""

from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import pattern
from ldslower.ir.types import Type
from ldslower.ir.values import Value, index_steps

_PLAIN = pattern(
    r'([^\n";@]*), ptr addrspace\(3\) ([%@](?:[1-9]\d*|[-A-Za-z$._][-\w$.]*))((?:, i\d+ %?[-\w$.]+)+)(?:, !.*)?'
)
_LOCAL = pattern(r"%[-\w$.]+")


def step_bits(element: Type, indices: tuple[Value, ...]) -> tuple[int, bool]:
    """A number whose lowest set bit divides the offset, and whether the offset depends on a run-time value."""
    bits, variable = index_steps(element, indices)
    for _, stride in variable:
        bits |= stride
    return bits | (not element.sized), bool(variable)


class Strides:
    """For one module."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], tuple[int, bool]] = {}

    def of(self, instruction: Instruction) -> tuple[str, int, bool] | None:
        """The base's `@name` or `%name`, and then as `step_bits`. None unless it is spelled as LLVM prints it."""
        found = _PLAIN.fullmatch(instruction.source.text, instruction.operands_start, instruction.end)
        if found is None:
            return None
        shape = found[1], _LOCAL.sub("%", found[3])
        if shape not in self._known:
            if not instruction.parts.understood:
                return None
            self._known[shape] = step_bits(instruction.parts.type, instruction.operands[1:])
        return found[2], *self._known[shape]
