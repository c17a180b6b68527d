"""Calls of builtins."""

from __future__ import annotations

from collections.abc import Callable
from functools import partialmethod

from ..guessing.atoms import joined, kinds
from ..guessing.library import sequence_kind
from ..ssa import DOUBLE, FLOAT, I64, Mobility, Node, constant
from .builder import Unsupported
from .containers import Operand
from .conversions import describe, is_whole
from .held import Bool, Boxed, Float, Group, Held, Int, Mixed, Single, Word, form_of
from .objects import INERT_METHODS, OWN_METHODS, Objects

_WALKS = ("range", "enumerate", "zip", "reversed")
_ROUNDINGS = {"floor": "floor", "ceil": "ceiling", "trunc": "", "int": "", "round": "nearest"}
# These change nothing, given plain arguments. The second lot loop over their first.
_INERT = "abs bin bool chr divmod float hash hex int isinstance len oct ord pow repr round str"
_INERT_MATH = (
    "ceil comb degrees factorial floor gcd hypot isclose isfinite isinf isnan isqrt radians trunc"
)
_LOOPING = "all any list max min sorted sum tuple"

# Every builtin that native code can check for, apart from those of `math` that are primitives.
KNOWN_BUILTINS = {
    "random.random",
    *(f"builtins.{name}" for name in [*_INERT.split(), *_LOOPING.split(), *_WALKS, "super"]),
    *(f"math.{name}" for name in _INERT_MATH.split()),
    *(
        f"builtins.{kind}.{name}"
        for table in (INERT_METHODS, OWN_METHODS)
        for kind, names in table.items()
        for name in names
    ),
}


