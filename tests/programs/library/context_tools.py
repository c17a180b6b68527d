import contextlib
import io
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager


@contextmanager
def tag(name, handles=()):
    "Its docstring."
    print("open", name)
    try:
        yield name
    except handles as error:
        print("handled", repr(error))
    finally:
        print("close", name)


with tag("outer", KeyError) as name, tag("inner"):
    raise KeyError(name)
with contextlib.suppress(StopIteration), tag("passes StopIteration on"):
    next(iter(()))


@tag("decorator")
def decorated(x):
    return x + 1


print(decorated(1), decorated(2), decorated.__name__, tag.__doc__)
for count in (0, 2):
    try:
        with contextmanager(lambda: (n for n in range(count)))():
            pass
    except RuntimeError as error:
        print(error)


def fail(error):
    raise error


try:
    with ExitStack() as stack:
        stack.callback(fail, OSError("last"))
        stack.callback(print, "callback", end="!\n")
        stack.callback(fail, ValueError("middle"))
        print(stack.enter_context(tag("stacked")))
        raise KeyError("first")
except OSError as error:
    print(repr(error.__context__), repr(error.__context__.__context__))

with ExitStack() as stack:
    stack.push(lambda *details: True)
    stack.enter_context(tag("moved"))
    heir = stack.pop_all()
with heir:
    1 / 0

with contextlib.closing(io.StringIO()) as text, contextlib.nullcontext(5) as five:
    with contextlib.redirect_stdout(text):
        print("captured", five)
    print(repr(text.getvalue()))
print(text.closed, isinstance(heir, contextlib.AbstractContextManager))


@asynccontextmanager
async def session(name):
    try:
        yield name
    except KeyError:
        print("handled in", name)


async def main():
    async with AsyncExitStack() as stack:
        print(await stack.enter_async_context(session("first")))
        stack.enter_context(tag("plain"))
        async with session("second") as name:
            print(name)
        raise KeyError


print(list(main().__await__()))
