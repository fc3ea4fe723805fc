"""Raises the alignment of LDS variables, as far as super-alignment would, when a wider access depends on it."""

from functools import cached_property

from ldslower.analysis.facts import WIDEST, Facts
from ldslower.ir.editor import Editor
from ldslower.ir.entities import LOCAL_LINKAGES, Variable
from ldslower.ir.module import Module
from ldslower.ir.values import Value


class SuperAlignment:
    """Collects the alignments that new accesses rely on. `write` then gives them to the variables."""

    def __init__(self, module: Module, enabled: bool) -> None:
        self._module = module
        self._enabled = enabled
        self._needed: dict[Variable, int] = {}

    @cached_property
    def _is_laid_out(self) -> bool:
        """Has the module been lowered before? Then dynamic LDS may have its address already."""
        return any("amdgpu-lds-size" in function.attributes for function in self._module.functions.values())

    def limit(self, variable: Variable) -> int:
        """The alignment that a variable may be given."""
        if not self._enabled or not variable.is_lds or variable.is_constant or variable.attachment("absolute_symbol"):
            return 1
        size = variable.tail.type.size
        if size == 0:
            return 1 if self._is_laid_out else WIDEST
        # The linker might choose another module's definition, which has the old alignment.
        if not variable.is_definition or variable.linkage not in (*LOCAL_LINKAGES, "external"):
            return 1
        return min(WIDEST, 1 << (size - 1).bit_length())

    def rely_on(self, facts: Facts, pointer: Value, alignment: int) -> None:
        """Makes true an alignment that `facts` promises for `pointer` once variables are raised."""
        for origin in facts.origins(pointer) if facts.alignment(pointer) < alignment else ():
            variable = self._module.variables.get(origin.root.name) if origin.root.kind == "global" else None
            if variable is not None and variable.is_lds and variable.align < alignment <= self.limit(variable):
                self._needed[variable] = max(alignment, self._needed.get(variable, 1))

    def write(self, editor: Editor) -> None:
        for variable, alignment in self._needed.items():
            editor.set_align(variable, alignment)
