"""`ipupyc run`: a Python program, or one vertex, on every tile."""

from __future__ import annotations

import sys
from pathlib import PurePath

import click

from ipupyc.cli import parameters
from ipupyc.cli.build import build_options
from ipupyc.diagnostics import GraphError
from ipupyc.host.capacity import MOST_THREADS
from ipupyc.host.output import STYLES, Style
from ipupyc.host.settings import RunSettings
from ipupyc.targets import Target
from ipupyc.toolchain import BuildOptions

_VERTEX_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".c", ".cp", ".hpp", ".h", ".ii", ".gp")


@click.command("run")
@click.argument("file")
@click.argument("arguments", nargs=-1, metavar="[-- ARG...]")
@click.option(
    "--target",
    "chip",
    default="gc200",
    metavar="NAME",
    help="gc200 (the default), gc2, bow, c600, epiphany3 or epiphany5.",
)
@click.option("--ipus", type=int, metavar="N", help="Chips.")
@click.option("--tiles", type=int, metavar="N", help="Tiles in all. The default is every tile.")
@click.option(
    "--tile-memory",
    callback=parameters.memory_size,
    metavar="SIZE",
    help="Memory of each tile, such as 32K or 16M; at most 1G.",
)
@click.option(
    "--threads",
    type=click.IntRange(1, MOST_THREADS),
    metavar="N",
    help="Host threads. The default is the usable cores.",
)
@click.option(
    "--output",
    type=click.Choice(STYLES),
    help="Show text in tile order, with equal outputs once, or with each line's tile. "
    "The default is grouped at a terminal, else plain.",
)
@click.option(
    "--timeout",
    type=float,
    callback=parameters.seconds,
    metavar="SECONDS",
    help="Stop a run that takes longer.",
)
@click.option("--no-native", is_flag=True, expose_value=False, help="Use only the interpreter.")
@click.option("--gc-stress", is_flag=True, help="Collect garbage at every allocation.")
@click.option("--vertex", metavar="NAME", help="The vertex to run, if the file has several.")
@click.option(
    "-f",
    "--field",
    "split",
    multiple=True,
    callback=parameters.assignments,
    metavar="NAME=VALUES",
    help="A field's values, split over the tiles: 2.5, 1,2,3, the range 0:100, text, "
    "or a .npy, .csv or .txt file. FILE:COLUMN takes one column.",
)
@click.option(
    "-b",
    "--broadcast",
    multiple=True,
    callback=parameters.assignments,
    metavar="NAME=VALUES",
    help="The same, but every tile gets all of the values.",
)
@click.option(
    "--size",
    "sizes",
    multiple=True,
    callback=parameters.shapes,
    metavar="NAME=N",
    help="An output's elements on each tile. The default is as many as the largest input has.",
)
@click.option(
    "--save",
    "saves",
    multiple=True,
    callback=parameters.assignments,
    metavar="NAME=FILE",
    help="Write an output to a .npy, .csv, .tsv, .txt or .bin file instead of printing it.",
)
@build_options
def command(
    file: str,
    arguments: tuple[str, ...],
    chip: str,
    ipus: int | None,
    tiles: int | None,
    tile_memory: int | None,
    threads: int | None,
    output: Style | None,
    timeout: float | None,
    gc_stress: bool,
    vertex: str | None,
    split: dict[str, str],
    broadcast: dict[str, str],
    sizes: dict[str, tuple[int, ...]],
    saves: dict[str, str],
    options: BuildOptions,
) -> None:
    """Run a Python program, or a vertex from a C++ or .gp file, on every tile.

    \b
    ipupyc run program.py --tiles 4 -- ARG...
    ipupyc run twice.cpp --tiles 2 --field input=1,2,3,4
    ipupyc run scale.gp -f x=data.csv:height -f factor=2.5 --save y=result.npy
    """
    try:
        target = Target(chip, ipus, num_tiles=tiles, tile_memory=tile_memory)
    except GraphError as error:
        raise click.UsageError(str(error)) from None
    output = output or ("grouped" if target.num_tiles > 1 and sys.stdout.isatty() else "plain")
    settings = RunSettings(target, threads, output, gc_stress, timeout)

    if PurePath(file).suffix.lower() not in _VERTEX_SUFFIXES:
        if vertex or split or broadcast or sizes or saves:
            raise click.UsageError(f"{file} is a Python program, which has no vertex or fields")
        from ipupyc.host.whole_program import run_program

        sys.exit(run_program(file, arguments, options.include_paths, settings))

    if arguments:
        hint = f"; write --field {arguments[0]}" if "=" in arguments[0] else ""
        raise click.UsageError(f"a vertex takes fields, not arguments like '{arguments[0]}'{hint}")
    if both := sorted(split.keys() & broadcast.keys()):
        raise click.UsageError(f"field '{both[0]}' is given twice")
    if len(set(saves.values())) < len(saves):
        raise click.UsageError("two fields cannot be saved to one file")
    from ipupyc.host.single_vertex import VertexRequest, run_vertex

    fixed = ipus is not None or tiles is not None
    run_vertex(
        file, options, VertexRequest(vertex, split, broadcast, sizes, saves, fixed), settings
    )
