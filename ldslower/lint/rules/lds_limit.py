"""Finds launches that ask for more LDS than a work-group can have."""

from collections.abc import Iterator

from ldslower.amdgpu.target import declared_frame, processor_named
from ldslower.lint.rules import Rule
from ldslower.lint.subject import Subject, Violation
from ldslower.simulate.simulator import Simulation

_EXPLANATION = """
A kernel's variables and the dynamic LDS of a launch together pass the processor's limit, so that launch fails. The
compiler never sees the sum. The dynamic bytes come from the launch site or from `--dynamic-lds`. In a module that is
not lowered, the variables that the simulated group touches count side by side, without padding. Lowering may let them
share bytes, so `cc --lint` goes by the frame that it built.
"""
_EXAMPLE = """
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reverse(global float *values) {
  local float tile[20000];
  int item = get_local_id(0);
  tile[item] = values[item];  // The array has 80,000 bytes, and gfx942 has 65,536.
  barrier(CLK_LOCAL_MEM_FENCE);
  values[item] = tile[255 - item];
}
"""


def _check(subject: Subject) -> Iterator[Violation]:
    simulation = subject.simulation
    processor = processor_named(simulation.group.processor)
    accesses = [access for trace in simulation.traces for access in trace.accesses]
    added = simulation.launch.dynamic_bytes or 0
    takes_more = bool(added) and any(simulation.holder_of(access).is_dynamic for access in accesses)
    # `--dynamic-lds` is only for the kernels that take more, but a launch site's bytes are allocated for any.
    dynamic = added if takes_more or simulation.launch.origin == "program" else 0
    static = _static_bytes(simulation)
    if not accesses or not processor.is_known or static + dynamic <= processor.limit:
        return
    first = next((access for access in accesses if simulation.holder_of(access).is_dynamic), accesses[0])
    needs = f"{static + dynamic} bytes of LDS" + f", {static} static and {dynamic} dynamic" * bool(dynamic)
    message = f"the launch needs {needs}, and a work-group on {simulation.group.processor} can have {processor.limit}"
    yield Violation(first.site, simulation.holder_of(first), message)


def _static_bytes(simulation: Simulation) -> int:
    """At least this many. A variable that is only mentioned may yet be optimised away, so it is left out."""
    if frame := declared_frame(simulation.kernel.attributes):
        return frame[0]
    regions = {access.region for trace in simulation.traces for access in trace.accesses}
    return sum(region.size or 0 for region in regions if region.variable and not region.is_dynamic)


RULE = Rule("lds-limit", "error", _EXPLANATION, _EXAMPLE, _check)
