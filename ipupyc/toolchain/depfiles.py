"""Writes a build's inputs as a Makefile rule, in a dialect that Make, Ninja and CMake all read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from ipupyc.diagnostics import CompileError


def depfile(
    targets: Sequence[str], sources: Iterable[str], others: Iterable[str], has_phony_rules: bool
) -> bytes:
    """The targets are written as they are given. A phony rule lets one of `others` be deleted."""
    named = _names(sources)
    found = [name for name in _names(others) if name not in named]
    rules = [" \\\n  ".join([" ".join(targets) + ":", *named, *found]) + "\n"]
    rules += [f"{name}:\n" for name in found if has_phony_rules]
    return os.fsencode("\n".join(rules))


def escape(path: str) -> str:
    if re.search(r"[\n\r\t;]|\\$", path):
        raise CompileError(f"{path!r}: a depfile has no way to spell this name")
    # Backslashes are themselves, unless they come before a character that takes one.
    return re.sub(r"(\\*)([ #:])", r"\1\1\\\2", path).replace("$", "$$")


def _names(paths: Iterable[str]) -> dict[str, None]:
    """A pipe or a device is left out, since it has no age."""
    return {escape(path.removeprefix("./")): None for path in paths if os.path.isfile(path)}
