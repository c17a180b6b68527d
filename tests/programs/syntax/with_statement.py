class Manager:
    def __init__(self, name, swallows=False):
        self.name, self.swallows = name, swallows

    def __enter__(self):
        print("enter", self.name)
        return self.name

    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind and kind.__name__)
        if self.name == "faulty":
            raise OSError("in exit")
        return self.swallows


with Manager("a") as first, Manager("bc") as (second, third):
    print(first, second, third)
with Manager("outer", True), Manager("inner"):
    raise KeyError
with Manager("too long", True) as (one, two):
    print("not reached")


def jumps():
    for turn in range(3):
        with Manager(turn) as value:
            if turn == 0:
                continue
            with Manager("nested"):
                if turn == 1:
                    break
    with Manager("last") as value:
        return value


print(jumps())
try:
    with Manager("faulty"):
        raise KeyError("in body")
except OSError as error:
    print(repr(error.__context__))
try:
    with 5:
        pass
except TypeError:
    print("not a manager")
