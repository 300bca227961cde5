"""Little's law: the mean number in a place, times the run's length, is the time spent there."""

import pytest

import flatout
from flatout.spec.durations import MINUTE
from flatout.spec.examples import example_paths
from flatout.spec.random_models import random_model
from flatout.spec.random_teams import random_team
from tests.engines.stays import stays_of


@pytest.fixture(scope="module", params=[*example_paths(), *range(14)])
def log(request, run):
    """Of each example and some random models. `run` holds each to the checker."""
    name = request.param
    if isinstance(name, str):
        return run(name, 42)
    return run((random_model if name < 10 else random_team)(name), name)


@pytest.mark.slow
def test_work_in_progress_is_throughput_times_cycle_time_plus_what_never_deployed(log):
    metrics = log.metrics()
    undeployed_us = sum(
        stay.until - stay.since
        for stays in stays_of(log).values()
        if stays[-1].ended_by != "deploy"
        for stay in stays
        if stay.doing != "held"
    )
    deployed = metrics["deploys_per_day"] / 24 * (metrics["cycle_time_mean_hours"] or 0)
    assert metrics["wip_mean"] > 0
    assert metrics["wip_mean"] == pytest.approx(deployed + undeployed_us / log.header.horizon_us)


def test_a_queues_length_is_its_rate_times_its_wait_plus_those_never_served(log):
    metrics = log.metrics()
    stays = [stay for ticket in stays_of(log).values() for stay in ticket]
    for index, name in enumerate(log.header.stations):
        waits = [stay for stay in stays if (stay.doing, stay.station) == ("waiting", index)]
        started = sum(stay.ended_by == "start" for stay in waits)
        started -= (log.resumes & (log.station == index)).sum()
        total_us = started * (metrics[f"{name}.wait_minutes"] or 0) * MINUTE
        total_us += sum(
            stay.until - stay.since for stay in waits if stay.ended_by in (None, "drop")
        )
        assert metrics[f"{name}.queue_mean"] == pytest.approx(total_us / log.header.horizon_us)


@pytest.mark.parametrize(("reviewers", "holds"), [(2, True), (1, False)])
def test_the_law_needs_no_correction_unless_the_line_is_overloaded(run, reviewers, holds):
    metrics = run(flatout.load("factory", ["horizon=8w", f"review.servers={reviewers}"])).metrics()
    by_the_law = metrics["deploys_per_day"] / 24 * metrics["lead_time_mean_hours"]
    assert (metrics["wip_mean"] == pytest.approx(by_the_law, rel=0.02)) == holds
