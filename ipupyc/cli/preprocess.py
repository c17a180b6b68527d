"""`ipupyc preprocess`."""

from __future__ import annotations

import click

from ipupyc.cli.build import include_option, refuse_to_overwrite, write_output
from ipupyc.toolchain import BuildOptions


@click.command("preprocess")
@click.argument("source", metavar="SRC")
@click.option("-o", "output", metavar="OUT", help="The file to write (default: standard output).")
@include_option
def command(source: str, output: str | None, include_paths: tuple[str, ...]) -> None:
    """Write a source as plain C++, with each block compiled to bytecode."""
    from ipupyc.toolchain.preprocess import preprocess

    options = BuildOptions(include_paths)
    if output is None or output == "-":
        click.echo(preprocess(source, options), nl=False)
    else:
        refuse_to_overwrite([source], output)
        write_output(output, preprocess(source, options))
