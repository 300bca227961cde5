"""Keyed draws: a ticket's luck depends on who it is and where, never on when it gets there."""

import math

from flatout.spec.durations import LONGEST
from flatout.spec.streams import Stream, defect_identity, piece_identity, stream_key

__all__ = ["Stream", "defect_identity", "piece_identity", "stream_key", "whole_us"]


def whole_us(length: float) -> int:
    return LONGEST if length > LONGEST else math.floor(length + 0.5) or 1
