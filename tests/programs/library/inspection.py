# ipupyc: --tile-memory 2M
# ipupyc-test: no-stress
import functools
import inspect
import types


def everything(a, b: int = 1, /, c=2, *rest: str, d, e: "later" = None, **others) -> list[int]:
    """First.

    Second.
      Third.
    """


def keyword_only(x, *, y=1):
    yield


async def coroutine(): ...
async def asynchronous_generator():
    yield


@functools.wraps(keyword_only)
def wrapper(*arguments): ...


class Base:
    def __init__(self, size=3): ...
    def __call__(self, *arguments):
        "Inherited."


class Derived(Base):
    def __call__(self, z): ...
    @classmethod
    def make(cls, kind: Base): ...


class Empty: ...


CALLABLES = (
    everything,
    keyword_only,
    wrapper,
    Derived,
    Derived(),
    Derived.make,
    Empty,
    Base().__call__,
)
for each in CALLABLES:
    found = inspect.signature(each)
    print(repr(found), [(p.name, p.kind, p.default) for p in found.parameters.values()])
    for arguments in (), (1,), (1, 2, 3, 4):
        for keywords in {}, {"d": 5}, {"y": 1}, {"x": 1}, {"c": 0, "d": 1, "f": 2}:
            try:
                bound = found.bind(*arguments, **keywords)
                print(bound, bound.args, bound.kwargs, bound.apply_defaults(), bound)
            except TypeError as error:
                print(error)

TESTS = "class module function method builtin routine generator awaitable abstract".split()
TESTS += ["generatorfunction", "coroutinefunction", "asyncgenfunction"]
generator, old_style = keyword_only(1), types.coroutine(lambda: (yield))()
others = coroutine, asynchronous_generator, len, [].append, str.upper, inspect, generator, old_style
for each in *CALLABLES, *others, functools.partial(coroutine):
    print([test for test in TESTS if getattr(inspect, f"is{test}")(each)])
for _ in range(3):
    print(inspect.getgeneratorstate(generator), next(generator, None))
print([inspect.getdoc(each) for each in (everything, Derived.__call__, Derived().__call__, Empty)])
print([name for name, _ in inspect.getmembers(Derived(), inspect.ismethod)])
