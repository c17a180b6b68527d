"""Long loops are run in chunks with few checks. One that goes wrong has changed nothing."""

# ipupyc-test: no-stress
import math
from array import array

from _unseen import lines_of

COUNT = 5000


def shifted(source, target, amount):
    for i in range(len(source)):
        target[i] = source[i] + amount


def smeared(items):
    for i in range(1, len(items)):
        items[i] = items[i - 1] + items[i]


def roots(source, target):
    for i in range(len(source)):
        target[i] = math.sqrt(source[i]) / source[-1 - i]


def scaled(items, factor):
    for i, item in enumerate(items):
        items[i] = item * factor


def total_of(items, total):
    for item in items:
        total += item * 3
    return total


def counted(data, bins):
    for i in range(len(data)):
        bins[data[i]] += 1


def attempt(function, *arguments):
    try:
        function(*arguments)
    except (OverflowError, ValueError, ZeroDivisionError, IndexError, TypeError) as error:
        print(lines_of(error)[0], end=" ")
    print([sum(map(hash, each[::7])) % 1000003 for each in arguments if hasattr(each, "pop")])


def numbers(code):
    return array(code, range(1, COUNT + 1))


shifted(numbers("i"), numbers("i"), 1), smeared(numbers("i")), roots(numbers("d"), numbers("d"))
scaled([1.0], 2.0), scaled([1], 2), counted(bytearray(1), numbers("h"))
for amount in 5, 2**31 - 3000:
    attempt(shifted, numbers("i"), numbers("i"), amount)
    attempt(shifted, same := numbers("i"), same, amount)
attempt(shifted, numbers("i"), numbers("i")[:4000], 1)
attempt(smeared, array("i", [600_000]) * COUNT)
for place, value in (2500, -1.0), (1200, 0.0):
    data = numbers("d")
    data[place] = value
    attempt(roots, data, numbers("d"))
attempt(scaled, [0.5] * 3000 + [7] + [0.25] * 1000, 1.5)
attempt(scaled, list(range(COUNT)), 2**37)
attempt(counted, bytearray(range(250)) * 200, array("h", [32_700]) * 256)
attempt(counted, bytearray(range(250)), array("h", [0]) * 200)
counted(bytearray(1), numbers("i"))
for start in 0, 2**31 - 150:
    attempt(counted, bytearray(range(250)) * 200, array("i", [start]) * 256)
print([total_of(numbers("i"), start) for start in (0, 2**62, 2**63 - 10**7)])
