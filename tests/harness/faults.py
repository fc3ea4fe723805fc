"""What can go wrong in a run."""


class Fault(Exception):
    """The kernel did something that is wrong on a GPU, or that the harness cannot follow."""


class OutOfFrame(Fault):
    """An LDS access lies outside the frame and the dynamic LDS of the launch."""


class OutOfBounds(Fault):
    """An access lies outside a buffer, or outside the work-item's scratch."""


class Misaligned(Fault):
    """An access is less aligned than it claims."""


class FalseClaim(Fault):
    """Two accesses touch the same byte of LDS, though their alias metadata says that they cannot."""


class Trap(Fault):
    """The kernel reached a trap or `unreachable`."""


class MissingInput(Fault):
    """The kernel read a value that its attributes or metadata keep the hardware from supplying."""


class Hang(Fault):
    """The work-items wait for each other, or loop without end."""


class Crash(Fault):
    """The host stopped the code with a signal: a wild pointer, endless recursion or a division by zero."""


class Unsupported(Fault):
    """The kernel called a function that neither the program nor the harness defines."""


class Race(Fault):
    """The results depend on the order of the work-items, or on uninitialised memory."""
