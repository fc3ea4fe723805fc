"""Finds faults in the use of LDS. docs/lint.md is for users, and docs/internals/lint.md for maintainers.

Each rule reads the events of simulated runs, so a finding comes with one concrete instance. Its silence is no
proof; `verdicts` has what is proved.
"""
