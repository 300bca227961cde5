"""Sizes, conflicts and interruptions in a log's file, its hash and its tables."""

import hashlib
import json
import struct

import pytest
from jsonschema import Draft202012Validator

import flatout
from flatout.log.diff import first_difference
from flatout.log.reading import parse_log
from flatout.schemas import json_schemas
from tests.engines.worked import line, log_of
from tests.log.samples import data_of, random_log, text_of

SETTINGS = ["horizon=4d", "kinds.agent.at_once=9", "review.rework.per_deploy=5%"]
LOG = flatout.run(flatout.load("agent-team", SETTINGS))


def test_a_saved_log_shows_them_all_fits_the_schema_and_opens_as_it_was():
    data = data_of(LOG)
    assert {"size", "conflict"} <= {key for event in data["events"] for key in event}
    assert "interrupt" in {event["type"] for event in data["events"]}
    assert text_of(LOG) == json.dumps(data, sort_keys=True, separators=(",", ":")).encode()
    assert Draft202012Validator(json.loads(json_schemas()["log-2.json"])).is_valid(data)
    assert parse_log(text_of(LOG)).hash == LOG.hash


def test_the_hash_ends_with_the_sizes():
    model = line(("a", 1, "1m"), kinds=[{"name": "x", "share": 1, "max_size": 2}])
    log = log_of(model, "0 arrive 1 a kind=x size=1.5")
    documented = struct.pack("<II1sQqBibiBd", 1, 1, b"a", 1, 0, 0, 1, 0, -1, 0, 1.5)
    assert log.hash == hashlib.sha256(documented).hexdigest()
    assert first_difference(log, log_of(model, "0 arrive 1 a kind=x size=2")).event == 0


def test_a_size_that_is_missing_or_out_of_place_is_refused():
    sized, plain = data_of(LOG), data_of(random_log(0))
    del sized["events"][0]["size"]
    plain["events"][0]["size"] = 2
    for data, words in ((sized, "missing"), (plain, "only an arrival has one")):
        with pytest.raises(flatout.InputError, match=rf"events\[0\].size: {words}"):
            parse_log(json.dumps(data).encode())


def test_the_tables_add_up_to_the_events_and_the_metrics():
    events, metrics = data_of(LOG)["events"], LOG.metrics()
    tickets, visits = (LOG.table(name).rows() for name in ("tickets", "visits"))
    interruptions = sum(event["type"] == "interrupt" for event in events)
    assert [sum(row["interruptions"] for row in t) for t in (tickets, visits)] == [
        interruptions
    ] * 2
    assert sum(row["conflicts"] for row in tickets) == sum("conflict" in e for e in events)
    work = sum(row["size"] for row in tickets if row["outcome"] == "deployed")
    assert work / 4 == pytest.approx(metrics["work_per_day"])
    lines = [value for name, value in metrics.items() if name.endswith(".cost")]
    assert sum(lines) == pytest.approx(metrics["cost"])
    assert LOG.table("tickets", "1d").rows()[0]["size"] == tickets[0]["size"]
