"""Python that both the vertex and the ordinary program import."""


def moving_average(values, width):
    """The mean of each value and those just before it."""
    for index in range(len(values)):
        window = values[max(index + 1 - width, 0) : index + 1]
        yield sum(window) / len(window)
