"""The part of an exchange that crosses between ranks."""

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, Struct

from ..exchange import exchange
from ..protocol import Moves
from .link import Link


class Route(Struct):
    """The moves that fill the buffer for one rank, and those that empty the buffer from it."""

    outward_bytes: int
    outward: Embedded[Moves]
    inward_bytes: int
    inward: Embedded[Moves]


def cross(link: Link, routes: Ptr[Embedded[Route]]) -> None:
    link.begin()
    for rank in link.others():
        route = routes[rank.number]
        room = cast(int, rank.give(route.outward_bytes))
        exchange(link.array, route.outward.items, route.outward.count, 0, room)
    if link.swap():
        for rank in link.others():
            route = routes[rank.number]
            data = cast(int, rank.take(route.inward_bytes))
            exchange(link.array, route.inward.items, route.inward.count, data, 0)
