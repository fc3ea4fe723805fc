"""Analyses inside functions: control flow, pointer uses, uniformity, barriers and lifetimes. They only read."""
