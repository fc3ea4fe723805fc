"""The graph of calls and mentions, and what each kernel reaches in it."""
