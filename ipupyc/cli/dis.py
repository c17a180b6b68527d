"""`ipupyc dis`."""

from __future__ import annotations

import click

from ipupyc.cli.build import include_option
from ipupyc.toolchain import BuildOptions


@click.command("dis")
@click.argument("source", metavar="SRC")
@click.option("--size", is_flag=True, help="Print only the bytes of code, constants and tables.")
@include_option
def command(source: str, size: bool, include_paths: tuple[str, ...]) -> None:
    """Show the bytecode of a Python file, or of the blocks in a C++ or .gp file."""
    from ipupyc import bytecode
    from ipupyc.toolchain.listing import units_in

    units = [bytecode.decode(unit) for unit in units_in(source, BuildOptions(include_paths))]
    if size:
        click.echo(sum(map(bytecode.measure, units)))
    elif units:
        click.echo("\n".join(map(bytecode.disassemble, units)), nl=False)
    else:
        click.echo(f"{source}: there are no Python blocks", err=True)
