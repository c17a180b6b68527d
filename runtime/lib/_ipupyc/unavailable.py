"""Builtins that tiles do not have. Each says so, rather than being a NameError."""

from __future__ import annotations


def _refuse(name: str, reason: str) -> object:
    def refusal(*arguments: object, **keywords: object) -> None:
        raise NotImplementedError(f"{name}() is not available on a tile, which {reason}")

    refusal.__name__ = refusal.__qualname__ = name
    return refusal


open = _refuse("open", "has no files")


class Unavailable(AttributeError, ImportError):  # type: ignore[misc]
    """A module's missing member. `hasattr` absorbs it, and so does a guarded `import`."""
