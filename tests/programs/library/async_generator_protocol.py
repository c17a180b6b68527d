class Pause:
    def __await__(self):
        return (yield "paused")


def drive(awaitable):
    steps = awaitable.__await__()
    try:
        while True:
            print(steps.send(None))
    except StopIteration as stop:
        print("gave", stop.value)
    except BaseException as error:
        print("raised", repr(error), repr(error.__context__))


async def echo():
    value = None
    try:
        while True:
            await Pause()
            try:
                value = yield (value,)
            except KeyError:
                value = yield "caught"
    finally:
        await Pause()
        print("cleaned up")


generator = echo()
drive(generator.asend("too early"))
generator = echo()
for step in (anext(generator), generator.asend(5), generator.athrow(KeyError), generator.aclose()):
    drive(step)
drive(step)
for step in (anext(generator), anext(generator, "default"), generator.aclose()):
    drive(step)

generator = echo()
first = anext(generator)
print(first.send(None), aiter(generator) is generator)
drive(anext(generator))
drive(generator.aclose())
drive(first)
drive(generator.athrow(ValueError("fatal")))


async def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


async def stops():
    raise StopAsyncIteration
    yield


generator = stubborn()
drive(anext(generator))
drive(generator.aclose())
drive(anext(stops()))
drive(stubborn().aclose())
for function in (aiter, anext):
    try:
        function([])
    except TypeError as error:
        print(error)
