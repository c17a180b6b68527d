"""Sorting is stable, calls each key once, and keeps every item whatever happens."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


def scrambled(count, modulus):
    return [number * 7919 % 10007 % modulus for number in range(count)]


calls = []
print(
    sorted("the quick brown fox".split(), key=lambda word: calls.append(word) or len(word)), calls
)
print(sorted([2, 1.5, True, -(2**70), 1]), sorted([(1, "b"), (0, "z"), (1, "a")], reverse=True))
keys = scrambled(200, 5)
for backwards in False, True:
    order = sorted(range(200), key=keys.__getitem__, reverse=backwards)
    print(order[:8], order[-8:])
attempt(sorted, [1, "a"])
attempt(sorted, [1], reverse=None)
attempt(sorted, [1], key=1)

items = [3, 1, 2]
attempt(items.sort, key=lambda item: print(items) or items.append(0) or item)
print(items)


class Fragile:
    budget = 0

    def __init__(self, number):
        self.number = number

    def __lt__(self, other):
        Fragile.budget -= 1
        if Fragile.budget == 0:
            raise LookupError("spent")
        return self.number < other.number


numbers = scrambled(130, 1000)
for budget in 1, 300, 520, 580, 650:
    Fragile.budget, items = budget, list(map(Fragile, numbers))
    attempt(items.sort, reverse=budget > 550)
    print(sorted(item.number for item in items) == sorted(numbers))

Fragile.budget = 0
sorted(map(Fragile, range(300, 0, -1)))
print("comparisons for one run:", -Fragile.budget)


class Liar(int):
    def __lt__(self, other):
        return (self * 31 + other) % 3 == 0


print(sorted(map(int, sorted(map(Liar, numbers)))) == sorted(numbers))

# Many small ints, over spans that take from one to five bytes.
for span in 3, 256, 257, 70_000, 2**24 + 1, 2**33:
    numbers = [(index * 2_654_435_761) % span - span // 2 for index in range(300)]
    for is_reversed in False, True:
        order = sorted(range(300), key=numbers.__getitem__, reverse=is_reversed)
        assert [numbers[index] for index in order] == sorted(numbers, reverse=is_reversed)
        print(order[:4], order[-4:], sum(place * index for place, index in enumerate(order)))
