# ipupyc: --tile-memory 2M
# ipupyc-test: no-stress
import argparse
import errno
import logging
import os.path
import pathlib
import shlex
import sys
import weakref

print(os.path.join("a", "b.c"), os.path.splitext("a.b"), os.getenv("NO_SUCH_VARIABLE", "unset"))
print(os.fspath(pathlib.PurePosixPath("a/b.c").with_suffix(".d")), errno.errorcode[errno.ENOENT])

parser = argparse.ArgumentParser(prog="tool")
parser.add_argument("-n", type=int)
parser.add_argument("word")
print(parser.parse_args(shlex.split("-n 3 'two words'")), parser.format_usage())

logging.basicConfig(stream=sys.stdout, format="%(levelname)s %(funcName)s:%(lineno)d %(message)s")
logging.warning("%d left", 3)


class Weight(float):
    def __iter__(self):
        return iter("kg")


weight = Weight(2)
stand_in = weakref.proxy(weight)
print(1 - stand_in, stand_in**3, "k" in stand_in, int(stand_in), tuple[int, *tuple[str, ...]])
