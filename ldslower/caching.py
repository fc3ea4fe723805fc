"""A `cached_property` that costs less than that of Python 3.11, which takes a lock and gives each object a `dict`."""

from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """Two threads may both work the value out, as they may from Python 3.12 on."""

        def __init__(self, compute):
            self._compute = compute
            self.__doc__ = compute.__doc__

        def __set_name__(self, owner, name):
            self._name = name

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = self._compute(instance)
            # A frozen record refuses a plain assignment.
            object.__setattr__(instance, self._name, value)
            return value
