"""The device, the effect of each option, and what it says of a model that it cannot run."""

import contextlib
import json
import math
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import ipupyc
from ipupyc import Device
from ipupyc.device import fitting

SMALL = {"tiles_per_ipu": 8, "tile_memory": 128 * 1024, "threads": 1}
random = np.random.default_rng(0)


def weights(*shape):
    return (random.normal(size=shape) / math.sqrt(shape[0])).astype("float32")


def run(model, *inputs, **options):
    with Device(**SMALL | options) as device:
        compiled = device.compile_model(model, inputs)
        return device.execute_model(compiled, inputs), compiled.plan


def test_a_network_on_two_ipus():
    w1, b1, w2, b2 = weights(784, 512), weights(512), 4 * weights(512, 10), weights(10)

    def network(x):
        scores = np.maximum(x @ w1 + b1, 0) @ w2 + b2
        powers = np.exp(scores - scores.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    with Device(num_ipus=2) as device:
        compiled = device.compile_model(network, (np.zeros((13, 784), "float32"),))
        for batch in 13, 1, 0, 7, 257, 1:
            x = random.normal(size=(batch, 784)).astype("float32")
            result = device.execute_model(compiled, (x,))
            np.testing.assert_allclose(result, network(x), rtol=0, atol=1e-5, strict=True)
    first, second = compiled.plan.vertices_by_ipu
    assert abs(first - second) < 0.1 * first
    assert compiled.plan.max_tile_bytes < w1.nbytes / 10


def test_every_batch_size_gets_the_same_model(device):
    w, total, calls = np.ones((3, 2)), device.resident(0.0), []

    def step(x, labels, scale):
        calls.append(len(x))
        total[...] += scale * (x @ w)[np.arange(len(x)), labels].sum()

    def batch(*shape):
        return np.ones((*shape, 3)), np.ones(shape, int)

    compiled = device.compile_model(step, (*batch(4), 1.0))
    for size in 4, 2, 4, 2:
        compiled(*batch(size), 1.0)
    device.stream_model(compiled, (*batch(5, 2), np.ones(5)))
    assert total == 3 * 22 and calls == [4, 4, 2]
    with pytest.raises(ipupyc.GraphError, match=r"for \(4, 3\), and cannot take that batch size"):
        compiled(batch(2)[0], batch(4)[1], 1.0)
    w[0] = 2
    with pytest.raises(ipupyc.GraphError, match="weights or random numbers have changed"):
        compiled(*batch(3), 1.0)


def test_a_loop_over_rows_costs_only_the_rows(device):
    def loss(x):
        out = np.zeros_like(x)
        for row in range(len(x)):
            out[row] = np.tanh(x[row] + out[row - 1])
        return out.sum()

    short, long = (
        device.optimize_model(ipupyc.grad(loss), np.ones((rows, 512))).plan for rows in (10, 40)
    )
    assert sum(long.vertices_by_ipu) < 4.5 * sum(short.vertices_by_ipu)


def test_python_numbers_take_the_dtype_of_arrays(device):
    def model(halves, counts, rate, factor, start):
        same = start
        start += 1
        return halves * (rate / 2), counts * factor, same

    inputs = np.ones(2, "float16"), np.array([200], "uint8"), 0.5, 2, np.array(1.0, "float32")
    for result, expected in zip(
        device.compile_model(model, inputs)(*inputs), model(*inputs), strict=True
    ):
        np.testing.assert_array_equal(result, expected, strict=True)


def test_a_batch_of_thousands():
    w, x = weights(20, 9), weights(4999, 20)
    result, _ = run(lambda x: (x @ w, x.T @ x, x.mean(0)), x)
    for each, expected in zip(result, (x @ w, x.T @ x, x.mean(0)), strict=True):
        np.testing.assert_allclose(each, expected, atol=1e-5)


def test_precisions():
    w, x = weights(200, 30), weights(8, 200) * 3

    def model(x):
        return x @ w + 1000

    def half(array):
        return array.astype("float16").astype(float)

    single, mixed, narrow = (run(model, x, precision=p) for p in ("float32", "mixed", "float16"))
    assert [each[0].dtype for each in (single, mixed, narrow)] == ["float32", "float32", "float16"]
    np.testing.assert_allclose(single[0], x.astype(float) @ w + 1000, rtol=0, atol=4e-5)
    np.testing.assert_allclose(mixed[0], half(x) @ half(w) + 1000, rtol=0, atol=4e-5)
    np.testing.assert_array_equal(narrow[0], half(half(half(x) @ half(w)) + 1000))
    assert abs(mixed[0] - single[0]).max() > 2e-4
    assert single[1].weight_bytes == w.nbytes
    assert mixed[1].weight_bytes == narrow[1].weight_bytes == w.nbytes / 2


def test_halves_are_summed_and_compared_without_surprises():
    x = np.full(100_000, 0.9, "float32")
    (mean, matches), _ = run(lambda x: (x.mean(), (x == 0.9).all()), x, precision="float16")
    assert mean == np.float16(0.9) and matches


@pytest.mark.parametrize(
    ("precision", "half_partials", "expected"),
    [
        ("float16", False, 2148),
        ("float16", True, 2048),
        ("mixed", False, 2148),
        ("mixed", True, 2048),
        ("float32", True, 2148),
    ],
)
def test_partial_sums(precision, half_partials, expected):
    """Halves from 2,048 on are 2 apart, so small terms are lost."""
    x = np.array([2048, 0, 0, 0] + [0.125] * 800)
    options = {"precision": precision, "enable_half_partials": half_partials}
    assert run(lambda x: x @ np.ones(len(x)), x, **options)[0] == expected


@pytest.mark.parametrize("precision", ["float32", "float16"])
def test_memory_proportion_bounds_the_temporaries_of_a_product(precision):
    a, b = weights(150, 130), weights(130, 140)
    options = {"precision": precision, "tiles_per_ipu": 4, "tile_memory": 512 * 1024}
    plans = []
    for proportion in 0.9, 0.05, 0.02:
        result, plan = run(np.matmul, a, b, memory_proportion=proportion, **options)
        np.testing.assert_allclose(result, a @ b, atol=1e-6 if precision == "float32" else 1e-3)
        assert 0 < plan.product_bytes <= proportion * plan.tile_memory
        plans.append(plan)
    assert plans[0].max_tile_bytes > 1.3 * plans[1].max_tile_bytes
    assert plans[0].compute_sets < plans[1].compute_sets < plans[2].compute_sets
    with pytest.raises(ipupyc.TileMemoryError, match="try a larger memory_proportion"):
        run(np.matmul, a, b, num_ipus=1, memory_proportion=1e-4, **options)


def test_compile_only_plans_without_tiles(monkeypatch):
    w, x = weights(300, 200), weights(5, 300)
    _, plan = run(lambda x: np.tanh(x @ w), x)
    monkeypatch.delattr("ipupyc.host.engine.TileArray")
    with Device(compile_only=True, **SMALL) as device:
        compiled = device.compile_model(lambda x: np.tanh(x @ w), (x,))
        assert str(compiled.plan) == str(plan) and "weights          234.4 KiB" in str(plan)
        with pytest.raises(ipupyc.GraphError, match="compile_only=True"):
            device.execute_model(compiled, (x,))


def test_a_model_takes_the_ipus_that_it_needs():
    w, x = weights(700, 780), weights(2, 700)
    with Device(**SMALL) as device:
        assert device.get_ipu_count() == 1
        compiled = device.compile_model(lambda x: x @ w, (x,))
        np.testing.assert_allclose(compiled(x), x @ w, atol=1e-5)
        assert device.get_ipu_count() == compiled.plan.num_ipus == 4
    for count in 1, 3:
        with pytest.raises(ipupyc.TileMemoryError, match="try num_ipus=4, where it fits"):
            run(lambda x: x @ w, x, num_ipus=count)
    with pytest.raises(ipupyc.TileMemoryError, match="up to 64; .*smaller batch\n.*3.6 TiB"):
        Device().compile_model(lambda x: x[:, None] * x, np.zeros(10**6))


def test_a_full_tile_has_room_for_the_vertices_python(monkeypatch):
    def model(x, n):
        h = np.tanh(x @ x.T) / x.sum()
        return np.exp(h) ** h + np.log(h) + np.sin(h) + np.floor(h), x[n], n @ n, x.astype("f2") > 0

    def compile_with_no_room_to_spare(graph, programs, heap_bytes):
        spare = graph.target.tile_memory - heap_bytes - plan.max_tile_bytes
        graph.set_tile_mapping(graph.add_variable("uint8", spare), 0)
        return ipupyc.compile_graph(graph, programs)

    inputs, options = (np.ones((2, 2)), np.arange(2)), {"tiles_per_ipu": 1, "tile_memory": 65536}
    expected, plan = run(model, *inputs, **options)
    monkeypatch.setattr(fitting, "compile_graph", compile_with_no_room_to_spare)
    np.testing.assert_equal(run(model, *inputs, **options)[0], expected)
    with pytest.raises(ipupyc.TileMemoryError, match="at least 64 KiB, but these have 32 KiB"):
        Device(target="epiphany3").compile_model(model, inputs)


def test_optimising_folds_constants_and_fuses_steps(device):
    def model(x):
        scale = np.sqrt(np.ones_like(x).sum(1, keepdims=True)) / 2
        return (np.tanh(x * scale + 1) * np.tanh(x * scale + 1) * 1).sum(0)

    x = weights(6, 4)
    plain, optimised = device.compile_model(model, x), device.optimize_model(model, x)
    assert device.optimize_model(plain, x[:2])(x[:2]).shape == (4,)
    assert (plain.plan.compute_sets, optimised.plan.compute_sets) == (12, 1)
    np.testing.assert_array_equal(optimised(x), plain(x))


def test_forms_of_inputs_and_results(device):
    def model(layers, x, scale=1.0):
        return {"y": [x @ layers["w"] * scale, None], "count": 3}

    layers, x = {"w": weights(2, 3), "unused": weights(4)}, [[1, 2], [3, 4]]
    compiled = device.compile_model(model, (layers, x, 0.0))
    expected = 2 * np.array(x) @ layers["w"]
    for result in (
        compiled(layers, x, 2),
        device.execute_model(
            compiled, {"scale": 2.0, "x": np.asfortranarray(x, ">i2"), "layers": layers}
        ),
    ):
        assert result["count"] == 3 and result["y"][1] is None
        np.testing.assert_allclose(result["y"][0], expected, rtol=1e-6)


def test_weights_are_copied_when_they_are_used(device):
    w = np.ones(3)

    def model(x):
        x = x * w
        w[:] = 2
        return x + w

    compiled = device.compile_model(model, np.zeros(3))
    w[:] = 100
    assert compiled(np.arange(3)).tolist() == [2, 3, 4]


def test_large_weights_are_not_copied_to_be_refused():
    w = np.zeros((16384, 16384), "float32")
    tracemalloc.start()
    try:
        with pytest.raises(ipupyc.TileMemoryError, match="try num_ipus=2, where it fits"):
            Device(1, tiles_per_ipu=12, tile_memory=2**26).compile_model(lambda x: x @ w[:], w[0])
        assert tracemalloc.get_traced_memory()[1] < w.nbytes / 10
    finally:
        tracemalloc.stop()

    def change_weights(x):
        x = x @ w[1:].T
        w[1] = 1

    with pytest.raises(ValueError, match="read-only"):
        Device().compile_model(change_weights, w[0])
    assert w.flags.writeable


def test_life_of_a_device():
    device = Device(2, "float16", 0.5, True, False, **SMALL)
    device.initialize()
    info = device.get_ipu_info()
    assert (info["num_ipus"], info["tiles_per_ipu"], info["memory"]) == (2, 8, 2 * 1024**2)
    compiled = device.compile_model(np.negative, 1.0)
    with pytest.raises(ipupyc.GraphError, match="another device"):
        Device().execute_model(compiled, 1.0)
    device.finalize()
    device.finalize()
    with pytest.raises(ipupyc.GraphError, match="finalized; compile it again"):
        compiled(1.0)
    with pytest.raises(ipupyc.GraphError, match=r"call initialize\(\)"):
        device.compile_model(np.negative, 1.0)
    with device:
        assert device.compile_model(np.negative, 1.0)(2.0) == -2


def test_the_default_device(device):
    assert ipupyc.get_default_device() is ipupyc.get_default_device()
    ipupyc.set_default_device(device)
    try:
        assert ipupyc.get_default_device() is device
        assert ipupyc.grad(ipupyc.grad(lambda x: x**3))(2.0) == 12
    finally:
        ipupyc.set_default_device(None)
    assert ipupyc.get_default_device() is not device


def test_info():
    command = [sys.executable, "-m", "ipupyc", "info", "--ipus", "2"]
    assert "2,944, with 1,472 on each IPU" in subprocess.check_output(command, text=True)
    assert json.loads(subprocess.check_output([*command, "--json"])) == Device(2).get_ipu_info()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_ipus": 0}, "from 1 to 64, not 0"),
        ({"num_ipus": 65}, "from 1 to 64, not 65"),
        ({"precision": "float64"}, "precision is one of 'float32', 'float16', 'mixed'"),
        ({"memory_proportion": 60}, "at most 1, not 60"),
        ({"memory_proportion": float("nan")}, "above 0"),
        ({"compile_only": "no"}, "True or False"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(ipupyc.GraphError, match=message):
        Device(**options)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ((np.ones((2, 4)), 1), r"'x' has shape \(2, 4\), but the model was compiled for \(2, 3\)$"),
        ((np.ones(3), 1), r"'x' has shape \(3,\), but the model was compiled for \(2, 3\)$"),
        ((np.ones((2, 3)),), "missing a required argument: 'n'"),
        ((np.ones((2, 3)), 0.5), "'n' is float64, but the example was int64"),
        ((np.ones((2, 3)), 2**40), "holds int32, which cannot represent 1099511627776"),
        (("text", 1), "'x' is not usable"),
    ],
)
def test_wrong_inputs(device, inputs, message):
    compiled = device.compile_model(lambda x, n: x * n, (np.ones((2, 3)), 1))
    with pytest.raises(ipupyc.GraphError, match=message):
        device.execute_model(compiled, inputs)


