"""`singledispatch` and `singledispatchmethod`."""

from __future__ import annotations

from . import update_wrapper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _classes_in(kind: Any) -> tuple[type, ...]:
    """The class itself, or the members of a union of classes. Nothing for anything else."""
    if isinstance(kind, type):
        return (kind,)
    is_union = type(kind).__name__ in ("UnionType", "_UnionGenericAlias")
    members = kind.__args__ if is_union else ()
    return members if all(isinstance(member, type) for member in members) else ()


def _annotated_classes(function: Any) -> tuple[type, ...]:
    annotations = getattr(function, "__annotations__", None)
    if not annotations:
        raise TypeError(
            f"Invalid first argument to `register()`: {function!r}. "
            "Use either `@register(some_class)` or plain `@register` on an annotated function."
        )
    name, kind = next(iter(annotations.items()))
    if isinstance(kind, str):
        from typing import get_type_hints

        kind = get_type_hints(function)[name]
    if classes := _classes_in(type(None) if kind is None else kind):
        return classes
    raise TypeError(f"Invalid annotation for {name!r}. {kind!r} is not a class.")


def _nearest(cls: type, registered: Any) -> type:
    """The most specific registered class that a class derives from, really or virtually."""
    lineage = cls.__mro__
    bases = [base for base in registered if issubclass(cls, base)]

    def distance(base: type) -> float:
        if base in lineage:
            return lineage.index(base)
        # An abstract class comes just after the ancestor that brought it in.
        return max(n for n, ancestor in enumerate(lineage) if issubclass(ancestor, base)) + 0.5

    bases = [
        base
        for base in bases
        if not any(other is not base and base in other.__mro__ for other in bases)
    ]
    bases.sort(key=distance)
    if len(bases) > 1 and distance(bases[0]) == distance(bases[1]):
        raise RuntimeError(f"Ambiguous dispatch: {bases[0]} or {bases[1]}")
    return bases[0]  # type: ignore[no-any-return]


def singledispatch(func: Any) -> Any:
    """Make a function choose among implementations by the class of its first argument."""
    registry: dict[Any, Any] = {object: func}
    chosen: dict[type, Any] = {}

    def dispatch(cls: type) -> Any:
        if (found := registry.get(cls) or chosen.get(cls)) is None:
            found = registry[_nearest(cls, registry)]
            # An abstract class may gain subclasses at any time.
            if not any(hasattr(base, "__abstractmethods__") for base in registry):
                chosen[cls] = found
        return found

    def register(cls: Any, func: Any = None) -> Any:
        classes = _classes_in(cls)
        if classes and func is None:
            return lambda function: register(cls, function)
        if func is None:
            func, classes = cls, _annotated_classes(cls)
        elif not classes:
            raise TypeError(
                f"Invalid first argument to `register()`. {cls!r} is not a class or union type."
            )
        registry.update(dict.fromkeys(classes, func))
        chosen.clear()
        return func

    def wrapper(*values: Any, **named: Any) -> Any:
        if not values:
            name = getattr(func, "__name__", "singledispatch function")
            raise TypeError(f"{name} requires at least 1 positional argument")
        return dispatch(values[0].__class__)(*values, **named)

    view = type(type.__dict__)(registry)
    wrapper.__dict__.update(register=register, dispatch=dispatch, registry=view)
    return update_wrapper(wrapper, func)


class singledispatchmethod:
    """As `singledispatch`, by the first argument after `self`."""

    def __init__(self, func: Any) -> None:
        if not callable(func) and not hasattr(func, "__get__"):
            raise TypeError(f"{func!r} is not callable or a descriptor")
        self.func, self.dispatcher = func, singledispatch(func)

    def register(self, cls: Any, method: Any = None) -> Any:
        return self.dispatcher.register(cls, method)

    @property
    def __isabstractmethod__(self) -> bool:
        return getattr(self.func, "__isabstractmethod__", False)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        def method(*values: Any, **named: Any) -> Any:
            chosen = self.dispatcher.dispatch(values[0].__class__)
            return chosen.__get__(instance, owner)(*values, **named)

        method.__dict__.update(
            register=self.register, __isabstractmethod__=self.__isabstractmethod__
        )
        return update_wrapper(method, self.func)
