"""Runs of someone's own program: a function from a seed to a log."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from flatout.engines.batches import Outcome
from flatout.errors import InputError, quoted
from flatout.log.course import samples
from flatout.log.header import Header
from flatout.log.log import Log
from flatout.log.metrics import parse_warmup
from flatout.log.summary import summarise

Program = Callable[[int], Log]

ALL_ALIKE = "Every seed gave the same run, so the ranges say nothing: does the program use it?"


@dataclass(frozen=True)
class Call:
    """To a function what a `Batch` is to a model. It holds one run, since each may be slow."""

    program: Program
    first_seed: int
    warmup: str
    sample_steps: int
    within_us: int
    runs: int = 1


@dataclass(frozen=True)
class Called(Outcome):
    """Only a function's log can tell its stations and its horizon, and they may differ by seed."""

    header: Header
    warmup_us: int
    sample_times_us: tuple[int, ...]
    hash: str


def run_call(call: Call) -> Called:
    seed = call.first_seed
    try:
        log = call.program(seed)
    except Exception as error:
        error.add_note(f"This was the run with the seed {seed}.")
        raise
    if not isinstance(log, Log):
        raise InputError(
            f"the function gave {quoted(log)} for the seed {seed}, and not a log; "
            "end it with `return record.log()`"
        )
    header, steps = log.header, call.sample_steps
    warmup_us = parse_warmup(call.warmup, header.horizon_us, header.start)
    times_us = tuple(header.horizon_us * step // steps for step in range(steps + 1))
    counts = np.array([samples(log, np.array(times_us, np.int64))], np.float64)
    summaries = summarise(log, log.fold, log.tickets, warmup_us, call.within_us)
    return Called(summaries, counts, header, warmup_us, times_us, log.hash)
