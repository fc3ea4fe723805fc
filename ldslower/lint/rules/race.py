"""Reports the races between waves that `_races` finds."""

from collections.abc import Iterator

from ldslower.lint.rules import Rule
from ldslower.lint.rules._races import Race, races_of
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.events import Barrier

_EXPLANATION = """
Two waves touch one byte, one of them writing, with no barrier between. The result then depends on which wave is
faster. The lanes of one wave are left to `lane-race`. The wave size is the kernel's own, so code that assumes 64 lanes
is caught on wave32. Lint also tries arguments of 0 where they skip a barrier, and the other side of up to two branches
on data that the whole group takes together. A variable gets at most three findings in a kernel. These are not reported:

- two atomics, or the plain read that a compare-and-swap starts from;
- writes of the same value, or of one instruction whose value comes from more than three floating-point operations;
- writes that all put back what was just read, as in `a[0] = a[0]`;
- an access whose address depends on the counter of a loop that each work-item's data ends, or on loaded data. But a
  table or a histogram gets a warning: there the address comes from data alone, and the whole variable is filled or read
  by id with no barrier between, or several waves count in it without atomics;
- two accesses that both lie under branches on data, unless they are the read and the write of one counter, as in
  `count += 1`, and that data is not in LDS;
- an address that depends on an argument or on a later group's id, unless it races for both a large and a small value,
  or a large one would move a read to bytes that nothing writes. If it does not race for a value that fits the group,
  such as a mask or a logarithm, it is only a warning. It is not even that if a store meets itself, or if the code
  orders the two for the lanes of a wave;
- a volatile read whose value only feeds sums that nobody takes, as in the upper lanes of a reduction within a wave;
- what follows a spin on an atomic or volatile flag, up to the next barrier;
- accesses on the two sides of a call that may hold a barrier and whose body is in another module.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reverse(global float *values) {
  local float tile[256];
  int item = get_local_id(0);
  tile[item] = values[item];
  values[item] = tile[255 - item];  // Needs barrier(CLK_LOCAL_MEM_FENCE) before it.
}
"""


def _check(subject: Subject) -> Iterator[Violation]:
    return (_violation(subject, race) for race in races_of(subject))


def _violation(subject: Subject, race: Race) -> Violation:
    earlier, later, group = race.earlier, race.later, race.trace.group
    holder = subject.simulation.holder_at(later.region, race.offset)
    first, second = (f"{subject.work_item(item)} in wave {item // group.wave}" for item in race.items)
    samples = subject.sampled_values(race.trace, _depends(subject, race))
    rival = "itself" if earlier is later else f"the {earlier.noun} at {subject.position(earlier.site)}"
    others = () if earlier is later else ((earlier.site, f"the {earlier.noun} that it races with"),)
    message = (
        f"this {later.noun} of {subject.quoted(holder)} races with {rival}: {second} {later.kind}s "
        f"byte {race.offset - holder.start}, which {first} {earlier.kind}s{samples}; {_remedy(race)}"
    )
    if race.rests_on_data:
        message += " (the address comes from data, which may keep the waves apart)"
    if other := race.absent_from:
        names = race.trace.samples_in(earlier.depends | later.depends)
        message += f" (there is no race{subject.sampled_values(other, other.bits_of(names)).removeprefix(',')})"
    return Violation(later.site, holder, message, group.is_guess, others, race.rests_on_data or other is not None)


def _depends(subject: Subject, race: Race) -> int:
    """What the two accesses depend on. In a run with other arguments, the barriers that it skips count too."""
    depends = race.earlier.depends | race.earlier.control | race.later.depends | race.later.control
    first = subject.simulation.traces[0]
    if race.trace is not first:
        for control in {event.control for event in first.events if isinstance(event, Barrier)}:
            depends |= race.trace.bits_of(first.samples_in(control))
    return depends


def _remedy(race: Race) -> str:
    earlier, later, group = race.earlier, race.later, race.trace.group
    if race.is_out_of_step:
        return "a barrier stands between them, but one wave has passed more barriers; let all pass the same ones"
    if earlier is later:
        remedy = "let one work-item write, or give each its own element"
    elif earlier.is_copied and earlier.kind == "write":
        remedy = "wait for the copy and then pass a barrier, or copy into a buffer that is not in use"
    else:
        remedy = "put a barrier between them"
    if (earlier.kind, later.kind) == ("read", "write") and later.pattern.has_repeats:
        remedy = "use an atomic if the work-items are to update it together, and otherwise " + remedy
    if earlier is not later and race.needs_narrow_waves:
        remedy += f", since a wave of {group.processor} has {group.wave} lanes here, not 64"
    return remedy


RULE = Rule("race", "error", _EXPLANATION, _EXAMPLE, _check)
