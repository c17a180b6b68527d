"""Resident arrays, streamed batches, and the options of gradients."""

import copy
import runpy
from pathlib import Path

import numpy as np
import pytest

import ipupyc

random = np.random.default_rng(0)


def test_a_step_updates_residents(device):
    a, b, count = device.resident([1.0, 2.0]), device.resident([10.0, 20.0]), device.resident(0)

    def step(x):
        old = a.copy()
        a[...] = b[::-1]
        b.assign(old)
        b[0] += x
        count[...] += 1
        return old

    compiled = device.compile_model(step, 0.0)
    assert a.tolist() == [1, 2]
    assert [compiled(0.5).tolist() for _ in range(2)] == [[1, 2], [20, 10]]
    assert (a.numpy().tolist(), b.numpy().tolist(), int(count)) == ([2, 1.5], [20.5, 10], 2)


@pytest.mark.parametrize("is_resident", [True, False])
def test_state_that_is_kept_by_rebinding_is_refused(device, is_resident):
    state = {"w": device.resident(np.zeros(3)) if is_resident else np.zeros(3)}

    def step(x):
        state["w"] = state["w"] - x
        return state["w"].sum()

    with pytest.raises(ipupyc.CompileError, match=r'(?s)earlier call.*state\["w"\] - x.*w -= '):
        device.compile_model(step, np.ones(3))


def test_an_activation_may_be_kept_within_a_call(device):
    kept = {}

    def model(x):
        kept["hidden"] = x + 1
        return kept["hidden"] * 2

    assert device.compile_model(model, np.ones(2))(np.arange(2.0)).tolist() == [2, 4]


@pytest.mark.parametrize("recompute", [False, True])
def test_a_function_that_keeps_nothing_is_called_once(device, recompute):
    w, calls = device.resident(np.ones(3)), []

    def step(x):
        calls.append(None)
        gradient = ipupyc.grad(lambda w: np.tanh(x.T @ x @ w)[1:].sum(), recompute=recompute)
        w[...] -= gradient(w)
        return x[x > 0].sum()

    device.compile_model(step, np.ones((2, 3)))
    assert len(calls) == 1


def test_residents_stay_on_the_tiles(device, monkeypatch):
    total = device.resident(np.zeros(5))
    compiled = device.optimize_model(lambda x: total.assign(total + x), np.ones(5))
    compiled(np.ones(5))
    with monkeypatch.context() as patch:
        patch.delattr("ipupyc.Engine.write_tensor")
        patch.delattr("ipupyc.Engine.read_tensor")
        compiled(np.ones(5))
        device.stream_model(compiled, np.ones((3, 5)))
    device.finalize()
    assert total.numpy().tolist() == [5] * 5


def test_models_and_the_host_share_a_resident(device):
    w = device.resident(np.arange(4.0))

    def double(w):
        w *= 2

    doubled, summed = device.compile_model(double, (w,)), device.compile_model(w.sum, ())
    assert summed() == 6
    doubled(w)
    assert summed() == 12 == w.sum() == np.ones(4) @ w
    w[0] = 100
    w += 1
    doubled(w)
    assert summed() == 232 == copy.deepcopy(w).sum()
    with pytest.raises(ipupyc.GraphError, match="must be the resident array"):
        doubled(np.ones(4))
    with pytest.raises(ipupyc.GraphError, match="cannot assign"):
        w.assign(np.ones(5))
    with pytest.raises(ValueError, match="read-only"):
        w.reshape(2, 2)[0] = 1


def test_a_failed_step_changes_no_resident(device):
    table = device.resident(np.eye(3))

    def step(row):
        table[...] += 1
        return table[row]

    compiled = device.compile_model(step, 0)
    with pytest.raises(ipupyc.TileError):
        compiled(3)
    assert compiled(1).tolist() == [1, 2, 1]


def test_streaming_is_executing_each_batch_in_turn(device):
    total = device.resident(np.zeros(3))

    def step(x, is_counted):
        total[...] += x * is_counted
        return total, x.argmax()

    compiled = device.compile_model(step, (np.ones(3), True))
    x, flags = random.integers(99, size=(7, 3)), np.arange(7) % 3 > 0
    totals, largest = device.stream_model(compiled, (x, flags))
    np.testing.assert_array_equal(totals, np.cumsum(x * flags[:, None], 0))
    np.testing.assert_array_equal(largest, x.argmax(1), strict=True)
    assert device.stream_model(compiled, (x[:0], flags[:0]))[0].shape == (0, 3)
    with pytest.raises(ipupyc.GraphError, match=r"a stack of 7 batches has shape \(7,\)"):
        device.stream_model(compiled, (x, flags[:6]))


def test_gradients_of_nested_arguments(device):
    def loss(layers, x):
        return (layers["w"] * x).sum() ** 2, {"x": x}

    def model(layers, x):
        inner = ipupyc.grad(lambda y: (x * y).sum())(x)
        return ipupyc.value_and_grad(loss, (0, -1), has_aux=True)(layers, x), inner

    inputs = {"w": np.array([1.0, 2.0]), "unused": [np.ones(1)]}, np.array([3.0, 4.0])
    ((value, aux), (by_layers, by_x)), inner = device.compile_model(model, inputs)(*inputs)
    assert value == 121 and aux["x"].tolist() == inner.tolist() == [3, 4]
    assert by_layers["w"].tolist() == [66, 88] and by_layers["unused"][0].tolist() == [0]
    assert by_x.tolist() == [22, 44]


@pytest.mark.parametrize(
    "compile_model", [ipupyc.Device.compile_model, ipupyc.Device.optimize_model]
)
def test_recomputing_saves_memory_and_changes_nothing(compile_model):
    def loss(w, x):
        for _ in range(36):
            x = np.tanh(x @ w)
        return (x * x).mean()

    inputs = np.linalg.qr(random.normal(size=(6, 6)))[0], random.normal(size=(500, 6))
    with ipupyc.Device(1, tiles_per_ipu=1, tile_memory=2**21) as device:
        kept, recomputed = (
            compile_model(device, ipupyc.grad(loss, recompute=flag), inputs)
            for flag in (False, True)
        )
        np.testing.assert_array_equal(recomputed(*inputs), kept(*inputs))
    assert recomputed.plan.total_bytes < 0.7 * kept.plan.total_bytes
    assert recomputed.plan.compute_sets > kept.plan.compute_sets


def test_mixed_precision_keeps_small_updates():
    results = {}
    for precision in "float16", "mixed":
        with ipupyc.Device(precision=precision, tiles_per_ipu=2) as device:
            w = device.resident(np.ones(4))

            def step(w, x):
                w -= 1e-4 * ipupyc.grad(np.dot)(w, x)

            device.stream_model(device.compile_model(step, (w, np.ones(4))), (w, np.ones((100, 4))))
            results[precision] = w[0]
    assert results == {"float16": 1, "mixed": pytest.approx(0.99, abs=1e-5)}


def test_the_sample_learns_as_numpy_does():
    sample = runpy.run_path(str(Path(__file__).parents[2] / "samples" / "training" / "main.py"))
    losses, accuracy = sample["train_on_tiles"]()
    np.testing.assert_allclose(losses, sample["train_in_numpy"](), atol=1e-4)
    assert losses[-20:].mean() < losses[0] / 10 and accuracy > 0.97
