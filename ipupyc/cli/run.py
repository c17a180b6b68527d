"""`ipupyc run`: a Python program, or one vertex, on every tile."""

from __future__ import annotations

import sys
from pathlib import PurePath

import click

from ipupyc.cli import bare_metal, parameters
from ipupyc.cli.array_options import array_options
from ipupyc.cli.build import build_options
from ipupyc.host import ranks
from ipupyc.host.settings import RunSettings
from ipupyc.host.shared_memory import DEFAULT_SHARE_BYTES, SharedMemory
from ipupyc.host.standard_input import standard_input_claimed
from ipupyc.targets import BARE_METAL
from ipupyc.toolchain import BuildOptions

_VERTEX_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".c", ".cp", ".hpp", ".h", ".ii", ".gp")


@click.command("run")
@click.argument("file")
@click.argument("arguments", nargs=-1, metavar="[-- ARG...]")
@array_options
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
@click.option(
    "--repeat",
    type=click.IntRange(1, 2**62),
    metavar="N",
    help="Execute the vertex N times, as one that uses longyield may need.",
)
@click.option(
    "--profile",
    metavar="DIR",
    help="Write a report of time and memory, and a trace for Perfetto, in this folder.",
)
@click.option(
    "--shared-bytecode", is_flag=True, help="On riscv32, load code into the shared memory."
)
@click.option(
    "--shared-memory",
    callback=parameters.memory_size,
    metavar="SIZE",
    help="Give each tile so much of a slower, shared memory, and report how much is used.",
)
@click.option(
    "--overflow",
    is_flag=True,
    help="Let a full tile put objects in shared memory (1M each, unless a size is given).",
)
@parameters.whole_interpreter
@parameters.self_contained
@build_options
def command(
    file: str,
    arguments: tuple[str, ...],
    settings: RunSettings,
    vertex: str | None,
    split: dict[str, str],
    broadcast: dict[str, str],
    sizes: dict[str, tuple[int, ...]],
    saves: dict[str, str],
    repeat: int | None,
    profile: str | None,
    shared_bytecode: bool,
    shared_memory: int | None,
    overflow: bool,
    whole_interpreter: bool,
    self_contained: bool,
    options: BuildOptions,
) -> None:
    """Run a Python program, or a vertex from a C++ or .gp file, on every tile.

    \b
    ipupyc run program.py --tiles 4 -- ARG...
    ipupyc run twice.cpp --tiles 2 --field input=1,2,3,4
    ipupyc run scale.gp -f x=data.csv:height -f factor=2.5 --save y=result.npy
    """
    if settings.disk is not None or profile is not None:
        ranks.refuse(f"a run with {'--profile' if settings.disk is None else '--disk'}")
    click.get_current_context().with_resource(standard_input_claimed())
    if shared_memory is not None or overflow:
        ranks.refuse("a run with shared memory")
        if PurePath(file).suffix.lower() in _VERTEX_SUFFIXES:
            raise click.UsageError("shared memory is for Python programs, not vertices")
        size_bytes = DEFAULT_SHARE_BYTES if shared_memory is None else shared_memory
        settings = settings._replace(shared_memory=SharedMemory(size_bytes, overflow))
    settings = settings._replace(profile=profile, fast_math=options.fast_math)
    suffix, is_bare_metal = PurePath(file).suffix.lower(), settings.target.name == BARE_METAL
    for_bare_metal = {
        "--shared-bytecode": shared_bytecode,
        "--whole-interpreter": whole_interpreter,
        "--self-contained": self_contained,
        file: suffix == ".elf",
    }
    for subject, is_given in for_bare_metal.items():
        if is_given and not is_bare_metal:
            raise click.UsageError(f"{subject} is for bare metal: add --target {BARE_METAL}")
    if suffix not in _VERTEX_SUFFIXES:
        if vertex or split or broadcast or sizes or saves or repeat:
            raise click.UsageError(f"{file} is a Python program, which has no vertex or fields")
        if is_bare_metal:
            ranks.refuse(f"a run on {BARE_METAL}")
            settings = settings._replace(
                shares_bytecode=shared_bytecode,
                whole_interpreter=whole_interpreter,
                is_self_contained=self_contained,
            )
            sys.exit(bare_metal.run(file, arguments, options.include_paths, settings))
        from ipupyc.host.whole_program import run_program

        sys.exit(run_program(file, arguments, options.include_paths, settings))

    if settings.virtual_cores or is_bare_metal:
        cores = "bare-metal" if is_bare_metal else "virtual"
        raise click.UsageError(f"{cores} cores run Python programs, not vertices")
    if arguments:
        hint = f"; write --field {arguments[0]}" if "=" in arguments[0] else ""
        raise click.UsageError(f"a vertex takes fields, not arguments like '{arguments[0]}'{hint}")
    if both := sorted(split.keys() & broadcast.keys()):
        raise click.UsageError(f"field '{both[0]}' is given twice")
    if len(set(saves.values())) < len(saves):
        raise click.UsageError("two fields cannot be saved to one file")
    from ipupyc.host.single_vertex import VertexRequest, run_vertex

    fixed = any(click.get_current_context().params[name] for name in ("ipus", "tiles"))
    request = VertexRequest(vertex, split, broadcast, sizes, saves, fixed, repeat or 1)
    run_vertex(file, options, request, settings)
