"""The keyed generator: a uniform is a function of the seed, a purpose and two counters."""

import functools
import hashlib
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_GOLDEN = 0x9E3779B97F4A7C15
_MASK = 2**64 - 1

Bits = TypeVar("Bits", int, NDArray[Any])


@functools.lru_cache(maxsize=1024)
def stream_key(purpose: str, station: str = "") -> int:
    """By name, so that adding a station leaves the others' draws as they were."""
    return int.from_bytes(hashlib.sha256(f"{purpose}:{station}".encode()).digest()[:8], "little")


def _mix(x: Bits) -> Bits:
    """SplitMix64's output function."""
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & _MASK
    mixed: Bits = x ^ x >> 31
    return mixed


def defect_identity(cause: int) -> int:
    """What a defect draws by: it depends on the ticket that brought it, and on no other."""
    return _mix(cause + _GOLDEN & _MASK)


def piece_identity(whole: int, piece: int) -> int:
    """The first piece, number 0, draws as the whole ticket would have."""
    return _mix(whole + (piece + 1) * _GOLDEN & _MASK) if piece else whole


class Stream:
    def __init__(self, seed: int, key: int) -> None:
        self._base = _mix(_mix(seed + _GOLDEN & _MASK) ^ key)

    def uniform(self, ticket: int, visit: int = 0) -> float:
        """Strictly between 0 and 1."""
        bits = _mix(self._base + ((visit << 32) + ticket) * _GOLDEN & _MASK)
        return ((bits >> 12) + 0.5) / 2**52

    def uniforms(self, count: int) -> NDArray[np.float64]:
        """Those of the first `count` tickets, from 0."""
        bits = _mix(self._base + np.arange(count, dtype=np.uint64) * _GOLDEN)
        return np.asarray(((bits >> 12) + 0.5) / 2**52)
