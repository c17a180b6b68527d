"""`ipupyc repl`: one prompt, and an interpreter on every tile."""

from __future__ import annotations

import os
import sys

import click

from ipupyc.cli.array_options import array_options
from ipupyc.cli.build import include_option
from ipupyc.host.output import Printer
from ipupyc.host.session import Session
from ipupyc.host.settings import RunSettings
from ipupyc.host.standard_input import Descriptor
from ipupyc.repl.loop import exit_on_hang_up, run_entries
from ipupyc.repl.script import Script
from ipupyc.targets import format_size
from ipupyc.version import __version__


@click.command("repl")
@click.argument("data_file", metavar="[FILE]", required=False)
@array_options
@click.option(
    "--max-groups",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help="Show at most N different answers (default: 20). 0 shows all.",
)
@include_option
def command(settings: RunSettings, max_groups: int, include_paths: tuple[str, ...]) -> None:
    """Run each entry on every tile, and show equal answers once.

    FILE is divided among the tiles as __tiledata. Entries come from a prompt, or from a script on
    standard input.

    \b
    ipupyc repl words.txt
    ipupyc repl --tiles 16 < script.py
    """
    printer = Printer(click.get_current_context().params["output"] or "grouped", max_groups)
    folders = ["", *include_paths]
    if sys.stdin is None:  # It was closed, and the next file opened would take its number.
        return
    if settings.disk is not None:
        exit_on_hang_up()
    if not os.isatty(0):
        script = Script(Descriptor(0))
        with Session(settings, folders, printer, script.read_input) as session:
            sys.exit(run_entries(session, script))

    from ipupyc.repl.keyboard import Keyboard
    from ipupyc.repl.terminal import Prompt

    with Session(settings, folders, printer, Keyboard().read) as session:
        count, memory = len(session.tiles), format_size(settings.target.tile_memory)
        tiles = f"{count:,} tile{'s' * (count > 1)} of {memory}"
        click.echo(f"ipupyc {__version__}: Python 3.11 on {tiles}. Ctrl-D leaves.", err=True)
        sys.exit(run_entries(session, Prompt(session)))
