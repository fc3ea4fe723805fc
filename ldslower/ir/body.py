"""Splits a function's body into blocks and instructions, however they are laid out on lines."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter, itemgetter
from sys import intern

from ldslower.caching import cached_property
from ldslower.ir import types
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.ir.lexer import COMMENT, GAP, LDS_SPACE, NAME, STRING, canonical, error_at, pattern, words
from ldslower.ir.parser import BINARY, CASTS, COMPARISONS, LISTS

TERMINATORS = words("ret br switch indirectbr invoke callbr resume unreachable cleanupret catchret catchswitch")
_NO_RESULT = (TERMINATORS - CALLS) | {"store", "fence", "uselistorder"}
_ALSO_CONSTANTS = BINARY | CASTS | COMPARISONS | LISTS | {"getelementptr"}
_ONLY_INSTRUCTIONS = TERMINATORS | {"load", "store", "fence", "alloca", "phi", "call", "atomicrmw", "cmpxchg"}
_ONLY_INSTRUCTIONS |= {"extractvalue", "insertvalue", "va_arg", "landingpad", "catchpad", "cleanuppad"}
_ONLY_INSTRUCTIONS |= {"tail", "musttail", "notail", "uselistorder"}
_OPCODES = _ONLY_INSTRUCTIONS | _ALSO_CONSTANTS | CALLS


def _one_of(choices: frozenset[str]) -> str:
    """An alternation grouped by first letter, which the regular expression engine tries much faster."""
    letters = sorted({word[0] for word in choices})
    groups = (
        f"{letter}(?:{'|'.join(sorted(word[1:] for word in choices if word[0] == letter))})" for letter in letters
    )
    return rf"(?:{'|'.join(groups)})\b"


# A constant expression is told from the instruction of the same name by its parenthesis.
_CONSTANT_FLAGS = rf"(?:{GAP}(?:inbounds|nuw|nusw|nsw|exact|inrange|eq|ne|[uso](?:gt|ge|lt|le|eq|ne))\b)*+"
_OPCODE = rf"{_one_of(_ONLY_INSTRUCTIONS)}|{_one_of(_ALSO_CONSTANTS)}(?!{_CONSTANT_FLAGS}{GAP}\()"
# One piece of an instruction: anything but the start of the next instruction or a label.
_PIECE = (
    rf"[,(]{GAP}\w++:|[,()\[\]<>{{}}*=|+]{{1,16}}+(?!\s*+(?:\w++:|[;/]))|%{NAME}(?!{GAP}=)"
    rf"|[!@][-\w$.\\]++|[!@c]?{STRING}(?!:)|#\d++|nofpclass{GAP}\((?:{GAP}\w++)*+{GAP}\)"
    rf"|(?!{_OPCODE})[-\w$.]++(?!:)|[,()\[\]<>{{}}*=|+!]"
)
# The commonest runs of pieces. Taking each in one step only saves time.
_PIECES = (
    r",? (?:i\d++|ptr|float|void)(?: addrspace\(\d\))?(?: [%@][-\w$.]++(?=[,(])|(?=[ ,]))"
    r"|, align \d++(?![-\w$.:])|, !\w++ ![-\w$.\\]++"
)
# Debug records can outnumber the instructions, and few are ever read, so one match skips a whole run of simple ones.
_PLAIN = r'[^()";/]*+'
_PLAIN_RECORDS = rf"(?:#dbg_\w++\({_PLAIN}(?:\({_PLAIN}\){_PLAIN})*+\)\s*+)++"
_RECORD_NAME = pattern(r"#dbg_\w++")
_STATEMENT = pattern(
    rf"{GAP}(?:(?P<label>{NAME}):|(?P<records>{_PLAIN_RECORDS})"
    rf"|(?P<all>(?P<record>#dbg_\w++)(?:{GAP}(?:{_PIECE}))*+"
    rf"|(?:%(?P<name>{NAME}){GAP}={GAP})?(?:(?:tail|musttail|notail)\b{GAP})?(?P<opcode>[a-z_]\w*+)"
    rf"(?:(?<=atomicrmw){GAP}(?:volatile\b{GAP})?\w++)?(?:{_PIECES}|{GAP}(?:{_PIECE}))*+)|\Z)"
)
_LOCAL = pattern(rf"%({NAME})|{STRING}|{COMMENT}")
# The star is that of a typed pointer.
_LDS_POINTER = pattern(rf"{LDS_SPACE}{GAP}(?:\*{GAP})?([%@])({NAME})(?:, align (\d{{1,10}}))?")
STATEMENT_START = pattern(rf"\n[ \t]*+(?:%{NAME}[ \t]*+=|(?:store|call|br) |#dbg_)")
"""Matches some of the lines that certainly start a statement. It is valid only if `Source.is_line_based`."""
_START = attrgetter("start")
_DEBUG_CALLEE = pattern(rf'{GAP}void{GAP}@(?:llvm\.dbg\.\w++|"llvm\.dbg\.\w++")')
_STARTS_OF_REAL_CODE = pattern(rf"\s*+(?:%{NAME} = |store )[^#;]*?")


@dataclass(eq=False)
class Block:
    """A basic block. Its last instruction is a terminator."""

    name: str
    instructions: list[Instruction] = field(default_factory=list, repr=False)

    @cached_property
    def successors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label.name for label in self.instructions[-1].parts.labels))


def _instruction(function: Function, found: re.Match[str]) -> Instruction:
    start, end = found.span("all")
    name, opcode = found.group("name", "opcode")
    if opcode is None:
        return Instruction(function.source, None, "#dbg", start, found.end("record"), end)
    after = found.end("opcode")
    # LLVM before 19 writes debug records as calls. No analysis may see them in either form.
    if not name and opcode == "call" and (callee := _DEBUG_CALLEE.match(found.string, after)):
        return Instruction(function.source, None, "#dbg", start, callee.end(), end)
    return Instruction(function.source, name and canonical(name), intern(opcode), start, after, end)


class Body:
    """The blocks and instructions of one definition. Debug records are kept apart, so no analysis sees them."""

    def __init__(self, function: Function) -> None:
        assert function.body_start is not None
        self.function = function
        self.blocks: dict[str, Block] = {}
        """In the order of the text, so the entry block is first."""
        self.instructions: list[Instruction] = []
        self._record_runs: list[tuple[int, int]] = []
        self._records: dict[tuple[int, int], list[Instruction]] = {}
        self.use_list_orders: list[Instruction] = []
        self.definitions: dict[str, Instruction] = {}
        self._number = max([0, *[int(found.name) + 1 for found in function.parameters if found.name.isdigit()]])
        """The number for the next unnamed value. Parameters, blocks and results share one sequence."""
        self._split(function.body_start + 1, function.end - 1)

    def _split(self, position: int, end: int) -> None:
        function, text, instructions = self.function, self.function.source.text, self.instructions
        block: Block | None = None
        while (found := _STATEMENT.match(text, position, end)) and (kind := found.lastgroup):
            position = found.end()
            if kind == "records":
                self._record_runs.append(found.span("records"))
            elif kind == "label":
                if block is not None:
                    break
                block = self._start_block(canonical(found["label"]))
            elif (opcode := (instruction := _instruction(function, found)).opcode) == "#dbg":
                self._record_runs.append(found.span("all"))
                self._records[found.span("all")] = [instruction]
            elif opcode == "uselistorder":
                self.use_list_orders.append(instruction)
            else:
                block = block or self._start_block(str(self._number))
                if instruction.name or not (opcode in _NO_RESULT or self._returns_nothing(instruction)):
                    name = instruction.name = instruction.name or str(self._number)
                    self.definitions[name] = instruction
                    if name.isdigit():
                        self._number = int(name) + 1
                instruction.block, instruction.index = block.name, len(instructions)
                block.instructions.append(instruction)
                instructions.append(instruction)
                if opcode in TERMINATORS:
                    block = None
        if found is None or block is not None or not self.blocks:
            raise error_at(text, position, "expected an instruction")

    def _start_block(self, name: str) -> Block:
        block = self.blocks[name] = Block(name)
        if name.isdigit():
            self._number = int(name) + 1
        return block

    @staticmethod
    def _returns_nothing(instruction: Instruction) -> bool:
        if instruction.opcode not in CALLS:
            return False
        if instruction.source.text.startswith(" void @", instruction.operands_start):
            return True
        return instruction.parts.type in (types.VOID, types.UNKNOWN)

    @property
    def entry(self) -> Block:
        return next(iter(self.blocks.values()))

    def _records_in(self, run: tuple[int, int]) -> list[Instruction]:
        if run not in self._records:
            source = self.function.source
            heads = list(_RECORD_NAME.finditer(source.text, *run))
            ends = [source.text.rindex(")", 0, stop) + 1 for stop in (*(head.start() for head in heads[1:]), run[1])]
            self._records[run] = [
                Instruction(source, None, "#dbg", *head.span(), end) for head, end in zip(heads, ends, strict=True)
            ]
        return self._records[run]

    @property
    def records(self) -> list[Instruction]:
        """The debug records, which belong to no block here."""
        return [record for run in self._record_runs for record in self._records_in(run)]

    def containing(self, offset: int) -> Instruction | None:
        """The instruction or debug record whose text holds `offset`."""
        index = bisect_right(self.instructions, offset, key=_START) - 1
        if index >= 0 and offset < self.instructions[index].end:
            return self.instructions[index]
        index = bisect_right(self._record_runs, offset, key=itemgetter(0)) - 1
        records = self._records_in(self._record_runs[index]) if index >= 0 else []
        index = bisect_right(records, offset, key=_START) - 1
        return records[index] if index >= 0 and offset < records[index].end else None

    @cached_property
    def calls(self) -> dict[Instruction, str | None]:
        """Every call, with the global that it names as its callee. No call is parsed to find that."""
        named = {self.containing(found.start): found.name for found in self.function.references if found.called}
        return {call: named.get(call) for call in self.instructions if call.opcode in CALLS}

    @cached_property
    def _mentions(self) -> dict[str, list[Instruction]]:
        text, mentions = self.function.source.text, defaultdict(list)
        for instruction in self.instructions:
            for name in _LOCAL.findall(text, instruction.operands_start, instruction.end):
                if name:
                    mentions[canonical(name)].append(instruction)
        return mentions

    def mentioning(self, name: str) -> Iterable[Instruction]:
        """The `users`, and any instruction that has a type or a block of that name. None is parsed to find them."""
        return dict.fromkeys(self._mentions.get(name, ()))

    def users(self, name: str) -> list[Instruction]:
        """The instructions that have the local value `name` among their inputs, or wrapped in metadata."""
        return [instruction for instruction in self.mentioning(name) if _uses(instruction, name)]

    def records_of(self, names: set[str]) -> list[Instruction]:
        """The debug records that mention one of these local values."""
        text = self.function.source.text
        return [
            record
            for record in self.records
            if any(name and canonical(name) in names for name in _LOCAL.findall(text, record.start, record.end))
        ]


def start_of_statements(text: str, floor: int, offset: int) -> int:
    """The last `STATEMENT_START` before `offset`, or else `floor`."""
    while offset > floor and not STATEMENT_START.match(text, offset):
        offset = max(text.rfind("\n", floor, offset), floor)
    return offset


def instructions_from(function: Function, position: int | None = None) -> Iterator[Instruction]:
    """Reads instructions one by one, from the start of the body or of a statement. They belong to no block."""
    assert function.body_start is not None
    position = position or function.body_start + 1
    while (found := _STATEMENT.match(function.source.text, position, function.end - 1)) and found.lastgroup:
        position = found.end()
        if found["opcode"] and (instruction := _instruction(function, found)).opcode not in ("#dbg", "uselistorder"):
            yield instruction
    if found is None:
        raise error_at(function.source.text, position, "expected an instruction")


def holders_of(function: Function, offsets: Iterable[int]) -> Iterator[Instruction | None]:
    """The instruction that holds each of these rising offsets, if one does. Only the lines near them are read."""
    assert function.body_start is not None
    done, last = function.body_start + 1, None
    for offset in offsets:
        if offset >= done:
            start = start_of_statements(function.source.text, done, offset) if function.source.is_line_based else done
            last = next((one for one in instructions_from(function, start) if one.end > offset), None)
            done = last.end if last else function.end
        yield last if last and last.start <= offset else None


def _uses(instruction: Instruction, name: str) -> bool:
    for value in instruction.inputs:
        if value.kind == "metadata":
            if any(inner.kind == "local" and inner.name == name for inner in value.operands):
                return True
        elif value.kind == "local" and value.name == name:
            return True
    return False


class Bodies(dict[Function, Body]):
    """Splits each function once, when it is first asked for."""

    def __init__(self) -> None:
        self._lds_mentions: dict[Function, list[tuple[int, str, int]]] = {}
        self._read_alone: dict[tuple[Function, int], Instruction] = {}
        """The instructions that were read without splitting their body, by offset. They belong to no block."""

    def __missing__(self, function: Function) -> Body:
        body = self[function] = Body(function)
        return body

    def is_debug_only(self, function: Function, name: str) -> bool:
        """Does a function mention a global in debug information alone?"""
        if not function.may_wrap_values:
            return False
        text, places = function.source.text, function.offsets_of.get(name, ())
        # One mention on a line of ordinary code settles it without splitting the body.
        for place in places if function.source.is_line_based else ():
            line = max(text.rfind("\n", function.start, place), function.start)
            if _STARTS_OF_REAL_CODE.fullmatch(text, line, place) and text.find("dbg.", line, place) < 0:
                return False
        holders = [self[function].containing(place) for place in places]
        return all(
            holder and not any(name in value.globals() for value in holder.inputs if value.kind != "metadata")
            for holder in holders
        )

    def is_longer_than(self, function: Function, count: int) -> bool:
        """Has it more than `count` instructions? Reading stops once that is known."""
        return any(islice(instructions_from(function), count, None))

    def lds_instructions(self, function: Function, is_wanted: Callable[[str, int], bool]) -> Iterator[Instruction]:
        """Yields at least the instructions that use a wanted LDS pointer, in the order of the text.

        `is_wanted` is asked about each `@name` or `%name`, with the `align` that follows it or else 0. Only lines that
        spell the LDS address space are read, which costs far less than splitting the body. A flat pointer does not
        show where it points, so once a wanted pointer is cast to one, all later instructions are yielded.
        """
        assert function.body_start is not None
        if not function.source.is_line_based or function.source.parser.has_type_aliases:
            yield from self[function].instructions
            return
        text, done, body = function.source.text, function.body_start + 1, self.get(function)
        for at, name, align in self._mentions_of_lds(function):
            if at < done or not is_wanted(name, align):
                continue
            instruction = body.containing(at) if body else None
            # An instruction that is read alone does not know the number of an unnamed result.
            if (
                instruction
                and instruction.opcode != "#dbg"
                and (not instruction.name or text[instruction.start] == "%")
            ):
                done = instruction.end
            else:
                done, instruction = self._read_at(function, start_of_statements(text, done, at), at)
            if done <= at:
                return
            if instruction:
                if text.find("addrspacecast", instruction.start, done) >= 0 and _makes_flat_pointer(instruction):
                    yield from (each for each in self[function].instructions if each.end > at)
                    return
                yield instruction

    def _read_at(self, function: Function, done: int, at: int) -> tuple[int, Instruction | None]:
        """Reads from `done` to the statement that holds `at`, or the next if a comment does. Gives its end too."""
        text, covering = function.source.text, None
        while done <= at and (found := _STATEMENT.match(text, done, function.end - 1)) and found.lastgroup:
            done, covering = found.end(), found
        if done <= at or not covering or not covering["opcode"]:
            return done, None
        instruction = _instruction(function, covering)
        return done, self._read_alone.setdefault((function, instruction.start), instruction)

    def _mentions_of_lds(self, function: Function) -> list[tuple[int, str, int]]:
        """Each named LDS pointer among the operands: its offset, its name, and the `align` that follows it or 0."""
        if function not in self._lds_mentions:
            text = function.source.text
            self._lds_mentions[function] = [
                (one.start(), one[1] + canonical(one[2]), int(one[3] or 0))
                for one in _LDS_POINTER.finditer(text, function.body_start or function.end, function.end)
                if not text.endswith("#dbg_value(ptr ", 0, one.start())
            ]
        return self._lds_mentions[function]


def _makes_flat_pointer(instruction: Instruction) -> bool:
    if instruction.opcode == "addrspacecast":
        return True
    is_derived = instruction.opcode in ("getelementptr", "bitcast") and instruction.parts.understood
    return is_derived and instruction.operands[0].type.space == types.FLAT