class Builtins(Objects):
    def call_builtin(self, callee: Operand, name: str, arguments: list[Operand]) -> Held:
        shown = name.removeprefix("builtins.")
        if not self.program.knows(name) or self.instruction.keywords:
            raise Unsupported(f"calls {shown}()")
        if name == "random.random" and not arguments:
            method = self.link("_random.Random.random")
            twister = self.primitive(
                "twister_of", self.value(callee), method, mobility=Mobility.EAGER
            )
            return Float(self.effect("random_fraction", twister))
        checked = self.expect_builtin(callee, name)
        if shown in _WALKS:
            return self.begin_walk(shown, arguments)
        special: Callable[..., Held | None] | None = getattr(
            self, f"_{shown.replace('.', '_')}", None
        )
        if special is not None and arguments and (found := special(*arguments)) is not None:
            return found
        if arguments and all(map(self.is_number, arguments)):
            if (found := self._on_numbers(shown, arguments)) is not None:
                return found
        return self._call_closed(checked, shown, arguments)

    def _call_closed(self, callee: Node, name: str, arguments: list[Operand]) -> Held:
        whole = joined(each.guess for each in arguments)
        owner, _, method = name.rpartition(".")
        if name in ("len", "list", "tuple") or owner == "dict":  # These do not look at the items.
            is_closed = not kinds(whole) & {"instance", "unknown"}
        else:
            is_closed = name == "isinstance" or self.is_plain(whole)
        if not is_closed or len(arguments) > 3 or method in OWN_METHODS.get(owner, []):
            raise Unsupported(f"calls {name}() on {describe(whole)}")
        values = [self.value(each) for each in arguments]
        if name in _LOOPING.split() and values and not (name in ("min", "max") and values[1:]):
            values[0] = self.checked(arguments[0])
        padding = [constant(0)] * (3 - len(values))
        return Boxed(self.closed("call_builtin", callee, len(values), *values, *padding))

    # Each of these gives None for arguments that it has no quick way with.

    def _len(self, container: Operand, *extra: Operand) -> Held | None:
        kind = sequence_kind(container.guess)
        if not extra and kind is not None and kind.kind != "range":
            return Int(self.length(self.sequence(container)))
        if not extra and container.kind == "grid":
            return Int(self.primitive("grid_length", self.grid(container), 0))
        if not extra and kinds(container.guess) <= {"unknown", "list", "tuple", "array", "none"}:
            return Int(self.primitive("any_length", self.value(container)))
        return None

    def _bool(self, value: Operand, *extra: Operand) -> Held | None:
        return None if extra else Bool(self.truth(value))

    def _ord(self, character: Operand, *extra: Operand) -> Held | None:
        if extra or character.kind != "str":
            return None
        node = self.value(character)
        if node.name == "str_item":
            return Int(self.primitive("code_point", *node.operands, mobility=node.mobility))
        string = self.sequence(character)
        self.require(self.test("eq", self.length(string), 1))
        return Int(self.primitive("code_point", string.node, self.position(string, constant(0))))

    def _list_append(self, items: Operand, *arguments: Operand) -> Held | None:
        if len(arguments) != 1:
            return None
        none = self.none()
        self.effect("append", self.value(items), self.value(arguments[0]))
        return none

    def _list_pop(self, items: Operand, *arguments: Operand) -> Held | None:
        if len(arguments) > 1:
            return None
        index = self.index(arguments[0]) if arguments else -1
        return Boxed(self.effect("pop_list", self.value(items), index))

    def _dict_get(self, table: Operand, *arguments: Operand) -> Held | None:
        if len(arguments) not in (1, 2) or not self.is_plain(arguments[0].guess):
            return None
        default = self.value(arguments[1]) if arguments[1:] else self.none().node
        return Boxed(
            self.closed("dict_get", self.checked(table), self.value(arguments[0]), default)
        )

    def _dict_setdefault(self, table: Operand, *arguments: Operand) -> Held | None:
        if len(arguments) != 2:
            return None
        key, default = self.hashed(arguments[0]), self.value(arguments[1])
        return Boxed(self.closed("set_default", self.checked(table), key, default))

    def _change_set(self, primitive: str, members: Operand, *arguments: Operand) -> Held | None:
        if len(arguments) != 1 or not self.is_plain(arguments[0].guess):
            return None
        none = self.none()
        self.closed(primitive, self.value(members), self.value(arguments[0]))
        return none

    _set_add = partialmethod(_change_set, "add_to_set")
    _set_discard = partialmethod(_change_set, "discard_from_set")
    _set_remove = partialmethod(_change_set, "remove_from_set")

    def _on_numbers(self, name: str, arguments: list[Operand]) -> Held | None:
        if name in ("int", "float", "min", "max") and any(
            "unknown" in kinds(each.guess) for each in arguments[:1]
        ):
            if name in ("int", "float") or len(arguments) == 1:
                return None  # It may well be a string or a list.
        first, *rest = numbers = [self.numeric(each) for each in arguments]
        if name in ("min", "max") and rest:
            has_bools = any("bool" in kinds(each.guess) for each in arguments)
            return (
                None
                if has_bools
                else self._extreme("less" if name == "min" else "greater", numbers)
            )
        if name.startswith("math.") and name in self.program.primitives:
            if len(self.program.primitives[name].parameters) != len(numbers):
                return None
            result = Float(self.primitive(name, *map(self.to_float, numbers)))
            return Single(self.to_single(result)) if isinstance(first, Single) else result
        if len(rest) == 1 and name == "pow":
            return self.calculate("power", first, rest[0])
        if len(rest) == 1 and name == "divmod":
            parts = [self.calculate(each, first, rest[0]) for each in ("floor_divide", "modulo")]
            return Group(tuple(map(self._storable, parts)))
        return None if rest else self._of_one(name.removeprefix("math."), first)

    def _of_one(self, name: str, number: Held) -> Held | None:
        if name == "float":
            return number if isinstance(number, Single) else Float(self.to_float(number))
        if name == "abs":
            return self._magnitude(number)
        if name not in _ROUNDINGS:
            return None
        if is_whole(number):
            return Int(self.to_int(number)) if isinstance(number, Bool) else number
        real = self.to_float(number)
        rounded = self.primitive(_ROUNDINGS[name], real) if _ROUNDINGS[name] else real
        return Int(self.primitive("truncate", rounded))

    def _magnitude(self, number: Held) -> Held:
        if isinstance(number, Word):
            return number
        if is_whole(number):
            return Int(self.primitive("absolute", self.to_int(number)))
        if isinstance(number, Single):
            return Single(self.compute("fabs", FLOAT, number.node))
        size = self.compute("fabs", DOUBLE, self.to_float(number))
        return Mixed(size, number.is_int) if isinstance(number, Mixed) else Float(size)

    def _extreme(self, relation: str, numbers: list[Held]) -> Held:
        """The first of the numbers that no later one beats."""
        forms = {form_of(each) for each in numbers}
        form = Word if forms == {Word, Int} else Single if forms == {Single, Float} else Mixed
        best, *others = [
            self.convert(each, form if len(forms) > 1 else form_of(each)) for each in numbers
        ]
        for other in others:
            if isinstance(best, Int):
                name = "smin" if relation == "less" else "smax"
                best = Int(self.compute(name, I64, best.node, *other.parts))
            else:
                beats, pairs = (
                    self.relate(relation, other, best),
                    zip(other.parts, best.parts, strict=True),
                )
                best = best.with_parts([self.select(beats, new, old) for new, old in pairs])
        return best
