"""Trains a small network on the tiles to tell three spirals apart, beside the same in NumPy.

The weights stay on the tiles, the gradients are derived from the loss, and batches are streamed.
"""

import numpy as np

import ipupyc

CLASSES, HIDDEN, BATCH, BATCHES, RATE = 3, 32, 48, 400, 0.5


def spirals(batches: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Points, and the spiral that each is on."""
    random, shape = np.random.default_rng(seed), (batches, BATCH)
    labels, radius = random.integers(CLASSES, size=shape), random.uniform(0.2, 2, shape)
    angle = 2 * np.pi * labels / CLASSES + 1.5 * radius + random.normal(0, 0.2, shape)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], -1).astype("float32"), labels


def first_weights() -> list[np.ndarray]:
    random = np.random.default_rng(0)
    w1, w2 = random.normal(size=(2, HIDDEN)), random.normal(size=(HIDDEN, CLASSES)) / HIDDEN
    return [each.astype("float32") for each in (w1, np.zeros(HIDDEN), w2, np.zeros(CLASSES))]


def forward(weights, points):
    """The hidden layer, and the logarithm of each class's probability."""
    w1, b1, w2, b2 = weights
    hidden = np.tanh(points @ w1 + b1)
    scores = hidden @ w2 + b2
    scores -= scores.max(axis=1, keepdims=True)
    return hidden, scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def loss(weights, points, labels):
    return -forward(weights, points)[1][np.arange(BATCH), labels].mean()


def train_on_tiles() -> tuple[np.ndarray, float]:
    with ipupyc.Device() as device:
        weights = [device.resident(each) for each in first_weights()]

        def step(points, labels):
            value, gradients = ipupyc.value_and_grad(loss)(weights, points, labels)
            for weight, gradient in zip(weights, gradients, strict=True):
                weight -= RATE * gradient
            return value

        def accuracy(points, labels):
            return (forward(weights, points)[1].argmax(axis=1) == labels).mean()

        example = [each[0] for each in spirals(1, seed=0)]
        losses = device.stream_model(device.optimize_model(step, example), spirals(BATCHES, seed=1))
        scores = device.stream_model(device.optimize_model(accuracy, example), spirals(10, seed=2))
    return losses, scores.mean()


def train_in_numpy() -> list[float]:
    weights, losses = first_weights(), []
    for points, labels in zip(*spirals(BATCHES, seed=1), strict=True):
        losses.append(loss(weights, points, labels))
        hidden, logarithms = forward(weights, points)
        by_scores = np.exp(logarithms) / BATCH
        by_scores[np.arange(BATCH), labels] -= 1 / BATCH
        by_sums = by_scores @ weights[2].T * (1 - hidden**2)
        gradients = points.T @ by_sums, by_sums.sum(0), hidden.T @ by_scores, by_scores.sum(0)
        for weight, gradient in zip(weights, gradients, strict=True):
            weight -= RATE * gradient
    return losses


if __name__ == "__main__":
    (on_tiles, score), in_numpy = train_on_tiles(), train_in_numpy()
    print("batch  loss on tiles  in NumPy")
    for batch in [*range(0, BATCHES, 50), BATCHES - 1]:
        print(f"{batch:5}  {on_tiles[batch]:13.5f}  {in_numpy[batch]:8.5f}")
    print(f"{score:.1%} of new points are classified correctly")
