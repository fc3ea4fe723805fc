"""networkx, imported when it is first used.

That import is a third of a short run, and a build system starts `apply`, which needs no graph, once for each module.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx
else:

    class _OnFirstUse:
        def __getattr__(self, name: str) -> object:
            return getattr(import_module("networkx"), name)

    networkx = _OnFirstUse()

__all__ = ["networkx"]
