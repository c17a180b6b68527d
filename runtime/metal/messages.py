"""The module `tile` on bare metal. The host is the post office, and says when each wait is over."""

from __future__ import annotations

from typing import cast

from ipupyc.protocol import ANY_TILE, Op, Wait
from ipupyc.protocol.metal import OP_POSITION, Folding, Request

from ..array.conventions import (
    SUM,
    combined,
    no_such_root,
    no_such_tile,
    number_of,
    one_for_each,
    public,
)
from ..array.travelling import private
from ..vm.image.natives import function
from ..vm.modules.builtins import builtins
from ..vm.objects.dict import Dict, new_dict
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.int import index_of
from ..vm.objects.list import List, new_list
from ..vm.objects.range import Range
from ..vm.objects.singletons import NONE
from ..vm.objects.str import text
from ..vm.protocols.calling import call, call_library
from ..vm.tile import tile
from ..vm.values import Value, small_int
from .answers import items_of_answer, tell_value, value_of, value_of_answer
from .window import ask, desk

public.add(worker=0, host=None)


@public.initialiser
def _initialise(namespace: Dict) -> None:
    namespace.set(text("id"), tile.boxed_id)
    namespace.set(text("count"), tile.boxed_count)
    namespace.set(text("ipu"), small_int(desk().chip))
    namespace.set(text("state"), new_dict())


@function(public)
def peers() -> Value:
    return call(Range.TYPE, tile.boxed_count)


@function(public)
def send(value: Value, dest: int) -> None:
    tell_value(Request.SEND, _check_peer(dest), value)


@function(public)
def recv(source: Value = NONE) -> Value:
    _wait(Wait.RECEIVE, _source_of(source))
    return value_of_answer()


@function(public)
def sendrecv(value: Value, peer: Value) -> Value:
    send(value, index_of(peer))
    return recv(peer)


@function(public)
def probe(source: Value = NONE) -> bool:
    return ask(Request.PROBE, _source_of(source)) != 0


@function(private)
def was_received(dest: int, waits: bool, /) -> bool:
    return ask(Request.RECEIPT, _check_peer(dest), waits) != 0


@function(public)
def sync() -> None:
    _wait(Wait.SYNC, ANY_TILE)


@function(public)
def bcast(value: Value = NONE, root: int = 0) -> Value:
    if _check_root(root) == tile.id:
        _contribute(value)
    _wait(Wait.BCAST, root)
    return value_of_answer()


@function(public)
def scatter(values: Value = NONE, root: int = 0) -> Value:
    if _check_root(root) == tile.id:
        _contribute_each(values, b"scatter")
    _wait(Wait.SCATTER, root)
    return value_of_answer()


@function(public)
def gather(value: Value, root: int = 0) -> Value:
    _check_root(root)
    _contribute(value)
    _wait(Wait.GATHER, root)
    return _from_each() if root == tile.id else cast(Value, NONE)


@function(public)
@function(builtins, "alltoall")
def allgather(value: Value) -> List:
    _contribute(value)
    _wait(Wait.ALLGATHER, ANY_TILE)
    return _from_each()


@function(public)
def exchange(values: Value) -> List:
    _contribute_each(values, b"exchange")
    _wait(Wait.EXCHANGE, ANY_TILE)
    return _from_each()


@function(public)
def reduce(value: Value, op: Value = SUM, root: int = 0) -> Value:
    return _reduce(value, op, Wait.REDUCE, _check_root(root))


@function(public)
def allreduce(value: Value, op: Value = SUM) -> Value:
    return _reduce(value, op, Wait.ALLREDUCE, ANY_TILE)


def _wait(kind: int, peer: int, op: int = Op.NONE) -> int:
    return ask(Request.WAIT, kind | op << OP_POSITION, peer)


def _reduce(value: Value, op: Value, kind: int, root: int) -> Value:
    number = number_of(op)
    _contribute(value)
    folding = _wait(kind, root, number)
    if folding == Folding.NOT_WANTED:
        return NONE
    if folding == Folding.FOR_ITSELF:
        return _fold(op, number)
    return _reduce_in_two_rounds(op, number, kind, root)


def _reduce_in_two_rounds(op: Value, number: int, kind: int, root: int) -> Value:
    """The first tile folds for all. A second round carries its result, or else its exception."""
    own_error: ExceptionObject | None = None
    if tile.id == 0:
        try:
            _contribute(_fold(op, number))
        except Exception as error:
            own_error = cast(ExceptionObject, error)
            portable = call_library(text("_ipupyc.packing"), text("portable"), own_error)
            tell_value(Request.ITEM, 1, portable)
    is_error = _wait(kind, root, Op.FOLDED)
    with items_of_answer() as item:
        if own_error is not None:
            raise own_error
        if is_error:
            raise cast(ExceptionObject, value_of(item))
        return value_of(item) if root == ANY_TILE or root == tile.id else NONE


def _fold(op: Value, number: int) -> Value:
    with items_of_answer() as item:
        total = value_of(item)
        for _ in range(1, tile.count):
            item = item.next
            total = combined(op, number, total, value_of(item))
        return total


def _source_of(source: Value) -> int:
    return ANY_TILE if source is NONE else _check_peer(index_of(source))


def _check_peer(peer: int) -> int:
    if not 0 <= peer < tile.count:
        no_such_tile(peer)
    return peer


def _check_root(root: int) -> int:
    if not 0 <= root < tile.count:
        no_such_root(root)
    return root


def _contribute(value: Value) -> None:
    tell_value(Request.ITEM, 0, value)


def _contribute_each(values: Value, name: bytes) -> None:
    for _, value in one_for_each(values, tile.count, name):
        _contribute(value)


def _from_each() -> List:
    with items_of_answer() as item:
        values = new_list(tile.count)
        for rank in range(tile.count):
            values.items[rank] = value_of(item)
            item = item.next
        return values
