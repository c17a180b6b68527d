"""Runs a function on stand-ins for arrays, which record what NumPy is asked to do with them."""

# Importing these fills the tables of `arrays`.
from ipupyc.device.tracing import indexing, products, reductions, shapes, ufuncs

__all__ = ["indexing", "products", "reductions", "shapes", "ufuncs"]
