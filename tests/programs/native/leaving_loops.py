"""A loop's iterators are rebuilt where they stood, and a shared one stays shared."""

from array import array

from _unseen import hidden


def every_kind(rows, text, data):
    total, seen = 1, 0
    for row in rows:
        for index, (letter, byte, back) in enumerate(zip(text, data, reversed(row)), 5):
            total = total * 1000 + ord(letter) + byte + back + index
        for value in reversed(range(1, 9, 3)):
            total = total * 7 + value
        for value in reversed(data):
            seen += value
            total += total
    return total, seen


def shrinking(items):
    seen = []
    for _ in range(2):
        for value in reversed(items):
            seen.append(value)
            if value % 3 == 0:
                items.pop()
                items.pop()
    return seen


def growing(items):
    for value in items:
        if value < 40:
            items.append(value * 2 + 1)
    return items


def first_above(items, limit):
    for value in items:
        if value > limit:
            return value


def skipping(items, other):
    total = 0
    for value in items:
        total += value
        if value % 4 == 0:
            total -= next(other, 100)
    return total


def pairs(left, right):
    total = 0
    for a, b in zip(left, right):
        total = total * 3 + a - b
    return total


def one_tuple(count):
    kept = []
    for index in range(count):
        pair = index, index * 2**61
        same = pair
        kept.append(same)
        if kept[-1] is not pair:
            print("two tuples")
    return kept[-1]


def last_values(count):
    for index in range(count):
        if index == 3:
            found = index * 0.5
    try:
        return index, found
    except UnboundLocalError as error:
        return str(error)


print(every_kind([[1, 2, 3], [4, 5, 6], [7, 8]] * 2, "abñ", b"\1\2\3\4"))
print(hidden(every_kind)([array("i", [1, 2])], "ab", bytearray(b"xy")))
print(shrinking(list(range(14))), growing([0, 2]))
print(first_above([1, 5, 9], 4), skipping([1, 2, 3], iter([])), pairs([1, 2], [3, 4]))
shared = iter(list(range(30)))
print(hidden(first_above)(shared, 12), next(shared), hidden(skipping)(shared, shared), list(shared))
shared = iter(list(range(30)))
print(hidden(pairs)(shared, shared))
print(one_tuple(9), last_values(9), last_values(2), last_values(0))
