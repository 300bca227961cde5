import json

import pytest

import flatout
from flatout.log.check import check
from flatout.log.reading import parse_log
from tests.engines.scenes import sharing
from tests.engines.worked import line, log_of
from tests.log.samples import (
    IMPORTED,
    another_engines_log,
    data_of,
    public_data,
    random_log,
    random_team_log,
)

ONE, TWO = line(("a", 1, "1m")), line(("a", 2, "1m"))
PAIR = line(("a", 1, "1m"), ("b", 1, "1m"))
LIMITED = line(("a", 2, "1m"), wip_limit=1)
FIRST = "1 arrive 1 a, start 1 a 0\n"
POOLS = [{"name": "p", "servers": 1}, {"name": "q", "servers": 1}]
SHARED = line(sharing("a", "1m", "p"), sharing("b", "1m", "p"), pools=POOLS)
EITHER = line(sharing("a", "1m", "p", "q"), pools=POOLS)
SHARED_FIRST = "1 arrive 1 a, start 1 a p:0\n"
TRAIN = line(("a", 1, "1m", {"departs": "mon 00:30"}))
IMPATIENT = line(("a", 1, "1m", {"patience": "5m"}))
BUG = {"chance": 0.5, "kind": "bug", "after": "1m"}
KINDS = [{"name": "work", "share": 1, "defects": BUG}, {"name": "bug", "share": 0}]
ROUTED = line(("a", 2, "1m"), ("b", 1, "1m", {"only": "bug"}), kinds=KINDS)
WORK = "1 arrive 1 a kind=work, start 1 a 0\n"
RETURNS = "3 arrive 2 a kind=bug defect_of=1"

PAIRED = [{"name": "p", "servers": 2}]
OWN = line(sharing("a", "1m", "p"), sharing("b", "1m", "p", same_as="a"), pools=PAIRED)
TWO_KINDS = [{"name": "x", "share": 1}, {"name": "y", "share": 1}]
CALLED = line(
    sharing("a", "9m", "p", priority=1, interruptible="0", only="x"),
    sharing("b", "1m", "p", only="y"),
    pools=POOLS,
    kinds=TWO_KINDS,
)
CALLED_PAIR = CALLED | {"pools": PAIRED}
AT_WORK = "1 arrive 1 a kind=x, start 1 a p:0\n"
SET_ASIDE = AT_WORK + "2 interrupt 1 a, arrive 2 b kind=y, start 2 b p:0\n"
SUPPLY = line(("a", 2, "1h"), every=None, kinds=[{"name": "x", "at_once": 1, "max_size": 2}])

