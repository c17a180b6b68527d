"""Laps of an outer loop that are run together give what they would one at a time."""

# ipupyc-test: no-stress
from array import array

from _unseen import hidden, lines_of


def product(matrix, vector, result, rows, columns):
    for i in range(rows):
        total = 0
        for k in range(columns):
            total += matrix[i * columns + k] * vector[k]
        result[i] = total


def filtered(signal, taps, starts, result, limit):
    """Each lap reads something first, and afterwards may skip, stop, raise or carry a value."""
    peak = 0.0
    for i in range(len(result)):
        total = starts[i]
        for k in range(len(taps)):
            total += signal[i + k] * taps[k]
        if total < 0:
            continue
        peak = max(peak, total)
        result[i] = int(peak * limit)
        if total > 40:
            return i, k, peak
    return peak


def chained(signal, count):
    """Each sum begins where the last ended, so these laps must wait for each other."""
    total, totals = 0.0, array("d", [0]) * count
    for i in range(count):
        for k in range(5):
            total += signal[i + k]
        totals[i] = total
    return totals


def numbers(count):
    return array("d", [(n * 37 % 23 - 6) / 7 for n in range(count)])


def attempt(function, *arguments):
    try:
        print(function(*arguments))
    except Exception as error:
        print(lines_of(error))
    print([list(each) for each in arguments if hasattr(each, "tolist")][-1])


for rows, columns in (0, 3), (3, 3), (7, 2), (8, 1), (11, 7), (9, 0), (14, 7):
    attempt(product, numbers(80), numbers(7), numbers(12), rows, columns)
attempt(product, numbers(80), numbers(7), numbers(6), 9, 7)
shared = numbers(80)
attempt(product, shared, numbers(7), shared, 11, 7)
attempt(product, numbers(80), shared, shared, 11, 7)
for start in 0, 7, 9, 30:
    whole = memoryview(numbers(100))
    attempt(hidden(product), whole[20:], whole[3:10], whole[start : start + 11], 11, 7)
for taps, limit in (3, 10), (3, 9000), (9, 10), (0, 1):
    attempt(filtered, numbers(24), numbers(taps), numbers(19), array("h", [0]) * 19, limit)
for at in range(7, 17):
    starts = numbers(19)
    starts[at] = 50
    attempt(filtered, numbers(24), numbers(3), starts, array("h", [0]) * 19, 2)
print(chained(numbers(24), 13))

signal, squares = numbers(30), array("d", [0]) * 22
for i in range(22):
    square = 0.0
    for k in range(8):
        square += signal[i + k] * signal[i + k]
    squares[i] = square
print(i, k, square, squares)
