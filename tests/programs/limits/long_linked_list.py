"""A 5,000-long linked list survives many collections and can then be dropped."""


# ipupyc-test: no-stress
class Node:
    __slots__ = ("value", "rest")

    def __init__(self, value, rest):
        self.value = value
        self.rest = rest


def measure(node):
    length = total = 0
    while node is not None:
        length += 1
        total += node.value
        node = node.rest
    return length, total


for attempt in range(2):
    head = None
    for i in range(5000):
        head = Node(i, head)
    for i in range(40000):
        garbage = [i, str(i), None]
        garbage[2] = garbage
    print(measure(head), head.value)
    head = None
print("done")
