"""Programs in the systems subset are built, run, and checked against what Python would give."""

import itertools

import pytest

from ipupyc.lower.machine import RISCV32

EXCEPTIONS = """
    class State(Struct):
        pending: int
        log: int

    STATE = variable(State)
    CODES = {ValueError: static(State, log=1), KeyError: static(State, log=2)}

    @hook("constant")
    def constant(value):
        return CODES.get(value)

    @hook("raise_new")
    def raise_new(cls: State, argument: Word | None) -> None:
        STATE.pending = cls.log

    @hook("matches")
    def matches(cls: State) -> bool:
        return STATE.pending == cls.log

    @hook("take")
    def take() -> int:
        error, STATE.pending = STATE.pending, 0
        return error

    @hook("resume")
    def resume(error: int) -> None:
        STATE.pending = error

    def note(digit: int) -> None:
        STATE.log = 10 * STATE.log + digit

    def fail(code: int) -> int:
        if code == 1:
            raise ValueError
        if code == 2:
            raise KeyError()
        return 7
"""


@pytest.mark.parametrize(
    "expression",
    [
        "a // b * 1000 + a % b",
        "a // 4 * 1000 + a % 4",
        "(a << 3 ^ b >> 1 | ~a) & -b",
        "min(a, b, 2) * 100 + max(a, b) * 10 + abs(a)",
        "(a < b <= 3) + 2 * (a == b or not a > 0 and b != 3) + 4 * (a in (1, 7))",
        "a if a > b else -b",
        "int(a / b * 8.0)",
    ],
)
def test_operators_mean_what_they_do_in_python(build, expression):
    run = build(f"@export\ndef run(a: int, b: int) -> int:\n    return {expression}")
    for a, b in itertools.product([-9, -8, -1, 0, 1, 7], [-4, -1, 3, 7]):
        assert run(a, b) == eval(expression)


def test_integers_wrap_at_their_width(build):
    run = build("""
        @export
        def run(a: i64) -> i64:
            _, overflowed = checked_multiply(a, a)
            return i64(u32(a) * 3) + u8(a) + i8(a) + overflowed + leading_zeros(u32(1))
    """)
    assert run(2**32 + 2**31 + 200) == (2**31 + 600) + 200 - 56 + 1 + 31


def test_structs_have_fields_methods_properties_and_bases(build):
    run = build("""
        class Point(Struct):
            tag: u8
            x: i32

            @property
            def double(self) -> int:
                return 2 * self.x

            @double.setter
            def double(self, value: int) -> None:
                self.x = value // 2

        class Path(Point):
            origin: Embedded[Point]
            steps: Annotated[Ptr[i16], Inline(3)]

            def total(self, scale: int = 1) -> int:
                return scale * (self.origin.x + self.steps[2] + self.double)

        @export
        def run(a: int) -> int:
            path = local(Path)
            path.double, path.origin.x = a, 5
            (path.steps + 1)[1] -= 3
            return path.total(scale=100) + size_of(Path)
    """)
    assert run(8) == 100 * (5 - 3 + 8) + 22


def test_records_and_tuples_travel_by_value(build):
    run = build("""
        class Span(Record):
            start: int
            length: i32

            def ends(self) -> tuple[int, int]:
                return self.start, self.start + self.length

        @export
        def run(a: int) -> int:
            low, high = Span(a, length=3).ends()
            return low * 100 + high
    """)
    assert run(4) == 407


def test_generators_are_written_into_their_loops(build):
    run = build("""
        def evens(limit: int) -> Iterator[int]:
            for number in range(limit):
                if number == 12:
                    return
                if number % 2 == 0:
                    yield number

        @export
        def run(limit: int, stop: int) -> int:
            total = 0
            for a in evens(limit):
                if a == stop:
                    break
                for b in evens(a):
                    if b == 2:
                        continue
                    total += b
            else:
                total += 1000
            return total
    """)
    assert [run(9, 99), run(9, 8), run(99, 99)] == [1014, 4, 1032]


