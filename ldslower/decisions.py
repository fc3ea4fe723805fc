"""Why something was done or left alone, in the user's terms."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decision:
    """What became of one alloca, copy, scatter or gather."""

    function: str
    subject: str
    """What it is about, as in `%buffer` or `llvm.memcpy of 7168 bytes`."""
    done: bool
    reason: str
    """Why not; or, when it was done, how."""
