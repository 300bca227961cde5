"""Settings and arrivals in people's words."""

import pytest

import flatout
from flatout import InputError
from flatout.scenario import Scenario
from flatout.spec.durations import HOUR
from flatout.spec.loading import example_text, parse_model
from flatout.spec.words import input_words, is_assumed, setting_words


@pytest.mark.parametrize(
    ("example", "setting", "words"),
    [
        (
            "shared-engineers",
            "kinds.agent.every.mean@28d=100m",
            "from day 28, 14 agent tickets a day",
        ),
        ("shared-engineers", "kinds.feature.every.mean=1h", "40 feature tickets a week"),
        ("shared-engineers", "pools.berlin.servers=1", "1 engineer in berlin"),
        ("shared-engineers", "review.by_kind.agent.time.mean=10m", "review takes 10 min for agent"),
        ("factory", "review.servers@7d9h30m=2", "from day 7 at 09:30, 2 reviewers"),
        ("factory", "arrivals.rate=20 a day", "20 tickets a day"),
        ("factory", "ci.rework.chance=0.1", "ci sends back 10%"),
        ("factory", "code.time={uniform: [2h, 4h]}", "code takes 3 h"),
        ("factory", "wip_limit=8", "WIP limit: 8"),
        ("factory", "ci.rework=none", "no rework at ci"),
        ("factory", "initial.review=12", "tickets waiting at review at first: 12"),
        ("office-hours", "review.time.p90=90m", "long time at review: 90 min"),
        ("release-train", "review.servers@2027-12-06=3", "from 6 Dec 2027, 3 reviewers"),
        ("release-train", "release.departs=fri 10:00", "departures at release: fri 10:00"),
    ],
)
def test_a_setting_is_a_clause(example, setting, words):
    assert setting_words(flatout.load(example), *setting.split("=")) == words


def test_an_input_has_a_name():
    model = flatout.load("skip-review")
    paths = ["arrivals.every.mean", "code.servers", "kinds.small.defects.chance", "code.time.mean"]
    names = ["arrivals", "agents at code", "small defect chance", "time at code"]
    assert [input_words(model, path) for path in paths] == names


def with_arrivals(arrivals):
    return f"horizon: 7d\narrivals: {arrivals}\nstations: [{{name: a, servers: 1, time: 1m}}]\n"


@pytest.mark.parametrize(
    ("arrivals", "gap_hours"),
    [
        ("{rate: 12 a day}", 2),
        ("{rate: 2/hour}", 0.5),
        ("{rate: 20 per week, hours: [mon-fri 09:00-17:00]}", 2),
        ("{rate: 4 a day, hours: [mon-fri 22:00-06:00]}", 2),
    ],
)
def test_a_rate_counts_only_the_hours_of_arrival(arrivals, gap_hours):
    gap = parse_model(with_arrivals(arrivals)).arrivals.every
    assert gap.to_data().keys() == {"exponential"}
    assert gap.mean_us == gap_hours * HOUR


def test_a_setting_or_a_change_may_give_a_rate():
    def load(*settings):
        return flatout.load("shared-engineers", settings)

    assert load("kinds.agent.rate@7d=12 a day") == load("kinds.agent.every.mean@7d=2h")
    shorter = "kinds.feature.hours=mon-fri 09:00-13:00"
    gap = load("kinds.feature.rate=10 a week", shorter).kinds[0].every
    assert gap.mean_us == 2 * HOUR
    written = example_text("shared-engineers").replace("every.mean: 100m", "rate: 14.4 a day")
    assert parse_model(written).changes[0].set == {"kinds.agent.every.mean": "1h40m"}


def test_a_value_that_is_set_is_no_longer_assumed():
    text = with_arrivals("{every: 1h}").replace("time: 1m", "time: 1m, assumed: [time, servers]")
    model = flatout.load(parse_model(text), ["a.servers=2"])
    assert [is_assumed(model, path) for path in ("a.time.mean", "a.servers")] == [True, False]
    with pytest.raises(InputError, match="assumed: unknown key 'tim'; did you mean time"):
        parse_model(text.replace("[time", "[tim"))


@pytest.mark.parametrize("arrivals", ["{rate: 0 a day}", "{rate: 4}", "{rate: 4 a day, every: 1h}"])
def test_a_wrong_rate_is_refused(arrivals):
    with pytest.raises(InputError, match=r"line 2, arrivals\.rate: "):
        parse_model(with_arrivals(arrivals))


@pytest.mark.parametrize(
    ("gap", "written"), [("1h", "{rate: 24 a day}"), ("11m", "{every: {exponential: 11m}}")]
)
def test_a_rate_stays_a_rate_where_a_short_one_is_exact(gap, written):
    scenario = Scenario(edited=with_arrivals("{rate: 12 a day}"))
    assert scenario.with_settings({"arrivals.every.mean": gap}).text == with_arrivals(written)
