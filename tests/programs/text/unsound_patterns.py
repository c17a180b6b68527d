"""Instructions that the compiler would never make are refused, or else run without harm."""

# ipupyc-test: no-stress
import random

import _regex

chance, sets = random.Random(1), (_regex.CharacterSet((97, 98, -1), False, True, 2), None)
ran = 0
for _ in range(5000):
    code = []
    for _ in range(5):
        code += chance.randrange(-1, 24), chance.randrange(-2, 4), chance.choice([1, 1, 2, 97]), 2
    try:
        pattern = _regex.assemble("", 0, [*code, _regex.SUCCEED, 0, 0, 0], sets, {"a": 9}, 1, 2)
    except RuntimeError:
        continue
    found = pattern.search("aab", 1)
    ran += found is not None and found[0] in "aab" and (found[1] or "") in "aab"
print(ran > 100)
