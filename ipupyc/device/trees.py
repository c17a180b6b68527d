"""Arrays nested in tuples, lists and dicts, as a model's arguments and results may be."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    """A tree of the same form, with a function applied to each leaf that is not None."""
    if isinstance(tree, dict):
        items = {key: mapped(function, each) for key, each in tree.items()}
        return OrderedDict(items) if isinstance(tree, OrderedDict) else items
    if isinstance(tree, tuple | list):
        make = getattr(tree, "_make", tuple if isinstance(tree, tuple) else list)
        return make([mapped(function, each) for each in tree])
    return None if tree is None else function(tree)


def leaves(tree: Any) -> list[Any]:
    found: list[Any] = []
    mapped(found.append, tree)
    return found


def refilled(tree: Any, new_leaves: Iterable[Any]) -> Any:
    remaining = iter(new_leaves)
    return mapped(lambda _: next(remaining), tree)


def by_path(tree: Any, path: str = "") -> dict[str, Any]:
    """The leaves, each under the subscripts that reach it."""
    if not isinstance(tree, dict | tuple | list):
        return {} if tree is None else {path: tree}
    found: dict[str, Any] = {}
    for key, each in tree.items() if isinstance(tree, dict) else enumerate(tree):
        found |= by_path(each, f"{path}[{key!r}]")
    return found
