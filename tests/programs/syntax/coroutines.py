class Pause:
    def __init__(self, name):
        self.name = name

    def __await__(self):
        yield self.name
        return self.name


class Manager:
    async def __aenter__(self):
        return await Pause("enter")

    async def __aexit__(self, kind, error, traceback):
        await Pause(f"exit {error!r}")
        return kind is KeyError


async def numbers(count):
    for number in range(count):
        await Pause("step")
        yield number
    if count == 1:
        raise ValueError("from the iterator")


async def main():
    async with Manager() as first, Manager():
        raise KeyError(first)
    async for number in numbers(5):
        if number == 0:
            continue
        async with Manager():
            break
    async for number in numbers(0):
        print("not reached")
    else:
        print("else", number)
    try:
        async for number in numbers(1):
            pass
    except ValueError as error:
        print(error)
    print([n async for n in numbers(3) if n], {await Pause(n): n for n in "ab"})
    print([[await Pause(a + b) for a in "x"] for b in "yz"])
    lazy = (n * 2 async for n in numbers(2))
    print([n async for n in lazy])
    async with Manager():
        return await Pause("last")


coroutine = main()
try:
    while True:
        print("paused at", coroutine.send(None))
except StopIteration as stop:
    print("returned", stop.value)
