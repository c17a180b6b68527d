"""Loops over dicts and sets, their displays, and operands that are only sometimes numbers."""

from collections import OrderedDict, defaultdict

from _unseen import hidden


def surprise(function, *arguments):
    try:
        print(hidden(function)(*arguments))
    except Exception as error:
        print(type(error).__name__, error)


def totals(table):
    keys = values = products = 0
    for key in table:
        keys += key
    for value in table.values():
        values += value
    for key, value in table.items():
        products += key * value
    return keys, values, products, [pair for pair in table.items()][-2:]


def changed(table, at, deed):
    seen = []
    for key, value in table.items():
        seen.append(value)
        if key == at:
            deed(table)
    return seen


def renamed(table):
    del table[0]
    table[99] = 1


def resumed(table):
    """The loop's iterator is not its own."""
    pairs = iter(table.items())
    holder = type("Table", (), {"items": lambda _: pairs})()
    return hidden(changed)(holder, 2, lambda _: next(pairs))


def grown(members, at):
    total = 0
    for member in members:
        total += member
        if member == at:
            members.add(1000)
    return total


def grouped(keys):
    groups = {}
    for key in keys:
        groups.setdefault(key, {"count": 0, key: {key, 0}})["count"] += 1
    return groups, {key for key in keys}


def squares(count):
    return {n: n * n for n in range(count)}


holed = squares(9)
del holed[0], holed[4], holed[8]
print(totals(squares(9)), totals(holed), changed(squares(3), 1, len), grown({1, 2}, 3))
print(grouped([3, 4, 3]))
for table in {}, {1: 2, 2: 0.5, 3: 2**70}, {1: 2, 2: "x"}, OrderedDict(holed):
    surprise(totals, table)
surprise(totals, defaultdict(int, holed))
for deed in dict.clear, renamed, lambda table: table.update({4: -1}):
    for at in 2, 5:
        surprise(changed, squares(6), at, deed)
surprise(resumed, squares(6))
surprise(grown, set(range(20)), 7)
surprise(grown, set(range(20)), -1)
surprise(grown, frozenset(range(20)), -1)
surprise(grouped, [1, 2, 1, 1.0, True, 3])
surprise(grouped, [1, 2, [], 3])


def evaluated(steps):
    stack = []
    for operation, operand in steps:
        if operation == "push":
            stack.append(operand)
        elif operation == "copy":
            stack.append(stack[operand])
        else:
            right = stack.pop()
            stack[-1] = stack[-1] + right if operation == "add" else stack[-1] * right
    return stack


print(evaluated([("push", 2), ("push", 3.5), ("add", None), ("copy", 0), ("push", "a")]))
surprise(evaluated, [("push", "a"), ("push", 3), ("times", None), ("copy", -1), ("add", None)])
surprise(evaluated, [("push", "a"), ("push", 3), ("add", None)])
surprise(evaluated, [("push", 1), ("copy", "top")])


def emptied(members, keys):
    for key in keys:
        members.discard(key + 1)
        members.remove(key)
    return sorted(members)


print(emptied(set(range(9)), [0, 2, 6]))
surprise(emptied, set(range(9)), [0, 2, 3])
surprise(emptied, set(range(9)), [0, 2.0, None])
surprise(emptied, frozenset(range(9)), [0])


class Agreeable(str):
    def __eq__(self, other):
        return True


def compared(words, wanted):
    found = []
    for word in words:
        found.append((word == "push") + 2 * (wanted != word))
    return found


print(compared(["push", "pull", "".join("pull"), "püsh", "p€sh", None, 1], "pull"))
surprise(compared, ["push", Agreeable("x"), b"push", 2**70, True, ["push"], "pull"], "pull")
surprise(compared, ["push", "pull"], Agreeable("x"))
surprise(compared, ["push", None, 1], None)
