"""Forces random remaps on a module, whether or not they save a cycle. The proofs of `--relayout` still apply."""

from contextlib import suppress

from ldslower.analysis.remaps import Padding, Swizzle
from ldslower.driver.steps import Input
from ldslower.relayout.formulas import pieces_of, size_after
from ldslower.relayout.rewrite import remapped, sight_of
from ldslower.relayout.sight import ObstacleError

TRIES = 10
MOST_ADDED_BYTES = 512
DYNAMIC_BYTES = 256
"""Dynamic LDS gets remaps that suit a variable of this size."""


def random_remap(random, size):
    """Its chunks are small enough to move bytes of a variable of this size, unless that is tiny."""
    if random.random() < 0.5:
        rows = [row for row in (4, 8, 12, 16, 24, 32, 48, 64, 80, 128, 256, 1024) if row < size]
        return Padding(random.choice(rows or [4]), random.choice((4, 8, 16, 32)))
    granule, bits = random.choice((2, 3, 4)), random.randint(1, 3)
    lowest = granule + bits
    return Swizzle(random.randint(lowest, max(lowest, size.bit_length() - 2)), bits, 1 << granule)


def allowed_remap(random, family):
    size = family.size or DYNAMIC_BYTES
    for _ in range(TRIES):
        remap = random_remap(random, size)
        with suppress(ObstacleError):
            for access in family.accesses:
                pieces_of(access, remap, family.size)
            if size_after(remap, size) - size <= MOST_ADDED_BYTES:
                return remap
    return None


def with_random_remaps(random, text, options, is_alone=False):
    """Returns the new text, and the remap of each variable that allows one. `is_alone` says that nothing is linked."""
    given = Input("module", text, options)
    module, machine = given.analyses.module, given.summarize().machine
    unshared = set(module.variables) if is_alone else ()
    sight, remaps = sight_of(module, machine, unshared), {}
    static = [name for name, one in module.variables.items() if one.is_lds and not one.is_alias]
    kernels = [name for name, one in module.functions.items() if one.is_kernel and one.is_definition]
    for name in static + kernels:
        if name not in remaps:
            with suppress(ObstacleError):
                family = sight.family_of({name})
                if remaps.keys().isdisjoint(family.names) and any(family.accesses):
                    remap = allowed_remap(random, family)
                    remaps.update(dict.fromkeys(family.names if remap else (), remap))
    return remapped(module, machine, remaps, unshared).text, remaps
