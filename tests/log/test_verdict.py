import re

import numpy as np
import pytest

import flatout
from flatout.log.course import SAMPLED_WIP, course_of, samples
from flatout.log.verdict import headline, headline_claims
from flatout.spec.durations import DAY


@pytest.mark.parametrize(
    ("settings", "start", "end"),
    [
        ([], "The bottleneck is review", "so the backlog grows by"),
        (
            ["ci.rework.chance=0.7"],
            "The bottleneck is the agents at code",
            "so the backlog grows by",
        ),
        (["review.servers=0"], "The bottleneck is review", "0.0 tickets deploy"),
        (["review.servers=2"], "The line keeps up, with the agents at code", "it ships the 57.2"),
        (["wip_limit=1"], "The WIP limit is the bottleneck", "so the backlog grows by"),
        (
            ["arrivals={backlog: true}", "wip_limit=30"],
            "The bottleneck is review",
            "endless backlog",
        ),
        (["review.time.mean=27m"], "The bottleneck is review", "so the backlog grows by"),
        (["review.time=30d", "review.servers=unlimited"], "Demand is within", "still open"),
        (["review.hours=mon-fri 09:00-17:00"], "The bottleneck is review", "a working day)"),
        (
            ["review.servers=20", "review.hours=mon-fri 09:00-17:00"],
            "The line keeps",
            "working day",
        ),
        (
            ["review.batch.size=16"],
            "The line keeps up, with the agents at code",
            "that arrive a day.",
        ),
        (["review.servers=2", "initial.review=500"], "The line keeps up", "it ships the 5"),
        (["review.servers=2", "review.drop=0.5"], "The line keeps up", "% are dropped"),
        (
            ["review.batch.size=2", "review.time=34m", "review.rework={chance: 0.3, to: review}"],
            "The bottleneck is review",
            "so the backlog grows by",
        ),
        (["arrivals.every=20d"], "No ticket arrived", "was measured"),
    ],
)
def test_the_headline_names_what_theory_expects(settings, start, end):
    log = flatout.run(flatout.load("factory", settings))
    sentence = headline(log.metrics(), log.header)
    assert sentence.startswith(start)
    assert end in sentence


def claims_of(model):
    """Of one run, which must say the same as the mean of several."""
    log = flatout.run(model)
    one = headline_claims(log.metrics(), log.header, course=course_of(log))
    several = flatout.replicate(model, runs=8).claims()[: len(one)]
    assert [each[1:] for each in several] == [each[1:] for each in one]
    return one


def test_each_period_has_its_own_rates():
    # A ticket comes each hour. From day 2 one takes two hours, and from day 4 half an hour.
    line = {
        "horizon": "5d",
        "arrivals": {"every": "1h"},
        "stations": [{"name": "desk", "servers": 1, "time": "1m"}],
    }
    model = flatout.load(line, ["desk.time@2d=2h", "desk.time@4d=40m"])
    assert [claim.text for claim in claims_of(model)] == [
        "Until day 2 the line keeps up with 24.0 tickets a day.",
        (
            "From day 2 it falls behind, and the bottleneck is desk: 12.0 tickets deploy a day "
            "against demand of 24.0, so the backlog grows by 12.0 a day."
        ),
        (
            "From day 4 it is catching up: 35.0 tickets deploy a day against demand of 23.0, "
            "and the backlog falls by 12.0 a day, but 12 tickets still wait, most at desk."
        ),
    ]


@pytest.mark.parametrize(
    ("settings", "says", "last"),
    [
        (["review.servers@13d=2"], ["overloaded", "catching up"], "still wait, most at review"),
        (["review.servers@5d=3"], ["overloaded", "keeps up"], "catches up, and then keeps up"),
        (["review.servers=2", "review.time.mean@11d=5h"], ["keeps up", "overloaded"], "is review"),
        (["review.servers=2", "review.servers@13d12h=0"], ["keeps up", "overloaded"], "day 13.5"),
        (["review.servers=2", "wip_limit@7d=1"], ["keeps up", "overloaded"], "is the WIP limit"),
        (["review.servers=unlimited", "review.time@7d=30d"], ["keeps up", "unproven"], "open"),
        (
            ["start=2027-01-04", "review.servers=2", "review.servers@2027-01-11=1"],
            ["keeps up", "overloaded"],
            "From 11 January 2027 it falls behind",
        ),
        (
            [f"review.servers@{day}d={1 + 2 * (day % 2)}" for day in range(3, 13)],
            ["overloaded", "keeps up", "remark", "overloaded"],
            "From day 12 it falls behind",
        ),
    ],
)
def test_a_model_that_changes_gets_a_verdict_for_each_period(settings, says, last):
    claims = claims_of(flatout.load("factory", ["code.servers=6", *settings]))
    assert [claim.says for claim in claims] == says
    assert last in claims[-1].text


