"""Sets and frozensets, down to the order in which CPython walks them."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


odd, tens = set(range(31, 0, -6)), frozenset(range(100, 0, -9))
print(odd, tens, set(), frozenset(), set([(1, 2), (2, 1), (0, 5)]), set([0.5, 2**70, -1, True]))
print(odd | tens, tens | odd, odd & tens, odd - tens, tens - odd, odd ^ tens)
print(odd.union([64], [128]), odd.intersection(range(20), [7]), odd.difference([1], [7]))
print(odd.symmetric_difference([1, 2]), odd.issubset(range(40)), odd.issuperset([1]))
print(odd.isdisjoint(tens), odd <= odd, odd < odd, odd == frozenset(odd), odd != tens, odd == 1)
print(hash(tens), hash(frozenset()), frozenset(tens) is tens, tens.copy() is tens)
print(odd.pop(), odd.pop(), odd.discard(99), odd.remove(13), odd)
attempt(odd.remove, (1, 2))
attempt(set().pop)
attempt(odd.add, [])
attempt(odd.__contains__, [])
attempt(hash, odd)
attempt(lambda: odd | [1])
attempt(lambda: odd < [1])
attempt(lambda: [odd.add(-n) for n in odd])

print({25, 115, 121, 189, 110}, [n for n in {25, 115, 121, 189, 110}], [n for n in {8, 0}], {8, 0})
print(
    {1, True, 1.0, (1, 2), (1, 2.0), 2**70, -0.0}, (1, 2, 3), "a" in {"a", b"a", None}, {1} in {2}
)
attempt(lambda: [] in {1, 2})
print([n for n in (3, 2, 1)], [n for n in {3, 2, 1}])
for _ in range(2):
    fresh = {1, 2, 3}
    print(fresh, fresh.pop(), fresh.add(9))

nested = {frozenset([1, 2])}
print({1, 2} in nested, nested.remove({2, 1}), nested)
alias = numbers = set(range(8))
numbers |= {20}
numbers &= set(range(2, 30))
numbers -= {3}
numbers ^= {4, 40}
print(alias)
numbers.update([1], {9: 0})
numbers.intersection_update(range(10), range(1, 50))
numbers.difference_update([5], [6])
numbers.symmetric_difference_update({1: 0, 11: 0})
print(alias)
numbers ^= numbers
print(alias, sorted(set("mississippi") | {"a"}))


class Tags(set):
    def __hash__(self):
        return 1


tags = Tags([1])
print(tags, Tags(), type(tags | tags), type(tags.copy()))
tags.add(tags)
print(len(repr(tags)))
