"""The clocks agree with each other, and sleep takes at least as long as it is asked to."""

import time


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


for name in "time", "monotonic", "perf_counter", "process_time":
    print(type(getattr(time, name)()), type(getattr(time, name + "_ns")()))
before = time.monotonic_ns()
time.sleep(0.002)
print(time.monotonic_ns() - before >= 2_000_000, time.time() > 1.6e9)
for length in 0, -1, float("nan"), "1":
    show(time.sleep, length)
