import os
import sys
from array import array

out = sys.stdout
print(out.name, sys.stderr.name, out.buffer.name, out.mode, out.buffer is out.buffer)
print(out.readable(), out.writable(), out.buffer.writable(), out.buffer.fileno(), flush=True)
counts = [out.buffer.write(each) for each in (b"a", bytearray(b"\xc3"), array("B", b"\xa9\n"))]
out.buffer.writelines([b"x" * 2000, b"\n"])
out.buffer.flush()
print(counts, os.write(1, b"direct\n"))
try:
    out.buffer.write("text")
except TypeError as error:
    print(error)
with out as same:
    print(same is out)
