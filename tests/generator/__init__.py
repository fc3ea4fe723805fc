"""Random AMDGPU programs that are valid, free of races, and give results that depend on no address.

    program = generate(Random(seed), Features(pins=False))     # or Hypothesis's st.randoms(use_true_random=False)
    expected = program.results(Program(program.text))          # Program is the harness's
    assert program.results(Program(lowered_text), order="backwards") == expected
    texts = program.split(Random(seed), 3)                     # the same program as three modules

A third argument of `generate` lists the processors to choose from. `program.launches` has each kernel's `Launch`. All
of a program's LDS, dynamic LDS included, fits the limit of `program.processor` even if nothing shares bytes.
"""

from .features import LLVM_CAN_LOWER, Features
from .program import GeneratedProgram, Launch, generate

__all__ = ["LLVM_CAN_LOWER", "Features", "GeneratedProgram", "Launch", "generate"]
