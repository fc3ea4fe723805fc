"""Copies, scatters, gathers and clears, shared out over the work-items that would each repeat them."""

from ldslower.decisions import Decision
from ldslower.ir.builder import Builder
from ldslower.ir.module import Module
from ldslower.ir.values import Value
from ldslower.target import Machine, Shape


def distribute(module: Module, machine: Machine, standard: bool) -> tuple[str, tuple[Decision, ...]]:
    """Unfinished: changes nothing yet."""
    return module.text, ()


def emit_clear(builder: Builder, regions: list[tuple[Value, int, int]], shape: Shape, is_hsa: bool) -> frozenset[str]:
    """Unfinished."""
    raise NotImplementedError
