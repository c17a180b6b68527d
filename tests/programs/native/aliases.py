"""One object that is reached in two ways is still one object."""

from _unseen import hidden, lines_of


def same(first, second):
    return same(second, second) if first is None else first is second


def tuples_that_are_put_off(numbers):
    counts = [0, 0, 0]
    for index in range(20):
        pair = (index, index + 1)
        counts[0] += same(pair, pair)
        pair = (index, index + 2)
        alias = pair if index % 2 else None
        counts[1] += alias is pair
    for row in enumerate(zip(numbers, numbers)):
        inner = row[1]
        kept = [inner]
        counts[2] += row[1] is kept[0]
    return counts


print(tuples_that_are_put_off([1, 2, 3, 4]))


class Node:
    def __init__(self, size, root):
        self.size = 1
        self.root = self if root is None else root
        before = self.root.size
        self.size = size
        self.growth = self.root.size - before


first, growth = Node(3, None), 0
for size in range(20):
    growth += Node(size, first if size % 2 else None).growth
print(growth)


# `ask` cannot be called natively, but `relay` has a native call of it all the same.
def ask(turns):
    if turns < 0:
        print("never")
    return current if turns == 0 else relay(turns - 1)


def relay(turns):
    return ask(turns)


current = answers = 0
for _ in range(2):
    ask(2)
for current in range(20):
    answers += relay(2)
print(answers)


def reversed_twice():
    for _ in range(2):
        for item in reversed(reversed(range(4))):
            print(item)


try:
    reversed_twice()
except TypeError as error:
    print(lines_of(error))


def many_columns(a):
    total = 0
    # fmt: off
    for row in zip(a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a,
                   a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a,
                   a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a):
        # fmt: on
        len(a)
        if total > 2:
            return total, sum(row)
        total += 1


print(many_columns([1, 2, 3, 4, 5]))


class Endless:
    pass


Endless.__call__ = Endless()
if hidden(False):
    Endless()()


# The comprehension's variable has the register that held the method before it.
def call_each():
    functions = []
    for number in range(3):
        functions.append(lambda: number)
    return [function() for function in functions]


print(call_each())
