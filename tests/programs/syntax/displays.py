def say(value):
    print(value, end=" ")
    return value


print([say(1), *say([2, 3]), say(4)], (*say("ab"), say(5)), sorted({say(6), *say([7, 6])}))
print({say("a"): say(1), **say({"b": 2, "a": 3}), say("c"): say(4), say("b"): say(5)})
print({**{}}, [*()], (*[],), {1: "int", 1.0: "float", True: "bool"})


class Keys:
    def __getitem__(self, key):
        return key


keys = Keys()
print(keys[1], keys[1, 2], keys[:], keys[1:], keys[:2], keys[::3], keys[1:2, ...], keys[*"ab"])

for failing in (lambda: [*1], lambda: {**[]}, lambda: {[]: 1}, lambda: {[], 1}):
    try:
        failing()
    except TypeError:
        print("TypeError")
