"""Seeded programs of views, subscripts and assignments give NumPy's results and gradients."""

import numpy as np
import pytest

import ipupyc

X = np.random.default_rng(0).uniform(-1, 1, (4, 5, 3))
INDEXES = np.array([2, 0, -1])


def subscript(random, a, indexes):
    def item(length):
        start, stop = sorted(random.integers(0, length + 1, 2).tolist())
        choices = [slice(None), slice(start, None), slice(start, stop), slice(None, None, -2)]
        choices += [slice(stop, start, -1), slice(start, None, 2)]
        choices += [start % length, random.integers(-length, length, 3)] if length else []
        choices += [indexes, np.arange(3)] if length >= 3 else []
        return choices[random.integers(len(choices))]

    return (*map(item, a.shape[: random.integers(a.ndim + 1)]), ...)


def program(seed):
    def model(x, indexes):
        random = np.random.default_rng(seed)
        arrays = [x * 1, np.zeros_like(x)]
        for _ in range(16):
            a, b = (arrays[each] for each in random.integers(len(arrays), size=2))
            key = subscript(random, a, indexes)
            match random.integers(9):
                case 0 | 1:
                    arrays.append(a[key])
                case 2:
                    arrays.append(a.transpose(random.permutation(a.ndim)))
                case 3:
                    arrays.append(a.reshape(-1) if random.random() < 0.5 else a.ravel())
                case 4:
                    a[key] = np.sin(a[key] + b.sum()) * random.random(a[key].shape)
                case 5:
                    a[key] += random.random()
                case 6:
                    np.add.at(a, key, np.cos(a[key]))
                case 7:
                    a[a < 0.1234] *= 0.5
                case _:
                    arrays.append(np.tanh(a, out=np.zeros_like(a)))
        return arrays

    return model


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 6, 8, 9, 55])
def test_a_random_program(device, seed):
    model, direction = program(seed), np.cos(np.arange(X.size)).reshape(X.shape)

    def loss(x, indexes):
        return sum((each * each).sum() for each in model(x, indexes))

    def both(x, indexes):
        return model(x, indexes), ipupyc.grad(loss)(x, indexes)

    compile_model = device.optimize_model if seed % 2 else device.compile_model
    results, gradient = compile_model(both, (X, INDEXES))(X, INDEXES)
    for result, expected in zip(results, model(X, INDEXES), strict=True):
        np.testing.assert_allclose(result, expected, atol=1e-4)
    above, below = (loss(X + step * direction, INDEXES) for step in (1e-7, -1e-7))
    assert (gradient * direction).sum() == pytest.approx((above - below) / 2e-7, 1e-3, 1e-3)
