"""What happens when an object dies: weak references are cleared, and finalisers come due.

The collector only notes the calls that are due, since it runs wherever memory is allocated. They
are made at the interpreter's next jump, in `gc.collect`, or when the program ends.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import address, cold, uint

from ..image.types import builtin_type
from ..objects.generator import Resumable, State
from ..objects.generator_methods import close
from ..objects.str import text
from ..protocols.calling import call, call_library
from ..protocols.specials import call_special, find_special
from ..tile import tile
from ..values import Object, Value
from .collector import Marker, is_marked
from .heap import is_in_arena, new


class Will(Object):
    """A finaliser or a callback that is to be called, once, after something has died."""

    deceased: uint  # A reference that the collector does not follow,
    subject: Object | None  # and the same, followed, once the call is due.
    next: Will | None
    is_callback: bool  # The subject is a weak reference, whose callback is to be called.


@builtin_type("weakref.ReferenceType", subclassable=True)
class WeakReference(Object):
    referent: uint  # Neither of these is followed by the collector.
    next: uint
    callback: Value | None
    will: Will | None  # Made beforehand, since the collector cannot allocate.
    known_hash: Value | None

    def get(self) -> Object | None:
        return cast("Object | None", self.referent)


def finalise_on_death(thing: Object) -> None:
    will = new(Will)
    will.deceased, will.next, tile.wills = cast(uint, thing), tile.wills, will


def refer_weakly(reference: WeakReference, referent: Object, callback: Value | None) -> None:
    if callback is not None:
        reference.will, reference.callback = new(Will), callback
    reference.referent = cast(uint, referent)
    if is_in_arena(referent):
        reference.next, tile.weak_references = cast(uint, tile.weak_references), reference


def _make_due(will: Will, subject: Object) -> None:
    will.subject, will.next, tile.wills_due = subject, tile.wills_due, will
    tile.has_chores = True


def note_deaths(marker: Marker) -> None:
    """After marking: clear weak references, and keep what the calls that are now due will need."""
    reference, tile.weak_references = tile.weak_references, None
    while reference is not None:
        following = cast("WeakReference | None", reference.next)
        if is_marked(reference) and is_marked(cast(Object, reference.referent)):
            reference.next, tile.weak_references = cast(uint, tile.weak_references), reference
        else:
            reference.referent = 0
            if is_marked(reference) and reference.will is not None:
                reference.will.is_callback = True
                _make_due(reference.will, reference)
        reference = following
    _sort_wills(marker, everything_is_dead=False)
    marker.finish()


def _sort_wills(marker: Marker | None, everything_is_dead: bool) -> None:
    link, first_due = address(tile.wills), tile.wills_due
    while (will := link[0]) is not None:
        deceased = cast(Object, will.deceased)
        if not everything_is_dead and is_marked(deceased):
            link = address(will.next)
            continue
        link[0] = will.next
        if not (isinstance(deceased, Resumable) and deceased.state != State.SUSPENDED):
            _make_due(will, deceased)
    # The wills are marked already, but were scanned before they had subjects.
    will = tile.wills_due
    while marker is not None and will is not None and will is not first_due:
        marker.mark(cast(uint, will.subject))
        will = will.next


@cold
def execute_wills() -> None:
    """Make the calls that are due. As in CPython, an exception in one is reported and ignored."""
    tile.has_chores = False
    if tile.is_executing_wills:
        return
    tile.is_executing_wills = True
    try:
        while (will := tile.wills_due) is not None:
            subject, tile.wills_due = cast(Object, will.subject), will.next
            will.subject = will.next = None
            try:
                _execute(subject, will.is_callback)
            except Exception as error:
                call_library(
                    text("traceback"), text("_report_ignored"), subject, cast(Value, error)
                )
    finally:
        tile.is_executing_wills = False


def _execute(subject: Object, is_callback: bool) -> None:
    if is_callback:
        reference = cast(WeakReference, subject)
        callback, reference.callback = cast(Value, reference.callback), None
        call(callback, reference)
    elif isinstance(subject, Resumable):
        close(subject)
    elif (finaliser := find_special(subject, "__del__")) is not None:
        call_special(finaliser, subject)


def finalise_everything() -> None:
    """At the end of a program, oldest first."""
    _sort_wills(None, everything_is_dead=True)
    execute_wills()
