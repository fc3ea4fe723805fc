"""What can go wrong in a launch."""


class Fault(Exception):
    """The launch cannot go on."""


class OutOfBounds(Fault):
    """An access lies outside the LDS of the group, the scratch of the lane, or every buffer."""


class MissingWait(Fault):
    """The destination of a load is used before an `s_waitcnt` covers the load."""


class Trap(Fault):
    """A wave ran `s_trap`, or jumped to an address that holds no instruction."""


class Hang(Fault):
    """A work-group used up the instructions that it was allowed."""


class Race(Fault):
    """The results depend on the order of the waves, or on the garbage that they start with."""


class Unsupported(Fault):
    """The emulator does not know an instruction. This says nothing about the kernel."""
