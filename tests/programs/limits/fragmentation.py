"""After memory is filled with small objects, thinned and emptied, one 200 KiB block still fits."""


# ipupyc-test: no-stress
def fill_and_thin():
    head = None
    try:
        while True:
            head = [head, bytearray(24)]
    except MemoryError:
        pass
    node = head
    while node is not None and node[0] is not None:
        node[0] = node[0][0]
        node = node[0]
    node = None
    for i in range(2000):
        reused = [i, bytearray(24)]
    return head is not None


for attempt in range(2):
    filled = fill_and_thin()
    block = bytearray(200 * 1024)
    block[-1] = 7
    print(filled, len(block), sum(block))
    block = None
