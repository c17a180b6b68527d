"""A recording in the Trace Event Format, which Perfetto opens."""

from __future__ import annotations

from typing import Any

from ipupyc.graph.plan import Plan
from ipupyc.host.profile.recording import Recording

_VERSION = 1
_HOST, _CONTROL, _TILES = 1, 2, 3

_Event = dict[str, Any]


def trace_of(recording: Recording, plan: Plan | None) -> dict[str, Any]:
    origin = min((start for start, _ in recording.heap_history), default=0)
    names = [f"{each.kind}: {plan.steps[each.step].name}" for each in recording.phases if plan]

    def span(name: str, process: int, track: int, start: int, end: int, **details: int) -> _Event:
        times = {"ts": (start - origin) / 1000, "dur": (end - start) / 1000}
        place = {"pid": process, "tid": _thread(process, track)}
        return {"ph": "X", "name": name, **place, **times, "args": details}

    events = [span(name, _HOST, 0, start, end) for name, start, end in recording.runs]
    tracks = {(_HOST, 0): "runs"}
    for number, branch, start, end, _ in recording.steps.spans.tolist():
        phase = recording.phases[number]
        details = (
            {"vertices": len(phase.tiles)} if len(phase.tiles) else {"bytes": phase.size_bytes}
        )
        events.append(span(names[number], _CONTROL, branch, start, end, **details))
        tracks[_CONTROL, branch] = f"parallel steps {branch}" if branch else "steps"
    if plan is None:
        for number, (tiles, _, start, end, size) in enumerate(recording.supersteps.spans.tolist()):
            events.append(
                span(f"superstep {number}", _CONTROL, 0, start, end, tiles=tiles, bytes=size)
            )
            tracks[_CONTROL, 0] = "supersteps"
    for kind, tile, start, end, heap in recording.turns.spans.tolist():
        name = plan.vertex_names[kind] if plan and kind >= 0 else "program"
        events.append(span(name, _TILES, tile, start, end, heap_bytes=heap))
        tracks[_TILES, tile] = f"tile {tile}"
    for moment, size in recording.heap_history if recording.peak_heap.any() else ():
        counter = {"ph": "C", "name": "Python heaps", "pid": _HOST, "args": {"bytes": size}}
        events.append(counter | {"ts": (moment - origin) / 1000})

    processes = {_HOST: "Host", _CONTROL: "Control program", _TILES: "Tiles"}
    labels = [
        {"ph": "M", "name": "process_name", "pid": process, "args": {"name": f"{name} (host time)"}}
        for process, name in processes.items()
    ]
    for (process, track), name in sorted(tracks.items()):
        place = {"pid": process, "tid": _thread(process, track)}
        labels.append({"ph": "M", "name": "thread_name", **place, "args": {"name": name}})
    about = {"version": _VERSION, "clock": "Times were measured on the host, not on an IPU."}
    return {"traceEvents": labels + events, "displayTimeUnit": "ns", "otherData": about}


def _thread(process: int, track: int) -> int:
    """Perfetto takes these for a system's thread ids, which no two processes share."""
    return process * 10_000_000 + track
