"""Decides which address each LDS variable has, as seen from each function."""

import re
from dataclasses import dataclass, field

from .reader import SYMBOL
from .syntax import round_up

NOWHERE = 0x4000_0000  # outside every frame, so that an access faults where the backend would trap


@dataclass
class View:
    """LDS as one function sees it. In a kernel, `static_size` is the frame, and dynamic LDS follows it."""

    addresses: dict
    static_size: int
    zeroed: list = field(default_factory=list)  # of (address, size)


class SourceLayout:
    """What unlowered input means: each variable has bytes of its own, and all dynamic LDS starts after them."""

    def __init__(self, variables):
        addresses = {name: item.address for name, item in variables.items() if item.size and item.address is not None}
        end = max((address + variables[name].size for name, address in addresses.items()), default=0)
        for name, variable in variables.items():
            if variable.size and name not in addresses:
                addresses[name] = round_up(end, variable.alignment)
                end = addresses[name] + variable.size
        # The marker for dynamic LDS may ask for any alignment.
        end = round_up(end, max([1024, *(variable.alignment for variable in variables.values())]))
        zeroed = [(address, variables[name].size) for name, address in addresses.items() if variables[name].zeroed]
        self.initializers = View(dict.fromkeys(variables, end) | addresses, end, zeroed)

    def view(self, function):
        return self.initializers


class BackendLayout:
    """What the backend makes of lowered code. It knows a frame only in a kernel, and ignores initializers."""

    def __init__(self, variables):
        self.variables = variables
        self.dynamic = {
            name for name, item in variables.items() if not item.size and (item.external or item.address is None)
        }
        addresses = {name: NOWHERE if item.address is None else item.address for name, item in variables.items()}
        self.initializers = View(addresses, 0)
        self.callees = View(addresses | dict.fromkeys(self.dynamic, 0), 0)

    def view(self, function):
        if not function.is_kernel:
            return self.callees
        size = re.search(r'"amdgpu-lds-size"="(\d+)', function.attributes)
        end = int(size[1]) if size else 0
        code = "\n".join(line for line in function.body if "@llvm.donothing" not in line)
        used = {name: self.variables[name] for name in SYMBOL.findall(code) if name in self.variables}
        addresses = dict(self.initializers.addresses)
        for name, variable in used.items():
            if variable.size and variable.address is None:
                addresses[name] = round_up(end, variable.alignment)
                end = addresses[name] + variable.size
        end = round_up(end, max((item.alignment for name, item in used.items() if name in self.dynamic), default=1))
        return View(addresses | dict.fromkeys(self.dynamic, end), end)
