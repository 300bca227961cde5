"""How long something takes: a fixed duration, or a distribution of them."""

import math
from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, Self

from flatout.errors import InputError, quoted, suggestion
from flatout.spec.durations import LONGEST, Duration
from flatout.spec.portable_math import exp, ln, normal_quantile

_Z_90 = 1.2815515655446004
_WIDEST_LOGNORMAL = 10_000  # p90 / median; wider, and the mean overflows what a duration holds


class Shape(IntEnum):
    FIXED = 0
    EXPONENTIAL = 1
    LOGNORMAL = 2
    UNIFORM = 3
    TRIANGULAR = 4
    EMPIRICAL = 5


class Time:
    """A shape and the durations that the model gives it, in the model's order."""

    point: ClassVar[Any] = Duration
    examples: ClassVar = {
        "exponential": "{exponential: 45m}",
        "lognormal": "{lognormal: {median: 30m, p90: 2h}}",
        "uniform": "{uniform: [10m, 20m]}",
        "triangular": "{triangular: [10m, 15m, 40m]}",
        "empirical": "{empirical: [5m, 12m, 1h]}",
    }

    def __init__(self, shape: Shape, durations: Iterable[int]) -> None:
        self.shape = shape
        self.durations: tuple[Duration, ...] = tuple(map(self.point, durations))
        numbers = [float(duration) for duration in self.durations]
        if shape is Shape.LOGNORMAL:
            numbers[1] = ln(numbers[1] / numbers[0]) / _Z_90
        elif shape is Shape.EMPIRICAL:
            numbers.sort()
        self.parameters = tuple(numbers)
        """What a draw needs: the durations, but (median, sigma) or sorted where that applies."""

    @classmethod
    def parse(cls, value: object) -> Self:
        if not isinstance(value, dict):
            return cls(Shape.FIXED, [cls.point.parse(value)])
        examples = cls.examples
        if len(value) != 1:
            raise InputError(
                f"{quoted(value)} must name one distribution, such as {examples['exponential']}"
            )
        [(name, given)] = value.items()
        if name not in examples:
            raise InputError(f"unknown distribution {quoted(name)}; {suggestion(name, examples)}")
        shape = Shape[name.upper()]
        listed = _listed(shape, given)
        if not listed:
            raise InputError(f"{quoted(given)} does not fit {name}; write it as {examples[name]}")
        durations = [cls.point.parse(item) for item in listed]
        _check_order(shape, durations)
        return cls(shape, durations)

    def points_as_data(self) -> list[object]:
        return [str(duration) for duration in self.durations]

    def to_data(self) -> object:
        texts = self.points_as_data()
        match self.shape:
            case Shape.FIXED:
                return texts[0]
            case Shape.EXPONENTIAL:
                return {"exponential": texts[0]}
            case Shape.LOGNORMAL:
                return {"lognormal": {"median": texts[0], "p90": texts[1]}}
            case _:
                return {self.shape.name.lower(): texts}

    @cached_property
    def mean_us(self) -> float:
        if self.shape is Shape.LOGNORMAL:
            median, sigma = self.parameters
            return median * exp(sigma * sigma / 2)
        return sum(self.durations) / len(self.durations)

    def with_mean(self, mean_us: int) -> Self:
        """The same shape, stretched. A time of zero has no shape to keep."""
        if mean_us == 0 or self.mean_us == 0:
            return type(self)(Shape.FIXED, [mean_us])
        factor = mean_us / self.mean_us
        least = 1 if self.shape is Shape.LOGNORMAL else 0
        stretched = (math.floor(duration * factor + 0.5) for duration in self.durations)
        return type(self)(self.shape, (min(max(each, least), LONGEST) for each in stretched))

    def quantile(self, u: float) -> float:
        """The inverse distribution function, in microseconds. Kernels repeat it to the bit."""
        numbers = self.parameters
        match self.shape:
            case Shape.FIXED:
                return numbers[0]
            case Shape.EXPONENTIAL:
                return numbers[0] * -ln(u)
            case Shape.LOGNORMAL:
                return numbers[0] * exp(numbers[1] * normal_quantile(u))
            case Shape.UNIFORM:
                return numbers[0] + (numbers[1] - numbers[0]) * u
            case Shape.TRIANGULAR:
                low, mode, high = numbers
                if u * (high - low) < mode - low:
                    return low + math.sqrt(u * (high - low) * (mode - low))
                return high - math.sqrt((1 - u) * (high - low) * (high - mode))
            case Shape.EMPIRICAL:
                return numbers[min(int(u * len(numbers)), len(numbers) - 1)]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Time):
            return False
        return (self.shape, self.durations) == (other.shape, other.durations)

    def __hash__(self) -> int:
        return hash((self.shape, self.durations))

    def __repr__(self) -> str:
        return f"Time({self.to_data()!r})"


def variability(time: Time) -> float:
    """The variance over the squared mean: 1 if exponential."""
    numbers, mean = time.parameters, time.mean_us
    if not mean:
        return 0.0
    match time.shape:
        case Shape.EXPONENTIAL:
            return 1.0
        case Shape.LOGNORMAL:
            return math.expm1(numbers[1] ** 2)
        case Shape.UNIFORM:
            variance = (numbers[1] - numbers[0]) ** 2 / 12
        case Shape.TRIANGULAR:
            variance = sum((number - mean) ** 2 for number in numbers) / 12
        case Shape.FIXED | Shape.EMPIRICAL:
            variance = sum((number - mean) ** 2 for number in numbers) / len(numbers)
    return variance / mean**2


def _listed(shape: Shape, given: object) -> list[object]:
    """The durations that `given` holds, or none if it has the wrong form for `shape`."""
    match shape, given:
        case Shape.EXPONENTIAL, _ if not isinstance(given, list | dict):
            return [given]
        case Shape.LOGNORMAL, {"median": median, "p90": p90, **others} if not others:
            return [median, p90]
        case Shape.UNIFORM, [low, high]:
            return [low, high]
        case Shape.TRIANGULAR, [low, mode, high]:
            return [low, mode, high]
        case Shape.EMPIRICAL, [*values]:
            return values
    return []


def _check_order(shape: Shape, durations: list[Duration]) -> None:
    texts = ", ".join(str(duration) for duration in durations[:3])
    if shape is Shape.LOGNORMAL:
        median, p90 = durations
        if not 0 < median <= p90 <= median * _WIDEST_LOGNORMAL:
            raise InputError(
                f"median {median} and p90 {p90} do not fit; give a median above zero, "
                f"and a p90 from 1 to {_WIDEST_LOGNORMAL:,} times the median"
            )
    elif shape is not Shape.EMPIRICAL and durations != sorted(durations):
        is_time = isinstance(durations[0], Duration)
        mend = "durations from short to long" if is_time else "sizes from small to large"
        raise InputError(f"[{texts}] is out of order; list the {mend}")
