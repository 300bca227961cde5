"""How large a ticket is: a number, or a distribution of them. Also what size does to a visit."""

import math
import re
from typing import Any, ClassVar, Self

from flatout.errors import InputError, quoted
from flatout.spec.distributions import Time
from flatout.spec.portable_math import exp, ln

MILLION = 1_000_000
LARGEST = 1_000_000
_SMALLEST_TO_A_POWER = 1e-9  # keeps `exp` within the normal doubles
_CERTAIN = 1e300
_NUMBER = re.compile(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Millionths(int):
    """A point of a distribution of sizes, as microseconds are of times."""

    @classmethod
    def parse(cls, value: object) -> Self:
        return cls(millionths(_number(value, "from 0")))

    def __str__(self) -> str:
        return str(_plain(self / MILLION))


class DrawnSize(Time):
    """The shapes of a time, in millionths of size 1."""

    point = Millionths
    examples: ClassVar = {
        "exponential": "{exponential: 2}",
        "lognormal": "{lognormal: {median: 1, p90: 4}}",
        "uniform": "{uniform: [1, 3]}",
        "triangular": "{triangular: [0.5, 1, 4]}",
        "empirical": "{empirical: [1, 1, 5]}",
    }

    def points_as_data(self) -> list[object]:
        return [_plain(point / MILLION) for point in self.durations]


class Size(float):
    """As a number it is the mean size, before any cap splits a ticket."""

    drawn: DrawnSize | None = None

    @classmethod
    def parse(cls, value: object) -> Self:
        if not isinstance(value, dict | DrawnSize):
            if not (number := _number(value, "above 0")):
                raise _invalid(value, "above 0")
            return cls(number)
        drawn = value if isinstance(value, DrawnSize) else DrawnSize.parse(value)
        if not drawn.mean_us:
            raise InputError(f"{quoted(value)} is always 0; give sizes above 0")
        size = cls(drawn.mean_us / MILLION)
        size.drawn = drawn
        return size

    def to_data(self) -> object:
        return self.drawn.to_data() if self.drawn else float(self)

    def at(self, u: float) -> float:
        """The size of a ticket whose draw is `u`. Kernels repeat it to the bit."""
        if self.drawn is None:
            return float(self)
        whole = math.floor(min(self.drawn.quantile(u), LARGEST * MILLION) + 0.5)
        return max(whole, 1) / MILLION

    def __eq__(self, other: object) -> bool:
        return self.drawn == getattr(other, "drawn", None) and float.__eq__(self, other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__

    def __repr__(self) -> str:
        return repr(self.to_data())


def millionths(size: float) -> int:
    return math.floor(size * MILLION + 0.5)


def pieces_of(size: float, max_size: float | None) -> int:
    """The fewest equal pieces that fit. In whole millionths, so that 2.1 is 3 pieces of 0.7."""
    return max(-(-millionths(size) // millionths(max_size)), 1) if max_size else 1


def to_power(size: float, power: float) -> float:
    if power == 1:
        return size
    return exp(power * ln(max(size, _SMALLEST_TO_A_POWER))) if power else 1.0


def hazard(chance: float) -> float:
    """Independent chances combine by adding these: size s has s times the hazard of size 1."""
    return 0.0 - ln(1 - chance) if chance < 1 else _CERTAIN


def _number(value: object, least: str) -> float:
    number = float(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value
    if isinstance(number, bool) or not isinstance(number, int | float):
        raise _invalid(value, least)
    if not 0 <= number <= LARGEST:
        raise _invalid(value, least)
    return float(number)


def _invalid(value: object, least: str) -> InputError:
    return InputError(f"{quoted(value)} is not valid; give a number {least}, up to {LARGEST:,}")


def _plain(number: float) -> Any:
    return int(number) if number.is_integer() else number
