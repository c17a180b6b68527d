"""Declares a numeric type's binary operators, each with its reflection."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...image.natives import method
from ...values import Value
from ..singletons import NONE

Operation = Callable[[Value, Value], Value]


def binary_operator(owner: type, name: str, apply: Callable[..., Value], operation: Any) -> None:
    """`apply(operation, left, right)` checks the operands, and may give NOT_IMPLEMENTED."""

    @method(owner, f"__{name}__")
    def forward(self: Value, other: Value, /) -> Value:
        return apply(operation, self, other)

    @method(owner, f"__r{name}__")
    def reflected(self: Value, other: Value, /) -> Value:
        return apply(operation, other, self)


def power_operator(owner: type) -> Callable[[Callable[[Value, Value, Value], Value]], Any]:
    """Declare `__pow__` and `__rpow__` from a function of base, exponent and modulus or NONE."""

    def declare(power: Callable[[Value, Value, Value], Value]) -> Any:
        @method(owner, "__pow__")
        def forward(self: Value, other: Value, modulus: Value = NONE, /) -> Value:
            return power(self, other, modulus)

        @method(owner, "__rpow__")
        def reflected(self: Value, other: Value, modulus: Value = NONE, /) -> Value:
            return power(other, self, modulus)

        return power

    return declare
