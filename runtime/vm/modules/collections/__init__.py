"""The native part of `collections`. The rest is the package of that name in runtime/lib."""

from ...image.natives import BuiltinModule

collections: BuiltinModule = BuiltinModule("_collections")
