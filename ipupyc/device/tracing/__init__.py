"""Runs a function on stand-ins for arrays, which record what NumPy is asked to do with them.

trace, arrays, dispatch                   the record, the stand-ins, and how NumPy finds the rest
ufuncs, reductions, products, shapes      the functions that make nodes
indexing, pieces, gathering, masks        subscripts: of slices, of arrays of indexes, of masks
composites                                functions that need only those above
derivatives                               the gradient of each kind of node
"""

# Importing these fills the tables of `arrays`.
from ipupyc.device.tracing import (
    composites,
    dispatch,
    indexing,
    products,
    reductions,
    shapes,
    ufuncs,
)

__all__ = ["composites", "dispatch", "indexing", "products", "reductions", "shapes", "ufuncs"]
