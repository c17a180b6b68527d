"""Weak references, callbacks and finalisers, with explicit collections so that CPython agrees."""

import atexit
import gc
import weakref


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("finalised", self.name)


class Plain:
    pass


def abandoned():
    try:
        yield 1
    finally:
        print("generator closed")


thing = Noisy("first")
reference = weakref.ref(thing, lambda dead: print("callback", dead()))
print(reference().name, weakref.getweakrefcount(thing))
thing.name, other = "renamed", Plain()
del reference
del thing
gc.collect()

reference, proxy = weakref.ref(other, lambda dead: print("callback", dead())), weakref.proxy(other)
proxy.value = 3
print(other.value, reference == weakref.ref(other), hash(reference) == hash(other))
other = None
gc.collect()
try:
    proxy.value
except ReferenceError as error:
    print(error)

generator = abandoned()
next(generator)
generator = None
gc.collect()

table, kept = weakref.WeakValueDictionary(), Plain()
table["kept"], table["lost"] = kept, Plain()
gc.collect()
print(list(table))


class Phoenix:
    def __del__(self):
        global risen
        risen = self


Phoenix().feathers = [1, 2]
gc.collect()
print(risen.feathers)

for value in 1, "text", (), [], None:
    try:
        weakref.ref(value)
    except TypeError as error:
        print(error)

last = Noisy("at the end")
atexit.register(print, "exiting")
