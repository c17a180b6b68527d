# ipupyc: --tile-memory 2M
# ipupyc-test: no-stress
import os
import queue
import sys
import threading

for action in (
    lambda: os.symlink("a", "b"),
    threading.Thread().start,
    queue.Queue().get,
    lambda: sys.getsizeof(1),
    lambda: __import__("hashlib"),
):
    try:
        action()
    except Exception as error:
        print(isinstance(error, ImportError), error)


def hook(cls, error, entry):
    print("hooked", repr(error), entry.tb_frame.f_code.co_name)
    sys.exit()


sys.excepthook = hook
raise KeyError(1)
