"""Finds races, bank conflicts, accesses out of bounds and barriers without fences. See docs/lint.md.

Each rule reads what the evaluator saw, so a finding is advice with one concrete instance, and silence proves nothing.
"""
