"""Streams to arrays and callbacks, and remote buffers."""

import itertools
import re
import threading
import time

import numpy as np
import pytest
from benches import Bench
from timeouts import with_a_timeout

import ipupyc
from ipupyc.program import Copy, Repeat, Sequence


def doubler(*turns):
    """Each of this engine's programs doubles so many pairs, from 'in' to 'out'."""
    bench = Bench()
    x, y = bench.variable("x", [0, 0]), bench.temporary("y", 2, tile=3)
    source = bench.graph.add_host_to_device_fifo("in", "int32", 2)
    sink = bench.graph.add_device_to_host_fifo("out", "int32", 2)
    turn = Sequence(Copy(source, x), bench.execute("Scale", input=x, output=y), Copy(y, sink))
    return ipupyc.Engine(bench.graph, [Repeat(count, turn) for count in turns])


@pytest.mark.parametrize("dtype", ["int32", ">i8"])
def test_arrays_go_on_from_run_to_run_and_start_again_once_used_up(dtype):
    given, taken = np.arange(8).astype(dtype), np.zeros((4, 2), "int32")
    with doubler(2) as engine:
        engine.connect_stream("in", given)
        engine.connect_stream("out", taken)
        engine.run()
        assert taken.ravel().tolist() == [0, 2, 4, 6, 0, 0, 0, 0]
        engine.run()
        given += 100
        engine.run()
    assert taken.ravel().tolist() == [200, 202, 204, 206, 8, 10, 12, 14]


def test_an_array_that_is_too_short_is_an_error_unless_it_wraps():
    taken = np.zeros(6, "int32")
    with doubler(3) as engine:
        engine.connect_stream("in", [1, 2, 3, 4])
        engine.connect_stream("out", taken)
        with pytest.raises(ipupyc.GraphError, match="'in' has come to the end of its array of"):
            engine.run()
        assert taken.tolist() == [2, 4, 6, 8, 0, 0]
        engine.connect_stream("in", [1, 2, 3, 4], wrap=True)
        engine.connect_stream("out", taken)
        engine.run()
    assert taken.tolist() == [2, 4, 6, 8, 2, 4]


def test_callbacks_run_in_order_on_the_callers_thread_so_one_can_feed_another():
    history, threads = [np.array([1, 3])], set()

    def fill(buffer):
        threads.add(threading.current_thread())
        buffer[:] = history[-1] + 1

    with doubler(3) as engine:
        engine.connect_stream("in", fill)
        engine.connect_stream("out", history.append)
        engine.run()
    assert np.array(history).tolist() == [[1, 3], [4, 8], [10, 18], [22, 38]]
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("prefetch", [0, 1, 3])
def test_prefetched_batches_are_kept_for_the_next_run(prefetch):
    numbers, taken = itertools.count(), []
    with doubler(50, 2) as engine:
        engine.connect_stream("in", lambda: [next(numbers), -1], prefetch=prefetch)
        engine.connect_stream("out", lambda pair: taken.append(pair[0]))
        engine.run(0)
        engine.run(1)
    assert taken == list(range(0, 104, 2))
    assert next(numbers) == 52 + prefetch


@pytest.mark.parametrize("prefetch", [0, 4])
def test_a_callback_that_raises_ends_the_run_only_when_its_batch_is_needed(prefetch):
    taken = []
    with doubler(2) as engine:
        engine.connect_stream("in", iter([[1, 1], [2, 2], [3, 3]]).__next__, prefetch=prefetch)
        engine.connect_stream("out", lambda pair: taken.append(pair[0]))
        engine.run()
        with pytest.raises(StopIteration) as caught:
            engine.run()
        assert caught.value.__notes__ == ["in the callback of stream 'in'"]
        engine.connect_stream("in", lambda: [4, 4])
        engine.run()
    assert taken == [2, 4, 6, 8, 8]


