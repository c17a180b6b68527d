"""Stands before the host's `os`, whose own failure would not say why."""

raise ImportError("'os' is not available on a tile, which has no files or processes", name="os")
