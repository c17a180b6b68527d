"""Seeded random views, mappings and programs give what NumPy does."""

import numpy as np
import pytest
from random_graphs import TILES, RandomGraph

import ipupyc
from ipupyc.graph import liveness, memory
from ipupyc.graph.plan import Plan


@pytest.mark.parametrize("seed", range(10))
def test_views_and_mappings(seed):
    model = RandomGraph(seed)
    for each in model.scope:
        model.graph.set_initial_value(each.tensor, model.fill(each.places))
    views = [model.view_of(model.view_of(model.pick(model.scope))) for _ in range(60)]
    for number, view in enumerate(views):
        model.graph.create_host_read(str(number), view.tensor)
        mapping = model.graph.get_tile_mapping(view.tensor)
        np.testing.assert_array_equal(mapping, model.tiles[view.places], strict=True)
    with ipupyc.Engine(model.graph, []) as engine:
        for number, view in enumerate(views):
            found = engine.read_tensor(str(number))
            np.testing.assert_array_equal(found, model.initial[view.places], strict=True)


def compare_with_numpy(seed):
    model = RandomGraph(seed)
    programs, runs = zip(*(model.with_temporary(3) for _ in range(2)), strict=True)
    for share_memory in (True, False):
        model.reset()
        printed = []
        options = {"share_memory": share_memory, "threads": 1 + seed % 2}
        with ipupyc.Engine(model.graph, programs, **options) as engine:
            for handle in model.sinks:
                engine.connect_stream(handle, lambda row, to=printed: to.append(row.tolist()))
            for index in (seed % 2, 0, 1, 1):
                engine.run(index)
                runs[index]()
            assert printed == model.printed
            assert engine.read_tensor("seen").tolist() == model.memory[model.seen.places].tolist()
            assert engine.copy_from_remote_buffer("remote").tolist() == model.rows.tolist()
            assert engine.describe_tile(seed % TILES).startswith(f"tile {seed % TILES}: ")
    return model.graph, programs


@pytest.mark.parametrize("seed", range(60))
def test_programs_with_and_without_shared_addresses(seed):
    graph, programs = compare_with_numpy(seed)
    shared, apart = (Plan(graph, programs, share).reserved_bytes.sum() for share in (True, False))
    assert shared < apart


@pytest.mark.parametrize("seed", range(100, 110))
def test_the_economies_of_very_large_plans(seed, monkeypatch):
    monkeypatch.setattr(liveness, "_BATCH", 5)
    monkeypatch.setattr(memory, "_MOST_RIVALS", 1)
    compare_with_numpy(seed)
