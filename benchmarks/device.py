"""A 784-512-10 network on two IPUs: the time to compile and to execute it, beside NumPy's."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import ipupyc

random = np.random.default_rng(0)
W1, W2 = (random.standard_normal(shape, "float32") / 25 for shape in ((784, 512), (512, 10)))


def network(x: np.ndarray) -> np.ndarray:
    scores = np.maximum(x @ W1, 0) @ W2
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def milliseconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


if __name__ == "__main__":
    print("| Batch | Compile (ms) | Execute (ms) | NumPy (ms) | Execute / NumPy | Largest error |")
    print("|---|---|---|---|---|---|")
    with ipupyc.Device(num_ipus=2) as device:
        for batch in 1, 64, 1009, 4096:
            x = random.standard_normal((batch, 784), "float32")
            compiled = device.optimize_model(network, x)
            compiling = milliseconds(partial(device.optimize_model, network, x), 1)
            ours, theirs = (milliseconds(partial(each, x), 3) for each in (compiled, network))
            error = abs(compiled(x) - network(x)).max()
            figures = f"{compiling:,.0f} | {ours:,.1f} | {theirs:.2f} | {ours / theirs:.0f}"
            print(f"| {batch:,} | {figures} | {error:.0e} |")
