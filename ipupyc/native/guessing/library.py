"""Guesses for what builtins and the library give."""

from __future__ import annotations

import builtins
from collections.abc import Sequence

from .atoms import (
    BOOL,
    BYTES,
    FLOAT,
    INT,
    NONE,
    NOTHING,
    SEQUENCES,
    STR,
    UNKNOWN,
    Atom,
    Guess,
    in_general,
    join,
    joined,
    kinds,
    known_int,
    only,
    shaped,
    sole,
)
from .calls import Calls


def _table(**owners: dict[Guess, str]) -> dict[str, Guess]:
    return {
        f"{owner}.{name}": guess
        for owner, names in owners.items()
        for guess, listed in names.items()
        for name in listed.split()
    }


_CONSTANTS = _table(
    builtins={INT: "__tileid __numtiles", STR: "__name__", UNKNOWN: "__tiledata"},
    math={FLOAT: "pi e tau inf nan"},
    sys={INT: "maxsize"},
    tile={INT: "id count ipu worker"},
)
_RESULTS = _table(
    builtins={
        INT: "len int ord hash id",
        FLOAT: "float",
        BOOL: "bool isinstance issubclass callable hasattr any all",
        STR: "str chr repr format input hex bin oct",
        BYTES: "bytes",
        NONE: "print",
        only("array", "B"): "bytearray",
        only("other"): "complex",
    },
    math={
        INT: "floor ceil trunc gcd lcm isqrt factorial comb perm",
        BOOL: "isnan isinf isfinite isclose",
        UNKNOWN: "modf frexp prod",
    },
    random={INT: "randint randrange getrandbits", FLOAT: "random uniform gauss expovariate"},
    time={FLOAT: "time perf_counter monotonic process_time"},
    arrays={INT: "ndim size nbytes", NONE: "arraycopy freearray"},
    bisect={INT: "bisect bisect_left bisect_right"},
    parallel={INT: "coreid numcores"},
    int={INT: "bit_length bit_count", BYTES: "to_bytes"},
    str={
        STR: "lower upper strip lstrip rstrip replace join format zfill ljust rjust center title",
        INT: "find rfind index count",
        BOOL: "startswith endswith isdigit isalpha isalnum isspace isupper islower",
        BYTES: "encode",
    },
    bytes={STR: "decode hex", INT: "find index count"},
)
_NUMERIC_CODES = frozenset("?bBhHiIqQefd")
_ARRAY_CODES = {"l": "q", "L": "Q"}
_IN_ARRAYS = ("Array", "array", "shared_mem_array", "flatten", "shape")  # With those above.
_WIDEST_WALK = 16  # An exit has room to stack only so many values.
# Calls that pass a value between tiles which run the same program, and give one like it back.
_ECHOES = ("bcast", "allreduce", "reduce", "sendrecv")