BROKEN = [
    ("same person", "does not wait", OWN, SHARED_FIRST + "2 queue 1 b, start 1 b p:1"),
    ("idle", "waits at b beside idle server 0", OWN, SHARED_FIRST + "2 queue 1 b"),
    ("idle", "beside interruptible server 0", CALLED, AT_WORK + "2 arrive 2 b kind=y"),
    ("idle", "stays set aside", CALLED, SET_ASIDE + "3 deploy 2"),
    ("interruptions", "nothing more urgent", CALLED, AT_WORK + "2 interrupt 1 a"),
    ("interruptions", "a server is free", CALLED_PAIR, SET_ASIDE),
    (
        "queue order",
        "before that set aside",
        CALLED,
        SET_ASIDE + "3 deploy 2, arrive 3 a kind=x, start 3 a p:0",
    ),
    ("route", "interrupt of ticket 1", SHARED, SHARED_FIRST + "1.5 interrupt 1 a"),
    ("supply", "0 of x are under way", SUPPLY, "1 arrive 1 a kind=x size=1, start 1 a 0"),
    (
        "supply",
        "2 of x are under way",
        SUPPLY,
        "0 arrive 1 a kind=x size=1, arrive 2 a kind=x size=1, start 1 a 0, start 2 a 1",
    ),
    ("sizes", "larger than", SUPPLY, "0 arrive 1 a kind=x size=3, start 1 a 0"),
    (
        "servers",
        "server 0 of p takes ticket 2 while it has ticket 1",
        SHARED,
        SHARED_FIRST + "2 queue 1 b, start 1 b p:0, arrive 2 a, start 2 a p:0",
    ),
    ("idle", "waits at b beside idle server 0 of p", SHARED, SHARED_FIRST + "2 queue 1 b"),
    ("idle", "idle server 0 of q", EITHER, SHARED_FIRST + "2 arrive 2 a"),
    (
        "queue order",
        "p helps a ahead of ticket 1 at b",
        SHARED,
        SHARED_FIRST + "2 queue 1 b, arrive 2 a, start 2 a p:0",
    ),
    ("queue order", "lowest free servers", EITHER, "1 arrive 1 a, start 1 a q:0"),
    (
        "queue order",
        "ticket 1 starts ahead of ticket 2",
        line(("a", 1, "1m", {"order": "newest"})),
        "1 arrive 1 a, arrive 2 a, start 1 a 0",
    ),
    ("servers", "no train leaves", TRAIN, FIRST),
    ("idle", "at 30m, ticket 1 waits", TRAIN, "1 arrive 1 a"),
    ("idle", "room for a ticket", TRAIN, "1 arrive 1 a, arrive 2 a\n30 start 1 a 0"),
    ("route", "drop of ticket 2", ONE, FIRST + "2 arrive 2 a\n3 drop 2 a"),
    ("idle", "at 7m, ticket 2 waits", IMPATIENT, FIRST + "2 arrive 2 a\n7 deploy 1, drop 2 a"),
    ("patience", "arrive of ticket 2", IMPATIENT, FIRST + "2 arrive 2 a\n6 drop 2 a"),
    ("patience", "arrive of ticket 2", IMPATIENT, FIRST + "2 arrive 2 a"),
    ("route", "queue of ticket 1", ROUTED, WORK + "2 queue 1 b"),
    ("defects", "no deploy brought", ROUTED, WORK + "2 deploy 1\n" + RETURNS),
    (
        "defects",
        "arrive of ticket 3",
        ROUTED,
        WORK + f"2 deploy 1 defect=true\n{RETURNS}, arrive 3 a kind=bug defect_of=1",
    ),
    ("defects", "its kind has none", ONE, FIRST + "2 deploy 1 defect=true"),
    ("order", "earlier than", ONE, "2 arrive 1 a\n1 start 1 a 0"),
    ("order", "past the horizon", ONE, FIRST + "60 deploy 1"),
    ("conservation", "before the ticket arrives", ONE, FIRST + "2 deploy 2"),
    ("conservation", "second arrival", ONE, FIRST + "2 arrive 1 a"),
    ("conservation", "after the ticket has left", ONE, FIRST + "2 deploy 1\n3 deploy 1"),
    ("conservation", "numbering", ONE, "1 arrive 2 a, start 2 a 0"),
    ("route", "deploy of ticket 1", PAIR, FIRST + "2 deploy 1"),
    ("route", "start of ticket 1", PAIR, FIRST + "2 start 1 b 0"),
    ("route", "rework of ticket 1", ONE, FIRST + "2 rework 1 a, start 1 a 0"),
    ("servers", "while it has ticket 1", ONE, FIRST + "2 arrive 2 a, start 2 a 0"),
    ("servers", "while it has ticket 1", ONE, FIRST + "1 arrive 2 a, start 2 a 0"),
    ("servers", "not on duty", ONE, FIRST + "2 arrive 2 a, start 2 a 1"),
    ("servers", "not on duty", line(("a", 1, "1m", {"hours": "tue 09:00-17:00"})), FIRST),
    ("servers", "past the WIP limit", LIMITED, FIRST + "2 arrive 2 a, start 2 a 1"),
    ("idle", "at 1m, ticket 1 waits", ONE, "1 arrive 1 a\n2 start 1 a 0"),
    ("idle", "idle server 1", TWO, FIRST + "2 arrive 2 a"),
    (
        "idle",
        "at 30m, ticket 2 waits",
        ONE | {"changes": [{"at": "30m", "set": {"a.servers": 2}}]},
        FIRST + "2 arrive 2 a",
    ),
    (
        "idle",
        "at 30m, ticket 1 waits",
        line(("a", 1, "1m", {"hours": "mon 00:30-17:00"})),
        "1 arrive 1 a",
    ),
    ("idle", "at the door", LIMITED, "1 arrive 1 a, hold 1"),
    ("idle", "batch", line(("a", 1, "1m", {"batch": {"size": 2}})), FIRST + "1 arrive 2 a"),
    (
        "queue order",
        "ticket 3 starts ahead of ticket 2",
        ONE,
        FIRST + "2 arrive 2 a\n3 arrive 3 a\n4 deploy 1, start 3 a 0",
    ),
    ("queue order", "ahead of ticket 1", ONE, "1 arrive 1 a, arrive 2 a, start 2 a 0"),
    ("queue order", "lowest free servers", TWO, "1 arrive 1 a, start 1 a 1"),
    (
        "queue order",
        "let in ahead of ticket 2",
        LIMITED,
        FIRST + "2 arrive 2 a, hold 2\n3 deploy 1, arrive 3 a, start 3 a 0",
    ),
]


