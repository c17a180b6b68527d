"""A streaming pipeline over two IPUs, with tiles set apart for input and output.

    host -> arriving -> [smooth, IPU 0] -> [summarise, IPU 1] -> leaving -> host

On each beat all four stages work at once, on four different frames. Then every frame moves up one.
`python main.py DIR` also writes a profile there.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

import ipupyc
from ipupyc.program import Copy, Execute, Parallel, Repeat, Sequence

CHANNELS, SAMPLES = 60, 256
WEIGHT = 0.125
IO_TILES = 4


def run_pipeline(
    next_frame: Callable[[], np.ndarray], frame_count: int, profile: str | None = None
) -> np.ndarray:
    """The least, middle and greatest smoothed value of each channel in each frame."""
    graph = ipupyc.Graph(ipupyc.Target("gc200", num_ipus=2, num_tiles=2 * (CHANNELS + IO_TILES)))
    graph.add_codelets(Path(__file__).with_name("vertex.cpp"))
    first, second = graph.target.tiles_on_ipu(0), graph.target.tiles_on_ipu(1)
    arriving, raw, smoothed, handed_on = (
        graph.add_variable("float32", (CHANNELS, SAMPLES), name)
        for name in ("arriving", "raw", "smoothed", "handed on")
    )
    summary, leaving = (
        graph.add_variable("float32", (CHANNELS, 3), n) for n in ("summary", "leaving")
    )
    graph.map_linearly(arriving, tiles=first[:IO_TILES])
    graph.map_linearly(leaving, tiles=second[:IO_TILES])

    smooth, summarise = graph.add_compute_set("smooth"), graph.add_compute_set("summarise")
    fields = {"samples": raw, "smoothed": smoothed, "weight": WEIGHT}
    graph.add_vertex_per_tile(smooth, "Smooth", fields, tiles=first[IO_TILES:])
    fields = {"samples": handed_on, "summary": summary}
    graph.add_vertex_per_tile(summarise, "Summarise", fields, tiles=second[IO_TILES:])
    frames = graph.add_host_to_device_fifo("frames", "float32", arriving.size)
    summaries = graph.add_device_to_host_fifo("summaries", "float32", leaving.size)

    stages = [Copy(frames, arriving), Execute(smooth), Execute(summarise), Copy(leaving, summaries)]
    links = [Copy(arriving, raw), Copy(smoothed, handed_on), Copy(summary, leaving)]

    def beat(number: int) -> Sequence:
        """While the pipeline fills and drains, some stages have no frame."""
        busy = slice(max(number - frame_count + 1, 0), number + 1)
        return Sequence(Parallel(*stages[busy]), *links[busy])

    delay = len(links)
    whole = Sequence(
        *map(beat, range(delay)),
        Repeat(max(frame_count - delay, 0), beat(delay)),
        *map(beat, range(max(frame_count, delay), frame_count + delay)),
    )
    results = np.empty((frame_count, CHANNELS, 3), "float32")
    with ipupyc.Engine(graph, whole, profile=profile) as engine:
        engine.connect_stream("frames", next_frame, prefetch=2)
        engine.connect_stream("summaries", results)
        engine.run()
    return results


if __name__ == "__main__":
    random = np.random.default_rng(0)
    swells = (10 * np.sin(number / 4) for number in range(24))
    signal = (swell + random.normal(size=(CHANNELS, SAMPLES)) for swell in swells)
    for number, frame in enumerate(run_pipeline(signal.__next__, 24, *sys.argv[1:2])):
        middle = frame[:, 1].mean()
        print(f"frame {number:2} {middle:6.2f} {' ' * round(2 * middle + 20)}*")
