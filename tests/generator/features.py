"""The generator's switches."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Features:
    """What a program may contain. Each program leaves some of it out, so that rare traps do not hide common cases."""

    calls: bool = True
    recursion: bool = True
    function_pointers: bool = True
    aliases: bool = True
    pins: bool = True
    dynamic_lds: bool = True
    static_size: bool = True  # llvm.amdgcn.groupstaticsize
    large_variables: bool = True
    attributes: bool = True  # "amdgpu-no-..." and memory(...)
    markers: bool = True  # calls of @ldslower.*
    branches: bool = True
    loops: bool = True
    skewed_barriers: bool = True
    escapes: bool = True
    volatile: bool = True
    merged_pointers: bool = True  # selects and phis of two objects
    flat_pointers: bool = True
    allocas: bool = True
    direct_loads: bool = True  # from global memory straight into LDS
    merged_direct_loads: bool = True  # to a select or a phi of two variables
    spins: bool = True
    alias_claims: bool = True  # a type for each object, scopes, noalias parameters and !invariant.group
    base_arguments: bool = True  # a variable's own address as the argument of a callee that stays a call
    implied_alignment: bool = True  # more than the declaration states

    def thinned(self, random):
        rare = ("function_pointers", "escapes", "volatile", "pins", "recursion", "dynamic_lds", "static_size")
        rare += ("spins", "implied_alignment")
        odds = {field.name: 35 if field.name in rare else 85 for field in fields(self)}
        return Features(**{name: getattr(self, name) and chance(random, odds[name]) for name in odds})


# LLVM's own pass refuses or miscompiles the rest.
LLVM_CAN_LOWER = Features(pins=False, static_size=False, markers=False, aliases=False, merged_direct_loads=False)


def chance(random, percent):
    """False for the smallest draw, so that Hypothesis shrinks towards plain programs."""
    return random.randrange(100) >= 100 - percent
