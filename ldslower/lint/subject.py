"""One kernel as the rules see it, and the words that their messages share."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ldslower.ir.debuginfo import Locator, Position
from ldslower.ir.labels import variable_label
from ldslower.ir.names import demangled, plain
from ldslower.lint.findings import CALLED_FROM, Finding, Note
from ldslower.lint.rules import Rule
from ldslower.simulate.kernels import Evaluation, Evaluator
from ldslower.simulate.trace import DYNAMIC_NAME, AccessTrace, SampleName, Site
from ldslower.simulate.variables import Holder

if TYPE_CHECKING:
    from ldslower.relayout.search import RemapSearch

_MOST_SAMPLES_NAMED = 4


class Remapper:
    """A short form of the search that `--relayout` makes in one module. Most modules never need it loaded."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    @cached_property
    def search(self) -> "RemapSearch":
        from ldslower.relayout.search import RemapSearch

        return RemapSearch(self._evaluator, breadth=2)


class Subject:
    """Makes the findings of one kernel."""

    def __init__(self, evaluation: Evaluation, locator: Locator, module: str, label: str, remapper: Remapper) -> None:
        self.evaluation = evaluation
        self.remapper = remapper
        self._label = label
        self._locator = locator
        self._module = module

    def position(self, site: Site) -> Position:
        return self._locator.position(site[0])

    def path(self, site: Site) -> tuple[Position, ...]:
        """The instruction, and the calls that lead to it, inlined or not. The last one is in the kernel."""
        positions = [self._locator.position(instruction) for instruction in site]
        return tuple(each for position in positions for each in (position, *position.inlined_at))

    def variable(self, holder: Holder) -> str:
        """Its name in the source, if that is known."""
        parameters = [f"%{parameter.name}" for parameter in self.evaluation.kernel.parameters]
        if holder.name in parameters:
            return self._locator.parameter(self.evaluation.body, parameters.index(holder.name)) or plain(holder.name)
        if holder.variable is None:
            structs = self.evaluation.structs_around(holder)
            members = (self._locator.member(struct, holder.name, holder.start) for struct in structs)
            return next((member.name for member in members if member), plain(holder.name))
        return self._locator.variable(holder.variable).name

    def quoted(self, holder: Holder) -> str:
        if holder.name == DYNAMIC_NAME:
            return DYNAMIC_NAME
        return f"'{variable_label(demangled(self.variable(holder)))}'"

    def work_item(self, item: int) -> str:
        group = self.evaluation.group
        ids = group.ids(item)[: str(group).count("x") + 1]
        return f"work-item {ids[0] if len(ids) == 1 else ids}"

    def sampled_values(self, trace: AccessTrace, depends: int) -> str:
        """A clause that names the made-up values of an instance; empty if there are none."""
        named = [f"{self._sample(name)} = {value}" for name, value in trace.samples_in(depends).items()]
        return f", with {', '.join(named[:_MOST_SAMPLES_NAMED])}" if named else ""

    def _sample(self, name: SampleName) -> str:
        if isinstance(name, str):
            return name
        kernel = self.evaluation.kernel
        if name.position >= len(kernel.parameters):
            return f"byte {name.offset} of the arguments"
        parameter = kernel.parameters[name.position]
        in_ir = f"argument {name.position + 1}" if parameter.name.isdigit() else plain(f"%{parameter.name}")
        whole = self._locator.parameter(self.evaluation.body, name.position) or in_ir
        return whole if parameter.type.kind == "integer" else f"byte {name.offset} of {whole}"

    def finding(
        self,
        rule: Rule,
        site: Site,
        holder: Holder,
        message: str,
        rests_on_guess: bool,
        others: Iterable[tuple[Site, str]] = (),
    ) -> Finding:
        """`others` are the further instructions that it concerns, each with what to say of it."""
        kernel, position = self.evaluation.kernel.name, self.position(site)
        message = f"in {self._label}: {message}"
        if rests_on_guess:
            message += f" (the launch {self.evaluation.group} is a guess; give the real one with --launch)"
        notes = self._callers(site)
        for other, text in others:
            notes += [_note(self.position(other), text), *self._callers(other)]
        return Finding(
            rule=rule,
            kernel=plain(kernel),
            variable=self.variable(holder),
            file=position.file,
            line=position.line,
            column=position.column,
            message=message,
            is_error=rule in ("race", "out-of-bounds") and not rests_on_guess,
            rests_on_guess=rests_on_guess,
            module=self._module,
            notes=tuple(notes),
        )

    def _callers(self, site: Site) -> list[Note]:
        """clang wraps each OpenCL kernel around a twin, with a call on the line of its name. That one says nothing."""
        own = self._locator.function(self.evaluation.kernel).position
        calls = (call for call in self.path(site)[1:] if (call.file, call.line) != (own.file, own.line))
        return [_note(position, CALLED_FROM) for position in calls]


def _note(position: Position, message: str) -> Note:
    return Note(position.file, position.line, position.column, message)
