"""Edits of a model's parts go through its text, keep its comments and leave a valid model."""

import re

import pytest

from flatout import InputError
from flatout.spec.examples import example_paths
from flatout.spec.keys import LISTINGS
from flatout.spec.loading import example_text, parse_model
from flatout.spec.renaming import Renaming, renamings
from flatout.spec.structure import Structure

TEXT = """\
# Our team
horizon: 28d
kinds:
  - {name: feature, rate: 20 a week, hours: [mon-fri 09:00-17:00]}  # from the board
  - {name: bot, every: 5h, defects: {chance: 0.1, kind: feature, after: 1d}}
pools:
  - {name: team, servers: 4, hours: [mon-fri 09:00-17:00]}
stations:
  # By hand
  - {name: code, pools: team, only: [feature], time: 3h}
  - {name: generate, servers: 2, only: [bot], time: 20m}
  # The slow part
  - name: review  # two eyes
    pools: [team]
    time: 30m
    by_kind: {bot: {time: 45m}}
    rework: {chance: 0.2, to: code}
initial: {code: 3}
changes:
  - {at: 7d, set: {kinds.bot.every.mean: 1h, code.time: 2h}}
  - {at: 9d, set: {pools.team.servers: 5}}
"""


def edited(action, *details, text=TEXT):
    structure = Structure(text)
    getattr(structure, action)(*details)
    return structure.text()


@pytest.mark.parametrize(
    ("listing", "old"), [("stations", "code"), ("kinds", "bot"), ("kinds", "feature")]
)
def test_a_rename_changes_every_mention_and_nothing_else(listing, old):
    assert edited("rename", listing, old, "new") == re.sub(rf"\b{old}\b", "new", TEXT)


def test_a_renamed_pool_leaves_the_comment_that_has_its_name():
    assert edited("rename", "pools", "team", "us") == TEXT.replace("team", "us").replace(
        "Our us", "Our team"
    )


@pytest.mark.parametrize(
    ("listing", "old", "setting", "carried"),
    [
        ("kinds", "bot", ("kinds.bot.every.mean@3d", "1h"), ("kinds.new.every.mean@3d", "1h")),
        ("kinds", "bot", ("review.by_kind.bot.drop", "0"), ("review.by_kind.new.drop", "0")),
        ("kinds", "bot", ("review.only", "[bot, feature]"), ("review.only", "[new, feature]")),
        ("stations", "code", ("review.rework.to", "code"), ("review.rework.to", "new")),
        ("stations", "code", ("initial.code", "2"), ("initial.new", "2")),
        ("stations", "code", ("review.role", "code"), ("review.role", "code")),
        ("pools", "team", ("pools.team.servers", "2"), ("pools.new.servers", "2")),
    ],
)
def test_a_rename_carries_a_setting(listing, old, setting, carried):
    assert Renaming(parse_model(TEXT), listing, old, "new").setting(*setting) == carried


def test_a_rename_that_was_typed_is_found():
    found = renamings(parse_model(TEXT), parse_model(TEXT.replace("bot", "agent")))
    assert [(each.listing, each.old, each.new) for each in found] == [("kinds", "bot", "agent")]


def test_a_new_station_is_one_new_line_where_it_was_asked_for():
    line = '  - {name: qa, servers: 1, time: {exponential: 15m}, hours: ["mon-fri 09:00-17:00"]}\n'
    assert edited("add", "stations", "qa") == TEXT.replace("initial:", f"{line}initial:")
    after_code = TEXT.replace("  - {name: generate", f"{line}  - {{name: generate")
    assert edited("add", "stations", "qa", "code") == after_code


def test_a_station_moves_with_its_comments_and_its_rework_stays_behind_it():
    structure = Structure(TEXT)
    structure.move("stations", "review", -2)
    assert "stations:\n  # The slow part\n  - name: review  # two eyes\n" in structure.text()
    assert "to: review}\n  # By hand\n  - {name: code" in structure.text()
    assert structure.notes == ["Rework at review now goes back to review."]


