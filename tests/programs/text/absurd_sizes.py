# ipupyc-test: no-stress
from array import array

for action in (
    lambda: "ab" * 10**12,
    lambda: "€".center(2**62),
    lambda: "1".zfill(10**10),
    lambda: "\t".expandtabs(10**9),
    lambda: ("a" * 40_000).replace("a", "b" * 40_000),
    lambda: ("a" * 40_000).join("b" * 10_000),
    lambda: "%1000000000000s" % "a",
    lambda: f"{'a':1000000000000}",
    lambda: bytes(10**12),
    lambda: bytearray(10**7),
    lambda: bytearray(b"ab").__imul__(2**31),
    lambda: array("d", [1]) * 2**29,
):
    try:
        print(len(action()))
    except MemoryError:
        print("MemoryError")
print(len("" * 10**12), "a".rjust(-(2**63)), "a".center(-(2**63)))