class Library(Calls):
    def library_member(self, name: str) -> Guess:
        return _CONSTANTS.get(name) or only("builtin", name)

    def call_builtin(self, name: str, arguments: Sequence[Guess], keywords: Sequence[str]) -> Guess:
        if name in _RESULTS:
            return _RESULTS[name]
        owner, _, member = name.rpartition(".")
        positional = arguments[: len(arguments) - len(keywords)]
        first = positional[0] if positional else NOTHING
        if "key" in keywords:
            self.call(arguments[len(positional) + keywords.index("key")], [self.items_of(first)])
        if owner == "math":
            return FLOAT
        if owner == "arrays":
            return self._of_arrays(member, positional, arguments[len(positional) :])
        if owner in ("tile", "parallel") or member == "alltoall":
            return self._message(member, first)
        if owner in ("builtins", "array", "collections", "copy", "random"):
            for handler in self._of_numbers, self._of_iterables, self._of_objects:
                if (found := handler(member, first, positional[1:])) is not None:
                    return found
        if (found := self._method(member, first, positional[1:])) is not None:
            return found
        return self.call_unknown(arguments)

    def arithmetic(self, operation: str, left: Guess, right: Guess) -> Guess:
        return joined(self.operate(operation, a, b) for a in left for b in right)

    def _of_numbers(self, name: str, first: Guess, rest: Sequence[Guess]) -> Guess | None:
        if name == "abs":
            return self.arithmetic("add", first, INT)
        if name == "round":
            return self.arithmetic("add", first, INT) if rest else INT
        if name in ("min", "max"):
            return join(first, *rest) if rest else self.items_of(first)
        if name == "sum":
            return self.arithmetic("add", rest[0] if rest else INT, self.items_of(first))
        if name == "pow" and rest:
            return INT if len(rest) > 1 else self.arithmetic("power", first, rest[0])
        if name == "divmod" and rest:
            parts = [self.arithmetic(each, first, rest[0]) for each in ("floor_divide", "modulo")]
            return self.make_tuple(parts)
        if name == "range":
            return _range(first, *rest) if len(rest) < 3 else NOTHING
        return None

    def _of_iterables(self, name: str, first: Guess, rest: Sequence[Guess]) -> Guess | None:
        holders = {"list": "list", "sorted": "list", "tuple": "tuple", "set": "set"}
        if name in (*holders, "frozenset", "deque", "iter"):
            return self.make(holders.get(name, "bag"), self.items_of(first))
        if name in ("next", "choice"):
            return join(self.items_of(first), *rest)
        if name == "reversed":
            return self._walk(self.items_of(first), _reversed(walk_plan(first)))
        if name == "enumerate":
            pairs, inner = self.make_tuple([INT, self.items_of(first)]), walk_plan(first)
            return self._walk(pairs, inner and Atom("enumerate", inner))
        if name == "zip":
            plans = tuple(map(walk_plan, [first, *rest]))
            rows = self.make_tuple([*map(self.items_of, [first, *rest])])
            return self._walk(rows, None if None in plans else Atom("zip", plans))
        if name in ("map", "filter") and rest:
            results = self.call(first, [*map(self.items_of, rest)])
            return self.make("bag", results if name == "map" else self.items_of(rest[0]))
        return None

    def _walk(self, items: Guess, plan: Atom | None) -> Guess:
        bag = self.make("bag", items)
        if plan is None or _width(plan) > _WIDEST_WALK or self.instruction.keywords:
            return bag
        return only("walk", self.here, plan)

    def _of_objects(self, name: str, first: Guess, rest: Sequence[Guess]) -> Guess | None:
        atom = sole(first)
        if name == "array":
            return only("array", _code_named(first))
        if name == "dict":
            content = UNKNOWN if first or self.instruction.keywords else NOTHING
            return self.make_dict(content, content)
        if name == "defaultdict":
            return self.make_dict(NOTHING, self.call(first, []), "mapping")
        if name == "Counter":
            return self.make_dict(self.items_of(first), INT, "mapping")
        if name in ("copy", "deepcopy"):
            return first
        if name in ("property", "staticmethod") and atom is not None and atom.kind == "function":
            return only(name.removesuffix("method"), atom.detail)
        if name == "__build_class__" and atom is not None:
            self.world.add(("bases", atom.detail), joined(rest[1:]))
            self.run_routine(atom.detail, {0: only("class", atom.detail)})
            return only("class", atom.detail)
        return None

    def _of_arrays(self, name: str, positional: Sequence[Guess], named: Sequence[Guess]) -> Guess:
        if name in ("array", "shared_mem_array") and positional:
            return shaped(_code_named(named[0]) if named else "d", len(positional))
        atoms = [sole(each) for each in positional]
        if not atoms or atoms[0] is None or atoms[0].kind not in ("array", "grid"):
            return self.make("tuple", INT) if name == "shape" else UNKNOWN
        code, rank = atoms[0].detail, atoms[0].extra or 1
        if name == "Array":
            shape = atoms[-1]
            is_known = shape is not None and shape.kind == "tuple" and shape.extra
            return shaped(code, shape.extra) if shape and is_known else UNKNOWN
        return self.make_tuple([INT] * rank) if name == "shape" else shaped(code, 1)

    def _message(self, name: str, value: Guess) -> Guess:
        if name in ("send", "sendrecv", "nonblocking_send"):
            self.world.add("mail", value)
        if name == "recv":
            return self.world["mail"] or UNKNOWN
        if name in ("gather", "allgather", "alltoall"):
            return self.make("list", value)
        if name == "scatter":
            return self.items_of(value)
        return (
            join(frozenset(map(in_general, value))) if name in (*_ECHOES, "exchange") else UNKNOWN
        )

    def _method(self, name: str, receiver: Guess, rest: Sequence[Guess]) -> Guess | None:
        """Of any container. `heapq` and `bisect` take theirs first too."""
        if name in ("append", "appendleft", "add", "insert", "heappush", "insort") and rest:
            self.put(receiver, rest[-1])
            return NONE
        if name in ("extend", "update") and rest:
            self.put(receiver, self.items_of(rest[0]), self._values_of(rest[0]))
            return NONE
        if name == "setdefault" and len(rest) == 2:
            self.put(receiver, rest[0], rest[1])
        if name in ("pop", "popleft", "heappop", "setdefault"):
            return join(self._values_of(receiver), *rest[1:])
        if name == "get":
            return join(self._values_of(receiver), rest[1] if len(rest) > 1 else NONE)
        if name in ("keys", "values", "items"):
            parts = [self.items_of(receiver), self._values_of(receiver)]
            self.make("view", self.make_tuple(parts) if name == "items" else parts[name != "keys"])
            return only("view", self.here, name)
        if name in ("split", "splitlines", "rsplit"):
            return self.make("list", frozenset(map(in_general, receiver)))
        if name == "tolist" and "grid" not in kinds(receiver):
            return self.make("list", self.items_of(receiver))
        return {"copy": receiver, "index": INT, "count": INT}.get(name)

    def _values_of(self, container: Guess) -> Guess:
        return joined(self.item_at(atom, None) for atom in container)


