"""Packs calls for tiles, with all that their functions use, as it is on the host at this moment.

The user's own functions, classes and modules are rebuilt on a tile. A library's are imported there.
"""

from __future__ import annotations

import contextlib
import functools
import sys
import typing
from collections.abc import Iterable, Mapping, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

from ipupyc.diagnostics import CompileError, GraphError
from ipupyc.host.unpacking import find_by_import
from ipupyc.offloading import classes
from ipupyc.offloading.identities import (
    TILE_MODULE,
    Call,
    Identity,
    OnTile,
    identity_of,
    identity_of_part,
    in_submodule,
    object_numbered,
)
from ipupyc.offloading.libraries import (
    decimal_context,
    has_its_name,
    is_of_decimal,
    is_own_module,
    library_counterpart,
)
from ipupyc.offloading.sampling import sample_call
from ipupyc.offloading.sources import Compiled, compile_function
from ipupyc.offloading.steps import Steps
from ipupyc.toolchain import Module
from ipupyc.toolchain.native import make_job

_OWN_MODULE = in_submodule("modules", "own_module")
_NUMBERED_CLASS = in_submodule("classes", "numbered_class")
_NEW_DISPATCHER = in_submodule("classes", "dispatcher")
_REMOVE_MEMBER = in_submodule("classes", "remove_member")
_REGISTER = in_submodule("classes", "register")
_CLEAR_CACHE = in_submodule("classes", "clear_cache")
_NEW_CELL = OnTile("cell", "_ipupyc.unpacking")

_CACHE_WRAPPER = type(functools.cache(len))
_CONTEXT_MANAGER = contextlib.contextmanager(iter).__code__
_DISPATCHER = functools.singledispatch(len).__code__  # type: ignore[attr-defined]


class Traveller:
    """An object of ours that is something else on a tile."""

    def _counterpart(self, pool: object) -> Call:
        raise NotImplementedError


