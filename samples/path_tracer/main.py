"""A path tracer with one row of the image on each tile, and four versions of its ray generator.

    python samples/path_tracer/main.py picture.png

It renders with each version, compares their results and speeds, and saves the first one's image.
"""

import argparse
import struct
import time
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ipupyc
from ipupyc import program

# Each vertex class of rays.cpp, with its element type in NumPy and in C++.
GENERATORS = {
    "OneWorker": ("float32", "float"),
    "SixWorkers": ("float32", "float"),
    "FourHalves": ("float16", "half"),
    "InPython": ("float32", "float"),
}
DEPTH = 1.5
TIMED_LAPS = 20


class Rendering(NamedTuple):
    pixels: np.ndarray
    directions: np.ndarray
    seconds_per_ray: float


def render(generator: str, width: int, height: int, samples: int) -> Rendering:
    dtype, number = GENERATORS[generator]
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=height))
    graph.add_codelets(Path(__file__).with_name("rays.cpp"))
    graph.add_codelets(Path(__file__).with_name("scene.cpp"))
    points = graph.add_variable(dtype, (height, 2, width), "points")
    directions = graph.add_variable(dtype, (height, 3, width), "directions")
    light = graph.add_variable("float32", (height, 3, width), "light")
    for tensor in (points, directions, light):
        graph.map_linearly(tensor)
    graph.create_host_read("directions", directions)
    graph.create_host_read("light", light.transpose(0, 2, 1))

    jitter, aim, trace = map(graph.add_compute_set, ["jitter", "aim", "trace"])
    for row in range(height):
        point = dict(zip(["x", "y"], points[row], strict=True))
        ray = dict(zip(["dx", "dy", "dz"], directions[row], strict=True))
        for vertex in (
            graph.add_vertex(jitter, f"Jitter<{number}>", {**point, "height": height / 3 - row}),
            graph.add_vertex(aim, generator, {**point, **ray, "depth": DEPTH}),
            graph.add_vertex(trace, f"Trace<{number}>", {**ray, "light": light[row]}),
        ):
            graph.set_tile_mapping(vertex, row)

    sample = program.Sequence(*map(program.Execute, [jitter, aim, trace]))
    programs = [program.Repeat(samples, sample), program.Repeat(TIMED_LAPS, program.Execute(aim))]
    with ipupyc.Engine(graph, programs) as engine:
        engine.run(0)
        start = time.perf_counter()
        engine.run(1)
        seconds = (time.perf_counter() - start) / (TIMED_LAPS * width * height)
        brightness = np.minimum(engine.read_tensor("light") / samples, 1) ** (1 / 2.2)
        pixels = np.rint(255 * brightness).astype("uint8")
        return Rendering(pixels, engine.read_tensor("directions").astype("float32"), seconds)


def as_png(pixels: np.ndarray) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        check = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", check)

    height, width, _ = pixels.shape
    header = chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)))
    return b"\x89PNG\r\n\x1a\n" + header + rows + chunk(b"IEND", b"")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("output", type=Path, nargs="?", default="picture.png")
    parser.add_argument("--width", type=int, default=480, help="a multiple of 8, up to 2,944")
    parser.add_argument("--samples", type=int, default=64, help="paths for each pixel")
    options = parser.parse_args()
    if options.width not in range(8, 2945, 8) or options.samples < 1:
        parser.error("the width must be a multiple of 8 up to 2,944, and the samples at least 1")

    print("generator   ns per ray   largest error in a ray   mean error in a pixel")
    first = None
    for generator in GENERATORS:
        result = render(generator, options.width, options.width // 2, options.samples)
        first = first or result
        ray_error = np.abs(result.directions - first.directions).max()
        pixel_error = np.abs(result.pixels.astype(int) - first.pixels).mean()
        print(
            f"{generator:10}  {result.seconds_per_ray * 1e9:10.1f}   {ray_error:22.1e}"
            f"   {pixel_error:14.2f} of 255"
        )
    options.output.write_bytes(as_png(first.pixels))
    print(f"wrote {options.output}")


if __name__ == "__main__":
    main()