def may_export(module: str, name: str) -> bool:
    """Whether `import *` from one of the library's modules is likely to bring this name."""
    if module == "arrays":
        return name in _IN_ARRAYS or f"arrays.{name}" in _RESULTS
    return not hasattr(builtins, name)


def _code_named(typecode: Guess) -> str | None:
    atom = sole(typecode)
    code = atom.detail if atom is not None and atom.kind == "str" else None
    return _ARRAY_CODES.get(code or "", code)


def grid_kind(guess: Guess) -> Atom | None:
    """The one kind of grid that a value is, if it is of one, and holds numbers."""
    atom = sole(guess, ignoring=("unbound", "none"))
    return atom if atom and atom.kind == "grid" and atom.detail in _NUMERIC_CODES else None


def sequence_kind(guess: Guess) -> Atom | None:
    """The one kind of sequence or range that a value is, if it is of one."""
    atoms = {Atom(a.kind, a.detail if a.kind == "array" else None) for a in guess}
    atom = sole(frozenset(atoms), ignoring=("unbound", "none"))
    if atom is None or (atom.kind == "array" and atom.detail not in _NUMERIC_CODES):
        return None
    return atom if atom.kind in (*SEQUENCES, "range") else None


def walk_plan(guess: Guess) -> Atom | None:
    """How a loop over a value finds its nth item, if it can: as a sequence or range, or through
    `reversed`, `enumerate` or `zip`, whose details are the plans of what they were given.
    """
    if kinds(guess) == {"walk"}:
        return sole(frozenset(atom.extra for atom in guess if atom.kind == "walk"))
    kind = sequence_kind(guess)
    if kind is not None and kind.kind == "range":
        return Atom("range", next(atom.detail for atom in guess if atom.kind == "range"))
    return kind


def _width(plan: Atom) -> int:
    """How many values each step gives, in all its tuples."""
    if plan.kind == "zip":
        return sum(map(_width, plan.detail))
    return 1 + _width(plan.detail) if plan.kind == "enumerate" else 1


def _reversed(plan: Atom | None) -> Atom | None:
    if plan is not None and plan.kind == "range":
        return Atom("range", plan.detail and -plan.detail)
    return Atom("reversed", plan) if plan is not None and plan.kind in SEQUENCES else None


def _range(*bounds: Guess) -> Guess:
    known = [known_int(each) for each in bounds]
    step = known[2] if len(known) == 3 else 1
    numbers = [each for each in known if each is not None and abs(each) < 2**48]
    is_known = len(numbers) == len(known) and step != 0
    return only("range", step, len(range(*numbers)) if is_known else None)