@pytest.mark.parametrize(("rule", "words", "model", "events"), BROKEN, ids=[b[1] for b in BROKEN])
def test_the_checker_names_a_rule_that_was_broken_on_purpose(rule, words, model, events):
    fault = check(log_of(model, events))[0]
    assert fault.rule == rule
    assert words in fault.message


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(150))
def test_the_run_of_a_random_model_passes(seed):
    assert check(random_log(seed)) == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_the_run_of_a_random_team_passes(seed):
    assert check(random_team_log(seed)) == []


@pytest.mark.parametrize("seed", range(30))
def test_losing_any_one_start_is_noticed(seed):
    data = data_of(random_log(seed) if seed < 20 else random_team_log(seed))
    starts = [event for event in data["events"] if event["type"] == "start"]
    data["events"].remove(starts[-1 - seed * 7 % len(starts)])
    assert check(parse_log(json.dumps(data).encode()))


def test_serving_against_priority_is_noticed():
    kinds = [{"name": "fix", "share": 1, "priority": -1}, {"name": "chore", "share": 1}]
    data = data_of(flatout.run(line(("a", 1, "15m"), horizon="1d", kinds=kinds)))
    data["header"]["model"]["kinds"][0]["priority"] = 1
    assert check(parse_log(json.dumps(data).encode()))[0].rule == "queue order"


@pytest.mark.parametrize("name", ["published-simpy-seed42.json", "published-rust-wasm-seed42.json"])
def test_the_articles_own_logs_pass(name):
    assert check(flatout.open_log(public_data(name))) == []


def test_another_engines_log_in_the_articles_format_passes():
    assert check(parse_log(another_engines_log())) == []


@pytest.mark.parametrize("settings", [[], ["ci.time=0"], ["review.servers=3", "code.servers=1"]])
def test_the_published_engine_passes(settings):
    assert check(flatout.run(flatout.load("factory", settings), engine="published")) == []


def test_a_run_that_was_stopped_early_passes():
    running = flatout.runtime()
    assert check(running.log()) == []
    running.run_until("1d")
    assert check(running.log()) == []


def test_imported_history_is_held_only_to_order_and_conservation():
    assert check(parse_log(json.dumps(IMPORTED).encode())) == []
    twice = IMPORTED | {"events": IMPORTED["events"] + IMPORTED["events"][-1:]}
    assert [fault.rule for fault in check(parse_log(json.dumps(twice).encode()))] == [
        "conservation"
    ]
