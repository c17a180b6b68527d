"""`ipupyc preprocess`."""

from __future__ import annotations

import os

import click

from ipupyc.cli import parameters
from ipupyc.cli.build import include_option
from ipupyc.cli.outputs import Output, output_options
from ipupyc.targets import Target
from ipupyc.toolchain import BuildOptions
from ipupyc.toolchain.files import Snapshot


@click.command("preprocess")
@click.argument("source", metavar="SRC")
@output_options
@include_option
@click.option("--self-hosted", is_flag=True, help="Run the preprocessor itself on tiles.")
@click.option(
    "--tile-memory",
    callback=parameters.memory_size,
    metavar="SIZE",
    help="With --self-hosted: the memory of each tile, such as 2M. The default is 624K.",
)
def command(
    source: str,
    output: Output,
    include_paths: tuple[str, ...],
    self_hosted: bool,
    tile_memory: int | None,
) -> None:
    """Write a source as plain C++, with each block compiled to bytecode.

    With no -o, it goes to standard output.
    """
    if tile_memory is not None and not self_hosted:
        raise click.UsageError("--tile-memory applies only with --self-hosted")
    output.refuse_to_overwrite([source])
    options, snapshot = BuildOptions(include_paths), Snapshot(os.getcwd())
    if self_hosted:
        from ipupyc.selfhost import stage

        memory = Target(tile_memory=tile_memory).tile_memory
        content = stage.preprocess(source, options, snapshot, memory)
    else:
        from ipupyc.toolchain.preprocess import preprocess

        content = preprocess(source, options, snapshot)
    output.write(content, [source], list(snapshot.found()))
