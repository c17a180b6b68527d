"""The hot parts of `functools`: `reduce`, `partial`, and the wrapper that `lru_cache` makes."""

from __future__ import annotations

from ipupyc.lower.subset import i64

from ..image.natives import BuiltinModule, constructor, function, getter, method, written_in_python
from ..image.objects import image_object
from ..image.types import builtin_type
from ..memory.heap import move_values, new, new_as
from ..objects.builtin import Keywords, Rest
from ..objects.classes import subscriptable
from ..objects.containers.sequences import items_of
from ..objects.dict import Dict, new_dict, short_hash
from ..objects.function import make_method
from ..objects.instance import declare_dict
from ..objects.int import Int, index_of, make_int
from ..objects.list import list_from
from ..objects.singletons import NONE, EllipsisObject, make_bool
from ..objects.str import Str, text
from ..objects.tuple import Tuple, make_tuple, new_tuple, tuple_from, tuple_of
from ..objects.type import Type
from ..protocols.calling import call, call_spread, invoke, is_callable
from ..protocols.iteration import is_iterable
from ..values import Object, Value, is_exactly

functools = BuiltinModule("_functools")

_KEYWORD_MARK = image_object(EllipsisObject, "keyword mark")  # No caller can pass this.


@function(functools)
def reduce(combine: Value, iterable: Value, total: Value | None = None, /) -> Value:
    if not is_iterable(iterable):
        raise TypeError("reduce() arg 2 must support iteration")
    for item in items_of(iterable):
        total = item if total is None else call(combine, total, item)
    if total is None:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total


@builtin_type("functools.partial", subclassable=True)
class Partial(Object):
    """A function with some of its arguments already given."""

    function: Value
    arguments: Tuple
    keywords: Dict
    attributes: Dict | None


def _join_arguments(given: Tuple, more: Rest) -> Tuple:
    made = new_tuple(given.length + more.length)
    move_values(made.items, given.items, given.length)
    move_values(made.items + given.length, more.items, more.length)
    return made


def _join_keywords(given: Dict, more: Keywords) -> Dict:
    made = given.copy()
    for name, value in more.items():
        made.set(name, value)
    return made


@constructor(Partial)
def partial_new(type: Type, arguments: Rest, keywords: Keywords, /) -> Partial:
    if arguments.length == 0:
        raise TypeError("type 'partial' takes at least one argument")
    inner, values, named = arguments.items[0], new_tuple(0), new_dict()
    if not is_callable(inner):
        raise TypeError("the first argument must be callable")
    if isinstance(inner, Partial) and is_exactly(inner, Partial) and inner.attributes is None:
        values, named, inner = inner.arguments, inner.keywords, inner.function
    values = _join_arguments(values, Rest(arguments.items + 1, arguments.length - 1))
    named, made = _join_keywords(named, keywords), new_as(Partial, type)
    made.function, made.arguments, made.keywords = inner, values, named
    return made


@method(Partial, "__call__")
def partial_call(self: Partial, arguments: Rest, keywords: Keywords, /) -> Value:
    named = _join_keywords(self.keywords, keywords) if keywords.length else self.keywords
    return call_spread(self.function, _join_arguments(self.arguments, arguments), named)


@getter(Partial)
def func(self: Partial, /) -> Value:
    return self.function


@getter(Partial)
def args(self: Partial, /) -> Tuple:
    return self.arguments


@getter(Partial, "keywords")
def partial_keywords(self: Partial, /) -> Dict:
    return self.keywords


@method(Partial, "__setstate__")
def partial_restore(self: Partial, state: Value, /) -> None:
    if not isinstance(state, Tuple) or state.length != 4:
        raise TypeError("invalid partial state")
    inner, arguments, keywords, attributes = [state.items[index] for index in (0, 1, 2, 3)]
    if not is_callable(inner) or not isinstance(arguments, Tuple):
        raise TypeError("invalid partial state")
    self.function, self.arguments = inner, tuple_of(arguments)
    self.keywords = keywords.copy() if isinstance(keywords, Dict) else new_dict()
    self.attributes = attributes.copy() if isinstance(attributes, Dict) else None


@builtin_type("functools._lru_cache_wrapper")
class CachedFunction(Object):
    function: Value
    results: Dict  # With a limit, the one that was used longest ago is first.
    attributes: Dict | None
    limit: int  # Or -1.
    hits: i64
    misses: i64
    is_typed: bool

    def key_for(self, arguments: Rest, keywords: Keywords) -> Value:
        if keywords.length == 0 and not self.is_typed:
            if arguments.length == 1 and _is_own_key(arguments.items[0]):
                return arguments.items[0]
            return tuple_from(arguments.items, arguments.length)
        count = arguments.length + keywords.length
        parts = list_from(arguments.items, count)
        if keywords.names is not None:
            parts.append(_KEYWORD_MARK)
            parts.append(keywords.names)
        for index in range(count if self.is_typed else 0):
            parts.append(arguments.items[index].type)
        return tuple_of(parts)


def _is_own_key(argument: Value) -> bool:
    return argument.is_small or is_exactly(argument, Str) or is_exactly(argument, Int)


@constructor(CachedFunction)
def cached_new(type: Type, inner: Value, limit: Value, is_typed: bool, /) -> CachedFunction:
    if not is_callable(inner):
        raise TypeError("the first argument must be callable")
    made = new(CachedFunction)
    made.function, made.results, made.is_typed = inner, new_dict(), is_typed
    made.limit = -1 if limit is NONE else max(index_of(limit), 0)
    return made


@method(CachedFunction, "__call__")
def cached_call(self: CachedFunction, arguments: Rest, keywords: Keywords, /) -> Value:
    if self.limit == 0:
        self.misses += 1
        return invoke(self.function, None, arguments.items, arguments.length, keywords.names)
    key, results = self.key_for(arguments, keywords), self.results
    hashed = short_hash(key)
    if (entry := results.find(key, hashed)) is not None:
        self.hits += 1
        result = entry.value
        if self.limit > 0:
            results.move(key, hashed, to_end=True)
        return result
    self.misses += 1
    result = invoke(self.function, None, arguments.items, arguments.length, keywords.names)
    if results.find(key, hashed) is None:  # The call may have made the same call again.
        if results.length == self.limit:
            results.remove_entry(results.entries[results.first_live()])
        results.add(key, hashed, result)
    return result


@method(CachedFunction, "__get__")
def cached_bind(self: CachedFunction, instance: Value, owner: Value | None = None, /) -> Value:
    if instance is NONE:
        return self
    return make_method(self, instance)


@method(CachedFunction)
def cache_clear(self: CachedFunction, /) -> None:
    self.results.clear()
    self.hits = self.misses = 0


@method(CachedFunction)
def cache_parameters(self: CachedFunction, /) -> Dict:
    made = new_dict()
    made.set(text("maxsize"), NONE if self.limit < 0 else make_int(self.limit))
    made.set(text("typed"), make_bool(self.is_typed))
    return made


@method(CachedFunction, "_statistics")
def cached_statistics(self: CachedFunction, /) -> Tuple:
    return make_tuple(make_int(self.hits), make_int(self.misses), make_int(self.results.length))


written_in_python(Partial, "functools._methods", "__repr__", "__reduce__", prefix="partial")
written_in_python(CachedFunction, "functools._methods", "cache_info", "__reduce__", prefix="cached")
subscriptable(Partial)
declare_dict(Partial)
declare_dict(CachedFunction)
functools.add(partial=Partial, _lru_cache_wrapper=CachedFunction)