def store_in_numpy(x): np.zeros(3)[0] = x.sum()  # noqa: E704  # fmt: skip


@pytest.mark.parametrize(
    ("model", "marked", "message"),
    [
        (lambda x: 1 if x.sum() > 0 else 2, "x.sum() > 0", "control flow cannot depend"),
        (lambda x: np.sort(x) + 1, "np.sort(x)", "numpy.sort is not supported"),
        (lambda x: x.tolist(), "x.tolist", ".tolist is not supported"),
        (lambda x: x[x > 0], "x[x > 0]", "shape depends on values"),
        (lambda x: math.exp(x.sum()), "math.exp(x.sum())", "cannot become a Python number"),
        (lambda x: np.asarray(x), "np.asarray(x)", "cannot become a NumPy array"),
        (lambda x: x.take(9, mode="wrap"), "x.take(9, mode", "the argument 'mode' of numpy.take"),
        (lambda x: len(x[x > 0]), "x[x > 0]", "shape depends on values"),
        (lambda x: x[x > 0] + x[x < 0], "x[x < 0]", "shape depends on values"),
        (lambda x: np.log(x + 1e-300), "x + 1e-300", "float32, where 1e-300 would become 0.0"),
        (lambda x: x.diagonal().fill(0), "fill(0)", "read-only"),
        (lambda x: setattr(x, "shape", 6), "setattr", "shape cannot be assigned"),
        (lambda x: [y := x.T + 1, y.reshape(6).fill(0), y + 2], "y + 2", "through a reshape"),
        (lambda x: 1 + x @ x, "x @ x", "shapes (2, 3) and (2, 3) do not make a matrix product"),
        (lambda x: x + x.T, "x + x.T", "cannot be broadcast"),
        (lambda x: x.max(2), "x.max(2)", "axis 2 is out of bounds"),
        (lambda x: x * 1j, "x * 1j", "not a complex"),
        (lambda x: x * [1, 2, 2**40], "x * [1, 2, 2**40]", "cannot represent 1099511627776"),
        (lambda x: ipupyc.grad(np.exp)(x), "ipupyc.grad(np.exp)(x)", "of one float, not of"),
        (store_in_numpy, "np.zeros(3)[0]", "cannot become a Python number"),
    ],
)
def test_refusals_point_at_the_users_line(device, model, marked, message):
    with pytest.raises(ipupyc.CompileError, match=re.escape(message)) as caught:
        device.compile_model(model, np.ones((2, 3)))
    at = caught.value.at
    assert (at.path, at.line) == (__file__, model.__code__.co_firstlineno)
    assert marked in at.line_text[at.column : at.column + at.length]


