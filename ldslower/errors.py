"""The errors that a user sees."""

LOWER_THE_ORIGINALS = "lower the original modules together instead"
"""What to do when a lowered module cannot be completed."""


class LowerError(Exception):
    """Bad input, or a result that could not be verified. The message is written for the user."""


class ReadError(LowerError):
    """Text that our reader cannot follow. LLVM may be able to say more about it."""
