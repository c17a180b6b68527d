"""A seed gives CPython's sequence."""

import random


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


for seed in 0, -42, 2**100, 1.5, "text", b"bytes":
    random.seed(seed)
    print(random.random(), random.getrandbits(70), random.getrandbits(0), random.randbytes(3))
print(
    random.randint(1, 6),
    random.randrange(10**20),
    random.randrange(50, 0, -7),
    random.choice("abc"),
)
cards = list(range(20))
random.shuffle(cards)
print(
    cards,
    random.sample(cards, 8),
    random.sample(range(10**9), 3),
    random.sample("ab", 3, counts=[2, 5]),
)
print(random.choices("abc", k=5), random.choices("abc", [1, 5, 2], k=5))
for name, arguments in (
    ("uniform", (1, 5)),
    ("triangular", (0, 9, 2)),
    ("gauss", ()),
    ("normalvariate", (1, 2)),
    ("lognormvariate", (0, 1)),
    ("expovariate", (2,)),
    ("paretovariate", (3,)),
    ("weibullvariate", (1, 2)),
    ("vonmisesvariate", (1, 4)),
    ("gammavariate", (0.4, 2)),
    ("gammavariate", (1, 2)),
    ("betavariate", (2, 5)),
):
    print(name, sum([getattr(random, name)(*arguments) for _ in range(25)]))

state = random.getstate()
twin = random.Random()
twin.setstate(state)
print(twin.random() == random.random(), random.Random().random() != random.Random().random())


class Steady(random.Random):
    def random(self):
        return 0.25


print(Steady().randrange(1000), Steady(1).uniform(0, 8))
show(random.randrange, 0)
show(random.randint, 3, 1)
show(random.randrange, 0, 5, 0)
show(random.choice, [])
show(random.sample, [1], 2)
show(random.sample, {1}, 1)
show(random.choices, "ab", [0, 0])
show(random.seed, (1,))
