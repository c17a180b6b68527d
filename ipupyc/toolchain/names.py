"""Finds a vertex class by any name that a host program might use for it.

The source may say `Add<real, Op::SUM, 2u>` where a Poplar host asks for
`space::Add<float,space::Op::SUM,2>`. So a name is tried against the source's spelling and then the
compiler's, both reduced to one form.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

from ipupyc.toolchain.description import VertexType

_INTEGER_WORD = r"\b(?:unsigned|signed|short|long|int|char)\b"
_INTEGER_TYPE = rf"{_INTEGER_WORD}(?:\s+{_INTEGER_WORD})*"
_NUMBER_SUFFIX = r"\b(\d+)[uUlL]+\b"
_OUR_SCOPES = r"\bipupyc::|\(anonymous namespace\)::|\{anonymous\}::"


def match_vertex(types: Mapping[str, VertexType], name: str) -> VertexType | None:
    """The class that `name` means, if there is one."""
    if name in types:
        return types[name]
    wanted = plain_name(name)
    by_source = (each for each in types.values() if plain_name(each.name) == wanted)
    by_compiler = (each for each in types.values() if plain_name(each.full_name) == wanted)
    return next(by_source, None) or next(by_compiler, None) if wanted else None


@cache
def plain_name(name: str) -> str:
    """One spelling for `short unsigned int` and `unsigned short`, or `2u` and `2`, and no gaps."""
    name = re.sub(_OUR_SCOPES, "", name.strip().removeprefix("::"))
    name = re.sub(_INTEGER_TYPE, lambda match: _integer_type(match[0].split()), name)
    name = re.sub(_NUMBER_SUFFIX, r"\1", name)
    return re.sub(r"\s+(?!\w)|(?<!\w)\s+", "", name)


def _integer_type(words: list[str]) -> str:
    size = [word for word in words if word in ("char", "short", "long")] or ["int"]
    if "unsigned" in words:
        return " ".join(["unsigned", *size])
    return "signed char" if {"signed", "char"} <= {*words} else " ".join(size)
