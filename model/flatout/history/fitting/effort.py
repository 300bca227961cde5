"""Splits elapsed time into delay, queueing and effort, when the start of work is unknown.

It is approximate Bayesian computation: guess, serve the real arrivals with each guess, keep the
guesses whose results look like the history, and guess again among those.
"""

import math
from dataclasses import dataclass

import numpy as np

from flatout.experiments.runs.trials import Work
from flatout.history.fitting.lengths import Lengths, lognormal, normal_quantiles
from flatout.history.fitting.trace import Trace, starts
from flatout.history.fitting.visits import Integers, Numbers
from flatout.spec.distributions import Time
from flatout.spec.streams import Stream, stream_key

ROUNDS = 6
_GUESSES = 400
_KEPT = 40
_MARGIN = 0.15
_UNLIKE_SIGNS = 0.3
_WORTH_IN_SAMPLES = 100
"""An inferred shape is vague, so a named one that is near it will do."""
_CLEAR = 0.3
"""The widest doubt about queueing's share of the time that still counts as an answer."""


@dataclass(frozen=True)
class Split:
    effort: Time
    delay: Time
    repeat_factor: float
    """How much longer the delay is for a ticket that was sent back."""
    load: float
    queueing_share: float


@dataclass(frozen=True)
class Splits:
    best: Split
    least: Split
    most: Split
    """These two have the least and the most queueing of the splits that match."""
    matches: bool
    """False if the history looks like none of the guesses."""

    @property
    def is_clear(self) -> bool:
        return self.matches and self.most.queueing_share - self.least.queueing_share < _CLEAR


def inferring(trace: Trace, servers: int) -> Work[Splits]:
    """Yields `ROUNDS` times."""
    visits = len(trace.entered)
    luck = (_normals("effort", visits), _normals("delay", visits))
    # A history of bare dates hides the hour at which each ticket came.
    within = (_uniforms("hour", 1, visits)[0] * trace.grain_us).astype(np.int64)
    seen = trace.signs(trace.on_duty(trace.left_us)[None, :])[0]
    low, high = least, most = _widest(trace, servers)
    rounds = []
    for number in range(ROUNDS):
        places = _uniforms(f"round {number}", _GUESSES, len(low))
        guesses = low + places * (high - low)
        signs, queueing = _tried(trace, servers, guesses, luck, trace.entered_us + within)
        kept = _nearest(signs, seen, places)
        rounds.append(np.column_stack([guesses[kept], queueing[kept]]))
        low, high = np.quantile(guesses[kept], [0.025, 0.975], axis=0)
        margin = _MARGIN * (high - low)
        low, high = np.maximum(low - margin, least), np.minimum(high + margin, most)
        yield
    unlike = (seen < signs[kept].min(axis=0)) | (seen > signs[kept].max(axis=0))
    matches = bool(unlike.mean() < _UNLIKE_SIGNS)
    # Where nothing matches, the later rounds only grow sure of a wrong kind of team.
    close, wide = (
        each[np.argsort(each[:, 0])] for each in (rounds[-1], rounds[-1 if matches else 0])
    )
    ends = _KEPT // 8
    groups = (close[2 * ends : -2 * ends], wide[:ends], wide[-ends:])
    best, *others = (_split(trace, servers, group.mean(axis=0)) for group in groups)
    ranked = sorted([best, *others], key=lambda each: each.queueing_share)
    return Splits(best, ranked[0], ranked[-1], matches)


def _widest(trace: Trace, servers: int) -> tuple[Numbers, Numbers]:
    """The bounds of a guess: load, effort's shape, the delay's sigma, and two delays' logs."""
    most_load = min(1.3 * trace.mean_stay / (servers * trace.mean_gap), 2)
    elapsed_us = (trace.left_us - trace.entered_us)[trace.is_scored]
    longest = math.log(2 * max(float(np.median(elapsed_us)), trace.mean_stay))
    shortest = math.log(trace.mean_stay / 500)
    return (
        np.array([most_load / 100, 0.2, 0.01, 0.1, shortest, shortest]),
        np.array([most_load, 1.4, 0.45, 2.5, longest, longest]),
    )


def _tried(
    trace: Trace,
    servers: int,
    guesses: Numbers,
    luck: tuple[Numbers, Numbers],
    entered_us: Integers,
) -> tuple[Numbers, Numbers]:
    load, sigma, power, delay_sigma, first, repeat = guesses.T[:, :, None]
    work = load * servers * trace.mean_gap * _efforts(luck[0], sigma, power)
    delay_us = trace.size * np.exp(np.where(trace.is_repeat, repeat, first) + delay_sigma * luck[1])
    ready = trace.on_duty(np.minimum(entered_us + delay_us, trace.end_us).astype(np.int64))
    begun = starts(ready, work, servers, newest_first=trace.is_newest_first)
    queued = (np.minimum(begun, trace.end) - ready).sum(axis=1)
    stayed = (np.minimum(begun + work, trace.end) - trace.entered).sum(axis=1)
    return trace.signs(begun + work), queued / np.maximum(stayed, 1)


def _nearest(signs: Numbers, seen: Numbers, places: Numbers) -> Integers:
    """Weighs each sign by what it says of the guess (Fearnhead and Prangle, 2012).

    Signs count by rank, so that a history unlike every guess cannot throw the regression far out.
    """
    both = np.vstack([signs, seen])
    ranks = np.column_stack([np.searchsorted(np.sort(sign), sign) for sign in both.T]) / len(both)
    offsets = ranks[:-1] - ranks[-1]
    x, y = offsets - offsets.mean(axis=0), places - places.mean(axis=0)
    weights = np.linalg.solve(x.T @ x + 0.05 * np.eye(x.shape[1]), x.T @ y)
    doubt = (y - x @ weights).std(axis=0)
    distance = np.square(offsets @ weights / doubt).sum(axis=1) + 24 * np.square(offsets).mean(
        axis=1
    )
    return np.argsort(distance, kind="stable")[:_KEPT]


def _efforts(normals: Numbers, sigma: Numbers, power: Numbers) -> Numbers:
    """With a mean of 1. They are lognormal at a power near 0, and like a gamma's at a third."""
    efforts = np.maximum(1 + power * sigma * normals, 0) ** (1 / power) + 1e-6
    return np.asarray(efforts / efforts.mean(axis=-1, keepdims=True))


def _split(trace: Trace, servers: int, guess: Numbers) -> Split:
    load, sigma, power, delay_sigma, first, repeat, queueing_share = guess
    efforts_us = load * servers * trace.mean_gap * _efforts(normal_quantiles(), sigma, power)
    effort = Lengths(efforts_us, _WORTH_IN_SAMPLES, 0).time()
    delay = lognormal(math.exp(first), float(delay_sigma))
    return Split(effort, delay, math.exp(repeat - first), float(load), float(queueing_share))


def _uniforms(purpose: str, rows: int, columns: int) -> Numbers:
    return Stream(0, stream_key(f"fit {purpose}")).uniforms(rows * columns).reshape(rows, columns)


def _normals(purpose: str, columns: int) -> Numbers:
    """By Box and Muller's method, a row for each guess."""
    radius, angle = (_uniforms(f"{purpose} {part}", _GUESSES, columns) for part in "ra")
    return np.asarray(np.sqrt(-2 * np.log(radius)) * np.cos(2 * math.pi * angle))
