"""`ipupyc build`, and the options and output handling that other commands share with it."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from ipupyc.diagnostics import Error
from ipupyc.toolchain import BuildOptions
from ipupyc.toolchain.files import write_atomically

_Result = TypeVar("_Result")

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".py")

include_option = click.option(
    "-I",
    "include_paths",
    metavar="DIR",
    multiple=True,
    help="Search this folder for headers and Python modules.",
)


def build_options(command: Callable[..., _Result]) -> Callable[..., _Result]:
    """Give a command -I, -D and -O, which it receives together as `options`."""

    @include_option
    @click.option("-D", "defines", metavar="NAME[=VALUE]", multiple=True, help="Define a macro.")
    @click.option(
        "-O",
        "optimisation",
        type=click.Choice(["0", "1", "2", "3", "s"]),
        default="2",
        help="How much to optimise the C++ (default: 2).",
    )
    @functools.wraps(command)
    def gather(
        include_paths: tuple[str, ...], defines: tuple[str, ...], optimisation: str, **others: Any
    ) -> _Result:
        return command(options=BuildOptions(include_paths, defines, optimisation), **others)

    return gather


@click.command("build")
@click.argument("sources", metavar="SRC...", nargs=-1, required=True)
@click.option("-o", "output", metavar="OUT.gp", required=True, help="The file to write.")
@build_options
def command(sources: tuple[str, ...], output: str, options: BuildOptions) -> None:
    """Compile C++ vertices and their inline Python into a .gp file."""
    from ipupyc.toolchain.codelets import build_archive

    if output.lower().endswith(_SOURCE_SUFFIXES):
        raise click.UsageError(f"the output would be named like a source: {output}")
    refuse_to_overwrite(sources, output)
    archive, warnings = build_archive(sources, options)
    for warning in warnings:
        click.echo(warning, err=True)
    write_output(output, archive)


def refuse_to_overwrite(sources: Sequence[str], output: str) -> None:
    for source in sources:
        if os.path.isfile(output) and os.path.isfile(source) and os.path.samefile(source, output):
            raise click.UsageError(f"the output would overwrite the source {source}")


def write_output(output: str, content: bytes) -> None:
    """Write all of a file or none of it. A device or a pipe is written to, not replaced."""
    try:
        if os.path.exists(output) and not os.path.isfile(output):
            Path(output).write_bytes(content)
        else:
            write_atomically(Path(os.path.realpath(output)), content)
    except OSError as error:
        raise Error(f"{output}: cannot be written: {error.strerror}") from None
