"""The errors that a user sees."""


class LowerError(Exception):
    """Bad input, or a result that could not be verified. The message is written for the user."""


class ReadError(LowerError):
    """Text that our reader cannot follow. LLVM may be able to say more about it."""
