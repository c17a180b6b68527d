"""The Jupyter kernel. It needs the extra `jupyter`.

kernel.py     answers Jupyter's requests from a session of live tiles
cells.py      compiles a cell, with IPUpy's `!RepeatBlock`
picture.py    one pixel for each tile, as a PNG
"""
