"""One place in a loop meets many classes, of which some keep an attribute in the same way."""

from _unseen import hidden


class Base:
    bonus = 1

    def __init__(self, value):
        self.value = value
        self.total = 0

    def gain(self):
        return self.value + self.bonus


class Swapped(Base):
    def __init__(self, value):
        self.total = 0
        self.value = value


class Slotted(Base):
    __slots__ = ("spare", "value")


class Overriding(Base):
    def gain(self):
        return -self.value


def run(things):
    for _ in range(12):
        for thing in things:
            thing.total += thing.gain()
            thing.value += 1
    return [thing.total for thing in things]


def sibling(number):
    class Sibling(Base):
        bonus = number

    return Sibling


def trial(count, change):
    classes = [sibling(n) for n in range(count)]
    things = [Swapped(1), Slotted(2), Overriding(3), Base(4)]
    things += [cls(10 * n) for n, cls in enumerate(classes)]
    print(run(things))
    hidden(change)(classes[1], things[5])
    print(run(things))


def shadow(cls, thing):
    thing.gain = lambda: 1000


def override(cls, thing):
    cls.gain = Overriding.gain


def describe(cls, thing):
    cls.value = property(lambda self: 7, lambda self, value: None)


def move(cls, thing):
    thing.__class__ = Overriding


for change in shadow, override, describe, move:
    trial(4, change)
trial(40, override)  # More than have badges.
