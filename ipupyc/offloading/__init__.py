"""Runs functions of a CPython program on tiles.

functions.py, resident.py    `offload`, and data that stays on the tiles
pool.py                      live tiles, and the queue of calls for them
shipment.py                  a call, with everything that its function uses
steps.py                     the order in which a tile rebuilds that, and what it skips
classes.py                   the user's classes, taken apart
libraries.py                 what is the user's, and what a tile imports
sources.py                   a function's source, found and compiled
identities.py                numbers by which tiles know the host's objects

`runtime/lib/_ipupyc/offloading` is the tiles' half.
"""
