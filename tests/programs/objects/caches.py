"""Whatever an inline cache has learnt, a later change is seen."""

import builtins


class Base:
    shared = 1

    def method(self):
        return "base"


class Derived(Base):
    def __init__(self):
        self.own = 1

    def method(self):
        return "derived " + super().method()


def look(thing):
    return thing.shared, thing.method(), thing.own, Derived.shared, len("ab")


def show(label):
    for _ in range(3):
        try:
            seen = look(thing)
        except AttributeError as error:
            seen = error
    print(label, seen)


thing = Derived()
show("start")
Base.shared = 2
show("class value")
Derived.shared = 3
show("shadowed")
Base.method = lambda self: "patched"
show("method")
Base.own = property(lambda self: "property", lambda self, value: None)
show("data descriptor")
del Base.own
show("removed")
thing.shared = 4
show("instance")
thing.__dict__["method"] = lambda: "from dict"
show("dict")
del thing.own
show("deleted")
Derived.__getattr__ = lambda self, name: "fallback"
show("getattr")
len = lambda text: "global"
show("global")
del len
show("builtin again")
original, builtins.len = builtins.len, lambda text: "replaced"
show("builtins")
builtins.len = original
globals().update({f"name{n}": n for n in range(60)})
show("resized")
thing.__class__ = Base
show("class")

# Many shapes at one site, and instances that outgrow their slots.
things = []
for count in range(1, 20):
    each = type(f"Kind{count}", (), {})()
    for number in range(count):
        setattr(each, f"field{count - 1 - number}", number)
    things.append(each)
for _ in range(6):
    for each in things:
        each.field0 += 1
print([each.field0 for each in things], list(vars(things[4])))
