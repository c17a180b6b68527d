"""The device manager: compiles Python functions over NumPy arrays to graphs, and runs them.

    manager, model, resident     what users hold: a device, a compiled model, an array on the tiles
    arguments, recording         call a model's function on stand-ins, and keep what it did
    tracing/, gradients          the stand-ins, NumPy's functions on them, and their derivatives
    nodes                        what a trace is made of
    precision, optimiser         rewrite a trace
    fitting, lowering/           turn a trace into tensors and compute sets, on enough IPUs
    instance                     runs those in an engine
    vertices/                    what the tiles run

The modules of this package read each other's underscored attributes, which are private to users.
"""
