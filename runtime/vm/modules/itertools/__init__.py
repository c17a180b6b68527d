"""The `itertools` module. A StopIteration from a function that it calls ends the iteration."""

from __future__ import annotations

from collections.abc import Callable

from ...image.natives import BuiltinModule, method, written_in_python
from ...image.types import AClass, builtin_type
from ...protocols.iteration import iterator_itself

itertools = BuiltinModule("itertools")
written_in_python(itertools, "_ipupyc.tee", "tee")


def tool(name: str) -> Callable[[AClass], AClass]:
    """Make a struct one of the module's iterator types."""

    def declare(cls: AClass) -> AClass:
        builtin_type(f"itertools.{name}", subclassable=True)(cls)
        method(cls, "__iter__")(iterator_itself)
        itertools.add(**{name: cls})
        return cls

    return declare
