"""Finds the variables whose bank conflicts matter to the kernel, and a layout that would mend them."""

from collections import defaultdict
from collections.abc import Iterator

from ldslower.amdgpu.banks import is_assumed
from ldslower.amdgpu.target import BANK_BYTES
from ldslower.formats.ttgir import ALL_BUFFERS
from ldslower.lint.rules import Rule
from ldslower.lint.rules._layouts import Advisor
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.cycles import Cost
from ldslower.simulate.holders import Holder
from ldslower.simulate.simulator import Simulation, SiteCost, on_worst_line

_EXPLANATION = """
Lanes of one wave want different words of one bank, so the access takes several cycles instead of one. The finding
names the worst access on the variable's worst line, how many ways it conflicts, and the variable's share of the
kernel's LDS cycles. It says so if the phases of that access are an assumed part of the bank model.

It offers a row of another length, an XOR swizzle, or another padding: the first that saves half of the lost cycles, and
nine tenths of what the best one does. The padding is the smallest that is within 5% of the best. It keeps each access
whole and as aligned as it claims, splits nothing that one direct load fills, and fits the processor's LDS. Only if
nothing else serves does the advice split wide accesses, and then it says so. A change to the rows is right only once
every access indexes by row and column, so mend any that treats the tile as a flat array.

A swizzle comes as an index expression, and for Triton's shared memory also as a layout of Gluon's. The finding adds
"--relayout can mend it" if a short search finds a remap that is proved and worth its cost. Lint does not compile, so
the option may still drop that remap for the registers or the code that it takes.

A kernel is reported only if avoidable conflicts take a fifth of its LDS cycles, and a variable only if it loses a tenth
of them, and at least 8. A conflict does not count as avoidable if its address depends on data, if it goes away for
other values of the arguments, or if it is two-way on a store of up to 4 bytes, where the time to send the operands may
hide it.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void transpose(global float *values) {
  local float tile[8][32];
  int item = get_local_id(0);
  tile[item / 32][item % 32] = values[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[item] = tile[item % 8][item / 8];  // Each column lies in one bank; longer rows spread it.
}
"""

_LEAST_SHARE_LOST = 0.2
"""A kernel is reported if all its variables together lose this share of its cycles."""
_LEAST_SHARE_OF_ONE = 0.1
_LEAST_CYCLES_LOST = 8


def _check(subject: Subject) -> Iterator[Violation]:
    simulation = subject.simulation
    total = simulation.cost.cycles
    if simulation.cost.lost < _LEAST_SHARE_LOST * total:
        return
    by_holder: dict[Holder, list[SiteCost]] = defaultdict(list)
    for site in _avoidable(simulation):
        by_holder[site.holder].append(site)
    lost = {holder: sum(site.cost.lost for site in sites) for holder, sites in by_holder.items()}
    if sum(lost.values()) >= _LEAST_SHARE_LOST * total:
        for holder, sites in by_holder.items():
            if lost[holder] >= max(_LEAST_SHARE_OF_ONE * total, _LEAST_CYCLES_LOST):
                yield _violation(subject, sites)


def _avoidable(simulation: Simulation) -> Iterator[SiteCost]:
    """The accesses whose conflicts come from the code, and not from data or from the choice of a sample."""
    ways_elsewhere = None
    for site in simulation.sites:
        if not site.cost.lost or site.depends_on == "data" or _may_be_free(site):
            continue
        if site.depends_on == "samples":
            if ways_elsewhere is None:
                others = [trace for trace in simulation.varied_traces if trace is not simulation.trace]
                ways_elsewhere = [{found.site: found.cost for found in simulation.sites_in(one)} for one in others]
            costs = [found[site.site] for found in ways_elsewhere if site.site in found]
            if not costs or any(2 * cost.lost * site.cost.ideal < site.cost.lost * cost.ideal for cost in costs):
                continue
        yield site


def _may_be_free(site: SiteCost) -> bool:
    """A store takes several cycles to send its operands, which can hide a two-way conflict on one word."""
    return site.worst.kind == "write" and site.worst.size <= BANK_BYTES and site.cost.cycles <= 2 * site.cost.ideal


def _violation(subject: Subject, sites: list[SiteCost]) -> Violation:
    simulation, worst = subject.simulation, on_worst_line(sites, lambda site: subject.position(site.site))[0]
    picture, holder = worst.picture, worst.holder
    colliding = {
        lane.offset - holder.start: lane.lane
        for lane in reversed(picture.lanes)
        if lane.phase == picture.phase and picture.bank in lane.banks
    }
    (first, one), (second, other) = sorted(colliding.items(), key=lambda pair: pair[1])[:2]
    cost = sum((site.cost for site in sites), Cost())
    others = len(sites) - 1
    together = f"with {others} more access{'es' * (others > 1)} to it, it" if others else "it"
    article = "an" if picture.ways in (8, 11, 18) else "a"
    is_read = worst.worst.kind == "read"
    assumed = ", by an assumed part of the bank model" * is_assumed(worst.group.processor, picture.size, is_read)
    message = (
        f"this {picture.size}-byte {worst.worst.kind} of {subject.quoted(holder)} has {article} {picture.ways}-way "
        f"bank conflict on {worst.group.processor}{assumed}: lanes {one} and {other} want bytes {first} and {second} "
        f"of one bank; {together} takes {cost.cycles / simulation.cost.cycles:.0%} of the kernel's LDS cycles, "
        f"{cost.cycles} where {cost.ideal} would do; {Advisor(simulation, worst, cost.lost).advice()}"
    )
    # Triton compiles its kernels itself, so its users cannot give the option.
    if holder.name != ALL_BUFFERS and subject.is_remappable(simulation, holder):
        message += "; --relayout can mend it"
    return Violation(worst.site, holder, message, worst.group.is_guess)


RULE = Rule("bank-conflict", "warning", _EXPLANATION, _EXAMPLE, _check)