def test_a_new_kind_goes_the_first_kinds_way_until_it_is_sent_another():
    text = edited("add", "kinds", "bug")
    assert [each.only for each in parse_model(text).stations] == [("feature", "bug"), ("bot",), ()]
    model = parse_model(edited("route", "bug", ["generate"], text=text))
    assert [each.only for each in model.stations] == [
        ("feature",),
        ("bot", "bug"),
        ("feature", "bot"),
    ]


def test_a_removed_kind_takes_its_own_stations_values_and_changes():
    model = parse_model(edited("remove", "kinds", "bot"))
    assert model.station_names == ("code", "review")
    assert model.stations[1].by_kind == {}
    assert [change.set for change in model.changes] == [
        {"code.time": "2h"},
        {"pools.team.servers": 5},
    ]


def test_the_stations_of_a_removed_pool_get_people_of_their_own():
    model = parse_model(edited("remove", "pools", "team"))
    assert [(each.servers, bool(each.hours)) for each in model.stations] == [
        (4, True),
        (2, False),
        (4, True),
    ]
    assert len(model.changes) == 1


@pytest.mark.parametrize("name", example_paths())
def test_every_part_of_every_example_can_be_added_renamed_moved_and_removed(name):
    text = example_text(name)
    comments, model = re.findall("#.*", text), parse_model(text)
    for listing in LISTINGS:
        results = [edited("add", listing, "new: one", text=text)]
        for part in getattr(model, listing):
            results.append(edited("rename", listing, part.name, "a.b c", text=text))
            results.append(edited("move", listing, part.name, 1, text=text))
            assert len(getattr(parse_model(results[-1]), listing)) == len(getattr(model, listing))
            gone = parse_model(edited("remove", listing, part.name, text=text))
            assert part.name not in [each.name for each in getattr(gone, listing)]
        assert all(re.findall("#.*", each) == comments for each in results)


def test_a_value_that_an_anchor_shares_changes_in_one_place_only():
    text = "horizon: 1d  # short\narrivals: {every: 1h}\nstations:\n"
    text += "  - &a {name: a, servers: 1, time: 1m}\n  - {<<: *a, name: b}\n"
    new = edited("set", "stations", "a", "servers", 3, text=text)
    assert [station.servers for station in parse_model(new).stations] == [3, 1]
    assert "# short" in new


def test_windows_line_ends_survive_a_move():
    text = TEXT.replace("\n", "\r\n")
    assert edited("move", "stations", "code", 1, text=text).replace("\r", "") == edited(
        "move", "stations", "code", 1
    )


def test_a_key_replaces_those_that_it_cannot_stand_beside():
    shared = parse_model(edited("set", "stations", "generate", "pools", ["team"])).stations[1]
    assert (shared.servers, shared.pools) == (None, ("team",))
    own = parse_model(edited("set", "stations", "code", "pools", [])).stations[0]
    assert (own.servers, own.hours.texts) == (1, ("mon-fri 09:00-17:00",))
    dated = parse_model(edited("set", "", "", "holidays", ["2027-12-24..2028-01-02"]))
    assert str(dated.start) == "2027-12-13"


def test_other_hours_of_arrival_keep_the_weekly_count():
    text = edited("set", "arrivals", "", "hours", ["mon 09:00-10:00"], text=example_text("factory"))
    assert "rate: 403.2 a week" in text


@pytest.mark.parametrize(
    ("details", "said"),
    [
        (("rename", "stations", "code", "review"), "another station is called 'review'"),
        (("add", "pools", " "), "a pool needs a name"),
        (("set", "stations", "code", "drop", 7), '^station "code", drop: 7 is not valid'),
    ],
)
def test_a_wrong_edit_is_refused(details, said):
    with pytest.raises(InputError, match=said):
        edited(*details)
