# ipupyc: --tile-memory 2M
# ipupyc-test: no-stress
import queue
import reprlib
import threading
import warnings

waiting = queue.PriorityQueue(3)
for number in 3, 1, 2:
    waiting.put(number)
print(waiting.full(), [waiting.get() for _ in range(3)])
try:
    waiting.get(timeout=0.001)
except queue.Empty:
    print("empty")

lock, again = threading.Lock(), threading.RLock()
with lock, again, again:
    print(lock.locked(), lock.acquire(blocking=False))
print(lock.locked(), reprlib.repr(list(range(100))))

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    warnings.warn("careful", DeprecationWarning)
print([(each.category, str(each.message), each.lineno) for each in caught])
