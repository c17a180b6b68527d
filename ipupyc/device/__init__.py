"""The device manager: compiles Python functions over NumPy arrays to graphs, and runs them.

    manager, model, resident     what users hold: a device, a compiled model, an array on the tiles
    tracing/                     runs a function on stand-in arrays, and differentiates it
    nodes                        what a trace is made of
    precision, optimiser         rewrite a trace
    lowering/                    turns a trace into tensors and compute sets
    vertices/                    what the tiles run

The modules of this package read each other's underscored attributes, which are private to users.
"""
