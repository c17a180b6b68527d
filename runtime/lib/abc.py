"""Abstract base classes."""

from __future__ import annotations

from _matching import pattern_of, set_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_registrations = 0


def get_cache_token() -> int:
    return _registrations


def abstractmethod(function: Any) -> Any:
    function.__isabstractmethod__ = True
    return function


def _is_abstract(member: object) -> bool:
    return bool(getattr(member, "__isabstractmethod__", False))


_NONE_ABSTRACT: frozenset[str] = frozenset()


def update_abstractmethods(cls: Any) -> Any:
    return _find_abstract_methods(cls) if hasattr(cls, "__abstractmethods__") else cls


def _find_abstract_methods(cls: Any) -> Any:
    names = [name for name, member in cls.__dict__.items() if _is_abstract(member)]
    for base in cls.__bases__:
        inherited = getattr(base, "__abstractmethods__", ())
        names += [name for name in inherited if _is_abstract(getattr(cls, name, None))]
    cls.__abstractmethods__ = frozenset(names) if names else _NONE_ABSTRACT
    return cls


def _refuse_abstract(cls: Any) -> None:
    """What `object.__new__` calls for a class that still has abstract methods."""
    names = sorted(cls.__abstractmethods__)
    raise TypeError(
        f"Can't instantiate abstract class {cls.__name__} with abstract "
        f"method{'s' * (len(names) > 1)} {', '.join(names)}"
    )


_registered: dict[type, list[type]] = {}  # The virtual subclasses of each class that has any.
_answers: dict[tuple[type, type], bool] = {}
_MOST_ANSWERS = 64


class ABCMeta(type):
    __abstractmethods__: frozenset[str]

    def __new__(mcls, name: str, bases: Any, namespace: Any, /, **keywords: Any) -> Any:
        made = super().__new__(mcls, name, bases, namespace, **keywords)
        if "__abc_tpflags__" in namespace:
            set_pattern(made, namespace["__abc_tpflags__"])
            delattr(made, "__abc_tpflags__")
        return _find_abstract_methods(made)

    def register(cls, subclass: Any) -> Any:
        global _registrations
        if not isinstance(subclass, type):
            raise TypeError("Can only register classes")
        if not _is_subclass(subclass, cls):
            if _is_subclass(cls, subclass):
                raise RuntimeError("Refusing to create an inheritance cycle")
            _registered.setdefault(cls, []).append(subclass)
            _registrations += 1
            _answers.clear()
            if pattern := pattern_of(cls):
                _pass_on_pattern(subclass, pattern)
        return subclass

    def __instancecheck__(cls, instance: object) -> bool:
        claimed, actual = instance.__class__, type(instance)
        return issubclass(claimed, cls) or (actual is not claimed and issubclass(actual, cls))

    def __subclasscheck__(cls, subclass: type) -> bool:
        if not isinstance(subclass, type):
            raise TypeError("issubclass() arg 1 must be a class")
        answer = _answers.get((subclass, cls))
        if answer is None:
            answer = _work_out(subclass, cls)
            if len(_answers) == _MOST_ANSWERS:
                _answers.clear()
            _answers[subclass, cls] = answer
        return answer


def _pass_on_pattern(cls: Any, pattern: int) -> None:
    """Have `match` take a class and its subclasses for sequences, or for mappings."""
    if set_pattern(cls, pattern):
        for subclass in type.__subclasses__(cls):
            _pass_on_pattern(subclass, pattern)


def _is_subclass(subclass: type, cls: type) -> bool:
    """Without asking the hooks of other classes, which would be slow while they are being made."""
    return cls in subclass.__mro__ or subclass in _registered.get(cls, ())


def _work_out(subclass: type, cls: Any) -> bool:
    answer = cls.__subclasshook__(subclass)
    if answer is not NotImplemented:
        return bool(answer)
    if cls in subclass.__mro__:
        return True
    return any(
        issubclass(subclass, other)
        for other in (*_registered.get(cls, ()), *type.__subclasses__(cls))
    )


class ABC(metaclass=ABCMeta):  # noqa: B024
    __slots__ = ()


class abstractproperty(property):
    __isabstractmethod__ = True


def abstractclassmethod(function: Any) -> Any:
    return classmethod(abstractmethod(function))


def abstractstaticmethod(function: Any) -> Any:
    return staticmethod(abstractmethod(function))
