import pytest

import flatout
from flatout.log.stage_times import stage_claims, stage_times

# One ticket every 10 hours, which takes 1 hour, 3 hours and 4 hours, and never waits.
LINE = {
    "horizon": "5d",
    "arrivals": {"every": "10h"},
    "stations": [
        {"name": name, "servers": 1, "time": time}
        for name, time in [("code", "1h"), ("review delay", "3h"), ("review", "4h")]
    ],
}


def test_each_stage_has_its_share_and_the_most_that_it_could_save():
    times = stage_times([flatout.run(LINE)], stage_of=lambda name: name.split()[0])
    assert [each.stage for each in times] == ["review", "code"]
    assert [each[1:] for each in times] == [(7, 7 / 8, 7 / 8), (1, 1 / 8, pytest.approx(1 / 8))]
    assert "88% of their lead time at review and 12% at code" in stage_claims(times)[0].text


def test_a_bound_that_says_nothing_is_left_out():
    def said(*settings):
        log = flatout.run(flatout.load(LINE, settings))
        return stage_claims(stage_times([log], stage_of=lambda name: name.split()[0]))[0].text

    assert said().endswith("No change at review can cut p85 lead time by more than 88%.")
    assert "No change" not in said("code.time=1s")


def test_the_wait_at_the_door_counts():
    log = flatout.run(flatout.load(LINE, ["wip_limit=1", "arrivals.every=4h"]))
    times = stage_times([log])
    assert times[0].stage == "the door"
    total = sum(each.mean_hours for each in times)
    assert total == pytest.approx(log.metrics()["lead_time_mean_hours"])


def test_nothing_is_said_before_a_ticket_is_done():
    assert stage_times([flatout.run(flatout.load(LINE, ["horizon=12h"]))]) == []
