"""Uses all that joins a graph's tiles to each other and to the host, and ends in an error."""

import sys
from pathlib import Path

import numpy as np

import ipupyc
from ipupyc import program

graph = ipupyc.Graph(ipupyc.Target(num_ipus=4, num_tiles=4))
graph.add_codelets(Path(__file__).with_name("tour.cpp"))
x = graph.add_variable("int32", (4,), "x")
graph.map_linearly(x)
graph.create_host_write("x", x)
graph.create_host_read("x", x)
feed = graph.add_host_to_device_fifo("feed", "int32", 4)
drain = graph.add_device_to_host_fifo("drain", "int32", 4)
rows = graph.add_remote_buffer("rows", "int32", 1, 3)


def execute(vertex_class, *pairs):
    step = graph.add_compute_set()
    for tile, element in pairs:
        graph.set_tile_mapping(graph.add_vertex(step, vertex_class, {"value": x[element]}), tile)
    return program.Execute(step)


show = program.PrintTensor("x", x)
lower = [execute("Decrement", (tile, tile)) for tile in range(4)]
programs = {
    "stream": program.Repeat(3, program.Sequence(program.Copy(feed, x), program.Copy(x, drain))),
    "pass": execute("Pass", *((tile, 3 - tile) for tile in range(4))),
    "loop": program.RepeatWhileTrue(show, x[2], execute("Decrement", (0, 2))),
    "switch": program.Switch(x[3], {1: lower[1], 4: lower[2]}, lower[0]),
    "parallel": program.Parallel(lower[0], lower[3]),
    "remote": program.Sequence(program.Copy(x[3], rows, x[3]), lower[3]),
    "abort": program.Sequence(show, program.Abort("the end"), lower[3]),
}


def log(batch):
    drained.append(batch.tolist())
    with open("log.txt", "a") as file:
        print(batch.tolist(), file=file)


def attempt(name, values):
    engine.write_tensor("x", values)
    try:
        engine.run(list(programs).index(name))
    except ipupyc.Error as error:
        print(name, type(error).__name__, getattr(error, "tile", None), error)
    print(name, engine.read_tensor("x"), flush=True)


drained = []
with ipupyc.Engine(graph, programs.values(), native=False) as engine:
    engine.connect_stream("feed", np.append(int(input()) + np.arange(4), [1, 2, 3, 4]))
    engine.connect_stream("drain", log)
    attempt("stream", [0, 0, 0, 0])
    print(drained)
    batches = iter(np.arange(40).reshape(10, 4))
    engine.connect_stream("feed", lambda: next(batches), prefetch=2)
    engine.connect_stream("drain", print)
    attempt("stream", [0, 0, 0, 0])
    attempt("pass", [1, 2, 0, 4])
    for name in ("pass", "loop", "switch", "parallel", "remote"):
        attempt(name, [1, 2, 3, 4])
    attempt("remote", [1, 2, 3, 2])
    print(engine.copy_from_remote_buffer("rows").tolist())
    with ipupyc.Engine(graph, show, native=False) as second:
        second.run()
    attempt("abort", [5, 6, 7, 8])
    sys.stdout.flush()
    engine.run(len(programs) - 1)
