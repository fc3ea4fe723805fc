"""Pieces of IR text in the form that LLVM prints: operand lists and the sizes of types."""

import re

SCALAR_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "fp128": 128, "ptr": 64}
SCALAR_BITS |= {"ptr addrspace(3)": 32, "ptr addrspace(5)": 32}
SCALAR_TYPE = re.compile(r"ptr addrspace\(\d+\)|target\([^)]*\)|%?[-\w.$]+")
BRACKET = re.compile(r"[(\[{<]|[)\]}>]")


def closing(text, start):
    """The position just past the bracket that closes the one at `start`."""
    depth = 0
    for bracket in BRACKET.finditer(text, start):
        depth += 1 if bracket[0] in "([{<" else -1
        if depth == 0:
            return bracket.end()
    raise ValueError(f"unbalanced brackets in {text}")


def split_operands(text):
    """Splits at the commas outside all brackets."""
    operands, depth = [], 0
    for piece in text.split(", "):
        if depth:
            operands[-1] += ", " + piece
        else:
            operands.append(piece)
        for bracket in BRACKET.findall(piece):
            depth += 1 if bracket in "([{<" else -1
    return operands if text else []


def split_type(text):
    """The type that `text` starts with, and the rest."""
    end = closing(text, 0) if text[0] in "[{<" else SCALAR_TYPE.match(text).end()
    return text[:end], text[end + 1 :]


def split_sequence(name):
    """The length and the element type of an array or vector type."""
    count, element = name[1:-1].split(" x ", 1)
    return int(count), element


def round_up(value, alignment):
    return -(-value // alignment) * alignment


class Types:
    """Sizes and alignments under the amdgcn data layout."""

    def __init__(self, definitions):
        self.definitions = definitions
        self.known = {}

    def stored_size(self, name):
        return self.measure(name)[0]

    def alignment(self, name):
        return self.measure(name)[1]

    def size(self, name):
        return round_up(*self.measure(name))

    def measure(self, name):
        if name not in self.known:
            self.known[name] = self._measure(name)
        return self.known[name]

    def _measure(self, name):
        if name[0] == "%":
            return self.measure(self.definitions[name])
        if name.startswith("target"):
            return 0, 1
        if name[0] == "[":
            count, element = split_sequence(name)
            return count * self.size(element), self.alignment(element)
        if name[0] == "{" or name.startswith("<{"):
            return self._measure_struct(name)
        count, element = split_sequence(name) if name[0] == "<" else (1, name)
        bits = int(element[1:]) if element[0] == "i" else SCALAR_BITS.get(element, 64)
        size = round_up(count * bits, 8) // 8
        alignment = 1 << (size - 1).bit_length()
        return size, min(alignment, 8) if name[0] == "i" else alignment

    def _measure_struct(self, name):
        packed = name[0] == "<"
        offset, largest = 0, 1
        for field in split_operands((name[2:-2] if packed else name[1:-1]).strip()):
            alignment = 1 if packed else self.alignment(field)
            offset = round_up(offset, alignment) + self.size(field)
            largest = max(largest, alignment)
        return round_up(offset, largest), largest
