"""Where findings point, and the source text that is there."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from ldslower.analysis.module import Analyses
from ldslower.ir.body import Body
from ldslower.ir.debuginfo import Declaration, Locator, Position
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import unquote
from ldslower.ir.names import plain, valid_text
from ldslower.lint.names import kernel_name, parameters_in

_MOST_SOURCE_BYTES = 1 << 26
_MOST_LINES_OF_A_SIGNATURE = 100
_RUNTIME_FOLDERS = (
    "/include/hip/hip_",
    "/hip/amd_detail/",
    "/lib/clang/",
    "/triton/language/",
    "/triton/experimental/",
)


def path_of(site: Sequence[Instruction], locator: Locator) -> tuple[Position, ...]:
    """The instruction and the calls that lead to it, inlined or not, without the places in HIP's or Triton's own code.

    Nobody can mend a fault inside `__syncthreads` or `tl.sum`, and all their callers would seem to share one.
    """
    return users_part([each for position in map(locator.position, site) for each in (position, *position.inlined_at)])


def users_part(path: Sequence[Position]) -> tuple[Position, ...]:
    return tuple([one for one in path if not any(folder in f"/{one.file}" for folder in _RUNTIME_FOLDERS)] or path)


class Places(Locator):
    """A locator that gives the user a line of their own to look at, in a file that can be opened from here."""

    def __init__(self, analyses: Analyses, name: str) -> None:
        super().__init__(analyses.module, name)
        self._analyses = analyses
        self.sources: set[str] = set()
        """Files that are known to be source code, even if the module is named after one."""
        self._functions = list(analyses.module.functions.values())
        self._positions: dict[Instruction, Position] = {}
        self._paths: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}

    def position(self, instruction: Instruction) -> Position:
        if instruction not in self._positions:
            found = super().position(instruction)
            if not found.in_source or not found.inlined_at:
                found = self._nearest(instruction, found)
            first, *calls = map(self._from_here, [found, *found.inlined_at])
            self._positions[instruction] = replace(first, inlined_at=tuple(calls))
        return self._positions[instruction]

    def function(self, function: Function) -> Declaration:
        declared = super().function(function)
        return replace(declared, position=self._from_here(declared.position))

    def parameter(self, body: Body, position: int) -> str:
        """Line tables have no names of parameters, so this also asks OpenCL's metadata, the source and the IR."""
        if described := super().parameter(body, position):
            return described
        kernel, declared = body.function, self.function(body.function).position
        listed = kernel.attachment("kernel_arg_name")
        names = [valid_text(str(name)) for name in self._module.metadata.fields(listed)] if listed else []
        if not names and declared.in_source:
            lines = self._source(declared.file)[declared.line - 1 :][:_MOST_LINES_OF_A_SIGNATURE]
            names = parameters_in("\n".join(lines), kernel_name(plain(kernel.name)))
        if len(names) == len(kernel.parameters):
            return names[position]
        in_ir = kernel.parameters[position].name
        return plain(in_ir).removesuffix(".coerce") if declared.in_source and not in_ir.isdigit() else ""

    def source_line(self, file: str, line: int) -> str:
        """Empty for a line of the IR, which for bitcode is in no file."""
        lines = self._source(file) if file != self._name or file in self.sources else []
        return lines[line - 1].rstrip() if 0 < line <= len(lines) else ""

    def _nearest(self, instruction: Instruction, found: Position) -> Position:
        """The optimiser takes the line from what it hoists or merges. That then gets the line of a neighbour.

        The column is left out, to show that the place is not exact.
        """
        function = self._functions[bisect_right(self._functions, instruction.start, key=attrgetter("start")) - 1]
        own = super().function(function).position

        def has_line(position: Position) -> bool:
            # An OpenCL kernel's body is inlined from its twin, so code without a line has that of the kernel.
            is_own = (position.file, position.line) == (own.file, own.line)
            return position.in_source and not (is_own and function.is_opencl_kernel)

        if not own.in_source or has_line(found):
            return found
        body = self._analyses.bodies[function]
        users = body.users(instruction.name) if instruction.name else []
        inputs = [body.definitions.get(value.name) for value in instruction.operands if value.kind == "local"]
        block = sorted(body.blocks[instruction.block].instructions, key=lambda one: abs(one.index - instruction.index))
        neighbours = map(super().position, [*users, *filter(None, reversed(inputs)), *block])
        nearest = next(filter(has_line, neighbours), None)
        return replace(nearest, column=0) if nearest else found if found.in_source else own

    def _from_here(self, position: Position) -> Position:
        if position.in_source and position.file not in self._paths:
            self._paths[position.file] = self._path(position.file)
            self.sources.add(self._paths[position.file])
        return replace(position, file=self._paths[position.file]) if position.in_source else position

    def _path(self, file: str) -> str:
        """A relative name starts where the compiler ran. If that folder is gone, the tree may have moved here."""
        folders = sorted(unquote(folder) for folder in self._working_folders if folder)
        return next((_shortest(path) for folder in folders if _is_file(path := str(Path(folder, file)))), file)

    def _source(self, file: str) -> list[str]:
        if file not in self._lines:
            try:
                is_at_hand = _is_file(file) and Path(file).stat().st_size <= _MOST_SOURCE_BYTES
                self._lines[file] = Path(file).read_text("utf-8-sig", "replace").split("\n") if is_at_hand else []
            except OSError:
                self._lines[file] = []
        return self._lines[file]


def _is_file(path: str) -> bool:
    """Unlike that of `Path`, this test takes a name that is too long, or may not be searched, as no file."""
    return os.path.isfile(path)  # noqa: PTH113


def _shortest(path: str) -> str:
    """Relative to the current folder, if it lies in that. A header gets one name, however it was included."""
    whole = Path(path).resolve() if ".." in Path(path).parts else Path(path).absolute()
    return valid_text(str(whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole))
