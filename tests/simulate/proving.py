"""Asks the prover alone, so that no finding of a sampled run can hide a false proof."""

from ldslower import Options
from ldslower.amdgpu.target import machine_for
from ldslower.analysis.module import Analyses
from ldslower.ir.module import Module
from ldslower.simulate.launch import Argument, Group, Launch
from ldslower.simulate.proof.prover import Prover
from ldslower.simulate.simulator import Simulator


def cause_of(text, group=(128, 1, 1), processor="gfx90a", argument=None, kernel="k"):
    """None if the kernel is proved. `argument` is the value of its first one."""
    module = Module(text)
    simulator = Simulator(Analyses(module), machine_for(module.triple, None, processor, ""), Options())
    function = module.functions[kernel]
    launch = Launch(group, arguments=() if argument is None else ((Argument(0), argument),))
    shape = simulator.shape_of(function)
    doubt = Prover(simulator).doubt(function, launch, Group(group, shape.wave, shape.processor_name, is_guess=False))
    return doubt and doubt.cause
