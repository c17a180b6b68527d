"""The parts of `match` and `except*` that are too rare and bulky to be instructions.

Compiled code reaches these through `load_support`. A tile imports this module on first use, so it
imports nothing that would cost memory, and its annotations are strings.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MISSING = object()


def display(value: object) -> None:
    """Echo an expression statement of code that was compiled in the mode "single"."""
    sys.displayhook(value)


# match

_ABC_MODULES = ("_collections_abc", "collections.abc")


def _derives_from(kind: type, modules: "tuple[str, ...]", name: str) -> bool:
    """A class from a module that was never imported can have no subclasses."""
    for module in modules:
        base = getattr(sys.modules.get(module), name, None)
        if base is not None and issubclass(kind, base):
            return True
    return False


def _shape(kind: type) -> "str | None":
    """Which patterns take a class's instances apart: "sequence", "mapping" or neither."""
    if kind is list or kind is tuple:
        return "sequence"
    if kind is dict:
        return "mapping"
    if kind is int or kind is float or issubclass(kind, (str, bytes, bytearray)):
        return None
    sequence = (
        issubclass(kind, (list, tuple, range))
        or _derives_from(kind, ("builtins",), "memoryview")
        or _derives_from(kind, ("array",), "array")
        or _derives_from(kind, ("collections",), "deque")
        or _derives_from(kind, _ABC_MODULES, "Sequence")
    )
    mapping = issubclass(kind, (dict, type(type.__dict__))) or _derives_from(
        kind, _ABC_MODULES, "Mapping"
    )
    if sequence and mapping:
        for base in kind.__bases__:
            if shape := _shape(base):
                return shape
    return "sequence" if sequence else "mapping" if mapping else None


def is_sequence(subject: "Any", length: int, has_star: bool) -> bool:
    """Whether a sequence pattern with this many plain items could match."""
    if _shape(type(subject)) != "sequence":
        return False
    return (length == 0 or len(subject) >= length) if has_star else len(subject) == length


def is_mapping(subject: "Any", length: int) -> bool:
    """Whether a mapping pattern with this many keys could match."""
    return _shape(type(subject)) == "mapping" and (length == 0 or len(subject) >= length)


def match_keys(subject: "Any", keys: "tuple[object, ...]") -> "list[object] | None":
    """The values of the keys, or None if one is missing."""
    seen, values = set(), []
    for key in keys:
        if key in seen:
            raise ValueError(f"mapping pattern checks duplicate key ({key!r})")
        seen.add(key)
        value = subject.get(key, _MISSING)
        if value is _MISSING:
            return None
        values.append(value)
    return values


def other_items(subject: "Any", keys: "tuple[object, ...]") -> "dict[object, object]":
    """What `**rest` captures."""
    rest = {**subject}
    for key in keys:
        del rest[key]
    return rest


def match_class(
    subject: object, wanted: object, count: int, keywords: "tuple[str, ...]"
) -> "list[object] | None":
    """The values for `count` positional sub-patterns and then the keyword ones, or None."""
    if not isinstance(wanted, type):
        raise TypeError("called match pattern must be a type")
    if not isinstance(subject, wanted):
        return None
    values: list[object] = []
    names = keywords
    if count:
        positional = getattr(wanted, "__match_args__", _MISSING)
        matches_itself = positional is _MISSING and issubclass(
            wanted, (int, str, float, list, tuple, dict, bytes, bytearray, set, frozenset)
        )
        if positional is _MISSING:
            positional = ()
        if type(positional) is not tuple:
            found = type(positional).__name__
            raise TypeError(f"{wanted.__name__}.__match_args__ must be a tuple (got {found})")
        allowed = 1 if matches_itself else len(positional)
        if count > allowed:
            accepted = f"{allowed} positional sub-pattern{'' if allowed == 1 else 's'}"
            raise TypeError(f"{wanted.__name__}() accepts {accepted} ({count} given)")
        if matches_itself:
            values.append(subject)
        names = positional[:count] + keywords

    for index, name in enumerate(names):
        if type(name) is not str:
            raise TypeError(f"__match_args__ elements must be strings (got {type(name).__name__})")
        if names.index(name) < index:
            raise TypeError(f"{wanted.__name__}() got multiple sub-patterns for attribute {name!r}")
        value = getattr(subject, name, _MISSING)
        if value is _MISSING:
            return None
        values.append(value)
    return values


# except*


class GroupHandler:
    """The progress of one exception through the `except*` clauses of a `try`."""

    def __init__(self, caught: BaseException) -> None:
        self.caught = caught
        self.unmatched: BaseException | None = caught
        self.match: BaseException | None = None
        self.match_traceback: object = None
        self.raised: list[BaseException] = []
        self.passed_on: list[BaseException] = []  # by a bare `raise`


def take_matching(handler: GroupHandler, classes: "Any") -> "BaseException | None":
    """The group that a clause is to handle, if there is any."""
    listed = classes if isinstance(classes, tuple) else (classes,)
    for each in listed:
        if not isinstance(each, type) or not issubclass(each, BaseException):
            raise TypeError(
                "catching classes that do not inherit from BaseException is not allowed"
            )
    for each in listed:
        if issubclass(each, BaseExceptionGroup):
            message = "catching ExceptionGroup with except* is not allowed. Use except instead."
            raise TypeError(message)

    exception, match = handler.unmatched, None
    if isinstance(exception, BaseExceptionGroup):
        match, rest = exception.split(classes)
        if match is not None:
            handler.unmatched = rest
    elif exception is not None and isinstance(exception, classes):
        match, handler.unmatched = BaseExceptionGroup("", (exception,)), None
    if match is not None:
        handler.match, handler.match_traceback = match, match.__traceback__
    return match


def note_raised(handler: GroupHandler, exception: BaseException) -> None:
    """Remember what a clause raised. Only a bare `raise` leaves the traceback as it was."""
    if exception is handler.match and exception.__traceback__ is handler.match_traceback:
        handler.passed_on.append(exception)
    else:
        handler.raised.append(exception)


def left_to_raise(handler: GroupHandler) -> "BaseException | None":
    """What the whole statement raises, once every clause has had its turn."""
    caught, raised, kept = handler.caught, handler.raised, handler.passed_on
    if handler.unmatched is not None:
        kept.append(handler.unmatched)
    if not isinstance(caught, BaseExceptionGroup):
        raised += kept
    elif kept:
        leaves = set()
        while kept:
            exception = kept.pop()
            if isinstance(exception, BaseExceptionGroup):
                kept.extend(exception.exceptions)
            else:
                leaves.add(id(exception))
        remainder = caught.subgroup(lambda exception: id(exception) in leaves)
        if remainder is not None:
            raised.append(remainder)
    if len(raised) > 1:
        return BaseExceptionGroup("", raised)
    return raised[0] if raised else None


def ipusyscall() -> None:
    import _session

    _session.syscall()


def longyield() -> None:
    import _vertex

    if not _vertex.longyield():
        import tile

        tile.sync()
