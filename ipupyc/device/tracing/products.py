"""Matrix products, and the functions that are made of them."""

from __future__ import annotations

import math
import string
from typing import Any

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import INT
from ipupyc.device.tracing.arrays import TRACED, Traced, axes_of, traced, traces


def product(left: Any, right: Any, selects: bool = False) -> Any:
    """Of two stacks of matrices. With `selects`, `left` holds ones for the rows to add up."""
    dtype = right.dtype if selects else np.result_type(left.dtype, right.dtype)
    stack = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    (rows, depth), columns = left.shape[-2:], right.shape[-1]
    if not depth:
        return np.zeros_like(left, dtype, shape=(*stack, rows, columns))
    if stack and right.ndim == 2:
        tall = left.reshape(math.prod(stack) * rows, depth)
        return product(tall, right, selects).reshape(*stack, rows, columns)
    wide = dtype if dtype.kind == "f" or dtype.itemsize > 2 else INT
    operands = [
        np.broadcast_to(each.astype(wide), stack + each.shape[-2:]) for each in (left, right)
    ]
    inputs = [traced(each)._node for each in operands]
    shape = (*stack, rows, columns)
    return Traced(nodes.derived("product", inputs, shape, wide, selects)).astype(dtype)


@traces("matmul")
def matmul(first: Any, second: Any) -> Any:
    a, b = traced(first), traced(second)
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} do not make a matrix product")
    result = product(a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b)
    return result.squeeze((-2,) * (a.ndim == 1) + (-1,) * (b.ndim == 1))


@traces("tensordot")
def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    a, b = traced(a), traced(b)
    if isinstance(axes, int | np.integer):
        axes = list(range(-axes, 0)), list(range(axes))
    of_a, of_b = axes_of(axes[0], a.ndim), axes_of(axes[1], b.ndim)
    summed = [a.shape[axis] for axis in of_a]
    if summed != [b.shape[axis] for axis in of_b]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} differ in the axes to be summed")
    count, depth = len(summed), math.prod(summed)
    a = np.moveaxis(a, of_a, list(range(-count, 0)))
    b = np.moveaxis(b, of_b, list(range(count)))
    rows, columns = a.shape[: a.ndim - count], b.shape[count:]
    result = product(a.reshape(math.prod(rows), depth), b.reshape(depth, math.prod(columns)))
    return result.reshape(rows + columns)


@traces("dot")
def dot(a: Any, b: Any) -> Any:
    a, b = traced(a), traced(b)
    if not a.ndim or not b.ndim:
        return a * b
    return matmul(a, b) if b.ndim <= 2 else tensordot(a, b, (-1, -2))


@traces("inner")
def inner(a: Any, b: Any) -> Any:
    return tensordot(a, b, (-1, -1)) if np.ndim(a) and np.ndim(b) else a * b


TRACED["outer"] = lambda a, b: traced(a).reshape(-1, 1) * traced(b).ravel()
TRACED["vdot"] = lambda a, b: matmul(traced(a).ravel(), traced(b).ravel())


@traces("einsum")
def einsum(subscripts: str, *operands: Any, optimize: Any = False, dtype: Any = None) -> Any:
    """Contracts the operands from left to right."""
    arrays = [traced(each) for each in operands]
    if not isinstance(subscripts, str):
        raise TypeError("numpy.einsum needs its subscripts as a string in a model")
    np.einsum(subscripts, *(np.ones((1,) * each.ndim) for each in arrays))  # Checks the string.
    terms, wanted = _spelled_out(subscripts, [each.ndim for each in arrays])
    dtype = dtype or np.result_type(*(each.dtype for each in arrays))
    result, letters = _without_repeats(arrays[0].astype(dtype, copy=False), terms[0])
    for index in range(1, len(arrays)):
        other, its_letters = _without_repeats(arrays[index].astype(dtype), terms[index])
        needed = wanted + "".join(terms[index + 1 :])
        result, letters = _contracted(result, letters, other, its_letters, needed)
    return _arranged(result, letters, wanted)


def _spelled_out(subscripts: str, ranks: list[int]) -> tuple[list[str], str]:
    """Each operand's letters and the result's, with spare letters in place of ellipses."""
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    hidden = [rank - len(term.replace("...", "")) for term, rank in zip(terms, ranks, strict=True)]
    spare = "".join(each for each in string.ascii_letters if each not in given)[: max(hidden)]
    if not arrow:
        wanted = "..." + "".join(sorted(c for c in given if c.isalpha() and given.count(c) == 1))
    terms = [
        term.replace("...", spare[len(spare) - count :])
        for term, count in zip(terms, hidden, strict=True)
    ]
    return terms, wanted.replace("...", spare)


def _without_repeats(array: Any, letters: str) -> tuple[Any, str]:
    for letter in dict.fromkeys(letters):
        while letters.count(letter) > 1:
            first, last = letters.index(letter), letters.rindex(letter)
            if array.shape[first] != array.shape[last]:
                raise ValueError(f"the axes named '{letter}' differ in shape {array.shape}")
            array = np.diagonal(array, 0, first, last)
            letters = letters[:first] + letters[first + 1 : last] + letters[last + 1 :] + letter
    return array, letters


def _arranged(array: Any, letters: str, wanted: str) -> Any:
    """Sum over the letters that are not wanted, and put the others in order."""
    if unwanted := tuple(axis for axis, letter in enumerate(letters) if letter not in wanted):
        array = array.sum(unwanted, array.dtype)
    left = [letter for letter in letters if letter in wanted]
    return array.transpose([left.index(letter) for letter in wanted])


def _contracted(a: Any, of_a: str, b: Any, of_b: str, needed: str) -> tuple[Any, str]:
    lengths: dict[str, int] = {}
    for letter, length in zip(of_a + of_b, a.shape + b.shape, strict=True):
        if length != 1 and lengths.get(letter, 1) not in (1, length):
            raise ValueError(f"the axes named '{letter}' differ in shapes {a.shape} and {b.shape}")
        lengths[letter] = lengths.get(letter, 1) if length == 1 else length
    stack = "".join(each for each in of_a if each in of_b and each in needed)
    summed = "".join(each for each in of_a if each in of_b and each not in needed)
    rows = "".join(each for each in of_a if each not in of_b and each in needed)
    columns = "".join(each for each in of_b if each not in of_a and each in needed)

    def matrices(array: Any, letters: str, down: str, across: str) -> Any:
        array = np.broadcast_to(array, [lengths[each] for each in letters])
        groups = [*stack, down, across]
        shape = [math.prod(lengths[each] for each in group) for group in groups]
        return _arranged(array, letters, stack + down + across).reshape(shape)

    result = product(matrices(a, of_a, rows, summed), matrices(b, of_b, summed, columns))
    letters = stack + rows + columns
    return result.reshape([lengths[each] for each in letters]), letters
