"""Arrays of several dimensions. What is expected is what NumPy's arrays give."""

from _unseen import hidden, lines_of
from arrays import Array, array


def numbered(a):
    for i in range(len(a)):
        for j in range(a.shape[1]):
            a[i, j] = i * 10 + j
    return a


def product(a, b):
    c = array(len(a), b.shape[1])
    for i in range(len(a)):
        for j in range(b.shape[1]):
            total = 0.0
            for k in range(len(b)):
                total += a[i, k] * b[k][j]
            c[i][j] = total
    return c


print(product(numbered(array(3, 9)), numbered(array(9, 6))).tolist())


def smear(source, target):
    """The two may be one, or overlap."""
    for i in range(1, len(source)):
        for j in range(1, source.shape[1]):
            target[i, j] += source[i - 1][j] + source[i, j - 1]


whole = numbered(array(5, 12, typecode="i"))
smear(whole, whole)
smear(whole[:3], whole[1:4])
print(whole.tolist())

cube = array(2, 3, 4, typecode="h")
for lap in range(24):
    place = lap % 2, lap % 3, -1 - lap % 4
    cube[place] += lap
    cube[lap % 2][lap % 3, 0] += 1
    cube[-1, True][lap % 4] -= 2
print(cube.tolist())


def rows_are_kept(a):
    kept = []
    for i in range(-len(a), len(a)):
        row = a[i]
        row[0] += 1
        kept.append(row)
    a[0, 1] = -5
    return kept[0] is kept[len(a)], [row.tolist() for row in kept]


print(rows_are_kept(numbered(array(2, 2, typecode="b"))))


def scale(a, rows, columns, factor):
    for i in range(rows):
        for j in range(columns):
            a[i][j] = a[i, j] * factor + (1 if j % 2 else 0)


# Each leaves native code part of the way along a row, or never enters it.
for made, *arguments in [
    (array(3, 9, typecode="i"), 3, 9, 2),
    (array(3, 9, typecode="i"), 3, 10, 2),
    (array(3, 9, typecode="i"), 4, 9, 2),
    (array(3, 9, typecode="i"), 3, 9, 2**27),
    (array(3, 9, typecode="f"), 3, 9, 0.5),
]:
    try:
        scale(hidden(numbered(made)), *arguments)
    except (IndexError, OverflowError) as error:
        print(lines_of(error))
    print(made.tolist())
scale(numbered(array(2, 2, typecode="i")), 2, 2, 1)


def corner(a):
    for _ in range(20):
        found = a[-1][-1]
    return found


flat = array(8)
flat[7] = 3.0
print(corner(Array(flat, (2, 4))), corner(hidden(Array(flat, (2, 2, 2)))).tolist())
