"""Stands before the host's `hashlib`, which would import and then lack every algorithm."""

raise ImportError("'hashlib' is not available on a tile: its algorithms are in C", name="hashlib")
