"""Runs one work-group of a kernel without a GPU, and records what it does in LDS as a stream of events.

The work-items run in lockstep, with a NumPy array for each value. What the launch does not say is made up: arguments
and the group's place in the grid are *sampled*, and loaded data is noise. Each value remembers which of these it
depends on. Long loops are cut short.

So the result is one plausible execution, and it is advice. **Nothing that must be sound may rest on it.**

`simulator` is the way in, and docs/internals/lint.md is the map. Every module but `launch` imports NumPy, which takes
a tenth of a second, so import them only where they are needed.
"""