def test_a_models_own_exception_is_left_alone(device):
    def model(x):
        raise ValueError("mine")

    with pytest.raises(ValueError, match="^mine$"):
        device.compile_model(model, 1.0)


def test_a_model_cannot_catch_the_refusal_of_its_control_flow(device):
    def model(x):
        with contextlib.suppress(Exception):
            return x if x > 0 else -x
        return 0

    with pytest.raises(ipupyc.CompileError, match=r"control flow cannot.*\n.*if x > 0"):
        device.compile_model(model, 1.0)


def test_a_traced_array_cannot_outlive_its_model(device):
    kept = []
    device.compile_model(kept.append, 1.0)
    with pytest.raises(ipupyc.CompileError, match="kept from an earlier call"):
        device.compile_model(lambda x: x + kept[0], 1.0)


@pytest.mark.parametrize("compile_model", [Device.compile_model, Device.optimize_model])
def test_failures_on_the_tiles_point_at_the_users_line(device, compile_model):
    def model(x, index, count):
        picked = x[index] * 2
        return picked, count * 2**20

    compiled = compile_model(device, model, (np.ones(3), 0, 0))
    with pytest.raises(
        ipupyc.TileError, match=r"index 3 is out of bounds.*\n.*picked = x\[index\]"
    ):
        compiled(np.ones(3), 3, 0)
    with pytest.raises(ipupyc.TileError, match=r"32 bits.*\n.*count \* 2\*\*20"):
        compiled(np.ones(3), 0, 2**11)
    assert compiled(np.ones(3), -3, -(2**11)) == (2, -(2**31))
    with pytest.raises(ipupyc.TileError, match=r"not an integer.*\n.*2\*\*n"):
        compile_model(device, lambda n: 2**n, 1)(-1)


def test_the_examples_in_the_manual(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "device.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)
