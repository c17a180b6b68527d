"""What a profile's report and trace say."""

import json
import subprocess
from html.parser import HTMLParser

import pytest
from benches import VERTICES, Bench
from tiles import IPUPYC

import ipupyc
from ipupyc import program

MARKUP = "</title><b id='x'>&amp;\"{{ 1 + 1 }}</b>"


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.text, self.rows, self.cell = [], "", [], None
        self.feed((folder / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        self.cell = "" if tag == "td" else self.cell

    def handle_endtag(self, tag):
        if tag == "td":
            self.rows[-1].append(" ".join(self.cell.split()))
            self.cell = None

    def handle_data(self, data):
        self.text += data
        self.cell = None if self.cell is None else self.cell + data

    def row(self, start):
        return next(row for row in self.rows if row and row[0].startswith(start))

    def is_inert_and_whole(self):
        outward = {"id", "src", "href"}
        return not any(tag == "script" or outward & found.keys() for tag, found in self.tags)


def spans(folder):
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    return [event for event in events if event["ph"] == "X"]


def run(folder, *arguments):
    command = [*IPUPYC, "run", *arguments, "--profile", "out/profile"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def test_a_graphs_profile_counts_its_steps_and_keeps_names_as_text(tmp_path):
    bench = Bench()
    x, y = bench.variable(MARKUP, range(256), tile=1), bench.temporary("y", 256)
    uneven = bench.graph.add_compute_set(MARKUP)
    bench.graph.add_vertex_per_tile(
        uneven, "Say", {"effort": lambda rows: 1_500_000 * (rows.start == 2)}
    )
    steps = [bench.execute("Scale", input=x, output=y), program.Copy(y[:3], x[:3])]
    programs = program.Repeat(7, program.Sequence(*steps)), program.Execute(uneven)
    with ipupyc.Engine(bench.graph, programs, profile=tmp_path) as engine:
        for index in (0, 1, 0):
            engine.run(index)

    page = Page(tmp_path)
    assert page.is_inert_and_whole()
    assert "measured on the host" in page.text
    assert "Tile 2 took longest" in page.text
    _, executions, _, moved, tiles, *_ = page.row("0 compute set 'Scale'")
    assert (executions, moved, tiles) == ("14", "1 KiB", "2")
    assert page.row(f"1 Copy from 'y' to '{MARKUP}'")[3] == "12 bytes"
    assert page.row(MARKUP)[1:6] == ["int32[256]", "always", "1", "1 KiB", "1 KiB"]
    assert page.row("y")[2] == "2 of 3 steps"
    assert page.row("vertices.cpp:")[2] == "word = int(str(word))"

    events = spans(tmp_path)
    names = [event["name"] for event in events]
    assert names.count("compute: compute set 'Scale'") == names.count("Scale") == 14
    step = events[names.index(f"compute: compute set '{MARKUP}'")]
    turns = [event for event in events if event["name"] == "Say"]
    assert len({turn["tid"] for turn in turns}) == 4
    assert all(0 <= turn["ts"] - step["ts"] <= step["dur"] - turn["dur"] + 1e-3 for turn in turns)


def test_a_programs_profile_survives_its_failure_and_keeps_source_as_text(tmp_path):
    hot = f"sorted(range(2000), key=str), {MARKUP!r}"
    (tmp_path / "<i>.py").write_text(
        "import tile\n"
        "kept = bytearray(2_000_000 * tile.id)\n"
        f"for _ in range(200):\n    {hot}\n"
        "tile.sendrecv(bytes(5000), 1 - tile.id)\n"
        "tile.sync()\n"
        "1 / 0\n"
    )
    result = run(tmp_path, "<i>.py", "--tiles", "2", "--tile-memory", "8M")
    assert (result.returncode, "ZeroDivisionError" in result.stderr) == (1, True)
    page = Page(tmp_path / "out/profile")
    assert page.is_inert_and_whole()
    assert "Profile of <i>.py" in page.text
    assert "Tile 1 has most" in page.text
    assert page.row("<i>.py:")[:3] == ["<i>.py:4", "<module>", hot]
    assert page.row("superstep 0")[2:4] == ["9.8 KiB", "2"]
    assert "superstep 2" in [event["name"] for event in spans(tmp_path / "out/profile")]


def test_a_vertex_is_profiled_from_the_command_line(tmp_path):
    result = run(tmp_path, VERTICES, "--vertex", "Scale", "-f", "input=1,2,3")
    assert result.stdout == "output = [2, 4, 6]\n"
    assert Page(tmp_path / "out/profile").row("0 compute set")[4] == "3"


def test_an_engine_that_never_ran_has_a_profile_too(tmp_path):
    ipupyc.Engine(Bench().graph, [], profile=tmp_path).close()
    assert "in 0 runs" in Page(tmp_path).text
    assert spans(tmp_path) == []


def test_a_folder_that_cannot_be_made_is_refused_before_the_run(tmp_path):
    (tmp_path / "out").write_text("kept")
    (tmp_path / "hello.py").write_text("print('hello')")
    result = run(tmp_path, "hello.py", "--tiles", "1")
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot write a profile in" in result.stderr
    with pytest.raises(ipupyc.Error, match="the path of a folder, not True"):
        ipupyc.Engine(Bench().graph, [], profile=True)
