"""Finds a vertex class by any name that a host program might use for it.

Where the source says `Add<real, Op::SUM>`, the object's symbols say `Add<float, (ns::Op)0, 2u>`,
and a Poplar host asks for `Add<float,ns::Op::SUM,2>`. So each template argument may be given as
either of the first two has it, and an enumerator or a type with more of its scopes.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

from ipupyc.toolchain.description import VertexType

_INTEGER_WORD = r"\b(?:unsigned|signed|short|long|int|char)\b"
_INTEGER_TYPE = rf"{_INTEGER_WORD}(?:\s+{_INTEGER_WORD})*"
_TYPED_NUMBER = rf"(?:\({_INTEGER_TYPE}\))?(-?\b\d+)[uUlL]*\b"


def match_vertex(types: Mapping[str, VertexType], name: str) -> VertexType | None:
    """The class that `name` means, if there is just one."""
    if name in types:
        return types[name]
    wanted = _parts(name)
    exact = [each for each in types.values() if wanted in map(_parts, (each.name, each.full_name))]
    found = exact or [each for each in types.values() if _could_mean(wanted, each)]
    return found[0] if len(found) == 1 else None


def _could_mean(wanted: tuple[str, ...], vertex: VertexType) -> bool:
    written, full = _parts(vertex.name), _parts(vertex.full_name)
    if not len(written) <= len(wanted) <= max(len(written), len(full)):
        return False
    return wanted[0] in (written[0], full[0]) and all(
        part in full[index : index + 1]
        or (index < len(written) and f"::{part}".endswith(f"::{written[index]}"))
        for index, part in enumerate(wanted[1:], 1)
    )


@cache
def _parts(name: str) -> tuple[str, ...]:
    """A template's name and then its arguments, or any other name alone."""
    name = _plain(name)
    if not name.endswith(">"):
        return (name,)
    head, _, arguments = name[:-1].partition("<")
    parts, depth = [head, ""], 0
    for mark in arguments:
        depth += (mark in "<(") - (mark in ">)")
        if mark == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += mark
    return tuple(filter(None, parts)) or ("",)


def _plain(name: str) -> str:
    """One spelling for `short unsigned int` and `unsigned short`, or `2u` and `2`, and no gaps."""
    name = name.replace("(anonymous namespace)::", "").strip().removeprefix("::")
    name = re.sub(_TYPED_NUMBER, r"\1", name)
    name = re.sub(_INTEGER_TYPE, lambda match: _integer_type(match[0].split()), name)
    return re.sub(r"\s+", "", name)


def _integer_type(words: list[str]) -> str:
    size = [word for word in words if word in ("char", "short", "long")] or ["int"]
    if "unsigned" in words:
        return " ".join(["unsigned", *size])
    return "signed char" if {"signed", "char"} <= {*words} else " ".join(size)
