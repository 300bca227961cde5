import pytest

import flatout
from flatout.experiments.levers.overrides import texts_of
from flatout.experiments.theory.no_effect import no_effect_claims
from flatout.log.claims import worded
from flatout_view import show


def said(example, *settings):
    return worded(no_effect_claims(flatout.load(example), texts_of(settings)))


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        (["code.servers=6"], "More agents ship no more, because the bottleneck is review."),
        (["code.servers@3d=6"], "More agents ship no more, because the bottleneck is review."),
        (["code.time.mean=10m"], "More capacity at code ships no more"),
        (["review.servers=2", "code.servers=6"], "because work arrives at a fixed rate"),
    ],
)
def test_a_setting_that_ships_no_more_is_explained_and_runs_agree(settings, why):
    assert why in said("factory", *settings)
    before, after = (
        flatout.replicate(flatout.load("factory", each), runs=20).shown.means["deploys_per_day"]
        for each in (settings[:-1], settings)
    )
    assert after == pytest.approx(before, rel=0.02)


@pytest.mark.parametrize(
    "settings",
    [
        ["review.servers=2"],
        ["code.servers=2"],
        ["ci.rework.chance=0.7", "code.servers=6"],
        ["wip_limit=5", "code.servers=6"],
        ["review.servers=2", "initial.code=900", "code.servers=6"],
        ["review.servers=2", "code.time.mean=10m"],
    ],
)
def test_nothing_is_said_of_a_setting_that_may_matter(settings):
    assert said("factory", *settings) == ""


def test_a_station_that_no_ticket_reaches_is_named():
    assert said("skip-review", "ai-review.time=1h").startswith("No ticket goes to ai-review")


def test_theory_names_no_bottleneck_in_a_line_that_keeps_up():
    keeping_up = flatout.theory(flatout.load("factory", ["review.servers=2"]))
    assert "which is 80% of what the line can do" in keeping_up.verdict
    assert "There is no bottleneck" in show(keeping_up)._repr_html_()
    assert "The bottleneck is review" in show(flatout.theory())._repr_html_()
