"""Where the user wrote what a plan names, and the plan's reasons in those terms."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cached_property
from operator import attrgetter

from ldslower.analysis.module import Analyses
from ldslower.decisions import Mention, Reason
from ldslower.formats.report import SourceName
from ldslower.ir.body import Bodies
from ldslower.ir.debuginfo import Declaration, Locator, Position
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.names import valid_text
from ldslower.report.labels import shown_name
from ldslower.toolchain.files import display_name


class ModuleSources:
    """One module, as the user gave it and as it was planned."""

    def __init__(self, name: str, text: str, prepared: Analyses) -> None:
        self.name = name
        self.prepared = prepared
        self.text = text.removeprefix("\ufeff")
        self._locator = Locator(prepared.module, valid_text(display_name(name)))

    def defines(self, name: str) -> bool:
        module = self.prepared.module
        entity = module.functions.get(name) or module.variables.get(name)
        return entity is not None and entity.is_definition

    def function(self, name: str) -> SourceName | None:
        function = self.prepared.module.functions.get(name)
        return _source(self._locator.function(function)) if function else None

    def variable(self, name: str) -> SourceName | None:
        variable = self.prepared.module.variables.get(name)
        found = _source(self._locator.variable(variable)) if variable else None
        if found or self.text == self.prepared.module.text:
            return found
        # A remapped variable has lost its description.
        module, _, locator = self._given
        return _source(locator.variable(module.variables[name])) if name in module.variables else None

    def member(self, holder: str, name: str, address: int) -> SourceName | None:
        """A variable that an earlier lowering put into a struct."""
        struct = self.prepared.module.variables.get(holder)
        return _source(self._locator.member(struct, name, address)) if struct else None

    def alloca(self, function: str, name: str) -> SourceName | None:
        found = self.prepared.module.functions.get(function)
        if found is None or not found.may_wrap_values:
            return None
        body = self.prepared.bodies[found]
        alloca = body.definitions.get(name.removeprefix("%"))
        return _source(self._locator.alloca(body, alloca)) if alloca else None

    def position(self, function: str, index: int) -> Position | None:
        found = self.prepared.module.functions.get(function)
        instructions = self.prepared.bodies[found].instructions if found and found.is_definition else []
        if index >= len(instructions):
            return None
        position = self._locator.position(instructions[index])
        if position.in_source or self.text == self.prepared.module.text:
            return position
        return self._in_given_text(function, instructions[: index + 1])

    def position_of(self, instruction: Instruction) -> Position | None:
        holder = self._definitions[bisect_right(self._definitions, instruction.start, key=attrgetter("start")) - 1]
        return self.position(holder.name, instruction.index)

    @cached_property
    def _definitions(self) -> list[Function]:
        """In the order of the text."""
        return [function for function in self.prepared.module.functions.values() if function.is_definition]

    @cached_property
    def _given(self) -> tuple[Module, Bodies, Locator]:
        module = Module(self.text)
        return module, Bodies(), Locator(module, valid_text(display_name(self.name)))

    def _in_given_text(self, function: str, leading: list[Instruction]) -> Position | None:
        """The position of the last of `leading` in the user's text, whose lines differ from the prepared module's.

        It is found by its spelling. An instruction that preparing added gets the line of its function.
        """
        module, bodies, locator = self._given
        if (given := module.functions.get(function)) is None:
            return None
        spelling = repr(leading[-1])
        earlier = sum(repr(instruction) == spelling for instruction in leading[:-1])
        alike = [instruction for instruction in bodies[given].instructions if repr(instruction) == spelling]
        return locator.position(alike[earlier]) if earlier < len(alike) else locator.function(given).position


class Sources:
    """The modules of one program."""

    def __init__(self, modules: Iterable[ModuleSources]) -> None:
        self.modules = {module.name: module for module in modules}

    def defining(self, name: str, nearest: str | None) -> ModuleSources | None:
        """The module `nearest` if it defines the name, or else the only one that does."""
        if nearest in self.modules and self.modules[nearest].defines(name):
            return self.modules[nearest]
        found = [module for module in self.modules.values() if module.defines(name)]
        return found[0] if len(found) == 1 else None

    def _position(self, mention: Mention, nearest: str | None) -> Position | None:
        module = self.defining(mention.symbol, nearest) if mention.instruction is not None else None
        return module.position(mention.symbol, mention.instruction or 0) if module else None

    def located(self, reason: Reason) -> str:
        """A reason as an error gives it: with source positions, and with the symbols as the IR spells them."""
        return reason.worded(lambda mention: str(self._position(mention, None) or mention))

    def worded(self, reason: Reason, module: str, kernel: str | None, variables: Mapping[str, str]) -> str:
        """A reason as the report gives it under `kernel`. `variables` has the labels of its variables, by symbol."""

        def word(mention: Mention) -> str:
            if mention.is_kernel and mention.symbol == kernel:
                return "the kernel"
            label = variables.get(mention.symbol)
            name = shown_name(mention.symbol, {}) if label is None else f"'{label}'"
            return str(self._position(mention, module) or mention.worded(name))

        return valid_text(reason.worded(word))


def _source(declared: Declaration | None) -> SourceName | None:
    if declared is None or not declared.position.in_source:
        return None
    return SourceName(declared.name, declared.position.file, declared.position.line)
