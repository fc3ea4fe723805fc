"""Takes apart an instruction as llvm-objdump prints it. That saves the emulator a decoder of encodings."""

import re
from dataclasses import dataclass

from .faults import Unsupported

VCC, M0, EXEC = 106, 124, 126
_FIRST_VECTOR, _FIRST_ACCUMULATOR = 128, 384
_SPECIAL = {"m0": (M0, 1)}
for _name, _number in (("flat_scratch", 102), ("vcc", VCC), ("exec", EXEC)):
    _SPECIAL |= {_name: (_number, 2), f"{_name}_lo": (_number, 1), f"{_name}_hi": (_number + 1, 1)}
_REGISTER = re.compile(rf"\b(?:([sva])(?:(\d+)\b|\[(\d+):(\d+)\])|(?:{'|'.join(_SPECIAL)})\b)")


@dataclass(frozen=True)
class Registers:
    """Consecutive registers. `first` indexes the wave's `vectors` or `scalars`."""

    is_vector: bool
    first: int
    count: int

    @property
    def numbers(self):
        """These are distinct across the scalar and the vector registers."""
        start = self.first + _FIRST_VECTOR * self.is_vector
        return range(start, start + self.count)


@dataclass(frozen=True)
class Instruction:
    opcode: str
    operands: tuple
    modifiers: dict  # such as {"offset": "16", "glc": ""}
    words: tuple  # the encoding
    next_address: int

    def number(self, modifier):
        return int(self.modifiers.get(modifier, "0"), 0)

    def numbers(self, modifier, default):
        """A list for each source, such as `op_sel:[1,0]`."""
        listed = [int(digit) for digit in re.findall(r"\d", self.modifiers.get(modifier, ""))]
        return listed or [default] * 4

    def allow(self, *modifiers):
        """Ignoring a modifier would give wrong results in silence."""
        if unknown := self.modifiers.keys() - modifiers:
            raise Unsupported(f"the modifier {min(unknown)} is not emulated")


def parse(text, words, address):
    opcode, _, rest = text.partition(" ")
    operands, modifiers = re.split(r", (?![^(]*\))", rest) if rest else [], []
    if opcode == "s_waitcnt":
        operands, modifiers = [], re.sub(r"\((\d+)\)", r":\1", rest).split()
    elif operands and "hwreg" not in rest:
        operands[-1], *modifiers = operands[-1].split()
    encoding = tuple(int(word, 16) for word in words.split())
    named = dict(modifier.partition(":")[::2] for modifier in modifiers)
    return Instruction(opcode, tuple(operands), named, encoding, address + 4 * len(encoding))


def registers(operand):
    """None for a constant, or for a register with a modifier such as a minus sign."""
    found = _REGISTER.fullmatch(operand)
    return found and _registers(found)


def mentioned(operands):
    """The numbers of all registers in some operands."""
    return {number for found in _REGISTER.finditer(" ".join(operands)) for number in _registers(found).numbers}


def register_name(number):
    if number >= _FIRST_ACCUMULATOR:
        return f"a{number - _FIRST_ACCUMULATOR}"
    return f"v{number - _FIRST_VECTOR}" if number >= _FIRST_VECTOR else f"s{number}"


def _registers(found):
    file, only, first, last = found.groups()
    if not file:
        return Registers(False, *_SPECIAL[found[0]])
    start = int(only or first) + (_FIRST_ACCUMULATOR - _FIRST_VECTOR if file == "a" else 0)
    return Registers(file != "s", start, 1 if only else int(last) - int(first) + 1)
