"""The features that `from __future__ import` may name. The compiler has already acted on them.

Most of the library begins with such an import, so this costs a tile less than the host's module.
"""

_FEATURES = """
    nested_scopes generators division absolute_import with_statement print_function
    unicode_literals barry_as_FLUFL generator_stop annotations
"""


def __getattr__(name: str) -> str:
    if name not in _FEATURES.split():
        raise AttributeError(f"module '__future__' has no attribute '{name}'")
    return name
