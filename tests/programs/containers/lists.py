"""Every method and operator of lists, and their complaints."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


items = list("abcde")
for index in 0, -1, 5, -6, True, 2**70, "a", 1.0:
    attempt(items.__getitem__, index)
    attempt(items.copy().__setitem__, index, 0)
    attempt(items.copy().__delitem__, index)
attempt(items.__getitem__, slice(None, None, 0))
attempt(items.__getitem__, slice("a"))
attempt(items.__setitem__, slice(0, 4, 2), [1])
attempt(items.__setitem__, slice(0, 4, 2), 1)
attempt(items.__setitem__, slice(0, 4), 1)
print(items[-(2**70) : 2**70], items[:: 2**70], items[:: -(2**70)])
items[1:2] = items
items[::-1] = items
items[4:1] = (n for n in range(2))
del items[1::3]
print(items)

attempt([].pop)
attempt([1].pop, 1)
attempt([1].remove, 2)
attempt([1].index, "x")
attempt([1, 2, 1].index, 1, 1)
attempt([1, 2, 1].index, 1, -1, 2**70)
attempt([1].index, 1, None)
attempt(lambda: [1] + (2,))
attempt(lambda: [1] * 1.5)
attempt(lambda: [1] * 2**70)
attempt(lambda: [1, 2] * 2**60)
attempt(lambda: [1] < (1,))
attempt(hash, [])
attempt(list, 1)
attempt(list, [], [])
print([] * 2**60, [1, 2] * -1, 2 * [1, 2], [1, 1.0, True, "1"].count(1), list[int])

alias = items = [1, 2]
items += "ab"
items *= 2
items.extend(items)
items.insert(-100, "first")
items.insert(100, "last")
items.reverse()
print(alias, items.pop(2), items.pop(), 2 in items, 3 in items)
items *= 0
items.append(items)
print(items, items == items, [[1, 2], 3] < [[1, 3]], [1] <= [1], [] > [0])

walker, backwards = iter(numbers := [1, 2]), reversed(numbers)
print(next(walker), walker.__length_hint__(), backwards.__length_hint__())
numbers.append(3)
print(list(walker), list(backwards))
numbers.append(4)
print(list(walker))


class Stack(list):
    def __init__(self, name, items):
        super().__init__(items)
        self.name = name

    def __iter__(self):
        return iter(["overridden"])


class Absorbing:
    def __radd__(self, items):
        return "absorbed"


items += Absorbing()
print(items)
attempt(list, iterable=[])
stack = Stack("s", [1, 2])
print(stack, stack.name, list(stack), type(stack + stack), type(stack[:]), sum(stack[:]))
