"""What a tile imports as `ipupyc`, so that a module written for offloading runs here too."""

import sys


def offload(function: object = None, **options: object) -> object:
    """On a tile, an offloaded function is the plain one."""
    return offload if function is None else function


def __getattr__(name: str) -> object:
    if name != "tile":
        raise AttributeError(f"module 'ipupyc' has no attribute '{name}' on a tile")
    __import__("ipupyc.tile")  # A statement would bring it into every image that has the compiler.
    return sys.modules["ipupyc.tile"]
