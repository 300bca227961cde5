"""The errors that docs/methods.md gives, against direct simulations of what Flatout leaves out."""

import random
from heapq import heapreplace
from pathlib import Path

import numpy as np
import pytest

import flatout
from tests.engines.worked import line

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs/methods.md").read_text(encoding="utf-8")
TICKETS = 200_000


def true_p85(gap_minutes, servers, jobs, minutes):
    """Each job of each ticket, in turn, takes the server that has been free the longest."""
    rng, free_at, now, leads = random.Random(1), [(0.0, each) for each in servers], 0.0, []
    for _ in range(TICKETS):
        now += rng.expovariate(1 / gap_minutes)
        done = now
        for _ in range(jobs):
            free, server = free_at[0]
            ends = max(now, free) + minutes(rng, server)
            heapreplace(free_at, (ends, server))
            done = max(done, ends)
        leads.append(done - now)
    return np.percentile(leads, 85)


def flatouts_p85(gap_minutes, *stations):
    every = {"exponential": f"{gap_minutes}m"}
    runs = flatout.replicate(line(*stations, every=every, horizon="3650d"), runs=2)
    return runs.metrics["lead_time_p85_hours"].mean * 60


def row(*minutes):
    return "| " + " | ".join(f"{each:.0f} min" for each in minutes) + " |"


@pytest.mark.parametrize("gap", [20, 11])
def test_parallel_checks(gap):
    jobs = np.random.default_rng(1).uniform(5, 20, (500, 6))
    slowest = {"empirical": [f"{each:.2f}m" for each in jobs.max(axis=1)]}
    as_slowest = flatouts_p85(gap, ("ci", 8, slowest))
    as_two = flatouts_p85(gap, ("runners", 1, "9.375m"), ("rest", "unlimited", "8.5m"))
    truth = true_p85(gap, range(8), 6, lambda rng, _: rng.uniform(5, 20))
    assert row(truth, as_two, as_slowest) in PAGE


@pytest.mark.parametrize("gap", [30, 18])
def test_unequal_people(gap):
    alike = flatouts_p85(gap, ("review", 2, {"exponential": "30m"}))
    truth = true_p85(gap, (20, 60), 1, lambda rng, mean: rng.expovariate(1 / mean))
    assert row(truth, alike) in PAGE


def test_hard_tickets():
    def failing_thrice(*chances):
        kinds = [{"name": f"k{at}", "share": 1} for at in range(len(chances))]
        own = {f"k{at}": {"rework": {"chance": each}} for at, each in enumerate(chances)}
        rework = {"chance": 0, "to": "ci", "limit": 2}
        ci = {"name": "ci", "servers": "unlimited", "time": "1m", "rework": rework, "by_kind": own}
        model = {"horizon": "100d", "arrivals": {"every": "1m"}, "kinds": kinds, "stations": [ci]}
        means = flatout.replicate(model, runs=20).means
        return means["dropped"] / means["arrived"]

    truth = 0.6**3 / 4  # the mean cube of a chance that is uniform from 0 to 0.6
    assert f"| {truth:.1%} | {failing_thrice(0.15, 0.45):.1%} | {failing_thrice(0.3):.1%} |" in PAGE
