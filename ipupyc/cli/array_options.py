"""The options of every command that starts a tile array."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from ipupyc.cli import parameters
from ipupyc.diagnostics import GraphError
from ipupyc.host.capacity import MOST_THREADS, MOST_VIRTUAL_CORES, check_capacity
from ipupyc.host.output import STYLES, Style
from ipupyc.host.settings import RunSettings
from ipupyc.host.tile_data import MODES, Mode, read_tile_data
from ipupyc.targets import Target

_Result = TypeVar("_Result")


def array_options(command: Callable[..., _Result]) -> Callable[..., _Result]:
    """Give a command the options that it receives together as `settings`.

    If the command has an argument named `data_file`, that stands for `--data`.
    """

    @click.option(
        "--target",
        "chip",
        default="gc200",
        metavar="NAME",
        help="gc200 (the default), gc2, bow, c600, epiphany3, epiphany5 or riscv32.",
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
        "--virtual-cores",
        type=click.IntRange(0, MOST_VIRTUAL_CORES),
        default=0,
        metavar="N",
        help="Extra tiles of 1G each, numbered after the others.",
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
        "`run` groups at a terminal, else is plain; `repl` groups.",
    )
    @click.option(
        "--timeout",
        type=float,
        callback=parameters.seconds,
        metavar="SECONDS",
        help="Stop a run, or an entry, that takes longer.",
    )
    @click.option("--no-native", is_flag=True, help="Use only the interpreter.")
    @click.option("--gc-stress", is_flag=True, help="Collect garbage at every allocation.")
    @click.option("--data", metavar="FILE", help="Divide a file among the tiles, as __tiledata.")
    @click.option(
        "--data-mode",
        type=click.Choice(MODES),
        help="Give each tile whole lines of text (the default), a run of bytes, "
        "or the whole file as text or as bytes.",
    )
    @click.option(
        "--disk", metavar="DISK", help="A littlefs image, to mount on tile 0 and save back."
    )
    @functools.wraps(command)
    def gather(
        chip: str,
        ipus: int | None,
        tiles: int | None,
        tile_memory: int | None,
        virtual_cores: int,
        threads: int | None,
        output: Style | None,
        timeout: float | None,
        no_native: bool,
        gc_stress: bool,
        data: str | None,
        data_mode: Mode | None,
        disk: str | None,
        data_file: str | None = None,
        **others: Any,
    ) -> _Result:
        try:
            target = Target(chip, ipus, num_tiles=tiles, tile_memory=tile_memory)
        except GraphError as error:
            raise click.UsageError(str(error)) from None
        if data is not None and data_file is not None:
            raise click.UsageError("FILE and --data mean the same, so give only one")
        path = data_file if data is None else data
        if data_mode and path is None:
            raise click.UsageError("--data-mode needs a file from --data")
        check_capacity(target)
        tile_data = None if path is None else read_tile_data(path, data_mode or "lines", target)
        output = output or ("grouped" if target.num_tiles > 1 and sys.stdout.isatty() else "plain")
        settings = RunSettings(target, threads, output, gc_stress, timeout, data=tile_data)
        settings = settings._replace(disk=disk, virtual_cores=virtual_cores, native=not no_native)
        return command(settings=settings, **others)

    return gather
