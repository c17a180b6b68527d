"""`ipupyc info`."""

from __future__ import annotations

import json

import click

from ipupyc.device.manager import Device
from ipupyc.device.options import MOST_IPUS
from ipupyc.diagnostics import GraphError
from ipupyc.targets import format_size


@click.command("info")
@click.option("--target", default="gc200", metavar="NAME", help="The chip; gc200 by default.")
@click.option("--ipus", type=click.IntRange(1, MOST_IPUS), metavar="N", help="Chips.")
@click.option("--json", "as_json", is_flag=True, help="Print Device.get_ipu_info() as JSON.")
def command(target: str, ipus: int | None, as_json: bool) -> None:
    """Describe the IPUs that this machine stands in for."""
    try:
        info = Device(ipus, target=target).get_ipu_info()
    except GraphError as error:
        raise click.UsageError(str(error)) from None
    workers = f"{info['workers_per_tile']} worker{'s' * (info['workers_per_tile'] > 1)}"
    rows = {
        "target": f"{info['target']}, simulated on this machine's cores",
        "IPUs": f"{info['num_ipus']}, of up to {info['max_ipus']}",
        "tiles": f"{info['num_tiles']:,}, with {info['tiles_per_ipu']:,} on each IPU",
        "each tile": f"{format_size(info['tile_memory'])}, and {workers}",
        "memory": format_size(info["memory"]),
        "host threads": info["threads"],
    }
    table = "\n".join(f"{name:14}{text}" for name, text in rows.items())
    click.echo(json.dumps(info, indent=2) if as_json else table)
