"""Builds a random graph and its programs, and beside each a model of it in NumPy.

The model keeps all elements in one array. A view is a tensor with the array of its elements' places
there, on which NumPy performs the same operations.
"""

from typing import NamedTuple

import numpy as np
from benches import VERTICES

import ipupyc
from ipupyc import program

TILES = 6
ROW, ROWS = 3, 4


class View(NamedTuple):
    tensor: ipupyc.Tensor
    places: np.ndarray

    def changed(self, change):
        view = View(change(self.tensor), np.asarray(change(self.places)))
        assert view.tensor.shape == view.places.shape
        return view

    def first(self, count):
        return self.changed(lambda each: each.flatten()[:count])


def concatenate(views, axis=0):
    tensors, places = zip(*views, strict=True)
    return View(ipupyc.concatenate(tensors, axis), np.concatenate(places, axis))


class RandomGraph:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.graph = ipupyc.Graph(ipupyc.Target(num_tiles=TILES))
        self.graph.add_codelets(VERTICES)
        self.remote = self.graph.add_remote_buffer("remote", "uint32", ROW, ROWS)
        self.sinks, self.functions, self.scope = [], [], []
        self.initial = np.zeros(0, "uint32")
        self.tiles = np.zeros(0, int)
        self.constant = self.variable(constant=True)
        self.scope = [self.variable() for _ in range(3)]
        self.seen, self.preset = self.scope[:2]
        self.graph.create_host_read("seen", self.seen.tensor)
        self.graph.set_initial_value(self.preset.tensor, self.fill(self.preset.places))

    def reset(self):
        self.memory, self.rows = self.initial.copy(), np.zeros((ROWS, ROW), "uint32")
        self.printed = []

    def below(self, limit):
        return int(self.random.integers(limit))

    def pick(self, options):
        return options[self.below(len(options))]

    def fill(self, places):
        self.initial[places] = self.random.integers(2**32, size=places.shape)
        return self.initial[places]

    # Tensors

    def variable(self, shape=None, constant=False):
        shape = shape or tuple(1 + self.below(5) for _ in range(1 + self.below(3)))
        places = len(self.initial) + np.arange(np.prod(shape)).reshape(shape)
        self.initial = np.append(self.initial, np.zeros(places.size, "uint32"))
        self.tiles = np.append(self.tiles, np.zeros(places.size, int))
        if constant:
            view = View(self.graph.add_constant("uint32", shape, self.fill(places)), places)
        else:
            view = View(self.graph.add_variable("uint32", shape), places)
        self.map(view, self.pick([self.below(TILES), self.random.integers(TILES, size=shape)]))
        for _ in range(self.below(3)):
            self.map(self.view_of(view), self.below(TILES))
        return view

    def map(self, view, tiles):
        self.graph.set_tile_mapping(view.tensor, tiles)
        self.tiles[view.places] = tiles

    def key_for(self, shape):
        def part(length):
            ends = [self.pick([None, self.below(2 * length + 3) - length - 1]) for _ in range(2)]
            options = [slice(None), slice(*ends, self.pick([None, 2, -1, -2]))]
            if length:
                options.append(self.below(2 * length) - length)
                options.append(self.random.integers(-length, length, self.pick([2, (3, 1)])))
            return self.pick(options)

        if shape and not self.below(6):
            return self.random.random(shape[: 1 + self.below(len(shape))]) < 0.7
        key = [part(length) for length in shape]
        if self.below(2):
            start = self.below(len(key) + 1)
            key[start : start + self.below(len(key) - start + 1)] = [...]
        if not self.below(4):
            key.insert(self.below(len(key) + 1), None)
        return tuple(key)

    def view_of(self, view):
        for _ in range(self.below(4)):
            view = self.pick([self.indexed, self.turned, self.reshaped, self.joined])(view)
        return view

    def indexed(self, view):
        key = self.key_for(view.places.shape)
        return view.changed(lambda each: each[key])

    def turned(self, view):
        axes = self.random.permutation(view.places.ndim).tolist()
        return view.changed(lambda each: each.transpose(axes))

    def reshaped(self, view):
        size = view.places.size
        length = self.pick([n for n in range(1, 7) if size % n == 0])
        return view.changed(lambda each: each.reshape(length, size // length))

    def joined(self, view):
        if self.below(2) or not view.places.ndim:
            shape = (2, *(3 if length == 1 else length for length in view.places.shape))
            return View(view.tensor.broadcast_to(shape), np.broadcast_to(view.places, shape))
        axis = self.below(view.places.ndim)
        key = (*[slice(None)] * axis, slice(None, None, -2))
        return concatenate([view, view.changed(lambda each: each[key])], axis)

    def readable(self, count, besides=()):
        """Some elements, perhaps repeated, that are not among those given."""
        parts = []
        while sum(part.places.size for part in parts) < max(count, 1):
            part = self.view_of(self.pick([self.constant, *self.scope, *self.scope[-2:]]))
            part = part.first(count)
            if not count or not np.isin(part.places, besides).any():
                parts.append(part)
            if not count:
                break
        return concatenate(parts).first(count)

    def writable(self, view=None):
        view = self.view_of(view or self.pick(self.scope)).first(None)
        firsts = np.sort(np.unique(view.places, return_index=True)[1])
        return view if len(firsts) == view.places.size else view.changed(lambda each: each[firsts])

    # Programs: each of these returns one, and a function that runs its model.

    def step(self, depth):
        makers = [self.copy, self.mix, self.stir, self.observe, self.through_remote]
        if depth:
            makers = [self.pick(makers), self.sequence, self.repeat, self.switch, self.loop]
            return self.pick([*makers, self.call, self.with_temporary, self.with_temporary])(depth)
        return self.pick(makers)(depth)

    def execute(self, vertices):
        compute_set = self.graph.add_compute_set()
        for name, fields in vertices:
            vertex = self.graph.add_vertex(compute_set, name, fields)
            self.graph.set_tile_mapping(vertex, self.below(TILES))
        return program.Execute(compute_set)

    def copy(self, depth, target=None):
        target = target or self.writable()
        source = self.readable(target.places.size)

        def run():
            self.memory[target.places] = self.memory[source.places]

        return program.Copy(source.tensor, target.tensor), run

    def mix(self, depth, target=None):
        target, salt, vertices, sums = target or self.writable(), self.below(100), [], []
        cut = self.below(target.places.size + 1)
        for key in (slice(cut), slice(cut, None)):
            result = target.changed(lambda each, key=key: each[key])
            others = np.setdiff1d(target.places, result.places)
            left, right = (self.readable(result.places.size, others) for _ in range(2))
            fields = {"left": left.tensor, "right": right.tensor, "result": result.tensor}
            vertices.append(("Mix", fields | {"salt": salt}))
            sums.append((result.places, left.places, right.places))

        def run():
            for result, left, right in sums:
                self.memory[result] = 3 * self.memory[left] + self.memory[right] + salt

        return self.execute(vertices), run

    def stir(self, depth):
        values, rows = self.writable(), [self.readable(self.below(3)) for _ in range(2)]

        def run():
            for each in self.memory[concatenate(rows).places]:
                self.memory[values.places] = 5 * self.memory[values.places] + each

        fields = {"rows": [row.tensor for row in rows], "values": values.tensor}
        return self.execute([("Stir", fields)]), run

    def observe(self, depth, view=None):
        view = view or self.readable(1 + self.below(8))
        self.sinks.append(handle := f"sink{len(self.sinks)}")
        sink = self.graph.add_device_to_host_fifo(handle, "uint32", view.places.size)
        return (
            program.Copy(view.tensor, sink),
            lambda: self.printed.append(self.memory[view.places].ravel().tolist()),
        )

    def remainder(self, divisor):
        """A new scalar, and the step that sets it."""
        value, result = self.readable(1), self.variable((1,))

        def run():
            self.memory[result.places] = self.memory[value.places] % divisor

        fields = {"value": value.tensor, "result": result.tensor, "divisor": divisor}
        return result, (self.execute([("Remainder", fields)]), run)

    def through_remote(self, depth):
        (index, choose), row = self.remainder(ROWS), self.readable(ROW)
        (other, choose_other), fetched = self.remainder(ROWS), self.variable((ROW,))

        def run():
            self.rows[self.memory[index.places]] = self.memory[row.places]
            self.memory[fetched.places] = self.rows[self.memory[other.places]]

        store = program.Copy(row.tensor, self.remote, index.tensor)
        both = program.Sequence(store, program.Copy(self.remote, fetched.tensor, other.tensor))
        return in_turn([choose, choose_other, (both, run), self.observe(0, fetched)])

    def sequence(self, depth):
        return in_turn([self.step(depth - 1) for _ in range(self.below(4))])

    def with_temporary(self, depth):
        """A variable that is filled in two parts, of which one is sometimes left to chance."""
        temporary = self.variable()
        flat = self.turned(temporary).first(None)
        cut = self.below(flat.places.size)
        head, tail = flat.first(cut), flat.changed(lambda each: each[cut:])
        steps = [self.pick([self.copy, self.mix])(0, part) for part in (head, tail)]
        if not self.below(4):
            steps[1] = self.switch(1, [steps[1]])
        self.scope.append(temporary)
        steps += [self.step(depth - 1), self.step(depth - 1)]
        steps.insert(3 + self.below(2), self.observe(0, temporary))
        if self.below(5):
            self.scope.pop()
        return in_turn(steps)

    def repeat(self, depth):
        count, (body, run) = self.below(4), self.step(depth - 1)
        return program.Repeat(count, body), lambda: [run() for _ in range(count)]

    def switch(self, depth, cases=None):
        cases = cases or [self.step(depth - 1) for _ in range(1 + self.below(3))]
        (control, choose), default = self.remainder(len(cases) + 1), self.sequence(depth)
        step = program.Switch(control.tensor, dict(enumerate(c for c, _ in cases)), default[0])
        if len(cases) == 1:
            step = program.If(control.tensor, default[0], cases[0][0])
        options = [run for _, run in (*cases, default)]
        return in_turn([choose, (step, lambda: options[self.memory[control.places[0]]]())])

    def loop(self, depth):
        (left, choose), done = self.remainder(3), self.graph.add_variable("bool", ())
        self.graph.set_tile_mapping(done, self.below(TILES))
        (preamble, prepare), (body, run) = self.step(0), self.step(depth - 1)
        count_down = self.execute([("CountDown", {"left": left.tensor, "done": done})])

        def run_loop():
            for _ in range(self.memory[left.places[0]]):
                prepare(), run()
            prepare()

        step = program.RepeatWhileFalse(program.Sequence(count_down, preamble), done, body)
        return in_turn([choose, (step, run_loop)])

    def call(self, depth):
        if not self.functions or self.below(2):
            self.functions.append(self.step(depth - 1))
        body, run = self.pick(self.functions)
        return program.Call(body), run


def in_turn(steps):
    return program.Sequence(*(step for step, _ in steps)), lambda: [run() for _, run in steps]
