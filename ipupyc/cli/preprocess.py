"""`ipupyc preprocess`."""

from __future__ import annotations

import os

import click

from ipupyc.cli.build import include_option
from ipupyc.cli.outputs import Output, output_options
from ipupyc.toolchain import BuildOptions
from ipupyc.toolchain.files import Snapshot


@click.command("preprocess")
@click.argument("source", metavar="SRC")
@output_options
@include_option
def command(source: str, output: Output, include_paths: tuple[str, ...]) -> None:
    """Write a source as plain C++, with each block compiled to bytecode.

    With no -o, it goes to standard output.
    """
    from ipupyc.toolchain.preprocess import preprocess

    output.refuse_to_overwrite([source])
    snapshot = Snapshot(os.getcwd())
    content = preprocess(source, BuildOptions(include_paths), snapshot)
    output.write(content, [source], list(snapshot.found()))
