import sys


def echo(value):
    try:
        while value != "stop":
            try:
                value = yield [value, (yield)]
            except KeyError:
                value = yield "caught"
        return "result"
    finally:
        print("finished")


def delegate():
    result = "unset"
    try:
        result = yield from echo(1)
    except ValueError:
        pass
    yield result
    yield from [1, 2]


generator = delegate()
print(next(generator), generator.send(2), generator.throw(KeyError()), generator.send("stop"))
print(list(generator))
generator = delegate()
print(next(generator), generator.throw(ValueError()))
generator = echo(0)
next(generator)
generator.close()


def handling():
    try:
        raise KeyError("inside")
    except KeyError:
        yield repr(sys.exc_info()[1])
        yield repr(sys.exc_info()[1])


generator = handling()
print(next(generator), sys.exc_info()[1], next(generator))


def never():
    return
    yield


def captures(start):
    yield lambda: start
    start += 1


print(list(never()), [function() for function in list(captures(1))], list((lambda: (yield 5))()))
