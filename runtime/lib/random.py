"""Pseudo-random numbers. A seed gives the same results as it does in CPython.

That fixes which published method each function uses, and the order in which it draws. Without a
seed, every generator on every tile has a stream of its own, which is the same in each run.
"""

from __future__ import annotations

import _random
import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, MutableSequence, Sequence
    from typing import Any

_STATE_VERSION = 3
# Unseeded streams count up from here, far from everyday seeds. The low 64 bits are the tile's.
_last_unseeded = 0x74696C65_0000000000000000_0000000000000000


def _whole(number: Any, complaint: str) -> int:
    """Python 3.11 still takes 10.0 for 10 in a range."""
    if type(number) is int:
        return number
    if int(number) != number and not hasattr(number, "__index__"):
        raise ValueError(f"non-integer {complaint} for randrange()")
    return int(number)


def _running_totals(weights: Iterable[Any]) -> list[Any]:
    totals: list[Any] = []
    for weight in weights:
        totals.append(totals[-1] + weight if totals else weight)
    return totals


def _bracket(totals: Sequence[Any], point: float) -> int:
    """The first place whose running total is above the point, or else the last."""
    low, high = 0, len(totals) - 1
    while low < high:
        middle = (low + high) // 2
        if point < totals[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def _is_sequence(population: object) -> bool:
    match population:
        case str() | bytes() | bytearray() | [*_]:
            return True
    return False


class Random(_random.Random):
    """A generator. A subclass may supply its own `random`, `getrandbits`, or both."""

    VERSION = _STATE_VERSION
    gauss_next: float | None = None
    _randbelow: Callable[..., int]  # Native, unless a subclass has its own source.

    def __init__(self, x: Any = None) -> None:
        self.seed(x)

    def __init_subclass__(cls, /, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "_randbelow" not in vars(cls):
            if "getrandbits" in vars(cls):
                cls._randbelow = Random._below_by_bits
            elif "random" in vars(cls):
                cls._randbelow = Random._below_by_fractions

    def seed(self, a: Any = None, version: int = 2) -> None:
        global _last_unseeded
        if a is None:
            _last_unseeded += 0x1_0000000000000000
            a = _last_unseeded + _random.tile_number()  # type: ignore[attr-defined]
        elif type(a) is int:
            pass
        elif isinstance(a, (str, bytes, bytearray)):
            if version != 2:
                raise NotImplementedError("tiles seed from text only as version 2 does")
            from _ipupyc.seed_digest import digest

            data = a.encode() if isinstance(a, str) else bytes(a)
            a = int.from_bytes(data + digest(data))
        elif not isinstance(a, (int, float)):
            raise TypeError(
                "The only supported seed types are: None,\nint, float, str, bytes, and bytearray."
            )
        super().seed(a)
        self.gauss_next = None

    def getstate(self) -> Any:
        return _STATE_VERSION, super().getstate(), self.gauss_next

    def setstate(self, state: Any) -> None:
        if state[0] != _STATE_VERSION:
            raise ValueError(
                f"state with version {state[0]} passed to Random.setstate() of version 3"
            )
        _, words, self.gauss_next = state
        super().setstate(words)

    def __reduce__(self) -> Any:
        return type(self), (), self.getstate()

    def __setstate__(self, state: Any) -> None:
        self.setstate(state)

    # Integers

    def _below_by_bits(self, limit: int) -> int:
        bits = limit.bit_length()
        while (drawn := self.getrandbits(bits)) >= limit:
            pass
        return drawn

    def _below_by_fractions(self, limit: int) -> int:
        steps = 1 << 53
        if limit >= steps:
            return math.floor(self.random() * limit)
        fair = (steps - steps % limit) / steps
        while (drawn := self.random()) >= fair:
            pass
        return math.floor(drawn * steps) % limit

    def randbytes(self, n: int) -> bytes:
        return self.getrandbits(8 * n).to_bytes(n, "little")

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        start = _whole(start, "arg 1")
        if stop is None:
            if step != 1:
                raise TypeError("Missing a non-None stop argument")
            if start <= 0:
                raise ValueError("empty range for randrange()")
            return self._randbelow(start)
        stop, step = _whole(stop, "stop"), _whole(step, "step")
        if step == 0:
            raise ValueError("zero step for randrange()")
        count = -((start - stop) // step)
        if count <= 0:
            details = f" ({start}, {stop}, {count})" if step == 1 else ""
            raise ValueError("empty range for randrange()" + details)
        return start + step * self._randbelow(count)

    def randint(self, a: int, b: int) -> int:
        if type(a) is int and type(b) is int and a <= b:
            return a + self._randbelow(b - a + 1)
        return self.randrange(a, b + 1)

    # Sequences

    def choice(self, seq: Sequence[Any]) -> Any:
        if len(seq) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._randbelow(len(seq))]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        for last in range(len(x) - 1, 0, -1):
            other = self._randbelow(last + 1)
            x[last], x[other] = x[other], x[last]

    def _distinct_places(self, size: int, count: int) -> list[int]:
        if not 0 <= count <= size:
            raise ValueError("Sample larger than population or is negative")
        # Where CPython goes over from a partial shuffle to drawing again after a repeat.
        crossover = 21 + (4 ** math.ceil(math.log(3 * count, 4)) if count > 5 else 0)
        if size > crossover:
            drawn: dict[int, None] = {}
            while len(drawn) < count:
                drawn[self._randbelow(size)] = None
            return list(drawn)
        places: list[int] = []
        moved: dict[int, int] = {}
        for last in range(size - 1, size - 1 - count, -1):
            place = self._randbelow(last + 1)
            places.append(moved.get(place, place))
            moved[place] = moved.get(last, last)
        return places

    def sample(
        self, population: Sequence[Any], k: int, *, counts: Iterable[int] | None = None
    ) -> list[Any]:
        if not isinstance(population, (list, tuple, range)) and not _is_sequence(population):
            raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        k = range(k).stop
        if counts is None:
            return [population[place] for place in self._distinct_places(len(population), k)]
        totals = _running_totals(counts)
        if len(totals) != len(population):
            raise ValueError("The number of counts does not match the population")
        if not isinstance(totals[-1], int):
            raise TypeError("Counts must be integers")
        if totals[-1] <= 0:
            raise ValueError("Total of counts must be greater than zero")
        places = self._distinct_places(totals[-1], k)
        return [population[_bracket(totals, place)] for place in places]

    def choices(
        self,
        population: Sequence[Any],
        weights: Iterable[float] | None = None,
        *,
        cum_weights: Sequence[float] | None = None,
        k: int = 1,
    ) -> list[Any]:
        size = len(population)
        if weights is not None:
            if cum_weights is not None:
                raise TypeError("Cannot specify both weights and cumulative weights")
            if isinstance(weights, int):
                raise TypeError(f"The number of choices must be a keyword argument: k={weights}")
            cum_weights = _running_totals(weights)
        if cum_weights is None:
            return [population[int(self.random() * size)] for _ in range(k)]
        if len(cum_weights) != size:
            raise ValueError("The number of weights does not match the population")
        total = cum_weights[-1] + 0.0
        if not 0 < total < math.inf:
            wanted = "greater than zero" if total <= 0 else "finite"
            raise ValueError(f"Total of weights must be {wanted}")
        return [population[_bracket(cum_weights, self.random() * total)] for _ in range(k)]

    # Real distributions

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def triangular(self, low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
        drawn = self.random()
        if mode is not None and high == low:
            return low
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if drawn > peak:
            return high + (low - high) * math.sqrt((1 - drawn) * (1 - peak))
        return low + (high - low) * math.sqrt(drawn * peak)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """Box and Muller's method, which makes two at a time."""
        deviate, self.gauss_next = self.gauss_next, None
        if deviate is None:
            angle = self.random() * math.tau
            radius = math.sqrt(-2 * math.log(1 - self.random()))
            deviate, self.gauss_next = math.cos(angle) * radius, math.sin(angle) * radius
        return mu + deviate * sigma

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """Kinderman and Monahan's ratio of uniforms."""
        while True:
            across, height = self.random() - 0.5, 1 - self.random()
            deviate = 1.7155277699214135 * across / height  # The square root of 8 / e.
            if deviate * deviate / 4 <= -math.log(height):
                return mu + deviate * sigma

    def lognormvariate(self, mu: float, sigma: float) -> float:
        return math.exp(self.normalvariate(mu, sigma))

    def expovariate(self, lambd: float) -> float:
        return -math.log(1 - self.random()) / lambd

    def paretovariate(self, alpha: float) -> float:
        return math.pow(1 - self.random(), -1 / alpha)

    def weibullvariate(self, alpha: float, beta: float) -> float:
        return alpha * math.pow(-math.log(1 - self.random()), 1 / beta)

    def vonmisesvariate(self, mu: float, kappa: float) -> float:
        """Best and Fisher's method."""
        if kappa <= 1e-6:
            return math.tau * self.random()
        reach = 0.5 / kappa + math.sqrt(1 + (0.5 / kappa) * (0.5 / kappa))
        while True:
            cosine = math.cos(math.pi * self.random())
            gap, trial = cosine / (reach + cosine), self.random()
            if trial < 1 - gap * gap or trial <= (1 - gap) * math.exp(gap):
                break
        angle = math.acos((1 / reach + cosine) / (1 + 1 / reach * cosine))
        return (mu + angle if self.random() > 0.5 else mu - angle) % math.tau

    def gammavariate(self, alpha: float, beta: float) -> float:
        if alpha <= 0 or beta <= 0:
            raise ValueError("gammavariate: alpha and beta must be > 0.0")
        if alpha == 1:
            return self.expovariate(1) * beta
        return (self._humped_gamma(alpha) if alpha > 1 else self._steep_gamma(alpha)) * beta

    def _humped_gamma(self, shape: float) -> float:
        """Cheng's algorithm GB."""
        spread = math.sqrt(2 * shape - 1)
        while True:
            first = self.random()
            if 1e-7 < first < 0.9999999:
                trial = first * first * (1 - self.random())
                logit = math.log(first / (1 - first)) / spread
                candidate = shape * math.exp(logit)
                bound = shape - math.log(4) + (shape + spread) * logit - candidate
                if bound + (1 + math.log(4.5)) >= 4.5 * trial or bound >= math.log(trial):
                    return candidate

    def _steep_gamma(self, shape: float) -> float:
        """Ahrens and Dieter's algorithm GS."""
        area = (math.e + shape) / math.e
        while True:
            point = area * self.random()
            if point <= 1:
                candidate = math.pow(point, 1 / shape)
                chance = math.exp(-candidate)
            else:
                candidate = -math.log((area - point) / shape)
                chance = math.pow(candidate, shape - 1)
            if self.random() <= chance:
                return candidate

    def betavariate(self, alpha: float, beta: float) -> float:
        first = self.gammavariate(alpha, 1.0)
        return first and first / (first + self.gammavariate(beta, 1.0))


__all__ = """
    betavariate choice choices expovariate gammavariate gauss getrandbits getstate lognormvariate
    normalvariate paretovariate randbytes randint random randrange sample seed setstate shuffle
    triangular uniform vonmisesvariate weibullvariate Random
""".split()

_shared = Random()
for _name in __all__[:-1]:
    globals()[_name] = getattr(_shared, _name)
