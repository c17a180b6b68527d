"""How threads wait for each other. All zeros is a valid state of each kind."""

from collections.abc import Iterator
from contextlib import contextmanager

from ipupyc.lower.subset import (
    Struct,
    address,
    atomic_add,
    atomic_exchange,
    atomic_load,
    atomic_replace,
    u32,
)

from . import port

# Spinning for some microseconds bridges the gap between short supersteps. Any longer would starve
# the awaited thread when there are fewer cores than threads.
_SPINS = 400

_FREE = 0
_HELD = 1
_WANTED = 2


class Signal(Struct):
    """Says that something changed. Read `ticket`, check the condition, then wait on the ticket."""

    count: u32
    sleepers: u32

    @property
    def ticket(self) -> u32:
        return atomic_load(address(self.count))

    def send(self) -> None:
        atomic_add(address(self.count), 1)
        if atomic_load(address(self.sleepers)):
            port.wake(address(self.count))

    def wait(self, ticket: u32, milliseconds: int = -1) -> None:
        """Return once a signal has been sent since the ticket was read, or sometimes sooner."""
        for _ in range(_SPINS):
            if self.ticket != ticket:
                return
            port.relax()
        atomic_add(address(self.sleepers), 1)
        port.sleep_while(address(self.count), ticket, milliseconds)
        atomic_add(address(self.sleepers), u32(-1))


class Lock(Struct):
    """A tile must not suspend while it holds one."""

    state: u32

    @contextmanager
    def held(self) -> Iterator[None]:
        state = address(self.state)
        if not atomic_replace(state, _FREE, _HELD):
            while atomic_exchange(state, _WANTED) != _FREE:
                port.sleep_while(state, _WANTED)
        try:
            yield
        finally:
            if atomic_exchange(state, _FREE) == _WANTED:
                port.wake(state, 1)