def test_a_failing_output_stops_the_tiles_at_once():
    with doubler(100) as engine:
        engine.connect_stream("in", range(200))
        engine.connect_stream("out", lambda pair: 1 // (int(pair[0]) - 8))
        with pytest.raises(ZeroDivisionError):
            engine.run()
        assert engine.read_tensor("x").tolist() == [4, 5]


def test_a_callback_that_raises_while_the_run_is_being_stopped_leaves_the_engine_usable():
    def slow_and_then_broken(pair):
        time.sleep(0.1)
        assert pair[0] == 0

    with doubler(2, 0) as engine:
        engine.connect_stream("in", range(4))
        engine.connect_stream("out", slow_and_then_broken)
        with pytest.raises(ipupyc.TileError, match="timed out"):
            engine.run(0, timeout=0.05)
        engine.run(1)


@with_a_timeout
def test_slow_callbacks_do_not_hide_a_timeout(seconds):
    with doubler(2**60) as engine:
        engine.connect_stream("in", lambda: [1, 2], prefetch=2)
        engine.connect_stream("out", lambda pair: time.sleep(0.01))
        with pytest.raises(ipupyc.TileError, match="timed out"):
            engine.run(timeout=seconds)
        assert engine.read_tensor("x").tolist() == [1, 2]


@pytest.mark.parametrize(
    ("handle", "peer", "message"),
    [
        ("ni", [1, 2], "no stream named 'ni'; did you mean 'in'?"),
        ("in", [1, 2, 3], "moves 2 elements at a time, and cannot use an array of 3"),
        ("in", [1, 2.5], "cannot represent 2.5"),
        ("in", lambda: [1], "returned 1 elements, not 2"),
        ("in", lambda: None, "returned None"),
        ("in", lambda unused: [1, 2], "takes an array to fill, but returned another"),
        ("out", [0, 0], "fills a NumPy array of int32"),
        ("out", np.zeros(2), "fills a NumPy array of int32"),
        ("out", np.zeros(4, "int32")[::2], "writable and in C order"),
    ],
)
def test_mistakes_get_a_plain_message(handle, peer, message):
    with doubler(1) as engine, pytest.raises(ipupyc.GraphError, match=re.escape(message)):
        engine.connect_stream("out", print)
        engine.connect_stream(handle, peer)
        engine.run()


def test_an_unconnected_stream_is_refused_before_anything_runs():
    with doubler(1) as engine:
        engine.connect_stream("in", [1, 2])
        with pytest.raises(ipupyc.GraphError, match="stream 'out' is not connected"):
            engine.run()
        assert engine.read_tensor("x").tolist() == [0, 0]
        engine.connect_stream("out", lambda pair: engine.read_tensor("x"))
        with pytest.raises(ipupyc.GraphError, match="callback cannot use the engine"):
            engine.run()


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64"])
def test_a_remote_buffer_holds_more_than_the_tiles_and_checks_its_indexes(dtype):
    bench, table = Bench(tile_memory=8192), np.arange(300 * 100).reshape(300, 100)
    buffer = bench.graph.add_remote_buffer("table", "int32", 100, repeats=300)
    rows, index = bench.variable("rows", table[:3]), bench.variable("index", [127, 0, 127], dtype)
    programs = Copy(buffer, rows, index), Copy(rows[:2, ::-1], buffer, index[:2])
    with ipupyc.Engine(bench.graph, programs) as engine:
        engine.copy_to_remote_buffer("table", table)
        engine.copy_to_remote_buffer("table", -table[5], 0)
        engine.run(0)
        np.testing.assert_array_equal(
            engine.read_tensor("rows"), [table[127], -table[5], table[127]]
        )
        engine.write_tensor("index", [1, bad := 300 if dtype == "uint16" else -1, 0])
        with pytest.raises(ipupyc.TileError, match=f"for row {bad}, but the rows are 0 to 299"):
            engine.run(1)
        np.testing.assert_array_equal(engine.copy_from_remote_buffer("table")[1:], table[1:])
        engine.write_tensor("index", [1, 2, 0])
        engine.run(1)
        np.testing.assert_array_equal(engine.copy_from_remote_buffer("table", 1), table[127, ::-1])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g, x: Copy(x, g.add_host_to_device_fifo("s", "int32", 4)), "flows the other way"),
        (lambda g, x: Copy(x, g.add_device_to_host_fifo("s", "int32", 5)), "the same number"),
        (lambda g, x: g.add_device_to_host_fifo("s", "int32", 0), "a positive integer"),
        (lambda g, x: Copy(x, g.add_remote_buffer("r", "int32", 4, 2)), "it needs an index"),
        (lambda g, x: Copy(x, x, x[0]), "only a remote buffer takes an index"),
        (lambda g, x: Copy(x, g.add_remote_buffer("r", "int32", 4)), "'r' belongs to one IPU"),
    ],
)
def test_mistakes_in_copies_get_a_plain_message(mistake, message):
    bench = Bench(num_ipus=2)
    with pytest.raises(ipupyc.GraphError, match=message):
        ipupyc.Engine(bench.graph, mistake(bench.graph, bench.variable("x", range(4))))


def test_an_absurd_remote_buffer_is_refused_at_once():
    bench = Bench()
    bench.graph.add_remote_buffer("r", "int32", 2**40, 2**20)
    with pytest.raises(ipupyc.TileMemoryError, match="too little memory for <RemoteBuffer 'r'"):
        ipupyc.Engine(bench.graph, [])