def test_a_warm_up_past_the_last_change_leaves_one_period():
    log = flatout.run("agent-flood")
    assert course_of(log, log.header.model.changes[0].at) is None


@pytest.mark.parametrize(
    ("settings", "is_behind"),
    [
        ([], False),
        (["release.departs=mon 10:00", "release.rework=none", "horizon=14d"], False),
        (["release.batch.size=10", "release.time=26h"], True),
        (["release.batch.size=12", "release.rework.chance=0.2"], True),
        (["release.rework.chance=0.5"], True),
    ],
    ids=["as it is", "weekly", "still out", "failing batches", "never passes"],
)
def test_a_train_that_leaves_work_behind_is_the_bottleneck_though_it_idles(settings, is_behind):
    log = flatout.run(flatout.load("release-train", settings))
    verdict = headline(log.metrics(), log.header)
    assert verdict.startswith("The bottleneck is the trains at release") == is_behind, verdict
    forked = flatout.load("release-train", [*settings, "code.servers@3d=6"])
    last = flatout.replicate(forked, runs=8).claims()[1]
    assert (last.says == "overloaded") == is_behind, last.text
    assert not is_behind or "the bottleneck is the trains at release" in last.text


def test_a_periods_demand_is_what_came_and_stayed():
    # A ticket comes each hour of five days in the first week, and of three in the second.
    dated = {"start": "2027-01-04", "holidays": "2027-01-14..2027-01-15", "horizon": "14d"}
    arrivals = {"every": "1h", "hours": "mon-fri 00:00-07:00"}
    desk = {"name": "desk", "servers": 1, "time": "1m", "hours": "mon-fri 00:00-08:00"}
    model = flatout.load(dated | {"arrivals": arrivals, "stations": [desk]}, ["desk.drop@7d=0"])
    first, second = (claim.text for claim in claims_of(model))
    assert first.endswith("keeps up with 5.0 tickets a day.")
    assert second.endswith("keeps up with 3.0 tickets a day (the period has holidays).")
    dropping = claims_of(flatout.load(model, ["desk.drop=0.5"]))[0].text
    assert re.search(r"keeps up with [23]\.\d tickets .* after drops", dropping)


@pytest.mark.parametrize("fork", [[], ["ci.drop@1d=0"]], ids=["whole", "by period"])
@pytest.mark.parametrize(
    "settings",
    [
        ["code.servers=0", "review.patience=1h", "review.rework={chance: 0.1, to: code}"],
        ["code.servers=1", "review.patience=1h", "review.time=3h"],
        [
            *("pools=[{name: p, servers: 3}]", "code.servers=none", "code.pools=p"),
            *("review.servers=none", "review.pools=p", "review.patience=1d"),
        ],
    ],
    ids=["no servers", "the impatient are tighter", "one pool"],
)
def test_patience_at_one_station_hides_no_overload_at_another(settings, fork):
    last = claims_of(flatout.load("factory", [*settings, *fork]))[-1]
    assert last.says == "overloaded", last.text
    assert "bottleneck is the agents at code" in last.text or "is the p pool" in last.text


@pytest.mark.parametrize("fork", [[], ["ci.drop@1d=0"]], ids=["whole", "by period"])
def test_a_pile_from_a_holiday_is_not_called_overload(fork):
    train = ["review.departs=mon-sun 10:00", "review.batch.size=100", "code.servers=6"]
    holiday = ["start=2027-01-04", "horizon=21d", "holidays=2027-01-13..2027-01-24"]
    model = flatout.load("factory", [*train, *holiday, *fork])
    log = flatout.run(model)
    assert headline_claims(log.metrics(), log.header, course=course_of(log))[-1].says == "unproven"
    assert "overloaded" not in [each.says for each in flatout.replicate(model, runs=8).claims()]


def test_the_tickets_that_start_at_a_fork_are_not_counted_before_it():
    log = flatout.run(flatout.load("agent-team", ["horizon=4d", "kinds.agent.at_once@2d=40"]))
    unforked = flatout.run(flatout.load("agent-team", ["horizon=4d"]))
    before, after = course_of(log).counts[:, :, SAMPLED_WIP]
    assert before[-1] == samples(unforked, np.array([2 * DAY]))[0, SAMPLED_WIP]
    assert after[1] > after[0] == before[-1]
