"""The error for what a tile's modules lack."""


class Unavailable(AttributeError, ImportError):  # type: ignore[misc]
    """A module's missing member. `hasattr` absorbs it, and so does a guarded `import`."""
