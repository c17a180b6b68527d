"""Models give NumPy's results, and their gradients agree with finite differences."""

import math
from pathlib import Path

import numpy as np
import pytest

import ipupyc
from ipupyc.device.trees import leaves

LINES = Path(__file__).with_name("expressions.txt").read_text().splitlines()
EXPRESSIONS = [line for line in LINES if line and not line.startswith("#")]

random = np.random.default_rng(5)
FLOATS = [random.normal(size=shape).astype("float32") for shape in ((3, 4), (3, 4), 4, (2, 3, 4))]
OTHERS = [np.array([2, 0, -1]), random.random((3, 4)) < 0.7]
W = random.normal(size=(4, 5))

pytestmark = pytest.mark.filterwarnings("ignore:divide by zero")


def model_of(line):
    statements, _, result = line.rpartition(";")
    names = {"np": np, "w": W}
    exec(f"def model(x, y, v, t, n, m): {statements or 'pass'}; return {result}", names)
    return names["model"]


def assert_like_numpy(results, expected, tolerance=1e-5):
    for result, wanted in zip(leaves(results), leaves(expected), strict=True):
        assert result.shape == wanted.shape
        assert result.dtype == ("float32" if wanted.dtype == "float64" else wanted.dtype)
        np.testing.assert_allclose(result, wanted, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("line", EXPRESSIONS)
def test_results(device, line):
    model, inputs = model_of(line), (*FLOATS, *OTHERS)
    results = device.execute_model(device.compile_model(model, inputs), inputs)
    assert_like_numpy(results, model(*inputs))
    optimised = device.execute_model(device.optimize_model(model, inputs), inputs)
    for result, plain in zip(leaves(optimised), leaves(results), strict=True):
        np.testing.assert_array_equal(result, plain, strict=True)


@pytest.mark.parametrize("line", EXPRESSIONS[::4])
def test_results_from_the_smallest_blocks_in_halves(monkeypatch, line):
    for module in "maps", "products":
        monkeypatch.setattr(f"ipupyc.device.lowering.{module}._GRAIN", 2)
    model, inputs = model_of(line), (*FLOATS, *OTHERS)
    with ipupyc.Device(2, "float16", 0.001, True, tiles_per_ipu=3, tile_memory=2**16) as device:
        results = device.optimize_model(model, inputs)(*inputs)
    for result, wanted in zip(leaves(results), leaves(model(*inputs)), strict=True):
        np.testing.assert_allclose(result * 1.0, wanted * 1.0, rtol=0.06, atol=0.06)


def finite_differences(function, arrays, step=1e-4):
    arrays = [each.astype(float) for each in arrays]
    slopes = [np.zeros_like(each) for each in arrays]
    for array, slope in zip(arrays, slopes, strict=True):
        for index in np.ndindex(array.shape):
            for sign in 1, -1:
                array[index] += sign * step
                slope[index] += sign * function(*arrays) / (2 * step)
                array[index] -= sign * step
    return slopes


@pytest.mark.parametrize("line", EXPRESSIONS)
def test_gradients(device, line):
    def loss(x, y, v, t, n=OTHERS[0], m=OTHERS[1]):
        total = x.sum()
        for result in leaves(model_of_line(x, y, v, t, n, m)):
            total = total + (result * np.cos(np.arange(result.size)).reshape(result.shape)).sum()
        return total

    model_of_line, inputs = model_of(line), (*FLOATS, *OTHERS)
    gradients = device.optimize_model(ipupyc.grad(loss, (0, 1, 2, 3)), inputs)(*inputs)
    assert_like_numpy(gradients, finite_differences(loss, FLOATS), 5e-3)


SPECIAL = np.array(
    [0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 2.5, 3, -3, 100, -100, 800, -800, 1e-30, 3e38, -3e38]
    + [np.inf, -np.inf, np.nan],
    "float32",
)
UNARY = """negative absolute sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos
arctan sinh cosh tanh arcsinh arccosh arctanh sign floor ceil trunc rint square reciprocal isnan
isinf isfinite logical_not nan_to_num""".split()
BINARY = """add subtract multiply divide power floor_divide remainder maximum minimum fmax fmin
hypot arctan2 logaddexp copysign heaviside less less_equal greater equal not_equal
logical_and isclose""".split()


@pytest.mark.parametrize("name", UNARY + BINARY)
def test_infinities_and_nans(device, name):
    function = getattr(np, name)
    inputs = (SPECIAL,) if name in UNARY else (SPECIAL[:, None], SPECIAL)
    with np.errstate(all="ignore"):
        expected = function(*inputs)
    result = device.compile_model(lambda *each: function(*each), inputs)(*inputs)
    np.testing.assert_allclose(result, expected, rtol=1e-6, atol=1e-37, strict=True)


def test_nans_in_reductions_and_selections(device):
    def model(x, rows):
        return x.max(1), x.min(0), x.argmax(1), x.sum(0), x[rows], x.cumsum(1)

    inputs = (
        np.array([[1, np.nan, 3], [-np.inf, 0, np.inf], [2, 2, 1]], "float32"),
        np.array([2, 1]),
    )
    with np.errstate(all="ignore"):
        assert_like_numpy(device.compile_model(model, inputs)(*inputs), model(*inputs))


def test_ufuncs_of_scipy(device):
    special = pytest.importorskip("scipy.special")
    x = FLOATS[0]

    def model(x):
        return special.erf(x).sum() + special.expit(x).sum()

    value, gradient = device.compile_model(ipupyc.value_and_grad(model), x)(x)
    assert math.isclose(value, model(x), rel_tol=1e-5)
    assert_like_numpy([gradient], finite_differences(model, [x]), 1e-4)


def random_model(seed):
    """Each step combines earlier arrays, whose lengths do not divide evenly among tiles."""

    def model(*inputs):
        random, arrays = np.random.default_rng(seed), list(inputs)
        for _ in range(10):
            a = arrays[random.integers(max(len(arrays) - 4, 0), len(arrays))]
            axis, length = random.integers(a.ndim), random.choice([1, 7, 33, 70])
            same = [each for each in arrays if each.shape == a.shape]
            b = same[random.integers(len(same))]
            weights = random.normal(size=(a.shape[-1], length)) / math.sqrt(a.shape[-1])
            match random.integers(8):
                case 0:
                    new = np.tanh(a @ weights)
                case 1:
                    new = np.tanh(a.swapaxes(-1, -2) @ b / a.shape[-2])
                case 2:
                    new = a * b - np.maximum(b, 0.25)
                case 3:
                    new = a - a.mean(axis, keepdims=True) + b.max(axis, keepdims=True)
                case 4:
                    new = np.where(a.sum() > 1e9, b, a)
                case 5:
                    new = a.transpose(random.permutation(a.ndim))
                case 6:
                    new = a.T.reshape(a.shape)
                case _:
                    new = np.concatenate([a, np.flip(b, axis)], axis)[..., ::2]
            arrays.append(new)
        return arrays[-4:]

    return model


@pytest.mark.parametrize("seed", range(12))
def test_random_models(seed):
    random = np.random.default_rng(seed)
    inputs = [random.uniform(-1, 1, shape) for shape in ((67, 45), (3, 29, 37))]
    model, proportion = random_model(seed), random.choice([0.02, 0.1, 0.6])
    options = {"tiles_per_ipu": int(random.integers(1, 9)), "tile_memory": 256 * 1024, "threads": 1}
    with ipupyc.Device(memory_proportion=proportion, **options) as device:
        compile_model = device.optimize_model if seed % 2 else device.compile_model
        assert_like_numpy(compile_model(model, inputs)(*inputs), model(*inputs), 1e-4)
