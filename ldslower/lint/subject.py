"""One kernel at one launch as the rules see it, and the words that their messages share."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

from ldslower.ir.debuginfo import Locator, Position
from ldslower.ir.labels import variable_label
from ldslower.ir.names import demangled, plain
from ldslower.lint.places import path_of
from ldslower.simulate.events import Site
from ldslower.simulate.holders import Holder
from ldslower.simulate.simulator import Simulation
from ldslower.simulate.trace import GroupId, SampleName, Trace

_MOST_SAMPLES_NAMED = 4


@dataclass(frozen=True)
class Violation:
    """What a rule's check yields. `examine` makes a finding of it, with the kernel, the severity and the places."""

    site: Site
    holder: Holder
    message: str
    rests_on_guess: bool = False
    """Might it be absent with another shape of the work-group, where that shape is a guess?"""
    others: tuple[tuple[Site, str], ...] = ()
    """The further instructions that it concerns, each with the text of its note."""
    rests_on_inputs: bool = False
    """Might it be absent with all the arguments and data that the kernel is really given? Then it is only a warning."""


@dataclass(frozen=True)
class Subject:
    """What a rule's check is given."""

    simulation: Simulation
    locator: Locator
    is_remappable: Callable[[Simulation, Holder], bool]
    """Would `--relayout` try a remap of it?"""
    may_be_hidden: Callable[[str, Site], bool]
    """May a waiver or a baseline hide a finding of this rule at this site?"""

    def quota(self, rule: str, *sites: Site) -> Hashable:
        """A rule that gives only a few findings for a variable or a kernel adds this to the key that it counts by.

        A finding that may be hidden gets a quota of its own, so that it cannot take the place of a new one.
        """
        return frozenset(map(self.path, sites)) if any(self.may_be_hidden(rule, site) for site in sites) else None

    def first_few(self, rule: str, violations: Iterable[Violation], most: int) -> Iterator[Violation]:
        """Those that may be hidden do not count."""
        for violation in violations:
            yield violation
            most -= self.quota(rule, violation.site, *(site for site, _ in violation.others)) is None
            if not most:
                return

    def position(self, site: Site) -> Position:
        return self.path(site)[0]

    def path(self, site: Site) -> tuple[Position, ...]:
        """The instruction, and the calls that lead to it, inlined or not. The last one is in the kernel."""
        return path_of(site, self.locator)

    def variable(self, holder: Holder) -> str:
        """Its name in the source, if that is known."""
        parameters = [f"%{parameter.name}" for parameter in self.simulation.kernel.parameters]
        if holder.name in parameters:
            return self.locator.parameter(self.simulation.body, parameters.index(holder.name)) or plain(holder.name)
        if holder.variable is None:
            structs = self.simulation.structs_around(holder)
            members = (self.locator.member(struct, holder.name, holder.start) for struct in structs)
            return next((member.name for member in members if member), plain(holder.name))
        return self.locator.variable(holder.variable).name

    def quoted(self, holder: Holder) -> str:
        if holder.is_dynamic and holder.variable is None:
            return holder.name
        parameters = [f"%{parameter.name}" for parameter in self.simulation.kernel.parameters]
        if (name := self.variable(holder)) in parameters and name[1:].isdigit():
            return f"argument {parameters.index(name) + 1}"
        # The symbol of a variable in an `extern "C"` kernel has that kernel's name for a scope.
        label = variable_label(demangled(name)).removeprefix(f"{plain(self.simulation.kernel.name)}::")
        return f"'{label}'"

    def work_item(self, item: int) -> str:
        group = self.simulation.group
        ids = group.ids(item)[: group.dimensions]
        return f"work-item {ids[0] if len(ids) == 1 else ids}"

    def sampled_values(self, trace: Trace, depends: int) -> str:
        """A clause that names the made-up values of an instance; empty if there are none."""
        named = [f"{self._sample(name)} = {value}" for name, value in trace.samples_in(depends).items()]
        return f", with {', '.join(named[:_MOST_SAMPLES_NAMED])}" if named else ""

    def _sample(self, name: SampleName) -> str:
        if isinstance(name, GroupId):
            return f"group id {'xyz'[name.axis]}"
        kernel = self.simulation.kernel
        if name.position >= len(kernel.parameters):
            return f"byte {name.offset} of the arguments"
        parameter = kernel.parameters[name.position]
        in_ir = f"argument {name.position + 1}" if parameter.name.isdigit() else plain(f"%{parameter.name}")
        whole = self.locator.parameter(self.simulation.body, name.position) or in_ir
        return whole if parameter.type.kind == "integer" else f"byte {name.offset} of {whole}"
