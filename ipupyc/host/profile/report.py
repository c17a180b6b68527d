"""Works out what the HTML report says. `report.html` lays it out."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np

from ipupyc.graph.plan import Plan
from ipupyc.graph.runs import Ints, ints, totals
from ipupyc.host.failures import LineReader
from ipupyc.host.profile import charts
from ipupyc.host.profile.charts import Plot, TileMap, duration, plot, tile_map
from ipupyc.host.profile.recording import MOST_SPANS, Phase, Recording
from ipupyc.targets import Target, format_size
from ipupyc.version import __version__

_MOST_ROWS = 200
_MOST_SUPERSTEPS = 12
_MOST_LINES = 25
_MOST_STEP_MAPS = 5
_LONGEST_LINE = 200
_MARKS = 8


@dataclass
class _StepRow:
    """Times are totals. `size_bytes` is for one execution."""

    number: int
    name: str
    executions: int = 0
    compute: int = 0
    exchange: int = 0
    host: int = 0
    size_bytes: int = 0
    tiles: int = 0
    imbalance: float = 0.0
    vertices: Phase | None = None

    @property
    def total(self) -> int:
        return self.compute + self.exchange + self.host


class _VariableRow(NamedTuple):
    name: str
    kind: str
    size_bytes: int
    tiles: int
    most_bytes: int
    life: str


class _LineRow(NamedTuple):
    share: float
    path: str
    place: str
    function: str
    text: str


def render_report(
    title: str, target: Target, recording: Recording, plan: Plan | None, read_line: LineReader
) -> str:
    steps = _supersteps(recording) if plan is None else _steps(recording, plan)
    most_rows = _MOST_SUPERSTEPS if plan is None else _MOST_ROWS
    slowest = sorted(steps, key=lambda row: -row.total)
    memory = recording.peak_heap.copy()
    if plan is not None:
        memory += plan.reserved_bytes
    variables = [] if plan is None else _variables(plan)
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"duration": duration, "size": _size, "count": "{:,}".format}
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.render(
        title=title,
        version=__version__,
        target=target,
        charts=charts,
        recording=recording,
        is_graph=plan is not None,
        elapsed=sum(end - start for _, start, end in recording.runs),
        moved_bytes=sum(row.size_bytes * row.executions for row in steps),
        imbalance=_imbalance(recording.busy),
        busy_tiles=np.count_nonzero(recording.busy),
        steps=sorted(slowest[:most_rows], key=lambda row: row.number),
        step_count=recording.supersteps.count if plan is None else len(steps),
        longest=max([row.total for row in steps] + [1]),
        superstep_plots=[] if plan or len(steps) < 2 else [_superstep_plot(steps)],
        time_maps=_time_maps(recording, slowest, target),
        fullest=int(np.argmax(memory)),
        fullest_bytes=int(memory.max()),
        memory_maps=_memory_maps(recording, plan, target),
        memory_plots=([] if plan is None else _live_plots(plan)) + _heap_plots(recording),
        variables=variables[:_MOST_ROWS],
        variable_count=len(variables),
        lines=_hottest_lines(recording, read_line),
        most_spans=MOST_SPANS,
        is_cut=max(recording.steps.count, recording.turns.count) > MOST_SPANS,
    )


def _size(size_bytes: float) -> str:
    return format_size(int(size_bytes)) if size_bytes else "0"


# Time


def _steps(recording: Recording, plan: Plan) -> list[_StepRow]:
    rows: dict[int, _StepRow] = {}
    for phase in recording.phases:
        if (row := rows.get(phase.step)) is None:
            step = plan.steps[phase.step]
            row = rows[phase.step] = _StepRow(phase.step, step.name, tiles=len(step.tiles()))
        setattr(row, phase.kind, getattr(row, phase.kind) + phase.timer.nanoseconds)
        row.executions = max(row.executions, phase.timer.executions)
        row.size_bytes += phase.size_bytes
        if len(phase.tiles):
            row.vertices, row.imbalance = phase, _imbalance(phase.by_call)
    return list(rows.values())


def _supersteps(recording: Recording) -> list[_StepRow]:
    spans = recording.supersteps.spans.tolist()
    return [
        _StepRow(number, "superstep", 1, synced - start, end - synced, 0, size, tiles)
        for number, (tiles, synced, start, end, size) in enumerate(spans)
    ]


def _imbalance(times: Ints) -> float:
    """How many times the mean the slowest tile took, among those that did anything."""
    return float(times.max() / times[times > 0].mean()) if times.any() else 0.0


def _superstep_plot(steps: list[_StepRow]) -> Plot:
    series = {
        "compute": ints([row.compute for row in steps]),
        "exchange": ints([row.exchange for row in steps]),
    }
    edges, marks = np.arange(len(steps) + 1), _numbered_marks(len(steps))
    return plot("Time of each superstep", series, edges, "superstep {}".format, duration, marks)


def _time_maps(recording: Recording, slowest: list[_StepRow], target: Target) -> list[TileMap]:
    phases = [(row.name, row.vertices) for row in slowest if row.vertices and row.executions]
    times = [("The whole run", recording.busy)]
    for name, phase in phases[:_MOST_STEP_MAPS] if len(phases) > 1 else ():
        times.append((name, totals(phase.tiles, phase.by_call, len(recording.busy))))
    return [
        tile_map(name, _name_slowest(each), each, target, duration)
        for name, each in times
        if each.any()
    ]


def _name_slowest(times: Ints) -> str:
    return f"Tile {np.argmax(times)} took longest: {_imbalance(times):.1f} times the mean."


def _hottest_lines(recording: Recording, read_line: LineReader) -> list[_LineRow]:
    total = recording.lines.total()
    return [
        _LineRow(
            count / total,
            frame.path,
            f"{os.path.basename(frame.path)}:{frame.line}",
            frame.function,
            read_line(frame.path, frame.line).strip()[:_LONGEST_LINE],
        )
        for frame, count in recording.lines.most_common(_MOST_LINES)
        if frame is not None
    ]


# Memory


def _memory_maps(recording: Recording, plan: Plan | None, target: Target) -> list[TileMap]:
    sizes = [("Python's heap, at its largest", recording.peak_heap)]
    if plan is not None:
        sizes.insert(0, ("Tensors, vertex state and copies", plan.reserved_bytes))
    return [
        tile_map(
            name, f"Tile {np.argmax(each)} has most: {_size(each.max())}.", each, target, _size
        )
        for name, each in sizes
        if each.any()
    ]


def _live_plots(plan: Plan) -> list[Plot]:
    usage, count = plan.usage, len(plan.steps)
    if not count:
        return []
    tile = int(np.argmax(plan.reserved_bytes))
    sizes = usage.bytes_by_holder(tile)
    is_variable = np.arange(len(sizes)) < len(usage.variables)
    series = {
        "always live": usage.bytes_by_step(sizes * usage.is_permanent),
        "temporary variables": usage.bytes_by_step(sizes * (~usage.is_permanent & is_variable)),
        "copies for one step": usage.bytes_by_step(sizes * (~usage.is_permanent & ~is_variable)),
    }
    title = f"Live on tile {tile}, which is given most, during each step"

    def name(step: int) -> str:
        return f"step {step}, {plan.steps[step].name}"

    return [plot(title, series, np.arange(count + 1), name, _size, _numbered_marks(count), base=2)]


def _heap_plots(recording: Recording) -> list[Plot]:
    if not recording.peak_heap.any():
        return []
    moments, sizes = ints(recording.heap_history).T
    edges = moments - moments[0]
    marks = [(at, duration(at)) for at in np.linspace(0, edges[-1], 6).tolist()]
    title, series = (
        "Python's heaps on all tiles, over time",
        {"with uncollected garbage": sizes[1:]},
    )
    return [plot(title, series, edges, lambda at: duration(edges[at]), _size, marks, base=2)]


def _numbered_marks(count: int) -> list[tuple[float, str]]:
    every = 1 if count <= 4 * _MARKS else count // _MARKS
    return [(number + 0.5, f"{number:,}") for number in range(0, count, every)]


def _variables(plan: Plan) -> list[_VariableRow]:
    """Largest first."""
    usage, blocks = plan.usage, plan.usage.blocks
    sizes = usage.bytes_by_holder()
    most, tiles = np.zeros_like(sizes), np.bincount(blocks.holder, minlength=len(sizes))
    np.maximum.at(most, blocks.holder, blocks.size_bytes)
    steps_live = totals(usage.busy.owner, usage.busy.length, len(sizes))
    rows = []
    for holder in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        name, kind = usage.name_holder(holder), ""
        life = (
            "always"
            if usage.is_permanent[holder]
            else f"{steps_live[holder]:,} of {len(plan.steps):,} steps"
        )
        if holder < len(usage.variables):
            variable = usage.variables[holder]
            name = variable.name
            kind = f"{'constant ' * variable.is_constant}{variable.dtype}{list(variable.shape)}"
        elif holder > len(usage.variables):
            name = f"copies for {usage.step_names[holder - len(usage.variables) - 1]}"
        rows.append(_VariableRow(name, kind, sizes[holder], tiles[holder], most[holder], life))
    return rows
