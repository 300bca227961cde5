"""Histories of made-up teams, whose pace drifts and some of whose tickets are never finished."""

from datetime import UTC, datetime, timedelta

import numpy as np

from flatout import Log, load, run
from flatout.log.events import NONE, RECORD, EventType
from flatout.log.header import Header, History
from flatout.spec.durations import DAY

MONDAY = datetime(2024, 1, 1, tzinfo=UTC)


def history(arrived, left, dropped=None, *, days=None, **header):
    """A log of one station from times in days. A ticket that never leaves has an infinite one."""
    order = np.argsort(arrived, kind="stable")
    arrived, left = np.asarray(arrived, float)[order], np.asarray(left, float)[order]
    dropped = np.zeros(len(order), bool) if dropped is None else np.asarray(dropped)[order]
    days = days or np.ceil(max(arrived.max(), left[np.isfinite(left)].max(initial=0)) + 1e-6)
    count, gone = len(order), np.flatnonzero(left < days)
    events = np.zeros(count + len(gone), RECORD)
    events["t_us"] = np.concatenate([arrived, left[gone]]) * DAY
    events["id"] = np.concatenate([np.arange(count), gone]) + 1
    events["server"] = NONE
    events["type"][count:] = np.where(dropped[gone], EventType.DROP, EventType.DEPLOY)
    events["station"][count:] = np.where(dropped[gone], 0, NONE)
    names = tuple(f"T-{number + 1}" for number in range(count))
    fields = {"epoch": MONDAY, "stations": ("work",), "ticket_names": names} | header
    origin = History(source="made up", horizon_us=int(days * DAY), **fields)
    return Log.from_records(
        Header("import", None, origin), events[np.argsort(events["t_us"], kind="stable")]
    )


def team(seed, weeks, *, weekly=20, lead_days=2, drift=0, abandoned=0, faster=(np.inf, 1)):
    """`drift` is the weekly step of a random walk in the log of the arrivals' rate.

    Half of the `abandoned` share is dropped, and half stays open. From the day `faster[0]`, lead
    times are multiplied by `faster[1]`.
    """
    draws = np.random.default_rng(seed)
    rates = weekly * np.exp(np.cumsum(draws.normal(0, drift, weeks)))
    week = np.repeat(np.arange(weeks), draws.poisson(rates * draws.gamma(20, 1 / 20, weeks)))
    count = len(week)
    arrived = 7 * week + draws.integers(0, 5, count) + draws.uniform(0.35, 0.75, count)
    lead = lead_days * np.exp(draws.normal(0, 1, count) + draws.normal(0, 0.15, weeks)[week])
    lead *= np.where(arrived >= faster[0], faster[1], 1)
    fate = draws.random(count)
    left = arrived + np.select([fate < abandoned / 2, fate < abandoned], [np.inf, 5 * lead], lead)
    return history(arrived, left, fate < abandoned, days=7 * weeks)


def one_reviewer(seed, weeks, *, weekly, is_halved=False):
    """At a load of 0.75. If that falls to 0.6 halfway, lead times in such a queue are halved."""
    gap_minutes = 7 * 24 * 60 / weekly
    review = {"name": "review", "servers": 1, "time": {"exponential": f"{0.75 * gap_minutes}m"}}
    arrivals = {"every": {"exponential": f"{gap_minutes}m"}}
    model = {"horizon": f"{weeks}w", "arrivals": arrivals, "stations": [review]}
    quicker = f"review.time.mean@{weeks // 2}w={0.6 * gap_minutes}m"
    return run(load(model, [quicker] * is_halved), seed=seed)


def epics_export(seed, weeks, *, until_week=None):
    """A Jira export. An epic starts every other week, grows, and may have a ticket that lingers."""
    draws, rows = np.random.default_rng(seed), []
    for epic in range(weeks // 2):
        count = draws.integers(4, 12)
        arrived = 14 * epic + draws.exponential(6, count) * (np.arange(count) > 2)
        left = arrived + draws.lognormal(2, 0.7, count)
        left[-1] += draws.choice([0, 60], p=[0.7, 0.3])
        rows += [(a, b, f"APP-E{epic}") for a, b in zip(arrived, left, strict=True)]
    loose = draws.uniform(0, 7 * weeks, 8 * weeks)
    rows += [(a, a + draws.lognormal(1, 1), "") for a in loose]
    end = 7 * (until_week or weeks)

    def stamp(day):
        return f"{MONDAY + timedelta(days=day):%Y-%m-%d %H:%M}" if day < end else ""

    lines = [
        f"APP-{n},Mend <b>part</b> {n},https://jira.example/APP-{n},{epic},{stamp(a)},{stamp(b)}"
        for n, (a, b, epic) in enumerate(sorted(rows), 1)
        if a < end
    ]
    return "\n".join(["Issue key,Summary,URL,Epic,Created,Resolved", *lines]).encode()