class Shipment:
    """Some calls of one function. Each job is its positional and its keyword arguments."""

    def __init__(
        self, function: object, jobs: Iterable[tuple[object, Mapping[str, object]]], pool: object
    ) -> None:
        self.modules: dict[str, Module] = {}
        self._pool = pool
        self._home = (getattr(function, "__module__", None) or "").partition(".")[0]
        self._brought: dict[int, tuple[object, OnTile]] = {}  # By id. This keeps them alive.
        self._names_used: dict[str, None] = {}  # By any function.
        self._passed_modules: dict[ModuleType, int] = {}  # With how many of those names each has.
        self._steps = Steps(self._refer)
        values: list[Any] = [function, *jobs]
        self.job_count = len(values) - 1
        self.parcels = self._steps.parcels(values, self._complete_passed_modules)
        self.native_job = make_job([], self.modules.values(), fast_math=False)
        if self.modules and self.job_count:
            arguments, keywords = values[1]
            call = sample_call(function, arguments, keywords, self._brought)
            self.native_job = self.native_job._replace(call=call)
        del self._steps  # It holds the user's values, which the tiles will not need.

    def place_of(self, value: Any) -> tuple[str, str] | None:
        """For packing a message during the call, when it is too late to bring anything."""
        if id(value) in self._brought:
            return self._brought[id(value)][1].place
        if isinstance(value, type | FunctionType) and self._is_own(value.__module__):
            raise TypeError(
                f"'{value.__qualname__}' cannot travel in a message, as the call did not bring it; "
                "use it in the offloaded function, or pass it as an argument"
            )
        found = library_counterpart(value)
        return found.place if found else None

    def _make(self, value: object, action: object, identity: Identity | None = None) -> Identity:
        identity = identity or identity_of(value)
        self._brought[id(value)] = value, identity
        self._steps.make(identity, "", action)
        return identity

    def _refer(self, value: Any) -> tuple[str, str] | None:
        if isinstance(value, ModuleType):
            self._passed_modules.setdefault(value, 0)
        found = self._counterpart(value)
        return found.place if found else None

    def _unheld(self, value: object) -> object:
        """What to pack for a value that, if it is a module, no function gets hold of."""
        is_own = isinstance(value, ModuleType) and self._is_own(value.__name__)
        return self._counterpart(value) if is_own else value

    def _counterpart(self, value: Any) -> OnTile | None:
        """None for what can be copied as it is, or found by its name."""
        if isinstance(value, OnTile):
            return value
        if id(value) in self._brought:
            return self._brought[id(value)][1]
        if isinstance(value, Traveller):
            return self._make(value, value._counterpart(self._pool))
        if isinstance(value, ModuleType) and self._is_own(value.__name__):
            return self._bring_module(value)
        if isinstance(value, FunctionType) and not self._is_importable(value):
            return self._bring_function(value)
        if typing.is_typeddict(value):
            return OnTile("dict", "builtins")
        if isinstance(value, type) and self._is_own(value.__module__):
            return self._bring_class(value)
        if isinstance(value, _CACHE_WRAPPER) and self._is_own(value.__module__):
            return self._bring_cache(value)
        if isinstance(value, typing.NewType):
            return self._make(value, Call(typing.NewType, value.__name__, value.__supertype__))
        if isinstance(value, typing.TypeVar):
            return self._make(value, Call(typing.TypeVar, value.__name__))
        if is_of_decimal(value):
            self._steps.make(identity_of(decimal_context), " context", decimal_context())
        if type(value) is object:
            return self._make(value, Call(object))
        return library_counterpart(value)

    def _is_own(self, module_name: str | None) -> bool:
        return is_own_module(module_name or "", self._home)

    def _is_importable(self, function: FunctionType) -> bool:
        homes = function.__module__, function.__globals__.get("__name__")
        return not any(map(self._is_own, homes)) and has_its_name(function)

    def _bring_module(self, module: ModuleType) -> Identity:
        """One of the user's modules starts empty, and gets only the names that are used."""
        name = module.__name__
        if name == "__main__":
            return self._make(module, OnTile("", name))
        parent = sys.modules.get(name.rpartition(".")[0])
        action = Call(_OWN_MODULE, name, hasattr(module, "__path__"), self._unheld(parent))
        return self._make(module, action)

    def _bring_class(self, cls: type) -> Identity:
        parts, identity = classes.take_apart(cls), identity_of(cls)
        self._make(cls, Call(_NUMBERED_CLASS, parts.bare, identity.number))
        methods = Call(OnTile("set_members"), identity, parts.methods)
        self._steps.make(identity, " methods", methods)
        if parts.is_totally_ordered:
            self._steps.make(identity, " ordering", Call(functools.total_ordering, identity))
        members = parts.methods | parts.data
        identity.names_sent |= identity.members_seen.difference(members)
        identity.members_seen.update(members)
        for name in [*parts.data, *sorted(identity.names_sent.difference(parts.data))]:
            identity.names_sent.add(name)
            action = Call(_REMOVE_MEMBER, identity, name)
            if name in members:
                action = Call(OnTile("set_members"), identity, {name: members[name]})
            use = f"class '{cls.__qualname__}' has the attribute '{name}'"
            self._use(use, identity, name, action)
        if pairs := classes.registrations(cls):
            use = f"class '{cls.__qualname__}' has a virtual subclass"
            self._use(use, identity, " registrations", Call(_REGISTER, pairs))
        return identity

    def _bring_cache(self, cached: Any) -> Identity:
        cache = Call(functools.lru_cache, *cached.cache_parameters().values())
        identity = self._make(cached, Call(cache, cached.__wrapped__))
        self._watch_cache(cached, identity)
        return identity

    def _watch_cache(self, cached: Any, identity: Identity) -> None:
        """A `cache_clear` cannot be seen, but the change that called for it can."""
        manifest, *_ = _Survey(cached.__wrapped__, [], self._pool).parcels
        self._use("it is cached", identity, " cache", Call(_CLEAR_CACHE, identity, manifest))

    def _bring_function(self, function: Any) -> Identity:
        if function.__code__ is _CONTEXT_MANAGER:
            return self._make(function, Call(contextlib.contextmanager, function.__wrapped__))
        if function.__code__ is _DISPATCHER:
            return self._make(function, Call(_NEW_DISPATCHER, dict(function.registry)))

        compiled, identity = compile_function(function), identity_of(function)
        self.modules[compiled.module.name] = compiled.module
        self._names_used |= dict.fromkeys(compiled.names_used)
        space = function.__globals__
        home: Any = sys.modules.get(space.get("__name__"))
        if getattr(home, "__dict__", None) is not space:
            empty = {"__name__": space.get("__name__")}
            home = self._make(space, empty, identity_of_part(space, identity))
        cells = [
            self._make(cell, Call(_NEW_CELL), identity_of_part(cell, identity))
            for cell in function.__closure__ or ()
        ]
        class_index = (*function.__code__.co_freevars, "__class__").index("__class__")
        action = Call(
            OnTile("function"), compiled.module.name, self._unheld(home), cells, class_index
        )
        self._make(function, action)
        self._furnish(function, compiled, cells)
        if self._is_own(space.get("__name__")):
            home = home if isinstance(home, Identity) else identity_of(home)
            self._bring_globals(function, compiled, home)
        return identity

    def _furnish(self, function: FunctionType, compiled: Compiled, cells: list[Identity]) -> None:
        identity, name = identity_of(function), function.__code__.co_qualname
        variables, closure = function.__code__.co_freevars, function.__closure__ or ()
        for variable, cell, place in zip(variables, closure, cells, strict=True):
            for content in _contents(cell):
                action = Call(OnTile("set_members"), place, {"cell_contents": content})
                self._use(f"'{name}' uses '{variable}'", place, variable, action, compiled)
                self._bring_attributes(content, compiled.names_used)
        details = {
            each: getattr(function, each)
            for each in ("__name__", "__qualname__", "__module__", "__defaults__", "__kwdefaults__")
        }
        action = Call(OnTile("set_members"), identity, details | {"__dict__": {**vars(function)}})
        self._use(f"'{name}' has a default or an attribute", identity, " details", action)

    def _bring_globals(self, function: FunctionType, compiled: Compiled, home: Identity) -> None:
        space, user = function.__globals__, function.__code__.co_qualname
        for name in compiled.globals_used:
            if name in space or name in home.names_sent:
                self._bind(home, space, name, f"'{user}' uses '{name}'", compiled)
                self._bring_attributes(space.get(name), compiled.names_used)

    def _complete_passed_modules(self) -> None:
        """Any function may get hold of a module that is an argument, or is kept in an object."""
        names = list(self._names_used)
        for module, count in list(self._passed_modules.items()):
            if count < len(names):
                self._passed_modules[module] = len(names)
                self._bring_attributes(module, names)

    def _bring_attributes(self, value: object, names: Sequence[str]) -> None:
        """Of one of the user's modules, bring whatever it has of some names."""
        modules = [value]
        for module in modules:
            if isinstance(module, ModuleType) and self._is_own(module.__name__):
                home, space = identity_of(module), vars(module)
                for name in filter(space.__contains__, names):
                    if not name.startswith("__") or name == "__version__":
                        self._bind(home, space, name, f"module '{module.__name__}' has '{name}'")
                        if isinstance(space[name], ModuleType) and space[name] not in modules:
                            modules.append(space[name])

    def _bind(
        self,
        home: Identity,
        space: dict[str, object],
        name: str,
        use: str,
        compiled: Compiled | None = None,
    ) -> None:
        home.names_sent.add(name)
        # The old value goes before the new one is unpacked, as a tile may lack room for both.
        action = Call(OnTile("without"), home, name)
        number = home.binding_number(name, space.get(name))
        if name in space:
            is_passed = compiled is not None and name in compiled.globals_passed
            value = space[name] if is_passed else self._unheld(space[name])
            action = Call(OnTile("bind"), action, name, value, number)
        self._use(use, home, name, action, compiled)

    def _use(
        self, use: str, owner: Identity, name: str, action: Call, compiled: Compiled | None = None
    ) -> None:
        """Add a step that carries one of the user's values, and say which if it cannot travel."""

        def blame(error: Exception) -> CompileError:
            return CompileError(f"{use}, but {error}", compiled and compiled.span_of(name))

        self._steps.fill(owner, name, action, blame)


class _Survey(Shipment):
    """Made only for its manifest, which changes whenever anything that a function uses does."""

    def _watch_cache(self, cached: Any, identity: Identity) -> None:
        """A cached function may use itself."""


def find_on_host(module: str, name: str) -> Any:
    if module == TILE_MODULE and name.startswith("objects."):
        found = object_numbered(int(name.removeprefix("objects.")))
    else:
        try:
            found = find_by_import(module, name)
        except (ImportError, AttributeError):
            found = None
    if found is None:
        raise GraphError(f"a result needs {module}.{name}, which the host does not have")
    return found


def _contents(cell: CellType) -> list[object]:
    try:
        return [cell.cell_contents]
    except ValueError:
        return []