@pytest.mark.parametrize("optimise", [0, 2])
def test_exceptions_propagate_through_handlers_and_cleanups(build, optimise):
    run = build(
        EXCEPTIONS
        + """
    @contextmanager
    def bracket() -> Iterator[None]:
        note(1)
        try:
            yield
        finally:
            note(2)

    def middle(code: int) -> int:
        try:
            with bracket():
                return fail(code)
        except ValueError:
            note(3)
            raise

    @export
    def run(code: int) -> int:
        STATE.log = 0
        pointer: Callable[[int], int] = middle
        try:
            note(pointer(code))
        except KeyError:
            note(4)
        except BaseException as error:
            note(4 + error)
        else:
            note(9)
        return STATE.log
    """,
        optimise,
    )
    assert [run(0), run(1), run(2)] == [1279, 1235, 124]


def test_functions_are_specialised_and_loops_unrolled(build):
    run = build("""
        T = TypeVar("T")

        def second(items: Ptr[T]) -> T:
            return items[1]

        def scaled(factor: Const[int], number: int) -> Any:
            return number * 0.5 if factor == 0 else number * factor

        def add(a: float, b: float, c: float) -> float:
            return a + b + c

        FACTORS = (0, 2, 3)
        BYTES, FLOATS = table(u8, [1, 2]), table(f32, [0.5, 1.5])

        @export
        def run(a: int) -> int:
            return int(add(*[scaled(f, a) for f in FACTORS]) + second(BYTES) * second(FLOATS))
    """)
    assert run(10) == 58


def test_isinstance_narrows_and_modules_may_import_each_other(build):
    run = build(
        """
        from .boxes import Box, SEVEN

        class Value(Word):
            @classmethod
            def holds(cls, value: Value) -> bool:
                return cast(u64, value) > 4096

        def content(value: Value) -> int:
            if not isinstance(value, Box):
                return -1
            return value.content

        @export
        def run(a: int) -> int:
            return content(SEVEN if a else cast(Value, u64(5)))
        """,
        boxes="""
        from .main import Value

        class Box(Struct, Value):
            content: int

        SEVEN = static(Box, content=later(lambda types: types.word_bytes - 1))
        """,
    )
    assert [run(1), run(0)] == [7, -1]


def test_tail_calls_use_no_stack_and_keep_the_ambient_reference(build):
    run = build(
        """
        class Counter(Struct):
            count: int

        counter = ambient(Counter)

        @threaded
        def step(left: int) -> int:
            counter.count += 1
            if left == 0:
                return counter.count
            return tail_call(STEPS[0](left - 1))

        STEPS = table(Threaded[Callable[[int], int]], [step])

        @export
        def run(a: int) -> int:
            with using(local(Counter)):
                return step(a)
        """,
        optimise=0,
    )
    assert run(10_000_000) == 10_000_001


def test_c_functions_callbacks_atomics_and_assembly(build):
    run = build("""
        Order = Foreign[Callable[[Ptr[i32], Ptr[i32]], i32]]

        @extern("qsort")
        def qsort(items: Ptr[i32], count: int, size: int, order: Order) -> None: ...

        @extern("snprintf")
        def snprintf(target: Ptr[u8], size: int, template: bytes, *values: object) -> i32: ...

        @callback
        def descending(a: Ptr[i32], b: Ptr[i32]) -> i32:
            return b[0] - a[0]

        @assembly(x86_64="lea 1(%rdi), %rax; add $1, %rax; ret", aarch64="add x0, x0, #2; ret")
        def plus_two(a: int) -> int: ...

        @export
        def run(a: int) -> int:
            items = stack(i32, 2)
            items[0], items[1] = 1, a
            qsort(items, 2, 4, descending)
            atomic_add(items, 10)
            assert atomic_replace(items + 1, 1, 3)
            return plus_two(items[0]) * 100 + items[1] * 10 + snprintf(stack(u8, 9), 9, b"%ld", a)
    """)
    assert run(55) == 6732


def test_layout_follows_the_pointer_width(lower):
    source = """
        class Pair(Struct):
            first: Pair | None
            second: int

        @export
        def run() -> i32:
            return size_of(Pair)
    """
    assert "store i32 8," in lower(source, machine=RISCV32)
    assert "store i32 16," in lower(source)


def test_line_tables_name_the_python_source(lower):
    ir = lower("@export\ndef run(a: int) -> int:\n    return a + 1")
    assert '!DIFile(filename: "main.py"' in ir
    assert "!DILocation(line: 7," in ir
