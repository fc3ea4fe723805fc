"""`bank-conflict`: the accesses of one variable lose enough cycles to matter to the kernel."""

from collections import defaultdict
from collections.abc import Iterator

from ldslower.amdgpu.target import BANK_BYTES
from ldslower.ir.types import Type
from ldslower.lint.findings import Finding
from ldslower.lint.subject import Subject
from ldslower.simulate.cycles import Cost
from ldslower.simulate.kernels import Evaluation, SiteCost
from ldslower.simulate.remaps import Padding, paddings_for, rows_of, swizzles_for
from ldslower.simulate.variables import Holder

_LEAST_SHARE_LOST = 0.2
"""Of the kernel's cycles, over all its variables."""
_LEAST_SHARE_OF_ONE = 0.1
_LEAST_CYCLES_LOST = 8
_LEAST_SHARE_MENDED = 0.5


def findings(subject: Subject) -> Iterator[Finding]:
    evaluation = subject.evaluation
    total = evaluation.cost.cycles
    if evaluation.cost.lost < _LEAST_SHARE_LOST * total:
        return
    by_holder: dict[Holder, list[SiteCost]] = defaultdict(list)
    for site in _avoidable(evaluation):
        by_holder[site.holder].append(site)
    lost = {holder: sum(site.cost.lost for site in sites) for holder, sites in by_holder.items()}
    if sum(lost.values()) >= _LEAST_SHARE_LOST * total:
        for holder, sites in by_holder.items():
            if lost[holder] >= max(_LEAST_SHARE_OF_ONE * total, _LEAST_CYCLES_LOST):
                yield _finding(subject, sites)


def _avoidable(evaluation: Evaluation) -> Iterator[SiteCost]:
    """Those whose conflicts come from the code, and not from data or from the choice of a sample."""
    ways_elsewhere = None
    for site in evaluation.sites:
        if not site.cost.lost or site.depends_on == "data" or _may_be_free(site):
            continue
        if site.depends_on == "samples":
            if ways_elsewhere is None:
                others = [trace for trace in evaluation.varied_traces if trace is not evaluation.trace]
                ways_elsewhere = [{found.site: found.cost for found in evaluation.sites_in(one)} for one in others]
            costs = [found[site.site] for found in ways_elsewhere if site.site in found]
            if not costs or any(2 * cost.lost * site.cost.ideal < site.cost.lost * cost.ideal for cost in costs):
                continue
        yield site


def _may_be_free(site: SiteCost) -> bool:
    """A store takes several cycles to send its operands, which can hide a two-way conflict on one word."""
    return site.worst.kind == "write" and site.worst.size <= BANK_BYTES and site.cost.cycles <= 2 * site.cost.ideal


def _finding(subject: Subject, sites: list[SiteCost]) -> Finding:
    evaluation, worst = subject.evaluation, sites[0]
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
    message = (
        f"this {picture.size}-byte {worst.worst.kind} of {subject.quoted(holder)} has {article} {picture.ways}-way "
        f"bank conflict on {worst.group.processor}: lanes {one} and {other} want bytes {first} and {second} of one "
        f"bank; {together} takes {cost.cycles / evaluation.cost.cycles:.0%} of the kernel's LDS cycles, "
        f"{cost.cycles} where {cost.ideal} would do; {_remedy(evaluation, holder, cost.lost)}"
    )
    if holder.variable and holder.variable.name in subject.remapper.search.would_remap(evaluation):
        message += "; --relayout can mend it"
    return subject.finding("bank-conflict", worst.site, holder, message, worst.group.is_guess)


def _remedy(evaluation: Evaluation, holder: Holder, lost: int) -> str:
    accesses, type = evaluation.accesses_of(holder), holder.variable.tail.type if holder.variable else None
    before = accesses.cost().cycles

    def saving(after: Cost) -> str:
        return f"which saves {(before - after.cycles) / evaluation.cost.cycles:.0%} of those cycles"

    paddings = paddings_for(type, _scalar_size(type))
    # A longer row is one edit of the declaration, so it comes before a padding that changes every index.
    of_rows = [padding for padding in paddings if padding.row in rows_of(type)]
    for padded in map(accesses.best, (of_rows, [padding for padding in paddings if padding not in of_rows])):
        if padded and before - padded[1].cycles >= _LEAST_SHARE_MENDED * lost:
            return f"{_padding_in_words(padded[0], type)}, {saving(padded[1])}"
    swizzled = accesses.best(swizzles_for(_scalar_size(type)))
    if swizzled and before - swizzled[1].cycles >= _LEAST_SHARE_MENDED * lost:
        swizzle = swizzled[0]
        formula = f"o ^ (o >> {swizzle.shift} & {(1 << swizzle.bits) - 1}) * {swizzle.granule}"
        return f"no padding mends it, so move the byte at each offset o to {formula}, {saving(swizzled[1])}"
    return "no padding or swizzle mends it, so let neighbouring lanes take neighbouring elements"


def _scalar_size(type: Type | None) -> int:
    """Padding must keep the elements aligned."""
    return BANK_BYTES if type is None else min(max(type.align, BANK_BYTES), 16)


def _padding_in_words(padding: Padding, type: Type | None) -> str:
    if padding.row not in rows_of(type):
        return f"pad it with {padding.pad} bytes after every {padding.row}"
    while type is not None and type.size != padding.row:
        type = type.elements[0]
    if type is None or type.kind != "array" or padding.pad % type.elements[0].size:
        return f"pad each element of {padding.row} bytes with {padding.pad} more"
    count = type.count + padding.pad // type.elements[0].size
    return f"pad each row with {padding.pad} bytes, from {type.count} elements to {count}"
