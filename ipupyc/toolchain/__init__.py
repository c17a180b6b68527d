"""Turns sources into things that a tile array can load, and keeps them in a cache."""

from ipupyc.toolchain.description import (
    BuildOptions,
    Codelets,
    Field,
    Module,
    Unavailable,
    VertexType,
)

__all__ = ["BuildOptions", "Codelets", "Field", "Module", "Unavailable", "VertexType"]
