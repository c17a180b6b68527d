"""Kinds of option value that click does not have."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

import click

from ipupyc.targets import KIB


def memory_size(ctx: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    """Bytes, from a size such as `32K`, `1.5M` or `624KiB`."""
    if value is None:
        return None
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([KMGT])i?)?B?", value, re.IGNORECASE)
    if not match:
        raise click.BadParameter(f"{value!r} is not a size such as 32K or 16M")
    return int(float(match[1]) * KIB ** " KMGT".index((match[2] or " ").upper()))


def seconds(ctx: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and (math.isnan(value) or value <= 0):
        raise click.BadParameter("it must be a positive number of seconds")
    return value


def assignments(
    ctx: click.Context, parameter: click.Parameter, values: Iterable[str]
) -> dict[str, str]:
    """The `NAME=VALUE` pairs of a repeated option."""
    result: dict[str, str] = {}
    for each in values:
        name, equals, value = each.partition("=")
        if not name.strip() or not equals:
            raise click.BadParameter(f"{each!r} is not of the form {parameter.metavar}")
        if name.strip() in result:
            raise click.BadParameter(f"field '{name}' is given twice")
        result[name.strip()] = value
    return result


def shapes(
    ctx: click.Context, parameter: click.Parameter, values: Iterable[str]
) -> dict[str, tuple[int, ...]]:
    """Pairs such as `log=256` and `rows=4x16`."""
    result = {}
    for name, value in assignments(ctx, parameter, values).items():
        if not re.fullmatch(r"\d{1,12}(x\d{1,12})?", value):
            raise click.BadParameter(f"{value!r} is not a number of elements, or ROWSxCOLUMNS")
        result[name] = tuple(map(int, value.split("x")))
    return result


whole_interpreter = click.option(
    "--whole-interpreter",
    is_flag=True,
    help="On riscv32, do not cut the interpreter down to what the program can reach.",
)
self_contained = click.option(
    "--self-contained",
    is_flag=True,
    help="On riscv32, keep the whole interpreter's constants and library in each tile.",
)
